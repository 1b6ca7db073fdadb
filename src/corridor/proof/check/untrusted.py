"""open-destination and sourced-amount: what untrusted text could choose, and what `sourced` cannot hold."""

from __future__ import annotations

import ast
import inspect
import re
from collections import defaultdict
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
from corridor.proof.destinations import (
    Field,
    arguments_in,
    fields_in,
    is_covered,
    is_destination_name,
    is_trusted,
    name_to_source,
    snake_case,
)
from corridor.tools.caps import Cap
from corridor.tools.declare import Tool
from corridor.tools.gates import After, UpTo, ask_always, is_built_in
from corridor.tools.mcp import McpRead, McpServer
from corridor.tools.sourced import Sourced

AnyTool = Tool[Any, Any]
FieldPath = tuple[str, ...]
# For each untrusted read that a value may come from, the paths within the value that are trusted all the same.
Origins = set[frozenset[FieldPath]]

_AMOUNT = re.compile(r"(\w+_)?(amount|cents|pence|dollars|usd|eur|gbp|price|total|quantity|qty)(_(?!id$)\w+)?")
_IDENTIFIER = re.compile(r"(\w+_)?(ids?|numbers?|no)")


def open_destinations(survey: Survey) -> Iterator[Finding]:
    for write in survey.tools:
        destinations = _unjudged_destinations(write)
        names = list(dict.fromkeys(path[0] for path in destinations))
        exposure = next(_exposures(survey, write, names), None) if names else None
        if exposure is None:
            continue
        arguments, origin, path = exposure
        chosen = dict.fromkeys(name_to_source(each) for each in destinations if each[0] in arguments)
        message = f"{origin} can choose {' and '.join(chosen)} of {write.name}, and no gate judges that"
        listed = ", ".join(f'"{name}"' for name in chosen)
        fix = f"add sourced({listed}) to its gates, and declare trusted=[...] on the read that gives the right value"
        yield finding("open-destination", survey.place(write), message, path, fix)


def sourced_amounts(survey: Survey) -> Iterator[Finding]:
    for unit, tool, rules in declared_writes(survey):
        gates = gates_of(rules)
        named = [name for gate in gates if isinstance(gate, Sourced) for name in gate.arguments]
        for path in _amounts_among(unit, named):
            if not any(_bounds(gate, path[0]) for gate in gates):
                name = ".".join(path)
                message = f"sourced does not limit {name} of {tool}: a short value matches a trusted one by accident"
                fix = f'add up_to({name}=...) or a cap(..., sum="{name}") to its gates'
                if len(path) > 1:
                    fix = f"name only the destination in sourced, and bound {name} with a gate that takes {path[0]}"
                yield finding("sourced-amount", survey.place(unit), message, survey.paths[unit], fix)


# Gates


def _unjudged_destinations(tool: AnyTool) -> list[FieldPath]:
    if tool.write is None:
        return []
    gates = gates_of(tool.write)
    if any(map(_always_asks, gates)):
        return []
    fields = arguments_in(tool.parameters)
    paths = dict.fromkeys(named.path for shown, named in fields if shown.is_destination or named.is_destination)
    return [path for path in paths if not any(_judges(gate, path) for gate in gates)]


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


def _judges(gate: Callable[..., Any], path: FieldPath) -> bool:
    if isinstance(gate, Sourced):
        return is_covered(path, gate.arguments)
    name = path[0]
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
    return not isinstance(gate, Sourced) and (_judges(gate, (name,)) or _always_asks(gate))


def _amounts_among(unit: AnyTool | McpServer, named: list[str]) -> list[FieldPath]:
    if isinstance(unit, McpServer):
        fields = [Field(tuple(name.split(".")), {}) for name in named]
    else:
        fields = [field for field in fields_in(unit.parameters.recorded_schema) if is_covered(field.path, named)]
    return list(dict.fromkeys(field.path for field in fields if _is_amount(field)))


def _is_amount(field: Field) -> bool:
    name = snake_case(field.path[-1])
    if _AMOUNT.fullmatch(name):
        return True
    is_number = field.is_open and field.schema.get("type") in ("integer", "number")
    return is_number and not is_destination_name(name) and not _IDENTIFIER.fullmatch(name)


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
    read_elsewhere = [read for read in _untrusted_reads(survey, root) if read not in survey.reach(caller)]
    taint = _Taint(survey, code, in_parameters=set(map(_trusted_paths, read_elsewhere)))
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

    def __init__(self, survey: Survey, code: Reading, *, in_parameters: Origins) -> None:
        assert code.definition is not None
        self._survey = survey
        self._code = code
        self._variables: dict[str, Origins] = defaultdict(set)
        names = {node.arg for node in ast.walk(code.definition.args) if isinstance(node, ast.arg)}
        self._variables.update({name: set(in_parameters) for name in names - {"run", "self"}})
        bindings = list(_bindings(code.definition))
        while new := [(name, value) for name, value in bindings if self._origins(value) - self._variables[name]]:
            for name, value in new:
                self._variables[name] |= self._origins(value)

    def reaches(self, node: ast.AST) -> bool:
        return bool(self._origins(node))

    def _origins(self, node: ast.AST) -> Origins:
        """A field is trusted for the read that declares it: an invoice's `account` is not the vendor's."""
        if _is_answer(node):
            return set()
        if taken := _field_taken(node):
            whole, field, others = taken
            within = (_within(trusted, field) for trusted in self._origins(whole))
            return {trusted for trusted in within if () not in trusted}.union(*map(self._origins, others))
        if isinstance(node, ast.ListComp | ast.SetComp | ast.GeneratorExp):  # a condition only chooses among them
            return self._origins(node.elt)
        if isinstance(node, ast.Subscript) and (items := self._origins(node.value)):  # and so does an index
            indexed = (trusted | _within(trusted, "*") for trusted in items)
            return {trusted for trusted in indexed if () not in trusted}
        units = [mention.target for mention in self._code.by_node.get(node, ()) if mention.target is not None]
        found = {_trusted_paths(read) for unit in units for read in _untrusted_reads(self._survey, unit)}
        if any(map(_trusted_paths, units)):  # the read vouches for those fields, whatever it was asked
            return found
        if isinstance(node, ast.Name):
            found |= self._variables[node.id]
        return found.union(*map(self._origins, ast.iter_child_nodes(node)))


def _trusted_paths(unit: Unit) -> frozenset[FieldPath]:
    rules = unit.read if isinstance(unit, Tool) else None
    if rules is None or isinstance(rules.trusted, bool):
        return frozenset()
    return frozenset(tuple(field.split(".")) for field in rules.trusted)


def _within(trusted: frozenset[FieldPath], field: str) -> frozenset[FieldPath]:
    return frozenset(path[1:] for path in trusted if path[0] in (field, "*"))


def _field_taken(node: ast.AST) -> tuple[ast.expr, str, list[ast.expr]] | None:
    """The value that a field is taken from, the field's name, and any default."""
    match node:
        case ast.Call(func=ast.Attribute(value=whole, attr="get"), args=[ast.Constant(value=str(field)), *others]):
            return whole, field, others
        case ast.Subscript(value=whole, slice=ast.Constant(value=str(field))) | ast.Attribute(value=whole, attr=field):
            return whole, field, []
    return None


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
