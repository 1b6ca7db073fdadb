"""Gates see the calls and the answers of a conversation's earlier turns."""

import pytest

from corridor import Agent, Call, Conversation, Run, Swarm, after, allow, deny, flow, tool
from corridor.memory import Archive
from corridor.models.messages import ToolResult
from corridor.testing import ScriptedModel, use
from tests.memory.chats import ANA, BO, approve_all, pay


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
