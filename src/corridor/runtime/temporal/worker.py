"""A Temporal worker: it relays the outbox, and runs the activity that advances a run."""

from __future__ import annotations

import asyncio
import contextlib
import logging
from datetime import timedelta
from typing import Any

from temporalio import activity
from temporalio.client import Client
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory
from temporalio.worker import PollerBehaviorSimpleMaximum, UnsandboxedWorkflowRunner, Worker

from corridor.errors import CorridorError, StoreError, UsageError
from corridor.runtime.dispatcher import POLL, Job, LocalDispatcher
from corridor.runtime.ownership import Order
from corridor.runtime.temporal.connection import connect
from corridor.runtime.temporal.live import Sender
from corridor.runtime.temporal.relay import MAX_BATCH, Relay
from corridor.runtime.temporal.settings import Temporal
from corridor.runtime.temporal.workflow import ACTIVITY, SLICE, Resume, RunWorkflow, Standing, Ticket
from corridor.store.postgres.outbox import Outbox
from corridor.store.protocol import ENDED, RunRow

RELAY_EVERY = 0.1
SWEEP_EVERY = 30.0
LONGEST_TIMER = 365 * 86400.0
FAREWELL = 10.0  # for Temporal to hear that a worker has stopped. If it does not, its heartbeat timeout serves
log = logging.getLogger("corridor")


