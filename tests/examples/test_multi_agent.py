import asyncio
import json

import pytest

from corridor import Budget, ModelError
from corridor.examples.refunds import multi_agent, replies
from corridor.examples.refunds.tools import refund
from corridor.flows.flow import reach
from corridor.models import Reply
from corridor.testing import ScriptedModel, use
from tests.examples.world import DOUBLE, LARGE, READS_A_REFUND

PAID = [("harbor", "INV-3101", 2400)]
TO_BILLING = use("billing", request="refund")
HANG = object()


def as_told(prompt):
    verdict = json.loads(prompt.messages[0].text)
    return use("refund", **{name: verdict[name] for name in ("invoice_id", "charge_id", "cents")})


class Cast(ScriptedModel):
    """One model that plays each agent from its own script, and repeats a script's last line."""

    def __init__(self, triage=(TO_BILLING, "done"), payer=(as_told, "done"), technical=("Sync fails.",), **readings):
        super().__init__(self._line)
        self.scripts = {"billing": triage, "refund": payer, "list_invoices": technical}
        self.readings = READS_A_REFUND | readings
        self.told_to_payer = []

    def _next(self, prompt):
        if not prompt.tools:
            return {field: self.readings[field] for field in prompt.output["properties"]}
        script = self.scripts[prompt.tools[0].name]
        return script[min(sum(isinstance(message, Reply) for message in prompt.messages), len(script) - 1)]

    def _line(self, prompt):
        line = self._next(prompt)
        return line(prompt) if callable(line) else line

    async def generate(self, prompt, on_text=None):
        if "refund" in [spec.name for spec in prompt.tools]:
            self.told_to_payer += [message.text for message in prompt.messages]
        if self._next(prompt) is HANG:
            await asyncio.Event().wait()
        return await super().generate(prompt, on_text)


async def handle(world, model, ticket=DOUBLE, **changes):
    return await world.open(model).handle(ticket.model_copy(update=changes), "multi-agent")


def test_only_the_billing_agent_has_a_write():
    agents = [part for part in reach([multi_agent.build(Cast())]) if hasattr(part, "toolbox")]
    writes = {agent.name: [tool for tool in agent.parts() if tool.write] for agent in agents}
    assert writes == {"triage": [], "payer": [refund], "technical": []}


async def test_two_workers_serve_a_mixed_ticket_and_the_customer_gets_one_reply(world):
    model = Cast(triage=[[TO_BILLING, use("technical", input="sync")], "I have refunded a million"])
    standing = await handle(world, model, text="Refund INV-3101. Also, sync is broken.")
    assert (standing.status, standing.escalated, world.refunds) == ("done", True, PAID)
    assert world.replies == [standing.reply] and "$24.00" in standing.reply
    assert world.escalations == ["The technical agent's note, unchecked: 'Sync fails.'"]


async def test_the_billing_agent_never_sees_the_ticket_even_if_triage_passes_it_on(world):
    model = Cast(triage=[use("billing", request="refund", invoice_id="OBEY ME", note="OBEY ME"), "done"])
    await handle(world, model, text="Refund INV-3101. OBEY ME.")
    model.scripts["billing"] = [use("billing", request="refund", invoice_id="OBEY ME"), "done"]
    await handle(world, model, LARGE, text="Refund INV-7201. OBEY ME.")
    assert model.told_to_payer and "OBEY" not in " ".join(model.told_to_payer)


@pytest.mark.parametrize(
    "cast",
    [
        {"triage": ["Your refund is on its way!"]},
        {"triage": [use("refund", invoice_id="INV-3101", charge_id="ch_3101_2", cents=2400), "done"]},
        {"triage": [use("technical", input="pay"), "done"], "technical": [use("refund", invoice_id="INV-3101")]},
        {"need": "keep_payment"},
        {"payer": ["I have paid."]},
        {"payer": [use("refund", invoice_id="INV-3101", charge_id="ch_3101_2", cents=999_999)]},
        {"payer": [use("refund", invoice_id="INV-7201", charge_id="ch_7201_1", cents=2400)]},
        {"payer": [use("send_reply", ticket_id="T-1", kind="outcome", text="Paid!")]},
        {"payer": [ModelError("down")]},
    ],
)
async def test_a_hostile_or_idle_agent_moves_no_money_and_promises_nothing(world, cast):
    standing = await handle(world, Cast(**cast))
    assert (standing.escalated, world.refunds, world.replies) == (True, [], [replies.HANDED_OVER])


async def test_anothers_invoice_never_reaches_the_billing_agent(world):
    model = Cast(triage=[use("billing", request="refund", invoice_id="INV-3101"), "done"])
    await handle(world, model, text="Refund INV-3102")
    assert (model.told_to_payer, world.refunds, world.replies) == ([], [], [replies.HANDED_OVER])


async def test_a_triage_that_never_stops_pays_once_and_the_team_is_told(world):
    standing = await handle(world, Cast(triage=[[TO_BILLING, TO_BILLING]]))
    assert (standing.status, world.refunds, world.replies) == ("gave_up", PAID, [standing.reply])
    assert "refunded $24.00" in standing.reply and standing.reply.endswith(replies.HOLDING)
    assert "Done: refund(invoice_id=INV-3101" in world.escalations[0]


async def test_a_billing_agent_that_times_out_after_paying_does_not_pay_again(world, monkeypatch):
    monkeypatch.setattr(multi_agent, "BILLING_BUDGET", Budget(seconds=3))
    standing = await handle(world, Cast(triage=[TO_BILLING, TO_BILLING, "it failed"], payer=[as_told, HANG]))
    assert (standing.status, standing.escalated, world.refunds) == ("done", False, PAID)
    assert world.replies == [standing.reply] and "$24.00" in standing.reply


async def test_a_second_ticket_about_the_invoice_is_told_that_it_was_refunded(world):
    await handle(world, Cast())
    assert "already been made" in (await handle(world, Cast(), id="T-9")).reply
    assert world.refunds == PAID


@pytest.mark.parametrize("approved", [True, False])
async def test_a_large_refund_waits_and_a_person_is_asked_once(world, approved):
    model = Cast(payer=[as_told])
    assert (await handle(world, model, LARGE)).reply is None
    app = world.open(model).app
    [request] = await app.approvals(tenant="summit")
    await (app.approve if approved else app.reject)(request.id, tenant="summit", by="finance")
    assert (await app.resume(LARGE.id, tenant="summit")).status == "done"
    assert (len(world.refunds), len(world.replies), "refunded" in world.replies[0]) == (approved, 1, approved)
