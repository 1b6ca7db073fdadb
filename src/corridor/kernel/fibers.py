"""Fibers: the tasks that a run's code executes in, and whether each is working or waiting."""

from __future__ import annotations

import asyncio
from typing import Any, Protocol

from corridor.kernel.choices import Choice
from corridor.kernel.watch import Watch

# How long stopped code gets to unwind. A write in flight gets most of it, to finish and have its outcome recorded.
WRITE_GRACE = 5.0
STOP_GRACE = WRITE_GRACE + 2.0


class Slot(Protocol):
    """A branch's place under its group's `limit`."""

    def give_up(self) -> None: ...
    async def regain(self) -> None: ...


class Fiber:
    """One task. It owns one scope at a time, since effects are identified by their order within a scope."""

    __slots__ = ("_parent", "_slot", "_waiting", "_watch", "_working", "active", "choices", "stops", "task")
    task: asyncio.Task[Any]

    def __init__(self, parent: Fiber | None = None, slot: Slot | None = None) -> None:
        self.active: object = None  # the scope that may start an effect now
        self.choices: tuple[Choice, ...] = parent.choices if parent else ()  # that led here, outermost first
        self.stops = 0
        self._parent = parent
        self._slot = slot
        self._waiting = False
        self._watch: Watch | None = None
        self._working = 0  # children that are not idle
        if parent:
            parent.count_working(1)

    def stop(self) -> None:
        """Cancel the task. Code that swallows the cancellation still cannot start another effect."""
        self.stops += 1
        if self.stops == 1 and self.task is not asyncio.current_task():
            self.rouse()
            self.task.cancel()

    def withdraw_stop(self) -> None:
        self.stops -= 1
        if not self.stops:
            self.task.uncancel()

    def time_limit(self, seconds: float) -> Watch:
        self._watch = self._watch or Watch(self.task)
        return self._watch.limit(seconds)

    def idle(self) -> bool:
        """True if only an outside event or a timer can move this fiber, or any below it."""
        return self._waiting and not self._working

    @property
    def is_alone(self) -> bool:
        """No other task of its run is at work."""
        return self._parent is None and not self._working

    def rest(self) -> None:
        self._change(True, 0)

    def rouse(self) -> None:
        """Call this as its wait ends, and not only when its task runs again, or the run might be unloaded between."""
        self._change(False, 0)

    async def regain_slots(self) -> None:
        if self._parent:
            await self._parent.regain_slots()
        if self._slot:
            await self._slot.regain()

    def end(self) -> None:
        parent, self._parent, self._slot = self._parent, None, None
        if parent and not self.idle():
            parent.count_working(-1)

    def count_working(self, more: int) -> None:
        self._change(self._waiting, more)

    def _change(self, waiting: bool, working: int) -> None:
        was_idle = self.idle()
        self._waiting = waiting
        self._working += working
        if self._parent is None or self.idle() == was_idle:
            return
        if self._slot and not was_idle:
            self._slot.give_up()  # first, so that a branch which starts in its place keeps the parent working
        self._parent.count_working(1 if was_idle else -1)
