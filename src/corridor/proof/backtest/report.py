"""What a backtest returns."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, TypeAlias

Verdict: TypeAlias = Literal["allow", "ask", "deny"]
VERDICTS: tuple[Verdict, ...] = ("allow", "ask", "deny")  # from the mildest to the strictest
PAST_TENSE: dict[Verdict, str] = {"allow": "allowed", "ask": "asked", "deny": "denied"}


@dataclass(frozen=True, slots=True)
class Amount:
    """A value of the argument `name`, or a sum of them. `currency` is empty if nothing says what it is."""

    name: str
    currency: str
    value: int | Decimal
    shown: str


@dataclass(frozen=True, slots=True)
class Change:
    """A call whose verdict `was` one thing and would `now` be another. `reason` is that of the stricter one."""

    run_id: str
    path: str
    at: float
    args: dict[str, Any]
    was: Verdict
    now: Verdict
    reason: str
    amounts: tuple[Amount, ...]


@dataclass(frozen=True, slots=True)
class Shift:
    """All the calls that would change in one way, with a sum for each currency."""

    was: Verdict
    now: Verdict
    calls: int
    runs: int
    amounts: tuple[Amount, ...]


@dataclass(slots=True)
class Day:
    """The new verdicts on the calls of one day, in UTC."""

    date: str
    allowed: int = 0
    asked: int = 0
    denied: int = 0
    unknown: int = 0
    changed: int = 0


@dataclass(frozen=True, slots=True, repr=False)
class Backtest:
    """`calls` is the sum of the four counts after it. `before` counts what the known ones were told at the time.

    `changed` is oldest first, and `runs` holds the ids of its runs. `notes` say what the figures cannot show.
    """

    tool: str
    tenant: str
    gates: list[str]
    since: float | None
    calls: int
    allowed: int
    asked: int
    denied: int
    unknown: int
    before: dict[str, int]
    changed: list[Change]
    runs: list[str]
    shifts: list[Shift]
    days: list[Day]
    notes: list[str]

    @property
    def summary(self) -> str:
        calls = counted(self.calls, "call")
        if not self.changed:
            return f"{self.tool}: no change in {calls}"
        return f"{self.tool}: {len(self.changed):,} of {calls} would change, in {counted(len(self.runs), 'run')}"

    def __str__(self) -> str:
        lines = [self.summary]
        for shift in self.shifts:
            money = f" ({shown(shift.amounts)})" if shift.amounts else ""
            lines.append(f"  {spell_shift(shift)}: {counted(shift.calls, 'call')}{money}")
        return "\n".join([*lines, *(f"note: {note}" for note in self.notes)])

    def __repr__(self) -> str:
        return f"<Backtest of {self.summary}>"


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def shown(amounts: tuple[Amount, ...]) -> str:
    if len({amount.name for amount in amounts}) > 1:
        return " + ".join(f"{amount.name}: {amount.shown}" for amount in amounts)
    return " + ".join(amount.shown for amount in amounts)


def spell_shift(shift: Shift | Change) -> str:
    return f"{PAST_TENSE[shift.was]} -> {PAST_TENSE[shift.now]}"


def verdict_rows(found: Backtest) -> list[list[str]]:
    """Each verdict, with how many calls had it and how many would."""
    now = {"allowed": found.allowed, "asked": found.asked, "denied": found.denied}
    rows = [[word, f"{found.before[word]:,}", f"{count:,}"] for word, count in now.items()]
    if found.unknown:
        rows.append(["unknown", f"{found.unknown:,}", f"{found.unknown:,}"])
    return rows


def shift_rows(found: Backtest) -> list[list[str]]:
    return [[spell_shift(each), f"{each.calls:,}", f"{each.runs:,}", shown(each.amounts)] for each in found.shifts]
