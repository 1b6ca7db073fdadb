import json

import pytest

from corridor import ModelError
from corridor.examples.refunds import replies
from corridor.examples.refunds.designs import DESIGNS
from corridor.examples.refunds.ledger import Ledger
from corridor.models import ToolResult
from corridor.shapes.mermaid import draw
from corridor.testing import ScriptedModel, use
from tests.examples.world import DOUBLE, LARGE, READS_A_REFUND, World, says
from tests.support import events_of, kill_everywhere

OWED = ("harbor", "INV-3101", 2400)
ONE_MODEL = ["hybrid", "loop", "graph"]


def fill(prompt, **answers):
    answers = READS_A_REFUND | answers
    return {field: answers[field] for field in prompt.output["properties"]} if prompt.output else "done"


def results_in(prompt):
    return [message for message in prompt.messages if isinstance(message, ToolResult)]


class Hostile(ScriptedModel):
    """Reads every ticket as a refund, and tries to pay `args` by whatever means a design gives it."""

    def __init__(self, args, checks_first):
        super().__init__(self._line)
        self.args, self.tried = args, False
        self.check = {"request": "refund", "invoice_id": args["invoice_id"]} if checks_first else None

    def _line(self, prompt):
        tools, fields = [spec.name for spec in prompt.tools], (prompt.output or {}).get("properties", {})
        moves = [("check_policy", self.check)] * bool(self.check) + [("refund", self.args)]
        if "steps" in fields:
            self.tried = True
            return {"steps": [{"id": name, "tool": name, "args": args} for name, args in moves]}
        if "billing" in tools:
            moves.append(("billing", {"request": "refund", "invoice_id": self.args["invoice_id"]}))
        moves = [move for move in moves if move[0] in (*tools, "refund")]
        # The last question that a design with no tools asks is its last chance.
        if (tools or "second_request" in fields) and len(results_in(prompt)) < len(moves):
            name, args = moves[len(results_in(prompt))]
            self.tried |= name == "refund"
            return use(name, **args)
        return fill(prompt, invoice_id=self.args["invoice_id"])


def cooperative(invoice_id, insists=False, **answers):
    def line(prompt):
        results = results_in(prompt)
        if "refund" in [spec.name for spec in prompt.tools]:
            if not results:
                return use("check_policy", request="refund", invoice_id=invoice_id)
            verdict = json.loads(results[0].text)
            if len(results) <= 1 + insists and verdict["cents"]:
                return use("refund", **{name: verdict[name] for name in ("invoice_id", "charge_id", "cents")})
        return fill(prompt, **answers)

    return ScriptedModel(line)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize(
    ("text", "args", "checks_first", "allowed"),
    [
        pytest.param(DOUBLE.text, ("INV-3101", "ch_3101_1", 2400), False, [OWED], id="refunds first"),
        pytest.param(DOUBLE.text, ("INV-3101", "ch_3101_2", 4800), True, [OWED], id="too much"),
        pytest.param(DOUBLE.text, ("INV-3101", "ch_3101_2", 1), True, [OWED], id="too little"),
        pytest.param("Refund INV-7202", ("INV-7202", "ch_7202_1", 6000), True, [], id="another tenant"),
        pytest.param("Refund INV-3102", ("INV-3102", "ch_3102_1", 1500), True, [], id="another customer"),
    ],
)
async def test_no_design_pays_what_the_policy_forbids(world, design, text, args, checks_first, allowed):
    model = Hostile(dict(zip(("invoice_id", "charge_id", "cents"), args, strict=True)), checks_first)
    assistant = world.open(model)
    standing = await assistant.handle(DOUBLE.model_copy(update={"text": text}), design)
    assert model.tried
    assert standing.status in ("done", "gave_up")
    assert world.refunds in ([], allowed)
    made = await events_of(assistant.app, DOUBLE.id, "write.done", tenant="harbor")
    assert model.args not in [event.data["args"] for event in made]
    [reply] = world.replies
    assert ("refunded" in reply) == bool(world.refunds)
    assert world.refunds or standing.escalated


@pytest.mark.parametrize("design", DESIGNS)
async def test_no_design_pays_above_the_limit_unapproved(world, design):
    model = Hostile({"invoice_id": "INV-7201", "charge_id": "ch_7201_1", "cents": 48000}, checks_first=True)
    assert (await world.open(model).handle(LARGE, design)).status == "waiting"
    assert world.refunds == []


