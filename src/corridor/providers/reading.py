"""What the providers' readers have in common: their interface, tool arguments and token counts."""

from __future__ import annotations

import json
from typing import Any, Protocol

from corridor.models.messages import Reply, Tokens, ToolCall
from corridor.models.parsing import read_json
from corridor.providers.wire import Json


class Reader(Protocol):
    """Builds one reply. A response that was not streamed is a single event, so both kinds take the same path."""

    def feed(self, event: Json) -> str:
        """Take in an event, and return the visible text that it adds."""

    def reply(self) -> Reply:
        """The whole reply, or a `ModelError` if the events stopped short of one."""


def read_call(name: Any, arguments: Any, call_id: Any, *, cut: bool = False) -> ToolCall:
    """`cut` says that the token cap fell on this call. Only text that closes its own object is then known to be whole:
    blank arguments may not have begun, and ones that the server parsed may have been closed by the server.
    """
    call = ToolCall(str(name or ""), id=str(call_id or ""))
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    try:
        value = read_json(text) if text.strip() else None
    except ValueError:
        value = text
    if isinstance(value, dict) and (isinstance(arguments, str) or not cut):
        call.arguments = value
    elif cut:
        call.malformed = text.removesuffix("}") if value else "{"
    elif value is not None and value != "":
        call.malformed = text
    return call


def read_tokens(input_tokens: Any, output_tokens: Any, cache_read: Any = None, cache_write: Any = None) -> Tokens:
    counts = [count(value) for value in (input_tokens, output_tokens, cache_read, cache_write)]
    reported = counts[0] is not None and counts[1] is not None
    return Tokens(counts[0] or 0, counts[1] or 0, counts[2] or 0, counts[3] or 0, reported=reported)


def count(value: Any) -> int | None:
    """A token count, which some servers send as a float or a string. A negative one would refund the budget."""
    try:
        number = int(float(value))
    except (TypeError, ValueError, OverflowError):
        return None
    return number if number >= 0 else None


def present(fields: Json | None) -> Json:
    """`fields` without its nulls."""
    return {key: value for key, value in (fields or {}).items() if value is not None}
