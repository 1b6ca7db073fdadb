"""Reading caps' totals, in every dialect. Amounts are reserved only in an append: see `protocol.Conditional`."""

from __future__ import annotations

import asyncio
import math
from collections.abc import AsyncIterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from corridor.store.portable import slots
from corridor.store.protocol import Reservation, Sql
from corridor.store.retention import REASON

_PAGE = 500
_NOT_IN_SERIES = """t.tenant = ?1 AND name = ?2 AND series <> ?3 AND at > ?4 AND NOT EXISTS (
    SELECT 1 FROM cap_entries own JOIN cap_totals USING (bucket) WHERE own.key = e.key AND series = ?3)"""


class Total(NamedTuple):
    bucket: str
    tenant: str
    name: str
    unit: str
    seconds: float | None
    at_most: str


class Entry(NamedTuple):
    """A write's amount in a total. `unit` and `label` are as in a `Reservation`."""

    key: str
    run: int
    at: float
    amount: str
    unit: str
    label: str


class Source(NamedTuple):
    """Digests of a tool in a series, and of how its writes are counted there."""

    tool: str
    way: str


def window_start(now: float, seconds: float | None) -> float:
    return -math.inf if seconds is None else now - seconds


async def used(sql: Sql, bucket: str, since: float) -> Decimal:
    """What is in the bucket from after `since`. It is one statement, so it sees one moment."""
    rows = await sql.read(
        """SELECT 1, used FROM cap_totals WHERE bucket = ?1
           UNION ALL SELECT -1, amount FROM cap_entries WHERE bucket = ?1 AND at <= ?2""",
        (bucket, since),
    )
    return sum((sign * Decimal(amount) for sign, amount in rows), Decimal(0))


async def oldest(sql: Sql, bucket: str, since: float, limit: int) -> list[tuple[float, Decimal]]:
    """The times and amounts of the entries that will leave the window first."""
    query = "SELECT at, amount FROM cap_entries WHERE bucket = ? AND at > ? ORDER BY at LIMIT ?"
    return [(at, Decimal(amount)) for at, amount in await sql.read(query, (bucket, since, limit))]


async def label_of(sql: Sql, bucket: str) -> str | None:
    """Whose total it is. None if each of its writes' runs was erased, or lost in a restore."""
    query = "SELECT label FROM cap_entries WHERE bucket = ? AND label IS NOT NULL ORDER BY at DESC LIMIT 1"
    rows = await sql.read(query, (bucket,))
    return rows[0][0] if rows else None


async def totals(sql: Sql, tenant: str | None, name: str | None, now: float) -> AsyncIterator[tuple[Total, Decimal]]:
    """Those that may have something in their window, each with what `used` would say."""
    after = ""
    page = f"""SELECT {", ".join(Total._fields)}, used FROM cap_totals WHERE bucket > ?1 AND (?2 = '' OR tenant = ?2)
        AND (?3 = '' OR name = ?3) AND (seconds IS NULL OR touched > ?4 - seconds) ORDER BY bucket LIMIT {_PAGE}"""
    joined = "group_concat" if sql.dialect == "sqlite" else "string_agg"
    expired = f"SELECT {joined}(amount, ' ') FROM cap_entries e WHERE e.bucket = t.bucket AND e.at <= ?4 - t.seconds"
    query = f"SELECT t.*, ({expired}) FROM ({page}) t ORDER BY bucket"
    while rows := await sql.read(query, (after, tenant or "", name or "", now)):
        after = rows[-1][0]
        for *total, stored, gone in rows:
            yield Total(*total), Decimal(stored) - sum(map(Decimal, (gone or "").split()))
        await asyncio.sleep(0)  # SQLite's statements run on the event loop


async def has_more(sql: Sql, tenant: str, than: int) -> bool:
    """Whether the tenant has more totals than that."""
    return bool(await sql.read("SELECT 1 FROM cap_totals WHERE tenant = ? LIMIT 1 OFFSET ?", (tenant, than)))


async def counted_until(sql: Sql, source: Source, series: str, overlap: float) -> float | None:
    """`overlap` before a write was last counted in the series. None if this source's earlier ones never have been."""
    if not await sql.read("SELECT 1 FROM cap_sources WHERE source = ?", ("/".join(source),)):
        return None
    [(touched,)] = await sql.read("SELECT max(touched) FROM cap_totals WHERE series = ?", (series,))
    return None if touched is None else float(touched) - overlap


