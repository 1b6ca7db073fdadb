"""A write, from its gates to its outcome.

The store keeps one row for each write key, and that row is the authority on whether the write has happened. Each
pass of the loop reads it and takes one step, so a crash anywhere only means that the loop starts again.
"""

from __future__ import annotations

import asyncio
import contextlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from hashlib import sha256
from typing import TYPE_CHECKING, Any

from corridor.errors import Denied, ToolError
from corridor.kernel.failures import describe, encode_error
from corridor.kernel.journal import Event
from corridor.kernel.plain import Json, dumps, loads, unpack
from corridor.kernel.report import is_unknown
from corridor.kernel.run import Run
from corridor.kernel.scope import Effect
from corridor.kernel.waits import ask_person
from corridor.store.protocol import Change, WriteRow
from corridor.tools.attempt import Attempt
from corridor.tools.body import tool_error
from corridor.tools.call import Call, resolve_secrets
from corridor.tools.claim import Claim
from corridor.tools.gates import Decision, allow, allow_all, ask, consult, deny
from corridor.tools.recovery import MAX_ATTEMPTS, Doubt, Recovery
from corridor.tools.values import canonical, is_finite

if TYPE_CHECKING:
    from corridor.tools.declare import Tool, WriteRules

MAX_INTENTS = 20


