"""Trust: a log of each level's history, whose last row is its present state."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from corridor.store.portable import Statement, as_bytes, slots
from corridor.store.protocol import ENDED, Sql, matching

_TABLES = (
    """CREATE TABLE trust_log (
        tenant TEXT NOT NULL, name TEXT NOT NULL, number BIGINT NOT NULL, at DOUBLE PRECISION NOT NULL,
        event TEXT NOT NULL, actor TEXT NOT NULL, reason TEXT NOT NULL, run_id TEXT NOT NULL, request TEXT,
        level TEXT NOT NULL, streak BIGINT NOT NULL, cap TEXT NOT NULL, salt TEXT NOT NULL,
        ceiling TEXT NOT NULL, to_sampled BIGINT NOT NULL, to_automatic BIGINT NOT NULL,
        sample DOUBLE PRECISION NOT NULL,
        PRIMARY KEY (tenant, name, number), UNIQUE (tenant, name, request))""",
    # Where a gate was consulted. A person's decision at that place, whichever gate asked for it, counts.
    """CREATE TABLE trust_watches (
        tenant TEXT NOT NULL, name TEXT NOT NULL, run BIGINT NOT NULL, path TEXT NOT NULL,
        PRIMARY KEY (tenant, name, run, path))""",
)
SCHEMA = {"sqlite": _TABLES, "postgres": _TABLES}


class TrustRow(NamedTuple):
    """What happened, and the state after it. `cap` is the operator's ceiling; the last four fields are the code's."""

    tenant: str
    name: str
    number: int
    at: float
    event: str
    actor: str
    reason: str
    run_id: str
    request: str | None
    level: str
    streak: int
    cap: str
    salt: str
    ceiling: str
    to_sampled: int
    to_automatic: int
    sample: float


class Decided(NamedTuple):
    id: str
    run_id: str
    subject: bytes
    decision: bytes


_UNCOUNTED = """r.run = w.run AND r.path = w.path AND r.kind = 'approval' AND r.state = 'decided' AND NOT EXISTS (
    SELECT 1 FROM trust_log l WHERE l.tenant = w.tenant AND l.name = w.name AND l.request = r.id)"""
_LOG = f"SELECT {', '.join(TrustRow._fields)} FROM trust_log"


async def log(sql: Sql, tenant: str, name: str, before: int, limit: int) -> list[TrustRow]:
    query = f"{_LOG} WHERE tenant = ? AND name = ? AND number < ? ORDER BY number DESC LIMIT ?"
    return [TrustRow(*row) for row in await sql.read(query, (tenant, name, before, limit))]


async def names(sql: Sql, tenant: str | None) -> list[tuple[str, str]]:
    """Pairs of a tenant and a name. A tenant of None means all of them."""
    where, values = matching({"number = ?": 1, "tenant = ?": tenant})
    return await sql.read(f"SELECT tenant, name FROM trust_log WHERE {where} ORDER BY tenant, name", values)


async def append(sql: Sql, row: TrustRow) -> bool:
    """False if another writer took its number, or counted its request, first."""
    insert = f"INSERT INTO trust_log VALUES ({slots(row)}) ON CONFLICT DO NOTHING RETURNING 1"
    return bool((await sql.transact((insert, row)))[0])


async def watch(sql: Sql, tenant: str, name: str, run: int, path: str) -> None:
    """Also drops the watches of ended runs, once their decisions have been counted."""
    await sql.transact(
        (
            f"""DELETE FROM trust_watches AS w WHERE tenant = ? AND name = ?
                AND NOT EXISTS (SELECT 1 FROM runs WHERE number = w.run AND status NOT IN {ENDED})
                AND NOT EXISTS (SELECT 1 FROM requests r WHERE {_UNCOUNTED})""",
            (tenant, name),
        ),
        ("INSERT INTO trust_watches VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", (tenant, name, run, path)),
    )


async def uncounted(sql: Sql, tenant: str, name: str) -> list[Decided]:
    rows = await sql.read(
        f"""SELECT r.id, r.run_id, r.subject, r.decision FROM trust_watches w CROSS JOIN requests r
            WHERE w.tenant = ? AND w.name = ? AND {_UNCOUNTED} ORDER BY r.run, r.created_at""",
        (tenant, name),
    )
    return [Decided(id, run_id, as_bytes(subject), as_bytes(decision)) for id, run_id, subject, decision in rows]


def erasure(tenant: str) -> Sequence[Statement]:
    return [(f"DELETE FROM {table} WHERE tenant = ?", (tenant,)) for table in ("trust_log", "trust_watches")]
