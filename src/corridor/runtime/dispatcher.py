"""Running runs in this process, beside any number of others that share the store."""

from __future__ import annotations

import asyncio
import contextlib
import logging
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from corridor.errors import NotFound, StoreError, UsageError
from corridor.kernel.execution import Listener
from corridor.runtime.ownership import Ending, Order, Owner, Site, ending_of
from corridor.store.protocol import ENDED, EventRow, Fenced, RunRow

POLL = 0.1  # how soon another process's decision or cancellation is seen
QUICK_POLL = 0.02  # while a run waits for its turn
ABANDONED_POLL = 0.5
BLOCKED_POLL = 2.0
log = logging.getLogger("corridor")


@dataclass(eq=False)
class Job:
    owner: Owner
    task: asyncio.Task[Ending | None]
    wanted: int = 0  # by this many callers; when the last of them is cancelled, the run is suspended
    detached: bool = False  # it goes on with no caller


class LocalDispatcher:
    """It belongs to one event loop."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.store = site.store
        self._jobs: dict[tuple[str, str], Job] = {}
        self._ticker: asyncio.Task[None] | None = None
        self._misfits: set[tuple[str, str]] = set()  # blocked runs that this code has been tried on
        self._next_blocked_poll = self._next_abandoned_poll = 0.0
        self.nudge = asyncio.Event()
        self.has_default_tenant = False  # once it has been seen in the store
        self.draining = False
        self.closed = False

    async def find(self, tenant: str, id: str) -> RunRow:
        row = await self.store.run(tenant, id)
        if row is None:
            raise NotFound(f"tenant {tenant!r} has no run {id!r}")
        return row

    async def create(self, row: RunRow, events: list[EventRow], listener: Listener | None) -> Ending | None:
        """Add a run and wait for its first result. None if the caller must `advance` the run with that id instead."""
        if (row.tenant, row.id) in self._jobs and await self.stored(row.tenant, row.id):
            return None
        job = self._launch(row, lambda owner: owner.create(row, events, lambda: None))
        return await self._join(job, listener)

    async def start(self, row: RunRow, events: list[EventRow]) -> bool:
        """Add a run, which goes on in the background. Returns once it is on disk; False if its id is taken."""
        if (row.tenant, row.id) in self._jobs and await self.stored(row.tenant, row.id):
            return False
        stored: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        job = self._launch(row, lambda owner: owner.create(row, events, lambda: stored.set_result(None)))
        job.detached = True
        either: list[asyncio.Future[Any]] = [stored, job.task]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        return stored.done() or job.task.result() is not None

    async def stored(self, tenant: str, id: str) -> RunRow | None:
        """The run, if there is one. If this dispatcher is about to store it, it waits for that."""
        while True:
            is_coming = (tenant, id) in self._jobs
            row = await self.store.run(tenant, id)
            if row or not (is_coming or (tenant, id) in self._jobs):
                return row
            await asyncio.sleep(0.001)

    async def advance(self, tenant: str, id: str, order: Order, listener: Listener | None = None) -> Ending:
        """Carry a run on until it ends or waits. If a live owner has it, wait for that owner's result."""
        pause, row = 0.01, await self.find(tenant, id)
        epoch = row.epoch
        while True:
            job = self._jobs.get((tenant, id))
            if job is None and self.is_held(row):
                order = Order(budget=order.budget)  # the owner's result is the answer, even a failure
                await asyncio.sleep(pause)
                pause = min(pause * 2, POLL)
            elif job is None and not self.needs_driving(row, order):
                return await ending_of(self.store, row)
            elif ending := await self._join(job or self.take(row, order), listener):
                return ending
            row = await self.find(tenant, id)
            if row.epoch != epoch:  # a job that only found its id taken has not carried the order out
                order = Order(budget=order.budget)

    def job_of(self, row: RunRow) -> Job | None:
        return self._jobs.get((row.tenant, row.id))

    def is_held(self, row: RunRow) -> bool:
        if row.owner is None or row.owner == self.site.owner:  # ours, but with no job: a store fault dropped it
            return False
        services = self.site.services
        return row.lease_until > services.clock() and services.life_of(row.owner) != "dead"

    def needs_driving(self, row: RunRow, order: Order) -> bool:
        if row.status in ENDED:
            return order.reopens(row.status)
        return order.resume or row.status == "running" or self.site.is_due(row)

    def take(self, row: RunRow, order: Order) -> Job:
        return self._launch(row, lambda owner: owner.take(row, order))

    def take_as_worker(self, row: RunRow, order: Order) -> Job:
        job = self.take(row, order)
        job.detached = job.owner.in_worker = True
        return job

    async def untried_blocked(self, flows: list[str], room: int, *, now: bool) -> list[RunRow]:
        """Blocked runs that this process's code may fit, as after a rollback. It gets one try at each."""
        loop = asyncio.get_running_loop()
        if room <= 0 or not (now or loop.time() >= self._next_blocked_poll):
            return []
        blocked = await self.store.blocked(flows)
        rows = [row for row in blocked if (row.tenant, row.id) not in self._misfits][:room]
        self._misfits.update((row.tenant, row.id) for row in rows)
        self._next_blocked_poll = loop.time() + (0 if rows else BLOCKED_POLL)
        return rows

    def _launch(self, row: RunRow, work: Callable[[Owner], Coroutine[Any, Any, Ending | None]]) -> Job:
        if self.closed:
            raise UsageError("the app was closed while this call was under way. Its run is intact: resume it")
        key, owner = (row.tenant, row.id), Owner(self.site)
        job = self._jobs[key] = Job(owner, asyncio.create_task(self._hold(key, owner, work)))
        job.task.add_done_callback(lambda _: self._finished(key, job))
        if self._ticker is None:
            self._ticker = asyncio.create_task(self._tick())
        return job

    async def _hold(
        self, key: tuple[str, str], owner: Owner, work: Callable[[Owner], Coroutine[Any, Any, Ending | None]]
    ) -> Ending | None:
        try:
            ending = await work(owner)
            while ending is None and self._jobs[key].detached and not owner.suspended:
                row = await self.find(*key)
                if row.owner is not None or not self.site.is_due(row):
                    break
                ending = await owner.take(row, Order())
        except Fenced:
            return None
        if ending and ending.status == "blocked":
            self._misfits.add(key)
        elif ending:
            self._misfits.discard(key)
        return ending if ending and ending.status != "running" else None

    def _finished(self, key: tuple[str, str], job: Job) -> None:
        del self._jobs[key]
        self.nudge.set()
        if not self._jobs and self._ticker:
            self._ticker.cancel()
            self._ticker = None
        if not job.task.cancelled() and (error := job.task.exception()) and not job.wanted:
            log.error("run %s was left for a later resume: %s", key[1], error, extra={"run_id": key[1]})

    async def _join(self, job: Job, listener: Listener | None) -> Ending | None:
        job.wanted += 1
        if listener:
            job.owner.listeners.append(listener)
        try:
            await asyncio.wait([job.task])
        except asyncio.CancelledError:
            if job.wanted == 1 and not job.detached:
                job.owner.suspend()
                await asyncio.wait([job.task])
            raise
        finally:
            job.wanted -= 1
            if listener:
                job.owner.listeners.remove(listener)
        return None if job.task.cancelled() else job.task.result()

    async def notify(self, tenant: str, id: str) -> None:
        """Something was put in this run's inbox."""
        self.nudge.set()
        job = self._jobs.get((tenant, id))
        if job and job.owner.execution:
            await job.owner.execution.receive()

    async def _tick(self) -> None:
        """Deliver what other processes have sent. Leases have a task of their own, which no slow read holds up."""
        began, renewing = asyncio.get_running_loop().time(), None
        try:
            while True:
                await asyncio.sleep(min(QUICK_POLL if self.site.peers.expecting else POLL, self.site.lease / 6))
                renewing = renewing or asyncio.create_task(self._renew_leases(began))  # a short run never needs it
                await self._deliver()
        finally:
            if renewing:
                renewing.cancel()

    async def _deliver(self) -> None:
        executions = [job.owner.execution for job in self._jobs.values() if job.owner.execution]
        try:
            signalled = await self.store.signalled(self.site.owner)
            for execution in executions:
                if execution.row.number in signalled:
                    await execution.receive()
                execution.journal.flush()
        except StoreError as error:
            log.warning("decisions and events were not delivered: %s", error)

    async def _renew_leases(self, renewed: float) -> None:
        lease, loop = self.site.lease, asyncio.get_running_loop()
        while True:
            if loop.time() - renewed > lease / 4:
                renewed, owners = loop.time(), [job.owner for job in self._jobs.values()]
                executions = [owner.execution for owner in owners if owner.execution]
                loading = [owner.loading for owner in owners if owner.loading]
                try:
                    held = await self.store.renew([*loading, *(execution.row for execution in executions)], lease)
                    for execution in executions:
                        if execution.row.number not in held:
                            execution.suspend()  # its last commit will find it fenced
                except StoreError as error:
                    log.warning("leases were not renewed: %s", error)
            await asyncio.sleep(min(POLL, lease / 6))

    async def work(self, flows: list[str], concurrency: int, until_idle: bool) -> None:
        mine: set[Job] = set()
        await self.store.owned()  # a store that cannot be opened at all is an error, not something to wait out
        try:
            while not self.closed:
                self.nudge.clear()
                failed = [job for job in mine if job.task.done() and not job.task.cancelled() and job.task.exception()]
                if failed and until_idle:
                    failed[0].task.result()
                mine = {job for job in mine if not job.task.done()}
                if failed:
                    await asyncio.sleep(1)
                for row in await self._available(flows, concurrency - len(mine), until_idle):
                    if (row.tenant, row.id) not in self._jobs and not self.closed:
                        mine.add(self.take_as_worker(row, Order()))
                if until_idle and not self._jobs:
                    return
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(POLL):
                        await self.nudge.wait()
        finally:
            await self.suspend(list(mine))

    async def _available(self, flows: list[str], room: int, strict: bool) -> list[RunRow]:
        """Abandoned runs, then woken and due ones, then blocked ones."""
        if room <= 0 or self.draining:
            return []
        try:
            rows = (await self._abandoned(flows, now=strict) + await self.store.due(flows, room))[:room]
            return rows + await self.untried_blocked(flows, room - len(rows), now=strict and not self._jobs)
        except StoreError as error:
            if strict:
                raise
            log.warning("no work could be fetched: %s", error)
            return []

    async def _abandoned(self, flows: list[str], *, now: bool) -> list[RunRow]:
        loop = asyncio.get_running_loop()
        if not now and loop.time() < self._next_abandoned_poll:
            return []
        owned = [row for row in await self.store.owned() if (row.tenant, row.id) not in self._jobs]
        rows = [row for row in owned if row.flow in flows and not self.is_held(row)]
        self._next_abandoned_poll = loop.time() + (0 if rows else ABANDONED_POLL)
        return rows

    async def drain(self, seconds: float) -> None:
        """Take no more work, and give the runs in progress this long to end or wait."""
        self.draining = True
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._jobs:
                    await asyncio.wait([job.task for job in self._jobs.values()])

    async def suspend(self, jobs: list[Job]) -> None:
        for job in jobs:
            job.owner.suspend()
        if jobs:
            await asyncio.wait([job.task for job in jobs])

    async def close(self) -> None:
        """Leave every run in progress for the next owner, and close the store."""
        self.closed = True
        self.nudge.set()
        await self.suspend(list(self._jobs.values()))
        loop = asyncio.get_running_loop()
        if background := [task for task in list(self.site.services.background) if task.get_loop() is loop]:
            await asyncio.wait(background, timeout=0.1)
        await self.store.close()
