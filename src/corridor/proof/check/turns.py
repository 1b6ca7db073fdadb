"""Which writes take turns, with which others, and how to have fewer calls wait."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from corridor.proof.check.findings import TakesTurns
from corridor.proof.check.survey import name_of
from corridor.tools.binding import identity_of
from corridor.tools.declared import WriteRules
from corridor.tools.gates import Shadow, ask_always, is_built_in
from corridor.tools.mcp import McpWrite

Rules = WriteRules | McpWrite


def gates_of(rules: Rules) -> list[Any]:
    if isinstance(rules, McpWrite):
        return [gate for gate in rules.gates or () if not isinstance(gate, Shadow)] or [ask_always]
    return [gate.function for gate in rules.gates]


def shadows_of(rules: Rules) -> list[Any]:
    if isinstance(rules, McpWrite):
        return [gate.gate for gate in rules.gates or () if isinstance(gate, Shadow)]
    return [gate.function for gate in rules.shadows]


def turns_of(tool: str, writes: Mapping[str, Rules]) -> TakesTurns | None:
    """`writes` holds every write of the app, by name."""
    rules = writes[tool]
    by = _narrowed_by(rules)
    if by is None:
        return None
    gates = _own_gates(rules)
    others = [name for name, theirs in writes.items() if name != tool and _narrowed_by(theirs) is not None]
    sharing = tuple(name for name in others if gates.keys() & _own_gates(writes[name]).keys())
    return TakesTurns(tuple(gates.values()), by, sharing, "" if by else _how_to_narrow(rules))


def _narrowed_by(rules: Rules) -> tuple[str, ...] | None:
    """None if it takes no turns."""
    if isinstance(rules, WriteRules):
        return rules.turns.by if rules.turns else None
    if not isinstance(rules.turns, bool):
        return tuple(rules.turns)
    return () if rules.turns and _own_gates(rules) else None


def _own_gates(rules: Rules) -> dict[str, str]:
    """Their names, by the identity that tools share them under."""
    gates = gates_of(rules)
    return {identity_of(gate): name_of(gate).removesuffix("()") for gate in gates if not is_built_in(gate)}


def _how_to_narrow(rules: Rules) -> str:
    example = "[...]"
    if rules.key:
        example = "[" + ", ".join(f'"{field}"' for field in rules.key) + "]"
    return (
        f"turns={example} if its gates read only about what that names; turns=False if they read nothing but the "
        "call; or use built-in gates, such as up_to and after, which take no turns"
    )
