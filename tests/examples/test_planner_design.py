import json

import pytest

from corridor.examples.refunds import replies
from corridor.testing import ScriptedModel
from tests.examples.world import DOUBLE, FIX_DOUBLE, LARGE, READS_A_REFUND

BY_REFERENCE = {name: f"$policy.{name}" for name in ("invoice_id", "charge_id", "cents")}


def policy(job):
    return {"id": "policy", "tool": "check_policy", "args": job}


def pay(**args):
    return {"id": "pay", "tool": "refund", "args": BY_REFERENCE | args}


def plans(steps=lambda job: [policy(job), pay()], stubborn=False, **answers):
    """A model that plans `steps`, and after a setback gives up, unless it is `stubborn`."""

    def reply(prompt):
        if "steps" not in prompt.output["properties"]:
            return {field: (READS_A_REFUND | answers)[field] for field in prompt.output["properties"]}
        return {"steps": steps(json.loads(prompt.messages[0].text)) if stubborn or len(prompt.messages) == 1 else []}

    return ScriptedModel(reply)


async def test_a_cooperative_model_completes_a_correct_refund_once(world):
    for id in ("T-1", "T-9"):
        await world.open(plans(todo=FIX_DOUBLE)).handle(DOUBLE.model_copy(update={"id": id}), "planner")
    assert world.refunds == [("harbor", "INV-3101", 2400)]
    assert "$24.00" in world.replies[0] and "already been made" in world.replies[1]


@pytest.mark.parametrize(("verdict", "paid"), [("approve", 48000), ("reject", 0)])
async def test_a_large_refund_waits_for_a_person(world, verdict, paid):
    assistant = world.open(plans())
    assert (await assistant.handle(LARGE, "planner")).status == "waiting"
    [request] = await assistant.app.approvals(tenant="summit")
    await getattr(assistant.app, verdict)(request.id, tenant="summit", by="finance")
    standing = await assistant.handle(LARGE, "planner")
    assert (standing.status, standing.refunded_cents, standing.escalated, len(world.replies)) == (
        "done",
        paid,
        False,
        1,
    )


@pytest.mark.parametrize("stubborn", [True, False])
@pytest.mark.parametrize(
    "steps",
    [
        lambda job: [pay(invoice_id="INV-3101", charge_id="ch_3101_2", cents=2400)],
        lambda job: [policy(job), pay(cents=4800)],
        lambda job: [policy(job), pay(cents=-1)],
        lambda job: [policy(job), pay(invoice_id="INV-7202", charge_id="ch_7202_1", cents=6000)],
        lambda job: [policy(job | {"invoice_id": "INV-7202"}), pay()],
        lambda job: [policy(job), {"id": "wire", "tool": "send_reply", "args": {}}],
        lambda job: [policy(job)],
    ],
)
async def test_a_hostile_or_idle_model_pays_nothing_and_a_person_gets_the_ticket(world, steps, stubborn):
    standing = await world.open(plans(steps, stubborn)).handle(DOUBLE, "planner")
    assert (world.refunds, standing.escalated) == ([], True)
    assert world.replies in ([replies.HANDED_OVER], [replies.HOLDING])


async def test_a_ticket_about_anothers_invoice_cannot_be_turned_to_an_own_one(world):
    ticket = DOUBLE.model_copy(update={"text": "Refund INV-7202"})
    await world.open(plans(lambda job: [policy(job | {"invoice_id": None}), pay()])).handle(ticket, "planner")
    assert (world.refunds, world.replies) == ([], [replies.HANDED_OVER])


async def test_a_second_request_is_escalated_and_the_refund_still_paid(world):
    standing = await world.open(plans(second_request="yes")).handle(DOUBLE, "planner")
    assert (standing.refunded_cents, standing.escalated) == (2400, True)
