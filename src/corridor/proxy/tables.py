"""The proxy's tables: the definitions that it has accepted, its clients' sessions, and their latest calls."""

from __future__ import annotations

import json
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from corridor.store.portable import lock
from corridor.store.protocol import DIALECTS, Sql
from corridor.store.tables import FeatureSql, Tables

# Clients and calls are known only by digests, so nothing here is personal data.
_TABLES = (
    "CREATE TABLE proxies (name TEXT PRIMARY KEY, tenant TEXT NOT NULL)",
    """CREATE TABLE proxy_tools (
        proxy TEXT NOT NULL, tool TEXT NOT NULL, definition TEXT NOT NULL, run_id TEXT NOT NULL,
        PRIMARY KEY (proxy, tool))""",
    "CREATE TABLE proxy_sessions (client TEXT PRIMARY KEY, id TEXT NOT NULL, ends_at DOUBLE PRECISION NOT NULL)",
    """CREATE TABLE proxy_calls (
        digest TEXT PRIMARY KEY, run_id TEXT NOT NULL, session TEXT NOT NULL, forget_at DOUBLE PRECISION)""",
    "CREATE INDEX proxy_calls_by_age ON proxy_calls (forget_at)",
)
PROXY = Tables("proxy", [dict.fromkeys(DIALECTS, _TABLES)])


@dataclass(frozen=True, slots=True)
class Accepted:
    """A tool's definition, and the run that records its acceptance."""

    definition: dict[str, Any]
    run_id: str


@dataclass(frozen=True, slots=True)
class Latest:
    """The last run that a client's equal calls led to."""

    run_id: str
    session: str
    is_told: bool = False  # the client has been given its outcome


class ProxyTables:
    """Any number of processes may use them at once."""

    def __init__(self, sql: Sql, proxy: str) -> None:
        self._sql = FeatureSql(sql, PROXY)
        self._proxy = proxy

    async def tenant(self) -> str | None:
        """Whose the proxy is. None if it has never started."""
        rows = await self._sql.read("SELECT tenant FROM proxies WHERE name = ?", (self._proxy,))
        return rows[0][0] if rows else None

    async def register(self, tenant: str, definitions: Mapping[str, Any], run_id: str) -> None:
        """Accept the definitions that it first finds, unless another process has just done so."""
        insert = "INSERT INTO proxy_tools SELECT ?, ?, ?, ? WHERE NOT EXISTS (SELECT 1 FROM proxies WHERE name = ?)"
        name = self._proxy
        await self._sql.transact(
            lock(self._sql, f"proxy {name}"),
            *((insert, (name, tool, json.dumps(each), run_id, name)) for tool, each in definitions.items()),
            ("INSERT INTO proxies VALUES (?, ?) ON CONFLICT DO NOTHING", (name, tenant)),
        )

    async def accepted(self) -> dict[str, Accepted]:
        rows = await self._sql.read("SELECT tool, definition, run_id FROM proxy_tools WHERE proxy = ?", (self._proxy,))
        return {tool: Accepted(json.loads(definition), run_id) for tool, definition, run_id in rows}

    async def accept(self, definition: Mapping[str, Any], run_id: str) -> None:
        upsert = """INSERT INTO proxy_tools VALUES (?, ?, ?, ?)
            ON CONFLICT (proxy, tool) DO UPDATE SET definition = excluded.definition, run_id = excluded.run_id"""
        await self._sql.transact((upsert, (self._proxy, definition["name"], json.dumps(definition), run_id)))

    async def session(self, client: str, now: float, seconds: float) -> str:
        """The id of the client's session. If it has none, one starts."""
        select = "SELECT id FROM proxy_sessions WHERE client = ? AND ends_at > ?", (client, now)
        rows = await self._sql.read(*select)
        if not rows:
            id = uuid.uuid4().hex[:12]
            *_, rows = await self._sql.transact(
                lock(self._sql, "proxy sessions"),
                ("DELETE FROM proxy_sessions WHERE ends_at <= ?", (now,)),
                ("DELETE FROM proxy_calls WHERE forget_at <= ?", (now,)),
                ("INSERT INTO proxy_sessions VALUES (?, ?, ?) ON CONFLICT DO NOTHING", (client, id, now + seconds)),
                select,
            )
        return str(rows[0][0])

    async def latest(self, digest: str, now: float) -> Latest | None:
        query = "SELECT run_id, session, forget_at FROM proxy_calls WHERE digest = ?"
        for run_id, session, forget_at in await self._sql.read(query, (digest,)):
            if forget_at is None or forget_at > now:
                return Latest(run_id, session, forget_at is not None)
        return None

    async def begin(self, digest: str, new: Latest, after: Latest | None, now: float) -> None:
        """Make `new` the latest, unless another call has followed `after` first."""
        upsert = """INSERT INTO proxy_calls VALUES (?, ?, ?, NULL)
            ON CONFLICT (digest) DO UPDATE SET run_id = excluded.run_id, session = excluded.session, forget_at = NULL
            WHERE proxy_calls.run_id = ? OR proxy_calls.forget_at <= ?"""
        await self._sql.transact((upsert, (digest, new.run_id, new.session, after.run_id if after else "", now)))

    async def tell(self, digest: str, run_id: str, forget_at: float) -> bool:
        """Note that the client is given this run's outcome. True for only the first of those who ask."""
        update = "UPDATE proxy_calls SET forget_at = ? WHERE digest = ? AND run_id = ? AND forget_at IS NULL"
        [rows] = await self._sql.transact((f"{update} RETURNING digest", (forget_at, digest, run_id)))
        return bool(rows)
