"""What the customer and the demo's reader are told, in every design."""

import re

import pytest

from corridor import ModelError, ToolError
from corridor.examples.refunds import replies
from corridor.examples.refunds.designs import DESIGNS
from corridor.examples.refunds.narration import narrate
from corridor.examples.refunds.outbox import Outbox
from corridor.testing import ScriptedModel
from tests.examples.test_designs import OWED, cooperative, fill
from tests.examples.test_multi_agent import Cast
from tests.examples.world import DOUBLE

TOLD = "Invoice INV-3101 was charged twice. We have refunded $24.00 of the second charge."
STEPS = [
    {"id": "policy", "tool": "check_policy", "args": {"request": "refund", "invoice_id": "INV-3101"}},
    {"id": "pay", "tool": "refund", "args": {"invoice_id": "INV-3101", "charge_id": "ch_3101_2", "cents": 2400}},
]


def pays_in(design, **answers):
    def plans(prompt):
        return {"steps": STEPS} if "steps" in prompt.output["properties"] else fill(prompt, **answers)

    if design == "planner":
        return ScriptedModel(plans)
    return Cast(**answers) if design == "multi-agent" else cooperative("INV-3101", **answers)


def refuse_one_outcome(monkeypatch):
    send = Outbox.send

    def refusing(self, tenant, ticket_id, kind, text, key):
        if kind == "outcome":
            monkeypatch.undo()
            raise ToolError("the help desk is busy")
        return send(self, tenant, ticket_id, kind, text, key)

    monkeypatch.setattr(Outbox, "send", refusing)


@pytest.mark.parametrize("design", DESIGNS)
async def test_a_run_that_fails_after_paying_tells_the_customer_of_the_refund(world, monkeypatch, design):
    refuse_one_outcome(monkeypatch)
    assert (await world.open(pays_in(design)).handle(DOUBLE, design)).status == "failed"
    assert (world.refunds, world.replies) == ([OWED], [f"{TOLD} {replies.HOLDING}"])


@pytest.mark.parametrize("design", DESIGNS)
async def test_so_does_one_that_had_sent_its_holding_reply_and_it_can_still_finish(world, monkeypatch, design):
    await world.open(ScriptedModel(lambda _: ModelError("down"))).handle(DOUBLE, design)
    refuse_one_outcome(monkeypatch)
    for status in ("failed", "done"):
        assert (await world.open(pays_in(design, second_request="yes")).handle(DOUBLE, design)).status == status
        assert (world.refunds, world.replies) == ([OWED], [replies.HOLDING, TOLD])


@pytest.mark.parametrize("design", DESIGNS)
async def test_the_narration_shows_no_raw_data(world, design):
    events = []
    await world.open(pays_in(design)).handle(DOUBLE, design, events.append)
    lines = list(filter(None, map(narrate, events)))
    assert ("reply", TOLD) in lines
    assert [detail for _, detail in lines if re.search(r"[{}\[\]]|\$(?!\d)", detail)] == []
