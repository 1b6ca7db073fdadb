"""Budgets, and the meters that hold a run to them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

from corridor.errors import GaveUp, UsageError


@dataclass(frozen=True, slots=True)
class Budget:
    """The most that a flow may spend, its children included. A step is one model call; `seconds` leaves out waits."""

    steps: int | None = None
    tokens: int | None = None
    usd: float | None = None
    seconds: float | timedelta | None = None

    def __post_init__(self) -> None:
        for name, limit in self.limits().items():
            if isinstance(limit, bool) or not isinstance(limit, int | float) or not 0 <= limit < math.inf:
                raise UsageError(f"Budget({name}={limit!r}) must be an int or float of 0 or more, or None for no limit")

    def limits(self) -> dict[str, float]:
        seconds = self.seconds.total_seconds() if isinstance(self.seconds, timedelta) else self.seconds
        given = {"steps": self.steps, "tokens": self.tokens, "usd": self.usd, "seconds": seconds}
        return {name: limit for name, limit in given.items() if limit is not None}


def limits_of(budget: Budget | None) -> dict[str, float]:
    if budget is not None and not isinstance(budget, Budget):
        raise UsageError(f"budget= must be a Budget, such as Budget(steps=10); got {budget!r}")
    return budget.limits() if budget else {}


@dataclass(slots=True)
class Usage:
    """What was spent. `estimated`: some reply gave no token counts. `unpriced`: `usd` omits a model with no price."""

    steps: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float = 0.0
    seconds: float = 0.0
    estimated: bool = False
    unpriced: bool = False

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class Spend(NamedTuple):
    """The cost of one effect. It is journaled as a list, under the key `spend`."""

    steps: int
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = 0.0
    estimated: bool = False


def add_spend(usage: Usage, spend: Sequence[Any]) -> None:
    """`spend` is a `Spend`, or its list."""
    steps, reading, writing, usd, estimated = spend
    usage.steps += steps
    usage.input_tokens += reading
    usage.output_tokens += writing
    if usd:
        usage.usd = round(usage.usd + usd, 12)  # so that the order of branches cannot show in a total
    usage.estimated |= estimated
    usage.unpriced |= usd is None


class Amount(NamedTuple):
    steps: float
    tokens: float
    usd: float


class Meter:
    """One budget. Whatever is spent here is spent from every ancestor too."""

    def __init__(self, limits: dict[str, float], spent: Usage, parent: Meter | None) -> None:
        self.limit = Amount(*(limits.get(name, math.inf) for name in Amount._fields))
        self.spent = spent
        self.held: list[Amount] = []
        self.chain: tuple[Meter, ...] = (self, *parent.chain) if parent else (self,)
        self._limited = [meter for meter in self.chain if min(meter.limit) < math.inf]
        self.caps_spend = self.limits("tokens") or self.limits("usd")

    def limits(self, name: str) -> bool:
        """Whether this budget or an ancestor caps `name`."""
        return any(getattr(meter.limit, name) < math.inf for meter in self.chain)

    def room(self, name: str) -> float:
        """How much of `name` is left, leaving aside the calls in flight."""
        return float(min(getattr(meter.limit, name) - getattr(meter.spent, name) for meter in self.chain))

    def hold(self, amount: Amount) -> bool:
        """Reserve `amount`. False if calls in flight are in the way; `GaveUp` if it can never fit."""
        fits = True
        for meter in self._limited:
            spent = meter.spent
            uses = (spent.steps, spent.tokens, spent.usd) if self.caps_spend else (spent.steps,)
            for index, used in enumerate(uses):
                limit = meter.limit[index] + 1e-12
                if used + amount[index] > limit:
                    raise _exhausted(Amount._fields[index], used, meter.limit[index])
                if meter.held and limit < math.inf:
                    fits &= used + amount[index] + sum(held[index] for held in meter.held) <= limit
        if fits:
            for meter in self.chain:
                meter.held.append(amount)
        return fits

    def settle(self, amount: Amount, spend: Spend) -> None:
        for meter in self.chain:
            meter.held.remove(amount)
            add_spend(meter.spent, spend)


def _exhausted(name: str, used: float, limit: float) -> GaveUp:
    reason = f"the budget of {limit:g} {name} does not cover another model call ({used:g} spent)"
    return GaveUp(reason, code=name, limit=limit)
