"""What a store knows of having been restored. sqlite_backup.py and postgres/restoring.sql write it."""

from __future__ import annotations

from typing import NamedTuple

from corridor.store.portable import in_dialect
from corridor.store.protocol import RESTORED, Dialect, Sql
from corridor.store.retention import REASON

# A row for each period that the store has lost. `in_use` is 0 in a SQLite backup that nothing has written to yet.
_TABLE = """CREATE TABLE restores (
    number <serial>, since DOUBLE PRECISION NOT NULL, until DOUBLE PRECISION, in_use INTEGER NOT NULL)"""
FORMAT_2: dict[Dialect, tuple[str, ...]] = {
    "sqlite": in_dialect("sqlite", [_TABLE]),
    "postgres": in_dialect("postgres", [_TABLE]),
}

# A run that failed or gave up can be resumed, so it may have gone on too.
MAY_GO_ON = f"status NOT IN ('done', 'cancelled') AND reason <> '{REASON}'"
HAS_SIGNAL = f"EXISTS (SELECT 1 FROM inbox WHERE run = runs.number AND type = '{RESTORED}')"
_FIRST = "CAST(runs.number AS NUMERIC) * 4294967296"
_HAS_EVENT = f"""EXISTS (SELECT 1 FROM events
    WHERE position BETWEEN {_FIRST} AND {_FIRST} + 4294967295 AND type = '{RESTORED}')"""


class Period(NamedTuple):
    """In seconds since the epoch. `until` is None in a backup that is not in use yet."""

    since: float
    until: float | None


class MarkedRun(NamedTuple):
    tenant: str
    id: str
    flow: str
    status: str


async def lost_periods(sql: Sql) -> list[Period]:
    return [Period(*row) for row in await sql.read("SELECT since, until FROM restores ORDER BY number")]


async def marked_runs(sql: Sql) -> list[MarkedRun]:
    """The runs that were open in a backup, and can still make a write."""
    rows = await sql.read(
        f"""SELECT tenant, id, flow, status FROM runs
            WHERE {MAY_GO_ON} AND ({HAS_SIGNAL} OR {_HAS_EVENT}) ORDER BY number"""
    )
    return [MarkedRun(*row) for row in rows]
