"""Runs that were erased, pruned or cancelled since the backup."""

from __future__ import annotations

from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from corridor.errors import StoreError
from corridor.events import RUN_CANCEL_REQUESTED, RUN_ERASED
from corridor.memory.erasure import blank
from corridor.records.carrying.replaced import Replaced
from corridor.records.retention import prune_run
from corridor.store import retention, starts
from corridor.store.cancelling import ask_to_cancel
from corridor.store.protocol import ENDED, Release, RunRow, Store, commit
from corridor.store.restoring import MAY_GO_ON


@dataclass(slots=True)
class Erased:
    """The numbers of the backup's `runs` that are erased, and not just pruned; and how many lost their content now."""

    runs: set[int] = field(default_factory=set)
    count: int = 0


async def erase_again(old: Replaced, new: Store, now: float, erased: Erased) -> None:
    async for run, there in _shared(old, new, f"reason = '{retention.REASON}'"):
        records = await retention.data_of(old.sql, there, RUN_ERASED)
        record = records[-1][1] if records else {}
        by, is_pruned = str(record.get("by", "restore")), record.get("why") == "pruned"
        if run.reason != retention.REASON:
            run = await _ended_as(there, run, new)
            if is_pruned:
                obstacle = await prune_run(new, run, now, by, broken_too=True)
            else:
                obstacle = await blank(new, run, now, by, "erased", broken_too=True)
            if obstacle:
                raise StoreError(f"run {run.id} could not be erased again, as {obstacle}")
            erased.count += 1
        if not is_pruned:
            erased.runs.add(run.number)
            await retention.forget_results(new.sql, run.tenant, [run.id])
    # Erasing a run that is pruned already adds no event. It shows in its keys.
    emptied = "SELECT tenant, run_id FROM writes GROUP BY tenant, run_id HAVING max(digest) = ''"
    async for run, _ in _shared(old, new, f"reason = '{retention.REASON}' AND (tenant, id) IN ({emptied})"):
        if run.number not in erased.runs:
            erased.runs.add(run.number)
            await retention.forget_results(new.sql, run.tenant, [run.id])


async def cancel_again(old: Replaced, new: Store, now: float, cancelled: set[int]) -> None:
    """Each ends when a worker takes it up, as a saga needs its code to be undone."""
    for number, tenant, id in await new.sql.read(f"SELECT number, tenant, id FROM runs WHERE {MAY_GO_ON}"):
        run = await new.run(tenant, id)
        there = await old.run_like(run) if run else None
        if run is None or there is None or there.status == "done":
            continue
        unread = await old.sql.read(
            "SELECT payload FROM inbox WHERE run = ? AND type = ?", (number, RUN_CANCEL_REQUESTED)
        )
        asked = [data for _, data in await retention.data_of(old.sql, there, RUN_CANCEL_REQUESTED)]
        for data in [*asked, *(starts.decode(payload) for (payload,) in unread)][:1]:
            await ask_to_cancel(new, run, data.get("by"), now)
            cancelled.add(number)


async def _shared(old: Replaced, new: Store, where: str) -> AsyncIterator[tuple[RunRow, RunRow]]:
    """The replaced store's runs that match, and that the backup has: each as in the backup, and as in that store."""
    for tenant, id in await old.sql.read(f"SELECT tenant, id FROM runs WHERE {where}"):
        if (run := await new.run(tenant, id)) and (there := await old.run_like(run)):
            yield run, there


async def _ended_as(there: RunRow, run: RunRow, new: Store) -> RunRow:
    """None of its code runs. It keeps the time of its last change, by which the backup is dated."""
    status = there.status if there.status in ENDED else "cancelled"
    if status != run.status:
        await commit(new, run, [], [Release(status, "", there.usage, None, run.seq, run.head)])
        await new.sql.transact(("UPDATE runs SET updated_at = ? WHERE number = ?", (run.updated_at, run.number)))
    await new.sql.transact(("DELETE FROM inbox WHERE run = ?", (run.number,)))
    return await new.run(run.tenant, run.id) or run
