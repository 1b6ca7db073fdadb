"""Finding out whether the store has room. A full disk still answers reads, so only a write can tell."""

from __future__ import annotations

import os

from corridor.store.portable import in_dialect, lock
from corridor.store.protocol import Dialect, Sql

_TABLES = ("CREATE TABLE health_probes (filler <bytes> NOT NULL)",)
FORMAT_2: dict[Dialect, tuple[str, ...]] = {
    "sqlite": in_dialect("sqlite", _TABLES),
    "postgres": in_dialect("postgres", _TABLES),
}


async def try_writing(sql: Sql, size: int) -> None:
    """Commit `size` bytes that cannot be compressed, and take them out again. Raises `StoreError`."""
    await sql.read("SELECT 1 FROM runs LIMIT 1")
    turn = lock(sql, "health_probes")
    await sql.transact(turn, ("INSERT INTO health_probes VALUES (?)", (os.urandom(size),)))
    await sql.transact(turn, ("DELETE FROM health_probes", ()))
