"""Reads the `{"role": ..., "content": ...}` messages that people already have."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterable, Mapping
from typing import Any

from corridor.errors import UsageError
from corridor.models.messages import File, Message, Prompt, Reply, ToolResult, User
from corridor.models.parsing import read_call

_DATA_URL = re.compile(r"data:([^;,]+);base64,(.*)", re.DOTALL)


def read_messages(items: Iterable[Message | Mapping[str, Any]]) -> Prompt:
    """System and developer messages become the instructions."""
    if isinstance(items, Mapping | bytes) or not isinstance(items, Iterable):
        raise UsageError(f"a prompt is a string, a list of messages or a Prompt, not {type(items).__name__}")
    instructions: list[str] = []
    messages: list[Message] = []
    names: dict[str, str] = {}
    for number, item in enumerate(items, 1):
        try:
            message = item if isinstance(item, Message) else _read(item, names)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            why = f"it has no {error}" if isinstance(error, KeyError) else error
            raise UsageError(f"message {number} cannot be read: {why}") from None
        if isinstance(message, str):
            instructions.append(message)
            continue
        if isinstance(message, Reply):
            names.update({call.id: call.name for call in message.tool_calls})
        messages.append(message)
    if not messages:
        raise UsageError("the prompt has no messages: give at least one from the user")
    return Prompt(messages, "\n\n".join(instructions))


def _read(item: Mapping[str, Any], names: Mapping[str, str]) -> Message | str:
    if not isinstance(item, Mapping):
        raise TypeError(f"it is a {type(item).__name__}, not a dict with a role and content")
    role, content = item["role"], item.get("content") or ""
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
    text = "\n".join(part["text"] for part in parts if "text" in part)
    files = tuple(_file(part) for part in parts if "text" not in part)
    if role == "user":
        return User(text, files)
    if role == "tool":
        call_id = item["tool_call_id"]
        return ToolResult(call_id, item.get("name") or names.get(call_id, ""), text, files=files)
    if files:
        raise ValueError("only a user's message or a tool's result can hold files")
    if role in ("system", "developer"):
        return text
    if role == "assistant":
        calls = [(call["function"], call.get("id")) for call in item.get("tool_calls") or ()]
        return Reply(text, [read_call(function["name"], function.get("arguments"), key) for function, key in calls])
    raise ValueError(f"its role is {role!r}, not system, developer, user, assistant or tool")


def _file(part: Mapping[str, Any]) -> File:
    source = part.get("image_url") or part.get("file") or {}
    source = {"url": source} if isinstance(source, str) else source
    found = _DATA_URL.fullmatch(source.get("url") or source.get("file_data") or "")
    if not found:
        raise ValueError("a part must be text, or an image or file given as a base64 data: URL")
    return File(base64.b64decode(found[2]), found[1], source.get("filename", ""))
