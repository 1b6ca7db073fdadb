"""Queries for erasing runs' content."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from corridor.events import name_in
from corridor.store import starts
from corridor.store.portable import Statement, slots
from corridor.store.protocol import ENDED, EventRow, RunRow, Sql

REASON = "(its content was erased)"
_NUMBERS = "SELECT number FROM runs WHERE tenant = ?"
_STILL = "EXISTS (SELECT 1 FROM runs WHERE number = ? AND head = ?)"


async def first_events(sql: Sql, tenant: str, after: int) -> list[tuple[int, str | bytes | None, bool | None]]:
    """A page of a tenant's runs: each one's number, and the columns of `starts.SMALL_PAYLOAD`."""
    return await sql.read(
        f"""SELECT r.number, {starts.SMALL_PAYLOAD} FROM runs r
            JOIN events e ON e.position = {starts.event_position(sql, "1")}
            WHERE r.tenant = ? AND r.number > ? ORDER BY r.number LIMIT 500""",
        (tenant, after),
    )


async def data_of(sql: Sql, run: RunRow, type: str) -> list[tuple[str, dict[str, Any]]]:
    """The name and data of a run's events of one type. A damaged journal must be erasable too, so none is refused."""
    first = run.number * 2**32
    query = "SELECT path, payload FROM events WHERE position > ? AND position < ? AND type = ?"
    rows = await sql.read(query, (first, first + 2**32, type))
    return [(name_in(path), starts.decode(payload)) for path, payload in rows]


async def with_forks(sql: Sql, tenant: str, numbers: Sequence[int]) -> list[str]:
    """The ids of these runs and of their forks, oldest first."""
    found: dict[int, str] = {}
    for start in range(0, len(numbers), 500):
        page = numbers[start : start + 500]
        rows = await sql.read(
            f"""WITH RECURSIVE found (number, id) AS (
                    SELECT number, id FROM runs WHERE number IN ({slots(page)})
                    UNION SELECT f.number, f.id FROM runs f JOIN found ON f.parent = found.id WHERE f.tenant = ?)
                SELECT number, id FROM found""",
            (*page, tenant),
        )
        found.update(rows)
    return [found[number] for number in sorted(found)]


async def in_doubt(sql: Sql) -> set[tuple[str, str]]:
    """The tenants and ids of runs that have a write whose outcome is unknown."""
    return {(tenant, id) for tenant, id in await sql.read("SELECT tenant, run_id FROM writes WHERE state = 'pending'")}


async def blank(sql: Sql, run: RunRow, digests: Sequence[tuple[int, bytes]], record: EventRow) -> bool:
    """Swap payloads for their digests, and append `record`. False if the run was claimed since it was read."""
    first, guard = run.number * 2**32, (run.number, record.hash)
    payload = record.payload and record.payload.decode() if sql.dialect == "sqlite" else record.payload
    drop = f"UPDATE events SET salt = NULL, payload = NULL, digest = ? WHERE position = ? AND {_STILL}"
    statements: list[Statement] = [
        (
            f"""UPDATE runs SET epoch = epoch + 1, reason = '{REASON}', seq = ?, head = ?
                WHERE number = ? AND epoch = ? AND status IN {ENDED} RETURNING 1""",
            (record.seq, record.hash, run.number, run.epoch),
        ),
        *((drop, (digest, first + seq, *guard)) for seq, digest in digests),
        (
            f"INSERT INTO events SELECT ?, ?, ?, '', ?, ?, NULL, ? WHERE {_STILL}",
            (first + record.seq, record.at, record.type, record.salt, payload, record.hash, *guard),
        ),
        (f"DELETE FROM requests WHERE run = ? AND {_STILL}", (run.number, *guard)),
    ]
    return bool((await sql.transact(*statements))[0])


async def forget_results(sql: Sql, tenant: str, run_ids: Sequence[str]) -> None:
    """The keys stay taken, and caps' totals stand, with no word of whose they are.

    A pending row keeps its digest, which a later call needs in order to settle it.

    One that holds a verified write's claim loses both: settled without that claim, the write could be sent again.
    """
    for start in range(0, len(run_ids), 500):
        ids = run_ids[start : start + 500]
        update = f"""UPDATE writes SET result = NULL, digest = '', context = '' WHERE tenant = ?
                     AND (state <> 'pending' OR result IS NOT NULL) AND run_id IN ({slots(ids)})"""
        unlabel = f"UPDATE cap_entries SET label = NULL WHERE run IN ({_NUMBERS} AND id IN ({slots(ids)}))"
        await sql.transact((update, (tenant, *ids)), (unlabel, (tenant, *ids)))
