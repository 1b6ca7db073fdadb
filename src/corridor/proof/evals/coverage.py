"""Which of a graph's edges the scenarios took."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from corridor.events import FLOW_STARTED, NOTE_DONE, RUN_STARTED, SCOPE_DONE, Event, name_in
from corridor.flows.flow import Flow, reach
from corridor.shapes.graph import START, Graph
from corridor.shapes.graph.engine import PARALLEL


@dataclass(frozen=True, slots=True)
class Transition:
    """An edge that was taken, in the passage through `graph` that has the journal path `passage`."""

    graph: str
    passage: str
    source: str
    target: str


@dataclass(frozen=True, slots=True)
class Coverage:
    """`paths` counts the different sets of edges that a passage took."""

    graph: str
    taken: list[tuple[str, str]]
    missed: list[tuple[str, str]]
    paths: int

    def __str__(self) -> str:
        edges = f"{len(self.taken)} of {len(self.taken) + len(self.missed)} edges taken"
        missed = ", ".join(f"{source} -> {target}" for source, target in self.missed)
        return f"{self.graph}: {edges}. Different paths: {self.paths}." + (missed and f" Never taken: {missed}")


def graphs_in(flows: Sequence[Flow[Any, Any]]) -> list[Graph[Any, Any]]:
    return [part for part in reach(flows) if isinstance(part, Graph)]


def transitions_in(events: Sequence[Event], flow: Flow[Any, Any]) -> list[Transition]:
    """The journal notes only the edges that were chosen. A fixed edge was taken if its source finished."""
    graphs = {graph.name: graph for graph in graphs_in([flow])}
    passages: dict[str, Graph[Any, Any]] = {}
    transitions = []
    for event in events:
        passage, source, name = event.path.rpartition("/")[0], "", event.name or flow.name
        if event.type in (RUN_STARTED, FLOW_STARTED) and name in graphs:
            passage, source = event.path, START
            passages[passage] = graphs[name]
        elif event.type == SCOPE_DONE:
            source, group = name, passage.rpartition("/")[0]
            if passage not in passages and name_in(group) == PARALLEL:
                passage = group.rpartition("/")[0]
        if (graph := passages.get(passage)) is None:
            continue
        if name == "transition" and (note := NOTE_DONE.of(event)):
            transitions.append(Transition(graph.name, passage, note["value"]["source"], note["value"]["target"]))
        transitions += [
            Transition(graph.name, passage, source, target) for target in graph.wiring.fixed.get(source, ())
        ]
    return transitions


def coverage_of(flows: Sequence[Flow[Any, Any]], runs: Sequence[Sequence[Transition]]) -> list[Coverage]:
    """For each graph and state machine that `flows` reach, entered or not."""
    found = []
    for graph in graphs_in(flows):
        passages: dict[tuple[int, str], set[tuple[str, str]]] = defaultdict(set)
        for number, transitions in enumerate(runs):
            for transition in transitions:
                if transition.graph == graph.name:
                    passages[number, transition.passage].add((transition.source, transition.target))
        seen = {edge for edges in passages.values() for edge in edges}
        declared = dict.fromkeys((edge.source, edge.target) for edge in graph.describe().edges)
        taken, missed = [edge for edge in declared if edge in seen], [edge for edge in declared if edge not in seen]
        found.append(Coverage(graph.name, taken, missed, len(set(map(frozenset, passages.values())))))
    return found
