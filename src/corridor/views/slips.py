"""Checking what a person has entered, the same in the console, the API and the commands: see `values/entered.py`."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from typing import Any

from pydantic import PydanticUserError

from corridor.flows.flow import Flow
from corridor.runtime.requests import Request
from corridor.tools.declare import Tool
from corridor.values.codec import codec_for
from corridor.values.entered import check_entered, schema_like
from corridor.values.money import Amounts, from_people, read_amounts
from corridor.values.packing import as_json


def check_input(flow: Flow[Any, Any], input: Any) -> None:
    """Its amounts have been read already."""
    _check_typed(input, getattr(flow, "tool_input", flow.input.annotation), f"the input of {flow.name!r}")


def check_context(kind: Any, context: Mapping[str, Any] | None) -> None:
    if kind is not None and context:
        _check_typed(dict(context), kind, "the context")


def check_edits(request: Request, tool: Tool[Any, Any] | None, edits: Mapping[str, Any] | None) -> None:
    """An argument that the request lacks is left for the runtime to refuse."""
    recorded = as_json(request.args)
    given = {name: value for name, value in (edits or {}).items() if name in recorded}
    units = tool.parameters.amounts.units(recorded | given) if tool else request.money
    schema = tool.parameters.schema if tool else schema_like(recorded)
    check_entered(from_people(given, units), schema, "the edit")


def check_value(request: Request, value: Any) -> None:
    """The answer to a question, or the result of a write in doubt."""
    schema = request.schema or {}
    label = "the answer" if request.kind == "question" else "the result"
    check_entered(read_amounts(value, Amounts.in_schema(schema)), schema, label)


def _check_typed(value: Any, kind: Any, label: str) -> None:
    codec = codec_for(kind)
    with contextlib.suppress(PydanticUserError):  # a type that validates, but that JSON Schema cannot describe
        check_entered(value, codec.adapter.json_schema(), label, codec)
