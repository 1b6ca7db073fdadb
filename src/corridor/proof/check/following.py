"""Which writes that have no undo can be followed by something that may fail."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from typing import Any

from corridor.flows.flow import Flow
from corridor.flows.structure import END, Structure
from corridor.proof.check.reading import Mention, Reading, Unit
from corridor.proof.check.survey import Survey, units_of
from corridor.tools.declare import Tool

Sequels = dict[Tool[Any, Any], str]  # for each write, in words, one thing that may fail after it
_NEVER_FAIL = ("now", "patched")
_LOOPS = (ast.For, ast.AsyncFor, ast.While)


def lacks_undo(tool: Tool[Any, Any]) -> bool:
    return tool.write is not None and tool.write.undo is None and not tool.write.notice


class Following:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._known: dict[Unit, Sequels] = {}

    def within(self, unit: Unit) -> Sequels:
        if unit not in self._known:
            self._known[unit] = {}  # for a unit that leads back to itself
            found: Sequels = {}
            for callee, sequel in self._calls(unit):
                if sequel:
                    tools = (each for each in self._survey.reach(callee) if isinstance(each, Tool))
                    found |= dict.fromkeys(filter(lacks_undo, tools), sequel)
            for callee in self._survey.callees(unit):
                found |= self.within(callee)
            self._known[unit] = found
        return self._known[unit]

    def _calls(self, unit: Unit) -> Iterator[tuple[Unit, str]]:
        if (code := self._survey.code_of(unit)) is not None:
            body = code.definition.body if code.definition else []
            yield from _in_block(code, body if isinstance(body, list) else [ast.Expr(body)], "", caught=False)
        elif isinstance(unit, Flow):
            structure = self._survey.structure(unit)
            for node in structure.nodes:
                yield from ((callee, _after_node(structure, node.name)) for callee in units_of(node))


def _after_node(structure: Structure, name: str) -> str:
    for edge in structure.edges:
        if edge.source == name and edge.target != END and edge.kind not in ("error", "call"):
            return f"a failure in {edge.target}"
        if edge.target == name and edge.kind == "call":
            return f"a later failure in {edge.source}"
        if edge.target == name and edge.kind == "fan_out":
            return "a failure in another branch"
    return ""


def _in_block(code: Reading, block: Sequence[ast.stmt], later: str, *, caught: bool) -> Iterator[tuple[Unit, str]]:
    """`later` is what may fail once the block has ended. With `caught`, a failure inside it goes no further."""
    for statement in reversed(block):
        if isinstance(statement, ast.Return):
            later = ""
        own = "" if caught else _failure_in(statement)
        after = (own or later) if isinstance(statement, _LOOPS) else later
        inner = set()
        for nested, sequel, is_caught in _blocks_of(statement, after):
            inner |= {mention for each in nested for mention in code.within(each)}
            yield from _in_block(code, nested, sequel, caught=caught or is_caught)
        mentions = [mention for mention in code.within(statement) if mention not in inner]
        for mention in mentions:
            if mention.target is not None:
                yield mention.target, after or ("" if caught else _beside(mention, mentions))
        later = own or later


def _blocks_of(statement: ast.stmt, later: str) -> Iterator[tuple[list[ast.stmt], str, bool]]:
    if isinstance(statement, ast.Try):
        closing = _first_failure(statement.finalbody) or later
        yield statement.body, _first_failure(statement.orelse) or closing, _swallows(statement)
        for block in [statement.orelse, *(handler.body for handler in statement.handlers)]:
            yield block, closing, False
        yield statement.finalbody, later, False
    elif isinstance(statement, ast.Match):
        yield from ((case.body, later, False) for case in statement.cases)
    else:
        yield getattr(statement, "body", []), later, _suppresses(statement)
        yield getattr(statement, "orelse", []), later, False


def _beside(mention: Mention, mentions: list[Mention]) -> str:
    """Of the calls in one statement, those that are not made there and then may run in any order, or often."""
    if mention.offered:
        return "a later failure of its agent"
    if mention.call is None and (mention.in_loop or len(mentions) > 1):
        return "a failure in another branch"
    return ""


def _first_failure(nodes: Sequence[ast.AST]) -> str:
    return next(filter(None, map(_failure_in, nodes)), "")


def _failure_in(node: ast.AST) -> str:
    if isinstance(node, ast.Raise | ast.Assert):
        return f"the {type(node).__name__.lower()} at line {node.lineno}"
    if isinstance(node, ast.Await) and getattr(getattr(node.value, "func", None), "attr", "") not in _NEVER_FAIL:
        return f"a failure at line {node.lineno}"
    if isinstance(node, ast.Try) and _swallows(node):
        return _first_failure([*node.handlers, *node.orelse, *node.finalbody])
    if _suppresses(node) or isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
        return ""
    return _first_failure(list(ast.iter_child_nodes(node)))


def _swallows(node: ast.Try) -> bool:
    """Which errors a handler takes is not looked at: `simulate` finds one that gets past it."""
    raises = (inner for handler in node.handlers for inner in ast.walk(handler) if isinstance(inner, ast.Raise))
    return bool(node.handlers) and not any(raises)


def _suppresses(node: ast.AST) -> bool:
    items = node.items if isinstance(node, ast.With) else []
    return any(ast.unparse(item.context_expr).partition("(")[0].endswith("suppress") for item in items)
