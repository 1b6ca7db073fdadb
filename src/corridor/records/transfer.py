"""Moving a SQLite store into an empty PostgreSQL one. Tables and columns are found by looking, so none is left out."""

from __future__ import annotations

import contextlib
import sqlite3
import struct
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from psycopg.sql import SQL, Identifier

from corridor.errors import StoreError, UsageError
from corridor.store.postgres.address import Address
from corridor.store.postgres.pool import Connection, Unreachable
from corridor.store.postgres.store import PostgresStore
from corridor.store.sqlite_file import LOCK_PATIENCE, MOVED, retirement_guards
from corridor.store.tables import FeatureSql, Tables

_COLUMNS = """SELECT attname::text, format_type(atttypid, NULL),
    pg_get_serial_sequence(attrelid::regclass::text, attname)
    FROM pg_attribute JOIN pg_class c ON c.oid = attrelid JOIN pg_namespace n ON n.oid = relnamespace
    WHERE nspname = current_schema() AND relname = $1 AND relkind IN ('r', 'p') AND attnum > 0 AND NOT attisdropped"""
_PAGE = 500
_BETWEEN_REPORTS = 50_000  # rows

Progress: TypeAlias = Callable[[str, int, int], None]  # a table, its rows that are copied, and all its rows


async def transfer(
    source: Path, target: Address, features: Sequence[Tables], *, retire: bool, progress: Progress
) -> dict[str, int]:
    """Copy all of `source` or none of it, and return the number of rows in each table.

    With `retire`, the source refuses writes from just before the copy. Otherwise a worker that was left running
    there could make a write that the new store knows nothing of, and would make again.
    """
    store = PostgresStore(target, time.time)
    try:
        await store.owned()  # it can be reached, and has its tables
        await FeatureSql(store.sql, *features).prepare()
        with contextlib.closing(sqlite3.connect(source, timeout=LOCK_PATIENCE, isolation_level=None)) as db:
            retired = retire and _retire(db, target)
            try:
                db.execute("BEGIN")  # one snapshot for every table
                return await store.sql.once(lambda to: _copy_all(db, to, target, progress), "READ COMMITTED")
            except Unreachable as error:
                advice = "Run this again: if it then says that the target holds data, the move was complete"
                raise StoreError(f"{error.reason}. {advice}") from None
            except (StoreError, UsageError, sqlite3.Error):  # nothing was copied, for certain
                if retired:
                    _reinstate(db)
                raise
    except sqlite3.Error as error:
        raise StoreError(f"the store {source} cannot be moved ({error}). Nothing was copied") from None
    finally:
        await store.close()


def _tables(db: sqlite3.Connection) -> list[str]:
    """In order of creation, so that a row comes after the one it refers to. A search index is rebuilt, not copied."""
    rows = db.execute(
        """SELECT name FROM sqlite_master WHERE name NOT LIKE 'sqlite!_%' ESCAPE '!'
           AND name IN (SELECT name FROM pragma_table_list WHERE type = 'table') ORDER BY rowid"""
    )
    return [name for (name,) in rows]


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _retire(db: sqlite3.Connection, target: Address) -> bool:
    """Triggers also stop the processes that have the file open. False if an earlier move left them there."""
    message = f"{MOVED} {target}, and can only be read: use that store".replace("'", "''")
    with db:
        db.execute("BEGIN IMMEDIATE")
        if guards := retirement_guards(db):
            [(said,)] = db.execute("SELECT sql FROM sqlite_master WHERE name = ?", (guards[0],))
            if message not in said:  # both stores would hold its waiting runs, and both would make their writes
                raise UsageError("this store was already moved to another one: use that store, which is ahead of it")
            return False
        for n, table in enumerate(_tables(db)):
            for verb in ("INSERT", "UPDATE", "DELETE"):
                db.execute(
                    f"""CREATE TRIGGER moved_{n}_{verb} BEFORE {verb} ON {_quoted(table)}
                        BEGIN SELECT RAISE(ABORT, '{message}'); END"""
                )
    return True


