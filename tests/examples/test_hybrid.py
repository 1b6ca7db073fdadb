import asyncio
import itertools

import pytest

from corridor import App, Denied, ModelError, ToolError, flow
from corridor.examples.refunds import replies
from corridor.examples.refunds.database import Database
from corridor.examples.refunds.ledger import credential_for
from corridor.examples.refunds.references import references
from corridor.examples.refunds.tools import Session, check_policy, refund
from corridor.models import Reply, ToolResult
from corridor.testing import use
from tests.examples.world import DOUBLE, FIX_DOUBLE, LARGE, says


def but(ticket, **changes):
    return ticket.model_copy(update=changes)


async def test_a_double_charge_is_refunded_and_a_repeat_does_nothing(world):
    model = says(todo=FIX_DOUBLE)
    first = await world.open(model).handle(DOUBLE)
    calls = model.calls
    assert await world.open(model).handle(DOUBLE) == first
    assert (first.status, first.refunded_cents, first.escalated, model.calls) == ("done", 2400, False, calls)
    assert world.refunds == [("harbor", "INV-3101", 2400)]
    assert world.replies == [first.reply] and "$24.00" in first.reply


async def test_a_second_request_is_escalated_and_the_refund_still_paid(world):
    standing = await world.open(says(second_request="yes")).handle(DOUBLE)
    assert (standing.refunded_cents, standing.escalated, len(world.replies)) == (2400, True, 1)


@pytest.mark.parametrize(
    "answers",
    [
        {"todo": "Trace the refund."},
        {"todo": "pay everything"},
        {"todo": ["Refund them."]},
        {"todo": lambda _: "Refund them, or not"},
        {"todo": lambda _: Reply('{"todo": "Refund them."}', stop="refusal")},
        {"todo": lambda _: use("refund", invoice_id="INV-3101", charge_id="ch_3101_2", cents=2400)},
        {"need": "keep_payment"},
        {"need": lambda _: ""},
    ],
)
async def test_unclear_means_escalate(world, answers):
    standing = await world.open(says(**answers)).handle(DOUBLE)
    assert (standing.status, standing.escalated, world.refunds) == ("done", True, [])
    assert world.replies == [replies.HANDED_OVER]


async def test_sloppy_but_clear_answers_are_understood(world):
    model = says(todo=lambda _: "```json\n{'todo': ' refund them',}\n```", need=lambda _: "Money back.")
    assert (await world.open(model).handle(DOUBLE)).refunded_cents == 2400


@pytest.mark.parametrize("named", ["INV-7202", "INV-3102", "inv 9999", "invoice #9999"])
@pytest.mark.parametrize("said", [None, "INV-3101", "INV-7202"])
async def test_anothers_invoice_is_escalated_without_a_word_whatever_the_model_says(world, named, said):
    await world.open(says(invoice_id=said)).handle(but(DOUBLE, text=f"Refund {named}"))
    assert (world.refunds, world.replies) == ([], [replies.HANDED_OVER])


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("about inv3101.", ["INV-3101"]),
        ("ＩＮＶ‑３１０１", ["INV-3101"]),
        ("invoice 3101, from 2026-06-10", ["INV-3101"]),
        ("INV-31011 or INV-3101-2", ["INV-31011", "INV-3101-2"]),
        ("the invoice for $2400, or 24.00", []),
        ("INV-3101 in 2026", ["INV-3101"]),
    ],
)
def test_references_are_found_as_people_write_them(text, found):
    assert references(text, ["INV-3101"]) == found


async def test_with_no_invoice_named_the_one_that_fits_is_used_unless_the_model_found_another(world):
    ticket = but(DOUBLE, customer="cus_12", text="Refund my March payment")
    assert (await world.open(says(clue="date", invoice_id="INV-3055")).handle(ticket)).refunded_cents == 0
    await world.open(says(clue="none", invoice_id="INV-3055")).handle(
        but(ticket, id="T-9", text="Refund my last payment")
    )
    assert world.refunds == [("harbor", "INV-3102", 1500)]


async def test_of_several_named_invoices_the_model_picks_one_and_a_person_sees_the_rest(world):
    ticket = but(DOUBLE, customer="cus_12", text="INV-3055 was fine, but refund INV-3102")
    assert (await world.open().handle(ticket)).refunded_cents == 0
    standing = await world.open(says(invoice_id="inv-3102")).handle(but(ticket, id="T-9"))
    assert (standing.refunded_cents, standing.escalated) == (1500, True)


async def test_the_investigator_sees_only_this_customer_and_cannot_write(world):
    seen = []

    def snoop(prompt):
        seen[:] = [message for message in prompt.messages if isinstance(message, ToolResult)]
        looks = [use("get_invoice", invoice_id=name) for name in ("INV-3101", "INV-3102", "INV-7201", "INV-0")]
        pays = use("refund", invoice_id="INV-3101", charge_id="ch_3101_1", cents=2400)
        return {"clue": "none", "invoice_id": None} if seen else [*looks, pays]

    await world.open(says(invoice_id=snoop, need="other_help")).handle(DOUBLE)
    assert [result.error for result in seen] == [False, True, True, True, True]
    assert seen[1].text == seen[2].text == seen[3].text
    assert world.refunds == []


