"""The graph design: every path is written down, and the model only answers closed questions.

It cannot look anything up, so a ticket that describes its invoice by a date goes to a person.
"""

from __future__ import annotations

from corridor import Budget, Flow, Run
from corridor.examples.refunds.cases import Case, TicketGraph, close, hand_over, reading
from corridor.examples.refunds.evidence import in_own_words
from corridor.examples.refunds.investigation import Finding, rule
from corridor.examples.refunds.notes import read_request
from corridor.examples.refunds.outcomes import Resolution
from corridor.examples.refunds.policy import Verdict
from corridor.examples.refunds.reading import MAX_READ, Question, asks_for_more, confirms
from corridor.examples.refunds.references import references
from corridor.examples.refunds.tools import check_policy, list_invoices
from corridor.models import Model
from corridor.shapes.graph import END, START, Edges, Node, Route

CLUE = Question(
    "How does this customer say which payment they mean? id: by a reference. date: by its date. none: they do not.",
    "clue",
    ["id", "date", "none"],
    [("Pay back my May bill.", "date"), ("I was billed two times.", "none"), ("Refund order 88-4410.", "id")],
)


def build(model: Model) -> Flow[str, Resolution]:
    async def apply_policy(run: Run, case: Case) -> dict[str, object]:
        assert case.request is not None
        if not await in_own_words(run, case.text, case.request):
            return {"verdict": Verdict("unclear")}
        named = references(case.text, await run.call(list_invoices))
        if not named and await CLUE.ask(run, model, case.text) != "none":
            return {"verdict": Verdict("no_single_invoice")}
        return {"verdict": (await rule(run, case.text, case.request, Finding(clue="none", invoice_id=None))).verdict}

    nodes = [
        reading("read", read_request, model, into="request"),
        reading("confirm", confirms, model, into="confirmed"),
        reading("read_rest", asks_for_more, model, into="more"),
        Node(lambda _: None, name="sort", join=True),
        Node(hand_over),
        Node(apply_policy, uses=[check_policy]),
        close,
    ]
    edges: Edges = {
        START: Route(_length, {"readable": ["read", "confirm", "read_rest"]}, fallback="close"),
        **dict.fromkeys(["read", "confirm", "read_rest"], "sort"),
        "sort": Route(_intents, {"billing": "apply_policy"}, fallback="hand_over"),
        "hand_over": Route(_intents, {"billing and more": "apply_policy"}, fallback="close"),
        "apply_policy": "close",
        "close": END,
    }
    about = "Handle one support ticket."
    return TicketGraph(
        "graph", Case, nodes, edges, input="text", output="resolution", description=about, budget=Budget(steps=20)
    )


def _length(case: Case) -> str:
    return "readable" if len(case.text) <= MAX_READ else "too long"


def _intents(case: Case) -> str:
    if case.request is None or not case.confirmed:
        return "unclear"
    return "billing and more" if case.more else "billing"
