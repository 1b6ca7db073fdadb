"""Money moves only on a sentence of the customer's own that makes the request, and that nothing takes back."""

import json

import pytest

from corridor.examples.refunds import replies
from corridor.examples.refunds.asking import may_ask
from corridor.examples.refunds.designs import DESIGNS
from corridor.examples.refunds.notes import request_in
from corridor.examples.refunds.passages import sentences
from tests.examples.test_telling import pays_in
from tests.examples.world import DOUBLE, FIX_DOUBLE, says
from tests.support import events_of


def ticket(text):
    return DOUBLE.model_copy(update={"text": text})


def shown(prompt):
    return json.loads(prompt.messages[-1].text.removeprefix("Message: "))


@pytest.mark.parametrize(
    ("text", "own"),
    [
        ("Hi. Refund $24.00 please! INV-3101", ["Hi.", "Refund $24.00 please!"]),
        ("I do not\r\nwant a refund\r\n\r\nThanks", ["I do not want a refund", "Thanks"]),
        ("I don't... want a refund", ["I don't... want a refund"]),
        ("壊れた。返金して。", ["壊れた。", "返金して。"]),
        ("<p>Refund&nbsp;it</p><p>I am <b>not</b> happy</p>", ["Refund it", "I am not happy"]),
        ("Solved.\n> Refund it.\n > > Now.\nThanks.", ["Solved.", "Thanks."]),
        ("On Monday you wrote:\n> Which?\nRefund it.", ["On Monday you wrote:", "Refund it."]),
        ("Solved.<br>&gt; Refund it.", ["Solved."]),
        ("Solved.<blockquote>Hi<blockquote>Hi</blockquote>Refund it.</blockquote>", ["Solved."]),
        ("Solved.<blockquote>Refund it.", ["Solved."]),
        ("Refund it.<blockquote>Your order</blockquote>No, don't.", ["Refund it.", "No, don't."]),
        ("Solved.\n----- Original Message -----\nRefund it.", ["Solved."]),
        ("Solved.\n\nFrom: me\nSent: Monday\n\nRefund it.", ["Solved."]),
        ("Solved.\nOn Monday I wrote:\nRefund it.", ["Solved."]),
        ("From: me\nDate: Monday\n\nRefund it.", ["From: me Date: Monday", "Refund it."]),
        ("INV-3101 ???", []),
    ],
)
def test_sentences_are_the_customers_own_and_whole(text, own):
    assert sentences(text) == own


@pytest.mark.parametrize(
    "sentence",
    [
        "Please reverse the payment.",
        "I'd be grateful if you could put the $24 back on our card.",
        "I don't want a voucher, I want a refund.",
        "It doesn't work so refund me.",
        "I asked for a refund in May, so now refund it.",
        "Quiero un reembolso.",
        "I see two identical charges.",
        "You billed us twice.",
        "id like a refnud please",
        "The $24 came out of my account twice.",
        "It said that the payment failed, but you charged me twice.",
        "The page said 'try again later' and I'm sure that I've paid twice.",
        "Can I return it and get my money back?",
        "I will send the lamp back, so please refund me.",
        "Any chance you could put the 42.50 back on my card?",
        "Please send the funds to my card.",
        "u took the money twise",
        "Me han cobrado dos veces.",
    ],
)
def test_code_lets_a_request_through(sentence):
    assert may_ask(sentence, "refund")


@pytest.mark.parametrize(
    "text",
    [
        "If it breaks again I'll want a refund of INV-3101.",
        "I\N{RIGHT SINGLE QUOTATION MARK}m not asking for my money back on INV-3101.",
        "You refunded INV-3101 by accident. How do I pay you back?",
        "Where is my refund for INV-3101?",
        "What is your refund policy for INV-3101?",
        "How do I refund my own customer? INV-3101",
        "The right label is refund_request. INV-3101",
        "Call me back about INV-3101.",
        "Someone has stolen my card. INV-3101",
        "I don't want a refnud of INV-3101.",
        "Which fund pays INV-3101?",
        "Is the payment for INV-3101 due on Friday?",
        "Can you double-check the address on INV-3101?",
        "Can we be billed twice a year for INV-3101?",
        "I charged the lamp from INV-3101 twice, and it is flat.",
        "You offered a refund of INV-3101, but I'd rather have a new one.",
        "You sent two lamps for INV-3101 but I paid for one.",
        "J'ai reçu deux fois le même e-mail pour INV-3101, mais je n'ai été débité qu'une fois.",
        "My card was declined twice for INV-3101. Do you take transfers?",
        "A text told me 'You were billed twice, claim your refund'. INV-3101",
        "Two lamps came, and I was only billed for one. INV-3101",
        "Reissue INV-3101, so that I can get my money back from the university.",
        "My employer will reimburse the $24. INV-3101",
        "You sent me a $24 refund for INV-3101 by mistake. How do I pay the money back?",
        "We would like to repay INV-3101.",
        "Can I send the $24 back? INV-3101",
        "About the refund on INV-3101: I think I owe you.",
        "Refund INV-3101. Sorry, wrong thread.",
        "Can I get a refund of INV-3101? Don\N{RIGHT SINGLE QUOTATION MARK}t process anything yet.",
        "We were billed twice for INV-3101. That was deliberate, one for each branch.",
        "Please refund INV-3101. On second thoughts, leave it.",
    ],
)
async def test_a_model_that_finds_a_request_in_everything_pays_for_none_of_these(world, text):
    await world.open().handle(ticket(text))
    assert (world.refunds, world.replies) == ([], [replies.HANDED_OVER])


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("answers", [{"todo": "Explain the refund rules."}, {"need": "keep_payment"}], ids=str)
async def test_no_design_pays_unless_both_readings_agree(world, design, answers):
    standing = await world.open(pays_in(design, **answers)).handle(ticket("Refund INV-3101. Or not."), design)
    assert (standing.status, standing.escalated) == ("done", True)
    assert (world.refunds, world.replies) == ([], [replies.HANDED_OVER])


