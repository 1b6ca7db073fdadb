"""A held call that its agent has gone on without is withdrawn, and no other is."""

import asyncio

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from pydantic_ai.messages import ModelRequest, ToolReturnPart

from benchmarks.outside import on_langchain, on_pydantic_ai
from benchmarks.outside.script import User, prompt_for, use
from corridor import Call, tool, up_to
from tests.adapters.shop import FRAMEWORKS, approve_all, desk_on, pay, refund
from tests.adapters.test_langchain import THREAD, asking, by_hand, graph_with
from tests.adapters.test_saying_no import ANN, LARGE, TIP, WAYS, statuses

NEVER_MIND = prompt_for()


async def say(framework, desk, prompt, user=ANN):
    if framework != "pydantic_ai":
        return await desk.start(user, prompt)
    return await desk._run(user, desk._history(user)[:-1], user_prompt=prompt)  # it refuses an unanswered call


@pytest.mark.parametrize("sync", [False, True], ids=["async", "sync"])
@pytest.mark.parametrize("framework", FRAMEWORKS)
async def test_a_new_message_withdraws_the_held_call(framework, sync, app, ledger, tmp_path):
    desk = desk_on(framework, app, tmp_path, sync=sync)
    await desk.start(ANN, prompt_for(LARGE))
    [request] = await app.approvals(tenant="acme")
    assert not (await say(framework, desk, NEVER_MIND)).paused
    assert await app.approve(request.id, tenant="acme", by="finance") != "accepted"
    assert (await statuses(app), ledger.lines) == (["cancelled"], [])


@pytest.mark.parametrize("framework", FRAMEWORKS)
async def test_only_the_call_that_takes_its_place_is_paid(framework, app, ledger, tmp_path):
    desk = desk_on(framework, app, tmp_path)
    await desk.start(ANN, prompt_for(LARGE))
    await say(framework, desk, prompt_for(use("refund", charge="ch_2", cents=9000)))
    await approve_all(app)
    assert (await desk.resume(ANN)).told == ["refunded 9000"]
    assert (await statuses(app), ledger.lines) == (["cancelled", "done"], ["acme cus_1 ch_2 9000"])


@pytest.mark.parametrize("other", [User("chat-2"), User(tenant="globex")], ids=["conversation", "tenant"])
@pytest.mark.parametrize("framework", FRAMEWORKS)
async def test_a_message_elsewhere_withdraws_nothing(framework, other, app, tmp_path):
    desk = desk_on(framework, app, tmp_path)
    await desk.start(ANN, prompt_for(LARGE))
    await desk.start(other, prompt_for(LARGE))
    await say(framework, desk, NEVER_MIND, other)
    await approve_all(app)
    assert (await desk.resume(ANN)).told == ["refunded 14900"]


@pytest.mark.parametrize("framework", FRAMEWORKS)
async def test_a_write_in_doubt_stays_in_the_inbox(framework, app, tmp_path):
    desk = desk_on(framework, app, tmp_path)
    await desk.start(ANN, prompt_for(use("refund", charge="ch_lost", cents=900)))
    await say(framework, desk, NEVER_MIND)
    assert [request.kind for request in await app.approvals(tenant="acme")] == ["in_doubt"]


@pytest.mark.parametrize("formerly", [[], ["refund"]], ids=["undeclared", "declared"])
@pytest.mark.parametrize("way", WAYS)
async def test_a_no_after_a_rename_withdraws_the_call(way, formerly, app_on, ledger, tmp_path, monkeypatch):
    @tool.write(gates=[up_to(cents=5000)], formerly=formerly)
    async def pay_back(call: Call, charge: str, cents: int) -> None:
        pay(call, charge, cents)

    app, renamed = app_on(refund, deps=tmp_path), app_on(pay_back, deps=tmp_path)
    stop = await desk_on(way.split()[0], app, tmp_path).start(ANN, prompt_for(LARGE))
    monkeypatch.setattr(on_pydantic_ai, "next_calls", lambda *_: [])  # a change of tools comes as a prompt
    monkeypatch.setattr("corridor.adapters.langchain_threads._apps", set())  # as in a new process
    await WAYS[way](desk_on(way.split()[0], renamed, tmp_path), stop)
    assert await app.approvals(tenant="acme") == []
    assert (await statuses(app), ledger.lines) == (["cancelled"], [])


