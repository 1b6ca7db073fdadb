"""`Council`: the same question through several lenses, and a ruling that cannot lose a blocking view."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, Field

from corridor.agent.streaming import withholding
from corridor.errors import GaveUp, UsageError
from corridor.flows.flow import Part
from corridor.flows.structure import Node, Structure
from corridor.kernel.budget import Budget
from corridor.kernel.run import Run
from corridor.shapes.fanout import DEFAULT_TIMEOUT, FanOut, done_by_failed, so_far
from corridor.shapes.team import (
    AnyFlow,
    Failure,
    Team,
    a_flow,
    call_member,
    check_distinct,
    declared_outputs,
    entry_among,
    flows_in,
    show_to,
    type_name,
)
from corridor.values.codec import codec_for
from corridor.values.durations import Duration
from corridor.values.packing import as_json

__all__ = ["Council", "Hearing", "Ruling", "Synthesis", "Verdict"]

Action: TypeAlias = Literal["merge", "select", "reject", "escalate"]

STEPS_A_SEAT = 5  # when the council's budget does not limit steps


class Verdict(BaseModel):
    """One member's view."""

    reason: str
    vote: Literal["approve", "reject", "abstain"]
    blocking: bool = Field(default=False, description="True if this must not go ahead until a person has seen why.")
    proposal: str = Field(default="", description="What you would do, or would change.")


class Synthesis(BaseModel):
    """What to make of the verdicts: merge them into one answer, select one member's, reject, or escalate."""

    reason: str
    action: Action
    answer: str = Field(default="", description="With merge, the combined answer.")
    selected: str = Field(default="", description="With select, the name of the member.")


@dataclass(frozen=True, slots=True)
class Hearing:
    """What a synthesis is given."""

    task: Any
    verdicts: dict[str, Verdict]
    absent: list[str]


@dataclass(frozen=True, slots=True)
class Ruling:
    """A council's outcome. Code fills in `verdicts` and `absent`, so no synthesis can drop or reword a view."""

    action: Action
    reason: str
    answer: str
    verdicts: dict[str, Verdict]
    absent: dict[str, Failure]

    @property
    def approved(self) -> bool:
        return self.action in ("merge", "select")

    @property
    def blocking(self) -> dict[str, Verdict]:
        return {name: verdict for name, verdict in self.verdicts.items() if verdict.blocking}


