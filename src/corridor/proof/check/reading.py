"""Reading a plain function for the flows, tools, models and helpers that it names. None of its code is run."""

from __future__ import annotations

import ast
import contextlib
import functools
import inspect
import sys
import types
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NoReturn, TypeAlias

from corridor.errors import UsageError
from corridor.flows.as_tool import FlowTool
from corridor.flows.flow import Flow, Part, parts_named_in
from corridor.models.base import Model
from corridor.proof.check import source
from corridor.tools.declare import Tool
from corridor.tools.mcp import McpServer
from corridor.values.places import Place, is_ours

Unit: TypeAlias = Part | Model | McpServer | Callable[..., Any]

_UNKNOWN: Any = object()
_LOOPS = (ast.For, ast.AsyncFor, ast.While, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_ASIDE = (ast.IfExp, ast.BoolOp, ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, *_LOOPS[3:])


@dataclass(frozen=True, slots=True, eq=False)
class Mention:
    """`target` is None for a call that is chosen at run time.

    `call` is set if the statement calls it there and then. Otherwise it may be called later, often or never.
    """

    target: Unit | None
    place: Place
    text: str = ""
    call: ast.Call | None = None
    in_loop: bool = False
    offered: bool = False  # among the `tools=` of an agent that the function builds


class GivenModel(Model):
    """Stands for a parameter that is annotated as a `Model`."""

    async def generate(self, prompt: object, on_text: object = None) -> NoReturn:
        raise UsageError("check calls no model")


@dataclass(slots=True)
class Reading:
    definition: source.Definition | None
    mentions: list[Mention] = field(default_factory=list)
    by_node: dict[ast.AST, list[Mention]] = field(default_factory=dict)
    bypasses: list[tuple[Tool[Any, Any], Place]] = field(default_factory=list)  # calls to a write's bare function
    patches: list[tuple[str, Place]] = field(default_factory=list)  # the names given to `run.patched`

    def within(self, node: ast.AST) -> list[Mention]:
        return [mention for inner in ast.walk(node) for mention in self.by_node.get(inner, ())]


def read(function: Callable[..., Any]) -> Reading:
    reading, place = Reading(source.definition_of(function, outermost=True)), source.place_of(function)
    if place is None or is_ours(place.file):
        return Reading(None)
    if isinstance(function, functools.partial):
        given = [unit for value in (*function.args, *function.keywords.values()) for unit in _units_in(value)]
        reading.mentions += [Mention(unit, place) for unit in given]
    if reading.definition is None:
        reading.mentions += [Mention(part, place) for part in parts_named_in(source.unwrapped(function))]
        reading.mentions.append(Mention(None, place))
    else:
        _Reader(function, reading.definition, reading).read()
    return reading


class _Reader:
    def __init__(self, function: Callable[..., Any], definition: source.Definition, reading: Reading) -> None:
        self._function = source.unwrapped(function, outermost=True)
        self._definition = definition
        self._reading = reading
        self._names: dict[str, Any] = {}
        for name, cell in zip(self._function.__code__.co_freevars, self._function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # not assigned yet
                self._names[name] = cell.cell_contents
        self._runs: set[str] = set()
        self._bind_locals()
        if inspect.ismethod(function) and (parameters := definition.args.posonlyargs + definition.args.args):
            self._names[parameters[0].arg] = function.__self__

    def _bind_locals(self) -> None:
        nodes = list(ast.walk(self._definition))
        receivers = {ast.unparse(n.value) for n in nodes if isinstance(n, ast.Attribute) and n.attr == "call"}
        for node in nodes:
            if isinstance(node, ast.arg):
                annotation = ast.unparse(node.annotation).strip("'") if node.annotation else ""
                self._names[node.arg] = GivenModel() if annotation.rpartition(".")[2] == "Model" else _UNKNOWN
                if node.arg == "run" or annotation.endswith("Run") or (not annotation and node.arg in receivers):
                    self._runs.add(node.arg)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                self._names[node.id] = _UNKNOWN
            elif isinstance(node, ast.ImportFrom):
                module = sys.modules.get(node.module or "") if not node.level else None
                self._names |= {a.asname or a.name: _attribute(module, a.name) for a in node.names}
        lists = [node.value for node in nodes if isinstance(node, ast.keyword) and node.arg == "tools"]
        self._offered = {inner for given in lists for inner in ast.walk(given)}
        self._runs |= {"run"} & set(self._function.__code__.co_freevars)
        for node in nodes:
            if isinstance(node, ast.Assign) and self._is_run(node.value):
                self._runs |= set(map(ast.unparse, node.targets))
        self._inner = {getattr(node, "name", "") for node in nodes if node is not self._definition}

    def read(self) -> None:
        arguments, body = self._definition.args, self._definition.body
        for default in filter(None, [*arguments.defaults, *arguments.kw_defaults]):
            self._visit(default, False, False)
        for node in body if isinstance(body, list) else [body]:
            self._visit(node, True, False)

    def _visit(self, node: ast.AST, now: bool, looping: bool) -> None:
        now, looping = now and not isinstance(node, _ASIDE), looping or isinstance(node, _LOOPS)
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.Call):
            children = self._visit_call(node, now, looping)
        elif isinstance(node, ast.Name | ast.Attribute) and (value := self._resolve(node)) is not _UNKNOWN:
            for unit in _units_in(value, self._function):
                self._add(node, unit, node, None, looping)
            return
        for child in children:
            self._visit(child, now, looping)

    def _visit_call(self, node: ast.Call, now: bool, looping: bool) -> list[ast.AST]:
        """Returns the parts of the call that are still to be visited."""
        callee, arguments = node.func, [*node.args, *(keyword.value for keyword in node.keywords)]
        receiver = callee.value if isinstance(callee, ast.Attribute) else None
        owner = self._resolve(receiver) if receiver else _UNKNOWN
        if isinstance(owner, Tool) and owner.write and getattr(callee, "attr", "") == "function":
            self._reading.bypasses.append((owner, self._place(node)))
        if getattr(callee, "attr", "") == "patched" and node.args:
            name = node.args[0].value if isinstance(node.args[0], ast.Constant) else self._resolve(node.args[0])
            if isinstance(name, str):
                self._reading.patches.append((name, self._place(node)))
        if self._is_run(receiver) and getattr(callee, "attr", "") == "call" and node.args:
            callee, *arguments = arguments
        elif not any(map(self._is_run, arguments)) or getattr(callee, "id", None) in self._inner:
            return [callee, *arguments]
        value = self._resolve(callee)
        if units := list(_units_in(value, self._function)):
            for unit in units:
                self._add(node, unit, callee, node if now else None, looping)
            if callee is node.func and isinstance(owner, Flow) and getattr(callee, "attr", "") != "invoke":
                self._add(node, None, callee, None, looping)  # it runs in this scope, so without its own budget
            return list(arguments)
        is_table = isinstance(callee, ast.Subscript) and any(_units_in(self._resolve(callee.value)))
        place = source.place_of(value) if callable(value) else None
        if not is_table and (place is None or not is_ours(place.file)):
            self._add(node, None, callee, None, looping)
        return [callee, *arguments]

    def _add(self, at: ast.expr, unit: Unit | None, named: ast.expr, call: ast.Call | None, looping: bool) -> None:
        mention = Mention(unit, self._place(at), ast.unparse(named), call, looping, at in self._offered)
        self._reading.mentions.append(mention)
        self._reading.by_node.setdefault(at, []).append(mention)

    def _place(self, node: ast.expr) -> Place:
        return Place(self._function.__code__.co_filename, node.lineno)

    def _is_run(self, node: ast.expr | None) -> bool:
        return isinstance(node, ast.Name | ast.Attribute) and ast.unparse(node) in self._runs

    def _resolve(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Name):
            return self._names.get(node.id, self._function.__globals__.get(node.id, _UNKNOWN))
        if not isinstance(node, ast.Attribute) or (owner := self._resolve(node.value)) is _UNKNOWN:
            return _UNKNOWN
        if isinstance(owner, Tool):  # `refund.name` calls nothing
            return owner if node.attr == "invoke" else None
        found = _attribute(owner, node.attr)
        place = source.place_of(found) if inspect.ismethod(found) else None
        if isinstance(owner, Flow | Model | McpServer) and place and is_ours(place.file):
            return owner  # as `agent.converse` does
        return found


def _attribute(owner: object, name: str) -> Any:
    """Without running a property, or a module's `__getattr__`."""
    found = inspect.getattr_static(owner, name, _UNKNOWN)
    if isinstance(found, types.MemberDescriptorType) and not inspect.isclass(owner):
        return getattr(owner, name, _UNKNOWN)
    if isinstance(found, staticmethod | classmethod):
        return getattr(owner, name)
    if inspect.isfunction(found) and inspect.getattr_static(type(owner), name, None) is found:
        return types.MethodType(found, owner)
    return _UNKNOWN if isinstance(found, property | functools.cached_property) else found


def _units_in(value: object, seen_from: Any = None, depth: int = 2) -> Iterator[Unit]:
    kind = type(value)  # isinstance would ask a lazy proxy for its class
    if issubclass(kind, Flow | Tool | Model | McpServer):
        yield value  # type: ignore[misc]
    elif issubclass(kind, FlowTool):
        yield value.flow  # type: ignore[attr-defined]
    elif kind in (dict, list, tuple) and depth:
        for item in value.values() if isinstance(value, dict) else value:  # type: ignore[attr-defined]
            yield from _units_in(item, seen_from, depth - 1)
    elif kind in (types.FunctionType, types.MethodType, functools.partial) and callable(value):
        place, package = source.place_of(value), _package_of(source.unwrapped(value))
        # An app that is installed lies among the libraries, but its own package is still followed.
        beside = place and not is_ours(place.file) and package == _package_of(seen_from)
        if beside or (place and source.is_theirs(place.file)):
            yield value


def _package_of(function: object) -> str:
    return str(getattr(function, "__module__", "")).partition(".")[0]
