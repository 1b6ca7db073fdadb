"""LangGraph, and LangChain's agent on it with DeltaChannel: their quickest settings that commit every step."""

# No `from __future__ import annotations`: LangGraph reads the annotations of local classes.
import operator
from typing import Annotated, Any, TypedDict

import aiosqlite
from langchain.agents import AgentState, create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import tool
from langgraph.channels import DeltaChannel
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.message import _messages_delta_reducer
from langgraph.types import Command, Send

from benchmarks.speed.work import DONE, DURABLE, PAUSED, Bench, Conversation, Job


async def _saver(bench: Bench) -> Any:
    """The sync saver is the quicker, but cannot overlap runs."""
    if not bench.overlapping:
        return SqliteSaver(bench.connect())
    db = await bench.cleanup.enter_async_context(aiosqlite.connect(bench.file))
    await db.executescript(DURABLE)
    return AsyncSqliteSaver(db)


async def _invoke(bench: Bench, graph: Any, run: str, value: Any) -> Any:
    config = {"configurable": {"thread_id": run}, "recursion_limit": 1_000_000}
    if bench.overlapping:
        return await graph.ainvoke(value, config, durability="sync")
    return graph.invoke(value, config, durability="sync")


class Counting(TypedDict):
    size: int
    count: Annotated[int, operator.add]


async def _job(bench: Bench, builder: Any) -> Job:
    graph = builder.compile(checkpointer=await _saver(bench))

    async def job(run: str, size: int) -> int:
        return (await _invoke(bench, graph, run, {"size": size, "count": 0}))["count"]

    return job


async def nodes(bench: Bench) -> Job:
    builder = StateGraph(Counting).add_node("add", lambda state: {"count": 1}).add_edge(START, "add")
    return await _job(bench, builder.add_conditional_edges("add", lambda s: "add" if s["count"] < s["size"] else END))


async def fan_out(bench: Bench) -> Job:
    builder = StateGraph(Counting).add_node("add", lambda number: {"count": 1})
    return await _job(bench, builder.add_conditional_edges(START, lambda s: [Send("add", n) for n in range(s["size"])]))


class DeltaState(AgentState):
    messages: Annotated[list, DeltaChannel(_messages_delta_reducer)]


def _seen(messages: list[Any]) -> tuple[int, str | None]:
    return len(messages), messages[-1].content if messages[-1].type == "tool" else None


def _reply(call: tuple[str, int] | None) -> ChatResult:
    calls = [{"name": call[0], "args": {"i": call[1]}, "id": f"call_{call[1]}"}] if call else []
    return ChatResult(generations=[ChatGeneration(message=AIMessage("" if call else DONE, tool_calls=calls))])


async def agent(bench: Bench) -> Conversation:
    script = bench.script

    class Scripted(BaseChatModel):
        @property
        def _llm_type(self) -> str:
            return "scripted"

        def bind_tools(self, tools: Any, **options: Any) -> Any:
            return self

        def _generate(self, messages: list[Any], *args: Any, **options: Any) -> ChatResult:
            return _reply(script.decide(*_seen(messages)))

        async def _agenerate(self, messages: list[Any], *args: Any, **options: Any) -> ChatResult:
            return _reply(await script.think(*_seen(messages)))

    def page(i: int) -> str:
        """Get page i."""
        return script.page(i)

    async def page_async(i: int) -> str:
        """Get page i."""
        return script.page(i)

    graph = create_agent(
        Scripted(),
        [tool(name)(page_async if bench.overlapping else page) for name in ("fetch", "deploy")],
        middleware=[HumanInTheLoopMiddleware({"deploy": True})] if script.approval else [],
        state_schema=DeltaState,
        checkpointer=await _saver(bench),
    )

    async def send(run: str, value: Any) -> str:
        state = await _invoke(bench, graph, run, value)
        return PAUSED if "__interrupt__" in state else state["messages"][-1].content

    return Conversation(
        lambda run: send(run, {"messages": [{"role": "user", "content": "go"}]}),
        lambda run: send(run, Command(resume={"decisions": [{"type": "approve"}]})),
    )
