"""Queries on write keys and turns that are the same in every dialect."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple

from corridor.store.portable import slots
from corridor.store.protocol import Sql, Store, WriteRow


class KeyForm(NamedTuple):
    """A tool's name, and the sorted fields of its business key. With their values, these make the key."""

    tool: str
    fields: tuple[str, ...]


class Pointer(NamedTuple):
    """Leads to a write that has no business key, by a `name` that a call which may repeat it can work out.

    In the index it is a free row, which stops nothing by itself. The row's `attempt` is the write's `key`.
    """

    tenant: str
    name: str
    run_id: str
    key: str


POINTER = "pointer "  # before its name, as the key of its row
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


async def add_pointers(sql: Sql, pointers: Sequence[Pointer]) -> None:
    """One that leads to a write which stands is kept."""
    upsert = f"""INSERT INTO writes (tenant, key, run_id, attempt, version, state, digest, process, deadline, over)
        VALUES (?, '{POINTER}' || ?, ?, ?, 1, 'free', '', '', 0, 1)
        ON CONFLICT (tenant, key) DO UPDATE SET run_id = excluded.run_id, attempt = excluded.attempt
        WHERE NOT EXISTS (SELECT 1 FROM writes made WHERE made.tenant = writes.tenant AND made.key = writes.attempt
            AND made.state NOT IN ('free', 'undone'))"""
    for start in range(0, len(pointers), 500):
        await sql.transact(*((upsert, pointer) for pointer in pointers[start : start + 500]))


async def follow(store: Store, tenant: str, name: str) -> WriteRow | None:
    """The write that a pointer leads to, if that stands or may."""
    pointer = await store.write(tenant, POINTER + name)
    row = pointer and await store.write(tenant, pointer.attempt)
    return row if row and row.state not in ("free", "undone") else None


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
