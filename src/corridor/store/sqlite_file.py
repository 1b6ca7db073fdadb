"""One connection to a SQLite file: opening it, group commit, and errors in plain words.

Statements run on the event loop's thread, because handing each to another thread costs more than the commit does.
The loop never waits on another process's lock, though: a busy file is tried again later.
"""

from __future__ import annotations

import asyncio
import os
import random
import sqlite3
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from corridor.errors import StoreError
from corridor.store.protocol import Dialect, check_feature_version
from corridor.store.sqlite_backup import is_unused, put_in_use, set_stale_log_aside
from corridor.store.sqlite_schema import migrate, pending

T = TypeVar("T")
Work: TypeAlias = Callable[[sqlite3.Connection], Any]
_Queued: TypeAlias = tuple[Work, Callable[[Any], None], bool]

LOCK_PATIENCE = 30.0
SLICE = 0.005  # seconds for which a lone run may keep the event loop, as a thread may keep the interpreter
OLDEST = (3, 38)  # RETURNING, pragma_table_list, and JSON in every build
MOVED = "was moved to"  # how a store that `corridor migrate` has retired refuses a write
_FEATURE_VERSION = """SELECT coalesce(
    (SELECT version FROM features WHERE name = ?), (SELECT count(*) FROM sqlite_master WHERE name = ?))"""
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL)
_DAMAGED = "is damaged, or is not a SQLite file. Restore it from a backup, or choose a new file"
_NO_FOLDER = "its folder is read-only, full or not a folder. Choose another path"
_ADVICE = {
    sqlite3.SQLITE_FULL: "is full: free some disk space, then resume. What was committed is intact",
    sqlite3.SQLITE_IOERR: "could not be written or read; the disk may be full. Fix that, then resume",
    sqlite3.SQLITE_READONLY: "is read-only: give this user write access to the file and its folder",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened: it must be a file, and neither it nor its folder may be read-only",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_BUSY: f"stayed locked for {LOCK_PATIENCE:.0f} seconds: close the program that holds it",
}


