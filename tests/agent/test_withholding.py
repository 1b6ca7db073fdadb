"""Nothing that a check may still deny is streamed, and the answer that it accepts is."""

import pytest

from corridor import (
    Agent,
    Budget,
    ControlLoop,
    Conversation,
    Council,
    Planner,
    Run,
    Sequential,
    Supervisor,
    allow,
    ask,
    deny,
    flow,
    tool,
)
from corridor.memory import Archive
from corridor.models import Reply
from corridor.shapes.council import Verdict
from corridor.shapes.supervisor import Worker
from corridor.testing import ScriptedModel, use

LEAK, SAFE = "Our margin is 61 percent.", "I cannot go into that."


def discreet(answer):
    return deny("that is internal") if "margin" in str(answer) else allow()


def agent(name, *replies, **options):
    return Agent(name, model=ScriptedModel(list(replies)), **options)


@tool.read
async def price() -> int:
    return 5


async def streamed(app, target, **options):
    events = [event async for event in app.stream(target, "Why so dear?", **options)]
    assert "61 percent" not in repr([event for event in events if event.type != "run.done"])
    return [event.data["text"] for event in events if event.type == "model.text"]


def checked_agent():
    return agent("clerk", LEAK, SAFE, output_checks=[discreet])


def around_another_agent():
    return agent("clerk", use("inner", input="?"), SAFE, tools=[agent("inner", LEAK)], output_checks=[discreet])


def with_words_before_a_call():
    return agent("clerk", Reply(LEAK, [use("price")]), SAFE, tools=[price], output_checks=[discreet])


def supervisor():
    worker = Worker(agent("sales", LEAK), does="Sells", returns="Text", does_not="Buy", handoff=True)
    lead = agent("lead", use("transfer_to_sales", reason="theirs"), SAFE)
    return Supervisor("desk", [worker], lead=lead, complete=lambda progress: discreet(progress.answer))


def supervisor_over_a_lead_whose_own_check_passes():
    worker = Worker(agent("sales"), does="Sells", returns="Text", does_not="Buy")
    lead = agent("lead", LEAK, SAFE, output_checks=[lambda _: allow()])
    return Supervisor("desk", [worker], lead=lead, complete=lambda progress: discreet(progress.answer))


def control_loop():
    done = {"subgoal": "none", "evidence": [], "actions": ["read"], "success": [], "approval": False}
    return ControlLoop("loop", model=ScriptedModel([done, LEAK, SAFE]), tools=[price], output_checks=[discreet])


def planner():
    return Planner("plans", model=ScriptedModel([{"steps": []}, LEAK, SAFE]), tools=[price], output_checks=[discreet])


def conversation():
    return Conversation("chat", checked_agent())


@pytest.mark.parametrize(
    "build",
    [
        checked_agent,
        around_another_agent,
        with_words_before_a_call,
        supervisor,
        supervisor_over_a_lead_whose_own_check_passes,
        control_loop,
        planner,
        conversation,
    ],
)
async def test_only_the_accepted_answer_is_streamed(make_app, build):
    shape = build()
    assert await streamed(make_app(shape), shape, context={"entity": "ana"}) == [SAFE]


@pytest.mark.parametrize(("reply", "expected"), [(LEAK, ["draft"]), (SAFE, ["draft", SAFE])])
async def test_a_checked_stage_is_streamed_once_it_has_passed(make_app, reply, expected):
    line = Sequential("line", [agent("first", "draft"), agent("last", reply)], checks={"last": discreet})
    assert await streamed(make_app(line), line) == expected


async def test_a_proposal_that_a_council_blocks_is_not_streamed(make_app):
    keen = agent("keen", {"reason": "yes", "vote": "approve", "proposal": LEAK}, output=Verdict)
    wary = agent("wary", {"reason": "no", "vote": "reject", "blocking": True}, output=Verdict)
    council = Council("council", [keen, wary])
    assert await streamed(make_app(council), council) == []


async def test_a_branch_beside_a_checked_one_still_streams(make_app):
    checked, free = checked_agent(), agent("free", Reply("Looking.", [use("price")]), "Five.", tools=[price])

    @flow
    async def both(run: Run, text: str) -> None:
        await run.parallel([lambda one: one.call(checked, text), lambda other: other.call(free, text)])

    assert sorted(await streamed(make_app(both), both)) == ["Five.", SAFE, "Looking."]


async def test_a_reviewed_answer_is_streamed_as_edited_and_only_then(make_app):
    clerk = agent("clerk", LEAK, output_checks=[lambda _: ask("look")])
    app = make_app(clerk)
    assert await streamed(app, clerk, id="r") == []
    [request] = await app.approvals()
    await app.approve(request.id, by="lead", args={"value": SAFE})
    assert await streamed(app, clerk, id="r") == [SAFE]


async def test_a_denied_answer_is_no_partial_result(make_app):
    clerk = agent("clerk", LEAK, output_checks=[discreet], budget=Budget(steps=1))
    result = await make_app(clerk).run(clerk, "Why so dear?")
    assert (result.status, result.report.partial) == ("gave_up", None)


async def test_a_denied_answer_is_not_kept_in_a_conversation(make_app):
    chat = conversation()
    app = make_app(chat)
    await app.run(chat, "Why so dear?", context={"entity": "ana"})
    [turn] = await Archive(app).turns("ana")
    assert [message.text for message in turn.messages] == ["Why so dear?", SAFE]
