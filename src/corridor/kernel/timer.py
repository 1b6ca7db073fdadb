"""Time limits that count active time: a timer stops while all the work under it waits."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from corridor.kernel.execution import Execution

WIND_UP = 2.0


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
        self._cut: Cut | None = None
        if path and self._elapsed >= limit > 0:  # it had run out already, so the code may only catch up and end
            self._cut = Cut(execution, path, idle=idle, stop=self._stop)
        else:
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
        if self._cut:
            self._cut.close()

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
        self.close()
        # No code runs after the run's own limit, so that need not wait for a write to be settled.
        if self._path and self._execution.history.has_unsettled(self._path):
            self._cut = Cut(self._execution, self._path, idle=self._idle, stop=self._stop)
        else:
            self._stop()

    def _stop(self) -> None:
        self.expired = True
        self._expire()


class Cut:
    """An order to stop the code under `path`, which waits until every write there is settled.

    Meanwhile no new write is sent there. Afterwards the code may end by itself, so that a write which was only slow
    does not lead to a fallback. It is stopped when it starts more work, waits, or has had `WIND_UP` seconds.
    """

    def __init__(self, execution: Execution, path: str, *, idle: Callable[[], bool], stop: Callable[[], None]) -> None:
        self.path = path
        self.made = False
        self._execution = execution
        self._idle = idle
        self._stop = stop
        self._alarm: asyncio.TimerHandle | None = None
        execution.cuts[self] = None
        execution.review_soon()

    def review(self) -> None:
        if self._idle():
            self.make()
        elif self._alarm is None and not self._execution.history.has_unsettled(self.path):
            self._alarm = asyncio.get_running_loop().call_later(WIND_UP, self.make)

    def make(self) -> None:
        if not self.made and not self._execution.history.has_unsettled(self.path):
            self.made = True
            self._stop()

    def close(self) -> None:
        self._execution.cuts.pop(self, None)
        if self._alarm:
            self._alarm.cancel()
