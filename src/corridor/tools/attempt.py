"""One attempt at a write: intent on disk, then the call, then whatever is known of its outcome."""

from __future__ import annotations

import asyncio
import contextlib
import inspect
import uuid
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from corridor.errors import StoreError, ToolError
from corridor.kernel.plain import Json, dumps
from corridor.kernel.strand import WRITE_GRACE
from corridor.store.protocol import WriteRow
from corridor.tools.body import call_body, encode_result, tool_error
from corridor.tools.claim import Claim
from corridor.tools.deadline import Bounded

if TYPE_CHECKING:
    from corridor.tools.writes import Write

# An attempt starts within this many seconds of its intent, or not at all. That gives its deadline a meaning, even
# if its process is frozen in between.
START_WINDOW = 5.0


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


class Attempt:
    def __init__(self, write: Write, before: WriteRow | None, claim: Claim | None) -> None:
        self._write = write
        self._claim = claim
        self._bounded: Bounded | None = None
        self._effect = write.effect
        self._execution = execution = write.effect.execution
        # An idempotent repeat: even if this attempt fails, the one before it may have landed.
        self._repeat = before is not None and before.state == "pending"
        self._start_by = execution.clock() + START_WINDOW
        self._row = WriteRow(
            tenant=execution.row.tenant,
            key=write.key,
            version=before.version + 1 if before else 1,
            state="pending",
            run_id=execution.row.id,
            digest=write.digest,
            attempt=uuid.uuid4().hex,
            process=execution.services.process(),
            deadline=self._start_by + write.tool.timeout,
            result=claim.encode() if claim else None,
        )

    async def make(self) -> None:
        row, execution = self._row, self._execution
        self._effect.scope.check_open()
        intent = {"args": self._write.args, "key": row.key, "attempt": row.attempt, "deadline": row.deadline}
        self._effect.note("intent", intent, row)
        try:
            await execution.journal.commit()
            obstacle = await self._obstacle()
            self._effect.scope.check_open()
        except (asyncio.CancelledError, StoreError):
            self._not_made("the run was stopped")
            raise
        if obstacle:
            self._not_made(obstacle)
            await execution.journal.commit()
            return
        await self._call()

    async def _obstacle(self) -> str | None:
        """The last look before the call."""
        execution = self._execution
        held = await execution.store.write(self._row.tenant, self._row.key)
        if held is None or held.attempt != self._row.attempt or held.state != "pending":
            return "another call took its key first"
        run = await execution.store.run(execution.row.tenant, execution.row.id)
        if run is None or run.epoch != execution.row.epoch:
            return "the run has another owner"
        return None

    def _not_made(self, why: str) -> None:
        if self._repeat:
            self._effect.note("unknown", {"reason": f"it was not sent again, as {why}"})
        else:
            self._effect.note("missed", {"reason": why}, replace(self._row, state="free"))
        self._report_late(None)

    async def _call(self) -> None:
        timeout = self._write.tool.timeout
        task = asyncio.create_task(self._body())
        try:
            await asyncio.wait([task], timeout=timeout)
        except asyncio.CancelledError:
            # The run is being stopped. A known outcome is worth a short delay.
            try:
                await asyncio.wait([task], timeout=min(timeout, WRITE_GRACE))
            finally:
                self._record(task, "the run was stopped while it ran")
                self._report_late(task)
            raise
        ending = self._record(task, f"it did not answer within {timeout:g} seconds")
        recorded = False
        try:
            await self._execution.journal.commit()
            recorded = ending is not None and not isinstance(ending, Unknown)
        finally:
            if not recorded:
                self._report_late(task)

    async def _body(self) -> Ending:
        write, clock = self._write, self._execution.clock
        if clock() > self._start_by:  # here, since nothing else runs between this look and the tool's first line
            return TooLate()
        try:
            call = call_body(write.tool, write.call(write.secrets), write.args)
            self._bounded = Bounded(call, inspect.iscoroutinefunction(write.tool.function), clock, self._row.deadline)
            returned = await self._bounded
        except Exception as error:
            failure = tool_error(error, write.secrets)
            return failure if isinstance(error, ToolError) and not self._repeat else Unknown(failure.reason)
        try:
            return Landed(encode_result(write.tool, returned, write.secrets)[0])
        except Exception as error:
            return Unknown(tool_error(error, write.secrets).reason)

    def _record(self, task: asyncio.Task[Ending], if_running: str) -> Ending | None:
        ending = _ending_of(task) if task.done() else None
        if isinstance(ending, Landed) and self._claim:
            self._effect.note("claimed", {"value": ending.value}, self._claim.made_in(self._row, ending.value))
        elif isinstance(ending, Landed):
            self._write.succeed(self._row, ending.value, "called")
        elif isinstance(ending, TooLate):
            self._not_made("it could not start in time")
        elif isinstance(ending, ToolError):
            self._write.fail(ending, replace(self._row, state="free"))
        else:
            self._effect.note("unknown", {"reason": ending.reason if ending else if_running})
        return ending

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
        with contextlib.suppress(StoreError):  # whoever waits for this asks a person in the end
            await self._execution.store.end_attempt(self._row, result)

    async def _is_borne_out(self) -> bool:
        """A late answer settles the row for good, so it too must pass the check."""
        verifier = self._write.rules.verify
        if verifier is None or self._claim is None:
            return True
        return not (await verifier.examine(self._write, self._claim.expected)).problem


def _ending_of(task: asyncio.Task[Ending]) -> Ending:
    if task.cancelled():
        return Unknown("it was cancelled")
    error = task.exception()
    return Unknown(f"it raised {type(error).__name__}") if error else task.result()
