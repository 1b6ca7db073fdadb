"""Which of a flow's nodes and edges a run went through, and in what order."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from corridor.flows.flow import Flow, reach
from corridor.flows.structure import END
from corridor.views.trace import Span
from corridor.views.walk import Route, Walk
from corridor.views.walkers import walker_for

_MOST_FLOWS = 12


def routes_of(flow: Flow[Any, Any], root: Span) -> list[Route]:
    """For the run's flow, and then for each flow within it that ran and has parts of its own."""
    routes = [_route(flow, [root])]
    for inner in reach([flow]):
        if isinstance(inner, Flow) and inner is not flow and inner.parts() and len(routes) < _MOST_FLOWS:
            spans = list(_executions(inner.name, root))
            routes += [_route(inner, spans)] if spans else []
    return routes


def _executions(name: str, root: Span) -> Iterator[Span]:
    """A team runs an agent in a scope of its name. A graph has such a scope too, with the flow inside it."""
    for span in root.walk():
        if span.name != name or span.kind not in ("flow", "scope"):
            continue
        if span.kind == "flow" or not any((inner.kind, inner.name) == ("flow", name) for inner in span.walk()):
            yield span


def _route(flow: Flow[Any, Any], executions: list[Span]) -> Route:
    route = Route(flow, flow.describe())
    for execution in executions:
        walk = Walk(route, execution)
        walker_for(flow, route.structure)(walk)
        if execution.status == "done":
            walk.arrive(END, execution)
    return route
