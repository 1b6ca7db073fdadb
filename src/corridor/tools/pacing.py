"""Waiting until a call may be made: for room in its tool's `Rate`, or for the time that a `RetryAfter` gave."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Coroutine
from typing import Any

from corridor.errors import StoreError
from corridor.events import READ_POSTPONED, READ_THROTTLED, WRITE_POSTPONED, WRITE_THROTTLED, Event
from corridor.kernel.execution import CALLERS_PATIENCE
from corridor.kernel.scope import Effect
from corridor.store import rates
from corridor.store.portable import key_of
from corridor.tools.declared import Declared
from corridor.tools.rates import Rate, RetryAfter
from corridor.tools.waiting import LOOK_AGAIN, park, stop_waiting

MAX_POSTPONEMENTS = 1000
_STARTED_WITHIN = 0.02  # of being called, even in a thread
_EARLY = 0.15  # a worker takes about this long to notice a run that is due, and to load it


class Pace:
    """One call's place in its tool's rate."""

    def __init__(self, tool: Declared[Any], rate: Rate, effect: Effect) -> None:
        self._effect, self._execution, run = effect, effect.execution, effect.execution.row
        self._sql = effect.execution.store.sql
        lane = key_of("rate", run.tenant, rate.name, None if rate.name else tool.name)
        self._place = rates.Place(lane, run.number, key_of(run.number, effect.path), rate.calls, rate.per)
        self._what = f"room for {tool.name} in its rate of {rate}"
        self._number: int | None = None
        self._in_line = False

    async def take(self) -> bool:
        """Whether the call may be made now. If not, it has lined up."""
        self._in_line = True
        self._number = await rates.take(self._sql, self._place, self._execution.clock())
        self._effect.scope.check_open()
        if self._number is not None:
            stop_waiting(self._effect)
        return self._number is not None

    async def wait(self) -> None:
        """Until there is room, which is then kept for it for a moment."""
        effect, clock = self._effect, self._execution.clock
        throttled = WRITE_THROTTLED if effect.kind == "write" else READ_THROTTLED
        if not effect.marks(throttled):
            effect.note(throttled, {})
        pause, back_at = 0.004, clock()
        while (at := await rates.room_at(self._sql, self._place, now := clock())) is not None:
            pause = min(pause * 1.5, 0.2)
            until = now + min(max(at - now, pause), max((at - now) / 2, LOOK_AGAIN))  # those ahead may leave
            if until > back_at + rates.ABSENT_AFTER / 4:
                back_at = until
                await rates.keep_place(self._sql, self._place, now, until)
            await pause_until(effect, until, self._what)

    def called(self) -> None:
        """The tool is being called. Its room is free again one period after that."""
        number, self._number, self._in_line = self._number, None, False

        async def report() -> None:
            await asyncio.sleep(_STARTED_WITHIN)
            if number is not None:
                await rates.started(self._sql, number, self._execution.clock())

        self._in_background(report())

    def leave(self) -> None:
        """Give back a place, or room that was not used. A run that is only being unloaded keeps its place."""
        if self._number is not None or (self._in_line and not self._execution.halted.done()):
            self._in_background(rates.leave(self._sql, self._place, self._number))
        self._number, self._in_line = None, False

    def _in_background(self, work: Coroutine[Any, Any, None]) -> None:
        async def quietly() -> None:
            with contextlib.suppress(StoreError):  # the row then lapses by itself
                await work

        task, background = asyncio.create_task(quietly()), self._execution.services.background
        background.add(task)
        task.add_done_callback(background.discard)
        task.add_done_callback(lambda _: work.close())  # it may have been cancelled before it began


async def wait_to_read(effect: Effect, tool: Declared[Any]) -> None:
    await wait_if_postponed(effect, tool.name)
    if tool.rate:
        pace = Pace(tool, tool.rate, effect)
        try:
            while not await pace.take():
                await pace.wait()
            pace.called()
        finally:
            pace.leave()


def postpone(effect: Effect, retry: RetryAfter, reason: str) -> bool:
    """False if the call has been put off too often."""
    if len(_postponements(effect)) >= MAX_POSTPONEMENTS:
        return False
    effect.note("postponed", {"until": effect.execution.clock() + retry.seconds, "reason": reason})
    return True


async def wait_if_postponed(effect: Effect, tool: str) -> bool:
    """Returns whether it had to."""
    until = max((mark.data["until"] for mark in _postponements(effect)), default=0.0)
    waits = effect.execution.clock() < until
    while effect.execution.clock() < until:
        await pause_until(effect, until, f"the time that {tool} asked for")
    if waits:
        stop_waiting(effect)
    return waits


def _postponements(effect: Effect) -> list[Event]:
    return effect.marks(WRITE_POSTPONED if effect.kind == "write" else READ_POSTPONED)


async def pause_until(effect: Effect, until: float, what: str) -> None:
    """Loaded if it is short. It may return early."""
    execution = effect.execution
    now = execution.clock()
    left = until - now
    if left > execution.patience:
        await park(effect, until - _EARLY, what, soon=left < CALLERS_PATIENCE)
        return
    await execution.linger(effect.scope.fiber, effect.path, left)
    if left > 0.1 and execution.clock() == now:  # a test's clock, which only the test moves
        await park(effect, until, what, soon=False)
    effect.scope.check_open()
