"""Putting a backup back, and saying what the store does not know because of that."""

from __future__ import annotations

import asyncio
import sqlite3
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from corridor.app import App
from corridor.errors import StoreError, UsageError
from corridor.records import sqlite_swap
from corridor.records.lost_keys import LostWrite
from corridor.records.retention import every_run
from corridor.records.sqlite_swap import Replaced
from corridor.records.verifying import verify_store
from corridor.store.restoring import MarkedRun, Period, lost_periods, marked_runs
from corridor.store.sqlite_backup import mark
from corridor.store.sqlite_file import SqliteFile


@dataclass(frozen=True, slots=True)
class Restoration:
    """The `runs` whose writes must be cleared, and the `periods` whose keys the store lacks, one for each restore.

    If a SQLite store was replaced, it is kept as `replaced`. If it could be read, `lost_writes` has what only it knows.
    """

    runs: list[MarkedRun]
    periods: list[Period]
    replaced: Path | None = None
    lost_writes: list[LostWrite] | None = None


async def restore(app: App, file: str | Path | None = None, *, in_place: bool = False) -> Restoration:
    """Make the backup `file` the app's store. This closes the app first, and no other process may be using the store.

    `in_place` marks a store that was put back by other means, such as a disk snapshot. With neither, nothing changes,
    and the result says what is left to clear.
    """
    if file is not None and in_place:
        raise UsageError("give a backup's file, or mark the store in place (--in-place), but not both")
    if file is None:
        if in_place:
            await _mark_in_place(app)
        return await _standing(app)
    source = Path(file).expanduser().resolve()
    if not source.is_file():
        raise UsageError(f"there is no file {file}: give one that `corridor backup` wrote")
    await app.aclose()
    if app.runtime.location.path is None:
        await _load_postgres(app, source)
        return await _standing(app)
    replaced = await _replace_sqlite(source, app.runtime.location.path.resolve(), app.runtime.now())
    await app.runtime.store.sql.transact()  # its first write, which ends the period that is lost
    return replace(await _standing(app), replaced=replaced.kept_as, lost_writes=replaced.writes)


async def _standing(app: App) -> Restoration:
    sql = app.runtime.store.sql
    periods = await lost_periods(sql)
    return Restoration(await marked_runs(sql) if periods else [], periods)


async def _mark_in_place(app: App) -> None:
    dispatcher = app.runtime.dispatcher
    if held := [row for row in await dispatcher.store.owned() if dispatcher.is_held(row)]:
        raise UsageError(
            f"a live process holds run {held[0].id}: stop this store's workers and servers, and let their leases end"
        )
    sql, now = dispatcher.store.sql, app.runtime.now()
    if isinstance(sql, SqliteFile):
        await sql.write(lambda db: mark(db, None, now, in_use=True))
    else:
        await sql.transact(("SELECT mark_restored()", ()))


async def _replace_sqlite(file: Path, path: Path, now: float) -> Replaced:
    if path.is_dir():
        raise UsageError(f"the store {path} is a folder: name the file to restore to")
    if path.exists() and path.samefile(file):
        raise UsageError(f"{file} is the store itself: to mark it as restored, leave out the file and use --in-place")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder:
            copy = await asyncio.to_thread(sqlite_swap.copy_in, file, Path(folder))
            if problem := await _first_problem_in(copy, file):
                raise StoreError(
                    f"{file} does not verify, so nothing was changed: {problem}. Use another backup. If there is "
                    "none, copy this one into place yourself, and run `corridor restore --in-place`"
                )
            return await asyncio.to_thread(sqlite_swap.swap, copy, path, now)
    except (OSError, sqlite3.Error) as error:
        raise StoreError(f"{file} could not be restored to {path} ({error}): check the disk and its rights") from None


async def _first_problem_in(copy: Path, file: Path) -> str | None:
    try:
        async with App([], copy) as app:
            return await _first_problem(app)
    except StoreError as error:
        return error.reason.replace(str(copy), str(file))


async def _load_postgres(app: App, file: Path) -> None:
    from corridor.records.postgres_archive import load

    assert app.runtime.location.address is not None
    await asyncio.to_thread(load, file, app.runtime.location.address)
    if problem := await _first_problem(app):
        raise StoreError(f"{file} was loaded and marked, but does not verify: {problem}. Run `corridor verify`")


async def _first_problem(app: App) -> str | None:
    if problems := await verify_store(app):
        return problems[0]
    async for run in every_run(app, None):
        if problem := (await app.verify(run.id, tenant=run.tenant)).problem:
            return f"run {run.id} (tenant {run.tenant}): {problem}"
    return None