class Council(Team[Ruling]):
    """Asks every member for a `Verdict` on the same input. No member sees another's.

    Args:
        members: Flows that return a `Verdict`. An agent's instructions are its lens, and no two may be the same.
        synthesis: A flow from a `Hearing` to a `Synthesis`. Without one, code counts the votes.
        quorum: The verdicts needed. By default all, as the absent member may be the one who would have blocked.
        budget: Split equally among the members and the synthesis before any of them starts.
    """

    def __init__(
        self,
        name: str,
        members: Sequence[AnyFlow],
        *,
        synthesis: AnyFlow | None = None,
        quorum: int | None = None,
        timeout: Duration | None = DEFAULT_TIMEOUT,
        limit: int = 16,
        budget: Budget | None = None,
        description: str = "",
    ) -> None:
        members = flows_in(members, f"the members of {name!r}")
        super().__init__(name, entry_among(members), Ruling, description, budget)
        self._synthesis = None if synthesis is None else a_flow(synthesis, f"synthesis= of {name!r}")
        self._seats = [*members, *([self._synthesis] if self._synthesis else [])]
        check_distinct(self._seats, name)
        _check_lenses(members)
        for seat in self._seats:
            _check_output(seat, Synthesis if seat is self._synthesis else Verdict)
        self._fan_out = FanOut(name, members, Verdict, timeout, len(members) if quorum is None else quorum, limit)
        if self.budget.steps is None:
            steps = max(seat.budget.steps or STEPS_A_SEAT for seat in self._seats)
            self.budget = replace(self.budget, steps=steps * len(self._seats))
        elif self.budget.steps < len(self._seats):
            raise UsageError(f"{name!r} needs a Budget of at least {len(self._seats)} steps, one for each seat")

    def parts(self) -> Sequence[Part]:
        return self._seats

    def describe(self) -> Structure:
        seat = self._synthesis
        return self._fan_out.describe(Node(seat.name, seat) if seat else Node("synthesis", function=_count))

    async def run(self, run: Run, input: Any, /) -> Ruling:
        with withholding(run) as draft:  # any proposal may yet be blocked
            ruling = await self._sit(run, input)
            if ruling.answer:
                draft.accept(ruling.answer)
        return ruling

    async def _sit(self, run: Run, input: Any) -> Ruling:
        share = self._share(run.budget)
        run.note("shares", seats=len(self._seats), each=share.limits())
        branches = await self._fan_out.gather(run, input, share)
        verdicts = {branch.name: branch.value for branch in branches if branch.value}
        absent = {branch.name: branch.failure for branch in branches if branch.failure}
        try:
            said = await self._synthesise(run, Hearing(input, verdicts, list(absent)), done_by_failed(branches))
        except GaveUp as limit:
            limit.report = so_far(branches)
            raise
        ruling = _rule(said, verdicts, absent)
        run.note("ruling", action=ruling.action, proposed=said.action, reason=ruling.reason)
        return ruling

    def _share(self, total: Budget) -> Budget:
        """Without shares, one member that wanders would spend what the others need, and silence them."""
        seats = len(self._seats)
        if total.steps is not None and total.steps < seats:
            reason = f"the budget of {total.steps:g} steps does not cover the {seats} seats of {self.name}"
            raise GaveUp(reason, code="steps", limit=total.steps)
        steps, tokens = (None if limit is None else int(limit) // seats for limit in (total.steps, total.tokens))
        return Budget(steps, tokens, None if total.usd is None else total.usd / seats)

    async def _synthesise(self, run: Run, hearing: Hearing, done: dict[str, Any]) -> Synthesis:
        if self._synthesis is None:
            return _count(hearing)
        shown = show_to(run, self._synthesis, hearing.task, verdicts=hearing.verdicts, absent=hearing.absent, **done)
        said = await call_member(run, self._synthesis, shown or replace(hearing, task=as_json(hearing.task)))
        return codec_for(Synthesis).check(said, f"the answer of {self._synthesis.name!r}")  # type: ignore[no-any-return]


def _count(hearing: Hearing) -> Synthesis:
    votes = [verdict.vote for verdict in hearing.verdicts.values()]
    ayes, noes = votes.count("approve"), votes.count("reject")
    reason = f"{ayes} of {len(votes) + len(hearing.absent)} approve, and {noes} reject"
    if ayes <= noes:
        return Synthesis(reason=reason, action="reject" if noes > ayes else "escalate")
    proposals = [verdict.proposal for verdict in hearing.verdicts.values() if verdict.vote == "approve"]
    return Synthesis(reason=reason, action="merge", answer="\n".join(filter(None, dict.fromkeys(proposals))))


def _rule(said: Synthesis, verdicts: dict[str, Verdict], absent: dict[str, Failure]) -> Ruling:
    """The synthesis proposes. It can always say no, and can say yes only where nobody blocks."""
    ruling = Ruling(said.action, said.reason, "", verdicts, absent)
    if not ruling.approved:
        return ruling
    if ruling.blocking:
        views = "; ".join(f"{name} blocks it: {verdict.reason}" for name, verdict in ruling.blocking.items())
        return replace(ruling, action="escalate", reason=views)
    if not any(verdict.vote == "approve" for verdict in verdicts.values()):
        return replace(ruling, action="escalate", reason="the synthesis would go ahead, but no member approves")
    if said.action == "merge":
        return replace(ruling, answer=said.answer)
    chosen = verdicts.get(said.selected)
    if chosen is None or chosen.vote != "approve":
        reason = f"the synthesis selected {said.selected!r}, which is not a member that approves"
        return replace(ruling, action="escalate", reason=reason)
    return replace(ruling, answer=chosen.proposal or chosen.reason)


def _check_lenses(members: Sequence[AnyFlow]) -> None:
    seen: dict[object, str] = {}
    for member in members:
        given = getattr(member, "instructions", "")
        lens = " ".join(given.lower().split()) if isinstance(given, str) else id(given)
        if lens and seen.setdefault(lens, member.name) != member.name:
            raise UsageError(
                f"{seen[lens]!r} and {member.name!r} have the same instructions, so their agreement would show "
                "nothing: give each a lens of its own. To sample one question several times, use Concurrent"
            )


def _check_output(seat: AnyFlow, kind: type) -> None:
    for declared in declared_outputs([seat]):
        if declared is not kind:
            raise UsageError(
                f"{seat.name!r} returns {type_name(declared)}, but its place in a council needs "
                f"output={kind.__name__}, from corridor.shapes.council",
                code="type_mismatch",
            )
