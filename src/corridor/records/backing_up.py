"""A consistent copy of a store, taken while it is in use."""

from __future__ import annotations

import asyncio
import contextlib
import sqlite3
from pathlib import Path

from corridor.app import App
from corridor.errors import StoreError
from corridor.records.files import new_file
from corridor.store.sqlite_backup import mark
from corridor.store.sqlite_file import LOCK_PATIENCE, retirement_guards

_VECTORS = """SELECT 1 FROM information_schema.columns WHERE table_schema = current_schema() AND udt_name = 'vector'"""


async def backup(app: App, to: str | Path) -> None:
    """A SQLite store becomes a file that opens as a store; a PostgreSQL one, an archive for `pg_restore`.

    However it is put back, its open runs send no write until `reconcile` or a person has cleared that write.
    """
    store, location = app.runtime.store, app.runtime.location
    await store.owned()  # names a store that is damaged or not ours
    with new_file(Path(to)) as draft:
        if location.path is not None:
            await asyncio.to_thread(_copy_sqlite, location.path, draft, app.runtime.now())
        else:
            from corridor.records.postgres_archive import dump

            assert location.address is not None
            await asyncio.to_thread(dump, location.address, draft, vectors=bool(await store.sql.read(_VECTORS)))


def _copy_sqlite(source: Path, draft: Path, now: float) -> None:
    try:
        with contextlib.closing(sqlite3.connect(source, timeout=LOCK_PATIENCE)) as db:
            db.execute("VACUUM INTO ?", (str(draft),))  # one read transaction, which holds up no writer
        with contextlib.closing(sqlite3.connect(draft)) as copy, copy:
            if not retirement_guards(copy):  # with those, no run can go on in it
                mark(copy, now, now, in_use=False)
    except sqlite3.Error as error:
        raise StoreError(f"the store {source} could not be copied ({error}): check the disk, and verify it") from None
