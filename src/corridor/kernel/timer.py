"""Time limits that count active time: a timer stops while all the work under it waits."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from corridor.kernel.execution import Execution


class Timer:
    def __init__(
        self, execution: Execution, path: str, limit: float, *, idle: Callable[[], bool], expire: Callable[[], None]
    ) -> None:
        self.expired = False
        self._execution = execution
        self._path = path
        self._limit = limit
        self._idle = idle
        self._expire = expire
        self._elapsed = execution.history.elapsed.get(path, 0.0)
        self._running: tuple[float, asyncio.TimerHandle] | None = None
        execution.timers[self] = None
        self._start()

    def review(self) -> None:
        if self._idle():
            self._pause()
        elif self._running is None:
            self._start()

    def close(self) -> None:
        self._execution.timers.pop(self, None)
        self._pause()

    def _start(self) -> None:
        loop = asyncio.get_running_loop()
        self._running = loop.time(), loop.call_later(self._limit - self._elapsed, self._fire)
        self._note("clock.running")

    def _pause(self) -> None:
        if self._running is not None:
            (since, handle), self._running = self._running, None
            handle.cancel()
            self._elapsed += asyncio.get_running_loop().time() - since
            self._note("clock.paused")

    def _note(self, type: str) -> None:
        if self._path:  # the run's own time is read from the events that start and stop it
            self._execution.note(type, self._path, {"elapsed": round(self._elapsed, 6)})

    def _fire(self) -> None:
        self.expired = True
        self.close()
        self._expire()
