"""Reading the store that a backup replaces. It may be damaged, have format 1, or have lost time itself."""

from __future__ import annotations

import math
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NoReturn

from corridor.errors import StoreError
from corridor.store.protocol import NEWEST, Dialect, RunRow, Sql, Store

_TABLE: dict[Dialect, str] = {
    "sqlite": "SELECT 1 FROM sqlite_master WHERE name = ?",
    "postgres": "SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = ?",
}
_PERIODS = "SELECT since, until FROM restores"


class Damaged(StoreError):
    """Part of a replaced SQLite store cannot be read. The rest is still carried over."""


class LockedFile:
    """`Sql` for reading, on the connection that keeps every other out of a SQLite store."""

    dialect: Dialect = "sqlite"

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    async def read(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        try:
            return self._db.execute(sql, parameters).fetchall()
        except sqlite3.Error as error:
            raise Damaged(f"the replaced store is damaged ({error})") from None

    async def transact(self, *_: object) -> NoReturn:
        raise StoreError("the replaced store is only read")

    install = transact


async def has_table(sql: Sql, name: str) -> bool:
    return bool(await sql.read(_TABLE[sql.dialect], (name,)))


@dataclass(frozen=True, slots=True)
class Replaced:
    """`gaps` are the times of which it knows nothing. `taken` is that of the backup's last change."""

    sql: Sql
    gaps: Sequence[tuple[float, float]] = ((-math.inf, math.inf),)
    taken: float = 0.0

    @classmethod
    async def of(cls, sql: Sql, new: Store) -> Replaced:
        last_change = "SELECT coalesce(max(updated_at), 0) FROM runs"
        [(ours,)], [(taken,)] = await sql.read(last_change), await new.sql.read(last_change)
        periods = set(await sql.read(_PERIODS)) if await has_table(sql, "restores") else set()
        periods -= set(await new.sql.read(f"{_PERIODS} WHERE in_use = 1"))
        old = cls(sql, [(since, math.inf if until is None else until) for since, until in periods], taken)
        # With no mark to say so, it may be an earlier copy, or a store that was started afresh.
        parted = await old._parted_from(new)
        if parted is None and ours < taken and old.knew(taken):
            parted = ours
        return old if parted is None else replace(old, gaps=[*old.gaps, (parted, math.inf)])

    def knew(self, at: float) -> bool:
        """Whether it once had what was stored at that time. Only then was a row that it lacks deleted."""
        return not any(since < at <= until for since, until in self.gaps)

    async def run_like(self, run: RunRow) -> RunRow | None:
        """An id may have been used again for another run."""
        query = """SELECT tenant, id, flow, created_at, updated_at, parent, status, reason, usage FROM runs
                   WHERE tenant = ? AND id = ? AND created_at = ? AND number = ?"""
        rows = await self.sql.read(query, (run.tenant, run.id, run.created_at, run.number))
        return replace(RunRow(*rows[0]), number=run.number) if rows else None

    async def last_active(self) -> float | None:
        [(at,)] = await self.sql.read(
            """SELECT max(at) FROM (SELECT max(at) / 1e6 AS at FROM events
               UNION ALL SELECT max(deadline) FROM writes WHERE state = 'pending') AS latest"""
        )
        return None if at is None else float(at)

    async def _parted_from(self, new: Store) -> float | None:
        """If it lacks runs that it should have, when the last that it shares with the backup began."""
        before, lacks_one = NEWEST, False
        while page := await new.runs(None, status=None, flow=None, before=before, limit=100):
            before = page[-1].number
            for run in page:
                if await self.run_like(run):
                    return run.created_at if lacks_one else None
                lacks_one |= self.knew(run.created_at)
        return -math.inf if lacks_one else None
