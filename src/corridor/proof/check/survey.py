"""The map that the rules work from: what each flow and function can call, and by which path."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from typing import Any

from corridor.agent.toolbox import AnyTool
from corridor.app import App
from corridor.flows.as_tool import FlowTool
from corridor.flows.flow import Flow, FunctionFlow
from corridor.flows.structure import Node, Structure
from corridor.models.base import Model
from corridor.proof.check import source
from corridor.proof.check.reading import Reading, Unit, read
from corridor.tools.declare import Tool
from corridor.tools.mcp import McpServer
from corridor.values.places import Place, is_ours

AnyFlow = Flow[Any, Any]
Path = tuple[str, ...]


class Survey:
    def __init__(self, app: App) -> None:
        self.app = app
        self.roots = [root for root in dict.fromkeys(app.runtime.registry.roots) if isinstance(root, Flow)]
        self._readings: dict[Any, Reading] = {}
        self._structures: dict[AnyFlow, Structure] = {}
        self._callees: dict[Unit, list[Unit]] = {}
        self._paths: dict[Unit, dict[Unit, Path]] = {}
        self.paths: dict[Unit, Path] = {}  # the shortest one to each unit
        for root in app.runtime.registry.roots:
            for unit, path in self.reach(root).items():
                self.paths[unit] = min(self.paths.get(unit, path), path, key=len)
        for unit, path in list(self.paths.items()):  # no flow calls an undo, so it is in no flow's reach
            if isinstance(unit, Tool) and (undo := undo_of(unit)):
                self.paths.setdefault(undo, (*path, undo.name))
        self.flows = [unit for unit in self.paths if isinstance(unit, Flow)]
        self.tools = [unit for unit in self.paths if isinstance(unit, Tool)]
        self.servers = [unit for unit in self.paths if isinstance(unit, McpServer)]

    def structure(self, flow: AnyFlow) -> Structure:
        if flow not in self._structures:
            self._structures[flow] = flow.describe()
        return self._structures[flow]

    def code_of(self, unit: Unit) -> Reading | None:
        """The plain code that decides what `unit` calls, if it is not a declared structure that does."""
        function: Callable[..., Any]
        if isinstance(unit, FunctionFlow):
            function = unit.function
        elif isinstance(unit, Flow) and type(unit).describe is Flow.describe and not _is_ours(unit.run):
            function = unit.run
        elif isinstance(unit, Flow | Tool | Model | McpServer):
            return None
        else:
            function = unit
        if function not in self._readings:
            self._readings[function] = read(function)
        return self._readings[function]

    def callees(self, unit: Unit) -> list[Unit]:
        if unit not in self._callees:
            code = self.code_of(unit)
            found: list[Unit] = [m.target for m in code.mentions if m.target is not None] if code else []
            if isinstance(unit, Flow):
                found += [each for node in self.structure(unit).nodes for each in units_of(node)]
                found += [*unit.parts(), *(s for s in getattr(unit, "sources", ()) if isinstance(s, McpServer))]
                found += [model] if isinstance(model := getattr(unit, "model", None), Model) else []
            self._callees[unit] = list(dict.fromkeys(found))
        return self._callees[unit]

    def reach(self, start: Unit) -> dict[Unit, Path]:
        """`start` and all that it can lead to, each with the shortest path there."""
        if start not in self._paths:
            paths: dict[Unit, Path] = {start: (name_of(start),)}
            queue = [start]
            for unit in queue:
                for callee in self.callees(unit):
                    if callee not in paths:
                        paths[callee] = (*paths[unit], name_of(callee))
                        queue.append(callee)
            self._paths[start] = paths
        return self._paths[start]

    def offered(self, unit: Unit) -> list[AnyTool]:
        """The tools that a model chooses among here, and supplies the arguments for."""
        found: list[AnyTool] = list(getattr(getattr(unit, "toolbox", None), "tools", {}).values())
        if code := self.code_of(unit):
            found += [m.target for m in code.mentions if m.offered and isinstance(m.target, Tool)]
        elif isinstance(unit, Flow):
            parts = {node.name: node.part for node in self.structure(unit).nodes}
            for edge in self.structure(unit).edges:
                lent = parts.get(edge.target)
                if edge.kind == "call" and hasattr(parts.get(edge.source), "toolbox") and isinstance(lent, Tool):
                    found.append(lent)
        return list(dict.fromkeys(found))

    def is_blind(self, unit: Unit) -> bool:
        """Whether `unit` itself may call something that was not seen."""
        if (code := self.code_of(unit)) is not None:
            return any(mention.target is None for mention in code.mentions)
        return isinstance(unit, Flow) and self.structure(unit).opaque

    def may_use_a_model(self, start: Unit) -> bool:
        return any(isinstance(unit, Model) or self.is_blind(unit) for unit in self.reach(start))

    def readings(self) -> Iterator[tuple[Unit, Reading]]:
        return ((unit, code) for unit in self.paths if (code := self.code_of(unit)) is not None)

    def place(self, unit: Unit, key: str | None = None) -> Place:
        """Where `unit` is declared; or, failing that, the nearest thing above or below it that has a place."""
        above = (other for other in reversed(self.paths) if unit in self.reach(other))
        for each in itertools.chain([unit], above, self.reach(unit)):
            if place := _own_place(each) or _made_at(each, key):
                return place
        return self.app_place()

    def app_place(self) -> Place:
        return self.app.made_at or Place("<unknown>", 0)


def _made_at(unit: Unit, key: str | None) -> Place | None:
    if not isinstance(unit, Flow | McpServer):
        return source.assignment_of(unit)
    if unit.made_at is None or key is None:
        return unit.made_at
    return source.line_of_key(unit.made_at, type(unit).__name__, key)


def _own_place(unit: Unit) -> Place | None:
    function = getattr(unit, "function", None) if isinstance(unit, Flow | Tool | Model | McpServer) else unit
    place = source.place_of(function) if function else None
    return None if place is None or is_ours(place.file) else place


def undo_of(tool: Tool[Any, Any]) -> Tool[Any, Any] | None:
    undo = tool.write.undo.tool if tool.write and tool.write.undo else None
    return undo if isinstance(undo, Tool) else None


def units_of(node: Node) -> list[Unit]:
    found: list[Unit | None] = [node.part, node.function, *node.calls]
    return [unit for unit in found if unit is not None]


def sources_of(unit: Unit) -> list[str]:
    """The names of the MCP servers and the like here, whose tools are not known until a run asks."""
    return [unit.name] if isinstance(unit, McpServer) else [each.name for each in getattr(unit, "sources", ())]


def part_of(tool: AnyTool) -> Unit:
    return tool.flow if isinstance(tool, FlowTool) else tool


def name_of(unit: Unit) -> str:
    if isinstance(unit, Flow | Tool | Model | McpServer):
        return unit.name
    function = source.unwrapped(unit)
    return f"{getattr(function, '__name__', type(function).__name__)}()"


def _is_ours(function: Callable[..., Any]) -> bool:
    place = source.place_of(function)
    return place is not None and is_ours(place.file)
