"""`Swarm`: peers that hand a task to each other, and cannot do so for ever."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from corridor.agent.agent import Agent
from corridor.flows.flow import Part
from corridor.flows.structure import END, START, Edge, Node, Structure
from corridor.kernel.budget import Budget
from corridor.kernel.run import Run
from corridor.shapes.briefs import Filter, filters_for
from corridor.shapes.team import AnyFlow, Team, check_distinct, flows_in
from corridor.shapes.transfers import ALONE, Relay, Setting, Transfer, any_answer, check_lendable, fallback_among
from corridor.values.counts import check_count

__all__ = ["Swarm"]


class Swarm(Team[Any]):
    """The first agent starts. Each may answer, which ends the swarm, or call `transfer_to_<peer>`.

    Args:
        fallback: Takes the task on a cycle, past `max_handoffs`, or when an owner gives up. It cannot hand on.
            It may be one of `agents`.
        context_filter: A filter on the `Brief` that an agent is given: one for all, or a dict of them by name.
    """

    def __init__(
        self,
        name: str,
        agents: Sequence[AnyFlow],
        fallback: AnyFlow | str | None = None,
        max_handoffs: int = 8,
        *,
        context_filter: Filter | Mapping[str, Filter] | None = None,
        budget: Budget | None = None,
        description: str = "",
    ) -> None:
        peers = flows_in(agents, f"the agents of {name!r}")
        self.fallback = fallback_among(fallback, peers, name)
        members = peers if self.fallback in peers else [*peers, self.fallback]
        super().__init__(name, peers[0], any_answer(members), description, budget)
        check_distinct(members, name)
        self.first = peers[0]
        self._members = {member.name: member for member in members}
        self._max_handoffs = check_count(max_handoffs, 0, f"max_handoffs= of {name!r}")
        self._filters = filters_for(context_filter, list(self._members), name)
        self._transfers = {
            peer: [Transfer(other) for other in members if other is not peer]
            for peer in peers
            if peer is self.first or peer is not self.fallback
        }
        for peer, transfers in self._transfers.items():
            check_lendable(peer, transfers)

    def parts(self) -> Sequence[Part]:
        return list(self._members.values())

    def describe(self) -> Structure:
        edges = [Edge(START, self.first.name)]
        for peer, transfers in self._transfers.items():
            for transfer in transfers:
                if transfer.target is self.fallback:
                    edges.append(Edge(peer.name, self.fallback.name, "fallback"))
                elif isinstance(peer, Agent) and transfer.target is not self.first:  # the first is always seen
                    edges.append(Edge(peer.name, transfer.target.name, "handoff"))
        edges += [Edge(name, END, "route", "answers") for name in self._members]
        return Structure(tuple(Node(name, member) for name, member in self._members.items()), tuple(edges))

    async def run(self, run: Run, input: Any, /) -> Any:
        return await self.work_in(ALONE, input, run)

    @property
    def front(self) -> AnyFlow:
        """The member that a task meets first."""
        return self.first

    async def work_in(self, setting: Setting, input: Any, run: Run) -> Any:
        """The peer that gave the last answer starts, if it is able to hand on."""
        owner = self._members.get(setting.owner, self.first)
        if not isinstance(owner, Agent) or owner not in self._transfers:
            owner = self.first
        relay = Relay(run, self.name, input, owner.name, self.fallback, self._filters, setting)
        while True:
            turn = await relay.turn(owner, self._transfers[owner])
            if turn.answered:
                return await relay.finish(turn)
            if turn.target is None:
                return await relay.fall_back(turn.leg.reason)
            route = " -> ".join([*relay.owners, turn.target])
            if turn.target in relay.owners:
                return await relay.fall_back(f"the handoffs made a cycle: {route}")
            if turn.target == self.fallback.name:
                return await relay.fall_back(turn.leg.reason, chosen=True)
            if len(relay.owners) > self._max_handoffs:
                return await relay.fall_back(f"the handoffs went past max_handoffs={self._max_handoffs}: {route}")
            relay.hand_to(turn.target, turn.leg.reason)
            owner = self._members[turn.target]
