"""JSON Schemas of what flows take and give."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import PydanticUserError

from corridor.flows.flow import Flow
from corridor.values.codec import Codec, codec_for


def schema_of(codec: Codec[Any], mode: Literal["validation", "serialization"] = "validation") -> dict[str, Any]:
    try:
        return codec.adapter.json_schema(mode=mode)
    except PydanticUserError:  # a type that validates, but that JSON Schema cannot describe
        return {}


def input_schema(flow: Flow[Any, Any]) -> dict[str, Any]:
    if not getattr(flow, "takes_input", True):
        return {"type": "null"}
    return schema_of(codec_for(input_type(flow)))


def input_type(flow: Flow[Any, Any]) -> Any:
    return getattr(flow, "tool_input", flow.input.annotation)


def allows_null(schema: Mapping[str, Any]) -> bool:
    return not schema or any(option.get("type") == "null" for option in schema.get("anyOf", [schema]))
