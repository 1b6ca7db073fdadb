"""How far each schedule has got. A row holds no input or context, so erasure leaves it, and no tick runs again."""

from __future__ import annotations

from typing import NamedTuple

from corridor.store.portable import key_of, lock
from corridor.store.protocol import DIALECTS, Sql
from corridor.store.tables import FeatureSql, Tables

_TABLE = """CREATE TABLE schedules (
    tenant TEXT NOT NULL, name TEXT NOT NULL, flow TEXT NOT NULL, cron TEXT NOT NULL, zone TEXT NOT NULL,
    through DOUBLE PRECISION NOT NULL, tick DOUBLE PRECISION, run_id TEXT, PRIMARY KEY (tenant, name))"""
SCHEDULES = Tables("schedules", [dict.fromkeys(DIALECTS, (_TABLE,))])


class ScheduleRow(NamedTuple):
    tenant: str
    name: str
    flow: str
    cron: str
    zone: str
    through: float  # no tick up to this time is still to be claimed. It never goes back
    tick: float | None = None  # the last that was claimed
    run_id: str | None = None  # of that tick's run, which is stored just after the claim


class ScheduleTable:
    def __init__(self, sql: Sql) -> None:
        self._store_sql = sql
        self._sql = FeatureSql(sql, SCHEDULES)

    async def rows(self) -> list[ScheduleRow]:
        """It makes no table in a store that has had no schedule."""
        if not await self._store_sql.read("SELECT 1 FROM features WHERE name = ?", (SCHEDULES.name,)):
            return []
        return sorted(ScheduleRow(*row) for row in await self._sql.read("SELECT * FROM schedules"))

    async def row(self, tenant: str, name: str) -> ScheduleRow | None:
        rows = await self._sql.read("SELECT * FROM schedules WHERE tenant = ? AND name = ?", (tenant, name))
        return ScheduleRow(*rows[0]) if rows else None

    async def replace(self, old: ScheduleRow | None, new: ScheduleRow) -> bool:
        """False if another worker has added the row, or moved it on, since `old` was read."""
        _, changed = await self._sql.transact(
            lock(self._sql, key_of(SCHEDULES.name, new.tenant, new.name)),
            (
                """INSERT INTO schedules VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (tenant, name) DO UPDATE
                   SET flow = excluded.flow, cron = excluded.cron, zone = excluded.zone, through = excluded.through,
                       tick = excluded.tick, run_id = excluded.run_id
                   WHERE schedules.through = ? RETURNING 1""",
                (*new, None if old is None else old.through),
            ),
        )
        return bool(changed)
