"""Bytes in and out: what may be sent, and the events in a response, however the server framed them."""

from __future__ import annotations

import asyncio
import base64
import json
import math
import re
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing, suppress
from typing import Any, TypeAlias

from corridor.models.messages import File

Json: TypeAlias = dict[str, Any]

DONE = "[DONE]"
MAX_RESPONSE_BYTES = 64 * 1024 * 1024
_DRAIN_SECONDS = 0.25
_LINE_END = re.compile(rb"\r\n|\n|\r")
_LAST_EVENTS = (DONE, "message_stop", "response.completed", "response.incomplete")


def whole_text(text: str) -> str:
    """Join surrogate pairs, and replace lone surrogates, which UTF-8 cannot carry and providers refuse."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def sendable(body: Json) -> Json:
    """`body` as JSON can carry it. The usual body needs no change, and is not walked in Python."""
    from pydantic_core import to_json

    with suppress(ValueError):
        encoded = to_json(body)
        if b"NaN" not in encoded and b"Infinity" not in encoded:
            return body
    return dict(_scrub(body))


def _scrub(value: Any) -> Any:
    if isinstance(value, str):
        return whole_text(value)
    if isinstance(value, dict):
        return {_scrub(key): _scrub(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_scrub(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def merged(body: Mapping[str, Any], options: Mapping[str, Any]) -> Json:
    """`body` with the user's `options` laid over it, object by object. None removes a field."""
    result = dict(body)
    for key, value in options.items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, Mapping) and isinstance(result.get(key), dict):
            result[key] = merged(result[key], value)
        else:
            result[key] = value
    return result


def encoded(file: File) -> str:
    return base64.b64encode(file.data).decode()


def data_url(file: File) -> str:
    return f"data:{file.media_type};base64,{encoded(file)}"


async def read_events(response: Any) -> AsyncGenerator[Json, None]:
    """Each JSON object in an HTTP response, which is closed afterwards. `[DONE]` becomes an event of that type.

    The body decides how it is read, not its content type: servers stream when told not to, and the reverse.
    """
    framer = _Framer()
    try:
        async with aclosing(response.aiter_bytes()) as chunks:
            async for chunk in chunks:
                for event in framer.feed(chunk):
                    yield event
                    if event.get("type") in _LAST_EVENTS:
                        # Reading to the end lets the connection be used again, but the reply is whole either way.
                        with suppress(Exception):
                            async with asyncio.timeout(_DRAIN_SECONDS):
                                async for _ in chunks:
                                    pass
                        return
        for event in framer.finish():
            yield event
    finally:
        await response.aclose()


class _Framer:
    """Splits server-sent events, JSON lines or one JSON document into objects.

    The SDKs' own decoders drop a last event that has no blank line after it, and events that have no name.
    """

    def __init__(self) -> None:
        self._size = 0
        self._partial: list[bytes] = []
        self._name = ""
        self._data: list[str] = []
        self._plain: list[str] = []
        self._is_sse = False

    def feed(self, chunk: bytes) -> list[Json]:
        self._size += len(chunk)
        if self._size > MAX_RESPONSE_BYTES:
            raise ValueError(f"it is longer than {MAX_RESPONSE_BYTES >> 20} MiB")
        *lines, rest = _LINE_END.split(chunk)
        if lines:
            lines[0] = b"".join([*self._partial, lines[0]])
            self._partial = []
        self._partial.append(rest)
        return [event for line in lines for event in self._line(line.decode("utf-8-sig", "replace"))]

    def finish(self) -> list[Json]:
        events = self.feed(b"\n")
        if self._is_sse:
            return events  # An unfinished last event is left out, and the reader finds the reply cut short.
        return _documents("\n".join(self._plain).strip())

    def _line(self, line: str) -> list[Json]:
        field, _, value = line.partition(":")
        if field == "event":
            self._name = value.strip()
        elif field == "data":
            self._is_sse = True
            return self._event(value.strip())
        elif not self._is_sse:
            if field not in ("", "id", "retry"):
                self._plain.append(line)
        elif line.startswith('{"error"'):
            return self._event(line)
        return []

    def _event(self, data: str) -> list[Json]:
        """An event ends as soon as its data is whole, since some servers leave out the blank line."""
        if not self._data and not data.startswith("{"):
            name, self._name = self._name, ""
            if name == "error":
                return [{"error": data or "no detail was given"}]
            return [{"type": DONE}] if data == DONE else []  # anything else is a keep-alive
        if self._data and (data == DONE or len(self._data) > 1000):
            raise ValueError(f"an event is not JSON: {self._data[0][:200]!r}")
        self._data.append(data)
        try:
            event = json.loads("\n".join(self._data), strict=False)
        except json.JSONDecodeError:
            return []
        if self._name:
            event.setdefault("type", self._name)
        self._data, self._name = [], ""
        return [event]


def _documents(text: str) -> list[Json]:
    if not text:
        raise ConnectionError("the response was empty")
    decoder = json.JSONDecoder(strict=False)
    found: list[Any] = []
    position = 0
    while position < len(text):
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError:
            raise ValueError(f"it is not JSON: {text[:200]!r}") from None
        found += value if isinstance(value, list) else [value]
        while position < len(text) and text[position].isspace():
            position += 1
    if not all(isinstance(value, dict) for value in found):
        raise ValueError(f"it is not a JSON object: {text[:200]!r}")
    return found
