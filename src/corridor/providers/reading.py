"""What the providers' readers have in common: their interface, and token counts."""

from __future__ import annotations

from typing import Any, Protocol

from corridor.models.messages import Reply, Tokens
from corridor.providers.wire import Json


class Reader(Protocol):
    """Builds one reply. A response that was not streamed is a single event, so both kinds take the same path."""

    def feed(self, event: Json) -> str:
        """Take in an event, and return the visible text that it adds."""

    def reply(self) -> Reply:
        """The whole reply, or a `ModelError` if the events stopped short of one."""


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
