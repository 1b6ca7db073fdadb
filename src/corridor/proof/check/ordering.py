"""missing-call: a path to a write that misses the call which its `after()` gate requires.

Each unit has needs: ways to the write on which it does not make the call itself. A caller that makes it first meets
them, and whatever is left at a root is a finding. Where only the data could tell, the need counts as met.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from corridor.flows.flow import Flow
from corridor.flows.structure import START, Edge, Structure
from corridor.proof.check.findings import Finding, finding
from corridor.proof.check.reading import Mention, Reading, Unit
from corridor.proof.check.survey import AnyFlow, Path, Survey, name_of, units_of
from corridor.shapes.handoff import Handoff
from corridor.shapes.swarm import Swarm
from corridor.tools.declare import Tool
from corridor.tools.gates import After
from corridor.values.places import Place

_EXITS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
# Whether the call was made so far: on no path, on only some, or perhaps on all.
_Made = Literal["never", "partly", "perhaps"]


@dataclass(frozen=True, slots=True)
class _Need:
    """A `firm` one is not behind a condition in plain code, so every declared path to it counts."""

    path: Path
    firm: bool = True
    where: Place | AnyFlow | None = None


def missing_calls(survey: Survey) -> Iterator[Finding]:
    inner = {unit for root in survey.roots for unit in survey.reach(root) if root not in survey.reach(unit)}
    for write in survey.tools:
        gates = [gate.function for gate in write.write.gates] if write.write else []
        for first in dict.fromkeys(gate.tool.name for gate in gates if isinstance(gate, After)):
            order = _Order(survey, write, first)
            needs = [need for root in survey.roots if root not in inner for need in order.needs(root)]
            for need in {need.where: need for need in reversed(needs)}.values():
                where = need.where or write
                fix = f"call {first} before {write.name} on this path, or remove the path"
                if not isinstance(where, Place) and survey.offered(where):
                    fix = f"add {first} to the tools of {name_of(where)!r}, or call it before that runs"
                message = f"{write.name} can be reached with no earlier call to {first}, and its gate would deny it"
                place = where if isinstance(where, Place) else survey.place(where)
                yield finding("missing-call", place, message, need.path, fix)


class _Order:
    def __init__(self, survey: Survey, write: Tool[Any, Any], first: str) -> None:
        self._survey = survey
        self._write = write
        self._first = first
        self._needs: dict[Unit, list[_Need]] = {write: [_Need((write.name,))]}

    def may_call_first(self, start: Unit | None) -> bool:
        if start is None:
            return True
        units = self._survey.reach(start)
        return any((isinstance(u, Tool) and u.name == self._first) or self._survey.is_blind(u) for u in units)

    def needs(self, unit: Unit | None) -> list[_Need]:
        if unit is None or self._write not in self._survey.reach(unit):
            return []
        if unit not in self._needs:
            self._needs[unit] = []  # for a unit that leads back to itself
            if (code := self._survey.code_of(unit)) is not None:
                found = self._in_code(unit, code)
            else:
                assert isinstance(unit, Flow)
                found = [replace(need, where=need.where or unit) for need in self._in_structure(unit)]
            found.sort(key=lambda need: need.firm)  # of those with one place, a firm one is kept
            distinct = {need.where: need for need in found}.values()
            self._needs[unit] = [replace(need, path=(name_of(unit), *need.path)) for need in distinct]
        return self._needs[unit]

    def _in_code(self, unit: Unit, code: Reading) -> list[_Need]:
        placed = {mention.target for mentions in code.by_node.values() for mention in mentions}
        listed = [other for other in self._survey.callees(unit) if other not in placed]  # in uses=, say
        # What is listed, and not seen to be called by a helper, may be called at any point.
        hidden = [other for other in listed if not any(other in self._survey.reach(p) for p in placed if p is not None)]
        if any(map(self.may_call_first, hidden)):
            return []
        walk = _Walk(self, code)
        if code.definition is not None:
            body = code.definition.body
            walk.block(body if isinstance(body, list) else [ast.Expr(body)], "never", True)
        if not self.may_call_first(unit):
            walk.found += [replace(need, firm=False) for other in hidden for need in self.needs(other)]
        return walk.found

    def _in_structure(self, flow: AnyFlow) -> Iterator[_Need]:
        structure = self._survey.structure(flow)
        makers = {node.name for node in structure.nodes if any(map(self.may_call_first, units_of(node)))}
        graph = _Graph(structure, makers, revisits=not isinstance(flow, Handoff | Swarm))
        paths = graph.paths_without_the_call()
        for node in structure.nodes:
            units = units_of(node)
            if node.function is not None:  # reading it shows where it calls what it names
                seen = self._survey.reach(node.function)
                units = [node.function, *(unit for unit in node.calls if unit not in seen)]
            if node.name not in paths or any(map(self.may_call_first, units[1:])):
                continue
            for unit in units:
                for need in self.needs(unit):
                    if need.firm or not graph.follows_a_maker(node.name):
                        way = [name for name in paths[node.name] if name != flow.name]
                        repeats = need.path[0].removesuffix("()") == node.name
                        where = flow if graph.follows_a_maker(node.name) else need.where
                        yield _Need((*way, *need.path[repeats:]), need.firm, where)


class _Graph:
    """A declared structure. Its `makers` are the nodes that may make the required call."""

    def __init__(self, structure: Structure, makers: set[str], *, revisits: bool) -> None:
        self._makers = makers
        self._out: dict[str, list[Edge]] = {}
        handoffs = {(edge.source, edge.target) for edge in structure.edges if revisits and edge.kind == "handoff"}
        self._can_call: dict[str, set[str]] = {}
        for edge in structure.edges:
            self._out.setdefault(edge.source, []).append(edge)
            # A handoff that can be handed back and made again is a call: after a denial, the model can mend the order.
            if edge.kind == "call" or (edge.kind == "handoff" and (edge.target, edge.source) in handoffs):
                self._can_call.setdefault(edge.source, set()).add(edge.target)

    def follows_a_maker(self, node: str) -> bool:
        return any(node in self._reach(maker, "", clean=False) for maker in self._makers if maker != node)

    def paths_without_the_call(self) -> dict[str, Path]:
        paths: dict[str, Path] = {}
        queue: list[tuple[str, frozenset[str], Path]] = [(START, frozenset(), ())]
        seen = set()
        for node, covered, path in queue:
            paths.setdefault(node, path)
            for edge in self._clean_edges(node):
                onward = covered | self._covered_by_siblings(edge)
                if edge.target not in onward and (edge.target, onward) not in seen:
                    seen.add((edge.target, onward))
                    step = [f"(if {node} fails)"] if edge.kind == "error" else []
                    queue.append((edge.target, onward, (*path, *step, edge.target)))
        return paths

    def _clean_edges(self, node: str) -> list[Edge]:
        """The ways out of `node` on which the call has not been made. A node that failed has not made it."""
        makers = self._makers & {node, *self._can_call.get(node, ())}
        return [edge for edge in self._out.get(node, ()) if edge.kind == "error" or not makers - {edge.target}]

    def _covered_by_siblings(self, edge: Edge) -> frozenset[str]:
        """Where parallel branches join, a call on any one of them has been made."""
        covered: set[str] = set()
        for other in self._out[edge.source] if edge.kind == "fan_out" else ():
            if other.kind == "fan_out" and other.label == edge.label and other is not edge:
                reached = self._reach(other.target, edge.source, clean=False)
                covered |= reached - self._reach(other.target, edge.source, clean=True)
        return frozenset(covered)

    def _reach(self, start: str, avoid: str, *, clean: bool) -> set[str]:
        queue, found = [start], {start}
        for node in queue:
            for edge in self._clean_edges(node) if clean else self._out.get(node, ()):
                if edge.target not in found and edge.target != avoid:
                    found.add(edge.target)
                    queue.append(edge.target)
        return found


class _Walk:
    """Follows a function's statements. Two conditions may be linked, so past a second one it assumes the best."""

    def __init__(self, order: _Order, code: Reading) -> None:
        self.found: list[_Need] = []
        self._order = order
        self._code = code

    def block(self, statements: list[ast.stmt], made: _Made, firm: bool) -> _Made | None:
        """Returns None if the block never reaches its end."""
        for statement in statements:
            after = self._statement(statement, made, firm)
            if after is None:
                return None
            made = after
            firm = firm and not any(isinstance(node, (*_EXITS, ast.Assert)) for node in ast.walk(statement))
        return made

    def _statement(self, node: ast.stmt, made: _Made, firm: bool) -> _Made | None:
        match node:
            case ast.If():
                return self._either([node.body, node.orelse], self._simple(node.test, made, firm))
            case ast.With() | ast.AsyncWith():
                for item in node.items:
                    made = self._simple(item, made, firm)
                return self.block(node.body, made, firm)
            case ast.Try():
                tried = self.block([*node.body, *node.orelse], made, firm)
                caught: _Made = "perhaps" if made != "never" or self._makes(self._code.within(node)) else "never"
                for block in [*(handler.body for handler in node.handlers), node.finalbody]:
                    self.block(block, caught, False)
                return caught if node.handlers or node.finalbody else tried
            case ast.For() | ast.AsyncFor() | ast.While():
                made = "perhaps" if made != "never" or self._makes(self._code.within(node)) else "never"
                self.block([*node.body, *node.orelse], made, False)
                return made
            case ast.Match():
                made = self._simple(node.subject, made, firm)
                return "perhaps" if (ended := self._either([case.body for case in node.cases], made)) is None else ended
        made = self._simple(node, made, firm)
        return None if isinstance(node, _EXITS) else made

    def _either(self, blocks: list[list[ast.stmt]], made: _Made) -> _Made | None:
        ends = {self.block(block, "perhaps" if made == "partly" else made, False) for block in blocks} - {None}
        return "partly" if len(ends) > 1 else next(iter(ends), None)

    def _simple(self, node: ast.AST, made: _Made, firm: bool) -> _Made:
        mentions = self._code.within(node)
        for mention in mentions:
            if made == "perhaps" or self._makes(mentions, but=mention):
                continue
            for need in self._order.needs(mention.target):
                certain = need.firm and mention.call is not None
                if certain or not self._makes(self._code.mentions, but=mention):
                    self.found.append(_Need(need.path, certain and firm, need.where or mention.place))
        return "perhaps" if self._makes(mentions) else made

    def _makes(self, mentions: list[Mention], but: Mention | None = None) -> bool:
        return any(self._order.may_call_first(mention.target) for mention in mentions if mention is not but)
