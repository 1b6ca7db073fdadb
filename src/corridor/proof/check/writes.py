"""The rules about writes, and who can reach each write and secret."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from corridor.flows.flow import Flow
from corridor.flows.saga import Saga
from corridor.proof.check.findings import Access, Finding, Way, finding
from corridor.proof.check.reading import Unit
from corridor.proof.check.survey import AnyFlow, Path, Survey, name_of, undo_of
from corridor.proof.check.turns import gates_of, shadows_of, turns_of
from corridor.shapes.graph import Graph
from corridor.tools.declare import Tool
from corridor.tools.declared import WriteRules
from corridor.tools.describing import policy_of, rate_of
from corridor.tools.gates import After, allow_all, ask_always
from corridor.tools.mcp import McpServer, McpWrite
from corridor.values.money import Amounts

_GATE_IT = (
    "replace allow_all with a gate that checks the arguments, such as up_to(cents=5000); or leave gates= out, so that "
    "a person decides"
)
_RECOVER_IT = (
    "add reconcile=, which looks the write up; or idempotent=True, if the other system drops repeats of call.key"
)


def open_writes(survey: Survey) -> Iterator[Finding]:
    for unit, name, rules in declared_writes(survey):
        if all(gate is allow_all for gate in gates_of(rules)) and (path := _exposed(survey, unit)):
            message = f"untrusted input can reach the write {name}, and its only gate is allow_all"
            yield finding("open-write", survey.place(unit), message, path, _GATE_IT)


def unrecoverable_writes(survey: Survey) -> Iterator[Finding]:
    for unit, name, rules in declared_writes(survey):
        if _recovery(rules) == "a person":
            message = f"after a crash or a timeout, only a person can tell whether {name} happened"
            yield finding("no-recovery", survey.place(unit), message, survey.paths[unit], _RECOVER_IT)


def bypassed_gates(survey: Survey) -> Iterator[Finding]:
    for unit, code in survey.readings():
        for tool, place in code.bypasses:
            message = f"{tool.name}.function is called directly, so no gate runs, and a replay makes the write again"
            fix = f"use `await run.call({tool.name}, ...)`"
            yield finding("bypassed-gates", place, message, (*survey.paths[unit], tool.name), fix)


def access(survey: Survey) -> Iterator[Access]:
    writes = {name: rules for _, name, rules in declared_writes(survey)}
    for unit, name, rules in declared_writes(survey):
        gates = tuple(map(_gate_name, gates_of(rules)))
        ways, key, turns = _ways(survey, unit), tuple(rules.key or ()), turns_of(name, writes)
        amounts = unit.parameters.amounts if isinstance(unit, Tool) else Amounts({})
        policy = tuple(policy_of(gates_of(rules), shadows_of(rules), amounts))
        found = Access(
            name, "write", gates, _recovery(rules), _secrets(unit), ways, key, rules.repeatable, turns, policy
        )
        if isinstance(unit, Tool):
            undo, undoes = undo_of(unit), tuple(tool.name for tool in survey.tools if undo_of(tool) is unit)
            found = replace(found, undo=undo.name if undo else None, undoes=undoes, rate=_rate(unit))
        yield found
    reads: list[Tool[Any, Any] | McpServer] = [*(tool for tool in survey.tools if not tool.write), *survey.servers]
    for unit in reads:
        if _secrets(unit) or _rate(unit):
            yield Access(unit.name, "read", (), "", _secrets(unit), _ways(survey, unit), rate=_rate(unit))


def declared_writes(survey: Survey) -> Iterator[tuple[Tool[Any, Any] | McpServer, str, WriteRules | McpWrite]]:
    for tool in survey.tools:
        if tool.write:
            yield tool, tool.name, tool.write
    for server in survey.servers:
        for name in dict.fromkeys([*server.writes, *sorted((server.allow or set()) - server.reads)]):
            if server.allow is None or name in server.allow:
                yield server, f"{server.name}:{name}", server.writes.get(name, McpWrite())


def _gate_name(gate: Any) -> str:
    if isinstance(gate, After):
        return f"after({gate.tool.name})"
    return "a person" if gate is ask_always else name_of(gate).removesuffix("()")


def _recovery(rules: WriteRules | McpWrite) -> str:
    return "reconcile" if rules.reconcile else "sending again" if rules.idempotent else "a person"


def _rate(unit: Tool[Any, Any] | McpServer) -> str | None:
    return rate_of(unit.rate) if isinstance(unit, Tool) and unit.rate else None


def _secrets(unit: Tool[Any, Any] | McpServer) -> tuple[str, ...]:
    return tuple(unit.secrets.values() if isinstance(unit, McpServer) else unit.secrets)


def _ways(survey: Survey, tool: Unit) -> tuple[Way, ...]:
    """The shortest way from each root through each flow that calls the tool, itself or by its plain functions."""
    ways: dict[tuple[str, str, str], Way] = {}
    for root in survey.roots:
        for caller, path in survey.reach(root).items():
            offered = tool in survey.offered(caller) or tool in getattr(caller, "sources", ())
            if offered or calls_itself(survey, caller, tool):
                way = Way((*path, name_of(tool)), "model" if offered else "code")
                flow = next(name for name in reversed(path) if not name.endswith("()"))
                ways.setdefault((root.name, flow, way.by), way)
    return tuple(ways.values())


def calls_itself(survey: Survey, caller: Unit, tool: Unit) -> bool:
    """A flow may list a tool that one of its functions calls. That function's way is then the one to show."""
    callees, code = survey.callees(caller), survey.code_of(caller)
    if code is not None and any(mention.target is tool for mention in code.mentions):
        return True
    return tool in callees and not any(tool in survey.reach(other) for other in callees if _is_function(other))


def _is_function(unit: Unit) -> bool:
    return callable(unit) and not isinstance(unit, Flow | Tool)


def _exposed(survey: Survey, write: Unit) -> Path | None:
    """A path from a run's input or a model's words to `write`, past no stage that has gates or a review."""
    for root in survey.roots:
        if not (_takes_input(root) or survey.may_use_a_model(root)):
            continue
        paths: dict[Unit, Path] = {root: (root.name,)}
        queue: list[Unit] = [root]
        for unit in queue:
            guarded = isinstance(unit, Flow) and guards(unit, write)
            for callee in survey.callees(unit):
                if callee not in paths and not (guarded and callee is write):
                    paths[callee] = (*paths[unit], name_of(callee))
                    queue.append(callee)
        if write in paths:
            return paths[write]
    return None


def _takes_input(flow: AnyFlow) -> bool:
    return _takes_input(flow.flow) if isinstance(flow, Saga) else getattr(flow, "takes_input", True)


def guards(flow: AnyFlow, write: Unit) -> bool:
    nodes = [runner.node for runner in flow.runners.values() if runner.part is write] if isinstance(flow, Graph) else []
    return bool(nodes) and all(node.review or set(getattr(node, "gates", ())) - {allow_all} for node in nodes)
