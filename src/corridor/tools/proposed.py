"""One call to a write tool, and how each thing that becomes of it is recorded."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from corridor.errors import ToolError
from corridor.kernel.failures import encode_error
from corridor.kernel.history import Record
from corridor.kernel.run import Run
from corridor.kernel.scope import Effect
from corridor.store.protocol import LOST_RUN, Change, Relied, WriteRow
from corridor.tools.call import Call
from corridor.tools.claim import Subject
from corridor.tools.declared import Declared, WriteRules
from corridor.tools.earlier import Past
from corridor.tools.keys import Since
from corridor.values.packing import Json, dumps


@dataclass(slots=True)
class Proposed:
    tool: Declared[Any]
    rules: WriteRules
    run: Run
    effect: Effect
    args: dict[str, Json]
    key: str = ""
    digest: str = ""  # of the arguments, as the key's row has it
    secrets: Mapping[str, str] = field(default_factory=dict)
    withheld: bool = False  # the key is that of a run with another context, whose result is not this run's to see
    undoes: Since | None = None
    abandoned: bool = False  # by its saga: it is only to be settled

    @property
    def record(self) -> Record:
        assert self.effect.record is not None
        return self.effect.record

    @property
    def names(self) -> Sequence[str]:
        return self.tool.names

    @property
    def repeats(self) -> str | None:
        """The path of the earlier write that a model has asked for again, after its run's id if that is another."""
        path: str | None = self.record.first.data.get("repeats")
        return path if self.args == self.record.first.data["args"] else None

    @property
    def repeats_within_run(self) -> bool:
        """A session counts as one run. An earlier turn's write does not: as with a business key, gates come first."""
        return self.repeats is not None and (self.repeats.startswith("/") or self.effect.execution.history.is_a_call)

    def shown(self, args: dict[str, Json] | None = None) -> dict[str, Json]:
        return self.tool.shown(self.args if args is None else args)

    def call(self, secrets: Mapping[str, str]) -> Call:
        return Call(self.run, self.key, secrets, self.effect.path)

    def arguments(self) -> dict[str, Any]:
        return self.tool.parameters.decode(self.args)

    def subject(self) -> Subject:
        return Subject(self.call(self.secrets), self.arguments, self.secrets, self.tool.timeout)

    def conclude(self, row: WriteRow, value: Json, how: str) -> None:
        """The write with this key has happened."""
        landed = replace(row, state="done", over=True, result=dumps(value))
        if self.withheld:
            reason = (
                f"{self.tool.name} was already made for this {self._fields} in another context, so nothing was sent"
            )
            self.fail(ToolError(reason, code="already_done"), landed)
            return
        data = {**self.shown(), "value": value, "how": how, "key": row.key, "run": row.run_id}
        if how == "repeat" and self.repeats:
            data["repeats"] = self.repeats
            first = self.effect.execution.history.records.get(self.repeats)
            if first and first.outcome and first.outcome.data.get("key") == row.key:
                data |= self.shown(first.outcome.data["args"])  # which an approver may have edited
            for call in Past.of(self.run).carried.items if first is None else ():
                if call.get("key") == row.key and self.tool.parameters.fits(call["args"]):
                    data |= self.shown(call["args"])
        self.effect.execution.withdraw_requests(self.effect.path)
        relied = [Relied(row.tenant, row.key)] if self.rules.undo and row.run_id != self.run.id else []
        self.effect.finish("done", data, landed, *relied)

    def fail(self, error: Exception, *changes: Change) -> None:
        self.effect.execution.withdraw_requests(self.effect.path)
        self.effect.finish("failed", {**self.shown(), "error": encode_error(error)}, *changes)

    def conflict(self, row: WriteRow) -> None:
        state = "was already made" if row.state == "done" else "was already attempted, and may have happened,"
        how = "with other arguments" if row.digest else "by a run that has been erased, or that left no result"
        if row.run_id == LOST_RUN:
            lost = "was lost when the store was restored"
            how = f"with other arguments, in the time that {lost}" if row.context else f"by a run that {lost}"
        reason = f"{self.tool.name} {state} for this {self._fields} {how}, so this call did not happen"
        self.fail(ToolError(reason, code="conflict"))

    @property
    def _fields(self) -> str:
        return ", ".join(self.rules.key or ["call"])
