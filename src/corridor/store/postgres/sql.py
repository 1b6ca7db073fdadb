"""`Sql` on PostgreSQL: queries written for SQLite's placeholders, with SQLite's guarantees."""

from __future__ import annotations

import functools
import itertools
import re
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from corridor.store.postgres.pool import Connection, Pool
from corridor.store.protocol import Dialect

_TOKENS = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|\?(\d*)""", re.DOTALL)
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
        self._lanes: list[Lane] = []

    async def read(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return await self._pool.run(lambda db: _rows(db, sql, parameters))

    async def transact(self, *statements: tuple[str, Sequence[Any]]) -> list[list[Any]]:
        """Serializable, as every SQLite transaction is, and committed once even if its answer is lost."""
        lane: Lane | None = None
        results: list[list[Any]] = []

        async def work(db: Connection) -> None:
            nonlocal lane, results
            if lane is None:
                lane = self._lanes.pop() if self._lanes else Lane()
                lane.number += 1
            await db.execute("BEGIN ISOLATION LEVEL SERIALIZABLE")
            # With no new receipt, the last try was committed after all, and `results` holds what it saw.
            if (await db.execute(_RECEIPT, (lane.id, lane.number))).rowcount:
                results = [await _rows(db, sql, values) for sql, values in statements]
            await db.execute("COMMIT")

        try:
            await self._pool.run(work)
        finally:
            if lane is not None:
                self._lanes.append(lane)
        return results


async def _rows(db: Connection, sql: str, parameters: Sequence[Any]) -> list[Any]:
    cursor = await db.execute(_numbered(sql), parameters)
    return [] if cursor.rownumber is None else await cursor.fetchall()


@functools.lru_cache(maxsize=512)
def _numbered(sql: str) -> str:
    """`?` becomes `$1`, `$2` and so on, and `?3` becomes `$3`, except inside quotes and comments."""
    numbers = itertools.count(1)
    return _TOKENS.sub(lambda found: found[0] if found[1] is None else f"${found[1] or next(numbers)}", sql)
