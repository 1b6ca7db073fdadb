"""A graph's edges. Whatever is wrong with them is refused here, when the graph is built."""

from __future__ import annotations

import difflib
import functools
import inspect
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Enum
from typing import Any, TypeAlias

from corridor.errors import UsageError
from corridor.flows.flow import reach
from corridor.flows.structure import END, START, Edge
from corridor.shapes.graph.node import Pick, Runner, pick
from corridor.shapes.graph.state import StateType

Targets: TypeAlias = str | Sequence[str]


@dataclass(frozen=True, slots=True)
class Route:
    """A conditional edge.

    Args:
        on: A field's name, or a function of the state alone: it is asked again on resuming.
        cases: From each value of `on` to where it leads. A list of nodes stands for `{name: name}`.
        fallback: Where any other value leads. Without one, another value fails the run.
    """

    on: Pick
    cases: Mapping[Any, Targets] | Sequence[str]
    _: KW_ONLY
    fallback: str | None = None


Edges: TypeAlias = Mapping[str, Targets | Route]


class Wiring:
    """With `choosing`, a list of targets is a choice for the node to make. Otherwise it is a fan-out."""

    def __init__(
        self, owner: str, runners: Mapping[str, Runner], edges: Edges, state: StateType[Any], *, choosing: bool
    ) -> None:
        if not isinstance(edges, Mapping):
            raise UsageError(f"the edges of {owner!r} must be a dict, such as {{START: 'a', 'a': END}}; got {edges!r}")
        self.owner = owner
        self.runners = runners
        self.edges: list[Edge] = []
        self.joins = [name for name, runner in runners.items() if runner.node.join]
        self.fixed: dict[str, tuple[str, ...]] = {}
        self.routes: dict[str, tuple[Route, dict[Any, tuple[str, ...]]]] = {}
        self._choosing = choosing
        self._fans: list[tuple[str, tuple[str, ...]]] = []
        self._upstream: dict[tuple[str, str], set[str]] = {}
        for source, way in edges.items():
            self._check_known(source, START, "an edge starts at")
            if isinstance(way, Route):
                self._add_route(source, way, state)
            elif choosing and source != START:
                runners[source].choices = targets = self._targets(source, way)
                self.edges += [Edge(source, target, "route" if targets[1:] else "next") for target in targets]
            else:
                self.fixed[source] = self._add(source, way, "next")
        for name, runner in runners.items():
            if runner.node.on_error is not None:
                self._check_known(runner.node.on_error, END, f"on_error= of {name!r} is")
                self.edges.append(Edge(name, runner.node.on_error, "error"))
        self._after: dict[str, list[str]] = {name: [] for name in (START, END, *runners)}
        self._before: dict[str, list[str]] = {name: [] for name in self._after}
        for edge in self.edges:
            self._after[edge.source].append(edge.target)
            self._before[edge.target].append(edge.source)
        self._check_paths(edges)
        self._check_branches_meet_at_joins()

    def follow(self, source: str, state: Any) -> tuple[tuple[str, ...], str]:
        """Where the route from `source` leads, and why."""
        route, cases = self.routes[source]
        value = pick(route.on, state)
        for key in (value, value.value) if isinstance(value, Enum) else (value,):
            try:
                return cases[key], _label(key)
            except (KeyError, TypeError):  # a list, say, fits no case
                continue
        if route.fallback is None:
            raise UsageError(
                f"illegal transition: the route from {source!r} gave {repr(value)[:100]}, and its cases are "
                f"{list(cases)}. Add that case, or a fallback="
            )
        return (route.fallback,), "fallback"

    def upstream(self, node: str, join: str) -> set[str]:
        """`node`, and the nodes that can reach it without passing through `join`."""
        if (node, join) not in self._upstream:
            self._upstream[node, join] = _reach([node], lambda name: (n for n in self._before[name] if n != join))
        return self._upstream[node, join]

    def _add_route(self, source: str, route: Route, state: StateType[Any]) -> None:
        where = f"the route from {source!r}"
        if not callable(route.on):
            state.check_field(route.on, where)
        if inspect.iscoroutinefunction(route.on) or hasattr(route.on, "invoke"):
            raise UsageError(f"{where} must be a plain function of the state: let a node put the answer in a field")
        if not isinstance(route.cases, Mapping | list | tuple) or not route.cases:
            raise UsageError(f"{where} needs cases: a list of nodes, or a dict from values to nodes")
        given = route.cases if isinstance(route.cases, Mapping) else {n: n for n in self._targets(source, route.cases)}
        self.routes[source] = route, {key: self._add(source, way, "route", _label(key)) for key, way in given.items()}
        if route.fallback is not None:
            self._check_known(route.fallback, END, f"the fallback of {where} is")
            self.edges.append(Edge(source, route.fallback, "fallback"))

    def _add(self, source: str, way: Targets, kind: Any, label: str = "") -> tuple[str, ...]:
        targets = self._targets(source, way)
        if len(targets) > 1:
            if self._choosing:
                raise UsageError(f"{self.owner!r} is in one stage at a time, but {source!r} leads to {list(targets)}")
            self._fans.append((source, targets))
        self.edges += [Edge(source, target, "fan_out" if targets[1:] else kind, label) for target in targets]
        return targets

    def _targets(self, source: str, way: object) -> tuple[str, ...]:
        targets = tuple(way) if isinstance(way, list | tuple) else (way,)
        for target in targets:
            self._check_known(target, END, f"{source!r} leads to")
        if not targets or len(set(targets)) < len(targets):
            raise UsageError(f"in {self.owner!r}, {source!r} must lead to one node or more, each once; got {way!r}")
        return targets

    @functools.cached_property
    def has_a_model(self) -> bool:
        """Whether a node is or calls a flow with a model, which may then be shown the state."""
        nodes = [runner.describe() for runner in self.runners.values()]
        parts = [part for node in nodes for part in ([node.part] if node.part else node.calls)]
        return any(hasattr(part, "model") for part in reach(parts))

    def _check_known(self, name: object, special: str, where: str) -> None:
        if isinstance(name, str) and (name in self.runners or name == special):
            return
        hint = f"Give the name of one of {list(self.runners)}"
        if not isinstance(name, str):
            hint += ", or for a conditional edge write Route(function, cases)"
        elif close := difflib.get_close_matches(name, self.runners, 1):
            hint = f"Did you mean {close[0]!r}?"
        raise UsageError(f"in {self.owner!r}, {where} {name!r}, which is not a node. {hint}")

    def _check_paths(self, sources: Collection[str]) -> None:
        if START not in sources:
            raise UsageError(f"{self.owner!r} has no first node: add the edge START: {next(iter(self.runners))!r}")
        reached, ending = _reach([START], self._after.__getitem__), _reach([END], self._before.__getitem__)
        for name in self.runners:
            if name not in reached:
                raise UsageError(f"in {self.owner!r}, {name!r} is unreachable: add an edge to it, or remove it")
            if name not in sources:
                raise UsageError(
                    f"in {self.owner!r}, {name!r} is a dead end: add an edge from it, such as to END", code="no_exit"
                )
        if trapped := [name for name in self.runners if name not in ending]:
            raise UsageError(
                f"in {self.owner!r}, no path leads from {trapped} to END: give that cycle a way out", code="no_exit"
            )

    def _check_branches_meet_at_joins(self) -> None:
        """A node that two branches reach would run once for each, and each time without the other's updates."""
        for source, targets in self._fans:
            reached = [_reach([target], self._after.__getitem__) for target in targets]
            stops = {join for join in self.joins if sum(join in names for names in reached) > 1} | {END}
            first: dict[str, str] = {}
            for target in targets:
                own = _reach([target], lambda name, stops=stops: () if name in stops else self._after[name])  # type: ignore[misc]
                for name in (name for name in self.runners if name in own and name not in stops):
                    if first.setdefault(name, target) != target:
                        raise UsageError(
                            f"in {self.owner!r}, the branches {first[name]!r} and {target!r} from {source!r} can both "
                            f"reach {name!r}: make the node where they meet a join, as in Node({name}, join=True)"
                        )


def _label(value: object) -> str:
    return str(value.value if isinstance(value, Enum) else value)


def _reach(starts: Iterable[str], onward: Callable[[str], Iterable[str]]) -> set[str]:
    queue = list(starts)
    found = set(queue)
    for name in queue:
        for other in onward(name):
            if other not in found:
                found.add(other)
                queue.append(other)
    return found
