"""Taking a write through the states of `machine.py`. Each method here is one state: it acts, and says what happened.

The store keeps one row for each write key, and that row is the authority on whether the write has happened. So a crash
anywhere only means that the write goes on from its journal and that row.
"""

from __future__ import annotations

import functools
from collections.abc import Awaitable, Sequence
from dataclasses import replace
from typing import cast

from corridor.errors import Denied, ToolError
from corridor.events import WRITE_APPROVED, Event
from corridor.kernel.failures import describe
from corridor.kernel.votes import needs_from
from corridor.kernel.waits import Woken, ask_person, latest_request, policy_of
from corridor.store.protocol import Conditional, Reservation, WriteRow
from corridor.tools import evidence, keys, lost_writes, machine, opening, pointers
from corridor.tools.attempt import Attempt, next_row
from corridor.tools.claim import Claim
from corridor.tools.consulting import Hearing, consult
from corridor.tools.decisions import Decision
from corridor.tools.key_forms import business_key
from corridor.tools.machine import State, Step, rule_for
from corridor.tools.pacing import Pace, pause_until, wait_if_postponed
from corridor.tools.proposed import Proposed
from corridor.tools.repeats import RunWrites
from corridor.tools.room import regardless
from corridor.tools.secrets import resolve_secrets, what_went_wrong
from corridor.tools.stop_switch import wait_while_paused
from corridor.tools.turns import WriteTurn, said_happened
from corridor.tools.waiting import Waits, stop_waiting
from corridor.values.money import Amounts
from corridor.values.packing import Json, loads, unpack


async def carry_out(write: Proposed) -> None:
    """Returns once the write has an outcome on disk."""
    if write.effect.record is None:
        opening.start(write)
    else:
        opening.take_up(write)
    if write.effect.outcome is None:
        await Write(write).run()


