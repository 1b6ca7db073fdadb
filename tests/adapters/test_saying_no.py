"""A "no" on the framework's side withdraws the held call, and the model is told if it came too late."""

import json

import pytest
from agents import Agent, Runner, RunState
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, interrupt
from pydantic_ai import DeferredToolResults, FunctionToolset

from benchmarks.outside import on_langchain, on_openai_agents, on_pydantic_ai
from benchmarks.outside.script import User, prompt_for, use
from corridor.adapters.openai_agents import release_decided
from tests.adapters.shop import approve_all, desk_on
from tests.adapters.test_langchain import THREAD, asking, by_hand, graph_with

ANN = User()
LARGE = use("refund", call_id="no", charge="ch_2", cents=14900)
TIP = use("tip", call_id="yes", cents=7000)


async def no_on_langchain(desk, stop):
    if len(stop.paused) == 1:
        return await desk._invoke(ANN, Command(resume={"type": "reject"}))
    file = str(desk._folder / "acme-cus_1-chat-1.checkpoints")
    async with on_langchain.AsyncSqliteSaver.from_conn_string(file) as saver:
        state = await desk._agent(saver).aget_state({"configurable": {"thread_id": ANN.conversation}})
    return await desk._invoke(ANN, Command(resume={state.interrupts[0].id: False}))


async def no_on_pydantic_ai(desk, stop):
    approvals = dict(zip(["no", "yes"], [False, True][: len(stop.paused)], strict=False))
    return await desk._run(ANN, desk._history(ANN), deferred_tool_results=DeferredToolResults(approvals=approvals))


async def no_on_openai_agents(desk, stop, *, release=False):
    state = await desk._state(ANN)
    state.reject(next(item for item in state.get_interruptions() if item.call_id == "no"))
    if release:
        await release_decided(state, ANN)
    return await desk._run(ANN, state)


WAYS = {
    "langchain": no_on_langchain,
    "pydantic_ai": no_on_pydantic_ai,
    "openai_agents": no_on_openai_agents,
    "openai_agents released": lambda desk, stop: no_on_openai_agents(desk, stop, release=True),
}


@pytest.fixture(params=WAYS)
def way(request):
    return request.param


@pytest.fixture
def desk(way, app, tmp_path):
    return desk_on(way.split()[0], app, tmp_path)


@pytest.fixture
def say_no(way, desk):
    """To the call whose id is "no", which is the first."""
    return lambda stop: WAYS[way](desk, stop)


async def statuses(app):
    await app.work(until_idle=True)
    return [run.status for run in reversed(await app.runs(tenant="acme"))]


@pytest.mark.parametrize("sync", [False, True], ids=["async", "sync"])
async def test_a_no_closes_the_request_for_good(way, sync, app, ledger, tmp_path):
    desk = desk_on(way.split()[0], app, tmp_path, sync=sync)
    stop = await desk.start(ANN, prompt_for(LARGE))
    [request] = await app.approvals(tenant="acme")
    [told] = (await WAYS[way](desk, stop)).told
    assert "too_late" not in told and await app.approvals(tenant="acme") == []
    assert await app.approve(request.id, tenant="acme", by="finance") != "accepted"
    assert (await statuses(app), ledger.lines) == (["cancelled"], [])


async def test_a_no_stops_a_call_that_is_approved_but_not_yet_sent(desk, say_no, app, ledger):
    stop = await desk.start(ANN, prompt_for(LARGE))
    await approve_all(app)
    await say_no(stop)
    assert (await statuses(app), ledger.lines) == (["cancelled"], [])


async def test_the_model_is_told_of_a_call_that_was_sent_before_the_no(desk, say_no, app, ledger):
    stop = await desk.start(ANN, prompt_for(LARGE))
    await approve_all(app)
    await app.work(until_idle=True)
    stop = await say_no(stop)
    assert "refunded 14900" in stop.told[0] and not any(stop.errors) and len(ledger.lines) == 1


async def test_a_write_in_doubt_stays_in_the_inbox_and_is_not_said_to_be_cancelled(desk, say_no, app):
    stop = await desk.start(ANN, prompt_for(use("refund", call_id="no", charge="ch_lost", cents=900)))
    [told] = (await say_no(stop)).told
    assert json.loads(told)["status"] == "in_doubt"
    assert [request.kind for request in await app.approvals(tenant="acme")] == ["in_doubt"]


async def test_a_no_takes_effect_while_another_call_keeps_the_agent_paused(desk, say_no, app, ledger):
    stop = await say_no(await desk.start(ANN, prompt_for([LARGE, TIP])))
    assert len(stop.paused) == 1
    assert [request.tool for request in await app.approvals(tenant="acme")] == ["tip"]
    await approve_all(app)
    assert "tipped" in (await desk.resume(ANN)).told
    assert ledger.lines == ["acme cus_1 tip 7000"]


async def test_an_equal_call_that_shares_the_held_run_is_told_that_it_was_cancelled(desk, say_no, app, ledger):
    twin = use("refund", call_id="yes", charge="ch_2", cents="14900")
    stop = await say_no(await desk.start(ANN, prompt_for([LARGE, twin])))
    stop = await desk.resume(ANN) if stop.paused else stop
    assert len(stop.told) == 2 and any("cancelled" in told for told in stop.told)
    assert (await statuses(app), ledger.lines) == (["cancelled"], [])


