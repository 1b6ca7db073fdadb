"""open-destination and sourced-amount: what untrusted text could choose, and what `sourced` cannot hold."""

from __future__ import annotations

import ast
import inspect
import re
from collections.abc import Callable, Iterator
from typing import Any

from pydantic import PydanticUserError

from corridor.flows.flow import Flow
from corridor.proof.check import source
from corridor.proof.check.findings import Finding, finding
from corridor.proof.check.reading import Reading, Unit
from corridor.proof.check.survey import AnyFlow, Path, Survey, name_of
from corridor.proof.check.turns import gates_of
from corridor.proof.check.writes import calls_itself, declared_writes, guards
from corridor.proof.destinations import fields_in, is_destination_name, is_trusted, snake_case
from corridor.tools.caps import Cap
from corridor.tools.declare import Tool
from corridor.tools.gates import After, UpTo, ask_always, is_built_in
from corridor.tools.mcp import McpRead, McpServer
from corridor.tools.sourced import Sourced

AnyTool = Tool[Any, Any]

_AMOUNT = re.compile(r"(\w+_)?(amount|cents|pence|dollars|usd|eur|gbp|price|total|quantity|qty)(_(?!id$)\w+)?")
_IDENTIFIER = re.compile(r"(\w+_)?(ids?|numbers?|no)")


def open_destinations(survey: Survey) -> Iterator[Finding]:
    for write in survey.tools:
        names = _unjudged_destinations(write)
        exposure = next(_exposures(survey, write, names), None) if names else None
        if exposure is None:
            continue
        chosen, origin, path = exposure
        message = f"{origin} can choose {' and '.join(chosen)} of {write.name}, and no gate judges that"
        listed = ", ".join(f'"{name}"' for name in chosen)
        fix = f"add sourced({listed}) to its gates, and declare trusted=[...] on the read that gives the right value"
        yield finding("open-destination", survey.place(write), message, path, fix)


def sourced_amounts(survey: Survey) -> Iterator[Finding]:
    for unit, tool, rules in declared_writes(survey):
        gates = gates_of(rules)
        named = [name for gate in gates if isinstance(gate, Sourced) for name in gate.arguments]
        for name in dict.fromkeys(named):
            if _is_amount(unit, name) and not any(_bounds(gate, name) for gate in gates):
                message = f"sourced does not limit {name} of {tool}: a short value matches a trusted one by accident"
                fix = f'add up_to({name}=...) or a cap(..., sum="{name}") to its gates'
                yield finding("sourced-amount", survey.place(unit), message, survey.paths[unit], fix)


# Gates


def _unjudged_destinations(tool: AnyTool) -> list[str]:
    if tool.write is None:
        return []
    gates = gates_of(tool.write)
    if any(map(_always_asks, gates)):
        return []
    names = dict.fromkeys(field.path[0] for field in fields_in(tool.parameters.schema) if field.is_destination)
    return [name for name in names if not any(_judges(gate, name) for gate in gates)]


def _always_asks(gate: Callable[..., Any]) -> bool:
    if isinstance(gate, UpTo):
        return 0 in gate.bounds.values()
    definition = None if is_built_in(gate) else source.definition_of(gate)
    if definition is None:
        return gate is ask_always
    returns = [node.value for node in ast.walk(definition) if isinstance(node, ast.Return)]
    verdicts = [definition.body] if isinstance(definition, ast.Lambda) else returns
    return bool(verdicts) and all(_is_call_of(verdict, ("ask", "deny")) for verdict in verdicts)


def _is_call_of(node: ast.expr | None, names: tuple[str, ...]) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in names


def _judges(gate: Callable[..., Any], name: str) -> bool:
    if isinstance(gate, Sourced):
        return name in gate.arguments
    if isinstance(gate, After):
        return name in gate.match or (gate.where is not None and _takes(gate.where, name))
    return not is_built_in(gate) and _takes(gate, name)


def _takes(function: Callable[..., Any], name: str) -> bool:
    try:
        parameters = inspect.signature(function).parameters
    except ValueError:  # a built-in, such as where=bool
        return False
    return name in parameters or any(each.kind is each.VAR_KEYWORD for each in parameters.values())


def _bounds(gate: Callable[..., Any], name: str) -> bool:
    if isinstance(gate, UpTo):
        return name in gate.bounds
    if isinstance(gate, Cap):
        return gate.sum == name
    return not isinstance(gate, Sourced) and (_judges(gate, name) or _always_asks(gate))


def _is_amount(unit: AnyTool | McpServer, name: str) -> bool:
    if _AMOUNT.fullmatch(snake_case(name)):
        return True
    if isinstance(unit, McpServer) or is_destination_name(name):
        return False
    fields = [field for field in fields_in(unit.parameters.schema) if field.path == (name,) and field.is_open]
    is_number = any(field.schema.get("type") in ("integer", "number") for field in fields)
    return is_number and not _IDENTIFIER.fullmatch(snake_case(name))


# From a read to a write