async def add_source(sql: Sql, source: Source, now: float) -> None:
    """Any other way of counting its tool must now start afresh. If there was one, a row says until when."""
    others = "FROM cap_sources WHERE source LIKE ? AND source <> ?"
    which, insert = (f"{source.tool}/%", "/".join(source)), "INSERT INTO cap_sources"
    await sql.transact(
        (f"{insert} SELECT ? {others} LIMIT 1 ON CONFLICT DO NOTHING", (f"{source.tool} {now}", *which)),
        (f"DELETE {others}", which),
        (f"{insert} VALUES (?) ON CONFLICT DO NOTHING", which[1:]),
    )


async def changed_at(sql: Sql, source: Source) -> float:
    """When the way of counting its tool last changed."""
    rows = await sql.read("SELECT source FROM cap_sources WHERE source LIKE ?", (f"{source.tool} %",))
    return max((float(row.partition(" ")[2]) for (row,) in rows), default=-math.inf)


async def unlabelled(
    sql: Sql, tenant: str, name: str, series: str, since: float
) -> list[tuple[float | None, str, Entry]]:
    """The window, bucket and entry of each erased or lost write that only caps of this name in other series count."""
    rows = await sql.read(
        f"""SELECT seconds, bucket, key, run, at, amount, unit, '' FROM cap_totals t JOIN cap_entries e USING (bucket)
            WHERE label IS NULL AND {_NOT_IN_SERIES}""",
        (tenant, name, series, since),
    )
    return [(seconds, bucket, Entry(*entry)) for seconds, bucket, *entry in rows]


async def entries_of_pruned(sql: Sql, tenant: str, name: str, series: str, since: float) -> list[Entry]:
    """What pruned runs' writes count for in caps of this name in other series. No journal has their amounts."""
    rows = await sql.read(
        f"""SELECT key, run, at, amount, unit, label FROM cap_totals t JOIN cap_entries e USING (bucket)
            JOIN runs r ON r.number = run WHERE label IS NOT NULL AND reason = '{REASON}' AND {_NOT_IN_SERIES}""",
        (tenant, name, series, since),
    )
    return [Entry(*row) for row in rows]


async def correct_entry(sql: Sql, key: str, wanted: Reservation) -> None:
    """For a cap that now adds up another argument, and has counted this write already."""
    bucket, amount = wanted.bucket, Decimal(wanted.amount)
    query = "SELECT amount, used FROM cap_entries JOIN cap_totals USING (bucket) WHERE key = ? AND bucket = ?"
    entry = """UPDATE cap_entries SET amount = ?3 WHERE key = ?1 AND bucket = ?2 AND amount = ?4
        AND EXISTS (SELECT 1 FROM cap_totals WHERE bucket = ?2 AND used = ?5)"""
    total = """UPDATE cap_totals SET used = ?4 WHERE bucket = ?2 AND used = ?5
        AND EXISTS (SELECT 1 FROM cap_entries WHERE key = ?1 AND bucket = ?2 AND amount = ?3)"""
    while (rows := await sql.read(query, (key, bucket))) and Decimal(rows[0][0]) != amount:
        [(had, used)] = rows
        new, total_now = (key, bucket, f"{amount:f}"), f"{Decimal(used) + amount - Decimal(had):f}"
        # Neither applies if the total has moved.
        await sql.transact((entry, (*new, had, used)), (total, (*new, total_now, used)))


async def runs_not_counted(sql: Sql, tenant: str, series: str | None, since: float, tools: Sequence[str]) -> list[str]:
    """Those with a write, which may be by one of `tools`, that the series lacks. With no series, any such write."""
    rows = await sql.read(
        f"""SELECT DISTINCT run_id FROM writes w WHERE tenant = ? AND since > ? AND since > 0
           AND tool IN ('', {slots(tools)})
           AND state NOT IN ('free', 'undone') AND NOT EXISTS (
               SELECT 1 FROM cap_entries e JOIN cap_totals USING (bucket) WHERE e.key = w.key AND series = ?)""",
        (tenant, since, *tools, series),
    )
    return [run_id for (run_id,) in rows]