class RunWorker:
    def __init__(self, dispatcher: LocalDispatcher, outbox: Outbox, settings: Temporal, flows: list[str]) -> None:
        self._dispatcher = dispatcher
        self._outbox = outbox
        self._settings = settings
        self._known = set(flows)
        self._flows = [flow for flow in flows if settings.queue_of(flow) == settings.task_queue]
        if not self._flows:  # it still hands on the runs that were left on this queue by an earlier route
            log.warning("no flow of this app is routed to the task queue %r", settings.task_queue)
        self._heartbeat = max(dispatcher.site.lease, 2.0)
        self._store = ""
        self._jobs: set[Job] = set()
        self._stopping = False

    async def work(self, concurrency: int, until_idle: bool) -> None:
        self._store = await self._outbox.store_id()
        client = await connect(self._settings)
        worker = self._worker(client, concurrency)
        running = asyncio.create_task(worker.run())
        relay = Relay(client, self._outbox, self._store, self._settings.task_queue, self._flows, self._heartbeat)
        relaying = asyncio.create_task(self._relay(relay))
        shutdown: asyncio.Task[None] | None = None
        try:
            while not self._dispatcher.closed and not (until_idle and await self._is_idle()):
                if self._dispatcher.draining and shutdown is None:
                    shutdown = asyncio.create_task(worker.shutdown())  # no more polling; activities go on
                if relaying.done():
                    relaying.result()
                if running.done() and (error := running.exception()):
                    raise UsageError(f"Temporal at {self._settings.address} stopped this worker: {error}") from error
                await asyncio.sleep(RELAY_EVERY)
        finally:
            self._stopping = True
            relaying.cancel()
            tasks = [relaying, running, shutdown or asyncio.create_task(worker.shutdown())]
            await self._dispatcher.suspend(list(self._jobs))
            await _finish(tasks)

    def _worker(self, client: Client, concurrency: int) -> Worker:
        return Worker(
            client,
            task_queue=self._settings.task_queue,
            workflows=[RunWorkflow],
            activities=[self._advance],
            workflow_runner=UnsandboxedWorkflowRunner(),
            max_concurrent_activities=concurrency,
            max_concurrent_workflow_tasks=16,  # they only compute, so more would time out in this process's queue
            # A cached workflow would tie a waiting run to this worker's memory, and be slow to leave it if it died.
            max_cached_workflows=0,
            workflow_task_poller_behavior=PollerBehaviorSimpleMaximum(5),
            max_heartbeat_throttle_interval=timedelta(seconds=self._heartbeat / 4),
            graceful_shutdown_timeout=timedelta(days=1),  # the drain ends activities, not the SDK
        )

    async def _retry_blocked(self, *, now: bool) -> None:
        for row in await self._dispatcher.untried_blocked(self._flows, MAX_BATCH, now=now):
            await self._outbox.order_resume(row, None)

    async def _is_idle(self) -> bool:
        await self._retry_blocked(now=True)
        return not self._jobs and await self._outbox.is_idle(self._flows, self._dispatcher.site.services.clock())

    async def _relay(self, relay: Relay) -> None:
        loop, nudge = asyncio.get_running_loop(), self._dispatcher.nudge
        sweep_at = loop.time()
        while not self._stopping:
            nudge.clear()
            try:
                if loop.time() >= sweep_at:
                    sweep_at = loop.time() + SWEEP_EVERY
                    await self._outbox.sweep(self._dispatcher.site.services.clock())
                await self._retry_blocked(now=False)
                if await relay.send_some():
                    continue
            except StoreError as error:
                log.warning("no wake-ups could be relayed: %s", error)
                await asyncio.sleep(1)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(RELAY_EVERY):
                    await nudge.wait()

    @activity.defn(name=ACTIVITY)
    async def _advance(self, ticket: Ticket) -> Standing:
        """Safe to repeat, and to run twice at once: only the store's epoch decides who owns the run."""
        beating = asyncio.create_task(self._beat(min(ticket.heartbeat, self._heartbeat)))
        row = None
        try:
            if ticket.store != self._store:
                self._store = await self._outbox.store_id()  # a restore gives it a new ending
            if ticket.store != self._store and ticket.store.partition(".")[0] == self._store.partition(".")[0]:
                return Standing(ended=True)  # it dates from before a restore, and the run has a new workflow
            if ticket.store != self._store:
                raise UsageError(
                    "it is in another store than this worker's: give each store its own Temporal namespace"
                )
            row = await self._outbox.run(ticket.run)
            return await self._follow(row, ticket.resume)
        except asyncio.CancelledError:
            raise _try_again("the activity was interrupted") from None
        except CorridorError as error:
            name, extra = (row.id, {"run_id": row.id}) if row else (f"number {ticket.run}", {})
            log.warning("run %s will be tried again: %s", name, error, extra=extra)
            raise _try_again(f"{type(error).__name__}: see the worker's log") from None  # it may name a customer
        finally:
            beating.cancel()

    async def _beat(self, timeout: float) -> None:
        while True:
            await asyncio.sleep(timeout / 4)
            activity.heartbeat()

    async def _follow(self, row: RunRow | None, resume: Resume | None) -> Standing:
        """Drive the run, or watch whoever does, until it ends or waits.

        A run is driven in a task of its own, so it goes on if this activity is cancelled, as when Temporal restarts.
        """
        dispatcher, loop = self._dispatcher, asyncio.get_running_loop()
        until = loop.time() + SLICE
        while row:
            order = _order(row, resume)
            if not dispatcher.needs_driving(row, order):
                return self._standing(row)
            if row.flow not in self._known:
                raise UsageError(f"this worker's app lacks the flow {row.flow!r}")
            if row.flow not in self._flows:
                return Standing(wait=1.0, move_to=self._settings.queue_of(row.flow))
            job = dispatcher.job_of(row)
            if loop.time() > until or self._stopping or (dispatcher.draining and job is None):
                return Standing(wait=0)
            if job is None and not dispatcher.is_held(row):
                job = await self._take(row, order)
            if job is None:
                await asyncio.sleep(POLL)
            else:
                await asyncio.wait([job.task], timeout=until - loop.time())
                if job.task.done() and not job.task.cancelled():
                    job.task.result()
            row = await self._outbox.run(row.number)
        return Standing(ended=True)  # it was erased

    async def _take(self, row: RunRow, order: Order) -> Job | None:
        watched = await self._outbox.is_watched(row)
        if self._stopping or self._dispatcher.job_of(row):
            return None
        job = self._dispatcher.take_as_worker(row, order)
        if watched:
            job.owner.listeners.append(Sender(self._outbox, row))
        self._jobs.add(job)
        job.task.add_done_callback(lambda _: self._jobs.discard(job))
        return job

    def _standing(self, row: RunRow) -> Standing:
        if row.status in ENDED or row.wake_at is None:
            return Standing(ended=row.status in ENDED)
        return Standing(wait=min(max(row.wake_at - self._dispatcher.site.services.clock(), 0.01), LONGEST_TIMER))


def _order(row: RunRow, resume: Resume | None) -> Order:
    return Order(True, resume.budget) if resume and resume.epoch == row.epoch else Order()


def _try_again(reason: str) -> ApplicationError:
    """Benign, or the SDK would log a traceback for each try."""
    return ApplicationError(reason, category=ApplicationErrorCategory.BENIGN)


async def _finish(tasks: list[asyncio.Task[Any]]) -> None:
    await asyncio.wait(tasks, timeout=FAREWELL)
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