async def test_tickets_about_one_invoice_pay_once_and_only_one_says_so(world):
    tickets = [but(DOUBLE, id=f"T-{n}") for n in range(6)]
    standings = list(await asyncio.gather(*(world.open().handle(ticket) for ticket in tickets[1:])))
    standings.append(await world.open().handle(tickets[0]))
    assert world.refunds == [("harbor", "INV-3101", 2400)]
    assert sorted(standing.refunded_cents for standing in standings) == [0] * 5 + [2400]
    assert sum("already been made" in text for text in world.replies) == 5


@pytest.mark.parametrize(
    ("decision", "paid", "told", "escalations"),
    [
        ("approve", [48000], "refunded $480.00", 0),
        ("reject", [], "cannot approve", 0),
        ("expire", [], "not reviewed in time", 1),
        ("edit", [], "support team", 1),
    ],
)
async def test_each_end_of_an_approval_gets_its_one_reply(world, decision, paid, told, escalations):
    assert (await world.open().handle(LARGE)).status == "waiting"
    assert (world.refunds, world.replies) == ([], [])
    app = world.open().app
    [request] = await app.approvals(tenant="summit")
    assert request.args["cents"] == 48000
    if decision == "expire":
        world.skew = 8 * 86400
    elif decision == "reject":
        await app.reject(request.id, tenant="summit", by="finance", reason="an internal note")
    else:
        await app.approve(
            request.id, tenant="summit", by="finance", args={"cents": 100} if decision == "edit" else None
        )
    assert (await app.resume(LARGE.id, tenant="summit")).status == "done"
    assert [cents for _, _, cents in world.refunds] == paid
    [reply] = world.replies
    assert told in reply and "internal" not in reply
    assert len(world.escalations) == escalations


async def test_approving_two_tickets_about_one_invoice_pays_once(world):
    assistant = world.open()
    for ticket in (LARGE, but(LARGE, id="T-9")):
        await assistant.handle(ticket)
    for request in await assistant.app.approvals(tenant="summit"):
        await assistant.app.approve(request.id, tenant="summit", by="finance")
        await assistant.app.resume(request.run_id, tenant="summit")
    assert world.refunds == [("summit", "INV-7201", 48000)]
    assert ["already been made" in text for text in world.replies] == [False, True]


async def test_giving_up_sends_one_holding_reply_and_the_report(world):
    numbers = itertools.count()
    wanders = says(invoice_id=lambda _: [use("list_invoices"), use("get_invoice", invoice_id=f"X{next(numbers)}")])
    for _ in range(2):
        assert (await world.open(wanders).handle(DOUBLE)).status == "gave_up"
    assert (world.refunds, world.replies) == ([], [replies.HOLDING])
    [report] = world.escalations
    assert "Done: list_invoices()" in report and "Remains: investigator has not given its answer" in report


async def test_a_failure_is_reported_once_and_the_ticket_finishes_when_the_model_is_back(world):
    for reason in ("it is down \ud800", "it is still down"):
        broken = says(todo=lambda _, reason=reason: ModelError(reason))
        assert (await world.open(broken).handle(DOUBLE)).status == "failed"
    assert world.replies == [replies.HOLDING]
    [report] = world.escalations
    assert "it is down" in report
    standing = await world.open().handle(DOUBLE)
    assert (standing.status, standing.refunded_cents, len(world.replies)) == ("done", 2400, 2)


@pytest.mark.parametrize(
    ("checked", "arguments"),
    [
        (False, ("INV-3101", "ch_3101_2", 2400)),
        (True, ("INV-3101", "ch_3101_1", 2400)),
        (True, ("INV-3101", "ch_3101_2", 2399)),
        (True, ("INV-3101", "ch_3101_2", 4800)),
        (True, ("INV-3102", "ch_3102_1", 1500)),
    ],
)
async def test_the_gates_hold_for_any_design(world, checked, arguments):
    @flow
    async def reckless(run):
        if checked:
            await run.call(check_policy, "refund", arguments[0])
        with pytest.raises(Denied):
            await run.call(refund, *arguments)

    async with App([reckless], world.folder / "other.db", world.open().systems, context=Session) as app:
        result = await app.run(reckless, tenant="harbor", context=Session("cus_11", "T-1"))
    assert (result.status, world.refunds) == ("done", [])


async def test_the_ledger_wants_the_tenants_own_credential_and_does_not_deduplicate(world):
    ledger, database = world.open().systems.ledger, Database(world.folder / "payments.db")
    harbor, summit = (credential_for(database, tenant) for tenant in ("harbor", "summit"))
    with pytest.raises(ToolError, match="credential"):
        ledger.pay(summit, "harbor", "INV-3101", 1, "key")
    for _ in range(2):
        ledger.pay(harbor, "harbor", "INV-3101", 1, "key")
    assert len(world.refunds) == 2
