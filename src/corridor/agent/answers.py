"""Reading an agent's final answer as its type."""

from __future__ import annotations

import functools
from typing import Any

from corridor.errors import InvalidValue
from corridor.models.messages import Reply
from corridor.values.codec import Codec


class AnswerFormat:
    def __init__(self, codec: Codec[Any]) -> None:
        self._codec = codec

    @functools.cached_property
    def _own_schema(self) -> dict[str, Any]:
        return self._codec.adapter.json_schema()

    @functools.cached_property
    def schema(self) -> dict[str, Any] | None:
        """Providers take only objects, so any other type is asked for as the field `value`."""
        if self._codec.annotation is str:
            return None
        own = dict(self._own_schema)
        if own.get("type") == "object":
            return own
        definitions = {"$defs": own.pop("$defs")} if "$defs" in own else {}
        wrapper = {"type": "object", "properties": {"value": own}, "required": ["value"], "additionalProperties": False}
        return wrapper | definitions

    def read(self, reply: Reply) -> Any:
        """Raises `InvalidValue`, with what to tell the model."""
        if reply.stop == "length":
            raise InvalidValue("your answer was cut off at the token limit; make it shorter")
        if not reply.text.strip():
            raise InvalidValue("your reply was empty")
        if self.schema is None:
            return reply.text
        from corridor.models.parsing import read_json

        wrapped = self._own_schema.get("type") != "object"
        try:
            data = read_json(reply.text)
        except ValueError as error:
            if not wrapped:
                raise InvalidValue(f"your answer must be a JSON object that fits the schema: {error}") from None
            data = reply.text.strip()  # a bare label, perhaps
        if wrapped and isinstance(data, dict) and list(data) == ["value"]:
            data = data["value"]
        return self._codec.store(self._codec.read(data, "your answer"), "your answer")[1]
