"""Which of a graph's edges the scenarios took."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from corridor.proof.evals.grading import Turn
from corridor.shapes.flow import Flow, reach
from corridor.shapes.graph import Graph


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


def coverage_of(flows: Sequence[Flow[Any, Any]], runs: Sequence[Sequence[Turn]]) -> list[Coverage]:
    """For each graph and state machine that `flows` reach, entered or not."""
    found = []
    for graph in graphs_in(flows):
        passages: dict[tuple[int, str], set[tuple[str, str]]] = defaultdict(set)
        for number, turns in enumerate(runs):
            for turn in turns:
                if turn.graph == graph.name:
                    passages[number, turn.passage].add((turn.source, turn.target))
        seen = {edge for edges in passages.values() for edge in edges}
        declared = dict.fromkeys((edge.source, edge.target) for edge in graph.describe().edges)
        taken, missed = [edge for edge in declared if edge in seen], [edge for edge in declared if edge not in seen]
        found.append(Coverage(graph.name, taken, missed, len(set(map(frozenset, passages.values())))))
    return found
