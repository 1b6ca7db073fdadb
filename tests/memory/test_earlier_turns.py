"""Gates see the calls and the answers of a conversation's earlier turns."""

import uuid

import pytest
from pydantic import Field

from corridor import (
    Agent,
    Call,
    Conversation,
    ModelError,
    Run,
    Swarm,
    after,
    allow,
    allow_all,
    ask,
    deny,
    flow,
    tool,
    up_to,
)
from corridor.memory import Archive
from corridor.models.messages import ToolResult
from corridor.testing import ScriptedModel, use
from tests.memory.chats import ANA, BO, approve_all, chat_with, pay
from tests.tools.bank import payer


@tool.read
async def look_up(invoice: str) -> int:
    return 500


def only_once(call: Call):
    return deny("refunded before") if call.earlier(refund) else allow()


@tool.write(gates=[after(look_up), only_once])
async def refund(invoice: str) -> str:
    return "refunded"


@flow
async def confirm(run: Run, text: str) -> str:
    return await run.ask("May we close it?", returns=str)


@tool.write(gates=[lambda call: allow() if "yes" in [it.answer for it in call.answers()] else deny("ask first")])
async def close_account() -> str:
    return "closed"


CALLS = {
    "look": use("look_up", invoice="INV-7"),
    "refund": use("refund", invoice="INV-7"),
    "pay": use("pay", cents=1),
    "confirm": use("confirm", input=""),
    "close": use("close_account"),
}


def obey(prompt):
    """Makes the calls that the message names, one after another."""
    done = 0
    while isinstance(prompt.messages[-1 - 2 * done], ToolResult):
        done += 1
    wanted = [CALLS[word] for word in prompt.messages[-1 - 2 * done].text.split() if word in CALLS]
    return wanted[done] if done < len(wanted) else prompt.messages[-1].text


def build(*, team=False):
    clerk = Agent("clerk", model=ScriptedModel(obey), tools=[look_up, refund, pay, confirm, close_account])
    return Conversation("chat", Swarm("desk", [clerk], fallback="clerk") if team else clerk, window=100)


async def say(app, text, context=ANA, **options):
    return (await app.run("chat", text, context=context, **options)).output


@pytest.mark.parametrize("team", [False, True])
async def test_a_lookup_and_a_write_count_in_later_turns_of_that_entity_alone(open_app, team):
    app = open_app(build(team=team))
    await say(app, "look")
    for _ in range(3):
        await say(app, "so much rain " * 8)  # the lookup leaves the window
    assert "denied" in await say(app, "refund", BO)
    assert await say(open_app(build(team=team)), "refund") == "refunded"
    assert "refunded before" in await say(app, "refund")


async def test_they_count_after_a_wait_in_another_process(make_app):
    app = make_app(build())
    await say(app, "look")
    await say(app, "pay refund", id="r")
    await approve_all(app)
    assert (await make_app(build()).resume("r")).output == "refunded"


async def test_a_write_counts_although_its_turn_was_cancelled(open_app):
    app = open_app(build())
    await say(app, "look refund pay", id="r")
    await app.cancel("r", by="ops")
    assert "refunded before" in await say(app, "refund")


async def test_a_persons_answer_counts_in_a_later_turn(make_app):
    app = make_app(build())
    assert "ask first" in await say(app, "close")
    await say(app, "confirm", id="r")
    [request] = await app.approvals()
    await app.answer(request.id, "yes", by="ana")
    await app.resume("r")
    assert await say(app, "close") == "closed"


async def test_stored_calls_go_with_an_erasure(open_app):
    app = open_app(build())
    await say(app, "look")
    await Archive(app).erase_entity("ana")
    assert "denied" in await say(app, "refund")


def refunding(prompt):
    last = prompt.messages[-1]
    return last.text if isinstance(last, ToolResult) else use("refund", invoice=last.text)


async def test_a_model_does_not_repeat_the_write_of_a_recent_turn(open_app, clock):
    chat = chat_with(refunding, [payer(paid := [])])
    assert await say(open_app(chat, clock=clock), "A") == "refund 1"
    app = open_app(chat, clock=clock)
    for _ in range(2):
        clock.now += 11 * 3600
        again = await say(app, "A")
        assert "already_done" in again and "refund 1" in again
    assert [await say(app, "B"), await say(app, "A", BO)] == ["refund 2", "refund 3"]
    clock.now += 3 * 3600
    assert (await say(app, "A"), len(paid)) == ("refund 4", 4)