class SqliteFile:
    dialect: Dialect = "sqlite"

    def __init__(self, path: Path, *, synced: bool, as_it_is: bool = False) -> None:
        self._as_it_is = as_it_is
        self._path = path
        self._synced = synced
        self._db: sqlite3.Connection | None = None
        self._unused_backup = False  # then it is left as it is until the first write
        self._queue: list[_Queued] = []
        self._installed: set[str] = set()
        self._scheduled = False
        self._slice_ends = 0.0
        self._hurried_by: int | None = None
        self._busy_since: float | None = None
        self._jitter = random.Random(os.getpid())

    async def read(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        started = time.monotonic()
        while True:
            try:
                return self._connection().execute(sql, parameters).fetchall()
            except sqlite3.Error as error:
                if not is_busy(error) or time.monotonic() - started > LOCK_PATIENCE:
                    raise self._explain(error) from error
            await asyncio.sleep(self._pause(started))

    async def write(self, work: Callable[[sqlite3.Connection], T]) -> T:
        future: asyncio.Future[T | StoreError] = asyncio.get_running_loop().create_future()
        self.submit(work, lambda result: None if future.done() else future.set_result(result))
        result = await future
        if isinstance(result, StoreError):
            raise result
        return result

    async def transact(self, *statements: tuple[str, Sequence[Any]]) -> list[list[Any]]:
        return await self.write(lambda db: [db.execute(sql, values).fetchall() for sql, values in statements])

    async def install(self, name: str, version: int, first: str, pending: Callable[[Dialect, int], list[str]]) -> None:
        def migrate_feature(db: sqlite3.Connection) -> None:
            [(found,)] = db.execute(_FEATURE_VERSION, (name, first))
            for statement in pending(self.dialect, found):
                db.execute(statement)
            db.execute("INSERT OR REPLACE INTO features VALUES (?, ?)", (name, max(found, version)))

        if name not in self._installed:
            [(found,)] = await self.read(_FEATURE_VERSION, (name, first))
            check_feature_version(name, found, version)
            if found < version:
                await self.write(migrate_feature)
            self._installed.add(name)

    def submit(self, work: Work, done: Callable[[Any], None], *, atomic: bool = False) -> None:
        """Queue `work` for the next commit. `done` gets its result, or the `StoreError` that undid the commit.

        `atomic` work is one statement, so it needs no transaction round it when it is alone.
        """
        self._queue.append((work, done, atomic))
        if not self._scheduled:
            self._flush_soon()

    def hurry(self, run: int) -> None:
        """Commit now, if no other run is about that could share the commit. That spares a turn of the loop."""
        is_alone, self._hurried_by = self._hurried_by == run and len(self._queue) == 1, run
        if is_alone and self._synced and self._busy_since is None and time.monotonic() < self._slice_ends:
            self._try_commit()

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None

    __del__ = close

    def _flush_soon(self) -> None:
        self._scheduled, self._slice_ends = True, time.monotonic() + SLICE
        asyncio.get_running_loop().call_soon(self._flush_if_needed)

    def _flush_if_needed(self) -> None:
        if self._queue:
            self._flush()
        else:
            self._scheduled = False

    def _flush(self) -> None:
        self._try_commit()
        if self._busy_since is None:
            self._flush_soon()  # just after the tasks that were woken, so their next commit needs no further turn
        else:
            asyncio.get_running_loop().call_later(self._pause(self._busy_since), self._flush)

    def _try_commit(self) -> None:
        """If the file is busy, the queue is left as it is."""
        results: list[Any]
        try:
            results = self._commit(self._queue)
        except Exception as error:  # whatever went wrong, every waiter must hear of it
            self._busy_since = self._busy_since or time.monotonic()
            if is_busy(error) and time.monotonic() - self._busy_since < LOCK_PATIENCE:
                return
            results = self._after(error)
        self._busy_since = None
        queue, self._queue = self._queue, []
        for index, (_, done, _) in enumerate(queue):
            done(results[index])

    def _after(self, error: Exception) -> list[Any]:
        """The results of a commit that was undone. One caller's fault must not stop those who shared it."""
        if len(self._queue) == 1 or self._db is None or _code(error) in _ADVICE or is_busy(error):
            return [self._explain(error)] * len(self._queue)
        results = []
        for queued in self._queue:
            try:
                results += self._commit([queued])
            except Exception as own:
                results.append(self._explain(own))
        return results

    def _commit(self, queue: Sequence[_Queued]) -> list[Any]:
        db, (work, _, atomic) = self._connection(), queue[0]
        if self._unused_backup:
            self._prepare_to_write(db)
        if atomic and len(queue) == 1:
            return [work(db)]
        with db:
            db.execute("BEGIN IMMEDIATE")
            return [work(db) for work, _, _ in queue]

    def _pause(self, since: float) -> float:
        return self._jitter.uniform(0.0005, min(0.05, 0.002 + (time.monotonic() - since) / 10))

    def _connection(self) -> sqlite3.Connection:
        if self._db is None:
            self._db = self._open()
        return self._db

    def _open(self) -> sqlite3.Connection:
        if sqlite3.sqlite_version_info < OLDEST:
            found, needed = (".".join(map(str, version)) for version in (sqlite3.sqlite_version_info, OLDEST))
            raise StoreError(
                f"this Python has SQLite {found}, and a store needs {needed} or later: use a newer build of Python, "
                "or a PostgreSQL store"
            )
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            if not self._path.exists():
                self._path.touch(0o600)  # it will hold customer data
        except OSError as error:
            raise StoreError(f"the store {self._path} cannot be made ({error.strerror}): {_NO_FOLDER}") from None
        set_stale_log_aside(self._path)
        db = sqlite3.connect(self._path, timeout=0, isolation_level=None, check_same_thread=False)
        try:
            outdated = pending(db, str(self._path))  # first, so that a file which is not ours stays untouched
            if self._as_it_is:
                return db
            self._unused_backup = is_unused(db)
            if outdated or not self._unused_backup:
                self._prepare_to_write(db)
            if outdated:
                with db:
                    db.execute("BEGIN IMMEDIATE")
                    migrate(db, str(self._path))
        except BaseException:
            db.close()
            raise
        return db

    def _prepare_to_write(self, db: sqlite3.Connection) -> None:
        if self._unused_backup:
            put_in_use(db)
        db.execute("PRAGMA journal_mode = WAL")
        db.execute(f"PRAGMA synchronous = {'FULL' if self._synced else 'OFF'}")
        self._unused_backup = False

    def _explain(self, error: Exception) -> StoreError:
        if isinstance(error, StoreError):
            return error
        if str(error).startswith(MOVED):
            return StoreError(f"the store {self._path} {error}")
        advice = _ADVICE.get(_code(error), "failed, and may be damaged")
        return StoreError(f"the store {self._path} {advice} ({error})")


def readable(payload: bytes | None) -> str | bytes | None:
    """JSON is stored as text, so that people can query it, unless a lone surrogate keeps it from being UTF-8."""
    try:
        return payload and payload.decode()
    except UnicodeDecodeError:
        return payload


def retirement_guards(db: sqlite3.Connection) -> list[str]:
    """The triggers by which a store that `corridor migrate` has retired refuses writes."""
    rows = db.execute("SELECT name FROM sqlite_master WHERE type = 'trigger' AND name GLOB 'moved_*'")
    return [name for (name,) in rows]


def is_busy(error: Exception) -> bool:
    return _code(error) in _BUSY


def _code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF
