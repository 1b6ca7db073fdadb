"""A Pydantic AI agent, whose messages are saved as JSON between runs."""

import asyncio
from pathlib import Path
from typing import Any

from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, ModelMessagesTypeAdapter
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from benchmarks.outside.script import Stop, User, next_calls
from corridor.adapters.pydantic_ai import corridor_tools


def _latest(messages: list[Any]) -> tuple[str, list[Any]]:
    parts = [part for message in messages for part in message.parts]
    at = max(i for i, part in enumerate(parts) if part.part_kind == "user-prompt")
    return parts[at].content, [part for part in parts[at:] if part.part_kind in ("tool-return", "retry-prompt")]


async def _respond(messages: list[Any], _: object) -> ModelResponse:
    prompt, results = _latest(messages)
    calls = [ToolCallPart(call["name"], call["args"], call["id"]) for call in next_calls(prompt, len(results))]
    return ModelResponse(calls or [TextPart("Done.")])


def agent_with(tools: list[Any], **options: Any) -> Agent[User, Any]:
    outputs = [str, DeferredToolRequests]
    return Agent(FunctionModel(_respond), name="desk", tools=tools, deps_type=User, output_type=outputs, **options)


def gated(app: Any) -> list[Any]:
    return corridor_tools(app, tenant=lambda run: run.deps.tenant, context=lambda run: {"customer": run.deps.customer})


class Desk:
    def __init__(self, tools: list[Any], folder: Path, *, sync: bool = False) -> None:
        self._agent = agent_with(tools)
        self._folder = folder
        self._sync = sync

    async def start(self, user: User, prompt: str) -> Stop:
        return await self._run(user, self._history(user), user_prompt=prompt)

    async def resume(self, user: User, decision: Any = True) -> Stop:
        history = self._history(user)
        last = max(i for i, message in enumerate(history) if isinstance(message, ModelResponse))
        answered = {part.tool_call_id for message in history[last + 1 :] for part in message.parts}
        open_calls = [call.tool_call_id for call in history[last].tool_calls if call.tool_call_id not in answered]
        results = DeferredToolResults(approvals=dict.fromkeys(open_calls, decision))
        return await self._run(user, history, deferred_tool_results=results)

    say_yes = resume  # it has no other way to carry on
    recover = start  # a run that was killed saved nothing

    def _file(self, user: User) -> Path:
        return self._folder / f"{user.tenant}-{user.customer}-{user.conversation}.messages"

    def _history(self, user: User) -> list[Any]:
        file = self._file(user)
        return ModelMessagesTypeAdapter.validate_json(file.read_bytes()) if file.exists() else []

    async def _run(self, user: User, history: list[Any], **options: Any) -> Stop:
        options |= {"deps": user, "conversation_id": user.conversation, "message_history": history}
        if self._sync:
            result = await asyncio.to_thread(self._run_sync, options)
        else:
            result = await self._agent.run(**options)
        self._file(user).write_bytes(result.all_messages_json())
        if isinstance(result.output, DeferredToolRequests):
            return Stop(paused=[result.output.metadata.get(call.tool_call_id) for call in result.output.approvals])
        results = _latest(result.all_messages())[1]
        errors = [getattr(part, "outcome", "failed") != "success" for part in results]
        return Stop(told=[str(part.content) for part in results], errors=errors)

    def _run_sync(self, options: dict[str, Any]) -> Any:
        with asyncio.Runner():  # it closes the loop that `run_sync` would leave open in this thread
            return self._agent.run_sync(**options)
