"""A path through a flow's structure, as it is pieced together from a run's spans."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from corridor.flows.flow import Flow
from corridor.flows.structure import END, START, Edge, Node, Structure
from corridor.views.trace import Span


class Visit(NamedTuple):
    node: str
    status: str
    kind: str  # of its span
    inherited: bool


@dataclass(slots=True)
class Route:
    """`visits` are in order, and `taken` counts each edge's uses. What the run did and the code lacks is added to
    `structure`. Several edges may join two nodes: `labelled` has those whose label is why they were taken.
    """

    flow: Flow[Any, Any]
    structure: Structure
    visits: list[Visit] = field(default_factory=list)
    taken: Counter[Edge] = field(default_factory=Counter)
    labelled: set[Edge] = field(default_factory=set)


class Walk:
    """One execution of a flow. `at` is the node that it has got to."""

    def __init__(self, route: Route, execution: Span) -> None:
        self.route = route
        self.execution = execution
        self.names = {node.name for node in route.structure.nodes}
        self.at = START
        self._between: dict[tuple[str, str], list[Edge]] = {}
        for edge in route.structure.edges:
            self._between.setdefault((edge.source, edge.target), []).append(edge)
        self._stay = len(route.visits)
        route.visits.append(Visit(START, "done", "", False))

    @property
    def is_done(self) -> bool:
        return self.execution.status == "done"

    def go(self, node: str, span: Span | None = None) -> None:
        """With no span, it is a stage, which is over once the walk has moved on."""
        self.take(self.at, node)
        self.at = node
        if node != END:
            self._stay = len(self.route.visits)
            self.arrive(node, span)

    def be_at(self, node: str, span: Span | None = None) -> None:
        if self.at != node:
            self.go(node, span)

    def end(self) -> None:
        """Go to the end; or else leave the stage that it is at as the execution was left."""
        visits = self.route.visits
        if self.is_done:
            self.go(END)
        elif self.at != START and not visits[self._stay].kind:
            visits[self._stay] = visits[self._stay]._replace(status=self.execution.status)

    def call(self, source: str, span: Span) -> None:
        """A call returns, so the walk stays where it is."""
        if span.name not in self.names:  # such as an MCP server's tool, or one that plain code calls
            self.names.add(span.name)
            self.route.structure = replace(self.route.structure, nodes=(*self.route.structure.nodes, Node(span.name)))
        self.take(source, span.name, "call")
        self.arrive(span.name, span)

    def arrive(self, node: str, span: Span | None) -> None:
        if span is None:
            self.route.visits.append(Visit(node, "done", "", False))
        else:
            self.route.visits.append(Visit(node, span.undo or span.status, span.kind, span.inherited))

    def take(self, source: str, target: str, why: str = "") -> None:
        """`why` is the label or the kind of the edge, if that is known."""
        edges = self._between.setdefault((source, target), [])
        if not edges:
            edges.append(Edge(source, target, "call" if why == "call" else "next"))
            self.route.structure = replace(self.route.structure, edges=(*self.route.structure.edges, *edges))
        edge = max(edges, key=lambda edge: (edge.kind == why, edge.label == why != "", edge.kind != "error"))
        self.route.taken[edge] += 1
        if edge.label and (edge.label == why or edge.kind == "fallback"):
            self.route.labelled.add(edge)

    def has_edge(self, source: str, target: str) -> bool:
        return bool(self._between.get((source, target)))


def steps_in(span: Span) -> Iterator[Span]:
    """Its children in order, with a group's in place of the group."""
    found = []
    stack = list(span.children)
    while stack:
        child = stack.pop()
        if child.kind in ("group", "branch"):
            stack += child.children
        else:
            found.append(child)
    return iter(sorted(found, key=lambda step: step.seq))


def calls_in(span: Span) -> Iterator[Span]:
    """The tools and flows that it called itself, in whatever scopes of its own."""
    for step in steps_in(span):
        if step.kind in ("read", "write", "flow"):
            yield step
        elif step.kind == "scope":
            yield from calls_in(step)


def note_in(span: Span) -> dict[str, Any]:
    """Nothing, if it was erased or is withheld from the reader."""
    return span.output if span.kind == "note" and isinstance(span.output, dict) else {}
