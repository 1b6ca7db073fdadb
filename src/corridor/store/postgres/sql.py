"""`Sql` on PostgreSQL: queries written for SQLite's placeholders, with SQLite's guarantees."""

from __future__ import annotations

import functools
import itertools
import re
import uuid
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from corridor.store.postgres.pool import Connection, Pool
from corridor.store.postgres.schema import MIGRATION_LOCK
from corridor.store.protocol import Dialect, check_feature_version

T = TypeVar("T")

_TOKENS = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|\?(\d*)""", re.DOTALL)
_FEATURE_VERSION = """SELECT coalesce((SELECT version FROM features WHERE name = ?),
    (SELECT count(*) FROM pg_tables WHERE schemaname = current_schema() AND tablename = ?))"""
_SET_FEATURE_VERSION = "INSERT INTO features VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET version = excluded.version"
_RECEIPT = """INSERT INTO receipts VALUES ($1, $2, NULL, server_time())
    ON CONFLICT (lane) DO UPDATE SET number = $2, at = excluded.at WHERE receipts.number < $2"""


@dataclass(slots=True)
class Lane:
    """A series of transactions, one at a time, whose last number the table `receipts` keeps."""

    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    number: int = 0


class PostgresSql:
    dialect: Dialect = "postgres"

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._installed: set[str] = set()
        self._lanes: list[Lane] = []

    async def read(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return await self._pool.run(lambda db: _rows(db, sql, parameters))

    async def transact(self, *statements: tuple[str, Sequence[Any]]) -> list[list[Any]]:
        """Serializable, as every SQLite transaction is, unless it starts with a lock and so takes turns by itself."""

        async def work(db: Connection) -> list[list[Any]]:
            return [await _rows(db, sql, values) for sql, values in statements]

        # A serializable snapshot would date from before the lock was won, and every waiter would have to retry.
        locks = bool(statements) and "pg_advisory_xact_lock" in statements[0][0]
        return await self.once(work, "READ COMMITTED" if locks else "SERIALIZABLE")

    async def install(self, name: str, version: int, first: str, pending: Callable[[Dialect, int], list[str]]) -> None:
        async def migrate_feature(db: Connection) -> None:
            await db.execute("SELECT pg_advisory_xact_lock($1)", (MIGRATION_LOCK,))
            [(found,)] = await _rows(db, _FEATURE_VERSION, (name, first))
            for statement in pending(self.dialect, found):
                await db.execute(statement)
            await _rows(db, _SET_FEATURE_VERSION, (name, max(found, version)))

        if name not in self._installed:
            [(found,)] = await self.read(_FEATURE_VERSION, (name, first))
            check_feature_version(name, found, version)
            if found < version:
                await self.once(migrate_feature, "READ COMMITTED")
            self._installed.add(name)

    async def once(self, work: Callable[[Connection], Awaitable[T]], isolation: str) -> T:
        """Do `work` in a transaction that is committed once, even if the answer to its commit is lost."""
        lane: Lane | None = None
        results: list[T] = []

        async def attempt(db: Connection) -> None:
            nonlocal lane
            if lane is None:
                lane = self._lanes.pop() if self._lanes else Lane()
                lane.number += 1
            await db.execute(f"BEGIN ISOLATION LEVEL {isolation}")
            # With no new receipt, the last try was committed after all, and its result stands.
            if (await db.execute(_RECEIPT, (lane.id, lane.number))).rowcount:
                results.append(await work(db))
            await db.execute("COMMIT")

        try:
            await self._pool.run(attempt)
        finally:
            if lane is not None:
                self._lanes.append(lane)
        return results[-1]


async def _rows(db: Connection, sql: str, parameters: Sequence[Any]) -> list[Any]:
    cursor = await db.execute(_numbered(sql), parameters)
    return [] if cursor.rownumber is None else await cursor.fetchall()


@functools.lru_cache(maxsize=512)
def _numbered(sql: str) -> str:
    """`?` becomes `$1`, `$2` and so on, and `?3` becomes `$3`, except inside quotes and comments."""
    numbers = itertools.count(1)
    return _TOKENS.sub(lambda found: found[0] if found[1] is None else f"${found[1] or next(numbers)}", sql)