def _exposures(survey: Survey, write: AnyTool, names: list[str]) -> Iterator[tuple[list[str], str, Path]]:
    """Each way for an outsider to fill some of `names`: those names, whose words they are, and the path."""
    for root in survey.roots:
        reads = _untrusted_reads(survey, root)
        for caller, path in survey.reach(root).items() if reads else ():
            if chosen := _chosen_by_outsiders(survey, root, caller, write, names):
                yield chosen, f"text from {name_of(reads[0])}", (*path, write.name)
    if write in survey.app.runtime.registry.roots:  # its caller is an agent elsewhere, whose reads are not seen
        yield names, "text that its caller has read", (write.name,)


def _chosen_by_outsiders(survey: Survey, root: AnyFlow, caller: Unit, write: AnyTool, names: list[str]) -> list[str]:
    if write in survey.offered(caller):
        return names
    if not calls_itself(survey, caller, write) or (isinstance(caller, Flow) and guards(caller, write)):
        return []
    code = survey.code_of(caller)
    if code is None:  # a shape fills the arguments in, from its state or a model's plan
        return names
    if code.definition is None:
        return []
    read_elsewhere = any(read not in survey.reach(caller) for read in _untrusted_reads(survey, root))
    taint = _Taint(survey, code, from_parameters=read_elsewhere)
    given = [pair for m in code.mentions if m.target is write and m.call for pair in _arguments(m.call, write)]
    return [name for name in names if any(key in (name, None) and taint.reaches(value) for key, value in given)]


def _arguments(call: ast.Call, tool: AnyTool) -> list[tuple[str | None, ast.expr]]:
    """Those of `run.call(tool, ...)`. The name is None for `**values`."""
    by_position = zip(tool.parameters.names, call.args[1:], strict=False)
    return [*by_position, *((keyword.arg, keyword.value) for keyword in call.keywords)]


def _untrusted_reads(survey: Survey, start: Unit) -> list[Unit]:
    """Those with no trusted field come first, as the likeliest way in."""
    reads = [unit for unit in survey.reach(start) if _brings_untrusted_text(unit)]
    return sorted(reads, key=lambda read: isinstance(read, Tool) and bool(read.read and read.read.trusted))


def _brings_untrusted_text(unit: Unit) -> bool:
    if isinstance(unit, McpServer):
        return any(unit.read_options.get(name, McpRead()).trusted is not True for name in unit.reads)
    if not isinstance(unit, Tool) or unit.write:
        return False
    try:
        schema = unit.result.adapter.json_schema()
    except PydanticUserError:  # it has no schema, so it may hold anything
        schema = {}
    trusted = unit.read.trusted if unit.read else False
    return any(field.is_text and not is_trusted(field.path, trusted) for field in fields_in(schema))


class _Taint:
    """Which expressions of one function may hold what an untrusted read returned."""

    def __init__(self, survey: Survey, code: Reading, *, from_parameters: bool) -> None:
        assert code.definition is not None
        self._survey = survey
        self._code = code
        self._variables: set[str] = set()
        if from_parameters:
            self._variables = {node.arg for node in ast.walk(code.definition.args) if isinstance(node, ast.arg)}
            self._variables -= {"run", "self"}
        self._trusted_fields = set(_trusted_fields(code))
        bindings = list(_bindings(code.definition))
        while new := {name for name, value in bindings if name not in self._variables and self.reaches(value)}:
            self._variables |= new

    def reaches(self, node: ast.AST) -> bool:
        if _field_taken(node) in self._trusted_fields or _is_answer(node):
            return False
        if isinstance(node, ast.Name) and node.id in self._variables:
            return True
        called = (mention.target for mention in self._code.by_node.get(node, ()) if mention.target is not None)
        if any(_untrusted_reads(self._survey, unit) for unit in called):
            return True
        return any(map(self.reaches, ast.iter_child_nodes(node)))


def _trusted_fields(code: Reading) -> Iterator[str]:
    for mention in code.mentions:
        rules = mention.target.read if isinstance(mention.target, Tool) else None
        if rules and not isinstance(rules.trusted, bool):
            yield from (field.rpartition(".")[2] for field in rules.trusted)


def _field_taken(node: ast.AST) -> object:
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant):
        return node.slice.value
    return node.attr if isinstance(node, ast.Attribute) else None


def _is_answer(node: ast.AST) -> bool:
    """A person's answer is theirs, whatever the question quoted."""
    return isinstance(node, ast.Call) and ast.unparse(node.func) == "run.ask"


def _bindings(definition: source.Definition) -> Iterator[tuple[str, ast.expr]]:
    """Each variable, with each expression that it is set from."""
    for node in ast.walk(definition):
        match node:
            case ast.Assign(targets=targets, value=value):
                pass
            case ast.AnnAssign(value=ast.expr() as value) | ast.AugAssign(value=value) | ast.NamedExpr(value=value):
                targets = [node.target]
            case ast.For(iter=value) | ast.AsyncFor(iter=value) | ast.comprehension(iter=value):
                targets = [node.target]
            case _:
                continue
        for target in targets:
            yield from ((each.id, value) for each in ast.walk(target) if isinstance(each, ast.Name))
