"""no-fallback and no-exit: every choice leads somewhere, and every cycle can be left."""

from __future__ import annotations

import ast
import enum
import types
import typing
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from corridor.flows.structure import END, START, Structure
from corridor.proof.check import source
from corridor.proof.check.findings import Finding, finding
from corridor.proof.check.reading import Reading, Unit
from corridor.proof.check.survey import AnyFlow, Survey, name_of
from corridor.shapes.graph import Graph, Route
from corridor.values.places import is_ours

_ANYTHING: Any = object()
_BRANCHING = (ast.If, ast.Match, ast.Try, ast.For, ast.AsyncFor, ast.While, ast.Return, ast.Raise, ast.Assert)


def missing_fallbacks(survey: Survey) -> Iterator[Finding]:
    for flow in survey.flows:
        describer = source.place_of(type(flow).describe)
        if isinstance(flow, Graph):
            yield from _open_routes(survey, flow)
        elif describer and not is_ours(describer.file):  # our other shapes cannot be built without one
            edges = survey.structure(flow).edges
            covered = {edge.source for edge in edges if edge.kind == "fallback"}
            for node in dict.fromkeys(edge.source for edge in edges if edge.kind in ("route", "handoff")):
                if node not in covered:
                    message = f"in {flow.name!r}, {node!r} has nowhere to go when none of its choices fits"
                    fix = f"add a fallback edge from {node!r}"
                    yield finding("no-fallback", survey.place(flow), message, (*survey.paths[flow], node), fix)


def _open_routes(survey: Survey, graph: Graph[Any, Any]) -> Iterator[Finding]:
    for node, (route, cases) in graph.wiring.routes.items():
        if route.fallback is not None:
            continue
        values = _values_of(route, graph.state.kind)
        missed = [value for value in values if not any(value == c or _bare(value) == c for c in cases)]
        # An answer of unknown type with just these two cases is a yes or a no.
        if not missed or (missed == [_ANYTHING] and set(cases) == {True, False}):
            continue
        what = "any other value" if _ANYTHING in missed else ", ".join(repr(_bare(value)) for value in missed)
        message = f"in {graph.name!r}, the route from {node!r} has no fallback, so {what} fails the run"
        fix = "add fallback= to the Route, or give it a case for each value of a Literal, an Enum or a bool"
        yield finding("no-fallback", survey.place(graph, node), message, (*survey.paths[graph], node), fix)


def _bare(value: Any) -> Any:
    return value.value if isinstance(value, enum.Enum) else value


def _values_of(route: Route, state: type) -> list[Any]:
    """All that the route's `on` can give."""
    if isinstance(route.on, str):
        return _values_in(_hints(state).get(route.on))
    definition, function = source.definition_of(route.on), source.unwrapped(route.on)
    declared = _values_in(_hints(function).get("return"))
    if definition is None or _ANYTHING not in declared:
        return declared
    parameter = next((arg.arg for arg in definition.args.posonlyargs + definition.args.args), "")

    def values(node: ast.expr | None) -> list[Any]:
        match node:
            case ast.Constant(value):
                return [value]
            case ast.IfExp():
                return values(node.body) + values(node.orelse)
            case ast.Compare() | ast.UnaryOp(op=ast.Not()):
                return [True, False]
            case ast.Name() | ast.Attribute():
                return _values_at(ast.unparse(node).split("."), parameter, state, function)
        return [_ANYTHING]

    if isinstance(definition, ast.Lambda):
        return list(dict.fromkeys(values(definition.body)))
    returned = [value for node in ast.walk(definition) if isinstance(node, ast.Return) for value in values(node.value)]
    return list(dict.fromkeys(returned + ([] if _always_returns(definition.body) else [None])))


def _values_at(names: list[str], parameter: str, state: type, function: Any) -> list[Any]:
    """Of a field of the state, such as `s.finding.kind`; or of a constant, such as `END` or `Kind.BILLING`."""
    if names[0] == parameter:
        kind: Any = state
        for name in names[1:]:
            owner = next((option for option in _options(kind) if option is not type(None)), None)
            kind = _hints(owner).get(name)
        return _values_in(kind)
    found = _ANYTHING if names[0] in function.__code__.co_varnames else function.__globals__.get(names[0], _ANYTHING)
    for name in names[1:]:
        found = getattr(found, name, _ANYTHING) if isinstance(found, type | types.ModuleType) else _ANYTHING
    return [found if isinstance(found, str | int | enum.Enum) else _ANYTHING]


