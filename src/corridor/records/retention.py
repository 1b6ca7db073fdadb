"""Pruning and erasure. Both drop payloads and keep envelopes, so chains still verify and business keys stay taken."""

from __future__ import annotations

from collections.abc import AsyncIterator, Sequence

from corridor.app import App
from corridor.errors import UsageError
from corridor.events import RUN_STARTED
from corridor.memory import Archive, unclaimed
from corridor.memory.erasure import Eraser, Removal, blank, check_ended, check_name
from corridor.memory.naming import remember_ids
from corridor.memory.place import label
from corridor.memory.tables import memory_sql
from corridor.store import outside_events, rates, retention
from corridor.store.protocol import ENDED, RunRow, Store
from corridor.values.durations import Duration, seconds_in
from corridor.values.labels import check_label


async def every_run(app: App, tenant: str | None) -> AsyncIterator[RunRow]:
    """Newest first. A tenant of None means all of them."""
    store, before = app.runtime.store, None
    whose = None if tenant is None else check_label(tenant, "tenant")
    while page := await store.runs(whose, status=None, flow=None, before=before, limit=500):
        before = page[-1].number
        for run in page:
            yield run


async def prune(
    app: App, older_than: Duration, *, by: str, tenant: str | None = None, dry_run: bool = False
) -> Removal:
    """Drop the content of runs that ended more than `older_than` ago: one tenant's, or by default every tenant's.

    Memories, conversations and the results behind business keys stay. So do outside events, until they expire.
    """
    check_name(by)
    store, now = app.runtime.store, app.runtime.now()
    cutoff = now - seconds_in(older_than, "older_than")
    doubted, removal = await retention.in_doubt(store.sql), Removal()
    if not dry_run:
        await Archive(app).trust(tenant=tenant, all_tenants=tenant is None)  # decisions count before they go
        await outside_events.drop_expired(store.sql, tenant, now)
        await rates.drop_abandoned(store.sql, tenant)
    async for run in every_run(app, tenant):
        if run.status not in ENDED or run.updated_at > cutoff or run.reason == retention.REASON:
            continue
        if (run.tenant, run.id) in doubted:
            removal.kept[run.id] = "one of its writes has an unknown outcome"
        elif dry_run:
            removal.runs.append(run.id)
        elif obstacle := await prune_run(store, run, now, by, broken_too=False):
            removal.kept[run.id] = obstacle
        else:
            removal.runs.append(run.id)
    return removal


async def prune_run(store: Store, run: RunRow, now: float, by: str, *, broken_too: bool) -> str | None:
    """As `blank`, but the run can still be found when its entity is erased."""
    for _, started in await retention.data_of(store.sql, run, RUN_STARTED):
        await remember_ids(memory_sql(store), run, started.get("context", {}))
    return await blank(store, run, now, by, "pruned", broken_too=broken_too)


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
    fields: Sequence[str] = (),
) -> Removal:
    """Erase a run, an entity or a tenant, with its runs' forks, their unclaimed events and all remembered from them.

    An entity's runs are all whose context has its id: in one of `fields`, or by default in any.
    If any of those runs has not ended, nothing is erased, unless `cancel` says to cancel it first.
    """
    if [run is not None, entity is not None, whole_tenant].count(True) != 1:
        raise UsageError("say what to erase: exactly one of a run, an entity or the whole tenant")
    if fields and entity is None:
        raise UsageError("a field says where an entity's id is: name the entity too, or leave the field out")
    check_name(by)
    eraser = Eraser(app, check_label(tenant, "tenant"))
    if run is not None:
        rows = await eraser.with_forks([(await app.runtime.find(run, tenant)).number])
    elif entity is not None:
        rows = await eraser.runs_of(label(entity, "an entity"), fields)
    else:
        rows = [row async for row in every_run(app, tenant)]
    check_ended(rows, cancel=cancel)
    sql = app.runtime.store.sql
    events = await unclaimed.of_tenant(sql, tenant) if whole_tenant else set()
    if dry_run:
        if entity is not None:
            events = await unclaimed.naming(sql, tenant, entity, fields)
        ids, events = [row.id for row in rows], events | await unclaimed.awaited_by(sql, rows)
        return Removal(ids, events=len(events), in_doubt=await eraser.in_doubt(ids))
    if entity is not None:
        removal, _ = await eraser.entity(entity, rows, by, fields)
        return removal
    removal = await eraser.journals(rows, by, events)
    if whole_tenant:
        await eraser.memory_of_tenant()
    else:
        for row in rows:
            if row.id not in removal.kept:
                await eraser.memory_of_run(row)
    await eraser.scrub()
    return removal