class Write:
    # What one state leaves for the next.
    _found: keys.Lookup
    _hearing: Hearing
    _row: WriteRow
    _facts: machine.Attempt

    def __init__(self, write: Proposed) -> None:
        self._write = write
        self._effect = write.effect
        self._execution = write.effect.execution
        self._turn = WriteTurn(write.tool, write.rules, write.effect)
        self._waits = Waits(write.effect)
        self._reported: tuple[Json, str] = None, ""  # a result that awaits its check, and how it came
        self._errors: list[str] = []  # of reconcile, in a row
        self._doubt = ""
        self._pace = Pace(write.tool, write.tool.rate, write.effect) if write.tool.rate else None

    async def run(self) -> None:
        write, effect, others = self._write, self._effect, RunWrites.of(self._execution)
        opening.set_key(write)
        state, key = self._first_state(), write.key
        others.begin(key, effect.path)
        try:
            if state is State.PROPOSED:
                await others.wait_for_others(key, effect)
            while state not in machine.ENDS:
                effect.scope.check_open()
                state = machine.TRANSITIONS[state][await self._act_in(state)]
            await self._turn.pass_on()
        finally:
            others.end(key, effect.path)
            if self._pace:
                self._pace.leave()
            self._execution.review_soon()
            if not self._execution.halted.done():  # a run that is only being unloaded keeps its place in line
                self._turn.leave()

    def _act_in(self, state: State) -> Awaitable[Step]:
        acts = {
            State.PROPOSED: self._propose,
            State.HELD: self._hold,
            State.SENDING: self._send,
            State.RESENDING: self._resend,
            State.UNKNOWN: self._investigate,
            State.RECONCILING: self._reconcile,
            State.VERIFYING: self._verify,
            State.IN_DOUBT: self._ask_what_happened,
        }
        return acts[state]()

    def _first_state(self) -> State:
        asked, write = self._open_approval(), self._write
        if asked and evidence.restored_at(write) is not None and asked.data["id"] in self._execution.history.requests:
            asked = None  # it may have been decided, and sent, in the time that was lost
        return machine.first_state(
            may_have_happened=bool(write.record.open_attempt()), approval_open=bool(asked) and not write.abandoned
        )

    def _open_approval(self) -> Event | None:
        return latest_request(self._effect, self._approval_topic())

    async def _propose(self) -> Step:
        write, execution = self._write, self._execution
        if write.abandoned and evidence.restored_at(write) is None:
            return self._abandon()
        await execution.wait_while_cut(self._effect.scope.fiber, self._effect.path)
        await wait_if_postponed(self._effect, write.tool.name)
        await wait_while_paused(write, self._turn.pass_on)
        opening.set_key(write)
        if write.rules.key and all(write.args.get(name) is None for name in write.rules.key):
            reason = f"{write.tool.name} was not called, as it needs a value for {' or '.join(write.rules.key)}"
            write.fail(ToolError(f"{reason}: that is what tells one call from another", code="invalid_arguments"))
            return Step.DENIED
        if write.repeats_within_run and (row := await self._read_row()) and row.state == "done":
            return await self._take_result(row, "repeat")  # gates have no say: they might deny because it has landed
        has_turn = await self._turn.take(write.key, write.args)
        found = self._found = await self._look_up()
        if has_turn and found.key != write.key:  # its turn is held for as long as that key is pending
            has_turn = await self._turn.take(found.key, write.args)
        write.key, write.digest, row = found.key, found.digest, found.row
        if row and row.state == "undoing":
            return await self._wait_for_undo(row)
        self._hearing = await consult(write, found)
        decision = self._hearing.decision
        restored = evidence.restored_at(write) is not None
        if restored and row and await lost_writes.is_kept_for(write, row):
            row = replace(row, state="free")
        state, asked = row.state if row else "free", bool(self._open_approval())
        assert state != "undoing" and state != "undone"
        same = self._is_same(row) or bool(write.repeats and not write.rules.key)  # a default may be new each time
        facts = machine.Proposal(decision.verdict, state, same, has_turn, restored, asked)
        step = rule_for(facts, machine.WHEN_PROPOSED).step
        if step is Step.DENIED:
            write.fail(Denied(decision.reason))
        elif row and step is Step.KEY_DONE:
            return await self._take_result(row, "repeat")
        elif row and step is Step.CONFLICT:
            write.conflict(row)
        elif step is Step.RESTORED and not await self._suspect(row):
            return Step.NEWS
        elif write.abandoned and step in (Step.ASKED, Step.ALLOWED):
            return self._abandon()
        return step

    async def _look_up(self) -> keys.Lookup:
        write, execution, form = self._write, self._execution, self._write.tool.key_form
        found = await keys.look_up(execution, write.tool, write.rules, write.key, write.args, write.undoes)
        if write.repeats and form and (found.row is None or found.row.state == "free"):
            # It began with the first one's key. If the tool has been renamed since, that one goes by another now.
            key = business_key(execution.row.tenant, form, write.args)
            return await keys.look_up(execution, write.tool, write.rules, key, write.args, write.undoes)
        return found

    async def _wait_for_undo(self, row: WriteRow) -> Step:
        """Until it is undone or left standing, nobody can say whether this is a repeat."""
        await self._turn.pass_on()
        execution = self._execution
        pause = max(0.05, (execution.clock() - self._write.record.first.at) / 2)
        what = f"run {row.run_id} to finish undoing its {self._write.tool.name}, which has the same key"
        await pause_until(self._effect, execution.clock() + pause, what)
        stop_waiting(self._effect)
        return Step.NEWS

    def _abandon(self) -> Step:
        self._write.fail(ToolError(f"{self._write.tool.name} was not sent, as its saga is being undone", code="undone"))
        return Step.DENIED

    async def _has_room(self) -> bool:
        """If it had to wait for its rate, what was known before is out of date."""
        if self._pace is None or await self._pace.take():
            return True
        await self._turn.pass_on()
        await self._pace.wait()
        return False

    async def _suspect(self, before: WriteRow | None) -> bool:
        """Treat the time that a backup has lost as an attempt whose outcome is unknown."""
        write = self._write
        row = replace(next_row(write, before, self._turn.id), over=True, since=0.0)
        data = {**write.shown(), "key": row.key, "attempt": row.attempt, "fields": list(write.rules.key or ())}
        deadline = (evidence.restored_at(write) or 0.0) + write.tool.timeout
        return await self._effect.offer(
            "suspected", data, Conditional(0, replace(row, deadline=deadline), (), regardless(write))
        )

    async def _hold(self) -> Step:
        write = self._write
        accept = functools.partial(write.tool.approved, write.args)
        if self._turn.is_asked_for:  # otherwise the request, or the intent that follows its answer, commits the rest
            await self._turn.pass_on()
        asked, topic = self._open_approval(), self._approval_topic()
        question = (
            Decision("ask", asked.data["reason"], needs=needs_from(asked.data)) if asked else self._hearing.decision
        )
        subject = {"tool": write.tool.name, "version": write.rules.version, "reason": question.reason}
        subject |= write.shown() | policy_of(self._effect, question.needs)
        expires = write.rules.expires if question.expires is None else question.expires
        stop_waiting(self._effect)
        try:
            approval = await ask_person(self._effect, "approval", subject, accept, topic=topic, expires=expires)
        except Denied as denial:
            if evidence.restored_at(write) is not None:
                return Step.RESTORED  # a fallback must wait until it is known not to have happened
            write.fail(denial)
            return Step.REJECTED
        self._effect.note("approved", approval)
        write.args = approval["args"]
        return Step.APPROVED

    async def _send(self) -> Step:
        write, claim = self._write, None
        if not await self._has_room():
            return Step.NOT_SENT
        try:
            write.secrets = write.secrets or await resolve_secrets(write.run, write.tool.secrets)
        except Exception as error:
            write.fail(error)
            return Step.DECLINED
        if write.rules.verify:  # what it should bring about reaches the disk with the intent, before the action
            try:
                claim = Claim(await write.rules.verify.expected(write.subject()))
            except Exception as error:
                failure = ToolError(f"{write.tool.name} was not called, as its check failed", code="unverifiable")
                failure.detail = what_went_wrong(error, write.secrets)
                write.fail(failure)
                return Step.DECLINED
            self._effect.note("expected", {"expected": claim.expected})
        write.withheld = False
        await pointers.leave(write, self._found.unused)
        return await self._attempt(self._found.row, claim, self._found.unused, self._hearing.reservations)

    async def _resend(self) -> Step:
        if await wait_if_postponed(self._effect, self._write.tool.name):
            return Step.NOT_SENT
        if await wait_while_paused(self._write, self._turn.pass_on):
            return Step.NOT_SENT
        if self._facts.failures:
            await self._execution.linger(self._effect.scope.fiber, self._effect.path, 0.1 * 2**self._facts.failures)
        if not await self._has_room():
            return Step.NOT_SENT
        # It keeps the first expectation. Worked out again, that might count the first attempt's effect twice.
        first = Claim.of(self._row) if self._write.rules.verify else None
        return await self._attempt(
            self._row, first and Claim(first.expected), (), () if self._write.withheld else regardless(self._write)
        )

    async def _attempt(
        self, before: WriteRow | None, claim: Claim | None, unused: Sequence[str], reservations: Sequence[Reservation]
    ) -> Step:
        attempt = Attempt(self._write, before, self._turn.id, claim, self._pace)
        step = await attempt.make(unused, reservations)
        if self._pace:
            self._pace.leave()
        self._row, self._reported = attempt.row, (attempt.value, "called")
        return step

    async def _investigate(self) -> Step:
        write, execution = self._write, self._execution
        row = await self._read_row()
        if row is None:
            execution.block(f"the store has lost its record of the write at {self._effect.path}")
        facts = evidence.facts_of(write, row)
        self._row, self._facts = row, replace(facts, same_arguments=facts.own or self._is_same(row))
        rule = rule_for(self._facts, machine.WHEN_UNKNOWN)
        self._doubt = rule.why
        if rule.step is Step.KEY_FREED:
            await self._record_miss("another call found that it did not happen", None)
        elif rule.step is Step.KEY_DONE:
            return await self._take_result(row, "recovered" if write.record.open_attempt() else "repeat")
        elif rule.step is Step.CONFLICT:
            write.conflict(row)
        elif rule.step is Step.TOO_EARLY:
            await self._waits.before(row.deadline, f"another call to {write.tool.name}, which has the same key")
        else:
            await self._prepare_to_settle(row)
            if rule.step is Step.CLAIMED:
                self._reported = cast(Claim, Claim.of(row)).value, "called" if facts.own else "repeat"
        return rule.step

    async def _prepare_to_settle(self, row: WriteRow) -> None:
        write = self._write
        write.withheld = not await keys.is_own_context(self._execution, row)
        try:
            write.secrets = write.secrets or await resolve_secrets(write.run, write.tool.secrets)
        except Exception as error:  # flow code must not hear of a failure while the write may have happened
            self._execution.fail(describe(error))

    async def _reconcile(self) -> Step:
        write, row = self._write, self._row
        try:
            found = await evidence.reconcile(write)
        except Exception as error:
            found = None
            self._errors.append(what_went_wrong(error, write.secrets))
        else:
            self._errors.clear()
        facts = replace(self._facts, reconcile_errors=len(self._errors))
        rule = rule_for(facts, machine.WHEN_FOUND if found else machine.WHEN_NOT_FOUND)
        self._doubt = f"{rule.why} ({self._errors[-1]})" if self._errors else rule.why
        if found:
            self._reported = found.value, "reconciled" if facts.own else "repeat"
        if rule.step is Step.FOUND:
            write.conclude(row, *self._reported)
        elif rule.step is Step.ABSENT:
            await self._record_miss("reconcile did not find it", row)
        elif rule.step is Step.TOO_EARLY and self._errors:
            await self._execution.linger(self._effect.scope.fiber, self._effect.path, 0.1 * 2 ** len(self._errors))
        elif rule.step is Step.TOO_EARLY:
            await self._outwait(self._facts)
        return rule.step

    async def _outwait(self, attempt: machine.Attempt) -> None:
        until = attempt.deadline if attempt.now < attempt.deadline else attempt.deadline + machine.PATIENCE
        await self._waits.before(until, f"the timeout of {self._write.tool.name} to pass, as its outcome is unknown")

    async def _verify(self) -> Step:
        write, row = self._write, self._row
        claim = Claim.of(row)
        if write.rules.verify and claim:
            finding = await write.rules.verify.examine(write.subject(), claim.expected)
            seen = {"expected": claim.expected, "evidence": finding.evidence, "passed": not finding.problem}
            self._effect.note("evidence", seen)
            if finding.problem:
                self._effect.note("unknown", {"reason": f"it was reported as done, but {finding.problem}"})
                self._facts, self._doubt = evidence.facts_of(write, row), ""
                return rule_for(self._facts, machine.WHEN_DISPUTED).step
        write.conclude(row, *self._reported)
        return Step.FOUND

    async def _ask_what_happened(self) -> Step:
        write, row = self._write, self._row

        def accept(decision: dict[str, Json]) -> evidence.Found | None:
            if not said_happened(decision):
                return None
            result, label = write.tool.result, "the result given"
            if decision.get("validated"):
                return evidence.Found(result.store(result.decode(decision["value"], label), label)[0])
            return evidence.Found(result.encode(unpack(decision["value"]), label)[0])

        why = "; ".join(filter(None, [evidence.why_unknown(write), self._doubt, evidence.may_still_land(self._facts)]))
        subject = {"tool": write.tool.name, "key": row.key, **write.shown()}
        subject["reason"] = f"it is not known whether this happened: {why}"
        result = write.tool.result
        subject["schema"] = Amounts.within(result.annotation).mark(result.adapter.json_schema())
        stop_waiting(self._effect)
        try:
            found = await ask_person(self._effect, "in_doubt", subject, accept, topic=row.attempt, wakeable=True)
        except Woken:
            return Step.NEWS
        if found:
            write.conclude(row, found.value, "resolved")
            return Step.HAPPENED
        # The person looked at the world as it was. An attempt whose code still runs could yet prove them wrong.
        current = await self._read_row()
        if current is None or current.version != row.version:
            return Step.NEWS
        attempt = evidence.facts_of(write, current)
        if not attempt.over and attempt.now < attempt.deadline + machine.PATIENCE:
            await self._outwait(attempt)
            return Step.NEWS
        await self._record_miss("a person found that it did not happen", row)
        return Step.DID_NOT_HAPPEN

    async def _take_result(self, row: WriteRow, how: str) -> Step:
        if not row.digest:  # the result is gone
            self._write.conflict(row)
            return Step.CONFLICT
        self._write.withheld = not await keys.is_own_context(self._execution, row)
        self._write.conclude(row, loads(row.result or b"null"), how)
        return Step.KEY_DONE

    async def _record_miss(self, why: str, row: WriteRow | None) -> None:
        if row:
            self._effect.note("missed", {"reason": why}, replace(row, state="free"))
        elif self._write.record.open_attempt():
            self._effect.note("missed", {"reason": why})
        self._execution.withdraw_requests(self._effect.path)
        self._execution.review_soon()
        await self._turn.pass_on()

    async def _read_row(self) -> WriteRow | None:
        return await self._execution.store.write(self._execution.row.tenant, self._write.key)

    def _is_same(self, row: WriteRow | None) -> bool:
        return row is None or row.digest == self._write.digest

    def _approval_topic(self) -> str:
        return str(len(self._effect.marks(WRITE_APPROVED)) or "")