async def test_a_no_reaches_the_run_that_its_call_attached_to(desk, say_no, app, ledger):
    await app.call("refund", LARGE["args"], tenant="acme", context={"customer": "cus_1"}, session=ANN.conversation)
    await say_no(await desk.start(ANN, prompt_for(LARGE)))
    assert (await statuses(app), ledger.lines) == (["cancelled"], [])


async def test_a_later_equal_call_is_asked_about_afresh(desk, say_no, app, ledger):
    assert (await say_no(await desk.start(ANN, prompt_for(LARGE, LARGE | {"id": "again"})))).paused
    await approve_all(app)
    assert (await desk.resume(ANN)).told[-1] == "refunded 14900"
    assert len(ledger.lines) == 1


async def test_pydantic_ai_withdraws_a_call_of_a_prefixed_toolset(app):
    agent = on_pydantic_ai.agent_with([], toolsets=[FunctionToolset(on_pydantic_ai.gated(app)).prefixed("shop")])
    result = await agent.run(prompt_for(LARGE | {"name": "shop_refund"}), deps=ANN)
    no = DeferredToolResults(approvals={"no": False})
    await agent.run(message_history=result.all_messages(), deferred_tool_results=no, deps=ANN)
    assert await statuses(app) == ["cancelled"]


@pytest.mark.parametrize("release", [False, True])
async def test_openai_agents_always_reject_withdraws_every_held_call_of_the_tool(release, app, tmp_path):
    desk = desk_on("openai_agents", app, tmp_path)
    await desk.start(ANN, prompt_for([LARGE, use("refund", charge="ch_3", cents=9000)]))
    await approve_all(app)
    state = await desk._state(ANN)
    state.reject(state.get_interruptions()[0], always_reject=True)
    if release:
        await release_decided(state, ANN)
    await desk._run(ANN, state)
    assert await statuses(app) == ["cancelled", "cancelled"]


@pytest.mark.parametrize("release", [False, True])
async def test_openai_agents_withdraws_a_call_of_an_agent_that_is_a_tool(release, app):
    inner = Agent("desk", model=on_openai_agents.Scripted(), tools=on_openai_agents.gated(app))
    agent = Agent("manager", model=on_openai_agents.Scripted(), tools=[inner.as_tool("delegate", "Pass it on.")])
    result = await Runner.run(agent, prompt_for(use("delegate", input=prompt_for(LARGE))), context=ANN)
    await approve_all(app)
    saved = result.to_state().to_string(context_serializer=vars)
    state = await RunState.from_string(agent, saved, context_override=ANN)
    state.reject(state.get_interruptions()[0])
    if release:
        await release_decided(state, ANN)
    assert not (await Runner.run(agent, state)).interruptions
    assert await statuses(app) == ["cancelled"]


NOS = [False, "No", "reject", {"approved": False}, {"decisions": [{"type": "reject", "message": "Keep it"}]}]


@pytest.mark.parametrize("no", NOS, ids=str)
async def test_langgraph_knows_a_no_after_an_early_yes(no, app):
    graph = graph_with(ToolNode(on_langchain.gated(app)))
    await graph.ainvoke(asking(LARGE), THREAD, context=ANN)
    assert "__interrupt__" in await graph.ainvoke(Command(resume={"approved": True}), THREAD, context=ANN)
    assert on_langchain.stop_of(await graph.ainvoke(Command(resume=no), THREAD, context=ANN)).errors == [True]
    assert await statuses(app) == ["cancelled"]


async def test_a_tool_node_pauses_once_so_its_no_is_for_all_of_its_held_calls(app):
    graph = graph_with(ToolNode(on_langchain.gated(app)))
    await graph.ainvoke(asking([LARGE, TIP]), THREAD, context=ANN)
    await graph.ainvoke(Command(resume=False), THREAD, context=ANN)
    assert await statuses(app) == ["cancelled", "cancelled"]


async def test_a_no_is_not_taken_for_the_next_call_of_its_node(app, ledger):
    graph = graph_with(by_hand(on_langchain.gated(app)))
    [pause] = (await graph.ainvoke(asking([LARGE, TIP]), THREAD, context=ANN))["__interrupt__"]
    assert "__interrupt__" in await graph.ainvoke(Command(resume={pause.id: False}), THREAD, context=ANN)
    await approve_all(app)
    assert on_langchain.stop_of(await graph.ainvoke(None, THREAD, context=ANN)).errors == [True, False]
    assert ledger.lines == ["acme cus_1 tip 7000"]


async def test_a_no_to_the_nodes_own_question_withdraws_nothing(app):
    async def node(state):
        interrupt("Send a receipt?")
        return await by_hand(on_langchain.gated(app))(state)

    graph = graph_with(node)
    await graph.ainvoke(asking(LARGE), THREAD, context=ANN)
    await graph.ainvoke(Command(resume=False), THREAD, context=ANN)
    await approve_all(app)
    state = await graph.ainvoke(Command(resume=True), THREAD, context=ANN)  # with None, LangGraph repeats the no
    assert on_langchain.stop_of(state).told == ["refunded 14900"]
