"""Replaying unfinished runs against new code, to find those that it would block."""

from __future__ import annotations

from collections.abc import AsyncIterator
from dataclasses import replace

from corridor.app import App
from corridor.proof.check.findings import Replay
from corridor.proof.rehearsal import Rehearsal
from corridor.store.chain import first_fault
from corridor.store.protocol import EventRow, RunRow, Store


async def replays(app: App, store: Store) -> AsyncIterator[Replay]:
    for status in ("waiting", "running", "blocked"):
        before = None
        while page := await store.runs(None, status=status, flow=None, before=before, limit=200):
            before = page[-1].number
            for row in page:
                yield await _replay(app, row, await store.events(row.number))


async def _replay(app: App, row: RunRow, events: list[EventRow]) -> Replay:
    run = row.id, row.tenant, row.flow
    if fault := first_fault(row, events) or ("it was erased" if any(e.payload is None for e in events) else None):
        return Replay(*run, "blocked", f"its journal cannot be used: {fault}")
    rehearsal = Rehearsal(app.runtime, row, events)
    await rehearsal.play()
    patches: dict[str, bool] = {}
    for event in rehearsal.history.patches:
        name = event.name.removeprefix("patch:")
        patches[name] = patches.get(name, True) and event.data["value"]
    return replace(_verdict(row, rehearsal), patches=patches)


def _verdict(row: RunRow, rehearsal: Rehearsal) -> Replay:
    run = row.id, row.tenant, row.flow
    status, reason = rehearsal.halted.result()
    if status == "blocked":
        return Replay(*run, "blocked", reason.partition(". Nothing was lost")[0])
    if status in ("failed", "gave_up") and row.status == "waiting":
        return Replay(*run, "blocked", f"it would end as {status}: {reason}")
    if status == "running" and rehearsal.unvisited():
        return Replay(*run, "unknown", reason)
    return Replay(*run, "resumes")
