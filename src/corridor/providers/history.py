"""Arranges a conversation as every provider insists: each call has an id of its own, and exactly one result."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from corridor.models.messages import Message, Reply, ToolCall, ToolResult, User

BLANK = "(empty)"  # for the providers that refuse an empty text
AFRESH = "afresh"  # in a reply's `native`: the provider was shown none of its earlier reasoning, and must not be again


@dataclass(slots=True)
class Exchange:
    """A call and its result, under the id that goes on the wire."""

    id: str
    call: ToolCall
    result: ToolResult


@dataclass(slots=True)
class AssistantMessage:
    """A model's reply with the results of its calls. `native` is empty unless it came from the provider in hand."""

    text: str
    exchanges: list[Exchange] = field(default_factory=list)
    native: dict[str, Any] = field(default_factory=dict)


def arrange(messages: Sequence[Message], provider: str, valid_id: re.Pattern[str]) -> list[User | AssistantMessage]:
    """Ids depend only on what came before, so a longer history keeps the prefix that the provider has cached."""
    arranged: list[User | AssistantMessage] = []
    used: set[str] = set()
    unanswered: list[Exchange] = []
    for message in messages:
        if isinstance(message, Reply):
            native = message.native if message.native and message.native.get("provider") == provider else {}
            if native.get(AFRESH):
                _forget_reasoning(arranged)
            turn = AssistantMessage(
                message.text, [_exchange(call, used, valid_id) for call in message.tool_calls], native
            )
            unanswered = list(turn.exchanges)
            arranged.append(turn)
        elif isinstance(message, User):
            arranged.append(message)
        elif (index := _asker(message, unanswered)) is not None:
            unanswered.pop(index).result = message
        else:
            arranged.append(User(f"Result of an earlier call to {message.name}:\n{message.text}", (*message.files,)))
    return arranged


def without_reasoning(messages: Sequence[Message]) -> list[Message]:
    return [replace(message, native=None) if isinstance(message, Reply) else message for message in messages]


def _forget_reasoning(arranged: list[User | AssistantMessage]) -> None:
    """Back to the last fresh start, before which it has been forgotten already."""
    for item in reversed(arranged):
        if isinstance(item, AssistantMessage):
            forgotten, item.native = item.native, {}
            if forgotten.get(AFRESH):
                return


def _exchange(call: ToolCall, used: set[str], valid_id: re.Pattern[str]) -> Exchange:
    wire_id, number = call.id, len(used)
    while wire_id in used or not valid_id.fullmatch(wire_id):
        number += 1
        wire_id = f"c{number:08}"  # nine letters and digits, which even Mistral accepts
    used.add(wire_id)
    return Exchange(wire_id, call, ToolResult(call.id, call.name, "No result was recorded for this call.", error=True))


def _asker(result: ToolResult, unanswered: list[Exchange]) -> int | None:
    """Which call `result` answers. Where ids are blank or repeat, the tool's name decides, and then the order."""
    matches = [index for index, exchange in enumerate(unanswered) if exchange.call.id == result.call_id]
    named = [index for index in matches if unanswered[index].call.name == result.name]
    return next(iter(named or matches), None)
