"""From replayed calls to the report: counts, money and notes."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from corridor.proof.backtest.candidate import Candidate, is_trust, sees_today
from corridor.proof.backtest.report import PAST_TENSE, VERDICTS, Amount, Backtest, Change, Day, Shift, counted
from corridor.proof.backtest.steps import Case
from corridor.tools.caps import Cap
from corridor.tools.gates import UpTo, is_number
from corridor.values.money import Unit
from corridor.values.packing import Json, loads, unpack

_PROBLEMS_SHOWN = 5


def report_of(candidate: Candidate, tenant: str, since: float | None, cases: list[Case]) -> Backtest:
    cases.sort(key=lambda case: case.at)
    known = [case for case in cases if not case.problem]
    now, was = Counter(case.now for case in known), Counter(case.was for case in known)
    amounts = _Amounts(candidate)
    changed = []
    for case in known:
        if case.now != case.was:
            args = loads(case.args)
            money = () if case.is_repeat and not case.reserved else amounts.of(args)  # a repeat moves none
            changed.append(
                Change(case.run_id, case.path, case.at, unpack(args), case.was, case.now, case.reason, money)
            )
    return Backtest(
        tool=candidate.tool.name,
        tenant=tenant,
        gates=[gate.name for gate in candidate.gates],
        since=since,
        calls=len(cases),
        allowed=now["allow"],
        asked=now["ask"],
        denied=now["deny"],
        unknown=len(cases) - len(known),
        before={PAST_TENSE[verdict]: was[verdict] for verdict in VERDICTS},
        changed=changed,
        runs=list(dict.fromkeys(change.run_id for change in changed)),
        shifts=list(_shifts(changed, amounts)),
        days=_days(cases),
        notes=list(_notes(candidate, tenant, cases, changed)),
    )


class _Amounts:
    """The arguments that are `Money`; or if a tool has none, those that its gates limit."""

    def __init__(self, candidate: Candidate) -> None:
        tool = candidate.tool
        self._marked = tool.parameters.amounts
        self._limited: dict[str, None] = {}
        for gate in (*candidate.gates, *(tool.write.gates if tool.write else ())):
            if isinstance(gate.function, UpTo):
                self._limited |= dict.fromkeys(gate.function.bounds)
            elif isinstance(gate.function, Cap) and gate.function.sum:
                self._limited[gate.function.sum] = None
        self._units: dict[tuple[str, str], Unit] = {}

    def of(self, args: dict[str, Json]) -> tuple[Amount, ...]:
        sums: dict[tuple[str, str], int | Decimal] = defaultdict(int)
        for path, unit in self._marked.units(args).items():
            name = ".".join(step for step in path.split(".") if not step.isdecimal())  # a list's items add up
            if type(value := _value_at(args, path)) is int:
                sums[name, unit.currency] += value
                self._units[name, unit.currency] = unit
        for name in self._limited if not self._marked.places else ():
            if is_number(number := unpack(args.get(name))):
                currency = str(unpack(args.get("currency")) or "").strip().upper()
                sums[name, currency] += number if isinstance(number, int) else Decimal(str(number))
        return tuple(self.amount(*key, value) for key, value in sums.items())

    def amount(self, name: str, currency: str, value: int | Decimal) -> Amount:
        if unit := self._units.get((name, currency)):
            return Amount(name, currency, value, unit.show(int(value)))
        return Amount(name, currency, value, f"{value:,} {name} {currency}".strip())


def _value_at(data: Any, path: str) -> Json:
    for step in path.split("."):
        data = data[int(step)] if isinstance(data, list) else data.get(step, {})
    return data


def _shifts(changed: Sequence[Change], amounts: _Amounts) -> Iterator[Shift]:
    for was in VERDICTS:
        for now in VERDICTS:
            changes = [change for change in changed if (change.was, change.now) == (was, now)]
            sums: dict[tuple[str, str], int | Decimal] = defaultdict(int)
            for change in changes:
                for amount in change.amounts:
                    sums[amount.name, amount.currency] += amount.value
            if changes:
                money = tuple(amounts.amount(*key, sums[key]) for key in sorted(sums))
                yield Shift(was, now, len(changes), len({change.run_id for change in changes}), money)


def _days(cases: Sequence[Case]) -> list[Day]:
    days: dict[int, Day] = {}
    for case in cases:
        number = int(case.at // 86_400)
        if number not in days:
            days[number] = Day(datetime.fromtimestamp(number * 86_400, UTC).date().isoformat())
        day = days[number]
        if case.problem:
            day.unknown += 1
            continue
        day.allowed += case.now == "allow"
        day.asked += case.now == "ask"
        day.denied += case.now == "deny"
        day.changed += case.now != case.was
    return list(days.values())


def _notes(candidate: Candidate, tenant: str, cases: Sequence[Case], changed: Sequence[Change]) -> Iterator[str]:
    if not cases:
        yield f"the tenant {tenant!r} has no recorded call to {candidate.tool.name} in that time"
    if own := [gate.name for gate in candidate.gates if sees_today(gate)]:
        yield f"a gate of your own that reads the outside world sees today's, not the world as it was: {', '.join(own)}"
    if any(map(is_trust, candidate.gates)):
        yield "a Trust's gate is taken to say what it said at the time, and to ask wherever it was not heard"
    if candidate.shadows:
        names = ", ".join(gate.name for gate in candidate.shadows)
        yield f"shadow gates are not enforced, so they change nothing. To try them, take off shadow(): {names}"
    problems = Counter(case.problem for case in cases if case.problem)
    for problem, count in problems.most_common(_PROBLEMS_SHOWN):
        yield f"unknown for {counted(count, 'call')}: {problem}"
    if candidate.caps and any(not case.args for case in cases):
        yield "what erased calls took of a cap is not known, so caps may have had less room than they have here"
    if candidate.caps and any(change.now == "ask" for change in changed):
        yield "a call that would now be asked about is taken to be approved, and so uses room in caps"
    if changed:
        yield "each call is judged as it was made: what its run would have done after another verdict is not known"
