"""Read-only lists and counts of a set of runs, and of their requests.

SQLite's statements run on the event loop, so what reads many runs goes in short stretches, and yields between them.
"""

from __future__ import annotations

import asyncio
import re
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

from corridor import events
from corridor.store import starts
from corridor.store.portable import as_bytes, slots
from corridor.store.protocol import ENDED, NEWEST, RequestRow, RunRow, Sql, matching
from corridor.store.starts import event_position
from corridor.views.contexts import RunSet

STATUSES = ("running", "waiting", "blocked", *ENDED)
_STRETCH = 2000
_BATCH = 200
RUN_COLUMNS = ", ".join(f"r.{field.name}" for field in fields(RunRow))
_REQUEST = ", ".join(field.name for field in fields(RequestRow))


@dataclass(frozen=True, slots=True)
class RunFilter:
    """`text` is looked for, in any case, in a run's id, flow, input and context; and, with `in_reason`, its reason.

    A run matches if those and its tools' arguments have every word of the text. One of the newest 2,000, or with
    `scan` any run, also matches if one of the former has the text within it.
    """

    status: str | None = None
    flow: str | None = None
    text: str = ""
    in_reason: bool = True
    scan: bool = False
    session: str | None = None  # of `app.call`. Its calls are searched for whole words only

    @property
    def needs_index(self) -> bool:
        return bool(self.flow or self.text.strip())


def payload_text(sql: Sql) -> str:
    """The payload of the event `e`, as text in which its ASCII can be searched."""
    return "CAST(e.payload AS TEXT)" if sql.dialect == "sqlite" else "encode(e.payload, 'escape')"


async def stretches(sql: Sql, runs: RunSet, before: int) -> AsyncIterator[tuple[int, int]]:
    """Ranges of run numbers, from the lower and below the upper, newest first."""
    while before:
        lower = await below_newest(sql, runs, before, _STRETCH)
        yield lower, before
        before = lower
        await asyncio.sleep(0)


async def below_newest(sql: Sql, runs: RunSet, before: int, count: int) -> int:
    """The number of the run that comes after the newest `count` below `before`, or 0."""
    where, values = matching(runs.conditions() | {f"{runs.number} < ?": before})
    query = f"SELECT r.number FROM {runs.tables} WHERE {where} ORDER BY {runs.number} DESC LIMIT 1 OFFSET {count}"
    rows = await sql.read(query, values)
    return int(rows[0][0]) if rows else 0


def between(runs: RunSet, lower: int, upper: int) -> dict[str, object]:
    """The conditions of one stretch."""
    return runs.conditions() | {f"{runs.number} >= ?": lower, f"{runs.number} < ?": upper}


async def newest_runs(sql: Sql, runs: RunSet, wanted: RunFilter, before: int, limit: int) -> list[RunRow]:
    """Below the number `before`. It is quick only if `wanted` does not need the index."""
    return [run for run, _, _ in await _candidates(sql, runs, wanted, 0, before, limit)]


async def read_through(sql: Sql, runs: RunSet, wanted: RunFilter, floor: int, before: int, limit: int) -> list[RunRow]:
    """Search the runs themselves, newest first, from below the number `before` down to `floor`."""
    text = wanted.text.strip().casefold()
    found: list[RunRow] = []
    async for lower, upper in stretches(sql, runs, before):
        while batch := await _candidates(sql, runs, wanted, max(lower, floor), upper, _BATCH):
            for run, payload, is_large in batch:
                labels = [run.id, run.flow, run.reason if wanted.in_reason else ""]
                if _mentions(labels, text) or await _started_with(sql, run, payload, is_large, text):
                    found.append(run)
                if len(found) == limit:
                    return found
            upper = batch[-1][0].number
            await asyncio.sleep(0)
        if lower <= floor:
            break
    return found


async def _candidates(
    sql: Sql, runs: RunSet, wanted: RunFilter, lower: int, upper: int, limit: int
) -> list[tuple[RunRow, Any, Any]]:
    given = between(runs, lower, upper) | {"r.status = ?": wanted.status or None, "r.flow = ?": wanted.flow or None}
    payload, join = "NULL, NULL", ""
    if wanted.text.strip():
        # Databases disagree on case beyond ASCII, and JSON escapes some of that. So this only narrows the search.
        fragment = max(re.split(r"[^a-z0-9 @.,:/-]", wanted.text.strip().lower()), key=len)
        searched = f"r.id || ' ' || r.reason || ' ' || coalesce({payload_text(sql)}, r.flow)"
        given[f"lower({searched}) LIKE ?"] = f"%{fragment}%"
        payload, join = starts.SMALL_PAYLOAD, f"LEFT JOIN events e ON e.position = {event_position(sql, '1')}"
    where, values = matching(given)
    query = (
        f"SELECT {RUN_COLUMNS}, {payload} FROM {runs.tables} {join} WHERE {where} ORDER BY {runs.number} DESC LIMIT ?"
    )
    return [(RunRow(*row[:-2]), row[-2], row[-1]) for row in await sql.read(query, (*values, limit))]


async def _started_with(sql: Sql, run: RunRow, payload: str | bytes | None, is_large: bool | None, text: str) -> bool:
    started = await starts.started_from(sql, run.number, payload, is_large)
    return _mentions([started.get("input"), started.get("context")], text)


