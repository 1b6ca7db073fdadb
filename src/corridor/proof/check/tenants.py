"""model-tenant: a tool whose tenant comes from a model, or from the input, and not from the run."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Any

from corridor.agent.toolbox import AnyTool
from corridor.models.base import Model
from corridor.proof.check import source
from corridor.proof.check.findings import Finding, finding
from corridor.proof.check.reading import Reading, Unit
from corridor.proof.check.survey import Survey, part_of
from corridor.proof.destinations import snake_case
from corridor.shapes.supervisor import Supervisor
from corridor.shapes.transfers import tool_name
from corridor.tools.declare import Tool

# A flag or a count, such as is_tenant or max_tenants, names no tenant.
_FLAG_OR_COUNT = r"(is|has|notify|per|multi|n|num|number_of|max|min|total)_tenants?$"
_TENANT = re.compile(rf"(?!{_FLAG_OR_COUNT})(\w+_)?tenants?_?(ids?|uuid|guid|name|slug|key|code)?")
# These often name a record within a tenant, so they count only if the tool has no other way to know its tenant.
_LIKE_TENANT = re.compile(r"(org|organi[sz]ation|workspace)_(id|uuid|slug)")
_FIX = "remove that parameter, take `call: Call` first, and use call.tenant"


def model_tenants(survey: Survey) -> Iterator[Finding]:
    reported: set[Unit] = set()
    for unit, path in survey.paths.items():
        workers = unit.workers.values() if isinstance(unit, Supervisor) else ()
        for tool in [*survey.offered(unit), *(w.flow.as_tool(tool_name(w.flow)) for w in workers if not w.handoff)]:
            part = part_of(tool)
            if part not in reported and (fields := _tenant_fields(survey, tool)):
                reported.add(part)
                message = f"a model supplies {fields[0]} to {tool.name}, so it can name any tenant"
                fix = _FIX if isinstance(tool, Tool) else "remove that field from its input, and use run.tenant"
                yield finding("model-tenant", survey.place(part), message, (*path, tool.name), fix)
    for unit, code in survey.readings():
        yield from _passed_by_code(survey, unit, code)


def _passed_by_code(survey: Survey, unit: Unit, code: Reading) -> Iterator[Finding]:
    for mention in code.mentions:
        tool, call = mention.target, mention.call
        if not isinstance(tool, Tool) or call is None:
            continue
        given: dict[str | None, ast.expr] = dict(zip(tool.parameters.names, call.args[1:], strict=False))
        given |= {keyword.arg: keyword.value for keyword in call.keywords}
        for name in _tenant_fields(survey, tool):
            value = given.get(name)
            origin = _untrusted(survey, unit, code).get(_root_name(value) or "")
            if value and origin and not _is_compared(code.definition, ast.unparse(value)):
                message = f"{tool.name} is given {name}={ast.unparse(value)}, which comes from {origin}"
                yield finding("model-tenant", mention.place, message, (*survey.paths[unit], tool.name), _FIX)


def _untrusted(survey: Survey, unit: Unit, code: Reading) -> dict[str, str]:
    """The variables that hold the run's input or a model's answer, and nothing else."""
    assert code.definition is not None
    nodes = list(ast.walk(code.definition))
    stores = [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    parameters = [parameter.arg for parameter in code.definition.args.posonlyargs + code.definition.args.args]
    found = {}
    is_entry = unit in survey.roots and not any(unit in survey.callees(other) for other in survey.paths)
    if is_entry and len(parameters) > 1 and parameters[-1] not in stores:
        found[parameters[-1]] = "the run's input"
    for node in sorted((node for node in nodes if isinstance(node, ast.Assign)), key=lambda node: node.lineno):
        name = getattr(node.targets[0], "id", "")
        if stores.count(name) != 1:
            continue
        value = node.value.value if isinstance(node.value, ast.Await) else node.value
        targets = [mention.target for mention in code.by_node.get(value, ())]
        if any(isinstance(target, Model) or hasattr(target, "toolbox") for target in targets):
            found[name] = "a model"
        elif origin := found.get(_root_name(value) or ""):
            found[name] = origin
    return found


def _root_name(node: ast.expr | None) -> str | None:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def _tenant_fields(survey: Survey, tool: AnyTool) -> list[str]:
    if not isinstance(tool, Tool):
        return [name for name in _fields(tool.schema) if _TENANT.fullmatch(snake_case(name))]
    patterns = [_TENANT, *([_LIKE_TENANT] if survey.app.runtime.multi_tenant and not tool.takes_call else [])]
    names = [name for name in _fields(tool.parameters.schema) if any(p.fullmatch(snake_case(name)) for p in patterns)]
    guards = [tool.function, *(gate.function for gate in (tool.write.gates if tool.write else ()))]
    return [name for name in names if not any(_is_compared(source.definition_of(guard), name) for guard in guards)]


def _fields(schema: Any) -> Iterator[str]:
    """The names of its fields, at any depth."""
    if isinstance(schema, dict) and isinstance(schema.get("properties"), dict):
        yield from schema["properties"]
    for inner in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from _fields(inner)


def _is_compared(definition: source.Definition | None, name: str) -> bool:
    """Whether the code holds `name` against the run's own tenant."""
    for node in ast.walk(definition) if definition else ():
        if isinstance(node, ast.Compare) and len(node.comparators) == 1:
            pair = [ast.unparse(node.left), ast.unparse(node.comparators[0])]
            for one, other in (pair, pair[::-1]):
                if re.fullmatch(r"\w+\.tenant", one) and (other == name or other.endswith(f".{name}")):
                    return True
    return False