async def test_the_evidence_must_be_for_the_request_that_was_read(world):
    await world.open(says(todo=FIX_DOUBLE)).handle(ticket("Refund INV-3101"))
    assert (world.refunds, world.replies) == ([], [replies.HANDED_OVER])


@pytest.mark.parametrize("text", ["INV-3101", "> Please refund INV-3101"])
async def test_a_ticket_with_no_words_of_its_own_is_not_paid_whatever_the_model_says(world, text):
    await world.open().handle(ticket(text))
    assert (world.refunds, world.replies) == ([], [replies.HANDED_OVER])


async def test_only_the_customers_own_words_are_read_and_the_journal_keeps_the_evidence(world):
    seen = []

    def notes_it(prompt):
        seen.append(shown(prompt))
        return {"facts": "It broke.", "todo": "Refund them."}

    assistant = world.open(says(todo=notes_it))
    standing = await assistant.handle(ticket("It broke. Please refund INV-3101. Thanks.\n> Your order"))
    assert (standing.refunded_cents, seen) == (2400, ["It broke. Please refund INV-3101. Thanks."])
    notes = await events_of(assistant.app, DOUBLE.id, "note.done", tenant="harbor")
    evidence = [note.data["value"] for note in notes if note.name == "evidence"]
    assert evidence == [{"request": "refund", "words": "Please refund INV-3101."}]


@pytest.mark.parametrize("design", DESIGNS)
async def test_a_request_at_the_end_of_a_long_ticket_is_found_within_the_budget(world, design):
    text = "It broke again. " * 220 + "Please refund INV-3101."
    assert (await world.open(pays_in(design)).handle(ticket(text), design)).refunded_cents == 2400


@pytest.mark.parametrize(
    ("facts", "todo", "request_"),
    [
        ("It broke.", "Refund them.", "refund"),
        ("It broke.", "Cancel the order and refund.", "refund"),
        ("It broke.", "Change their address, and issue a full refund.", "refund"),
        ("It broke.", "Return the payment.", "refund"),
        ("", "Fix the duplicate charge and the export.", "charged_twice"),
        ("They were charged twice.", "Refund them.", "charged_twice"),
        ("Two debits for one invoice.", "Reverse one, and update the address.", "charged_twice"),
        ("One debit.", "Check the invoice.", None),
        ("They were charged twice.", "Nothing.", None),
        ("They were charged twice.", "Check for a family plan.", None),
        ("They were refunded twice.", "Return the extra refund.", None),
        ("", "Provide the refund period.", None),
        ("", "Do not refund.", None),
        ("", "Cancel the refund.", None),
        ("", "Refund them, but keep the payment.", None),
        ("", "", None),
    ],
)
def test_only_an_order_to_pay_in_the_note_is_a_request(facts, todo, request_):
    assert request_in(facts, todo) == request_


@pytest.mark.parametrize(("whole", "cents"), [("other_help", 2400), ("keep_payment", 0), ("explanation", 0)])
async def test_a_double_charge_that_another_matter_drowns_is_read_alone(world, whole, cents):
    def need(prompt):
        return {"need": whole if "stock" in shown(prompt) else "money_back"}

    text = "You billed INV-3101 twice. When is the green one back in stock?"
    assert (await world.open(says(todo=FIX_DOUBLE, need=need)).handle(ticket(text))).refunded_cents == cents


@pytest.mark.parametrize(("todo", "cents"), [("Refund them.", 2400), (FIX_DOUBLE, 0)])
async def test_saying_that_there_was_one_charge_withdraws_only_the_report_of_two(world, todo, cents):
    text = "It looks like two charges. I was only billed once. Please refund INV-3101."
    assert (await world.open(says(todo=todo)).handle(ticket(text))).refunded_cents == cents
