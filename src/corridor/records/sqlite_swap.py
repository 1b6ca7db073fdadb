"""Putting a SQLite backup in a store's place.

Whenever this is killed, the path holds the whole of the old store or the whole of the marked backup. It is never
empty: an app would make a new store there, which knows of no key.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import sqlite3
from pathlib import Path

from corridor.errors import StoreError, UsageError
from corridor.store.sqlite_backup import beside, mark, set_stale_log_aside
from corridor.store.sqlite_file import is_busy, retirement_guards
from corridor.store.sqlite_schema import APPLICATION_ID


def copy_in(file: Path, folder: Path) -> Path:
    """A working copy, so that the backup itself is never changed. A user's own copy may come with its log."""
    copy = folder / "copy"
    shutil.copyfile(file, copy)
    if (log := beside(file, "-wal")).exists():
        shutil.copyfile(log, beside(copy, "-wal"))
    set_stale_log_aside(copy)
    try:
        with contextlib.closing(sqlite3.connect(copy)) as db:
            [(application,)] = db.execute("PRAGMA application_id")
            moved = retirement_guards(db)
    except sqlite3.Error as error:
        raise UsageError(f"{file} is damaged, or is not a SQLite store ({error}). Nothing was changed") from None
    if application != APPLICATION_ID:
        raise UsageError(f"{file} holds no Corridor store: give a file that `corridor backup` wrote")
    if moved:
        raise UsageError(f"{file} is of a store that was moved to PostgreSQL: give a backup of that store")
    return copy


def mark_copy(copy: Path, now: float) -> None:
    """`copy` has this release's format."""
    with contextlib.closing(sqlite3.connect(copy)) as db, db:
        mark(db, None, now, in_use=False)


def swap(copy: Path, path: Path, aside: Path, until: float | None) -> None:
    """Make the marked `copy` the store at `path`, and keep the one that was there as `aside`.

    Rebuilding it leaves no trace of what was erased from it. It counts as unused again, whatever was carried over.
    """
    draft = beside(copy, "-marked")
    draft.touch(0o600)
    with contextlib.closing(sqlite3.connect(copy)) as db:
        db.execute("VACUUM INTO ?", (str(draft),))
    with contextlib.closing(sqlite3.connect(draft)) as db, db:
        db.execute(
            "UPDATE restores SET in_use = 0, until = max(since, ?) WHERE number = (SELECT max(number) FROM restores)",
            (until,),
        )
    with draft.open("r+b") as written:
        os.fsync(written.fileno())
    if path.exists():
        _copy_access(path, draft)
        os.link(path, aside)
    os.replace(draft, path)


def lock(path: Path, stack: contextlib.AsyncExitStack) -> sqlite3.Connection | None:
    """Keep every other process out, and fold the store's log into its file. None if it is too damaged for that."""
    db = None
    try:
        set_stale_log_aside(path)
        db = stack.enter_context(contextlib.closing(sqlite3.connect(path, timeout=1, isolation_level=None)))
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        db.execute("BEGIN EXCLUSIVE")
        db.execute("COMMIT")
        # With a log or a journal, closing it would delete a file of that name, which by then is the new store's.
        db.execute("PRAGMA journal_mode = MEMORY")
    except sqlite3.Error as error:
        if is_busy(error):
            raise StoreError(
                f"the store {path} is in use: stop its workers, servers and other programs first. Nothing was changed"
            ) from None
        if db is not None:
            db.close()
        return None
    return db


def _copy_access(path: Path, draft: Path) -> None:
    """The workers' user must still be able to open a store that an administrator has restored."""
    shutil.copymode(path, draft)
    old, new = path.stat(), draft.stat()
    if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
        with contextlib.suppress(PermissionError):
            os.chown(draft, old.st_uid, old.st_gid)
