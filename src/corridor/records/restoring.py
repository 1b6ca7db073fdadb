"""Putting a backup back, and saying what the store does not know because of that."""

from __future__ import annotations

import asyncio
import contextlib
import sqlite3
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from corridor.app import App
from corridor.errors import StoreError, UsageError
from corridor.records import sqlite_swap
from corridor.records.carrying import Carried, Comparison, carry_over
from corridor.records.carrying.keys import LostWrite
from corridor.records.carrying.replaced import Damaged, LockedFile, has_table
from corridor.records.retention import every_run
from corridor.records.verifying import verify_store
from corridor.store import Location
from corridor.store.protocol import Clock, Sql
from corridor.store.restoring import MarkedRun, Period, lost_periods, marked_runs
from corridor.store.sqlite import SqliteStore
from corridor.store.sqlite_backup import mark, name_aside, set_stale_log_aside
from corridor.store.sqlite_file import SqliteFile


@dataclass(frozen=True, slots=True)
class Restoration:
    """The `runs` whose writes must be cleared, and the `periods` that the store has lost, one for each restore.

    A SQLite store that was in its place is kept as `replaced`. If the replaced store could be read, `lost_writes` has
    the writes that only it knows, and `carried` says what was carried over from it.
    """

    runs: list[MarkedRun]
    periods: list[Period]
    replaced: Path | None = None
    lost_writes: list[LostWrite] | None = None
    carried: Carried | None = None


async def restore(
    app: App, file: str | Path | None = None, *, in_place: bool = False, replaces: str | Path | None = None
) -> Restoration:
    """Make the backup `file` the app's store. This closes the app first, and no other process may be using the store.

    What the replaced store has erased, revoked, paused or paid since the backup stays so. That store is the SQLite file
    in the app's place, or else the one that `replaces` names.

    `in_place` marks a store that was put back by other means, such as a disk snapshot. With neither, nothing changes,
    and the result says what is left to clear.
    """
    if file is not None and in_place:
        raise UsageError("give a backup's file, or mark the store in place (--in-place), but not both")
    if file is None:
        if replaces is not None:
            raise UsageError("naming the replaced store (--replaces) needs a backup's file too")
        if in_place:
            await _mark_in_place(app)
        return await _standing(app)
    source = Path(file).expanduser().resolve()
    if not source.is_file():
        raise UsageError(f"there is no file {file}: give one that `corridor backup` wrote")
    await app.aclose()
    named, path, kept = None if replaces is None else Location(replaces), app.runtime.location.path, None
    if path is None:
        found = await _load_postgres(app, source, named)
    else:
        found, kept = await _replace_sqlite(source, path.resolve(), named, app.runtime.now)
        await app.runtime.store.sql.transact()  # its first write, which ends the period that is lost
    restored = replace(await _standing(app), replaced=kept)
    return replace(restored, lost_writes=found.writes, carried=found.carried) if found else restored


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


async def _open_named(location: Location, clock: Clock, stack: contextlib.AsyncExitStack) -> Sql:
    """The replaced store, which must be readable since the operator has named it."""
    sql: Sql | None = None
    if location.path is None:
        store = location.open(clock, as_it_is=True)
        stack.push_async_callback(store.close)
        sql = store.sql
    elif location.path.is_file() and (db := sqlite_swap.lock(location.path, stack)):
        sql = LockedFile(db)
    if sql is None or not await has_table(sql, "writes"):
        raise UsageError(f"there is no Corridor store to read at {location}: check --replaces. Nothing was changed")
    held = "SELECT 1 FROM runs WHERE owner IS NOT NULL AND lease_until > date_part('epoch', now()) LIMIT 1"
    if sql.dialect == "postgres" and await sql.read(held):
        raise StoreError(
            f"the store {location} is in use: stop its workers and servers, and let their leases end. "
            "Nothing was changed"
        )
    return sql


async def _replace_sqlite(
    file: Path, path: Path, named: Location | None, clock: Clock
) -> tuple[Comparison | None, Path | None]:
    """All is carried over to a copy, which takes the store's place only when that is done."""
    if path.is_dir():
        raise UsageError(f"the store {path} is a folder: name the file to restore to")
    if path.exists() and path.samefile(file):
        raise UsageError(f"{file} is the store itself: to mark it as restored, leave out the file and use --in-place")
    if path.exists() and named:
        raise UsageError(f"the store {path} exists, so it is the one that is replaced: leave out --replaces")
    aside = name_aside(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        async with contextlib.AsyncExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}."))
            copy = await asyncio.to_thread(sqlite_swap.copy_in, file, Path(folder))
            if problem := await _first_problem_in(copy, file):
                raise StoreError(
                    f"{file} does not verify, so nothing was changed: {problem}. Use another backup. If there is "
                    "none, copy this one into place yourself, and run `corridor restore --in-place`"
                )
            sqlite_swap.mark_copy(copy, clock())
            old = await _open_named(named, clock, stack) if named else None
            if path.exists() and (db := sqlite_swap.lock(path, stack)):
                old = LockedFile(db)
            found = await _carry_to_copy(old, copy, clock) if old else None
            await asyncio.to_thread(sqlite_swap.swap, copy, path, aside, found.until if found else None)
        set_stale_log_aside(path, aside)  # a damaged store may have left one
    except (OSError, sqlite3.Error) as error:
        raise StoreError(f"{file} could not be restored to {path} ({error}): check the disk and its rights") from None
    return found, aside if aside.exists() else None


async def _carry_to_copy(old: Sql, copy: Path, clock: Clock) -> Comparison | None:
    try:
        if not await has_table(old, "writes"):
            return None
    except Damaged:
        return None
    store = SqliteStore(copy, clock, synced=False)
    try:
        return await carry_over(old, store, clock())
    finally:
        await store.close()


async def _first_problem_in(copy: Path, file: Path) -> str | None:
    try:
        async with App([], copy) as app:
            return await _first_problem(app)
    except StoreError as error:
        return error.reason.replace(str(copy), str(file))


async def _load_postgres(app: App, file: Path, named: Location | None) -> Comparison | None:
    """No app can open the new store until all is carried over."""
    from corridor.records.postgres_archive import finish, load
    from corridor.store.postgres.schema import migrate
    from corridor.store.postgres.store import PostgresStore

    address, clock, found = app.runtime.location.address, app.runtime.now, None
    assert address is not None
    async with contextlib.AsyncExitStack() as stack:
        old = await _open_named(named, clock, stack) if named else None
        await asyncio.to_thread(load, file, address, unfinished=old is not None)
        if old is not None:
            store = PostgresStore(address, clock, as_it_is=True)
            stack.push_async_callback(store.close)
            await store.pool.run(lambda db: migrate(db, address))
            found = await carry_over(old, store, clock())
            await asyncio.to_thread(finish, file, address)
    if found and found.until is not None:
        end = "UPDATE restores SET until = greatest(since, ?) WHERE number = (SELECT max(number) FROM restores)"
        await app.runtime.store.sql.transact((end, (found.until,)))
    if problem := await _first_problem(app):
        raise StoreError(f"{file} was loaded and marked, but does not verify: {problem}. Run `corridor verify`")
    return found


async def _first_problem(app: App) -> str | None:
    if problems := await verify_store(app):
        return problems[0]
    async for run in every_run(app, None):
        if problem := (await app.verify(run.id, tenant=run.tenant)).problem:
            return f"run {run.id} (tenant {run.tenant}): {problem}"
    return None
