"""Queries on write keys and turns that are the same in every dialect."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple

from corridor.store.portable import slots
from corridor.store.protocol import Sql, Store


class KeyForm(NamedTuple):
    """A tool's name, and the sorted fields of its business key. With their values, these make the key."""

    tool: str
    fields: tuple[str, ...]


class Unkeyed(NamedTuple):
    """A write that was made before its tool had a business key, and the one that it would have now."""

    tenant: str
    run_id: str
    key: str
    business_key: str


UNKEYED = "unkeyed "  # before that business key, in the index
UNLISTED = KeyForm("", ())  # stands for the keys of format 1, until their forms have been read from the journal


async def format_of(sql: Sql) -> int:
    query = "PRAGMA user_version" if sql.dialect == "sqlite" else "SELECT format FROM corridor_store"
    [(format,)] = await sql.read(query)
    return int(format)


async def key_forms(sql: Sql) -> set[KeyForm]:
    """Every form that a key in this store may have."""
    rows = await sql.read("SELECT tool, fields FROM key_forms")
    return {KeyForm(tool, tuple(json.loads(fields))) for tool, fields in rows}


async def add_key_forms(sql: Sql, forms: set[KeyForm], *, complete: bool = False) -> None:
    insert = "INSERT INTO key_forms VALUES (?, ?) ON CONFLICT DO NOTHING"
    statements = [(insert, [form.tool, json.dumps(form.fields)]) for form in sorted(forms)]
    if complete:
        statements.append(("DELETE FROM key_forms WHERE tool = ?", [UNLISTED.tool]))
    await sql.transact(*statements)


async def add_unkeyed(sql: Sql, writes: Sequence[Unkeyed]) -> None:
    """Each is a free row, which stops nothing by itself. Its `attempt` is the key that the write was made under."""
    insert = """INSERT INTO writes (tenant, run_id, attempt, key, version, state, digest, process, deadline, over)
                VALUES (?, ?, ?, ?, 1, 'free', '', '', 0, 1) ON CONFLICT DO NOTHING"""
    await sql.transact(*((insert, (*write[:3], UNKEYED + write.business_key)) for write in writes))


async def was_made_unkeyed(store: Store, tenant: str, business_key: str) -> bool:
    """Whether a write with these values stands, or may, from before its tool had this key."""
    listed = await store.write(tenant, UNKEYED + business_key)
    row = listed and await store.write(tenant, listed.attempt)
    return row is not None and row.state not in ("free", "undone")


async def standing_keys(sql: Sql, tools: Sequence[str]) -> list[tuple[str, str, str]]:
    """The tenant, run and key of each write that was made or may have been, and that may be by one of `tools`."""
    return await sql.read(
        f"""SELECT tenant, run_id, key FROM writes WHERE tool IN ('', {slots(tools)})
            AND state NOT IN ('free', 'undone') ORDER BY tenant, run_id""",
        tools,
    )


async def runs_behind(sql: Sql, run: int, path: str) -> int:
    """How many other runs wait for a turn that is held at this place."""
    [(count,)] = await sql.read(
        """SELECT count(DISTINCT w.run) FROM turns h JOIN turns w ON w.lane = h.lane
           WHERE h.run = ? AND h.path = ? AND h.state = 'held' AND w.state <> 'held' AND w.run <> h.run
           AND (h.part = '' OR w.part IN ('', h.part))""",
        (run, path),
    )
    return int(count)