def _mentions(places: list[Any], text: str) -> bool:
    return any(text in value.casefold() for value in _values(places))


def _values(data: Any) -> Iterator[str]:
    if isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _values(item)
    elif data is not None:
        yield str(data)


async def first_events(sql: Sql, runs: Sequence[int]) -> dict[int, dict[str, Any]]:
    """The data of each run's `run.started`, by the run's number. Very large ones are left out."""
    if not runs:
        return {}
    rows = await sql.read(
        f"""SELECT r.number, e.payload FROM runs r JOIN events e ON e.position = {event_position(sql, "1")}
            WHERE r.number IN ({slots(runs)}) AND coalesce(length(e.payload), 0) < 65536""",
        runs,
    )
    return {number: starts.decode(payload) for number, payload in rows}


async def forks_of(sql: Sql, run: RunRow) -> list[RunRow]:
    query = f"SELECT {RUN_COLUMNS} FROM runs r WHERE tenant = ? AND parent = ? AND number > ? ORDER BY number LIMIT 20"
    return [RunRow(*row) for row in await sql.read(query, (run.tenant, run.id, run.number))]


async def entities_of(sql: Sql, runs: RunSet, after: str, limit: int) -> list[str]:
    """The entities whose memory these runs have used, in order."""
    where, values = matching(runs.conditions() | {"n.entity > ?": after})
    query = f"""SELECT DISTINCT n.entity FROM {runs.tables} CROSS JOIN entity_runs n
        WHERE n.run = r.number AND {where} ORDER BY n.entity LIMIT ?"""
    return [entity for (entity,) in await sql.read(query, (*values, limit))]


async def ids_among(sql: Sql, runs: RunSet, ids: Sequence[str]) -> set[str]:
    """Those of `ids` that are in the set."""
    if not ids:
        return set()
    where, values = matching({"r.tenant = ?": runs.tenant} | runs.includes("r.number"))
    rows = await sql.read(f"SELECT r.id FROM runs r WHERE {where} AND r.id IN ({slots(ids)})", (*values, *ids))
    return {id for (id,) in rows}


async def events_at(sql: Sql, run: int, paths: Sequence[str]) -> set[tuple[str, str]]:
    """The type and path of the run's events at any of `paths`."""
    query = f"SELECT type, path FROM events WHERE position > ? AND position < ? AND path IN ({slots(paths)})"
    return {(type, path) for type, path in await sql.read(query, (run << 32, (run + 1) << 32, *paths))}


async def last_wait_for(sql: Sql, run: RunRow, requests: Sequence[str]) -> int:
    """The number of the last `run.waiting` before any of these requests was decided."""
    rows = await sql.read(
        """SELECT position, type, CASE WHEN type = ? THEN payload END FROM events
           WHERE position > ? AND position < ? AND type IN (?, ?) ORDER BY position""",
        (events.REQUEST_DECIDED, run.number << 32, (run.number + 1) << 32, events.RUN_WAITING, events.REQUEST_DECIDED),
    )
    seq = 0
    for position, type, payload in rows:
        if type == events.RUN_WAITING:
            seq = int(position) - (run.number << 32)
        elif payload and starts.decode(payload).get("id") in requests:
            break
    return seq


def _open(runs: RunSet, now: float) -> tuple[str, list[object]]:
    given = {"tenant = ? AND state = 'open'": runs.tenant, "(expires_at IS NULL OR expires_at > ?)": now}
    return matching(given | runs.includes("requests.run"))


async def open_requests(sql: Sql, runs: RunSet, now: float, after: tuple[float, str], limit: int) -> list[RequestRow]:
    """Oldest first, after a time and an id."""
    where, values = _open(runs, now)
    rows = await sql.read(
        f"""SELECT {_REQUEST} FROM requests WHERE {where} AND created_at >= ? AND (created_at > ? OR id > ?)
            ORDER BY created_at, id LIMIT ?""",
        (*values, after[0], *after, limit),
    )
    requests = [RequestRow(*row) for row in rows]
    for request in requests:
        request.subject = as_bytes(request.subject)
    return requests


async def count_open_requests(sql: Sql, runs: RunSet, now: float, limit: int = NEWEST) -> tuple[int, float | None]:
    """How many there are, up to `limit`, and when the oldest was opened."""
    where, values = _open(runs, now)
    oldest = f"SELECT created_at FROM requests WHERE {where} ORDER BY created_at LIMIT ?"
    [(count, since)] = await sql.read(f"SELECT count(*), min(created_at) FROM ({oldest}) o", (*values, limit))
    return count, since


async def count_open_runs(sql: Sql, tenant: str, limit: int) -> int:
    some = "SELECT 1 FROM runs WHERE tenant = ? AND status IN ('running', 'waiting') LIMIT ?"
    [(count,)] = await sql.read(f"SELECT count(*) FROM ({some}) o", (tenant, min(limit, NEWEST)))
    return int(count)


async def count_by_status(sql: Sql, tenant: str) -> dict[str, int]:
    return dict(await sql.read("SELECT status, count(*) FROM runs WHERE tenant = ? GROUP BY status", (tenant,)))
