"""A write's bounds, caps and shadow gates, and a tool's rate, in words."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from corridor.tools.binding import name_of
from corridor.tools.caps import Cap
from corridor.tools.decisions import Gate
from corridor.tools.gates import Number, UpTo
from corridor.tools.rates import Rate
from corridor.values.money import Amounts, Money

_SPANS = (("day", 86_400), ("hour", 3600), ("minute", 60))


def policy_of(gates: Iterable[Gate], shadows: Iterable[Gate], amounts: Amounts) -> list[str]:
    """A line for each. Other gates have nothing to show but their names."""
    enforced = [_in_words(gate, amounts) for gate in gates if isinstance(gate, UpTo | Cap)]
    return [*enforced, *(f"in shadow, {_in_words(gate, amounts)}" for gate in shadows)]


def rate_of(rate: Rate) -> str:
    words = f"at most {rate.calls:,} call{'s' * (rate.calls != 1)} in {_span(rate.per)}"
    return f"{words}, shared as {rate.name}" if rate.name else words


def _in_words(gate: Gate, amounts: Amounts) -> str:
    if isinstance(gate, UpTo):
        bounds = (f"{name} is above {_amount(most, amounts.places.get((name,)))}" for name, most in gate.bounds.items())
        return f"asks if {' or '.join(bounds)}"
    if not isinstance(gate, Cap):
        return name_of(gate)
    what = "calls" if gate.sum is None else f"of {gate.sum}"
    words = f"cap {gate.name}: at most {_limit(gate, amounts.places.get((gate.sum or '',)))} {what}"
    if gate.per:
        words += f" for each {' and '.join(gate.per)}"
    period = "ever" if gate.window is None else f"in {_span(gate.window)}"
    return f"{words} {period}, then {'asks' if gate.over == 'ask' else 'denies'}"


def _limit(cap: Cap, money: Money | None) -> str:
    if isinstance(cap.at_most, Mapping):
        return " or ".join(_amount(most, money, currency) for currency, most in cap.at_most.items())
    if callable(cap.at_most):
        return f"{name_of(cap.at_most)}(call)"
    return _amount(cap.at_most, money)


def _amount(number: Number, money: Money | None, currency: str = "") -> str:
    unit = money.unit({money.currency_from or "": currency}) if money else None
    if unit and number == int(number) and currency.upper() in ("", unit.currency):
        return unit.show(int(number))
    return f"{number:,} {currency.upper()}".strip()


def _span(seconds: float) -> str:
    name, size = next(((name, size) for name, size in _SPANS if seconds % size == 0), ("second", 1))
    return f"1 {name}" if seconds == size else f"{seconds / size:,g} {name}s"
