"""One attempt at a write: intent on disk, then the call, then whatever is known of its outcome."""

from __future__ import annotations

import asyncio
import contextlib
import inspect
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from corridor.errors import StoreError, ToolError
from corridor.kernel.fibers import WRITE_GRACE
from corridor.store.protocol import WAKE, Conditional, Reservation, WriteRow
from corridor.tools.body import call_body, encode_result, tool_error
from corridor.tools.claim import Claim
from corridor.tools.deadline import Bounded
from corridor.tools.keys import context_of
from corridor.tools.machine import Step
from corridor.tools.pacing import Pace, postpone
from corridor.tools.proposed import Proposed
from corridor.tools.rates import RetryAfter
from corridor.tools.secrets import what_went_wrong
from corridor.values.packing import Json, dumps

# An attempt starts within this many seconds of a commit that says so, or asks for more time first. That gives its
# deadline a meaning, even if its process is frozen in between.
START_WINDOW = 1.0


@dataclass(frozen=True, slots=True)
class Landed:
    value: Json


@dataclass(frozen=True, slots=True)
class Unknown:
    reason: str


@dataclass(frozen=True, slots=True)
class TooLate:
    """The tool was not called."""


Ending = Landed | Unknown | TooLate | ToolError


def next_row(write: Proposed, before: WriteRow | None, turn: str) -> WriteRow:
    """The key's row for a new attempt. One that repeats a pending attempt is still the first caller's write."""
    execution = write.effect.execution
    version, attempt, process = before.version + 1 if before else 1, uuid.uuid4().hex, execution.services.process()
    if before and before.state == "pending":
        return replace(before, version=version, attempt=attempt, process=process, over=False, turn=before.turn or turn)
    run, tool = execution.row, write.tool.name
    about: dict[str, Any] = {"context": context_of(execution), "since": execution.clock(), "turn": turn, "tool": tool}
    return WriteRow(run.tenant, write.key, version, "pending", run.id, write.digest, attempt, process, 0.0, **about)