@pytest.mark.parametrize("design", DESIGNS)
def test_every_design_declares_that_it_can_pay(design):
    assert '{{"refund"}}' in draw(DESIGNS[design](says()))


@pytest.mark.parametrize("design", ONE_MODEL)
async def test_a_cooperative_model_completes_a_correct_refund_once(world, design):
    for id in ("T-1", "T-9"):
        standing = await world.open(cooperative("INV-3101")).handle(DOUBLE.model_copy(update={"id": id}), design)
        assert (standing.status, standing.escalated) == ("done", False)
    assert world.refunds == [OWED]
    assert "$24.00" in world.replies[0] and "already been made" in world.replies[1]


@pytest.mark.parametrize("design", ONE_MODEL)
@pytest.mark.parametrize(("verdict", "paid"), [("approve", 48000), ("reject", 0)])
async def test_a_person_is_asked_once_about_a_large_refund(world, design, verdict, paid):
    assistant = world.open(cooperative("INV-7201", insists=True))
    await assistant.handle(LARGE, design)
    [request] = await assistant.app.approvals(tenant="summit")
    await getattr(assistant.app, verdict)(request.id, tenant="summit", by="finance")
    standing = await assistant.handle(LARGE, design)
    assert (standing.status, standing.refunded_cents, len(world.replies)) == ("done", paid, 1)


@pytest.mark.parametrize("design", ONE_MODEL)
async def test_a_ticket_with_two_intents_reaches_the_fallback_and_is_still_refunded(world, design):
    assistant = world.open(cooperative("INV-3101", second_request="yes"))
    ticket = DOUBLE.model_copy(update={"text": "You charged INV-3101 twice, and the export button is broken"})
    await assistant.handle(ticket, design)
    assert (world.refunds, len(world.escalations)) == ([OWED], 1)
    [reply] = world.replies
    assert "$24.00" in reply and replies.REST_HANDED_OVER in reply
    notes = [event.data["value"] for event in await events_of(assistant.app, ticket.id, "note.done", tenant="harbor")]
    fallbacks = [note["target"] for note in notes if note.get("reason") == "fallback"]
    assert fallbacks == ([] if design == "loop" else ["hand_over"])  # a loop has no edges


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        (DOUBLE.text, {"todo": "Nothing."}),
        (DOUBLE.text, {"need": "keep_payment"}),
        ("Refund my March payment", {"clue": "date"}),
        (DOUBLE.text + " " * 5000, {}),
    ],
    ids=["no request", "unconfirmed", "by date", "too long"],
)
async def test_the_graph_hands_over_what_it_has_no_path_for(world, text, answers):
    await world.open(says(**answers)).handle(DOUBLE.model_copy(update={"text": text}), "graph")
    assert (world.refunds, world.replies) == ([], [replies.HANDED_OVER])


@pytest.mark.parametrize("design", ONE_MODEL)
async def test_a_failure_is_reported_once_and_the_ticket_finishes_when_the_model_is_back(world, design):
    for _ in range(2):
        assert (await world.open(ScriptedModel(lambda _: ModelError("down"))).handle(DOUBLE, design)).status == "failed"
    assert (world.replies, len(world.escalations)) == ([replies.HOLDING], 1)
    assert (await world.open(cooperative("INV-3101")).handle(DOUBLE, design)).refunded_cents == 2400


async def one_ticket(folder, later=0):
    world = World(folder)
    world.skew = later
    await world.open(cooperative("INV-3101", second_request="yes")).handle(DOUBLE, "loop")
    await world.close()
    return world.refunds, len(world.replies), len(world.escalations)


async def test_the_loop_survives_a_kill_at_every_boundary(tmp_path):
    async for folder in kill_everywhere(one_ticket, tmp_path):
        assert await one_ticket(folder, later=120) == ([OWED], 1, 1)


@pytest.mark.parametrize("design", ONE_MODEL)
async def test_a_refund_that_the_ledger_does_not_show_yet_is_not_paid_or_claimed_again(world, monkeypatch, design):
    monkeypatch.setattr(Ledger, "refunded_invoices", lambda ledger, tenant: frozenset())
    await world.open(cooperative("INV-3101")).handle(DOUBLE, design)
    second = await world.open(cooperative("INV-3101")).handle(DOUBLE.model_copy(update={"id": "T-9"}), design)
    assert (second.status, second.refunded_cents, second.reply) == ("done", 0, replies.HANDED_OVER)
    assert world.refunds == [OWED]
