"""A graph's state at a past moment, rebuilt from the recorded updates. No node runs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from corridor.errors import CorridorError, GaveUp, UsageError
from corridor.events import name_in
from corridor.flows.flow import Flow, reach
from corridor.kernel.failures import decode_error
from corridor.kernel.history import Record
from corridor.shapes.graph.engine import PARALLEL, Graph
from corridor.shapes.graph.state import DEFAULTS, Update
from corridor.shapes.graph.traversal import Traversal, Visit
from corridor.values.codec import codec_for


class Flows:
    """Finds the code behind a record. Two flows may share a name, so each is looked for within the one above it."""

    def __init__(self, root: Flow[Any, Any] | None) -> None:
        self._found: dict[str, Flow[Any, Any] | None] = {"": root}

    def of(self, record: Record) -> Flow[Any, Any] | None:
        if record.path not in self._found and record.kind == "flow":
            outer, name = self.around(record), name_in(record.path)
            within = reach(outer.parts()) if outer else ()
            self._found[record.path] = next((p for p in within if isinstance(p, Flow) and p.name == name), None)
        return self._found.get(record.path)

    def around(self, record: Record) -> Flow[Any, Any] | None:
        above = record.parent
        while above is not None and self.of(above) is None:
            above = above.parent
        return self.of(above) if above else None

    def graph_over(self, record: Record) -> tuple[Graph[Any, Any], Record] | None:
        """If `record` is a node's, its graph and that graph's record."""
        above = record.parent
        if above and above.kind == "branch" and above.parent and name_in(above.parent.path) == PARALLEL:
            above = above.parent.parent
        graph = self.of(above) if above and record.kind == "scope" else None
        if above and isinstance(graph, Graph) and name_in(record.path) in graph.runners:
            return graph, above
        return None


def state_of(graph: Graph[Any, Any], record: Record, node: Record | None) -> Any:
    """The state of the graph at `record`: after `node` if that has ended, else as given to it; or else the latest."""
    try:
        return _replay(graph, record, node)
    except CorridorError as error:
        raise UsageError(
            f"the state of {graph.name!r} cannot be rebuilt with this code, as {error.reason}. "
            "Use the code that made the run"
        ) from None


def _replay(graph: Graph[Any, Any], record: Record, wanted: Record | None) -> Any:
    traversal = graph.traversal(graph.input.decode(record.first.data["input"], "its input"))
    for step in (child for child in record.children if child.kind == "step" and name_in(child.path) == DEFAULTS):
        if isinstance(defaults := _result_of(graph, step), dict):
            traversal.latest = graph.state.apply(traversal.latest, defaults)
    nodes = [node for node in _nodes_in(record) if node.outcome or node is wanted]
    if nodes:
        traversal.start()
    # A route, a join or a limit may be what stopped the run. Only a node that then cannot be placed is a fault.
    for node in nodes:
        with suppress(GaveUp):
            traversal.take()
        visit, result = _visit_for(traversal, node), _result_of(graph, node)
        if result is None or (isinstance(result, Exception) and not traversal.handles(visit, result)):
            if node is wanted:
                return visit.branch.state
        elif node is wanted:
            return graph.state.apply(visit.branch.state, traversal.update_of(visit, result))
        else:
            with suppress(Exception):
                traversal.finish(visit, result)
    with suppress(UsageError):
        return traversal.result() if traversal.ended else traversal.latest
    return traversal.latest


def _nodes_in(graph: Record) -> Iterator[Record]:
    """In the order in which the graph took their results."""
    for child in graph.children:
        if child.kind == "scope":
            yield child
        elif child.kind == "group":
            taken = [r.outcome.data["key"] for r in child.children if r.kind == "next" and r.outcome]
            branches = {name_in(r.path): r for r in child.children if r.kind == "branch"}
            for key in dict.fromkeys([*taken, *branches]):
                yield from branches[key].children if key in branches else ()


def _visit_for(traversal: Traversal, node: Record) -> Visit:
    assert node.parent is not None
    name = name_in(node.path)
    exact = traversal.running.get(name_in(node.parent.path)) if node.parent.kind == "branch" else None
    visit = exact or next((visit for visit in traversal.running.values() if visit.node == name), None)
    if visit is None:
        raise UsageError(f"its edges no longer lead to {name!r}")
    return visit


def _result_of(graph: Graph[Any, Any], node: Record) -> Update | Exception | None:
    if node.outcome is None:
        return None
    if "error" in node.outcome.data:
        return decode_error(node.outcome.data["error"], node.path)
    update: Update = codec_for(graph.state.update_type).decode(node.outcome.data["value"], f"the update at {node.path}")
    return update
