"""Evidence and lessons, and erasing all that is remembered. Facts have a module of their own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from corridor.memory.tables import entities, facts, removals
from corridor.store.portable import Statement, in_dialect, slots
from corridor.store.protocol import Sql

_TABLES = (
    """CREATE TABLE memory_evidence (
        number <serial>, tenant TEXT NOT NULL, entity TEXT NOT NULL, id TEXT NOT NULL, label TEXT NOT NULL,
        text <bytes> NOT NULL, run BIGINT NOT NULL, run_id TEXT NOT NULL, at DOUBLE PRECISION NOT NULL,
        UNIQUE (tenant, entity, id))""",
    "CREATE INDEX memory_evidence_by_run ON memory_evidence (run)",
    # A lesson is the sum of its sightings, so erasing a run takes back exactly what that run taught.
    """CREATE TABLE memory_sightings (
        tenant TEXT NOT NULL, entity TEXT NOT NULL, memory TEXT NOT NULL, lesson TEXT NOT NULL, kind TEXT NOT NULL,
        text <bytes> NOT NULL, run BIGINT NOT NULL, run_id TEXT NOT NULL, at DOUBLE PRECISION NOT NULL,
        until DOUBLE PRECISION NOT NULL, needs INTEGER NOT NULL, PRIMARY KEY (tenant, entity, lesson, run))""",
    "CREATE INDEX memory_sightings_by_run ON memory_sightings (run)",
)
_IMMUTABLE = "'evidence cannot be changed'"
_SQLITE = (
    f"CREATE TRIGGER evidence_changed BEFORE UPDATE ON memory_evidence BEGIN SELECT RAISE(ABORT, {_IMMUTABLE}); END",
)
_POSTGRES = (
    f"CREATE FUNCTION evidence_changed() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE {_IMMUTABLE}; END $$",
    "CREATE TRIGGER evidence_changed BEFORE UPDATE ON memory_evidence EXECUTE FUNCTION evidence_changed()",
)
SCHEMA = {
    "sqlite": (*facts.SCHEMA["sqlite"], *in_dialect("sqlite", _TABLES), *_SQLITE),
    "postgres": (*facts.SCHEMA["postgres"], *in_dialect("postgres", _TABLES), *_POSTGRES),
}
FORMAT_2 = {"sqlite": removals.schema("sqlite"), "postgres": removals.schema("postgres")}


class EvidenceRow(NamedTuple):
    tenant: str
    entity: str
    id: str
    label: str
    text: bytes
    run: int
    run_id: str
    at: float


class Sighting(NamedTuple):
    """One run's meeting with a lesson. The lesson counts once `needs` runs have met it."""

    tenant: str
    entity: str
    memory: str
    lesson: str
    kind: str
    text: bytes
    run: int
    run_id: str
    at: float
    until: float
    needs: int


async def put_evidence(sql: Sql, row: EvidenceRow) -> None:
    insert = f"INSERT INTO memory_evidence ({', '.join(row._fields)}) VALUES ({slots(row)}) ON CONFLICT DO NOTHING"
    await sql.transact((insert, row))


async def evidence(sql: Sql, tenant: str, entity: str, id: str) -> EvidenceRow | None:
    query = f"SELECT {', '.join(EvidenceRow._fields)} FROM memory_evidence WHERE tenant = ? AND entity = ? AND id = ?"
    rows = await sql.read(query, (tenant, entity, id))
    return EvidenceRow(*rows[0]) if rows else None


async def put_sightings(sql: Sql, namespace: facts.Namespace, now: float, rows: Sequence[Sighting]) -> None:
    expired = "DELETE FROM memory_sightings WHERE tenant = ? AND entity = ? AND until <= ?"
    added = [(f"INSERT INTO memory_sightings VALUES ({slots(row)}) ON CONFLICT DO NOTHING", row) for row in rows]
    await sql.transact((expired, (namespace.tenant, namespace.entity, now)), *added)


async def lessons(
    sql: Sql, tenant: str, entity: str, memory: str | None, now: float, limit: int
) -> list[tuple[Sighting, int]]:
    """Each lesson's latest sighting, and the number of runs that have met it. Newest first."""
    columns = ", ".join(Sighting._fields)
    rows = await sql.read(
        f"""SELECT {columns}, runs FROM (
                SELECT {columns}, count(*) OVER (PARTITION BY lesson) AS runs,
                       row_number() OVER (PARTITION BY lesson ORDER BY at DESC, run DESC) AS recency
                FROM memory_sightings WHERE tenant = ? AND entity = ? AND until > ?
                {"" if memory is None else "AND memory = ?"}) AS seen
            WHERE recency = 1 AND runs >= needs ORDER BY at DESC, run DESC, lesson LIMIT ?""",
        (tenant, entity, now, *([] if memory is None else [memory]), limit),
    )
    return [(Sighting(*row[:-1]), row[-1]) for row in rows]


async def delete_lesson(sql: Sql, tenant: str, entity: str, id: str) -> bool:
    query = "DELETE FROM memory_sightings WHERE tenant = ? AND entity = ? AND lesson = ? RETURNING 1"
    return bool((await sql.transact((query, (tenant, entity, id))))[0])


async def erase(sql: Sql, where: str, values: tuple[str | int, ...], *also: Statement) -> list[int]:
    """Delete the rows that match a condition on `tenant`, `entity` and `run`.

    Returns the numbers of turns, facts, pieces of evidence and sightings.
    """
    counted = ("entity_turns", "memory_facts", "memory_evidence", "memory_sightings")
    tables = (*counted[1:], "memory_changes", "entity_runs")
    results = await sql.transact(
        *((f"SELECT count(*) FROM {table} WHERE {where}", values) for table in counted),
        *entities.erasure(where, values),
        *((f"DELETE FROM {table} WHERE {where}", values) for table in tables),
        *also,
        *facts.purge_words(sql),
    )
    return [rows[0][0] for rows in results[: len(counted)]]
