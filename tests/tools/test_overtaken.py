"""Freeze, unfreeze, freeze: the third call equals the first, and the card is not frozen."""

import pytest

from corridor import Agent, Conversation, ToolError, allow_all, tool
from corridor.models.messages import ToolResult
from corridor.records import erase
from corridor.testing import ScriptedModel, use


def card(sent):
    @tool.write(gates=[allow_all])
    async def set_card(frozen: bool) -> bool:
        sent.append(frozen)
        return frozen

    return set_card


async def test_a_conversation_asks_a_person_before_it_sets_a_state_back(make_app):
    def reply(prompt):
        last = prompt.messages[-1]
        return last.text if isinstance(last, ToolResult) else use("set_card", frozen=last.text == "freeze")

    sent = []
    chat = Conversation("chat", Agent("a", model=ScriptedModel(reply), tools=[card(sent)]), entity="customer")
    app = make_app(chat)
    turns = [await app.run(chat, said, context={"customer": 7}) for said in ("freeze", "freeze", "thaw", "freeze")]
    assert ([turn.status for turn in turns], sent) == (["done", "done", "done", "waiting"], [True, False])
    await app.approve((await app.approvals())[0].id, by="support")
    await app.resume(turns[-1].id)
    assert "already_done" in (await app.run(chat, "freeze", context={"customer": 7})).output
    assert sent == [True, False, True]


async def test_a_session_says_that_another_call_came_later(app_on):
    set_card = card(sent := [])
    app = app_on(set_card)
    told = [await app.call(set_card, {"frozen": each}, session="s") for each in (True, True, False, True, False)]
    assert ["came later" in each.for_model() for each in told] == [False, False, False, True, False]
    assert sent == [True, False]


async def test_no_number_of_repeats_and_failures_hides_the_later_call(app_on):
    @tool.write(gates=[allow_all])
    async def set_plan(plan: str) -> str:
        if plan not in ("pro", "free"):
            raise ToolError("there is no such plan")
        return plan

    app = app_on(set_plan)

    async def is_told_of_a_later_call():
        return "came later" in (await app.call(set_plan, {"plan": "pro"}, session="s")).for_model()

    for plan in ("pro", "gold"):
        await app.call(set_plan, {"plan": plan}, session="s")
    assert not await is_told_of_a_later_call()
    for plan in ["free"] * 25 + ["gold"] * 25:
        await app.call(set_plan, {"plan": plan}, session="s")
    assert await is_told_of_a_later_call()


async def test_a_repeat_is_answered_when_the_later_call_has_been_erased(app_on):
    set_card = card(sent := [])
    app = app_on(set_card)
    await app.call(set_card, {"frozen": True}, session="s")
    later = await app.call(set_card, {"frozen": False}, session="s")
    await erase(app, tenant="default", by="privacy", run=later.id)
    assert (await app.call(set_card, {"frozen": True}, session="s")).code == "already_done"
    assert sent == [True, False]


@tool.write(gates=[allow_all])
async def freeze(card: str, why: str) -> str:
    return "frozen"


@tool.write(gates=[allow_all])
async def unfreeze(card: str) -> str:
    return "open"


@tool.write(gates=[allow_all])
async def log(card: str, text: str) -> None:
    pass


@tool.write(gates=[allow_all])
async def thank() -> None:
    pass


@tool.write(gates=[allow_all], notice=True)
async def receipt(card: str) -> None:
    pass


TOOLS = {each.name: each for each in (freeze, unfreeze, log, thank, receipt)}
FREEZE = "freeze", {"card": "c1", "why": "lost"}
between = pytest.mark.parametrize(
    ("other", "may_reverse"),
    [
        (("unfreeze", {"card": "c1"}), True),
        (("unfreeze", {"card": "c2"}), False),
        (("log", {"card": "c1", "text": "frozen"}), False),
        (("thank", {}), False),
        (("receipt", {"card": "c1"}), False),
    ],
)


@between
async def test_a_model_is_told_of_another_tool_that_came_between(make_app, other, may_reverse):
    async def last_told(*calls):
        script = [*(use(name, **args) for name, args in calls), lambda prompt: prompt.messages[-1].text]
        agent = Agent("a", model=ScriptedModel(script), tools=[*TOOLS.values()])
        return (await make_app(agent).run(agent, "go")).output

    told, unchanged = await last_told(FREEZE, other, FREEZE), await last_told(other, FREEZE, FREEZE)
    assert ("already_done" in told, "unfreeze(card=c1) came later" in told) == (True, may_reverse)
    assert "came later" not in unchanged


@between
async def test_a_session_is_told_of_another_tool_that_came_between(app_on, other, may_reverse):
    app = app_on(*TOOLS.values())
    told = [await app.call(TOOLS[name], args, session="s") for name, args in (FREEZE, other, FREEZE)][-1]
    assert (told.code, "unfreeze came later" in told.for_model()) == ("already_done", may_reverse)


@between
async def test_a_conversation_asks_after_another_tool_came_between(make_app, other, may_reverse):
    def reply(prompt):
        last = prompt.messages[-1]
        name, args = FREEZE if last.text == "freeze" else other
        return last.text if isinstance(last, ToolResult) else use(name, **args)

    chat = Conversation("chat", Agent("a", model=ScriptedModel(reply), tools=[*TOOLS.values()]), entity="customer")
    app = make_app(chat)
    turns = [await app.run(chat, said, context={"customer": 7}) for said in ("freeze", "other", "freeze")]
    assert turns[-1].status == ("waiting" if may_reverse else "done")
    assert ["A call to unfreeze came after" in each.reason for each in await app.approvals()] == [True] * may_reverse


async def test_a_call_earlier_in_the_same_reply_has_come_between(make_app):
    def reply(prompt):
        last = prompt.messages[-1]
        calls = [use("set_card", frozen=word == "freeze") for word in last.text.split()]
        return last.text if isinstance(last, ToolResult) else calls

    chat = Conversation("chat", Agent("a", model=ScriptedModel(reply), tools=[card([])]), entity="customer")
    app = make_app(chat)
    turns = [await app.run(chat, said, context={"customer": 7}) for said in ("freeze", "thaw freeze")]
    assert [turn.status for turn in turns] == ["done", "waiting"]

    on, off = use("set_card", frozen=True), use("set_card", frozen=False)
    agent = Agent("b", model=ScriptedModel([on, [off, on], lambda prompt: prompt.messages[-1].text]), tools=[card([])])
    assert "set_card(frozen=false) came later" in (await make_app(agent).run(agent, "go")).output


async def test_of_many_later_calls_the_most_like_it_is_named(make_app):
    calls = [("c1", "lost"), ("c1", "found"), ("c2", "stolen"), ("c3", "stolen"), ("c1", "lost")]
    script = [*(use("freeze", card=card, why=why) for card, why in calls), lambda prompt: prompt.messages[-1].text]
    agent = Agent("a", model=ScriptedModel(script), tools=[freeze])
    assert "freeze(card=c1, why=found) came later" in (await make_app(agent).run(agent, "go")).output
