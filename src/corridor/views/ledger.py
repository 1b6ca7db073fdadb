"""The ledger: a set of runs' writes, newest first, and what they add up to. Days are in UTC.

A whole tenant's is read through each day's totals, which say where the wanted writes are. That of a customer or of a
search is read through its runs.
"""

from __future__ import annotations

import asyncio
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from corridor.kernel.votes import is_same_name
from corridor.store import starts
from corridor.store.portable import Statement, slots
from corridor.store.protocol import NEWEST, Sql
from corridor.values.money import Unit, units_from, with_money
from corridor.values.packing import as_json, unpack
from corridor.views.index import lookup
from corridor.views.index.entries import Amount, Outcome
from corridor.views.index.tables import LIMB
from corridor.views.index.upkeep import DAY

_EPOCH = date(1970, 1, 1)
_GROUP = "tool, outcome, approvers, field, currency, digits"
_LARGEST = 65_536  # bytes of an event that are loaded with a list


@dataclass(frozen=True, slots=True)
class WriteFilter:
    """`since` and `until` are both included. `approver` also matches whoever rejected a write.

    With `unapproved`, only writes on which no person decided.
    """

    tool: str = ""
    outcomes: Sequence[str] = ()
    approver: str = ""
    unapproved: bool = False
    since: date | None = None
    until: date | None = None

    @property
    def days(self) -> tuple[int, int]:
        return ((self.since or date.min) - _EPOCH).days, ((self.until or date.max) - _EPOCH).days

    def admits(self, tool: str, outcome: str, approvers: Sequence[str]) -> bool:
        if (self.tool and tool != self.tool) or (self.outcomes and outcome not in self.outcomes):
            return False
        if self.approver:
            return any(is_same_name(self.approver, name) for name in approvers)
        return not (self.unapproved and approvers)


class Place(NamedTuple):
    """Where a write stands in the ledger's order."""

    at: int  # microseconds
    run: int
    seq: int


END = Place(NEWEST, 0, 0)


@dataclass(frozen=True, slots=True)
class Write:
    """`args` is ordinary JSON, and `shown` the same with amounts as people read them.

    `reason` is why it was not sent. Like `key`, it is not for an end user. An erased write has only its envelope.
    """

    place: Place
    run_id: str
    flow: str
    path: str
    tool: str
    outcome: Outcome
    approvers: list[str]
    amounts: list[Amount]
    args: Any
    shown: Any
    context: Any
    reason: str
    key: str
    is_erased: bool

    @property
    def at(self) -> float:
        return self.place.at / 1e6

    @property
    def details(self) -> Any:
        """`shown`, without what is empty or is among `amounts`."""
        if not isinstance(self.shown, dict):
            return self.shown
        listed = {amount.field for amount in self.amounts}
        return {name: value for name, value in self.shown.items() if name not in listed and value not in ("", None)}


class Line(NamedTuple):
    """What can be added up: one argument of one tool, in one currency."""

    unit: Unit
    tool: str
    field: str


@dataclass(slots=True)
class Totals:
    """`sums` are by outcome. `tools` and `approvers` are all that the dates have, whatever else is filtered."""

    writes: Counter[str] = field(default_factory=Counter)
    sums: dict[Line, dict[str, int]] = field(default_factory=dict)
    sent_without_amount: int = 0
    tools: set[str] = field(default_factory=set)
    approvers: set[str] = field(default_factory=set)


