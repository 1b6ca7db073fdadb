"""`Handoff`: a router gives the task to exactly one specialist, which answers the user."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from typing import Any

from corridor.agent.agent import Agent
from corridor.errors import UsageError
from corridor.flows.flow import Flow, Part
from corridor.flows.structure import END, START, Edge, Node, Structure
from corridor.kernel.budget import Budget
from corridor.kernel.run import Run
from corridor.shapes.briefs import Brief, Filter, Leg, filters_for, task_only
from corridor.shapes.team import AnyFlow, Team, check_distinct, entry_among, flows_in
from corridor.shapes.transfers import ALONE, Relay, Setting, Transfer, any_answer, check_lendable, fallback_among
from corridor.threads import call_off_loop
from corridor.values.counts import check_count

__all__ = ["Brief", "Handoff", "Leg", "task_only"]

_NOT_MINE = "Only if it is outside your field."


class Handoff(Team[Any]):
    """The router chooses and never answers. A specialist answers, or hands the task back with what it found.

    Args:
        router: An Agent, which calls `transfer_to_<specialist>`; or a flow or function that returns a name.
        fallback: Takes whatever the router cannot place, and whatever a specialist cannot finish.
        context_filter: A filter on the `Brief` that a member is given: one for all but the router, or a dict by name.
        max_returns: How often the router may choose again. No specialist gets the task twice.
    """

    def __init__(
        self,
        name: str,
        specialists: Sequence[AnyFlow],
        *,
        router: AnyFlow | Callable[[Any], Any],
        fallback: AnyFlow | str | None = None,
        context_filter: Filter | Mapping[str, Filter] | None = None,
        max_returns: int = 1,
        budget: Budget | None = None,
        description: str = "",
    ) -> None:
        given = flows_in(specialists, f"the specialists of {name!r}")
        if not callable(router):
            raise UsageError(f"router= of {name!r} must be an Agent, a flow or a function; got {router!r}")
        self.router = router
        self.fallback = fallback_among(fallback, given, name)
        self.specialists = {member.name: member for member in given if member is not self.fallback}
        answering = [*(member for member in given if member is not self.fallback), self.fallback]
        self._parts = [router, *answering] if isinstance(router, Flow) else answering
        entry = router if isinstance(router, Flow) and router.input.annotation is not Brief else None
        entry = entry or entry_among([member for member in answering if member.input.annotation is not Brief] or given)
        super().__init__(name, entry, any_answer(answering), description, budget)
        check_distinct(self._parts, name)
        self.max_returns = check_count(max_returns, 0, f"max_returns= of {name!r}")
        self._router_name = router.name if isinstance(router, Flow) else "router"
        while not isinstance(router, Flow) and self._router_name in [member.name for member in answering]:
            self._router_name += "-code"  # or that member would count as having had the task already
        named = self._parts if isinstance(context_filter, Mapping) else answering
        self._filters = filters_for(context_filter, [member.name for member in named], name)
        self._onward = [Transfer(member) for member in answering]
        # Only a model can make use of what the specialist found: code would choose the same specialist again.
        self._back = Transfer(router if isinstance(router, Agent) else self.fallback, _NOT_MINE)
        if isinstance(router, Flow):
            check_lendable(router, self._onward)
        for specialist in self.specialists.values():
            check_lendable(specialist, [self._back])

    def parts(self) -> Sequence[Part]:
        return self._parts

    def describe(self) -> Structure:
        router, fallback = self._router_name, self.fallback.name
        nodes = [Node(member.name, member) for member in self._parts]
        if not isinstance(self.router, Flow):
            nodes.insert(0, Node(router, function=self.router))
        edges = [Edge(START, router), Edge(router, fallback, "fallback"), Edge(fallback, END)]
        for name, specialist in self.specialists.items():
            edges.append(Edge(router, name, "handoff" if isinstance(self.router, Agent) else "route"))
            edges += [Edge(name, END, "route", "answers"), Edge(name, fallback, "fallback")]
            if isinstance(specialist, Agent) and isinstance(self.router, Agent) and self.max_returns:
                edges.append(Edge(name, router, "handoff", "returns"))
        return Structure(tuple(nodes), tuple(edges))

    async def run(self, run: Run, input: Any, /) -> Any:
        return await self.work_in(ALONE, input, run)

    @property
    def front(self) -> AnyFlow | None:
        """The member that a task meets first, unless that is a function."""
        return self.router if isinstance(self.router, Flow) else None

    async def work_in(self, setting: Setting, input: Any, run: Run) -> Any:
        """The specialist that gave the last answer starts, if it is able to hand back. The router then chooses anew."""
        owner = self.specialists.get(setting.owner)
        first = owner.name if isinstance(owner, Agent) else self._router_name
        relay = Relay(run, self.name, input, first, self.fallback, self._filters, setting)
        if isinstance(owner, Agent):
            turn = await relay.turn(owner, [self._back])
            if turn.answered:
                return await relay.finish(turn)
            if turn.target is None:
                return await relay.fall_back(turn.leg.reason)
            relay.hand_to(self._router_name, turn.leg.reason)
        return await self._relay(run, relay)

    async def _relay(self, run: Run, relay: Relay) -> Any:
        returns = 0
        while True:
            choice, reason = await self._route(run, relay)
            if choice not in self.specialists:
                return await relay.fall_back(reason, chosen=choice == self.fallback.name)
            relay.hand_to(choice, reason)
            turn = await relay.turn(self.specialists[choice], [self._back])
            if turn.answered:
                return await relay.finish(turn)
            if turn.target is None:
                return await relay.fall_back(turn.leg.reason)
            returns += 1
            if turn.target == self.fallback.name or returns > self.max_returns:
                return await relay.fall_back(f"{choice} handed it back. {turn.leg.reason}".strip())
            relay.hand_to(self._router_name, turn.leg.reason)

    async def _route(self, run: Run, relay: Relay) -> tuple[str, str]:
        """The name that the router chose, or "" if it chose none that it may; and why."""
        untried = [transfer for transfer in self._onward if transfer.target.name not in relay.owners]
        if not isinstance(self.router, Flow):
            said, reason = await run.step("router", _choice, self.router, relay.brief.task), ""
        else:
            turn = await relay.turn(self.router, untried)
            if turn.leg.failure:
                return "", turn.leg.reason
            said, reason = turn.target or _as_name(turn.answer), turn.leg.reason
        if said in [transfer.target.name for transfer in untried]:
            return said, reason
        return "", f"{self._router_name} chose no specialist"


async def _choice(router: Callable[[Any], Any], task: Any) -> str:
    return _as_name(await call_off_loop(router, task))


def _as_name(said: object) -> str:
    return str(said.name if isinstance(said, Flow) else said.value if isinstance(said, Enum) else said).strip()
