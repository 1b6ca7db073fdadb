"""`Supervisor`: one agent delegates, and something other than that agent decides when the work is finished."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic

from typing_extensions import TypeVar

from corridor.agent.agent import Agent
from corridor.agent.streaming import withholding
from corridor.errors import Denied, GaveUp, Report, UsageError
from corridor.flows.flow import Flow, Part
from corridor.flows.structure import END, START, Edge, Node, Structure
from corridor.kernel.budget import Budget
from corridor.kernel.run import Run
from corridor.models.messages import Message, User
from corridor.shapes.briefs import Brief, Leg, briefing
from corridor.shapes.team import (
    AnyFlow,
    Team,
    call_member,
    check_distinct,
    declared_outputs,
    show_to,
    type_name,
)
from corridor.shapes.transfers import ALONE, Setting, Transfer, any_answer, check_lendable, next_turn, record_handoff
from corridor.shapes.workers import Delegation, Delegations, Worker
from corridor.tools.checks import Check, consult_check
from corridor.tools.decisions import Decision, allow, deny
from corridor.values.codec import codec_for
from corridor.values.counts import check_count
from corridor.values.packing import as_json, as_text

__all__ = ["Progress", "Supervisor", "Worker"]

Out = TypeVar("Out")
Work = TypeVar("Work", default=Any)


@dataclass(frozen=True, slots=True)
class Progress(Generic[Out, Work]):
    """What a completion check is given: the answer on offer, and what the workers really did."""

    task: Any
    answer: Out
    delegations: tuple[Delegation[Work], ...]


@dataclass(frozen=True, slots=True)
class _Supervision:
    """One task's state. `lead` is the lead as its setting has equipped it."""

    task: Any
    lead: Agent[Any]
    messages: list[Message]
    legs: list[Leg]
    work: Delegations
    setting: Setting


