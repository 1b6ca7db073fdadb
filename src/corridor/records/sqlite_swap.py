"""Putting a SQLite backup in a store's place.

Whenever this is killed, the path holds the whole of the old store or the whole of the marked backup. It is never
empty: an app would make a new store there, which knows of no key.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import sqlite3
from dataclasses import dataclass
from pathlib import Path

from corridor.errors import StoreError, UsageError
from corridor.records.lost_keys import LostWrite, carry_keys
from corridor.store.sqlite_backup import beside, is_unused, mark, name_aside, set_stale_log_aside
from corridor.store.sqlite_file import is_busy, retirement_guards
from corridor.store.sqlite_schema import APPLICATION_ID


@dataclass(slots=True)
class Replaced:
    """`until` and `writes` are None unless it could be read, and is the store that the backup was taken from."""

    kept_as: Path | None = None
    until: float | None = None
    writes: list[LostWrite] | None = None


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


def swap(copy: Path, path: Path, now: float) -> Replaced:
    """Mark `copy`, which has this release's format, and make it the store at `path`."""
    draft, replaced, aside = beside(copy, "-marked"), Replaced(), name_aside(path)
    draft.touch(0o600)
    with contextlib.closing(sqlite3.connect(copy)) as db:
        db.execute("VACUUM INTO ?", (str(draft),))
    with contextlib.ExitStack() as stack:
        old = _lock(path, stack) if path.exists() else None
        if old is not None:
            with contextlib.suppress(sqlite3.Error):  # it may be damaged anywhere
                replaced = _compare(old, draft)
        with contextlib.closing(sqlite3.connect(draft)) as db, db:
            mark(db, None, now, in_use=False)
            if old is not None and replaced.writes:
                carry_keys(old, db, replaced.writes)
            if replaced.until is not None:
                db.execute("UPDATE restores SET until = max(since, ?) WHERE in_use = 0", (replaced.until,))
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        if path.exists():
            _copy_access(path, draft)
            os.link(path, aside)
            replaced.kept_as = aside
        os.replace(draft, path)
    set_stale_log_aside(path, aside)  # a damaged store may have left one
    return replaced


def _lock(path: Path, stack: contextlib.ExitStack) -> sqlite3.Connection | None:
    """Keep every other process out, and fold the store's log into its file. None if it is too damaged for that."""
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
        stack.close()
        return None
    return db


def _compare(old: sqlite3.Connection, draft: Path) -> Replaced:
    with contextlib.closing(sqlite3.connect(draft)) as new:
        newest = new.execute("SELECT tenant, id, created_at FROM runs ORDER BY number DESC LIMIT 1").fetchone()
        same_run = "SELECT 1 FROM runs WHERE tenant = ? AND id = ? AND created_at = ?"
        if newest is None or not old.execute(same_run, newest).fetchall() or _has_gap_after(old, new):
            return Replaced()
        [(until,)] = old.execute(
            """SELECT max(at) FROM (SELECT max(at) / 1e6 AS at FROM events
               UNION ALL SELECT max(deadline) FROM writes WHERE state = 'pending')"""
        )
        known = "SELECT 1 FROM writes WHERE tenant = ? AND key = ? AND state <> 'free' AND (state = 'undone') >= ?"
        rows = map(LostWrite._make, old.execute("SELECT tenant, run_id, key, state FROM writes WHERE state <> 'free'"))
        lost = [row for row in rows if not new.execute(known, (row.tenant, row.key, row.state == "undone")).fetchall()]
    return Replaced(until=until, writes=sorted(lost))


def _has_gap_after(old: sqlite3.Connection, new: sqlite3.Connection) -> bool:
    """Whether the old store is itself a backup, or was restored since this one was taken. Then it lacks writes too."""
    if not old.execute("SELECT 1 FROM sqlite_master WHERE name = 'restores'").fetchall():
        return False
    periods = "SELECT since, until FROM restores WHERE in_use = 1"
    return is_unused(old) or not set(old.execute(periods)) <= set(new.execute(periods))


def _copy_access(path: Path, draft: Path) -> None:
    """The workers' user must still be able to open a store that an administrator has restored."""
    shutil.copymode(path, draft)
    old, new = path.stat(), draft.stat()
    if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
        with contextlib.suppress(PermissionError):
            os.chown(draft, old.st_uid, old.st_gid)
