"""Putting a call to the policy engine: the snapshot that it gets, and the verdict in the journal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple, NoReturn

from corridor.errors import StoreError
from corridor.events import READ_APPROVED, READ_GATES, WRITE_APPROVED, WRITE_GATES
from corridor.kernel import sagas
from corridor.kernel.execution import Execution
from corridor.kernel.failures import explain
from corridor.kernel.history import Record
from corridor.kernel.scope import Effect
from corridor.store.protocol import Reservation
from corridor.tools import fallbacks, lost_writes, other_turns, pointers, policy
from corridor.tools.binding import Bound
from corridor.tools.call import Call, run_of
from corridor.tools.caps import Cap
from corridor.tools.decisions import Decision, ask
from corridor.tools.declared import Declared
from corridor.tools.gates import After, UpTo, allow_all, is_built_in
from corridor.tools.keys import Lookup
from corridor.tools.policy import NoVerdict, Opinion, Question, Snapshot
from corridor.tools.proposed import Proposed
from corridor.tools.repeats import RunWrites
from corridor.tools.room import Room
from corridor.tools.sessions import Session
from corridor.tools.sourced import Sourced
from corridor.values.canonical import is_finite
from corridor.values.packing import Json

DOUBTS = ("fork", "repeat", "restored", "rejected", "fallback", "retyped", "renamed")  # asked whatever the gates are
ASKED_BEFORE = "this same call was asked for before"  # what follows it in a reason quotes an approver


class Hearing(NamedTuple):
    decision: Decision
    reservations: Sequence[Reservation]  # that its intent must make


async def consult(write: Proposed, found: Lookup) -> Hearing:
    rules, room, approved = write.rules, Room(write), approved_in(write.record)
    if session := Session.of(write.effect.execution):
        await session.before_gates()
    is_new, call = found.row is None or found.row.state == "free", write.call({})

    def question(gate: Bound, *, enforced: bool) -> Question:
        if isinstance(gate.function, Cap):
            return Question(gate.name, partial(room.judge, gate.function, enforced=enforced, is_new=is_new), False)
        return question_for(gate, write.tool, call, write.args)

    snapshot = Snapshot(
        questions=[question(gate, enforced=True) for gate in rules.gates],
        doubts=await _doubts(write, found),
        approved=approved,
        finite=all(gate.function is allow_all for gate in rules.gates) or is_finite(write.args),
        shadows=[question(gate, enforced=False) for gate in rules.shadows],
    )
    terms = (room.terms.get(gate.function) if isinstance(gate.function, Cap) else None for gate in rules.gates)
    decision = await hear(snapshot, write.effect, f"{write.tool.name} was not sent", terms)
    return Hearing(decision, room.reservations(approved))


async def hear(snapshot: Snapshot, effect: Effect, consequence: str, terms: Iterable[str | None] = ()) -> Decision:
    """Judge, and journal the verdicts. `terms` are those of each gate that is a cap, and are read afterwards."""
    try:
        verdict = await policy.judge(snapshot)
    except NoVerdict as failure:
        if isinstance(failure.__cause__, StoreError):
            raise failure.__cause__ from None
        stop_for(failure, effect.execution, consequence)
    effect.scope.check_open()
    said = {"verdicts": [_as_data(opinion) for opinion in verdict.opinions]}
    for data, its_terms in zip(said["verdicts"], terms, strict=False):
        if its_terms:
            data["terms"] = its_terms
    if verdict.shadows:
        said["shadow"] = [_as_data(opinion) for opinion in verdict.shadows]
    effect.note("gates", said)
    return verdict.decision


def stop_for(failure: NoVerdict, execution: Execution, consequence: str) -> NoReturn:
    """No code and no model hears of it, so nothing can take an outage for a refusal and act on that."""
    cause = f": {explain(failure.__cause__)}" if failure.__cause__ else ""
    will_be_undone = sagas.to_undo(execution, "") and not execution.history.held_ending
    advice = "" if will_be_undone else ". Fix that, then resume the run"
    execution.fail(f"{consequence}, as {failure}{cause}{advice}")


def question_for(gate: Bound, tool: Declared[Any], call: Call, args: dict[str, Json]) -> Question:
    """Of any gate but a cap."""
    function = gate.function

    async def put() -> object:
        if isinstance(function, Sourced):
            return function.judge(tool, run_of(call), args)
        if isinstance(function, UpTo):
            return function.judge(tool.parameters.decode(args), tool.parameters.amounts.units(args))
        return await gate(call, tool.parameters.decode(args))

    may_hang = not is_built_in(function) or (isinstance(function, After) and function.where is not None)
    return Question(gate.name, put, may_hang)


async def _doubts(write: Proposed, found: Lookup) -> list[Opinion]:
    """The runtime's own reasons to ask: mostly, that this write may have been made already."""
    doubts = []
    fork = write.effect.execution.history.root.first.data.get("fork")
    if fork and fork["writes"] == "ask":
        doubts.append(Opinion("fork", ask(f"this run is a fork of {fork['parent']}, which may have done this already")))
    if "again" in write.record.first.data or await _was_edited_into_a_repeat(write):
        why = f"this run has come round to a {write.tool.name} that it has made already, with the same arguments"
        doubts.append(Opinion("repeat", ask(f"{why}. If that is meant, declare the tool repeatable=True")))
    if earlier_turn := await other_turns.why_it_may_repeat(write):
        doubts.append(Opinion("repeat", ask(earlier_turn)))
    if await lost_writes.has_passed_over(write):
        why = "a restore has lost writes that a run with this id made, and this run has not come to them again"
        doubts.append(Opinion("restored", ask(f"{why}. Look in the other system first")))
    if first_choice := fallbacks.why_it_may_be_one(write):
        doubts.append(Opinion("fallback", ask(first_choice)))
    if found.respelled:
        why = "this key was used with the same value as text, or as a number, so this may be a repeat"
        doubts.append(Opinion("retyped", ask(why)))
    if elsewhere := await pointers.why_it_may_repeat(write):
        doubts.append(Opinion("repeat", ask(f"{elsewhere}, so this may be a repeat")))
    if retired := write.record.first.data.get("retired"):
        why = f"this session has the same call to {retired}, which this app no longer has, so this may be a repeat"
        doubts.append(Opinion("renamed", ask(f"{why}. If it was renamed, declare formerly=")))
    for form in found.used_as:
        old = f"{form.tool} with the key {', '.join(form.fields)}"
        why = f"these key values were used by {old}, which this app no longer has, so this may be a repeat"
        doubts.append(Opinion("renamed", ask(f"{why}. If it was renamed, declare formerly=")))
    if rejection := write.record.first.data.get("rejected"):  # last, as end users are shown nothing after it
        doubts.append(Opinion("rejected", ask(f"{ASKED_BEFORE}, and {rejection}")))
    return doubts


async def _was_edited_into_a_repeat(write: Proposed) -> bool:
    if write.rules.repeatable or write.args == write.record.first.data["args"]:
        return False
    if session := Session.of(write.effect.execution):
        return await session.has_made(write.args) and not write.rules.key
    if write.rules.key:
        return False
    return RunWrites.of(write.effect.execution).repeated(write, edited=True) is not None


def approved_in(record: Record) -> set[str]:
    """The reasons that approvers were shown, since the arguments were last edited."""
    approved: set[str] = set()
    shown: set[str] = set()
    for mark in record.marks:
        if mark.type in (WRITE_GATES, READ_GATES):
            asks = [said for said in mark.data["verdicts"] if said["verdict"] == "ask"]
            shown = {said.get("topic", said["reason"]) for said in asks}
        elif mark.type in (WRITE_APPROVED, READ_APPROVED):
            approved = shown if mark.data["edited"] else approved | shown
    return approved


def _as_data(opinion: Opinion) -> dict[str, Json]:
    said = opinion.decision
    data = {"gate": opinion.gate, "verdict": said.verdict, "reason": said.reason}
    return data | {"topic": policy.topic_of(said)} if said.topic or said.needs else data
