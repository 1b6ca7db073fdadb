"""Undoing one write. Wherever it is not certain that the undo is needed, or that it was whole, a person decides."""

from __future__ import annotations

from typing import Any

from corridor.errors import Denied, InvalidValue, ToolError
from corridor.events import REQUEST_OPENED, WRITE_APPROVED, WRITE_DONE, Event, UndoDone
from corridor.kernel import sagas
from corridor.kernel.failures import describe
from corridor.kernel.history import UNDO, Record
from corridor.kernel.report import describe_call
from corridor.kernel.run import Run, scope_of
from corridor.kernel.votes import needs_from
from corridor.store.protocol import RELIED_ON
from corridor.tools.declared import Declared, Undo
from corridor.tools.gateway import call_tool
from corridor.tools.key_forms import business_key
from corridor.tools.keys import Since


class Undoing:
    def __init__(self, run: Run, tool: Declared[Any], undo: Undo, write: Record) -> None:
        assert write.outcome is not None
        self._run, self._tool, self._undo, self._done = run, tool, undo, write.outcome
        self._execution = scope_of(run).execution
        self._record = self._execution.history.records[f"{write.path}{UNDO}"]

    async def until_decided(self) -> UndoDone:
        if own := self._made_by_the_run():
            return {"undone": True, "reason": "", "by": own.path}
        problem = await self._run.step("doubt", self._doubt)
        while True:
            if problem and (decided := await self._ask(problem)):
                return decided
            try:
                await self._send()
            except (Denied, ToolError, InvalidValue) as error:
                if isinstance(error, Denied) and error.code == "rejected":
                    return {"undone": False, "reason": f"its undo was {describe(error)}"}
                problem = f"its undo, {self._undo.tool.name}, failed: {describe(error)}"
                continue
            sent = next(child for child in reversed(self._record.children) if self._is_latest(child))
            assert sent.outcome is not None
            if any(approval.data["edited"] for approval in sent.marked(WRITE_APPROVED)):
                edited = describe_call(self._undo.tool.name, sent.outcome.data)
                return {"undone": False, "reason": f"an approver changed its undo to {edited}"}
            if sent.outcome.data["key"] not in self._credited():
                return {"undone": True, "reason": "", "by": sent.path}
            problem = f"its undo, {self._undo.tool.name}, was not sent: the undo of another write has used its key"

    def _is_latest(self, child: Record) -> bool:
        """On a replay, the journal also has the tries that come after this one."""
        return child.kind == "write" and scope_of(self._run).has_reached(child)

    async def _send(self) -> None:
        done, form = self._done.data, self._tool.key_form
        made_again = form is not None and done["key"] != business_key(self._run.tenant, form, done["args"])
        await call_tool(self._undo.tool, self._run, self._arguments(), Since(self._done.at, made_again))

    def _arguments(self) -> dict[str, Any]:
        tool, done = self._tool, self._done.data
        return self._undo.arguments(tool.parameters.decode(done["args"]), tool.result.decode(done["value"], "a result"))

    async def _ask(self, problem: str) -> UndoDone | None:
        """None if the undo is to be sent. It takes the people that the undo's own gates last asked for."""
        question = (
            f"{describe_call(self._tool.name, self._done.data)} still stands, as {problem}. Approve to send the undo, "
            "with undone_by_hand set if there is no need. Reject to leave it standing"
        )
        tries = (child for child in self._record.children if self._is_latest(child))
        asked = [opened for child in tries for opened in child.marked(REQUEST_OPENED)]
        needs = needs_from(asked[-1].data) if asked else ()
        try:
            said = await self._run.review(question, {"undone_by_hand": False}, returns=dict[str, bool], needs=needs)
        except Denied as denial:
            return {"undone": False, "reason": f"{problem}; then it was {denial.reason}"}
        return {"undone": True, "reason": ""} if said["undone_by_hand"] else None

    async def _doubt(self) -> str:
        """Why sending the undo might be wrong, if it might."""
        await self._execution.journal.commit()
        row = await self._execution.store.write(self._run.tenant, self._done.data["key"])
        if row and row.turn == RELIED_ON:
            return "another run has repeated its key, and takes it as made"
        ids = [value for value in (self._packed_arguments() or {}).values() if not isinstance(value, int | float)]
        for call in self._own_calls():
            if not ids or any(value in ids for value in call.data["args"].values()):
                return f"the run has since made {describe_call(call.name, call.data)}, which may have undone a part"
        return ""

    def _made_by_the_run(self) -> Event | None:
        wanted = self._packed_arguments()
        same = self._undo.tool.parameters.same
        return next((call for call in self._own_calls() if wanted and same(call.data["args"], wanted)), None)

    def _own_calls(self) -> list[Event]:
        """Those that the run's code made to the undo tool after the write, and that have undone no other."""
        credited = self._credited()
        calls = self._execution.history.calls.get(self._undo.tool.name, ())
        later = (call for call in calls if call.type == WRITE_DONE and call.seq > self._done.seq)
        return [call for call in later if UNDO not in call.path and call.data["key"] not in credited]

    def _credited(self) -> set[str]:
        """The keys of the writes that have undone others in this run."""
        history = self._execution.history
        ended = (sagas.undo_of(write) for saga in history.sagas for write in sagas.writes_of(saga))
        undos = (history.records[event.data["by"]].outcome for event in ended if event and "by" in event.data)
        return {outcome.data["key"] for outcome in undos if outcome}

    def _packed_arguments(self) -> dict[str, Any] | None:
        try:
            return self._undo.tool.parameters.encode(self._arguments())
        except InvalidValue:  # sending it says so
            return None
