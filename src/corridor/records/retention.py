"""Pruning and erasure. Both drop payloads and keep envelopes, so chains still verify and business keys stay taken."""

from __future__ import annotations

import asyncio
import contextlib
import sqlite3
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from pathlib import Path

from corridor.app import App
from corridor.dispatch.starting import check_label
from corridor.errors import StoreError, UsageError
from corridor.kernel.chain import ERASED, first_fault, link
from corridor.kernel.plain import dumps
from corridor.kernel.waits import Duration, seconds_in
from corridor.memory import Archive
from corridor.store import retention
from corridor.store.links import digest_of
from corridor.store.protocol import ENDED, RunRow


@dataclass(frozen=True, slots=True)
class Removal:
    """The ids of the runs whose content was removed; and for each run that was left alone, why."""

    runs: list[str] = field(default_factory=list)
    kept: dict[str, str] = field(default_factory=dict)


async def every_run(app: App, tenant: str | None) -> AsyncIterator[RunRow]:
    """Newest first. A tenant of None means all of them."""
    store, before = app._dispatcher().store, None
    whose = None if tenant is None else check_label(tenant, "tenant")
    while page := await store.runs(whose, status=None, flow=None, before=before, limit=500):
        before = page[-1].number
        for run in page:
            yield run


async def prune(
    app: App, older_than: Duration, *, by: str, tenant: str | None = None, dry_run: bool = False
) -> Removal:
    """Drop the content of runs that ended more than `older_than` ago: one tenant's, or by default every tenant's.

    Memories, conversations and the results behind business keys stay.
    """
    _check_name(by)
    cutoff = app._services.clock() - seconds_in(older_than, "older_than")
    doubted, removal = await retention.in_doubt(app._dispatcher().store.sql), Removal()
    if not dry_run:
        await Archive(app).trust(tenant=tenant, all_tenants=tenant is None)  # decisions count before they go
    async for run in every_run(app, tenant):
        if run.status not in ENDED or run.updated_at > cutoff or run.reason == retention.REASON:
            continue
        if (run.tenant, run.id) in doubted:
            removal.kept[run.id] = "one of its writes has an unknown outcome"
        elif obstacle := None if dry_run else await _blank(app, run, by, "pruned", broken_too=False):
            removal.kept[run.id] = obstacle
        else:
            removal.runs.append(run.id)
    return removal


async def erase(
    app: App,
    *,
    tenant: str,
    by: str,
    run: str | None = None,
    entity: str | None = None,
    whole_tenant: bool = False,
    cancel: bool = False,
    dry_run: bool = False,
) -> Removal:
    """Erase a run, an entity or a tenant, with the forks of its runs and all that is remembered from them.

    If any of those runs has not ended, nothing is erased, unless `cancel` says to cancel it first.
    """
    if [run is not None, entity is not None, whole_tenant].count(True) != 1:
        raise UsageError("say what to erase: exactly one of a run, an entity or the whole tenant")
    _check_name(by)
    archive, sql = Archive(app), app._dispatcher().store.sql
    rows = await _runs_to_erase(app, check_label(tenant, "tenant"), run, entity)
    if (unfinished := [row.id for row in rows if row.status not in ENDED]) and not cancel:
        raise UsageError(
            f"nothing was erased, as {len(unfinished)} of these runs have not ended ({', '.join(unfinished[:5])}): "
            "let them finish, or ask for them to be cancelled (--cancel)"
        )
    if dry_run:
        return Removal([row.id for row in rows])
    for id in unfinished:
        await app.cancel(id, tenant=tenant, by=by)
    await archive.trust(tenant=tenant)  # decisions count before they go
    removal = Removal()
    for row in rows:
        if obstacle := await _blank(app, await app._find(row.id, tenant), by, "erased", broken_too=True):
            removal.kept[row.id] = obstacle
        else:
            removal.runs.append(row.id)
    await retention.forget_results(sql, tenant, removal.runs)
    # Last, as this forgets which runs were the entity's: until then, an erasure that was cut short can be repeated.
    if whole_tenant:
        await archive.erase_tenant(tenant)
    elif entity is None:
        for id in removal.runs:
            await archive.erase_run(id, tenant=tenant)
    elif not removal.kept:
        await archive.erase_entity(entity, tenant=tenant)
    if app._location.path is not None:
        await asyncio.to_thread(_scrub_file, app._location.path)
    return removal


def _check_name(by: str) -> None:
    if not isinstance(by, str) or not by.strip():
        raise UsageError("by= must name who removes the content: it goes on the audit trail")


async def _runs_to_erase(app: App, tenant: str, run: str | None, entity: str | None) -> list[RunRow]:
    if run is not None:
        ids = await retention.with_forks(app._dispatcher().store.sql, tenant, (await app._find(run, tenant)).id)
    elif entity is not None:
        ids = await Archive(app).runs(entity, tenant=tenant)
    else:
        return [row async for row in every_run(app, tenant)]
    return [await app._find(id, tenant) for id in ids]


async def _blank(app: App, run: RunRow, by: str, why: str, *, broken_too: bool) -> str | None:
    """Returns why it could not be done, if it could not."""
    store = app._dispatcher().store
    events = await store.events(run.number)
    if not events or events[-1].type == ERASED:
        return None
    if not broken_too and (fault := first_fault(run, events)):
        return f"its journal is evidence of tampering: {fault}"
    at = int(app._services.clock() * 1e6)
    payload = dumps({"by": by if by.isprintable() else ascii(by)[1:-1], "why": why})
    record = link(events[-1].hash, events[-1].seq + 1, at, ERASED, "", payload)
    digests = [(event.seq, digest_of(event)) for event in events]
    return None if await retention.blank(store.sql, run, digests, record) else "it has not ended, or was resumed"


def _scrub_file(path: Path) -> None:
    """Deleted bytes linger in a SQLite file's free space and in its log, until it is rebuilt."""
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as db:
            db.execute("VACUUM")
            busy = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    except sqlite3.Error as error:
        busy = error
    if busy:
        why = "a reader kept it busy" if busy == 1 else busy
        raise StoreError(f"the content is erased, but traces may remain in the file ({why}): erase it once more")
