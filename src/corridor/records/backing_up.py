"""A consistent copy of a store, taken while it is in use."""

from __future__ import annotations

import asyncio
import contextlib
import os
import shutil
import sqlite3
import subprocess
from pathlib import Path

from corridor.app import App
from corridor.errors import StoreError, UsageError
from corridor.records.files import new_file
from corridor.store.facts import has_pgvector


async def backup(app: App, to: str | Path) -> None:
    """A SQLite store becomes a file that opens as a store; a PostgreSQL one, an archive for `pg_restore`."""
    await app._dispatcher().store.owned()  # names a store that is damaged or not ours
    location = app._location
    with new_file(Path(to)) as draft:
        if location.path is not None:
            await asyncio.to_thread(_copy_sqlite, location.path, draft)
        else:
            assert location.address is not None
            vectors = await has_pgvector(app._dispatcher().store.sql)
            await asyncio.to_thread(_dump_postgres, location.address.conninfo, location.address.schema, vectors, draft)


def _copy_sqlite(source: Path, draft: Path) -> None:
    try:
        with contextlib.closing(sqlite3.connect(source, timeout=30)) as db:
            db.execute("VACUUM INTO ?", (str(draft),))  # one read transaction, which holds up no writer
    except sqlite3.Error as error:
        raise StoreError(f"the store {source} could not be copied ({error}): check the disk, and verify it") from None


def _dump_postgres(conninfo: str, schema: str, vectors: bool, draft: Path) -> None:
    from psycopg.conninfo import conninfo_to_dict, make_conninfo

    if (program := shutil.which("pg_dump")) is None:
        raise UsageError("backing up PostgreSQL needs pg_dump on PATH: install the PostgreSQL client programs")
    settings = {key: str(value) for key, value in conninfo_to_dict(conninfo).items()}
    # In the environment, since others can read a command line.
    secret = {"PGPASSWORD": settings.pop("password")} if "password" in settings else {}
    command = [program, "--format=custom", "--no-password", f"--schema={schema}", f"--file={draft}"]
    command += ["--extension=vector"] * vectors  # naming one that is absent is an error
    command += [f"--dbname={make_conninfo(**settings)}"]
    ran = subprocess.run(command, env=os.environ | secret, capture_output=True, text=True, check=False)
    if ran.returncode:
        raise StoreError(f"pg_dump failed: {ran.stderr.strip()}")
