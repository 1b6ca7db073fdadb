"""Time limits that count active time: a timer stops while all the work under it waits."""

from __future__ import annotations

import asyncio
from collections.abc import Callable

from corridor.events import CLOCK_PAUSED, CLOCK_RUNNING, CLOCK_STOPPED, WRITE_OVERDUE
from corridor.kernel.execution import Execution

WIND_UP = 2.0
EXTENSION = 30.0  # at the least: enough for a model to reply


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
            self._cut = self._cut_later()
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
        self._note(CLOCK_RUNNING)

    def _pause(self) -> None:
        if self._running is not None:
            (since, handle), self._running = self._running, None
            handle.cancel()
            self._elapsed += asyncio.get_running_loop().time() - since
            self._note(CLOCK_PAUSED)

    def _note(self, type: str) -> None:
        if self._path:  # the run's own time is read from the events that start and stop it
            self._execution.note(type, self._path, {"elapsed": round(self._elapsed, 6)})

    def _fire(self) -> None:
        self.close()
        # No code runs after the run's own limit, so that need not wait for a write to be settled.
        if self._path and self._execution.history.has_unsettled(self._path):
            self._cut = self._cut_later()
        else:
            self._stop()

    def _cut_later(self) -> Cut:
        return Cut(self._execution, self._path, idle=self._idle, stop=self._stop, extension=max(self._limit, EXTENSION))

    def _stop(self) -> None:
        self.expired = True
        note_landed(self._execution, self._path)
        self._expire()


def note_landed(execution: Execution, path: str) -> None:
    """Whatever the run writes next may be a fallback for the code at `path`, so a person must hear of these."""
    if path and (landed := execution.history.landed_late(path)):
        execution.note(CLOCK_STOPPED, path, {"landed": landed})


class Cut:
    """An order to stop the code under `path`, which waits until every write there is settled.

    No new write is sent there. A write that was only slow must not lead to a fallback, so if it landed, the code gets
    `extension` seconds more to end by itself. Otherwise it is stopped as soon as it starts more work, or waits.
    """

    def __init__(
        self,
        execution: Execution,
        path: str,
        *,
        idle: Callable[[], bool],
        stop: Callable[[], None],
        extension: float = 0,
    ) -> None:
        self.path = path
        self.made = False
        self._execution = execution
        self._idle = idle
        self._stop = stop
        self._extension = extension
        self._alarm: asyncio.TimerHandle | None = None
        for write in list(execution.history.unsettled_under(path)):
            if not write.marked(WRITE_OVERDUE):
                execution.note(WRITE_OVERDUE, write.path, {})
        execution.cuts[self] = None
        execution.review_soon()

    def review(self) -> None:
        if self._idle():
            self._make()
        elif self._alarm is None and not self._execution.history.has_unsettled(self.path):
            seconds = self._extension if self._is_extended() else 0.0
            self._alarm = asyncio.get_running_loop().call_later(max(seconds, WIND_UP), self._make)

    def before_work(self) -> None:
        if not self._is_extended():
            self._make()

    def close(self) -> None:
        self._execution.cuts.pop(self, None)
        if self._alarm:
            self._alarm.cancel()

    def _is_extended(self) -> bool:
        return bool(self._extension and self._execution.history.landed_late(self.path))

    def _make(self) -> None:
        if not self.made and not self._execution.history.has_unsettled(self.path):
            self.made = True
            self._stop()
