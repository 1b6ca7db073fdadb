"""An app's schedules: accepting them, and telling where each stands."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from corridor.errors import UsageError
from corridor.kernel.scope import as_given
from corridor.runtime.runtime import Runtime
from corridor.runtime.schedule import Declared, Schedule
from corridor.runtime.starting import Start
from corridor.store.portable import key_of
from corridor.store.protocol import ENDED, Sql, Store
from corridor.store.restoring import lost_periods
from corridor.store.schedules import ScheduleRow, ScheduleTable
from corridor.values.cron import Cron
from corridor.values.labels import check_label
from corridor.values.packing import dumps_sorted


@dataclass(frozen=True, slots=True)
class ScheduleInfo:
    """Where a schedule stands. Times are in seconds since the epoch.

    `last` is the last tick that got a run. `due` is one that has come and has no run yet: because the last run has not
    ended, if `held`, or else for want of a worker. `next` is the first that is still to come.
    """

    name: str
    tenant: str
    flow: str
    cron: str
    zone: str
    last: float | None
    last_run: str | None
    last_status: str | None
    due: float | None
    held: bool
    next: float | None


def accept(runtime: Runtime, schedules: Sequence[Schedule]) -> list[Declared]:
    """Raise now whatever starting their runs would raise in a worker, at night."""
    accepted: dict[tuple[str, str], Declared] = {}
    alike: Counter[str] = Counter()  # equal schedules in one app are each meant
    for each in schedules:
        try:
            start = runtime.prepare(each.flow, each.input, each.tenant, each.context, None, None)
        except UsageError as error:
            raise type(error)(f"in the schedule {each.name!r}, {error.reason}", code=error.code) from None
        run, work = start.row, _work_of(each, start)
        if (run.tenant, each.name) in accepted:
            raise UsageError(f"two schedules are named {each.name!r}, so one would take the other's ticks: rename one")
        alike[work] += 1
        accepted[run.tenant, each.name] = Declared(each, run.tenant, run.flow, runtime.now(), f"{work}.{alike[work]}")
    return list(accepted.values())


def _work_of(schedule: Schedule, start: Start) -> str:
    """Plain data counts as it was given, since a default that validation adds may differ each time."""
    given = [as_given(schedule.input) or start.data["input"], as_given(schedule.context) or start.data["context"]]
    return key_of(start.row.tenant, start.row.flow, schedule.zone, dumps_sorted(given).hex(), *schedule.cron.split())


async def stored_row(table: ScheduleTable, declared: Declared) -> ScheduleRow | None:
    stored = await table.row(declared.tenant, declared.schedule.name, declared.work, declared.at)
    if stored is None or not _is_retimed(declared, stored):
        return stored
    return stored._replace(through=max(stored.through, min(await table.latest_like(stored), declared.at)))


def as_declared(declared: Declared, stored: ScheduleRow | None) -> ScheduleRow:
    """The row of a schedule under this code. A new cron or zone has no tick from before it was declared."""
    schedule = declared.schedule
    new = ScheduleRow(declared.tenant, schedule.name, declared.flow, schedule.cron, schedule.zone, declared.at)
    if stored is None:
        return new
    through = max(stored.through, declared.at) if _is_retimed(declared, stored) else stored.through
    return new._replace(through=through, tick=stored.tick, run_id=stored.run_id)


def left_over(declared: Declared, stored: ScheduleRow | None, since: float = -math.inf) -> float | None:
    """The latest tick that came under an earlier cron or zone, before this one was declared, and got no run."""
    if stored is None or not _is_retimed(declared, stored):
        return None
    return Cron(stored.cron, stored.zone).latest(max(stored.through, since), declared.at)


def _is_retimed(declared: Declared, stored: ScheduleRow) -> bool:
    return (stored.cron.split(), stored.zone) != (declared.schedule.cron.split(), declared.schedule.zone)


async def lost_until(sql: Sql, now: float) -> float:
    """A store that was restored from a backup cannot tell which ticks ran before this time."""
    ends = [period.until or now for period in await lost_periods(sql) if period.since <= now]
    return max(ends, default=-math.inf)


async def listed(runtime: Runtime, tenant: str | None) -> list[ScheduleInfo]:
    """An app with no code has none of its own, and lists those that workers have recorded."""
    if tenant is not None:
        check_label(tenant, "tenant")
    store, now = runtime.store, runtime.now()
    table = ScheduleTable(store.sql)
    rows, lost = await table.rows(), await lost_until(store.sql, now)
    if not runtime.registry.roots:
        return [await _info(store, row, None, lost, now) for row in rows if tenant in (None, row.tenant)]
    found = []
    for each in runtime.schedules:
        if tenant in (None, each.tenant):
            stored = await stored_row(table, each) if rows else None  # which would make the table
            found.append(await _info(store, as_declared(each, stored), left_over(each, stored, lost), lost, now))
    return found


async def _info(store: Store, row: ScheduleRow, left: float | None, lost: float, now: float) -> ScheduleInfo:
    cron, through = Cron(row.cron, row.zone), max(row.through, lost)
    run = None if row.run_id is None else await store.run(row.tenant, row.run_id)
    due, coming = cron.latest(through, now) or left, cron.after(max(through, now))
    return ScheduleInfo(
        name=row.name,
        tenant=row.tenant,
        flow=row.flow,
        cron=row.cron,
        zone=row.zone,
        last=row.tick,
        last_run=row.run_id,
        last_status=run.status if run else None,
        due=due,
        held=due is not None and run is not None and run.status not in ENDED,
        next=None if coming == math.inf else coming,
    )
