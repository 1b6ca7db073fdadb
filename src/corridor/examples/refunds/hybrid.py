"""The hybrid design: a graph owns the order of steps, and a bounded loop inside it owns the investigation.

what is asked → which invoice → policy → second reading and evidence → anything more → approval, refund and reply
"""

from __future__ import annotations

from dataclasses import replace

from corridor import Budget, Flow, Run
from corridor.examples.refunds.cases import Case, TicketGraph, close, hand_over, reading
from corridor.examples.refunds.evidence import in_own_words
from corridor.examples.refunds.investigation import investigator, rule
from corridor.examples.refunds.notes import read_request
from corridor.examples.refunds.outcomes import Resolution
from corridor.examples.refunds.policy import Verdict
from corridor.examples.refunds.reading import asks_for_more, confirms, quoted
from corridor.examples.refunds.tools import check_policy, list_invoices
from corridor.models import Model
from corridor.shapes.graph import END, START, Edges, Node, Route

EDGES: Edges = {
    START: "read",
    "read": Route("request", {"refund": "investigate", "charged_twice": "investigate"}, fallback="hand_over"),
    "investigate": "apply_policy",
    "apply_policy": Route(lambda c: c.verdict.action, {"refund": "confirm", "deny": "confirm"}, fallback="hand_over"),
    "confirm": Route(lambda c: c.confirmed and not c.more, {True: "read_rest"}, fallback="hand_over"),
    "read_rest": Route("more", {False: "close"}, fallback="hand_over"),
    "hand_over": "close",
    "close": END,
}


async def apply_policy(run: Run, case: Case) -> Case:
    assert case.request is not None and case.finding is not None
    ruling = await rule(run, case.text, case.request, case.finding)
    return replace(case, verdict=ruling.verdict, more=ruling.more)


def build(model: Model) -> Flow[str, Resolution]:
    async def confirm(run: Run, case: Case) -> Case:
        assert case.request is not None
        confirmed = await confirms(run, model, case.text) and await in_own_words(run, case.text, case.request)
        return replace(case, confirmed=confirmed, verdict=case.verdict if confirmed else Verdict("unclear"))

    nodes = [
        reading("read", read_request, model, into="request"),
        Node(investigator(model), name="investigate", input=lambda case: quoted(case.text), into="finding"),
        Node(apply_policy, uses=[list_invoices, check_policy]),
        Node(confirm),
        reading("read_rest", asks_for_more, model, into="more"),
        Node(hand_over),
        close,
    ]
    about = "Handle one support ticket."
    return TicketGraph(
        "hybrid", Case, nodes, EDGES, input="text", output="resolution", description=about, budget=Budget(steps=20)
    )
