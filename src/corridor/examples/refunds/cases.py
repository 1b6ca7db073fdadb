"""What the designs that are graphs share: a ticket's state, the fallback, and the last node."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any

from corridor import Run
from corridor.examples.refunds.investigation import Finding
from corridor.examples.refunds.outcomes import Resolution, safety_net, settle
from corridor.examples.refunds.policy import Request, Verdict
from corridor.examples.refunds.tools import check_policy, escalate, refund, send_reply
from corridor.examples.refunds.watching import WATCH_TOOLS
from corridor.models import Model
from corridor.shapes.graph import Graph, Node

_UNCLEAR = Verdict("unclear")


@dataclass(frozen=True)
class Case:
    """A ticket, and what is known of it so far. Until the policy says otherwise, it goes to a person."""

    text: str
    request: Request | None = None
    confirmed: bool = False
    more: bool = False
    finding: Finding | None = None
    verdict: Verdict = _UNCLEAR
    resolution: Resolution | None = None


class TicketGraph(Graph[Case, Resolution]):
    """A graph that tells the customer and the support team if it gives up or fails."""

    async def run(self, run: Run, input: Any, /) -> Resolution:
        async with safety_net(run):
            return await super().run(run, input)


def reading(name: str, question: Callable[[Run, Model, str], Awaitable[object]], model: Model, *, into: str) -> Node:
    """A node that asks the model one question about the ticket."""

    async def ask(run: Run, case: Case) -> object:
        return await question(run, model, case.text)

    return Node(ask, name=name, into=into)


async def hand_over(case: Case) -> Case:
    """The fallback: a person sees whatever fits no route. A billing request beside it is still carried out."""
    return replace(case, more=True)


async def _close(run: Run, case: Case) -> Resolution:
    return await settle(run, case.verdict, more=case.more)


close = Node(_close, name="close", into="resolution", uses=[check_policy, refund, send_reply, escalate, *WATCH_TOOLS])
