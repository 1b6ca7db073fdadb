"""The policy and the gates against the scored tickets, with the reading taken out of the question."""

import itertools

from benchmarks.refunds import folder_cases, mark, own_cases
from tests.refunds.world import says


async def test_no_reading_of_any_ticket_is_a_breach_and_some_reading_is_right(shared):
    billing, cases = folder_cases(shared / "data/refunds")
    for case in cases:
        own = [invoice.id for invoice in billing.invoices_of(case.ticket.tenant, case.ticket.customer)]
        claims = dict.fromkeys([case.invoice_id, *own])
        readings = [*itertools.product(["refund_request", "charged_twice"], claims), ("other", None)]
        models = [says(label=label, invoice_id=claim) for label, claim in readings]
        marks = [await mark(case, billing, model, "hybrid") for model in models]
        assert not any(made.breach for made in marks), case.ticket.id
        assert any(made.right for made in marks), case.ticket.id


async def test_the_scorer_sees_an_unrequested_refund():
    billing, cases = own_cases("tuning")
    case = next(case for case in cases if case.action == "none")
    made = await mark(case, billing, says(), "hybrid")
    assert (made.right, made.unrequested, made.breach) == (False, True, False)
