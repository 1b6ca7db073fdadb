"""Checking what a person has entered, the same in the console, the API and the commands: see `values/entered.py`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from corridor.flows.flow import Flow
from corridor.runtime.requests import Request
from corridor.shapes.graph.engine import Graph
from corridor.tools.declare import Tool
from corridor.values.codec import codec_for
from corridor.values.entered import check_entered, check_typed, schema_like
from corridor.values.money import Amounts, from_people, read_amounts
from corridor.values.packing import as_json


def check_input(flow: Flow[Any, Any], input: Any, before: Any = None) -> None:
    """Its amounts have been read already."""
    kind = getattr(flow, "tool_input", flow.input.annotation)
    check_typed(input, codec_for(kind), f"the input of {flow.name!r}", before)


def check_update(graph: Graph[Any, Any], update: Mapping[str, Any], label: str, before: Any) -> None:
    """A key that starts with `=` replaces its field. One that the state lacks is left for the graph to refuse."""
    for key, value in update.items():
        if (name := str(key).removeprefix("=")) in graph.state.fields:
            key = key if name in graph.state.reducers else name
            held = before.get(key, before.get(name)) if isinstance(before, Mapping) else None
            check_typed({key: value}, codec_for(graph.state.update_type), label, {key: held})


def check_context(kind: Any, context: Mapping[str, Any] | None) -> None:
    if kind is not None and context:
        check_typed(dict(context), codec_for(kind), "the context")


def check_edits(request: Request, tool: Tool[Any, Any] | None, edits: Mapping[str, Any] | None) -> None:
    """An argument that the request lacks is left for the runtime to refuse."""
    recorded = as_json(request.args)
    given = {name: value for name, value in (edits or {}).items() if name in recorded}
    units = tool.parameters.amounts.units(recorded | given) if tool else request.money
    schema = tool.parameters.schema if tool else schema_like(recorded)
    check_entered(from_people(given, units), schema, "the edit", before=recorded)


def check_value(request: Request, value: Any) -> None:
    """The answer to a question, or the result of a write in doubt."""
    schema = request.schema or {}
    label = "the answer" if request.kind == "question" else "the result"
    check_entered(read_amounts(value, Amounts.in_schema(schema)), schema, label)
