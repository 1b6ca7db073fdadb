"""Read-only totals over time, for charts. Like a search, it goes through the runs in short stretches."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from corridor import events
from corridor.events import name_in
from corridor.store.protocol import NEWEST, Sql, matching
from corridor.store.starts import decode, event_position
from corridor.views.contexts import RunSet
from corridor.views.inherited import inherited_usage
from corridor.views.listings import between, payload_text, stretches

_DISORDER = 3600.0  # runs are numbered in order of time, give or take the differences between hosts' clocks


@dataclass(slots=True)
class Period:
    """What came of the runs that started in one period. `denials` counts by code: denied, rejected or expired."""

    start: float
    outcomes: Counter[str] = field(default_factory=Counter)
    denials: Counter[str] = field(default_factory=Counter)
    usd: float = 0.0
    tokens: int = 0


@dataclass(slots=True)
class Trends:
    periods: list[Period]
    denied: Counter[tuple[str, str]] = field(default_factory=Counter)  # by tool and code
    undone: Counter[str] = field(default_factory=Counter)  # writes, by tool
    standing: Counter[str] = field(default_factory=Counter)  # those that were left when their undo failed
    unpriced: int = 0  # runs whose spend leaves out a model with no known price


async def trends(sql: Sql, runs: RunSet, since: float, seconds: int, count: int) -> Trends:
    """`count` periods of `seconds` each."""
    found = Trends([Period(since + index * seconds) for index in range(count)])
    async for lower, upper in stretches(sql, runs, NEWEST):
        in_stretch, values = matching(between(runs, lower, upper))
        [(latest,)] = await sql.read(f"SELECT max(r.created_at) FROM {runs.tables} WHERE {in_stretch}", values)
        if latest is not None and latest < since - _DISORDER:
            break
        where = f"{in_stretch} AND r.created_at >= {since!r} AND r.created_at < {since + seconds * count!r}"
        offset = f"(r.created_at - {since!r}) / {seconds}"
        index = f"CAST({offset if sql.dialect == 'sqlite' else f'floor({offset})'} AS INTEGER)"
        for at, status, total, usd, tokens, unpriced in await sql.read(_totals(sql, runs, index, where), values):
            period = found.periods[at]
            period.outcomes[status] += total
            period.usd += usd or 0.0
            period.tokens += int(tokens or 0)
            found.unpriced += unpriced
        forks = f"""SELECT {index}, r.number FROM {runs.tables}
            WHERE {where} AND r.parent IS NOT NULL AND r.usage <> '{{}}'"""
        for at, fork in await sql.read(forks, values):
            inherited = await inherited_usage(sql, fork)
            found.periods[at].usd = max(found.periods[at].usd - inherited.usd, 0.0)
            found.periods[at].tokens -= inherited.tokens
        query = _denials_and_undos(sql, runs, index, where)
        for at, path, payload in await sql.read(query, (*values, events.UNDO_DONE, events.WRITE_FAILED)):
            event = decode(payload)
            if "undone" in event and not event.get("inherited"):
                writes = found.undone if event["undone"] else found.standing
                writes[name_in(path.rpartition("/")[0])] += 1
            error = event.get("error", {})
            if error.get("type") == "Denied" and not event.get("inherited"):
                code = error["code"] if error["code"] in ("rejected", "expired") else "denied"
                found.periods[at].denials[code] += 1
                found.denied[name_in(path), code] += 1
    return found


def _totals(sql: Sql, runs: RunSet, index: str, where: str) -> str:
    used = "json_extract(r.usage, '$.{}')" if sql.dialect == "sqlite" else "CAST(r.usage::json ->> '{}' AS float8)"
    usd, tokens = used.format("usd"), f"{used.format('input_tokens')} + {used.format('output_tokens')}"
    flag = "json_type(r.usage, '$.unpriced')" if sql.dialect == "sqlite" else "r.usage::json ->> 'unpriced'"
    unpriced = f"count(*) FILTER (WHERE {flag} = 'true')"
    sums = f"count(*), sum({usd}), sum({tokens}), {unpriced}"
    return f"SELECT {index}, r.status, {sums} FROM {runs.tables} WHERE {where} GROUP BY 1, 2"


def _denials_and_undos(sql: Sql, runs: RunSet, index: str, where: str) -> str:
    return f"""SELECT {index}, e.path, e.payload FROM {runs.tables} CROSS JOIN events e WHERE {where}
        AND e.position > {event_position(sql, "0")} AND e.position < {event_position(sql, "4294967296")}
        AND (e.type = ? OR (e.type = ? AND {payload_text(sql)} LIKE '%"Denied"%'))"""