def _values_in(kind: Any) -> list[Any]:
    found: list[Any] = []
    for option in _options(kind):
        if option is bool:
            found += [True, False]
        elif typing.get_origin(option) is Literal:
            found += typing.get_args(option)
        elif isinstance(option, enum.EnumType):
            found += list(option)
        # None mostly stands for "not set yet", and the node before the route sets it.
        elif option is not type(None):
            found.append(_ANYTHING)
    return found


def _options(kind: Any) -> list[Any]:
    kind = getattr(kind, "__value__", kind)  # a type alias
    if typing.get_origin(kind) is Annotated:
        return _options(typing.get_args(kind)[0])
    if typing.get_origin(kind) in (typing.Union, types.UnionType):
        return [option for member in typing.get_args(kind) for option in _options(member)]
    return [kind]


def _hints(owner: Any) -> dict[str, Any]:
    if fields := getattr(owner, "model_fields", None):
        return {name: field.annotation for name, field in fields.items()}
    try:
        return typing.get_type_hints(owner)
    except (NameError, TypeError):
        return {}


def _always_returns(block: list[ast.stmt]) -> bool:
    match block[-1:]:
        case [ast.If() as last]:
            return _always_returns(last.body) and _always_returns(last.orelse)
        case [ast.Match() as last]:
            return all(_always_returns(case.body) for case in last.cases)
    return bool(block) and isinstance(block[-1], ast.Return | ast.Raise | ast.Try | ast.With)


def cycles_without_exit(survey: Survey) -> Iterator[Finding]:
    reported: set[Unit] = set()
    for flow in survey.flows:
        if cycle := _trap(survey.structure(flow)):
            message = f"in {flow.name!r}, no path leads from {cycle[0]!r} to the end"
            fix = "add an edge from one of these nodes to the end, or to a node that leads there"
            yield finding("no-exit", survey.place(flow), message, (*survey.paths[flow], *cycle), fix)
        elif flow not in reported and (units := _recursion(survey, flow)):
            reported.update(units)
            message = f"{flow.name!r} always leads back to itself"
            path = (*survey.paths[flow], *map(name_of, units))
            yield finding("no-exit", survey.place(flow), message, path, "put one of these calls behind a condition")


def _trap(structure: Structure) -> list[str]:
    """A walk among the nodes that are reached and never reach the end, up to where it repeats or stops."""
    onward: dict[str, list[str]] = {}
    back: dict[str, list[str]] = {}
    for edge in structure.edges:
        onward.setdefault(edge.source, []).append(edge.target)
        back.setdefault(edge.target, []).append(edge.source)
        if edge.kind == "call":  # it returns
            back.setdefault(edge.source, []).append(edge.target)
    ending = set(_reach(END, back))
    walk = [node for node in _reach(START, onward)[1:] if node not in ending][:1]
    while walk and walk.count(walk[-1]) == 1 and walk[-1] in onward:
        walk.append(onward[walk[-1]][0])
    return walk


def _reach(start: str, edges: dict[str, list[str]]) -> list[str]:
    queue, found = [start], {start}
    for node in queue:
        for other in edges.get(node, ()):
            if other not in found:
                found.add(other)
                queue.append(other)
    return queue


def _recursion(survey: Survey, flow: AnyFlow) -> list[Unit]:
    """The calls, each made whatever happens, by which `flow` comes to call itself."""
    queue: list[tuple[Unit, list[Unit]]] = [(flow, [])]
    seen: set[Unit] = set()
    for unit, way in queue:
        for callee in _certain_calls(survey.code_of(unit)):
            if callee is flow:
                return [*way, flow]
            if callee not in seen:
                seen.add(callee)
                queue.append((callee, [*way, callee]))
    return []


def _certain_calls(code: Reading | None) -> Iterator[Unit]:
    if code is None or code.definition is None or isinstance(code.definition, ast.Lambda):
        return
    for statement in code.definition.body:
        if not isinstance(statement, ast.Return) and any(isinstance(n, _BRANCHING) for n in ast.walk(statement)):
            return
        yield from (m.target for m in code.within(statement) if m.call is not None and m.target is not None)
