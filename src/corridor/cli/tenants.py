"""A `--tenant` that the store has never seen is an error, or a slip would pass for an empty list or a finished job.

The option notes its value here and `open_target` checks it, so no command has to remember to.
"""

from __future__ import annotations

import difflib
from collections.abc import Collection
from contextvars import ContextVar
from typing import TYPE_CHECKING

import typer

from corridor.errors import NotFound

if TYPE_CHECKING:
    from corridor.store.protocol import Sql

# A tenant's other rows all belong to one of its runs.
_TABLES = ("runs", "api_keys", "trust_log", "memory_facts", "outside_events")
_MOST_LISTED = 10

given_tenant: ContextVar[str | None] = ContextVar("given_tenant", default=None)


def note_tenant(context: typer.Context, tenant: str | None) -> str | None:
    """The option's callback. The value holds until the command ends."""
    given_tenant.set(tenant)
    context.find_root().call_on_close(lambda: given_tenant.set(None))
    return tenant


async def require_tenant(sql: Sql, tenant: str) -> None:
    if sql.dialect == "sqlite":
        present = await sql.read("SELECT name FROM sqlite_master")
    else:
        present = await sql.read("SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()")
    tables = [table for (table,) in present if table in _TABLES]  # a feature makes its tables when it is first used
    for table in tables:
        if await sql.read(f"SELECT 1 FROM {table} WHERE tenant = ? LIMIT 1", (tenant,)):
            return
    rows = await sql.read(" UNION ".join(f"SELECT tenant FROM {table}" for table in tables), ())
    raise NotFound(f"the store has no tenant {tenant!r}. {tenant_hint(tenant, [row[0] for row in rows])}")


def tenant_hint(tenant: str, known: Collection[str]) -> str:
    by_folded = {name.casefold(): name for name in known}
    if close := difflib.get_close_matches(tenant.casefold(), by_folded, 1):
        return f"Did you mean {by_folded[close[0]]!r}?"
    if not known:
        return "It has none yet"
    return f"Choose one such as: {', '.join(sorted(known)[:_MOST_LISTED])}"
