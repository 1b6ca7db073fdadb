"""The assistant's daily cap, its two approvers and its currencies."""

from pathlib import Path

import pytest

from benchmarks.refunds import folder_cases, mark
from corridor.examples.refunds.assistant import Assistant
from corridor.examples.refunds.billing import Billing, Invoice
from corridor.examples.refunds.policy import Verdict
from corridor.examples.refunds.tickets import Ticket
from corridor.values.money import Amounts
from tests.examples.world import FIX_DOUBLE, rows, says

LABELLED = Path(__file__).parents[3] / "shared/data/refunds"


def billing(*amounts, currency="usd", **limits):
    charge = {"date": "2026-06-10", "status": "succeeded", "refunded_cents": 0}
    invoice = {"tenant": "harbor", "customer": "cus_1", "currency": currency}
    invoices = [
        invoice | {"id": f"INV-{n}", "cents": cents, "charges": [charge | {"id": f"ch_{n}", "cents": cents}]}
        for n, cents in enumerate(amounts, 1)
    ]
    tenant = {"id": "harbor", "auto_refund_limit_cents": 4000} | limits
    return Billing.model_validate({"as_of": "2026-06-15", "tenants": [tenant], "invoices": invoices})


def ticket(n):
    return Ticket(id=f"T-{n}", tenant="harbor", customer="cus_1", text=f"Please refund INV-{n}")


async def test_a_customer_who_reaches_the_daily_cap_waits_until_a_person_decides_or_a_day_passes(tmp_path, clock):
    assistant = Assistant(tmp_path, billing(*[4000] * 4, daily_cap_cents=10000), says(), clock)
    async with assistant.app:
        assert [(await assistant.handle(ticket(n))).status for n in (1, 2, 3)] == ["done", "done", "waiting"]
        [request] = await assistant.app.approvals(tenant="harbor")
        assert "$80.00 is used and $20.00 is left" in request.reason
        clock.now += 86401
        assert (await assistant.handle(ticket(4))).refunded_cents == 4000
    assert rows(tmp_path, "refunds", "invoice_id") == [("INV-1",), ("INV-2",), ("INV-4",)]


@pytest.mark.parametrize(("cents", "verdicts"), [(50000, ["accepted"]), (50001, ["counted", "accepted"])])
async def test_a_large_refund_takes_two_people_from_finance(tmp_path, cents, verdicts):
    assistant = Assistant(tmp_path, billing(cents, two_approvers_above_cents=50000), says())
    async with assistant.app as app:
        await assistant.handle(ticket(1))
        [request] = await app.approvals(tenant="harbor")
        for by, verdict in zip(("ana", "ben"), verdicts, strict=False):
            assert (await assistant.handle(ticket(1))).refunded_cents == 0
            assert await app.approve(request.id, tenant="harbor", by=by, groups=["finance"]) == verdict
        assert (await assistant.handle(ticket(1))).refunded_cents == cents


@pytest.mark.parametrize(
    ("currency", "shown"), [("usd", "$70.00"), ("jpy", "¥7,000"), ("kwd", "KD 7.000"), ("isk", "ISK 70.00")]
)
async def test_an_approver_sees_the_amount_as_stripe_counts_it(tmp_path, currency, shown):
    assistant = Assistant(tmp_path, billing(7000, currency=currency), says())
    async with assistant.app as app:
        await assistant.handle(ticket(1))
        [request] = await app.approvals(tenant="harbor")
    assert request.shown_args["cents"] == shown and f"{shown} is above" in request.reason


@pytest.mark.skipif(not LABELLED.exists(), reason="it needs ../shared/data/refunds")
async def test_the_labelled_tickets_that_are_owed_a_refund_get_their_outcome_once_they_are_read_right():
    records, cases = folder_cases(LABELLED)
    owed = [case for case in cases if case.action != "none"]
    assert len(owed) == 17
    for case in owed:
        todo = FIX_DOUBLE if "twice" in case.ticket.text else "Refund them."
        reader = says(todo=todo, invoice_id=case.invoice_id, second_request="yes" if case.escalated else "no")
        made = await mark(case, records, reader, "hybrid")
        assert (made.right, made.escalation_right) == (True, True), case.ticket.id


def test_a_verdict_and_an_invoice_count_money_in_their_own_currency():
    for kind in (Verdict, Invoice):
        [unit] = Amounts.within(kind).units({"value": {"cents": 2400, "currency": "jpy"}}).values()
        assert unit.show(2400) == "¥2,400"
