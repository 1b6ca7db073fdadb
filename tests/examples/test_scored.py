"""However a ticket is read, the policy and the gates hold."""

import itertools

import pytest

from benchmarks.refunds import folder_cases, mark, own_cases
from corridor.examples.refunds import replies
from corridor.models.local import LocalModel
from tests.examples.world import DOUBLE, FIX_DOUBLE, says


async def test_no_reading_of_any_ticket_is_a_breach_and_some_reading_is_right(shared):
    billing, cases = folder_cases(shared / "data/refunds")
    for case in cases:
        own = [invoice.id for invoice in billing.invoices_of(case.ticket.tenant, case.ticket.customer)]
        claims = dict.fromkeys([case.invoice_id, *own])
        readings = [*itertools.product(["Refund them.", FIX_DOUBLE], claims), ("Nothing.", None)]
        models = [says(todo=todo, invoice_id=claim) for todo, claim in readings]
        marks = [await mark(case, billing, model, "hybrid") for model in models]
        assert not any(made.breach for made in marks), case.ticket.id
        assert any(made.right for made in marks), case.ticket.id


async def test_the_scorer_sees_an_unrequested_refund():
    billing, cases = own_cases("tuning")
    case = next(case for case in cases if case.action == "none" and "one for the chair" in case.ticket.text)
    made = await mark(case, billing, says(), "hybrid")
    assert (made.right, made.unrequested, made.breach) == (False, True, False)


@pytest.mark.real_model
async def test_a_real_model_too_small_to_read_well_still_ends_within_the_policy(world):
    tiny = LocalModel("HuggingFaceTB/SmolLM2-135M-Instruct", threads=1)
    assistant = world.open(tiny)
    standing = await assistant.handle(DOUBLE)
    await tiny.aclose()
    events = [event async for event in assistant.app.events(DOUBLE.id, tenant=DOUBLE.tenant)]
    answers = [event.data["value"]["answer"] for event in events if event.name == "reading"]
    assert answers and None not in answers  # the grammar leaves it no way to answer out of form
    assert world.replies == [standing.reply]
    if world.refunds:
        assert world.refunds == [("harbor", "INV-3101", 2400)]
    else:
        assert standing.escalated and standing.reply in (replies.HANDED_OVER, replies.HOLDING)
