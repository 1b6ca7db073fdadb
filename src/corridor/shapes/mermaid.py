"""Any flow as a Mermaid flowchart, from its `describe()`. None of the flow's code runs."""

from __future__ import annotations

import itertools
from typing import Any

from corridor.errors import UsageError
from corridor.flows.flow import Flow, Part
from corridor.flows.saga import Saga
from corridor.flows.structure import END, START, Edge, Node, Structure
from corridor.tools.declare import Tool
from corridor.tools.describing import policy_of, rate_of
from corridor.values.counts import check_count

__all__ = ["draw"]

_ARROWS = {"fan_out": "==>", "call": "-.->", "fallback": "-.->", "error": "-.->"}
_NAMED_KINDS = ("fallback", "error", "handoff")
_UNESCAPED = " _.,?'/-"


def draw(flow: Flow[Any, Any], *, depth: int | None = None) -> str:
    """Nested flows are drawn as boxes, `depth` levels deep. One that appears again is drawn just by its name."""
    if not isinstance(flow, Flow):
        raise UsageError(f"only a flow can be drawn; got {flow!r}")
    if depth is not None:
        check_count(depth, 0, "depth")
    if depth is not None and isinstance(flow, Saga):  # its own box is no level
        depth += 1
    drawing = _Drawing(flow, depth)
    if isinstance(flow, Saga):
        drawing.box(f"saga {flow.name}", flow.describe(), 0)
    else:
        drawing.add(flow.describe(), 0)
    return "\n".join(["flowchart TD", *drawing.lines]) + "\n"


class _Drawing:
    """Ids are ours, so a name appears only inside a label."""

    def __init__(self, root: Flow[Any, Any], depth: int | None) -> None:
        self.lines: list[str] = []
        self._depth = depth
        self._ids = (f"n{number}" for number in itertools.count())
        self._opened: set[Part] = {root}  # each once, which also ends a flow that calls itself

    def add(self, structure: Structure, level: int) -> None:
        ids = {node.name: self._node(node, level) for node in structure.nodes}
        for edge in dict.fromkeys(structure.edges):
            for name in (edge.source, edge.target):
                if name not in ids:
                    ends = name in (START, END)
                    ids[name] = (
                        self._shape("([", name.strip("()"), "])", level) if ends else self._node(Node(name), level)
                    )
            self._link(ids[edge.source], edge, ids[edge.target], level)

    def _node(self, node: Node, level: int) -> str:
        id = self._part(node.name, node.part, level) if node.part else self._shape("[", node.name, "]", level)
        for part in node.calls:
            self._link(id, Edge(node.name, part.name, "call"), self._part(part.name, part, level), level)
        return id

    def _part(self, name: str, part: Part, level: int) -> str:
        label = name if name == part.name else f"{name}, {part.name}"
        if isinstance(part, Tool):
            return self._tool(label, part, level)
        if isinstance(part, Saga):
            label = f"saga {label}"
        structure = part.describe()
        is_bare = len(structure.nodes) < 2 and not any(node.part or node.calls for node in structure.nodes)
        if is_bare or part in self._opened or (self._depth is not None and level >= self._depth):
            return self._shape("[[", label, "]]", level)
        self._opened.add(part)
        return self.box(label, structure, level)

    def box(self, label: str, structure: Structure, level: int) -> str:
        id = next(self._ids)
        self._write(f'subgraph {id} ["{_escape(label)}"]', level)
        self.add(structure, level + 1)
        self._write("end", level)
        return id

    def _tool(self, label: str, tool: Tool[Any, Any], level: int) -> str:
        """The first time that it is drawn, its policy and rate are a note beside it, and an arrow leads to its undo."""
        id = self._shape("{{", label, "}}", level) if tool.write else self._shape("[/", label, "/]", level)
        if tool in self._opened:
            return id
        self._opened.add(tool)
        if lines := _notes_on(tool):
            self._write(f'{id}p>"{"<br>".join(map(_escape, lines))}"]', level)
            self._write(f"{id} -.- {id}p", level)
        if tool.write and tool.write.undo and isinstance(undo := tool.write.undo.tool, Tool):
            self._link(id, Edge(tool.name, undo.name, "call", "undo"), self._tool(undo.name, undo, level), level)
        return id

    def _shape(self, opening: str, label: str, closing: str, level: int) -> str:
        id = next(self._ids)
        self._write(f'{id}{opening}"{_escape(label)}"{closing}', level)
        return id

    def _link(self, source: str, edge: Edge, target: str, level: int) -> None:
        label = edge.label or (edge.kind if edge.kind in _NAMED_KINDS else "")
        text = f'|"{_escape(label)}"|' if label else ""
        self._write(f"{source} {_ARROWS.get(edge.kind, '-->')}{text} {target}", level)

    def _write(self, line: str, level: int) -> None:
        self.lines.append("    " * (level + 1) + line)


def _notes_on(tool: Tool[Any, Any]) -> list[str]:
    lines = [rate_of(tool.rate)] if tool.rate else []
    if tool.write is None:
        return lines
    gates, shadows = ([gate.function for gate in each] for each in (tool.write.gates, tool.write.shadows))
    return [*policy_of(gates, shadows, tool.parameters.amounts), *lines]


def _escape(text: str) -> str:
    """Mermaid reads quotes, HTML, Markdown, icons, maths and directives inside labels: all become entity codes."""
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    safe = "".join(char if char.isalnum() or char in _UNESCAPED else f"#{ord(char)};" for char in shown)
    if safe[:1] in " _-" or safe[-1:] == "_" or safe.split(".")[0].isdecimal():  # emphasis, or a list item
        safe = "".join(f"#{ord(char)};" if char in "_-." else char for char in safe)
    # The parser looks for its `direction` statement even between quotes.
    return safe.replace("direction ", "direction#32;") if safe.strip() else "#32;"
