"""The time limits of one task's reads, which share a timer."""

from __future__ import annotations

import asyncio
import math
from typing import Any


class Watch:
    """`with watch.limit(seconds)` acts as `async with asyncio.timeout(seconds)` does, for one block after another.

    Setting and cancelling a timer for each read is 5% of an agent's turn. This one is left set, and if it rings before
    the present block is due, it is set again.
    """

    __slots__ = ("_cancels", "_due", "_loop", "_rings_at", "_task", "_timer", "expired")

    def __init__(self, task: asyncio.Task[Any]) -> None:
        self.expired = False
        self._task = task
        self._loop = task.get_loop()
        self._timer: asyncio.TimerHandle | None = None
        self._due = self._rings_at = math.inf
        self._cancels = 0
        task.add_done_callback(self._clear)

    def limit(self, seconds: float) -> Watch:
        self.expired, self._cancels = False, self._task.cancelling()
        self._due = self._loop.time() + seconds
        return self

    def __enter__(self) -> None:
        if self._due < self._rings_at:
            self._set()

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, traceback: object) -> None:
        self._due = math.inf
        if self.expired and self._task.uncancel() <= self._cancels and kind is asyncio.CancelledError:
            raise TimeoutError from error

    def _set(self) -> None:
        self._clear()
        self._rings_at, self._timer = self._due, self._loop.call_at(self._due, self._ring)

    def _ring(self) -> None:
        is_due = self._due <= self._rings_at
        self._clear()
        if is_due:
            self.expired = True
            self._task.cancel()
        elif self._due < math.inf:
            self._set()

    def _clear(self, _: object = None) -> None:
        if self._timer:
            self._timer.cancel()
        self._rings_at, self._timer = math.inf, None
