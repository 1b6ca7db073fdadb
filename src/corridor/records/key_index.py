"""Reading the key index, and the events that it must agree with, a page at a time."""

from __future__ import annotations

from collections.abc import AsyncIterator, Sequence
from typing import Any, NamedTuple

from corridor.store.portable import as_bytes, slots
from corridor.store.protocol import Sql, matching

_PAGE = 100
_ROWS = "SELECT tenant, key, state, run_id, digest, attempt, result FROM writes"


class KeyRow(NamedTuple):
    tenant: str
    key: str
    state: str
    run_id: str
    digest: str
    attempt: str
    result: bytes | None


class WriteEvent(NamedTuple):
    seq: int
    at: float
    type: str
    path: str
    payload: bytes | None


async def every_key(sql: Sql, tenant: str | None) -> AsyncIterator[KeyRow]:
    where, values = matching({"tenant = ?": tenant})
    query, after = f"{_ROWS} WHERE {where} AND (tenant, key) > (?, ?) ORDER BY tenant, key LIMIT {_PAGE}", ("", "")
    while page := await sql.read(query, (*values, *after)):
        after = page[-1][:2]
        for row in page:
            yield _key_row(row)


async def keys_among(sql: Sql, tenant: str, keys: Sequence[str]) -> dict[str, KeyRow]:
    if not keys:
        return {}
    rows = await sql.read(f"{_ROWS} WHERE tenant = ? AND key IN ({slots(keys)})", (tenant, *keys))
    return {row.key: row for row in map(_key_row, rows)}


async def has_done_key(sql: Sql, tenant: str) -> bool:
    return bool(await sql.read("SELECT 1 FROM writes WHERE tenant = ? AND state = 'done' LIMIT 1", (tenant,)))


async def pages_of(sql: Sql, run: int, types: Sequence[str], after: int) -> AsyncIterator[list[WriteEvent]]:
    first = run << 32
    query = f"""SELECT position, at, type, path, payload FROM events
        WHERE position > ? AND position < ? AND type IN ({slots(types)}) ORDER BY position LIMIT {_PAGE}"""
    while rows := await sql.read(query, (first + after, first + 2**32, *types)):
        page = [
            WriteEvent(int(position) - first, at / 1e6, type, path, _bytes(payload))
            for position, at, type, path, payload in rows
        ]
        yield page
        if len(page) < _PAGE:
            return
        after = page[-1].seq


def _key_row(row: Sequence[Any]) -> KeyRow:
    return KeyRow._make((*row[:-1], _bytes(row[-1])))


def _bytes(value: object) -> bytes | None:
    """In SQLite, a column that was tampered with can hold a value of any type."""
    if value is None:
        return None
    return as_bytes(value if isinstance(value, bytes) else str(value))
