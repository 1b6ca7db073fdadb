"""Parallel branches.

A branch's own result is not journaled: a replay runs its code again, on its recorded effects. What is journaled is
all that timing could change: which branches exist, which one finished next, and which were cut off.
"""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass
from types import TracebackType
from typing import Any, Generic, TypeVar, cast

from corridor.errors import GaveUp, UsageError
from corridor.events import GROUP_CLOSING, GROUP_CUT, GROUP_ENDED, segment
from corridor.kernel import receiving
from corridor.kernel.failures import describe, extend_trail, trail_of
from corridor.kernel.fibers import STOP_GRACE, Fiber
from corridor.kernel.nesting import run_body
from corridor.kernel.report import report_on, writes_done
from corridor.kernel.scope import Effect, Scope
from corridor.kernel.slots import BranchSlot, Slots
from corridor.kernel.timer import Cut, Timer, note_landed

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Outcome(Generic[T]):
    """How one branch ended: with a `value`, or with an `error`. One that ran out of time has a `GaveUp`."""

    key: str
    value: T | None = None
    error: Exception | None = None

    def unwrap(self) -> T:
        """The value, or else raise the error."""
        if self.error is not None:
            raise self.error
        return cast(T, self.value)


class Branches(Generic[T]):
    """A group of branches, from `run.branches()`. Leaving the `async with` block stops those still running."""

    def __init__(
        self, scope: Scope, wrap: Callable[[Scope], Any], name: str, limit: int | None, timeout: float | None
    ) -> None:
        if limit is not None and limit < 1:
            raise UsageError(f"limit={limit!r} would let no branch run: give 1 or more, or None")
        self._parent = scope
        self._execution = scope.execution
        self._wrap = wrap
        self._name = name
        self._slots = None if limit is None else Slots(limit, self._launch)
        self._held: dict[str, BranchSlot] = {}
        self._timeout = timeout
        self._timer: Timer | None = None
        self._closing: Cut | None = None
        self._keys: dict[str, None] = {}
        self._queued: dict[str, Callable[[Any], Awaitable[T]]] = {}
        self._running: dict[str, Fiber] = {}
        self._outcomes: dict[str, Outcome[T]] = {}
        self._untaken: dict[str, None] = {}
        self._cut: dict[str, None] = {}
        self._progress: asyncio.Future[None] | None = None

    async def __aenter__(self) -> Branches[T]:
        effect = self._effect = self._parent.effect("group", self._name)
        if effect.record is None:
            effect.note("started", {})
        self._scope = Scope(self._execution, effect.path, self._parent.fiber, self._parent.meter)
        # A cut is recorded as it is made, so that a replay does not start what the first execution gave up on.
        self._recorded_cut = {key for mark in effect.marks(GROUP_CUT) for key in mark.data["keys"]}
        # Likewise the branches that were seen to end in time: a replay must not cut them while they catch up.
        self._in_time = {key for mark in effect.marks(GROUP_ENDED) for key in mark.data["keys"]}
        self._expired = any(mark.data.get("expired") for mark in effect.marks(GROUP_CUT))
        if self._timeout is not None and effect.outcome is None and not self._expired:
            self._timer = Timer(self._execution, effect.path, self._timeout, idle=self._idle, expire=self._cut_off)
        if effect.outcome is None and effect.marks(GROUP_CLOSING):  # no branch may get ahead of the replay of that
            self._closing = Cut(self._execution, effect.path, idle=self._idle, stop=lambda: None)
        return self

    def spawn(self, branches: Mapping[str, Callable[[Any], Awaitable[T]]]) -> None:
        """Start branches. Each is a function of its own `Run`, under a key that is unique in the group."""
        self._parent.check_caller()
        for key, function in branches.items():
            _check_branch(key, function, taken=key in self._keys)
        effect = self._control("spawn")
        if effect.outcome is None:
            effect.finish("done", {"keys": list(branches)})
        elif missing := [key for key in effect.replay()["keys"] if key not in branches]:
            self._scope.changed(self._effect.path, f"the branch or node {missing[0]!r} is gone")
        for key, function in branches.items():
            self._keys[key] = None
            if key in self._recorded_cut:
                self._settle_cut(key)
            else:
                self._queued[key] = function
        if self._expired and self._effect.outcome is None:
            self._stop_all(spare=self._in_time)
            self._note_cut()
        self._launch()
        self._execution.review_soon()

    async def next(self) -> Outcome[T] | None:
        """The next branch to end, in an order that a replay repeats. None once every one has been returned."""
        self._parent.check_caller()
        if not (self._untaken or self._running or self._queued):
            return None
        effect = self._control("next")
        if effect.outcome is None:
            await self._until(lambda: bool(self._untaken))
            effect.finish("done", {"key": next(iter(self._untaken))})
        key = effect.replay()["key"]
        if key not in self._keys:
            self._scope.changed(self._effect.path, f"the branch or node {key!r} is gone")
        await self._until(lambda: key in self._outcomes)
        del self._untaken[key]
        self._note_in_time()
        return self._outcomes[key]

    async def join(self) -> list[Outcome[T]]:
        """Wait for every branch. Outcomes come in the order of spawning, whatever order they ended in."""
        self._parent.check_caller()
        await self._until(lambda: not (self._running or self._queued))
        self._untaken.clear()
        self._note_in_time()
        return [self._outcomes[key] for key in self._keys]

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if self._timer:
            self._timer.close()
        if self._closing:
            self._closing.close()
        stopping = isinstance(error, asyncio.CancelledError | GeneratorExit) or self._execution.halted.done()
        try:
            if not stopping and self._effect.outcome is None:
                await self._let_writes_settle()
        finally:
            self._stop_all()
        if isinstance(error, GeneratorExit):
            return
        if self._running:
            await asyncio.wait([fiber.task for fiber in self._running.values()], timeout=STOP_GRACE)
        if stopping:
            self._parent.fiber.active = None
            return
        self._scope.check_reached(f"fails ({describe(error)})" if error else "ends")
        if error is not None:
            # A retry reopens every branch that failed, and takes up again those that were stopped because of it.
            failures = [outcome.error for outcome in self._outcomes.values() if outcome.error]
            extend_trail(error, [*(path for failure in failures for path in trail_of(failure)), self._effect.path])
        if self._effect.outcome is None:
            self._note_cut()
            if self._execution.history.sagas:
                stopped = GaveUp("the branch that it was in was stopped", code="stopped")
                await self._execution.services.undo_sagas(
                    self._execution, self._parent.fiber, self._effect.path, stopped
                )
            if error is None:  # or else a retry may take these branches up again
                await self._give_back_events()
            await self._effect.done({})

    async def _give_back_events(self) -> None:
        records = self._execution.history.records
        for key in self._untaken | self._cut:
            if branch := records.get(f"{self._effect.path}/{segment(key)}"):
                await receiving.give_back(self._execution, branch)

    async def _let_writes_settle(self) -> None:
        """The code after the group must not go on, perhaps to a fallback, while a write in it may have happened."""
        if self._execution.history.has_unsettled(self._effect.path):
            if not self._closing:
                self._effect.note("closing", {})
            cut = Cut(self._execution, self._effect.path, idle=self._idle, stop=self._stop_now)
            try:
                await self._until(lambda: cut.made or not (self._running or self._queued))
            finally:
                cut.close()
        if self._closing or self._effect.marks(GROUP_CLOSING):
            note_landed(self._execution, self._effect.path)

    def _stop_now(self) -> None:
        self._stop_all()
        self._advance()

    def _control(self, kind: str) -> Effect:
        return Effect(self._scope, kind, *self._scope.place(kind, kind, None), None)

    def _launch(self) -> None:
        while self._queued and (self._slots is None or self._slots.has_room()):
            key = next(iter(self._queued))
            if self._slots:
                self._held[key] = BranchSlot(self._slots)
            fiber = self._running[key] = Fiber(self._parent.fiber, self._held.get(key))
            fiber.task = asyncio.create_task(self._branch(key, fiber, self._queued.pop(key)))
            fiber.task.add_done_callback(lambda task, key=key: self._ended(key, task))  # type: ignore[misc]

    async def _branch(self, key: str, fiber: Fiber, function: Callable[[Any], Awaitable[T]]) -> Outcome[T]:
        try:
            path = f"{self._effect.path}/{segment(key)}"
            scope = Scope(self._execution, path, fiber, self._parent.meter)
            return Outcome(key, await run_body(scope, lambda inner: function(self._wrap(inner))))
        except Exception as error:
            return Outcome(key, error=error)

    def _ended(self, key: str, task: asyncio.Task[Outcome[T]]) -> None:
        fiber = self._running.pop(key, None)
        if fiber is None:
            return
        if key in self._cut:
            self._settle_cut(key)
        elif task.cancelled() or task.exception():
            # Nothing of ours stopped it, so it has no outcome that a replay would repeat.
            self._execution.halt("failed", f"the branch {key!r} was cancelled from outside Corridor")
        else:
            self._outcomes[key] = task.result()
            self._untaken[key] = None
        self._advance()
        if slot := self._held.pop(key, None):
            slot.give_up()
        fiber.end()

    def _advance(self) -> None:
        if self._progress is not None and not self._progress.done():
            self._progress.set_result(None)
            self._parent.fiber.rouse()
        self._execution.review_soon()

    async def _until(self, ready: Callable[[], bool]) -> None:
        while not ready():
            self._progress = asyncio.get_running_loop().create_future()
            await self._execution.park(self._parent.fiber, self._progress)
        self._parent.check_open()

    def _idle(self) -> bool:
        return all(fiber.idle() for fiber in self._running.values())

    def _stop_all(self, spare: Collection[str] = ()) -> None:
        for key in [key for key in self._queued if key not in spare]:
            del self._queued[key]
            self._cut[key] = None
            self._settle_cut(key)
        for key, fiber in self._running.items():
            if key not in self._cut and key not in spare:
                self._cut[key] = None
                fiber.stop()

    def _cut_off(self) -> None:
        """Time is up."""
        self._expired = True
        self._note_in_time()
        self._stop_all(spare=self._in_time)
        self._note_cut(expired=True)
        self._advance()
        asyncio.get_running_loop().call_later(STOP_GRACE, self._abandon)

    def _abandon(self) -> None:
        """A branch that ignores its cancellation can start no effect, so it is safe to stop waiting for it."""
        for key, fiber in list(self._running.items()):
            if key in self._cut:
                self._ended(key, fiber.task)

    def _note_in_time(self) -> None:
        if self._timer and len(self._outcomes) > len(self._in_time):
            known = self._in_time | self._recorded_cut | self._cut.keys()
            if keys := [key for key in self._outcomes if key not in known]:
                self._in_time.update(keys)
                self._effect.note("ended", {"keys": keys})

    def _note_cut(self, expired: bool = False) -> None:
        keys = [key for key in self._cut if key not in self._recorded_cut]
        if keys or expired:
            self._recorded_cut.update(keys)
            self._effect.note("cut", {"keys": keys, "expired": expired})
            self._execution.withdraw_requests(self._effect.path)

    def _settle_cut(self, key: str) -> None:
        reason = f"the branch {key!r} did not end within {self._timeout or 0:g} seconds"
        history, path = self._execution.history, f"{self._effect.path}/{segment(key)}"
        report = report_on(history, path) if path in history.records else None
        self._outcomes[key] = Outcome(key, error=GaveUp(reason, code="timeout", report=report))
        self._untaken[key] = None


def done_in(group: Branches[Any], key: str, *, only_writes: bool) -> list[str]:
    """What a branch did that still stands. Ask after the group, whose end undoes the sagas that it cut off."""
    effect = group._effect  # noqa: SLF001 - a method would be offered to flow code
    history, path = effect.execution.history, f"{effect.path}/{segment(key)}"
    if path not in history.records:
        return []
    return writes_done(history, path) if only_writes else report_on(history, path).done


def _check_branch(key: object, function: object, *, taken: bool) -> None:
    if not callable(function):
        with contextlib.suppress(AttributeError):
            cast(Any, function).close()
        raise UsageError(
            f"the branch {key!r} must be a function of its own run, as in `lambda run: run.call(tool, x=1)`; "
            f"got {type(function).__name__}"
        )
    if not isinstance(key, str) or not key or taken:
        raise UsageError(f"the branch key {key!r} must be a string that is not empty, and unique in its group")
