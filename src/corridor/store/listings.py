"""Read-only lists and counts of one tenant's runs and requests.

SQLite's statements run on the event loop, so a search goes through the runs in short stretches and yields between
them. It reads the journal itself: a search index would be one more copy of customers' text to erase.
"""

from __future__ import annotations

import asyncio
import json
import re
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

from corridor.store.portable import as_bytes, slots
from corridor.store.protocol import ENDED, NEWEST, RequestRow, RunRow, Sql, matching

STATUSES = ("running", "waiting", "blocked", *ENDED)
_STRETCH = 2000
_BATCH = 200
_RUN = ", ".join(f"r.{field.name}" for field in fields(RunRow))
_REQUEST = ", ".join(field.name for field in fields(RequestRow))
_OPEN = "tenant = ? AND state = 'open' AND (expires_at IS NULL OR expires_at > ?)"


@dataclass(frozen=True, slots=True)
class RunFilter:
    """`text` is looked for, in any case, in a run's id, flow, reason, input and context."""

    status: str | None = None
    flow: str | None = None
    text: str = ""


def event_position(sql: Sql, seq: str) -> str:
    """The key of the event numbered `seq` of the run `r`."""
    return f"{'r.number' if sql.dialect == 'sqlite' else 'r.number::numeric'} * 4294967296 + {seq}"


def payload_text(sql: Sql) -> str:
    """The payload of the event `e`, as text in which its ASCII can be searched."""
    return "CAST(e.payload AS TEXT)" if sql.dialect == "sqlite" else "encode(e.payload, 'escape')"


async def stretches(sql: Sql, tenant: str, before: int) -> AsyncIterator[tuple[int, int]]:
    """Ranges of run numbers, from the lower and below the upper, newest first."""
    floor = f"SELECT number FROM runs WHERE tenant = ? AND number < ? ORDER BY number DESC LIMIT 1 OFFSET {_STRETCH}"
    while before:
        rows = await sql.read(floor, (tenant, before))
        lower = rows[0][0] if rows else 0
        yield lower, before
        before = lower
        await asyncio.sleep(0)


async def find_runs(sql: Sql, tenant: str, wanted: RunFilter, before: int | None, limit: int) -> list[RunRow]:
    """Newest first, below the number `before`."""
    text, before = wanted.text.strip().casefold(), NEWEST if before is None else before
    if not (text or wanted.flow):
        return [run for run, _ in await _candidates(sql, tenant, wanted, 0, before, limit)]
    found: list[RunRow] = []
    async for lower, upper in stretches(sql, tenant, before):
        while batch := await _candidates(sql, tenant, wanted, lower, upper, _BATCH):
            found += [run for run, started in batch if not text or _mentions(run, started, text)]
            if len(found) >= limit:
                return found[:limit]
            upper = batch[-1][0].number
            await asyncio.sleep(0)
    return found


async def _candidates(
    sql: Sql, tenant: str, wanted: RunFilter, lower: int, upper: int, limit: int
) -> list[tuple[RunRow, Any]]:
    given: dict[str, object] = {"r.tenant = ?": tenant, "r.number >= ?": lower, "r.number < ?": upper}
    given |= {"r.status = ?": wanted.status or None, "r.flow = ?": wanted.flow or None}
    payload, join = "NULL", ""
    if wanted.text.strip():
        # Databases disagree on case beyond ASCII, and JSON escapes some of that. So this only narrows the search.
        plain = max(re.split(r"[^a-z0-9 @.,:/-]", wanted.text.strip().lower()), key=len)
        given[f"lower(r.id || ' ' || r.reason || ' ' || coalesce({payload_text(sql)}, r.flow)) LIKE ?"] = f"%{plain}%"
        payload, join = "e.payload", f"LEFT JOIN events e ON e.position = {event_position(sql, '1')}"
    where, values = matching(given)
    query = f"SELECT {_RUN}, {payload} FROM runs r {join} WHERE {where} ORDER BY r.number DESC LIMIT ?"
    return [(RunRow(*row[:-1]), row[-1]) for row in await sql.read(query, (*values, limit))]


def _mentions(run: RunRow, payload: str | bytes | None, text: str) -> bool:
    started = _started(payload)
    places = [run.id, run.flow, run.reason, started.get("input"), started.get("context")]
    return any(text in value.casefold() for value in _values(places))


def _values(data: Any) -> Iterator[str]:
    if isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _values(item)
    elif data is not None:
        yield str(data)


def _started(payload: str | bytes | None) -> dict[str, Any]:
    try:
        return dict(json.loads(as_bytes(payload))) if payload else {"erased": True}
    except (ValueError, TypeError):  # one damaged journal must not take the whole list down
        return {}


async def first_events(sql: Sql, runs: Sequence[int]) -> dict[int, dict[str, Any]]:
    """The data of each run's `run.started`, by the run's number. Very large ones are left out."""
    if not runs:
        return {}
    rows = await sql.read(
        f"""SELECT r.number, e.payload FROM runs r JOIN events e ON e.position = {event_position(sql, "1")}
            WHERE r.number IN ({slots(runs)}) AND coalesce(length(e.payload), 0) < 65536""",
        runs,
    )
    return {number: _started(payload) for number, payload in rows}


async def forks_of(sql: Sql, run: RunRow) -> list[RunRow]:
    query = f"SELECT {_RUN} FROM runs r WHERE tenant = ? AND parent = ? AND number > ? ORDER BY number LIMIT 20"
    return [RunRow(*row) for row in await sql.read(query, (run.tenant, run.id, run.number))]


async def open_requests(sql: Sql, tenant: str, now: float, after: tuple[float, str], limit: int) -> list[RequestRow]:
    """Oldest first, after a time and an id."""
    rows = await sql.read(
        f"""SELECT {_REQUEST} FROM requests WHERE {_OPEN} AND created_at >= ? AND (created_at > ? OR id > ?)
            ORDER BY created_at, id LIMIT ?""",
        (tenant, now, after[0], *after, limit),
    )
    requests = [RequestRow(*row) for row in rows]
    for request in requests:
        request.subject = as_bytes(request.subject)
    return requests


async def count_open_requests(sql: Sql, tenant: str, now: float, limit: int = NEWEST) -> tuple[int, float | None]:
    """How many there are, up to `limit`, and when the oldest was opened."""
    oldest = f"SELECT created_at FROM requests WHERE {_OPEN} ORDER BY created_at LIMIT ?"
    [(count, since)] = await sql.read(f"SELECT count(*), min(created_at) FROM ({oldest}) o", (tenant, now, limit))
    return count, since


async def count_open_runs(sql: Sql, tenant: str, limit: int) -> int:
    some = "SELECT 1 FROM runs WHERE tenant = ? AND status IN ('running', 'waiting') LIMIT ?"
    [(count,)] = await sql.read(f"SELECT count(*) FROM ({some}) o", (tenant, min(limit, NEWEST)))
    return int(count)


async def count_by_status(sql: Sql, tenant: str) -> dict[str, int]:
    return dict(await sql.read("SELECT status, count(*) FROM runs WHERE tenant = ? GROUP BY status", (tenant,)))
