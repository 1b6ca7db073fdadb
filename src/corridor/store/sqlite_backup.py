"""A SQLite file that knows that it is a backup.

A backup has no write-ahead log until its first write, and just before that write it records, in the file itself, that
it is in use. So a log beside a backup that is not in use was left by the store that the backup was copied over. SQLite
cannot tell: it would lay that log's pages over the backup's.
"""

from __future__ import annotations

import contextlib
import glob
import json
import logging
import os
import sqlite3
import tempfile
import time
from pathlib import Path

from corridor.errors import StoreError
from corridor.store.protocol import RESTORED
from corridor.store.restoring import HAS_SIGNAL, MAY_GO_ON

log = logging.getLogger("corridor")


def mark(db: sqlite3.Connection, since: float | None, now: float, *, in_use: bool) -> None:
    """Tell each open run that the store is a backup, taken at `since`. Runs inside a transaction."""
    if since is None:  # it cannot have been taken before its last change
        [(since,)] = db.execute("SELECT coalesce(max(updated_at), 0) FROM runs")
    if not is_unused(db):
        db.execute("INSERT INTO restores VALUES (NULL, ?, ?, ?)", (since, now if in_use else None, in_use))
    db.execute(
        f"INSERT INTO inbox SELECT NULL, number, ?, '', ? FROM runs WHERE {MAY_GO_ON} AND NOT {HAS_SIGNAL}",
        (RESTORED, json.dumps({"since": since})),
    )


def is_unused(db: sqlite3.Connection) -> bool:
    """Whether this is a backup that nothing has written to."""
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'restores'").fetchall():
        return False
    return bool(db.execute("SELECT 1 FROM restores WHERE in_use = 0").fetchall())


def put_in_use(db: sqlite3.Connection) -> None:
    if is_unused(db):
        db.execute("PRAGMA journal_mode = DELETE")  # in case another program has given it a log
        db.execute("UPDATE restores SET in_use = 1, until = coalesce(until, ?) WHERE in_use = 0", (time.time(),))


def beside(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


def name_aside(path: Path) -> Path:
    """A new name for what a backup replaces."""
    return beside(path, f".replaced-{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{os.urandom(2).hex()}")


def set_aside(path: Path) -> list[Path]:
    """What restores have replaced, and left beside the store."""
    return sorted(path.parent.glob(f"{glob.escape(path.name)}.replaced-*"))


def set_stale_log_aside(path: Path, aside: Path | None = None) -> None:
    """Call this before SQLite opens `path`. It raises SQLite's "busy" while a process has the replaced store open."""
    path = path.resolve()  # SQLite keeps the log beside the file itself, and not beside a link to it
    stale = beside(path, "-wal")
    if not stale.exists() or not _is_unused_without_log(path):
        return
    kept = beside(aside or name_aside(path), "-wal")
    try:
        # Under a second name, the file has the same locks but no log. So of two processes, only one gets to do this.
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder:
            os.link(path, alias := Path(folder) / "alias")
            with contextlib.closing(sqlite3.connect(alias, timeout=0, isolation_level=None)) as db:
                db.execute("PRAGMA locking_mode = EXCLUSIVE")
                db.execute("BEGIN EXCLUSIVE")
                if is_unused(db) and stale.exists():
                    beside(path, "-shm").unlink(missing_ok=True)
                    stale.rename(kept)
                    log.warning("%s is a backup, so the log of the store that it replaced is now %s", path, kept)
    except OSError as error:
        raise StoreError(
            f"the store {path} is a backup, and {stale} belongs to the store that it replaced. That file could not "
            f"be moved ({error.strerror}): stop every process that uses the store, and move it to another folder"
        ) from None


def _is_unused_without_log(path: Path) -> bool:
    # Through SQLite, as closing a file that was opened in any other way would drop this process's locks on it.
    try:
        with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable=1", uri=True)) as db:
            return is_unused(db)
    except sqlite3.Error:  # a backup is whole without a log, and a store that is in use need not be
        return False
