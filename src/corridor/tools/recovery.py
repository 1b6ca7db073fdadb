"""Finding out what became of an attempt whose outcome is unknown."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from corridor.errors import InvalidValue
from corridor.kernel.plain import Json, unpack
from corridor.kernel.waits import ask_person
from corridor.store.protocol import WriteRow
from corridor.tools.body import encode_result, tool_error
from corridor.tools.claim import Claim

if TYPE_CHECKING:
    from corridor.tools.writes import Write

MAX_ATTEMPTS = 3  # that end unknown while we watch; crashes are capped for the run as a whole
MAX_RECONCILE_ERRORS = 4
CLOCK_SKEW = 2.0  # allowed between hosts
PATIENCE = 60.0  # with an attempt that is past its deadline, in a process on this host that still lives


@dataclass(frozen=True, slots=True)
class Doubt:
    """Only a person can say what became of this attempt."""

    row: WriteRow
    reason: str


class Recovery:
    def __init__(self, write: Write) -> None:
        self._write = write
        self._effect = write.effect
        self._execution = write.effect.execution
        self._errors = 0
        self._pause = 0.005

    async def step(self, row: WriteRow) -> Doubt | bool:
        """Work on a pending row. True means that it may be sent again as it stands; False, to look at it afresh."""
        write, now = self._write, self._execution.clock()
        if self._asked_about(row):
            return Doubt(row, "")
        over = self._is_over(row)
        mine = any(mark.data["attempt"] == row.attempt for mark in self._effect.marks("write.intent"))
        if not (over or mine) and now < row.deadline:
            return await self._wait()  # another call is making it now
        if row.digest != write.digest:
            write.conflict(row)
            return False
        if (claim := Claim.of(row)) and claim.made:
            return await self._verify(row, claim.value, "called" if mine else "repeat")
        unknown = self._effect.marks("write.unknown")
        why = unknown[-1].data["reason"] if unknown else "its run was interrupted while it ran"
        if write.rules.reconcile:
            return await self._reconcile(row, over, why)
        if write.rules.idempotent and len(unknown) < MAX_ATTEMPTS:
            if unknown:
                await asyncio.sleep(0.1 * 2 ** len(unknown))
            return True
        return Doubt(row, why)

    def _is_over(self, row: WriteRow) -> bool:
        """Whether the attempt can no longer land. Ask this before looking, or it could land in between."""
        life = self._execution.services.life_of(row.process)
        passed = self._execution.clock() > row.deadline + CLOCK_SKEW
        return bool(row.over) or life == "dead" or (life == "elsewhere" and passed)

    async def _reconcile(self, row: WriteRow, over: bool, why: str) -> Doubt | bool:
        write = self._write
        assert write.rules.reconcile is not None
        try:
            async with asyncio.timeout(max(write.tool.timeout, 5.0)):
                found = await write.rules.reconcile(write.call(write.secrets), write.tool.parameters.decode(write.args))
            returns_nothing = write.tool.result.annotation is type(None)
            landed = found is not None and not (returns_nothing and found is False)
            value = encode_result(write.tool, found, write.secrets)[0] if landed and not returns_nothing else None
        except Exception as error:
            self._errors += 1
            if self._errors >= MAX_RECONCILE_ERRORS:
                return Doubt(row, f"{why}; and reconcile keeps failing ({tool_error(error, write.secrets).reason})")
            await asyncio.sleep(0.1 * 2**self._errors)
            return False
        if landed:
            return await self._verify(row, value, "reconciled")
        if over:
            await self._free(row, "reconcile did not find it")
            return False
        # It may have become over while we looked, if this process was itself frozen. Then look again.
        if self._execution.clock() > row.deadline + PATIENCE and not self._is_over(row):
            return Doubt(row, f"{why}; reconcile does not find it, but the attempt is still running")
        return await self._wait()

    async def _verify(self, row: WriteRow, value: Json, how: str) -> Doubt | bool:
        """Accept a report of success, if the tool has no check or the evidence bears the report out."""
        write, claim = self._write, Claim.of(row)
        if write.rules.verify and claim:
            finding = await write.rules.verify.examine(write, claim.expected)
            seen = {"expected": claim.expected, "evidence": finding.evidence, "passed": not finding.problem}
            self._effect.note("evidence", seen)
            if finding.problem:
                return self._disputed(row, f"it was reported as done, but {finding.problem}")
        write.succeed(row, value, how)
        return False

    def _disputed(self, row: WriteRow, why: str) -> Doubt | bool:
        """The tool may be right and the evidence late, so not even reconcile's "not found" makes a repeat safe."""
        self._effect.note("unknown", {"reason": why})
        if self._write.rules.idempotent and len(self._effect.marks("write.unknown")) < MAX_ATTEMPTS:
            return True
        return Doubt(row, why)

    async def ask(self, doubt: Doubt) -> None:
        write, row = self._write, doubt.row
        subject = {
            "tool": write.tool.name,
            "args": write.args,
            "key": row.key,
            "reason": f"it is not known whether this happened: {doubt.reason}",
            "schema": write.tool.result.adapter.json_schema(),
        }
        happened, value = await ask_person(self._effect, "in_doubt", subject, self._accept, topic=row.attempt)
        if happened:
            write.succeed(row, value, "resolved")
            return
        # The person looked at the world as it was. An attempt that still runs could yet prove them wrong.
        while (current := await self._execution.store.write(row.tenant, row.key)) and current.version == row.version:
            if self._is_over(current) or self._execution.clock() > row.deadline + PATIENCE:
                await self._free(row, "a person found that it did not happen")
                return
            await self._wait()

    def _accept(self, decision: dict[str, Any]) -> tuple[bool, Json]:
        if not isinstance(decision.get("happened"), bool):
            raise InvalidValue("the answer did not say whether it happened")
        if not decision["happened"]:
            return False, None
        return True, self._write.tool.result.encode(unpack(decision["value"]), "the result given")[0]

    def _asked_about(self, row: WriteRow) -> bool:
        return any(mark.data["topic"] == row.attempt for mark in self._effect.marks("request.opened"))

    async def _free(self, row: WriteRow, why: str) -> None:
        self._effect.note("missed", {"reason": why}, replace(row, state="free"))
        await self._execution.journal.commit()

    async def _wait(self) -> bool:
        await asyncio.sleep(self._pause)
        self._pause = min(self._pause * 2, 0.5)
        return False
