"""A model that follows a script."""

from __future__ import annotations

import asyncio
import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from corridor.errors import ModelError
from corridor.models.base import Model, OnText
from corridor.models.estimate import message_tokens, prompt_tokens
from corridor.models.messages import Prompt, Reply, Tokens, ToolCall
from corridor.values.packing import as_text

Line: TypeAlias = Any


def use(tool: str, /, **arguments: Any) -> ToolCall:
    """A scripted call to a tool."""
    return ToolCall(getattr(tool, "name", tool), arguments)


class ScriptedModel(Model):
    """A conversation's nth turn gets the nth reply, in any process: the turn is read from the conversation itself.

    A reply is text, a `use(...)` or a list of them, a whole `Reply`, an exception to raise, or a function from the
    `Prompt` to any of these; other values are sent as JSON. In place of the list, one function can answer every turn.
    `price` is in US dollars for a million input tokens and for a million output tokens.
    """

    name = "scripted"

    def __init__(
        self,
        replies: Sequence[Line] | Callable[[Prompt], Line],
        latency: float = 0,
        *,
        price: tuple[float, float] = (0, 0),
    ) -> None:
        self._script = replies if callable(replies) else [replies] if isinstance(replies, str) else list(replies)
        self._latency = latency
        self._price = price
        self.calls = 0

    def cost(self, usage: Tokens) -> float:
        return (usage.input_tokens * self._price[0] + usage.output_tokens * self._price[1]) / 1e6

    async def generate(self, prompt: Prompt, on_text: OnText | None = None) -> Reply:
        self.calls += 1
        if self._latency:
            await asyncio.sleep(self._latency)
        turn = _turn(prompt)
        if not callable(self._script) and turn >= len(self._script):
            raise ModelError(f"the script has {len(self._script)} replies, and this is turn {turn + 1}: add a reply")
        line = self._script if callable(self._script) else self._script[turn]
        reply = _as_reply(line(prompt) if callable(line) else line)
        reply.native = reply.native or {"provider": "scripted", "turn": turn}
        if not reply.usage.input_tokens:
            reply.usage = Tokens(prompt_tokens(prompt), min(message_tokens(reply), prompt.max_tokens or 2**62))
        if on_text and reply.text:
            on_text(reply.text)
        return reply


def _turn(prompt: Prompt) -> int:
    later = 0
    for message in reversed(prompt.messages):
        if isinstance(message, Reply):
            later += 1
            if message.native and message.native.get("provider") == "scripted":
                return int(message.native["turn"]) + later
    return later


def _as_reply(line: Line) -> Reply:
    if isinstance(line, BaseException):
        raise copy.copy(line)
    if isinstance(line, Reply):
        return copy.deepcopy(line)
    calls = line if isinstance(line, list | tuple) else [line]
    if calls and all(isinstance(call, ToolCall) for call in calls):
        return Reply(tool_calls=[replace(call) for call in calls])
    return Reply(as_text(line))
