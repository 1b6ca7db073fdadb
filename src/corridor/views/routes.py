"""Which of a flow's nodes and edges a run went through, read from its spans."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from corridor.flows.flow import Flow, reach
from corridor.flows.structure import END, START, Edge, Structure
from corridor.views.trace import Span

_MOST_FLOWS = 12
# A planner's stages, such as "(execute)", have no scope of their own. Some leave one of these notes.
_STAGE_NOTES = {"plan": "(plan)", "routed": "(route)", "verified": "(verify)"}


@dataclass(slots=True)
class Route:
    """`visits` holds the spans of each node that was reached.

    Several edges may join two nodes. `labelled` has those whose label is the reason that the journal gives.
    """

    flow: Flow[Any, Any]
    structure: Structure
    visits: dict[str, list[Span]] = field(default_factory=dict)
    taken: set[Edge] = field(default_factory=set)
    labelled: set[Edge] = field(default_factory=set)


def routes_of(flow: Flow[Any, Any], root: Span) -> list[Route]:
    """For the run's flow, and then for each flow within it that ran and has parts of its own."""
    routes = [_route(flow, [root])]
    for inner in reach([flow]):
        if isinstance(inner, Flow) and inner is not flow and inner.parts() and len(routes) < _MOST_FLOWS:
            spans = [span for span in root.walk() if (span.kind, span.name) == ("flow", inner.name)]
            routes += [_route(inner, spans)] if spans else []
    return routes


def _route(flow: Flow[Any, Any], executions: Sequence[Span]) -> Route:
    route = Route(flow, flow.describe())
    names = {node.name for node in route.structure.nodes}
    for execution in executions:
        inside = list(_inside(execution, names))
        visits = [span for span in inside if span.kind != "note"]
        reached = {START: [execution]}
        for span in visits:
            reached.setdefault(span.name, []).append(span)
        for span in inside:
            if span.kind == "note" and _STAGE_NOTES.get(span.name) in names:
                reached.setdefault(_STAGE_NOTES[span.name], []).append(span)
        if flow.name in names:
            reached.setdefault(flow.name, [execution])
        if execution.status == "done":
            reached[END] = [execution]
        for edge in _only_ways(route.structure.edges, set(reached)):
            route.taken.add(edge)
            reached.setdefault(edge.source, [execution])
            reached.setdefault(edge.target, [execution])
        notes = [span.output for span in inside if span.kind == "note" and span.name in ("transition", "handoff")]
        turns = {_turn_in(note) for note in notes if isinstance(note, dict)}
        noted = {(source, target) for source, target, _ in turns}
        last = visits[-1].name if visits else flow.name
        for edge in route.structure.edges:
            if (edge.source, edge.target, edge.label) in turns and edge.label:
                route.labelled.add(edge)
            if _was_taken(edge, reached, noted, last):
                route.taken.add(edge)
        for name, spans in reached.items():
            route.visits.setdefault(name, []).extend(spans)
    return route


def _is_staged(edge: Edge) -> bool:
    return any(end.startswith("(") and end not in (START, END) for end in (edge.source, edge.target))


def _only_ways(edges: Sequence[Edge], reached: set[str]) -> list[Edge]:
    """The edges at stages without which some node that was reached could not have been."""

    def reachable(without: Edge | None) -> set[str]:
        found = {START}
        while more := {edge.target for edge in edges if edge.source in found and edge != without} - found:
            found |= more
        return found & reached

    staged = list(filter(_is_staged, edges))
    everything = reachable(None) if staged else set()
    return [edge for edge in staged if reachable(edge) != everything]


def _turn_in(note: dict[str, Any]) -> tuple[str, str, str]:
    return str(note.get("source")), str(note.get("target")), str(note.get("reason"))


def _inside(span: Span, names: set[str]) -> Iterator[Span]:
    """The visits to nodes, and the notes, that belong to this flow and not to one within it."""
    for child in span.children:
        if child.kind == "note" or (child.name in names and child.kind not in ("model", "group")):
            yield child
        elif child.kind != "flow":
            yield from _inside(child, names)


def _was_taken(edge: Edge, reached: dict[str, list[Span]], noted: set[tuple[str, str]], last: str) -> bool:
    if (edge.source, edge.target) in noted:
        return edge.kind != "error" or any(span.status != "done" for span in reached.get(edge.source, ()))
    if edge.source not in reached or edge.target not in reached:
        return False
    if edge.kind in ("next", "fan_out", "call"):
        return True
    if _is_staged(edge):
        return False
    # A choice that no note records: it was made if its target is where the flow began, ended or went next.
    if edge.target == END:
        return edge.source == last
    if any(target == edge.target for _, target in noted):
        return False
    return reached[edge.target][-1].seq > reached[edge.source][0].seq
