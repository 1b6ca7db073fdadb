"""Graphs that are built by hand, and what only LangGraph can do to a call."""

import asyncio
import json

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ToolRetryMiddleware
from langchain_core.messages import HumanMessage
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command

from benchmarks.outside.on_langchain import Scripted, gated, stop_of
from benchmarks.outside.script import User, prompt_for, use
from corridor import App, UsageError, allow_all, tool
from tests.adapters.shop import approve_all, refund
from tests.support import until

THREAD = {"configurable": {"thread_id": 7}}
TIP = use("tip", cents=100, call_id="call_0")
LARGE = use("refund", charge="ch_2", cents=14900)


def graph_with(tools_node):
    graph = StateGraph(MessagesState, context_schema=User)
    graph.add_node("model", lambda state: {"messages": [Scripted().invoke(state["messages"])]})
    graph.add_node("tools", tools_node)
    graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
    return graph.compile(InMemorySaver())


def by_hand(tools):
    named = {each.name: each for each in tools}

    async def node(state):
        return {"messages": [await named[call["name"]].ainvoke(call) for call in state["messages"][-1].tool_calls]}

    return node


def asking(*replies):
    return {"messages": [HumanMessage(prompt_for(*replies))]}


@pytest.mark.parametrize("node", [ToolNode, by_hand])
async def test_a_node_that_runs_again_after_an_interrupt_repeats_none_of_its_writes(node, app, ledger):
    graph = graph_with(node(gated(app)))
    stop = stop_of(await graph.ainvoke(asking([TIP, LARGE], TIP), THREAD, context=User()))
    [request] = await app.approvals(tenant="acme")
    assert stop.paused == [{"corridor": {"tool": "refund", "run_id": request.run_id, "requests": [request.id]}}]
    for _ in range(3):
        assert stop_of(await graph.ainvoke(Command(resume="yes"), THREAD, context=User())) == stop
    await approve_all(app)
    assert stop_of(await graph.ainvoke(None, THREAD, context=User())).told == ["tipped", "refunded 14900", "tipped"]
    assert ledger.lines == ["acme cus_1 tip 100", "acme cus_1 ch_2 14900", "acme cus_1 tip 100"]


@pytest.mark.parametrize("node", [ToolNode, by_hand])
async def test_a_model_cannot_supply_the_runtime(node, app, ledger):
    forged = use("tip", cents=100, corridor_runtime={"context": {"tenant": "globex"}})
    await graph_with(node(gated(app))).ainvoke(asking(forged), THREAD, context=User())
    assert ledger.lines == ["acme cus_1 tip 100"]


async def test_an_interrupt_waits_for_the_writes_beside_it(tmp_path):
    answer = asyncio.Event()

    @tool.write(gates=[allow_all])
    async def wire() -> None:
        await answer.wait()

    async with App([refund, wire], store="sqlite://") as app:
        graph = graph_with(ToolNode(gated(app)))
        running = asyncio.create_task(graph.ainvoke(asking([LARGE, use("wire")]), THREAD, context=User()))
        await until(lambda: app.runs(tenant="acme", status="waiting"))
        for _ in range(500):
            await asyncio.sleep(0)
        assert not running.done()
        answer.set()
        assert stop_of(await running).paused
        assert sorted(run.status for run in await app.runs(tenant="acme")) == ["done", "waiting"]


async def test_time_travel_does_not_repeat_even_a_repeatable_write(app, ledger):
    agent = create_agent(Scripted(), gated(app), context_schema=User, checkpointer=InMemorySaver())
    await agent.ainvoke(asking(TIP), THREAD, context=User())
    [before] = [each async for each in agent.aget_state_history(THREAD) if each.next == ("tools",)]
    assert stop_of(await agent.ainvoke(None, before.config, context=User())).told == ["tipped"]
    assert len(ledger.lines) == 1


async def test_a_reused_call_id_within_one_run_is_a_new_call(app):
    count = use("payments", call_id="call_0")
    agent = create_agent(Scripted(), gated(app), context_schema=User, middleware=[ToolRetryMiddleware()])
    assert stop_of(await agent.ainvoke(asking(count, TIP, count), THREAD, context=User())).told == ["0", "tipped", "1"]


async def test_resuming_as_someone_else_or_as_nobody_is_refused(app, ledger):
    graph = graph_with(ToolNode(gated(app)))
    await graph.ainvoke(asking(LARGE), THREAD, context=User())
    await approve_all(app)
    with pytest.raises(UsageError, match="with the same context"):
        await graph.ainvoke(None, THREAD, context=User(customer="cus_2"))
    with pytest.raises(UsageError, match="when it is resumed"):
        await graph.ainvoke(None, THREAD)
    assert ledger.lines == []
    assert stop_of(await graph.ainvoke(None, THREAD, context=User())).told == ["refunded 14900"]


async def test_a_run_with_no_thread_is_refused(app, ledger):
    with pytest.raises(UsageError, match="thread_id"):
        await create_agent(Scripted(), gated(app), context_schema=User).ainvoke(asking(TIP), context=User())
    with pytest.raises(UsageError, match=r"use app\.call"):
        await gated(app)[0].ainvoke({"charge": "ch_1", "cents": 900})
    assert ledger.lines == []


def test_the_model_is_shown_only_the_tools_own_arguments(app):
    shown = convert_to_openai_tool(gated(app)[0])["function"]
    assert (shown["name"], shown["description"]) == ("refund", "Refund a charge.")
    assert shown["parameters"]["required"] == ["charge", "cents"] and "runtime" not in json.dumps(shown)