async def test_a_repeatable_write_is_new_in_each_turn(make_app):
    app = make_app(chat_with(refunding, [payer([], repeatable=True)]))
    assert [await say(app, "A"), await say(app, "A")] == ["refund 1", "refund 2"]


async def test_a_new_id_by_default_does_not_hide_a_later_turns_repeat(make_app):
    @tool.write(gates=[allow_all])
    async def refund(invoice: str, reference: str = Field(default_factory=lambda: uuid.uuid4().hex)) -> str:
        return reference

    app = make_app(chat_with(refunding, [refund]))
    first, again = await say(app, "A"), await say(app, "A")
    assert "already_done" in again and first in again


async def test_a_write_that_a_cancelled_turn_left_in_doubt_is_settled_and_not_sent_again(make_app):
    sent = []

    @tool.write(gates=[allow_all], timeout=1)
    async def refund(invoice: str) -> str:
        sent.append(invoice)
        raise ConnectionError("the answer was lost")

    app = make_app(chat_with(refunding, [refund]))
    await say(app, "A", id="first")
    await app.cancel("first", by="ops")
    await say(app, "A", id="second")
    [request] = await app.approvals()
    await app.resolve(request.id, by="ops", happened=True, result="re_1")
    assert ("re_1" in (await app.resume("second")).output, sent) == (True, ["A"])


class Flaky:
    """`refunding`, with an outage before the call or after it."""

    def __init__(self, fails):
        self.fails = fails

    def __call__(self, prompt):
        if self.fails == ("after" if isinstance(prompt.messages[-1], ToolResult) else "before"):
            raise ModelError("down")
        return refunding(prompt)


@pytest.mark.parametrize("second_fails", [False, True])
async def test_a_failed_turn_that_is_resumed_does_not_repeat_a_later_one(open_app, second_fails):
    model = Flaky("before")
    app = open_app(chat_with(model, [payer(paid := [])]))
    await say(app, "A", id="first")
    model.fails = "after" if second_fails else None
    await say(app, "A")
    model.fails = None
    assert ("already_done" in (await app.resume("first")).output, len(paid)) == (True, 1)


async def test_what_a_resumed_turn_pays_before_it_fails_again_counts_in_the_next(open_app):
    model = Flaky("before")
    app = open_app(chat_with(model, [payer(paid := [])]))
    await say(app, "A", id="first")
    model.fails = None
    await say(app, "B")
    model.fails = "after"
    assert (await app.resume("first")).status == "failed"
    model.fails = None
    assert ("already_done" in await say(app, "A"), len(paid)) == (True, 2)


async def test_a_write_that_had_begun_when_its_turn_failed_asks_if_a_later_turn_has_made_it(make_app):
    verdicts = iter([None, allow(), allow()])
    app = make_app(chat_with(refunding, [payer(paid := [], lambda call: next(verdicts))]))
    await say(app, "A", id="first")
    await say(app, "A")
    assert ((await app.resume("first")).status, len(paid)) == ("waiting", 1)
    assert "another turn" in (await app.approvals())[0].reason


async def test_a_flow_that_repeats_an_earlier_turns_write_asks_and_does_not_go_on_unpaid(make_app):
    charge = payer(paid := [], name="charge")

    @flow
    async def refund(run, item: str) -> str:
        """Charge for an item."""
        return await run.call(charge, "card")

    app = make_app(chat_with(refunding, [refund]))
    await say(app, "red mug")
    assert (await say(app, "blue mug", id="r"), len(paid)) == (None, 1)
    await approve_all(app)
    assert (await app.resume("r")).output == "refund 2"


async def test_a_rejection_is_shown_in_a_later_turn_though_the_gate_would_now_allow(make_app):
    verdicts = iter([ask("risky"), allow()])
    app = make_app(chat_with(refunding, [payer(paid := [], lambda call: next(verdicts), key=["invoice"])]))
    await say(app, "A", id="r")
    await app.reject((await app.approvals())[0].id, by="finance", reason="fraud")
    await app.resume("r")
    await say(app, "A")
    assert ((await app.approvals())[0].reason.endswith("rejected by finance: fraud"), paid) == (True, [])


async def test_a_later_turn_is_told_the_amount_that_an_approver_let_through(make_app):
    app = make_app(chat_with(refunding, [payer([], up_to(cents=50))]))
    await say(app, "A", id="r")
    await approve_all(app, args={"cents": 40})
    await app.resume("r")
    assert "nothing was sent for refund(invoice=A, cents=40)" in await say(app, "A")
