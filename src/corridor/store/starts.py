"""Reading the first events of many runs. An input may have megabytes, so a large one is only ever loaded alone."""

from __future__ import annotations

import asyncio
import json
from typing import Any

from corridor.store.portable import as_bytes
from corridor.store.protocol import Sql

_SMALL = 8192

# Two columns about the event `e`: its payload if that is small, and whether it was left out for its size.
SMALL_PAYLOAD = f"CASE WHEN length(e.payload) < {_SMALL} THEN e.payload END, length(e.payload) >= {_SMALL}"


def event_position(sql: Sql, seq: str) -> str:
    """The key of the event numbered `seq` of the run `r`."""
    return f"{'r.number' if sql.dialect == 'sqlite' else 'r.number::numeric'} * 4294967296 + {seq}"


def first_position(run: int) -> int:
    return (run << 32) + 1


async def started_from(sql: Sql, run: int, payload: str | bytes | None, is_large: bool | None) -> dict[str, Any]:
    """The data of a run's `run.started`, given the columns of `SMALL_PAYLOAD`."""
    if is_large:
        await asyncio.sleep(0)
        return await started_of(sql, run)
    return decode(payload)


async def started_of(sql: Sql, run: int) -> dict[str, Any]:
    rows = await sql.read("SELECT payload FROM events WHERE position = ?", (first_position(run),))
    return decode(rows[0][0] if rows else None)


def decode(payload: str | bytes | None) -> dict[str, Any]:
    try:
        return dict(json.loads(as_bytes(payload))) if payload else {"erased": True}
    except (ValueError, TypeError):  # one damaged journal must not take the whole list down
        return {}