class Write:
    def __init__(
        self, tool: Tool[Any, Any], rules: WriteRules, run: Run, effect: Effect, args: dict[str, Json]
    ) -> None:
        self.tool = tool
        self.rules = rules
        self.effect = effect
        self.args = args
        self.secrets: Mapping[str, str] = {}
        self._run = run
        self._execution = effect.execution
        self._recovery = Recovery(self)

    async def carry_out(self) -> None:
        """Returns once the effect has an outcome on disk."""
        effect = self.effect
        if effect.record is None:
            effect.note("started", {"args": self.args, "version": self.rules.version, **self._unsettled_twin()})
        else:
            self._take_up_record()
        if effect.outcome:
            return
        need: Decision | Doubt | None = None
        for opened in effect.marks("request.opened"):
            if opened.data["topic"] == self._approval_topic():
                need = ask(opened.data["reason"])  # once asked, only a person can let it through
        while effect.outcome is None:
            if isinstance(need, Decision):
                await self._seek_approval(need)
            elif isinstance(need, Doubt):
                await self._recovery.ask(need)
            if effect.outcome is None:
                async with self._turn():
                    need = await self._step()
                    while self.rules.verify and need is None and effect.outcome is None:  # its turn covers its check
                        need = await self._step()
        await self._execution.journal.commit()

    def _unsettled_twin(self) -> dict[str, Json]:
        """A timeout can leave a write's outcome unknown, and its caller free to make the same call again.

        That call takes over the first one's key, and so has to settle it before anything is sent.
        """
        for record in self._execution.history.unknown.values():
            intent = record.marked("write.intent")[-1]
            if (
                record.outcome is None
                and is_unknown(record)
                and (intent.name, canonical(intent.data["args"])) == (self.tool.name, canonical(self.args))
            ):
                return {"key": intent.data["key"]}
        return {}

    def _take_up_record(self) -> None:
        effect = self.effect
        for started in effect.marks("write.started"):
            if not self.tool.parameters.same(started.data["args"], self.args):
                effect.scope.changed(effect.path, f"{self.tool.name} is now called with other arguments")
            if effect.outcome is None and started.data["version"] != self.rules.version:
                versions = f"{started.data['version']!r} to {self.rules.version!r}"
                effect.scope.changed(effect.path, f"{self.tool.name} went from version {versions}")
        for approved in effect.marks("write.approved"):
            self.args = approved.data["args"]
        for intent in effect.marks("write.intent")[-1:] if effect.record and is_unknown(effect.record) else ():
            self.args = intent.data["args"]
            if effect.outcome is None and intent.data["key"] != self.key:
                effect.scope.changed(effect.path, f"the key= of {self.tool.name} is not the one that it was sent with")

    @property
    def _is_gated(self) -> bool:
        return any(gate.function is not allow_all for gate in self.rules.gates)

    def _turn(self) -> contextlib.AbstractAsyncContextManager[Any]:
        """A run's gated calls to one tool take turns, or two could each pass a gate that only one should.

        So do verified calls, or one would change the evidence that another is judged by.
        """
        if self.rules.verify is None and not self._is_gated:
            return contextlib.nullcontext()
        return self._execution.locks.setdefault(self.tool.name, asyncio.Lock())

    async def _step(self) -> Decision | Doubt | None:
        """Take one step. Returns what is needed from a person, if anything is."""
        effect = self.effect
        assert effect.record is not None
        effect.scope.check_open()
        # With an attempt of our own outstanding, gates have no say: they might deny because it has landed.
        recovering = is_unknown(effect.record)
        decision = allow() if recovering else await self._consult_gates()
        if decision.verdict == "deny":
            self.fail(Denied(decision.reason))
            return None
        found = await self._settle(recovering)
        if isinstance(found, Doubt):
            return found
        row, go_on = found
        if not go_on:
            return None
        if decision.verdict == "ask" and not self._is_approved():
            return decision
        unknown = effect.marks("write.unknown")
        if not (row and row.state == "pending") and (len(unknown) >= MAX_ATTEMPTS or self._out_of_intents()):
            why = (unknown or effect.marks("write.missed"))[-1].data["reason"]
            self.fail(ToolError(f"{self.tool.name} did not happen, after several attempts: {why}"))
            return None
        if not await self._resolve_secrets(outstanding=bool(row and row.state == "pending")):
            return None
        try:
            claim = await self._state_expectation(row)
        except Exception as error:
            why = tool_error(error, self.secrets).reason
            self.fail(ToolError(f"{self.tool.name} was not called, as its check failed: {why}", code="unverifiable"))
        else:
            await Attempt(self, row, claim).make()
        return None

    async def _state_expectation(self, row: WriteRow | None) -> Claim | None:
        """Record what the attempt should bring about. It reaches the disk with the intent, before the action."""
        if self.rules.verify is None:
            return None
        if row and row.state == "pending":
            # A repeat keeps the first expectation. Worked out again, it might count the first attempt's effect twice.
            earlier = Claim.of(row)
            return earlier and Claim(earlier.expected)
        expected = await self.rules.verify.expected(self)
        self.effect.scope.check_open()
        self.effect.note("expected", {"expected": expected})
        return Claim(expected)

    async def _settle(self, recovering: bool) -> Doubt | tuple[WriteRow | None, bool]:
        """Deal with earlier attempts at this key. Returns its row, and whether the way is clear for another."""
        waited = False
        while self.effect.outcome is None:
            row = await self._execution.store.write(self._run.tenant, self.key)
            if row is None and recovering:
                self._execution.block(f"the store has lost its record of the write at {self.effect.path}")
            if row is None or row.state == "free":
                assert self.effect.record is not None
                if is_unknown(self.effect.record):
                    self.effect.note("missed", {"reason": "another call found that it did not happen"})
                self._execution.withdraw_requests(self.effect.path)
                return row, not (waited or recovering)  # time has passed, so the gates speak again
            if row.state == "done" and row.digest != self.digest:
                self.conflict(row)
            elif row.state == "done":
                self.succeed(row, loads(row.result or b"null"), "recovered" if recovering else "repeat")
            else:
                await self._resolve_secrets(outstanding=True)
                if verdict := await self._recovery.step(row):
                    return verdict if isinstance(verdict, Doubt) else (row, True)
                waited = True
        return None, False

    def _out_of_intents(self) -> bool:
        return len(self.effect.marks("write.intent")) >= MAX_INTENTS

    async def _resolve_secrets(self, *, outstanding: bool) -> bool:
        try:
            self.secrets = self.secrets or await resolve_secrets(self._run, self.tool.secrets)
        except Exception as error:
            if outstanding:  # flow code must not hear of a failure while the write may have happened
                self._execution.halt("failed", describe(error))
                raise asyncio.CancelledError from error
            self.fail(error)
        return self.effect.outcome is None

    async def _consult_gates(self) -> Decision:
        """Any deny beats any ask, and any ask beats any allow."""
        heard: list[tuple[str, Decision]] = []
        for gate in self.rules.gates:
            decision = await consult(gate, self.call({}), self.tool.parameters.decode(self.args))
            heard.append((gate.name, decision))
            if decision.verdict == "deny":
                break
        if self._is_gated and all(said.verdict == "allow" for _, said in heard) and not is_finite(self.args):
            heard.append(("finite", deny("every number must be finite, or no gate can judge it")))
        fork = self._execution.history.root.first.data.get("fork")
        if fork and fork["writes"] == "ask":
            heard.append(("fork", ask(f"this run is a fork of {fork['parent']}, which may have done this already")))
        verdicts = [{"gate": name, "verdict": said.verdict, "reason": said.reason} for name, said in heard]
        self.effect.note("gates", {"verdicts": verdicts})
        if denials := [said for _, said in heard if said.verdict == "deny"]:
            return denials[0]
        asks = [said for _, said in heard if said.verdict == "ask"]
        if not asks:
            return allow()
        expires = min((said.expires for said in asks if said.expires is not None), default=self.rules.expires)
        return ask("; ".join(said.reason for said in asks), expires=expires)

    def _is_approved(self) -> bool:
        """An approval answers the gates that had asked. If another has begun to ask since, nobody has seen why."""
        approvals, consulted = self.effect.marks("write.approved"), self.effect.marks("write.gates")
        answered: Counter[str] = Counter()
        for mark in consulted:
            if approvals and mark.seq < approvals[-1].seq:
                answered |= _askers(mark)
        return _askers(consulted[-1]) <= answered

    def _approval_topic(self) -> str:
        return str(len(self.effect.marks("write.approved")) or "")

    async def _seek_approval(self, decision: Decision) -> None:
        def accept(given: dict[str, Json]) -> dict[str, Json]:
            edits = unpack(given.get("args") or {})
            args = self.tool.parameters.encode(self.tool.parameters.decode(self.args) | edits) if edits else self.args
            return {"args": args, "by": given["by"], "edited": args != self.args}

        subject = {"tool": self.tool.name, "version": self.rules.version, "args": self.args, "reason": decision.reason}
        try:
            approval = await ask_person(
                self.effect, "approval", subject, accept, topic=self._approval_topic(), expires=decision.expires
            )
        except Denied as denial:
            self.fail(denial)
        else:
            self.effect.note("approved", approval)
            self.args = approval["args"]

    @property
    def key(self) -> str:
        run = self._execution.row
        assert self.effect.record is not None
        started = self.effect.record.first.data
        if "key" in started and started["args"] == self.args:
            return str(started["key"])
        identity: list[Json] = [run.id, run.created_at, self.effect.path, self.effect.record.first.seq]
        if self.rules.key:
            identity = [{name: canonical(self.args.get(name)) for name in self.rules.key}]
        return sha256(dumps([run.tenant, self.tool.name, *identity], sort=True)).hexdigest()[:32]

    @property
    def digest(self) -> str:
        return sha256(dumps(canonical(self.args), sort=True)).hexdigest()

    def call(self, secrets: Mapping[str, str]) -> Call:
        return Call(self._run, self.key, secrets, self.effect.path)

    def succeed(self, row: WriteRow, value: Json, how: str) -> None:
        self._execution.withdraw_requests(self.effect.path)
        data = {"args": self.args, "value": value, "how": how, "key": row.key, "run": row.run_id}
        self.effect.finish("done", data, replace(row, state="done", over=True, result=dumps(value)))

    def fail(self, error: Exception, *changes: Change) -> None:
        self._execution.withdraw_requests(self.effect.path)
        self.effect.finish("failed", {"args": self.args, "error": encode_error(error)}, *changes)

    def conflict(self, row: WriteRow) -> None:
        fields = ", ".join(self.rules.key or ())
        state = "was already made" if row.state == "done" else "was already attempted, and may have happened,"
        how = "with other arguments" if row.digest else "by a run that has been erased"
        reason = f"{self.tool.name} {state} for this {fields} {how}, so this call did not happen"
        self.fail(ToolError(reason, code="conflict"))


def _askers(gates: Event) -> Counter[str]:
    return Counter(said["gate"] for said in gates.data["verdicts"] if said["verdict"] == "ask")
