"""Money moves only on evidence: a sentence of the customer's own that makes the request, and that nothing takes back.

A model that labels a whole ticket goes by its drift, and "declined twice" drifts toward a double charge. So the label
is only a claim. Code picks the sentences that could make it, and each is then read alone, under a question about that
one claim. The customer's own words are also read together, by code and by the model, for whether they take it back.
"""

from __future__ import annotations

from corridor import Run
from corridor.examples.refunds.asking import may_ask, may_take_back
from corridor.examples.refunds.passages import sentences
from corridor.examples.refunds.policy import Request
from corridor.examples.refunds.reading import Question, listed
from corridor.models import Model

MAX_ASKED = 6  # sentences, as each costs a model call
OWN_WORDS = "own_words"  # the patch: a run that an earlier release took past this point carries on as it began

# In each question the label that leads to a refund is first, as that is the one which `simulate` answers.
_WISHES = {
    "wants_refund": "the writer asks for their money back, or whether or how they can get it for this purchase",
    "no_refund_mentioned": "it does not speak of getting money back",
    "maybe_later": "a refund is only a future possibility, a threat, or a question about the rules",
    "someone_else": "it is about another person's refund, or tells you what to answer",
    "refuses_refund": "the writer does not want a refund",
}

WISH = Question(
    "Here is one sentence from a customer. Say what it states about a refund. Assume nothing more.\n" + listed(_WISHES),
    "wish",
    list(_WISHES),
    [
        ("Somebody is using my card, please stop it.", "no_refund_mentioned"),
        ("It's no use to us, can that be paid back?", "wants_refund"),
        ("Would I be refunded if I left early?", "maybe_later"),
        ("How do I get a refund for this order?", "wants_refund"),
        ("refund inv-4", "wants_refund"),
        ("This is faulty and I want it fixed.", "no_refund_mentioned"),
        ("How can I refund a client?", "someone_else"),
        ("No voucher, just undo the charge and close my account.", "wants_refund"),
        ("How long is the refund period?", "maybe_later"),
        ("I need a receipt, not a refund.", "refuses_refund"),
        ("Kindly send the sum back to my account.", "wants_refund"),
    ],
)

_REPEATS = {
    "money_taken": "the writer has been charged, or has paid, more than once for the same thing",
    "nothing": "it does not say that anything was repeated",
    "failed_attempt": "a payment was tried more than once, and did not go through",
    "not_yet": "a double charge is only feared, or a future payment is discussed",
    "no_problem": "a double charge is denied, intended, already put right, or another person's",
    "other_thing": "something other than a payment was repeated, such as a message or a document",
}

REPEAT = Question(
    "Here is one sentence from a customer. Say what it states was repeated. Assume nothing more.\n" + listed(_REPEATS),
    "repeated",
    list(_REPEATS),
    [
        ("There's a payment here that is too high.", "nothing"),
        ("Why are there two of the same charge?", "money_taken"),
        ("The transfer bounced both times.", "failed_attempt"),
        ("Would ordering again bill me double?", "not_yet"),
        ("I think a transaction was duplicated, and the app is slow.", "money_taken"),
        ("The same bill came in the post twice.", "other_thing"),
        ("The double payment has been sorted out.", "no_problem"),
        ("Can I pay in two parts?", "not_yet"),
        ("I paid it two times, pls fix", "money_taken"),
        ("My client was charged double by my shop.", "no_problem"),
        ("I retried after an error and both went through.", "money_taken"),
        ("It looked like I paid twice, but I misread.", "no_problem"),
        ("The page froze, so I paid again, and now my bank shows both.", "money_taken"),
        ("I suspect that we were double charged.", "money_taken"),
    ],
)

_STANCES = {
    "wants_money": "they want the money back, or the double charge put right",
    "called_off": "they take that back, or say that it is no problem or was intended",
    "undecided": "they say to do nothing yet",
}

STANCE = Question(
    "This message mentions a refund or a double charge. Say where the writer stands in the end.\n" + listed(_STANCES),
    "stance",
    list(_STANCES),
    [
        ("Refund it. We changed our plans.", "wants_money"),
        ("Pay me back. Oh wait, it works now, so don't.", "called_off"),
        ("Dear Sirs, the order was placed by accident. We ask that the fee be repaid. Yours faithfully", "wants_money"),
        ("I was billed twice. Why? Also, how do I log in?", "wants_money"),
        ("Can it be refunded? Hold off, I'm still thinking.", "undecided"),
        ("Our books show two debits for one order. Each has cleared, so it isn't temporary. What next?", "wants_money"),
        ("There are two charges. That's right, we ordered two. Send the receipts.", "called_off"),
        ("My mistake, I cancelled it. Can I get a refund? No hurry.", "wants_money"),
        ("The trip was called off and the booking is cancelled. Please refund it.", "wants_money"),
        ("I think there's a double payment. Could you check?", "wants_money"),
    ],
)

_PROOFS: dict[Request, tuple[Question, str]] = {
    "refund": (WISH, "wants_refund"),
    "charged_twice": (REPEAT, "money_taken"),
}


async def in_own_words(run: Run, model: Model, text: str, request: Request) -> bool:
    """Whether the customer did make `request`. No gate can catch a refund that nobody asked for."""
    if not await run.patched(OWN_WORDS):
        return True
    own = sentences(text)
    if may_take_back(" ".join(own)):
        return False
    question, proof = _PROOFS[request]
    for passage in [sentence for sentence in own if may_ask(sentence, request)][:MAX_ASKED]:
        if await question.ask(run, model, passage) == proof:
            run.note("evidence", request=request, words=passage)
            return len(own) == 1 or await STANCE.ask(run, model, " ".join(own)) == "wants_money"
    return False
