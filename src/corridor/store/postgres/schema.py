"""The PostgreSQL format, as the migrations that build it. A released migration is never edited: add the next one.

Tables have the names and columns that they have in SQLite, so one query serves both, and a store can be copied.
"""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from psycopg import AsyncConnection, errors

from corridor.errors import StoreError
from corridor.store import migrating, outside_events, pauses, rates, restoring
from corridor.store.postgres.address import Address

MIGRATION_LOCK = 0x43524452  # "CRDR"
# A dump makes its triggers after it has loaded every table.
_LAST_TO_LOAD = "SELECT FROM pg_trigger WHERE tgrelid = 'runs'::regclass AND tgname = 'raise_outbox'"
_FEATURES = "CREATE TABLE features (name TEXT PRIMARY KEY, version INTEGER NOT NULL)"


def _script(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


MIGRATIONS: Sequence[Sequence[str]] = (
    (_script("tables.sql"), _script("operations.sql"), _script("outbox.sql")),
    (
        _script("writes.sql"),
        _script("caps.sql"),
        *pauses.SCHEMA["postgres"],
        *outside_events.SCHEMA["postgres"],
        *rates.SCHEMA["postgres"],
        *restoring.FORMAT_2["postgres"],
        _FEATURES,
        _script("restoring.sql"),
    ),
)


async def migrate(db: AsyncConnection[Any], address: Address) -> None:
    """Bring the store up to date, in one transaction. Racing processes take turns, so it happens once."""
    if db.info.parameter_status("server_encoding") != "UTF8":
        raise StoreError(f"the database of {address} cannot hold all text: create one with ENCODING 'UTF8'")
    if await format_of(db, address) == len(MIGRATIONS):
        return
    async with db.transaction():
        await db.execute(f"SET LOCAL statement_timeout = 0; SELECT pg_advisory_xact_lock({MIGRATION_LOCK})")
        found = await db.execute("SELECT 1 FROM pg_namespace WHERE nspname = $1", (address.schema,))
        if not await found.fetchone():  # IF NOT EXISTS would need the right to create one, even if it exists
            await db.execute(f'CREATE SCHEMA "{address.schema}"')
        version = await format_of(db, address)
        [(runs,)] = await (await db.execute("SELECT count(*) FROM runs")).fetchall() if version else [(0,)]
        for statement in migrating.steps(MIGRATIONS[version:], address, runs):
            await db.execute(statement)
        await db.execute(f"UPDATE corridor_store SET format = {len(MIGRATIONS)}")


async def notice_restore(db: AsyncConnection[Any], address: Address) -> None:
    """Mark the open runs of a store that was loaded from a dump. Someone who can only read leaves that to others."""
    with contextlib.suppress(errors.ReadOnlySqlTransaction, errors.InsufficientPrivilege):
        found = await db.execute(f"SELECT was_loaded(), EXISTS ({_LAST_TO_LOAD})")
        [(was_loaded, is_whole)] = await found.fetchall()
        if was_loaded and not is_whole:
            raise StoreError(f"a dump is being loaded into {address}, or was loaded in part: wait, or load it again")
        if was_loaded:
            await db.execute("SELECT notice_load()")


async def tables_in(db: AsyncConnection[Any], schema: str) -> list[str]:
    found = await db.execute("SELECT tablename::text FROM pg_tables WHERE schemaname = $1", (schema,))
    return [name for (name,) in await found.fetchall()]


async def format_of(db: AsyncConnection[Any], address: Address) -> int:
    """Refuses a schema that is newer than this code, or not ours."""
    tables = await tables_in(db, address.schema)
    if not tables:
        return 0
    if "corridor_store" not in tables:
        raise StoreError(
            f"the schema {address.schema} of {address} holds another program's tables: "
            "name a new schema with ?schema=NAME"
        )
    found = await db.execute(f'SELECT format FROM "{address.schema}".corridor_store')
    [(version,)] = await found.fetchall()
    if version > len(MIGRATIONS):
        raise StoreError(
            f"the store {address} has format {version}, from a newer version of Corridor; this one reads up to "
            f"format {len(MIGRATIONS)}. Upgrade Corridor. The store was not changed"
        )
    return int(version)