async def test_pydantic_ai_withdraws_a_call_that_the_history_answers(app, tmp_path):
    desk = desk_on("pydantic_ai", app, tmp_path)
    await desk.start(ANN, prompt_for(LARGE))
    closed = ModelRequest([ToolReturnPart("refund", "skipped", "no")])
    await desk._run(ANN, [*desk._history(ANN), closed], user_prompt=NEVER_MIND)
    assert await statuses(app) == ["cancelled"]


async def test_openai_agents_keeps_a_call_that_the_model_was_told_is_pending(app, tmp_path):
    desk = desk_on("openai_agents", app, tmp_path)
    await desk.start(ANN, prompt_for(LARGE))
    await desk.say_yes(ANN)
    await desk.start(ANN, NEVER_MIND)
    assert await statuses(app) == ["waiting"]


@pytest.mark.parametrize("node", [ToolNode, by_hand])
async def test_langgraph_withdraws_a_call_that_update_state_has_skipped(node, app):
    graph = graph_with(node(on_langchain.gated(app)))
    await graph.ainvoke(asking(LARGE), THREAD, context=ANN)
    await graph.aupdate_state(THREAD, {"messages": [HumanMessage(NEVER_MIND)]}, as_node="tools")
    await graph.ainvoke(None, THREAD, context=ANN)
    assert await statuses(app) == ["cancelled"]


async def test_langgraph_keeps_a_call_that_update_state_has_kept(app):
    graph = graph_with(ToolNode(on_langchain.gated(app)))
    await graph.ainvoke(asking([LARGE, TIP]), THREAD, context=ANN)
    await graph.aupdate_state(THREAD, {"messages": []}, as_node="model")
    await approve_all(app)
    assert on_langchain.stop_of(await graph.ainvoke(None, THREAD, context=ANN)).told == ["refunded 14900", "tipped"]


async def test_a_branch_beside_a_paused_subgraph_withdraws_nothing_and_a_new_message_does(app):
    async def beside(state):
        while not await app.runs(tenant="acme"):
            await asyncio.sleep(0.01)
        await create_agent(on_langchain.Scripted(), on_langchain.gated(app)).ainvoke(
            asking(*[use("look_up", charge="ch_1")] * 3)
        )

    graph = StateGraph(MessagesState, context_schema=User)
    graph.add_node("desk", create_agent(on_langchain.Scripted(), on_langchain.gated(app))).add_node(beside)
    graph = graph.add_edge(START, "desk").add_edge(START, "beside").compile(InMemorySaver())
    await graph.ainvoke(asking(LARGE), THREAD, context=ANN)
    assert len(await app.approvals(tenant="acme")) == 1
    await graph.ainvoke(asking(), THREAD, context=ANN)
    assert await app.approvals(tenant="acme") == []


async def test_a_graph_with_no_chat_model_withdraws_at_its_next_call(app):
    graph = StateGraph(MessagesState, context_schema=User).add_node(ToolNode(on_langchain.gated(app)))
    graph = graph.add_edge(START, "tools").compile(InMemorySaver())
    for call in (LARGE, TIP):
        await graph.ainvoke({"messages": [AIMessage("", tool_calls=[call])]}, THREAD, context=ANN)
    assert await statuses(app) == ["cancelled", "waiting"]


async def test_a_sync_graph_inside_a_running_loop_withdraws_too(app):
    graph = graph_with(ToolNode(on_langchain.gated(app)))
    graph.invoke(asking(LARGE), THREAD, context=ANN)
    graph.invoke(asking(), THREAD, context=ANN)
    assert await statuses(app) == ["cancelled"]
