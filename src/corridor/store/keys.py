"""Queries on write keys and turns that are the same in every dialect."""

from __future__ import annotations

import json
from typing import NamedTuple

from corridor.store.protocol import Sql


class KeyForm(NamedTuple):
    """A tool's name, and the sorted fields of its business key. With their values, these make the key."""

    tool: str
    fields: tuple[str, ...]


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


async def runs_behind(sql: Sql, run: int, path: str) -> int:
    """How many other runs wait for a turn that is held at this place."""
    [(count,)] = await sql.read(
        """SELECT count(DISTINCT w.run) FROM turns h JOIN turns w ON w.lane = h.lane
           WHERE h.run = ? AND h.path = ? AND h.state = 'held' AND w.state <> 'held' AND w.run <> h.run
           AND (h.part = '' OR w.part IN ('', h.part))""",
        (run, path),
    )
    return int(count)
