"""Owning one run: claim it, load it, drive it until it ends or waits, and let it go."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass, field

from corridor.events import RUN_RESUMED, RUN_SUSPENDED
from corridor.kernel.drive import MAX_RECOVERIES, Program, drive
from corridor.kernel.execution import Execution, Listener, Services
from corridor.kernel.peers import Peers
from corridor.kernel.retrying import retryable
from corridor.store.chain import ERASED, first_fault
from corridor.store.protocol import ENDED, EventRow, Release, RunRow, Store, commit
from corridor.store.reader import event_from
from corridor.values.packing import Json, loads

_SUSPECTED_FOR = 10.0  # seconds, unless it finishes an effect sooner


@dataclass(frozen=True, slots=True)
class Ending:
    """Where a run stands: its status, and the data of the event that closed it, if there is one."""

    id: str
    flow: str
    status: str
    data: dict[str, Json]


@dataclass(frozen=True, slots=True)
class Order:
    """What a caller wants beyond the run's next result."""

    resume: bool = False  # replay it even if it is not due, and retry it if it failed
    budget: dict[str, float] | None = None

    def reopens(self, status: str) -> bool:
        return self.resume and (status == "failed" or (status == "gave_up" and bool(self.budget)))


@dataclass(slots=True)
class Site:
    """What every owner on one event loop shares."""

    store: Store
    services: Services
    programs: Callable[[str], Program | None]
    owner: str
    lease: float
    peers: Peers = field(default_factory=Peers)
    has_a_suspect: Callable[[], bool] = lambda: False

    def is_due(self, row: RunRow) -> bool:
        return row.status not in ENDED and row.wake_at is not None and row.wake_at <= self.services.clock()


@dataclass(eq=False)
class Owner:
    site: Site
    listeners: list[Listener] = field(default_factory=list)
    execution: Execution | None = None
    loading: RunRow | None = None  # a run that it has claimed, whose journal it is still reading
    suspended: bool = False
    in_worker: bool = False  # it takes up one of a worker's places

    def suspend(self) -> None:
        self.suspended = True
        if self.execution:
            self.execution.suspend()

    async def create(self, row: RunRow, events: list[EventRow], created: Callable[[], None]) -> Ending | None:
        """Add a new run and drive it. None if its id is taken, or if another owner took over."""
        row.owner, row.lease_until = self.site.owner, self.site.services.clock() + self.site.lease
        row.seq, row.head = events[-1].seq, events[-1].hash
        owned = await self.site.store.create(row, events)
        if owned is None:
            return None
        created()
        execution = self._load(owned, events)
        execution.publish(events)
        return await self._drive(execution)

    async def take(self, row: RunRow, order: Order) -> Ending | None:
        """Claim a run and drive it. None if another owner got there first, or took over."""
        store = self.site.store
        owned = await store.claim(row, self.site.owner, self.site.lease)
        if owned is None:
            return None
        self.loading = owned
        try:
            events = await store.events(owned.number)
        finally:
            self.loading = None
        if events and events[-1].type == ERASED and row.status in ENDED:
            return await self._refuse(owned, row.status, row.reason)
        if fault := first_fault(owned, events) or _unusable(owned, events):
            return await self._refuse(
                owned, "blocked", f"its journal cannot be trusted: {fault}. Restore it from a backup"
            )
        execution = self._load(owned, events)
        resumed: dict[str, Json] = {"owner": self.site.owner}
        if row.owner not in (None, self.site.owner):  # one that a store fault dropped here has killed nothing
            resumed["recovered"] = True
            if execution.history.recoveries >= MAX_RECOVERIES - 2:
                await self._wait_to_be_the_only_suspect(execution)
        if order.budget:
            resumed["budget"] = order.budget
        if order.reopens(row.status) and execution.history.ending:
            resumed["reopen"] = retryable(execution.history, execution.history.ending.data.get("trail", []))
        execution.note(RUN_RESUMED, "", resumed)
        await execution.receive()
        if len(resumed) > 1:  # on disk before any code runs, or a run that kills its process would never be counted
            await execution.journal.commit_or_raise()
        return await self._drive(execution)

    async def _wait_to_be_the_only_suspect(self, execution: Execution) -> None:
        """One run that kills its process takes the others there with it. Tried one by one, only that one is blamed."""
        site, loop = self.site, asyncio.get_running_loop()
        while site.has_a_suspect() and not execution.halted.done():
            await asyncio.wait([execution.halted], timeout=0.05)
        until, history, halted = loop.time() + _SUSPECTED_FOR, execution.history, execution.halted
        if not halted.done():
            site.has_a_suspect = lambda: bool(history.recoveries) and not halted.done() and loop.time() < until

    def _load(self, row: RunRow, events: list[EventRow]) -> Execution:
        self.execution = Execution(self.site.store, row, events, self.site.services, self.listeners, self.site.peers)
        self.execution.in_worker = self.in_worker
        if self.suspended:
            self.execution.suspend()
        return self.execution

    async def _drive(self, execution: Execution) -> Ending | None:
        row = execution.row
        try:
            data = await drive(execution, self.site.programs(row.flow))
        finally:
            self.execution = None
        status = execution.halted.result()[0]
        if execution.history.ending and execution.history.ending.type == RUN_SUSPENDED and status in ENDED:
            return None  # it is taken again, to undo its sagas
        if status == "waiting" and not self.suspended:
            # A signal or a timer may have come while the run was being parked.
            parked = await self.site.store.run(row.tenant, row.id)
            if parked and parked.owner is None and self.site.is_due(parked):
                return None
        return Ending(row.id, row.flow, status, data)

    async def _refuse(self, row: RunRow, status: str, reason: str) -> Ending | None:
        """Nothing is appended to a chain that is broken or erased."""
        release = Release(status, ascii(reason)[1:-1], row.usage, None, row.seq, row.head)
        await commit(self.site.store, row, [], [release])
        return Ending(row.id, row.flow, status, {"reason": reason, "usage": json.loads(row.usage)})


def _unusable(row: RunRow, events: list[EventRow]) -> str | None:
    if any(event.payload is None for event in events):
        return "part of it was erased"
    started = loads(events[0].payload or b"{}")
    return None if started.get("flow") == row.flow else "it was started by another flow than the index says"


async def ending_of(store: Store, row: RunRow) -> Ending:
    """Where a run stands, without loading it."""
    data = {"reason": row.reason, "usage": json.loads(row.usage)}
    expected = RUN_SUSPENDED if row.status == "running" and row.owner is None else f"run.{row.status}"
    for event in await store.events(row.number, row.seq - 1, 1):
        if event.type == expected and event.payload is not None:
            data = event_from(row.id, event).data
    return Ending(row.id, row.flow, row.status, data)
