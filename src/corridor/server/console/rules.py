"""A tool's gates and settings, in an operator's words."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from corridor.server.console import wording
from corridor.tools.binding import Bound, code_of
from corridor.tools.caps import Cap
from corridor.tools.declared import Declared
from corridor.tools.fields import CONTEXT
from corridor.tools.gates import After, UpTo, allow_all, ask_always
from corridor.tools.sourced import Sourced

_OTHERWISE = {"ask": "asks a person", "deny": "denies it"}


class Rule(NamedTuple):
    name: str
    meaning: str


@dataclass(frozen=True, slots=True)
class ToolRules:
    name: str
    kind: str
    purpose: str
    gates: list[Rule]
    shadows: list[Rule]
    settings: list[str]


def rules_of(tool: Declared[Any]) -> ToolRules:
    rules = tool.write or tool.read
    gates, shadows = (rules.gates, rules.shadows) if rules else ((), ())
    return ToolRules(
        tool.name,
        "write" if tool.write else "read",
        _first_paragraph(tool.docstring),
        [Rule(gate.name, _meaning(gate, tool)) for gate in gates],
        [Rule(gate.name, _meaning(gate, tool)) for gate in shadows],
        _settings(tool),
    )


def _meaning(gate: Bound, tool: Declared[Any]) -> str:
    function = gate.function
    if function is allow_all:
        return "Allows every call, unchecked."
    if function is ask_always:
        return "The tool has no gates, so a person decides every call."
    if isinstance(function, UpTo):
        bounds = _listed(f"{name} up to {_amount(tool, name, bound)}" for name, bound in function.bounds.items())
        return f"Allows {bounds}, and asks a person above that."
    if isinstance(function, Cap):
        return _cap(function, tool)
    if isinstance(function, After):
        same = f" with the same {_listed(function.match)}" if function.match else ""
        result = ", and its result allows this" if function.where else ""
        return f"Denies it unless the run has called {function.tool.name}{same}{result}."
    if isinstance(function, Sourced):
        source = "a trusted source or the run's input" if function.input else "a trusted source"
        return f"Unless {_listed(function.arguments)} came from {source}, {_OTHERWISE[function.otherwise]}."
    return _first_paragraph(inspect.getdoc(code_of(function)) or "") or "A rule in the app's own code."


def _cap(cap: Cap, tool: Declared[Any]) -> str:
    if callable(cap.at_most):
        limit = "a limit that the app works out"
    elif isinstance(cap.at_most, Mapping):
        limit = " or ".join(_amount(tool, cap.sum, most, currency) for currency, most in cap.at_most.items())
    else:
        limit = _amount(tool, cap.sum, cap.at_most)
    what = f"Adds up {cap.sum}" if cap.sum else "Counts calls"
    whose = f" for each {_listed(name.removeprefix(CONTEXT) for name in cap.per)}" if cap.per else ""
    window = f" over {wording.duration(cap.window)}" if cap.window else ""
    return f"{what}{whose}{window}. Past {limit}, it {_OTHERWISE[cap.over]}."


def _amount(tool: Declared[Any], argument: str | None, amount: Any, currency: str = "") -> str:
    money = tool.parameters.amounts.places.get((argument or "",))
    unit = money and money.unit({money.currency_from or "": currency})
    if unit and isinstance(amount, int):
        return unit.show(amount)
    if money:
        return f"{amount:,} of the currency's smallest unit"
    return f"{amount:,} {currency.upper()}".strip()


def _settings(tool: Declared[Any]) -> list[str]:
    settings = []
    if write := tool.write:
        if write.key:
            settings.append(f"Sent once for each {_listed(write.key)}")
        if write.undo:
            settings.append(f"Undone by {write.undo.tool.name}")
        if write.expires:
            settings.append(f"A request expires after {wording.duration(write.expires)}")
        if write.turns:
            settings.append("Calls take turns")
    if tool.rate:
        settings.append(f"At most {tool.rate.calls:,} in {wording.duration(tool.rate.per)}")
    return settings


def _listed(names: Iterable[str]) -> str:
    return " and ".join(names)


def _first_paragraph(text: str) -> str:
    return " ".join(text.strip().partition("\n\n")[0].split())
