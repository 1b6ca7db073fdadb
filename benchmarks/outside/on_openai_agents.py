"""An agent on the OpenAI Agents SDK, with its SQLite session, and its `RunState` saved at each pause."""

import asyncio
import contextlib
import dataclasses
import json
from pathlib import Path
from typing import Any

from agents import Agent, Model, ModelResponse, RunConfig, Runner, RunState, SQLiteSession, Usage
from agents.testing import assistant_message, function_call

from benchmarks.outside.script import Stop, User, next_calls
from corridor.adapters.openai_agents import corridor_tools, release_decided


def _latest(items: list[Any]) -> tuple[str, list[str]]:
    at = max(i for i, item in enumerate(items) if item.get("role") == "user")
    return items[at]["content"], [item["output"] for item in items[at:] if item.get("type") == "function_call_output"]


class Scripted(Model):
    async def get_response(self, system_instructions: Any, input: Any, *args: Any, **options: Any) -> ModelResponse:
        prompt, results = _latest(input)
        calls = [function_call(c["name"], c["args"], call_id=c["id"]) for c in next_calls(prompt, len(results))]
        return ModelResponse(calls or [assistant_message(json.dumps(results))], Usage(requests=1), None)

    def stream_response(self, *args: Any, **options: Any) -> Any:
        raise NotImplementedError


def gated(app: Any) -> list[Any]:
    return corridor_tools(
        app,
        tenant=lambda run: run.context.tenant,
        context=lambda run: {"customer": run.context.customer},
        session=lambda run: run.context.conversation,
    )


class Desk:
    def __init__(self, tools: list[Any], folder: Path, *, sync: bool = False) -> None:
        self._agent = Agent("desk", model=Scripted(), tools=tools)
        self._folder = folder
        self._sync = sync

    async def start(self, user: User, prompt: str) -> Stop:
        return await self._run(user, prompt, context=user)

    async def resume(self, user: User) -> Stop:
        state = await self._state(user)
        await release_decided(state, user)
        return await self._run(user, state)

    async def say_yes(self, user: User) -> Stop:
        state = await self._state(user)
        for item in state.get_interruptions():
            state.approve(item)
        return await self._run(user, state)

    recover = start  # it has a state to save only at a pause

    def _file(self, user: User, kind: str) -> Path:
        return self._folder / f"{user.tenant}-{user.customer}-{user.conversation}.{kind}"

    async def _state(self, user: User) -> RunState[Any, Any]:
        return await RunState.from_string(self._agent, self._file(user, "state").read_text(), context_override=user)

    async def _run(self, user: User, input: Any, **options: Any) -> Stop:
        with contextlib.closing(SQLiteSession(user.conversation, self._file(user, "session"))) as session:
            options |= {"session": session, "run_config": RunConfig(tracing_disabled=True)}
            if self._sync:
                result = await asyncio.to_thread(self._run_sync, input, options)
            else:
                result = await Runner.run(self._agent, input, **options)
        if result.interruptions:
            self._file(user, "state").write_text(result.to_state().to_string(context_serializer=dataclasses.asdict))
            return Stop(paused=list(result.interruptions))
        return Stop(told=json.loads(result.final_output))

    def _run_sync(self, input: Any, options: dict[str, Any]) -> Any:
        with asyncio.Runner():  # it closes the loop that `run_sync` would leave open in this thread
            return Runner.run_sync(self._agent, input, **options)