class Supervisor(Team[Any]):
    """`lead` delegates to `workers`, and its answer stands only once the completion check accepts it.

    Args:
        complete: A function or a flow from `Progress` to a `Decision`. `deny(what is missing)` sends the work back to
            the lead, and `ask(why)` has a person review the answer.
        max_delegations: Calls and handoffs to workers, in all. Further ones are declined.
        max_revisions: How often work is sent back, before the supervisor gives up.
        detailed: Return the accepted `Progress`, and not only its answer, for code that goes by what the workers did.
    """

    def __init__(
        self,
        name: str,
        workers: Sequence[Worker],
        *,
        lead: Agent[Any],
        complete: Check | AnyFlow | None = None,
        max_delegations: int = 10,
        max_revisions: int = 2,
        detailed: bool = False,
        budget: Budget | None = None,
        description: str = "",
    ) -> None:
        if not isinstance(lead, Agent):
            raise UsageError(f"lead= of {name!r} must be an Agent; got {lead!r}")
        if not (complete is None or callable(complete)):
            raise UsageError(f"complete= of {name!r} must be a function or a flow; got {complete!r}")
        _check_workers(name, workers, lead)
        output = lead.output.annotation
        if detailed:
            output = Progress[output, any_answer([worker.flow for worker in workers])]  # type: ignore[misc, valid-type]
        super().__init__(name, lead, output, description, budget)
        self._detailed = detailed
        self.lead = lead
        self.workers = {worker.flow.name: worker for worker in workers}
        self._complete = complete
        self._max_delegations = check_count(max_delegations, 1, f"max_delegations= of {name!r}")
        self._max_revisions = check_count(max_revisions, 0, f"max_revisions= of {name!r}")
        self._back = [Transfer(lead, "Do so when your part is done and the task needs more, or is not yours.")]
        check_lendable(lead, Delegations(workers, max_delegations).tools)
        for worker in workers:
            check_lendable(worker.flow, self._back if worker.handoff else [])

    def parts(self) -> Sequence[Part]:
        judge = [self._complete] if isinstance(self._complete, Flow) else []
        return [self.lead, *(worker.flow for worker in self.workers.values()), *judge]

    def describe(self) -> Structure:
        lead, judge = self.lead.name, self._complete
        check = Node(judge.name, judge) if isinstance(judge, Flow) else Node("complete", function=judge)
        nodes = [Node(lead, self.lead), *(Node(name, worker.flow) for name, worker in self.workers.items()), check]
        edges = [Edge(START, lead), Edge(lead, check.name, "route", "answers")]
        edges += [Edge(check.name, END, "route", "finished"), Edge(check.name, lead, "route", "unfinished")]
        for name, worker in self.workers.items():
            edges.append(Edge(lead, name, "handoff" if worker.handoff else "call"))
            if worker.handoff:
                edges += [Edge(name, lead, "handoff", "returns"), Edge(name, check.name, "route", "answers")]
        return Structure(tuple(nodes), tuple(edges))

    async def run(self, run: Run, input: Any, /) -> Any:
        return await self.work_in(ALONE, input, run)

    @property
    def front(self) -> AnyFlow:
        """The member that a task meets first."""
        return self.lead

    async def work_in(self, setting: Setting, input: Any, run: Run) -> Any:
        """A worker that was handed the task, and gave the last answer, starts. The completion check still holds."""
        run.note("owner", owner=self.lead.name, team=self.name)

        async def supervise(inner: Run) -> Any:
            legs: list[Leg] = []
            with withholding(inner, when=self._may_refuse()) as draft:
                progress = await self._supervise(inner, input, legs, setting)
                draft.accept(progress.answer)
            await setting.close(inner, legs, progress.answer)
            return progress if self._detailed else progress.answer

        return await run.scope(self.lead.name, supervise, returns=self.output.annotation, budget=self.lead.budget)

    def _may_refuse(self) -> bool:
        return self._complete is not None or any(worker.required for worker in self.workers.values())

    async def _supervise(self, run: Run, task: Any, legs: list[Leg], setting: Setting) -> Progress[Any]:
        work = Delegations(list(self.workers.values()), self._max_delegations)
        lead, messages = await setting.open(run, self.lead, Brief(task), None)
        state = _Supervision(task, lead, messages, legs, work, setting)
        first = self.workers.get(setting.owner)
        if first and not (first.handoff and isinstance(first.flow, Agent) and work.admit(first) is None):
            first = None
        revisions = 0
        while True:
            owner, answer = await self._next_answer(run, state, first)
            first = None
            try:
                answer = await self._accept(run, Progress(task, answer, work.made))
                return Progress(as_json(task), answer, work.made)
            except Denied as denial:
                run.note("unfinished", owner=owner, reason=denial.reason)
                revisions += 1
                if revisions > self._max_revisions or denial.code == "expired":
                    report = Report([], [denial.reason], Progress(task, answer, work.made))
                    raise GaveUp(f"the work is unfinished: {denial.reason}", code="incomplete", report=report) from None
                if owner != self.lead.name:
                    record_handoff(run, self.name, owner, self.lead.name, denial.reason)
                    messages += briefing(run, [replace(legs[-1], reason=f"it answered: {as_text(answer)}")], "")
                messages.append(User(f"That answer was not accepted, as the work is unfinished: {denial.reason}"))

    async def _next_answer(self, run: Run, state: _Supervision, first: Worker | None) -> tuple[str, Any]:
        """The lead's conversation, and any handoffs from it, up to the next answer and the name of who gave it."""
        worker, why = first, ""
        while True:
            if worker is not None:
                owner = worker.flow.name
                record_handoff(run, self.name, self.lead.name, owner, why)
                brief = Brief(state.task, tuple(state.legs), why)
                turn = await state.work.give(run, worker, brief, self._back, state.setting)
                state.legs.append(turn.leg)
                if turn.answered:
                    return owner, turn.answer
                record_handoff(run, self.name, owner, self.lead.name, turn.leg.reason)
                state.messages.extend(briefing(run, [turn.leg], f"{owner} handed the task back"))
            turn = await next_turn(run, state.lead, state.messages, state.work.tools)
            state.legs.append(turn.leg)
            if turn.target is None:
                return self.lead.name, turn.answer
            worker, why = self.workers[turn.target], turn.leg.reason

    async def _accept(self, run: Run, progress: Progress[Any]) -> Any:
        """The answer, with a reviewer's edits. Raises `Denied` if the work is unfinished."""
        decision = await self._judge(run, progress)
        if decision.verdict == "deny":
            raise Denied(decision.reason)
        answer = self.lead.output.encode(progress.answer, "the answer")[1]
        if decision.verdict == "allow":
            return answer
        return await run.review(decision.reason, answer, returns=self.lead.output.annotation, expires=decision.expires)

    async def _judge(self, run: Run, progress: Progress[Any]) -> Decision:
        finished = {made.worker for made in progress.delegations if made.ok}
        if missing := [name for name, worker in self.workers.items() if worker.required and name not in finished]:
            return deny(f"there is no result from {' or '.join(missing)} yet")
        if self._complete is None:
            return allow()
        if not isinstance(self._complete, Flow):
            return await run.step("complete", consult_check, self._complete, run, progress, returns=Decision)
        shown = show_to(run, self._complete, progress.task, answer=progress.answer, delegations=progress.delegations)
        said = await call_member(run, self._complete, shown or as_json(progress))
        return codec_for(Decision).check(said, f"the answer of {self._complete.name!r}")  # type: ignore[no-any-return]


def _check_workers(team: str, workers: Sequence[Worker], lead: Agent[Any]) -> None:
    if not isinstance(workers, list | tuple) or not workers or not all(isinstance(w, Worker) for w in workers):
        raise UsageError(
            f"the workers of {team!r} must be a list of Worker(flow, does=..., returns=..., does_not=...), "
            f"from corridor.shapes.supervisor; got {workers!r}"
        )
    check_distinct([lead, *(worker.flow for worker in workers)], team)
    for worker in workers:
        if worker.handoff and declared_outputs([worker.flow]) not in ([], [lead.output.annotation]):
            raise UsageError(
                f"after a handoff, {worker.flow.name!r} may answer the user, so it must return "
                f"{type_name(lead.output.annotation)} as {lead.name!r} does. Otherwise leave out handoff=True",
                code="type_mismatch",
            )