class Attempt:
    """`row` is its key's row, and `value` what the tool returned."""

    def __init__(
        self, write: Proposed, before: WriteRow | None, turn: str, claim: Claim | None, pace: Pace | None
    ) -> None:
        self._write = write
        self._pace = pace
        self._claim = claim
        self._bounded: Bounded | None = None
        self._effect = write.effect
        self._execution = write.effect.execution
        # An idempotent repeat: even if this attempt fails, the one before it may have landed.
        self._repeat = before is not None and before.state == "pending"
        self._start_by = 0.0
        self._starting = False
        self.row = next_row(write, before, turn)
        if claim or self.row.result is not None:
            self.row = replace(self.row, result=claim.encode() if claim else None)
        self.value: Json = None

    async def make(self, unused: Sequence[str], reservations: Sequence[Reservation]) -> Step:
        window, phase = START_WINDOW, "intent"
        condition = Conditional(0, self.row, unused, reservations, self._write.names)
        while True:
            await self._execution.peers.starting.acquire()
            self._starting = True
            try:
                if not await self._announce(phase, window, condition):
                    return Step.NOT_SENT
                if step := await self._call():
                    return step
            finally:
                self._started()
            self.row = replace(self.row, version=self.row.version + 1)
            window, phase = window * 2, "delayed"
            condition = condition._replace(reservations=())  # it has them

    def _started(self) -> None:
        if self._starting:
            self._starting = False
            self._execution.peers.starting.release()

    async def _announce(self, phase: str, window: float, condition: Conditional) -> bool:
        """False if it may not go ahead: the store has refused it, or its time limit has run out."""
        write, effect, execution = self._write, self._effect, self._execution
        if phase == "intent":
            effect.scope.check_open()
            if not self._repeat and execution.is_cut(effect.path):
                return False
        self._start_by = execution.clock() + window
        row = self.row = replace(self.row, deadline=self._start_by + write.tool.timeout)
        data: dict[str, Json] = {"attempt": row.attempt, "deadline": row.deadline}
        if phase == "intent":
            data |= {**write.shown(), "key": row.key, "fields": list(write.rules.key or ())}
        try:
            accepted = await effect.offer(phase, data, condition._replace(write=row))
            effect.scope.check_open()
        except asyncio.CancelledError:
            self._not_made("the run was stopped")
            raise
        if not accepted and phase != "intent":
            self._not_made("the store refused it more time")
        return accepted

    def _not_made(self, why: str) -> None:
        if self._repeat:
            self._effect.note("unknown", {"reason": f"it was not sent again, as {why}"})
        else:
            self._effect.note("missed", {"reason": why}, replace(self.row, state="free"))
        self._report_late(None)

    async def _call(self) -> Step | None:
        """None if it was too late to start."""
        timeout = self._write.tool.timeout
        task = asyncio.create_task(self._body())
        try:
            await asyncio.wait([task], timeout=timeout)
        except asyncio.CancelledError:
            # The run is being stopped. A known outcome is worth a short delay.
            try:
                await asyncio.wait([task], timeout=min(timeout, WRITE_GRACE))
            finally:
                if self._record(task, "the run was stopped while it ran") is None:
                    self._not_made("the run was stopped")
                self._report_late(task)
            raise
        step = self._record(task, f"it did not answer within {timeout:g} seconds")
        recorded = False
        try:
            if step:
                await self._execution.journal.commit(alone=self._effect.scope.fiber.is_alone)
            recorded = step is not Step.NO_ANSWER
        finally:
            if not recorded:
                self._report_late(task)
        return step

    async def _body(self) -> Ending:
        write, clock = self._write, self._execution.clock
        self._started()
        if clock() > self._start_by:  # here, since nothing else runs between this look and the tool's first line
            return TooLate()
        if self._pace:
            self._pace.called()
        try:
            call = call_body(write.tool, write.call(write.secrets), write.args)
            self._bounded = Bounded(call, inspect.iscoroutinefunction(write.tool.function), clock, self.row.deadline)
            returned = await self._bounded
        except Exception as error:
            if isinstance(error, RetryAfter):
                return RetryAfter(error.seconds, tool_error(write.tool.name, error, write.secrets).reason)
            if isinstance(error, ToolError) and not self._repeat:
                return tool_error(write.tool.name, error, write.secrets)
            return Unknown(what_went_wrong(error, write.secrets))
        try:
            return Landed(encode_result(write.tool, returned, write.secrets)[0])
        except Exception as error:
            return Unknown(what_went_wrong(error, write.secrets))

    def _record(self, task: asyncio.Task[Ending], if_running: str) -> Step | None:
        write = self._write
        match _ending_of(task) if task.done() else Unknown(if_running):
            case Landed(value) if self._claim:
                self.value, self.row = value, self._claim.made_in(self.row, value)
                self._effect.note("claimed", {"value": value}, self.row)
                return Step.CLAIMED
            case Landed(value):
                write.conclude(self.row, value, "called")
                return Step.ANSWERED
            case RetryAfter() as retry if postpone(self._effect, retry, retry.reason) or self._repeat:
                self._not_made(retry.reason)
                return Step.NOT_SENT
            case ToolError() as error:
                write.fail(error, replace(self.row, state="free"))
                return Step.DECLINED
            case Unknown(reason):
                self._effect.note("unknown", {"reason": reason})
                return Step.NO_ANSWER
        return None

    def _report_late(self, task: asyncio.Task[Ending] | None) -> None:
        """Say when the attempt is over. Until then, nobody trusts a "not found"."""
        background = self._execution.services.background
        watcher = asyncio.create_task(self._watch(task))
        background.add(watcher)
        watcher.add_done_callback(background.discard)

    async def _watch(self, task: asyncio.Task[Ending] | None) -> None:
        if task and self._bounded:
            self._bounded.stop(task)
            await asyncio.wait([task])
            if task.cancelled() and not self._bounded.cut:
                return  # the loop is shutting down, and the tool's thread may run on
            jobs = set() if isinstance(_ending_of(task), Landed) else self._bounded.jobs_left()
            if self._bounded.cut:
                await asyncio.sleep(min(self._write.tool.timeout, WRITE_GRACE))  # its request may still be on the wire
            while jobs := jobs & self._bounded.jobs_left():
                await asyncio.sleep(0.02)
        result = None
        if task:
            await asyncio.wait([task])
            if isinstance(ending := _ending_of(task), Landed):
                if not await self._is_borne_out():
                    return  # it may yet show, so the attempt does not count as over
                result = dumps(ending.value)
        store = self._execution.store
        with contextlib.suppress(StoreError):  # whoever waits for this asks a person in the end
            await store.end_attempt(self.row, result)
            if result is not None:
                await store.signal(self._execution.row.number, WAKE, self._effect.path, b"{}")

    async def _is_borne_out(self) -> bool:
        """A late answer settles the row for good, so it too must pass the check."""
        verifier = self._write.rules.verify
        if verifier is None or self._claim is None:
            return True
        return not (await verifier.examine(self._write.subject(), self._claim.expected)).problem


def _ending_of(task: asyncio.Task[Ending]) -> Ending:
    if task.cancelled():
        return Unknown("it was cancelled")
    error = task.exception()
    return Unknown(f"it raised {type(error).__name__}") if error else task.result()
