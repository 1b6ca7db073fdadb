"""The stop switch: which write tools are paused, who said so, and which writes wait for that to end."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from corridor.store.portable import in_dialect, lock, slots, to_bytes, to_text
from corridor.store.protocol import DIALECTS, ENDED, WAKE, RunRow, Sql

EVERY_TENANT = ""
_TABLES = (
    "CREATE TABLE pauses (tool TEXT NOT NULL, tenant TEXT NOT NULL, PRIMARY KEY (tool, tenant))",
    """CREATE TABLE pause_log (
        number <serial>, tool TEXT NOT NULL, tenant TEXT NOT NULL, paused INTEGER NOT NULL, who <bytes> NOT NULL,
        reason <bytes> NOT NULL, at DOUBLE PRECISION NOT NULL)""",
)
SCHEMA = {dialect: in_dialect(dialect, _TABLES) for dialect in DIALECTS}
_LOG = "SELECT tool, tenant, paused, who, reason, at FROM pause_log"
_CURRENT = "number IN (SELECT max(number) FROM pause_log JOIN pauses USING (tool, tenant) GROUP BY tool, tenant)"
# A write that is held lines up among the turns, so that its place goes when its run ends.
_HELD = "FROM turns WHERE lane = 'paused' AND part = ?1 AND (?2 = '' OR tenant = ?2)"


@dataclass(frozen=True, slots=True)
class Pause:
    """One throw of the stop switch. A `tenant` of None is every tenant."""

    tool: str
    tenant: str | None
    paused: bool
    by: str
    reason: str
    at: float


async def switch(sql: Sql, pause: Pause) -> None:
    where = pause.tool, pause.tenant or EVERY_TENANT
    log = (
        "INSERT INTO pause_log (tool, tenant, paused, who, reason, at) VALUES (?, ?, ?, ?, ?, ?)",
        (*where, int(pause.paused), to_bytes(pause.by), to_bytes(pause.reason), pause.at),
    )
    if pause.paused:
        await sql.transact(lock(sql, "pauses"), log, ("INSERT INTO pauses VALUES (?, ?) ON CONFLICT DO NOTHING", where))
        return
    await sql.transact(
        lock(sql, "pauses"),
        log,
        ("DELETE FROM pauses WHERE tool = ? AND tenant = ?", where),
        (f"UPDATE runs SET wake_at = updated_at WHERE status NOT IN {ENDED} AND number IN (SELECT run {_HELD})", where),
        (f"INSERT INTO inbox (run, type, path, payload) SELECT run, '{WAKE}', path, '{{}}' {_HELD}", where),
        (f"DELETE {_HELD}", where),
    )


async def hold(sql: Sql, run: RunRow, path: str, tools: Sequence[str]) -> Pause | None:
    """The pause on any of these names of a tool, if there is one. The write at `path` is then woken when it ends."""
    query = f"{_LOG} WHERE {_CURRENT} AND tool IN ({slots(tools)}) AND tenant IN ('', ?) LIMIT 1"
    if not (rows := await sql.read(query, (*tools, run.tenant))):
        return None
    pause = _pause(rows[0])
    line_up = """INSERT INTO turns (id, lane, part, state, run, path, tenant, key)
        VALUES (?, 'paused', ?, 'paused', ?, ?, ?, '') ON CONFLICT (id, lane) DO UPDATE SET part = excluded.part"""
    place = f"paused {run.number}{path}", pause.tool, run.number, path, run.tenant
    *_, still = await sql.transact(lock(sql, "pauses"), (line_up, place), (query, (*tools, run.tenant)))
    return pause if still else None


async def listed(sql: Sql, tenant: str | None, *, history: bool) -> list[Pause]:
    """Those that bear on a tenant, or on any: in force now, or else all that ever were thrown. Newest first."""
    query = f"{_LOG} WHERE {'TRUE' if history else _CURRENT} AND (?1 = '' OR tenant IN ('', ?1)) ORDER BY number DESC"
    return [_pause(row) for row in await sql.read(query, (tenant or "",))]


def _pause(row: tuple[str, str, int, bytes, bytes, float]) -> Pause:
    tool, tenant, paused, by, reason, at = row
    return Pause(tool, tenant or None, bool(paused), to_text(by), to_text(reason), at)
