"""type-mismatch: one stage's output goes where it cannot fit. Whatever might fit is left to the run to validate."""

from __future__ import annotations

import typing
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic.errors import PydanticUserError

from corridor.errors import UsageError
from corridor.flows.flow import Flow, Part
from corridor.proof.check.findings import Finding, finding
from corridor.proof.check.survey import AnyFlow, Survey
from corridor.shapes.graph import Graph
from corridor.shapes.graph.node import Runner
from corridor.shapes.team import takes_text, type_name
from corridor.tools.declare import Tool
from corridor.values.codec import codec_for

_Schema = dict[str, Any]
_MAX_DEPTH = 6


@dataclass(frozen=True, slots=True)
class _Joint:
    nodes: tuple[str, ...]
    giver: str
    gives: Any
    taker: str
    takes: Any


def type_mismatches(survey: Survey) -> Iterator[Finding]:
    for flow in survey.flows:
        for joint in _joints(survey, flow):
            if cannot_fit(joint.gives, joint.takes):
                message = (
                    f"in {flow.name!r}, {joint.giver} {type_name(joint.gives)}, "
                    f"but {joint.taker} {type_name(joint.takes)}"
                )
                path, fix = (*survey.paths[flow], *joint.nodes), "make the types agree, or convert between them in code"
                yield finding("type-mismatch", survey.place(flow), message, path, fix)


def _joints(survey: Survey, flow: AnyFlow) -> Iterator[_Joint]:
    structure = survey.structure(flow)
    parts = {node.name: node.part for node in structure.nodes}
    for edge in structure.edges:
        giver, taker = parts.get(edge.source), parts.get(edge.target)
        if edge.pipes and giver is not None and isinstance(taker, Flow):
            names = f"{edge.source!r} returns", f"{edge.target!r} takes"
            yield _Joint((edge.source, edge.target), names[0], _output(giver), names[1], _input(taker))
    if isinstance(flow, Graph):
        for runner in flow.runners.values():
            yield from _joints_with_state(runner)


def _joints_with_state(runner: Runner) -> Iterator[_Joint]:
    node, part, state, name = runner.node, runner.part, runner.state, runner.name
    if part is None or node.each:
        return
    if node.into and node.into not in state.reducers:
        field = f"the field {node.into!r} holds"
        yield _Joint((name,), f"{name!r} returns", _output(part), field, state.fields[node.into])
    if isinstance(part, Flow) and isinstance(node.input, str):
        field = f"the field {node.input!r} holds"
        yield _Joint((name,), field, state.fields[node.input], f"{name!r} takes", _input(part))
    elif isinstance(part, Flow) and node.input is None:
        yield _Joint((name,), "the state is a", state.kind, f"{name!r} takes", _input(part))
    elif isinstance(part, Tool) and node.input is None:
        for argument, kind in typing.get_type_hints(part.parameters.codec.annotation).items():
            if argument in state.fields:
                field = f"the field {argument!r} holds"
                yield _Joint((name,), field, state.fields[argument], f"{name!r} takes it as", kind)


def _output(part: Part) -> Any:
    return (part.output if isinstance(part, Flow) else part.result).annotation


def _input(flow: AnyFlow) -> Any:
    return Any if takes_text(flow) or not getattr(flow, "takes_input", True) else flow.input.annotation


def cannot_fit(gives: Any, takes: Any) -> bool:
    """Whether no value of the one type is a value of the other."""
    try:
        given, taken = (codec_for(kind).adapter.json_schema() for kind in (gives, takes))
    except (UsageError, PydanticUserError):
        return False
    return _disjoint(_options(given, given), _options(taken, taken), (given, taken), 0)


def _options(schema: Any, root: _Schema) -> list[_Schema]:
    schema = schema if isinstance(schema, dict) else {}
    if "$ref" in schema:
        return [root.get("$defs", {}).get(schema["$ref"].rpartition("/")[2], {})]
    members = schema.get("anyOf") or schema.get("oneOf")
    return [option for member in members for option in _options(member, root)] if members else [schema]


def _disjoint(given: list[_Schema], taken: list[_Schema], roots: tuple[_Schema, _Schema], depth: int) -> bool:
    # That both sides allow None does not make them fit: a field is None only until it is set.
    given = [option for option in given if option.get("type") != "null"] or given
    return depth < _MAX_DEPTH and all(_clash(one, other, roots, depth) for one in given for other in taken)


def _clash(given: _Schema, taken: _Schema, roots: tuple[_Schema, _Schema], depth: int) -> bool:
    def inside(one: Any, other: Any) -> bool:
        return _disjoint(_options(one, roots[0]), _options(other, roots[1]), roots, depth + 1)

    kinds = [str(schema.get("type", "")).replace("integer", "number") for schema in (given, taken)]
    if not all(kinds) or kinds[0] != kinds[1]:
        return all(kinds)
    if kinds[0] == "array":
        return inside(given.get("items"), taken.get("items"))
    if kinds[0] == "object" and "properties" in given and not given.get("additionalProperties"):
        has, wants = given["properties"], taken.get("properties", {})
        return any(name not in has or inside(has[name], wants.get(name)) for name in taken.get("required", ()))
    ours, theirs = ([schema["const"]] if "const" in schema else schema.get("enum") for schema in (given, taken))
    return bool(ours and theirs and not any(value in theirs for value in ours))
