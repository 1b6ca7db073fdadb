"""LangChain's `create_agent`, with LangGraph's SQLite checkpointer and its most durable mode."""

import asyncio
from pathlib import Path
from typing import Any

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.types import Command

from benchmarks.outside.script import Stop, User, next_calls
from corridor.adapters.langchain import corridor_tools


def _latest(messages: list[Any]) -> tuple[str, list[ToolMessage]]:
    at = max(i for i, message in enumerate(messages) if isinstance(message, HumanMessage))
    return messages[at].content, [message for message in messages[at:] if isinstance(message, ToolMessage)]


class Scripted(BaseChatModel):
    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Any, **options: Any) -> "Scripted":
        return self

    def _generate(self, messages: list[Any], *args: Any, **options: Any) -> ChatResult:
        prompt, results = _latest(messages)
        calls = next_calls(prompt, len(results))
        return ChatResult(generations=[ChatGeneration(message=AIMessage("" if calls else "Done.", tool_calls=calls))])


def stop_of(state: dict[str, Any]) -> Stop:
    if "__interrupt__" in state:
        return Stop(paused=[each.value for each in state["__interrupt__"]])
    results = _latest(state["messages"])[1]
    return Stop(told=[each.text for each in results], errors=[each.status == "error" for each in results])


def gated(app: Any) -> list[Any]:
    return corridor_tools(
        app, tenant=lambda run: run.context.tenant, context=lambda run: {"customer": run.context.customer}
    )


class Desk:
    def __init__(self, tools: list[Any], folder: Path, *, sync: bool = False) -> None:
        self._tools = tools
        self._folder = folder
        self._sync = sync

    async def start(self, user: User, prompt: str) -> Stop:
        return await self._invoke(user, {"messages": [HumanMessage(prompt)]})

    async def resume(self, user: User) -> Stop:
        return await self._invoke(user, None)

    async def say_yes(self, user: User) -> Stop:
        return await self._invoke(user, Command(resume=True))

    async def recover(self, user: User, prompt: str) -> Stop:
        return await self.resume(user)

    async def _invoke(self, user: User, input: Any) -> Stop:
        file = str(self._folder / f"{user.tenant}-{user.customer}-{user.conversation}.checkpoints")
        options = {"config": {"configurable": {"thread_id": user.conversation}}, "context": user, "durability": "sync"}
        if self._sync:
            with SqliteSaver.from_conn_string(file) as saver:
                return stop_of(await asyncio.to_thread(self._agent(saver).invoke, input, **options))
        async with AsyncSqliteSaver.from_conn_string(file) as saver:
            return stop_of(await self._agent(saver).ainvoke(input, **options))

    def _agent(self, saver: Any) -> Any:
        return create_agent(Scripted(), self._tools, context_schema=User, checkpointer=saver)