@dataclass(frozen=True, slots=True)
class Ledger:
    """The writes of a tenant's runs; with `terms`, only of the runs that have them all."""

    sql: Sql
    tenant: str
    terms: Sequence[lookup.Term] = ()
    redacts: bool = False  # leave out what is not for an end user

    async def has_runs(self, count: int) -> bool:
        """Whether each of its terms has that many."""
        return all([await lookup.count(self.sql, term, count) == count for term in self.terms])

    async def totals(self, wanted: WriteFilter) -> Totals:
        totals = Totals()
        if not self.terms:
            query = f"""SELECT {_GROUP}, sum(writes), sum(high), sum(low) FROM ledger_days
                WHERE tenant = ? AND day BETWEEN ? AND ? GROUP BY {_GROUP}"""
            _add_up(totals, wanted, await self.sql.read(query, (self.tenant, *wanted.days)))
            return totals
        async for runs, _ in lookup.matching_all(self.sql, self.terms, NEWEST):
            where, values = self._of_runs(runs, wanted)
            query = f"""SELECT {_GROUP}, count(*) FILTER (WHERE part = 0), sum(high), sum(low) FROM ledger
                WHERE {where} GROUP BY {_GROUP}"""
            _add_up(totals, wanted, await self.sql.read(query, values))
        return totals

    async def writes(self, wanted: WriteFilter, before: Place, limit: int) -> list[Write]:
        find = self._in_runs if self.terms else self._in_days
        return await self.at(await find(wanted, before, limit))

    async def of_newest_runs(self, wanted: WriteFilter, limit: int) -> list[Write]:
        """`writes`, but it stops at the first runs that have enough, so a set of any size is quick."""
        return await self.at(await self._in_runs(wanted, END, limit, stops_early=True))

    async def _in_runs(
        self, wanted: WriteFilter, before: Place, limit: int, *, stops_early: bool = False
    ) -> list[Place]:
        places: list[Place] = []
        async for runs, _ in lookup.matching_all(self.sql, self.terms, NEWEST):
            where, values = self._of_runs(runs, wanted)
            query = f"SELECT at, run, seq, tool, outcome, approvers FROM ledger WHERE {where} AND part = 0"
            for *place, tool, outcome, approvers in await self.sql.read(query, values):
                if Place(*place) < before and wanted.admits(tool, outcome, json.loads(approvers)):
                    places.append(Place(*place))
            places = sorted(places, reverse=True)[:limit]
            if stops_early and len(places) == limit:
                break
        return places

    def _of_runs(self, runs: Sequence[int], wanted: WriteFilter) -> Statement:
        """The sum keeps a planner from going through the tenant's days, in place of these few runs."""
        where = f"run IN ({slots([0, *runs])}) AND tenant || '' = ? AND day + 0 BETWEEN ? AND ?"
        return where, (0, *runs, self.tenant, *wanted.days)

    async def _in_days(self, wanted: WriteFilter, before: Place, limit: int) -> list[Place]:
        first, last = wanted.days
        last = min(last, before.at // DAY)
        places: list[Place] = []
        latest = "SELECT max(day) FROM ledger_days WHERE tenant = ?1 AND day BETWEEN ?2 AND ?3"
        query = f"SELECT DISTINCT day, tool, outcome, approvers FROM ledger_days WHERE tenant = ?1 AND day = ({latest})"
        while len(places) < limit and (groups := await self.sql.read(query, (self.tenant, first, last))):
            admitted = [group for group in groups if wanted.admits(group[1], group[2], json.loads(group[3]))]
            places += await self._in_groups(admitted, before, limit - len(places))
            last = groups[0][0] - 1
            await asyncio.sleep(0)
        return places

    async def _in_groups(self, groups: Sequence[Sequence[Any]], before: Place, limit: int) -> list[Place]:
        """The newest of each group come straight from an index, however many writes the day has."""
        newest = f"""SELECT * FROM (SELECT at, run, seq FROM ledger WHERE part = 0 AND tenant = ? AND day = ?
            AND tool = ? AND outcome = ? AND approvers = ? AND at <= ? AND (at, run, seq) < (?, ?, ?)
            ORDER BY at DESC, run DESC, seq DESC LIMIT {limit}) newest"""
        places: list[Place] = []
        for start in range(0, len(groups), 20):
            some = groups[start : start + 20]
            query = f"{' UNION ALL '.join([newest] * len(some))} ORDER BY 1 DESC, 2 DESC, 3 DESC LIMIT {limit}"
            values = [value for group in some for value in (self.tenant, *group, before.at, *before)]
            places += [Place(*row) for row in await self.sql.read(query, values)]
        return sorted(places, reverse=True)[:limit]

    async def at(self, places: Sequence[Place]) -> list[Write]:
        """Arguments and contexts come from the journal, of which the index has no copy."""
        if not places:
            return []
        position = starts.event_position
        rows = await self.sql.read(
            f"""SELECT l.run, l.seq, l.tool, l.outcome, l.approvers, l.field, l.currency, l.digits, l.high, l.low,
                    r.id, r.flow, e.path, {_if_small("e")}, e.position, {_if_small("s")}, s.position
                FROM (VALUES {", ".join(["(?, ?)"] * len(places))}) v CROSS JOIN ledger l CROSS JOIN runs r
                CROSS JOIN events e CROSS JOIN events s
                WHERE l.run = v.column1 AND l.seq = v.column2 AND r.number = l.run
                AND e.position = {position(self.sql, "l.latest")} AND s.position = {position(self.sql, "1")}
                ORDER BY l.part""",
            [value for place in places for value in (place.run, place.seq)],
        )
        wanted = {(place.run, place.seq): place for place in places}
        found: dict[Place, Write] = {}
        for run, seq, tool, outcome, approvers, name, currency, digits, high, low, id, flow, path, *events in rows:
            place = wanted[run, seq]
            if place not in found:
                data, started = await self._data(*events[:3]), await self._data(*events[3:])
                args = as_json(unpack(data.get("args")))
                found[place] = Write(
                    place,
                    id,
                    flow,
                    path,
                    tool,
                    outcome,
                    json.loads(approvers),
                    amounts=[],
                    args=args,
                    shown=with_money(args, units_from(data)),
                    context=as_json(unpack(started.get("context"))),
                    reason="" if self.redacts else data.get("error", {}).get("reason", ""),
                    key="" if self.redacts else data.get("key", ""),
                    is_erased="erased" in data,
                )
            if currency:
                found[place].amounts.append(Amount(name, Unit(currency, digits), high * LIMB + low))
        return [found[place] for place in places if place in found]

    async def _data(self, payload: str | bytes | None, is_large: bool | None, position: int) -> dict[str, Any]:
        if is_large:
            await asyncio.sleep(0)
            [(payload,)] = await self.sql.read("SELECT payload FROM events WHERE position = ?", (position,))
        return starts.decode(payload)


def _if_small(event: str) -> str:
    size = f"length({event}.payload)"
    return f"CASE WHEN {size} < {_LARGEST} THEN {event}.payload END, {size} >= {_LARGEST}"


def _add_up(totals: Totals, wanted: WriteFilter, groups: Sequence[Sequence[Any]]) -> None:
    for tool, outcome, approvers, name, currency, digits, writes, high, low in groups:
        names = json.loads(approvers)
        totals.tools.add(tool)
        totals.approvers.update(names)
        if not wanted.admits(tool, outcome, names):
            continue
        totals.writes[outcome] += int(writes)
        if currency:
            sums = totals.sums.setdefault(Line(Unit(currency, digits), tool, name), {})
            sums[outcome] = sums.get(outcome, 0) + int(high) * LIMB + int(low)
        elif outcome == "sent":
            totals.sent_without_amount += int(writes)
