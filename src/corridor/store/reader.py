"""The one reader of a run's journal: from a store's rows to events."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator

from corridor.errors import StoreError
from corridor.events import Event
from corridor.store.chain import first_fault
from corridor.store.protocol import ENDED, EventRow, RunRow, Store
from corridor.values.packing import loads

_PAGE = 500


def event_from(run_id: str, row: EventRow) -> Event:
    seq, at, type, path, _, payload, _, _ = row
    try:
        data = {"erased": True} if payload is None else loads(payload)
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        advice = "verify the run, and restore a backup"
        raise StoreError(f"event {seq} of run {run_id!r} is damaged: {advice}", code="damaged")
    return Event(run_id, seq, at / 1e6, type, path, data)


async def read_events(store: Store, run: RunRow, after: int = 0, follow: bool = False) -> AsyncIterator[Event]:
    """A page at a time. With `follow`, it goes on until the run ends."""
    while True:
        current = await store.run(run.tenant, run.id) if follow else None  # before the events, so none is missed
        while page := await store.events(run.number, after, _PAGE):
            after = page[-1].seq
            for row in page:
                yield event_from(run.id, row)
        if current is None or current.status in ENDED:
            return
        await asyncio.sleep(0.1)


async def first_event(store: Store, run: RunRow) -> Event | None:
    rows = await store.events(run.number, 0, 1)
    return event_from(run.id, rows[0]) if rows else None


async def intact_events(store: Store, run: RunRow, purpose: str) -> list[Event]:
    """All of them, if the chain verifies and none was erased."""
    rows = await store.events(run.number)
    if fault := first_fault(run, rows):
        raise StoreError(f"run {run.id!r} cannot be {purpose}: {fault}", code="damaged")
    if any(row.payload is None for row in rows):
        raise StoreError(f"run {run.id!r} cannot be {purpose}: it was erased", code="erased")
    return [event_from(run.id, row) for row in rows]
