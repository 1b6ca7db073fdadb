"""How far each schedule has got.

A schedule has a row under its name, and a copy under a digest of its work, by which it is found after a rename. Neither
holds an input or a context, so erasure leaves them, and no tick runs again.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from corridor.store.portable import key_of, lock
from corridor.store.protocol import DIALECTS, Sql
from corridor.store.tables import FeatureSql, Tables

_TABLE = """CREATE TABLE schedules (
    tenant TEXT NOT NULL, name TEXT NOT NULL, flow TEXT NOT NULL, cron TEXT NOT NULL, zone TEXT NOT NULL,
    through DOUBLE PRECISION NOT NULL, tick DOUBLE PRECISION, run_id TEXT, PRIMARY KEY (tenant, name))"""
SCHEDULES = Tables("schedules", [dict.fromkeys(DIALECTS, (_TABLE,))])
_ROW = "(?, ?, ?, ?, ?, CAST(? AS DOUBLE PRECISION), CAST(? AS DOUBLE PRECISION), ?)"
_WORK = "\t"  # before a digest. No schedule's name can have it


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
        rows = (ScheduleRow(*row) for row in await self._sql.read("SELECT * FROM schedules"))
        return sorted(row for row in rows if not row.name.startswith(_WORK))

    async def row(self, tenant: str, name: str, work: str, declared_at: float) -> ScheduleRow | None:
        """As far as the schedule has got, under this name or under another that has done the same `work`."""
        query = "SELECT * FROM schedules WHERE tenant = ? AND name IN (?, ?)"
        rows = {row[1]: ScheduleRow(*row) for row in await self._sql.read(query, (tenant, name, _WORK + work))}
        own, shared = rows.get(name), rows.get(_WORK + work)
        if shared is None:
            return own
        if own is None:
            through = shared.through if await self._is_current(shared) else max(shared.through, declared_at)
            return shared._replace(name=name, through=through)
        last = max(own, shared, key=lambda row: row.tick or -math.inf)
        return own._replace(through=max(own.through, shared.through), tick=last.tick, run_id=last.run_id)

    async def latest_like(self, row: ScheduleRow) -> float:
        """How far any schedule with this flow, cron and zone has got, as this one may have under another name."""
        query = "SELECT max(through) FROM schedules WHERE tenant = ? AND flow = ? AND cron = ? AND zone = ?"
        [(through,)] = await self._sql.read(query, (row.tenant, row.flow, row.cron, row.zone))
        return float(through or row.through)

    async def _is_current(self, copy: ScheduleRow) -> bool:
        """False if its schedule has gone on to other work, and so has missed no tick of this."""
        query = "SELECT name, run_id FROM schedules WHERE tenant = ? AND flow = ? AND through = ?"
        rows = await self._sql.read(query, (copy.tenant, copy.flow, copy.through))
        return any(run_id == copy.run_id and not name.startswith(_WORK) for name, run_id in rows)

    async def replace(self, old: ScheduleRow | None, new: ScheduleRow, work: str) -> bool:
        """False if another worker has added the row or its copy, or moved either on, since `old` was read."""
        copy = new._replace(name=_WORK + work)
        _, changed = await self._sql.transact(
            lock(self._sql, key_of(SCHEDULES.name, new.tenant)),
            (
                f"""INSERT INTO schedules SELECT * FROM (VALUES {_ROW}, {_ROW}) AS given
                    WHERE NOT EXISTS (SELECT 1 FROM schedules WHERE tenant = ? AND name IN (?, ?) AND through > ?)
                    ON CONFLICT (tenant, name) DO UPDATE
                    SET flow = excluded.flow, cron = excluded.cron, zone = excluded.zone, through = excluded.through,
                        tick = excluded.tick, run_id = excluded.run_id
                    RETURNING 1""",
                (*new, *copy, new.tenant, new.name, copy.name, -math.inf if old is None else old.through),
            ),
        )
        return bool(changed)