def _reinstate(db: sqlite3.Connection) -> None:
    db.rollback()
    with db:
        db.execute("BEGIN IMMEDIATE")
        for name in retirement_guards(db):
            db.execute(f"DROP TRIGGER {_quoted(name)}")


async def _copy_all(db: sqlite3.Connection, to: Connection, target: Address, progress: Progress) -> dict[str, int]:
    await to.execute("SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL statement_timeout = 0")
    counts = {table: await _copy(db, to, table, target, progress) for table in _tables(db) if table != "features"}
    await to.execute("INSERT INTO outbox (run, flow) SELECT number, flow FROM runs WHERE NOT has_ended(status)")
    await to.execute("UPDATE restores SET in_use = 1, until = coalesce(until, server_time())")
    await _convert_vectors(to)
    for table in counts:
        await to.execute(SQL("ALTER TABLE {0} ENABLE TRIGGER USER; ANALYZE {0}").format(Identifier(table)))
    return counts


async def _copy(db: sqlite3.Connection, to: Connection, table: str, target: Address, progress: Progress) -> int:
    there = await (await to.execute(_COLUMNS, (table,))).fetchall()
    types = {column: type for column, type, _ in there}
    rows = db.execute(f"SELECT * FROM {_quoted(table)}")
    columns = [column for column, *_ in rows.description]
    if missing := [column for column in columns if column not in types]:
        raise UsageError(
            f"{target} has no place for {table}.{missing[0]}. If that is your own, create it there first, or drop it "
            "from the SQLite file. Nothing was copied"
        )
    # This also locks out writers. The rows that triggers would add, such as webhooks' notices, are being copied too.
    await to.execute(SQL("ALTER TABLE {} DISABLE TRIGGER USER").format(Identifier(table)))
    if await (await to.execute(SQL("SELECT 1 FROM {} LIMIT 1").format(Identifier(table)))).fetchall():
        raise UsageError(
            f"{target} holds data already, in {table}: name an empty database, or a new schema with ?schema=NAME. "
            "Nothing was copied"
        )
    count, binary = 0, [types[column] == "bytea" for column in columns]
    command = SQL("COPY {} ({}) FROM STDIN").format(Identifier(table), SQL(", ").join(map(Identifier, columns)))
    [(total,)] = db.execute(f"SELECT count(*) FROM {_quoted(table)}")
    async with to.cursor().copy(command) as copy:
        for row in rows:
            await copy.write_row([_as_bytes(v) if is_binary else v for v, is_binary in zip(row, binary, strict=True)])
            count += 1
            if count % _BETWEEN_REPORTS == 0:
                progress(table, count, total)
    for column, _, sequence in there:
        if sequence and column in columns:
            await to.execute("SELECT setval($1, $2::bigint + 1, false)", (sequence, _last_number(db, table, column)))
    return count


def _as_bytes(value: Any) -> Any:
    """SQLite keeps a payload as text when it can."""
    return value.encode() if isinstance(value, str) else value


def _last_number(db: sqlite3.Connection, table: str, column: str) -> int:
    """A deleted row's number is never issued again: other rows may still name it."""
    [(highest,)] = db.execute(f"SELECT max({_quoted(column)}) FROM {_quoted(table)}")
    [(issued,)] = db.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = ?", (table,))
    return max(highest or 0, issued or 0)


async def _convert_vectors(to: Connection) -> None:
    """Where pgvector exists, recall searches its column and not the bytes that SQLite keeps."""
    if all(column != "embedding" for column, *_ in await (await to.execute(_COLUMNS, ("memory_vectors",))).fetchall()):
        return
    select = f"SELECT number, vector FROM memory_vectors WHERE number > $1 ORDER BY number LIMIT {_PAGE}"
    update = "UPDATE memory_vectors SET embedding = $2::vector, vector = NULL WHERE number = $1"
    last = 0
    while page := await (await to.execute(select, (last,))).fetchall():
        last = page[-1][0]
        texts = [(number, str(list(struct.unpack(f"<{len(data) // 4}f", data)))) for number, data in page if data]
        await to.cursor().executemany(update, texts)
