"""Starting runs for Temporal's workers, and waiting for their results. This side needs only the store."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Collection
from dataclasses import replace
from typing import cast

from corridor.errors import UsageError
from corridor.kernel.execution import CALLERS_PATIENCE, Listener
from corridor.runtime.dispatcher import POLL, LocalDispatcher
from corridor.runtime.ownership import Ending, Order, Site, ending_of
from corridor.runtime.temporal.live import Receiver
from corridor.runtime.temporal.settings import Temporal, require_sdk
from corridor.store.postgres.outbox import Outbox
from corridor.store.postgres.store import PostgresStore
from corridor.store.protocol import EventRow, RunRow

UNATTENDED = 15.0  # seconds after which a caller is told that no worker has come
log = logging.getLogger("corridor")


class TemporalDispatcher(LocalDispatcher):
    """It claims a run only in an activity. There it holds the run as `LocalDispatcher` does: by lease and epoch."""

    def __init__(self, site: Site, settings: Temporal, flows: Collection[str]) -> None:
        if unknown := [flow for flow in settings.routes if flow not in flows]:
            raise UsageError(f"a route names the flow {unknown[0]!r}, which this app lacks. It has {sorted(flows)}")
        # The store knows an activity by this ending, and raises no wake-up for what the activity itself reports.
        super().__init__(replace(site, owner=f"{site.owner}:temporal"))
        self.settings = settings
        self.outbox = Outbox(cast(PostgresStore, site.store))
        self._working: set[asyncio.Future[None]] = set()

    async def start(self, row: RunRow, events: list[EventRow]) -> bool:
        due = replace(row, wake_at=self.site.services.clock(), seq=events[-1].seq, head=events[-1].hash)
        stored = await self.store.create(due, events)
        self.nudge.set()
        return stored is not None

    async def create(self, row: RunRow, events: list[EventRow], listener: Listener | None) -> Ending | None:
        receiver = listener and Receiver(self.store, self.outbox, listener, 0)
        if receiver:
            await receiver.watch(row)  # before a worker can look
        if not await self.start(row, events):
            return None
        return await self._wait(await self.find(row.tenant, row.id), None, receiver)

    async def advance(self, tenant: str, id: str, order: Order, listener: Listener | None = None) -> Ending:
        row = await self.find(tenant, id)
        receiver = listener and Receiver(self.store, self.outbox, listener, row.seq)
        if receiver:
            await receiver.watch(row)
        ordered = order.resume and not self.is_held(row) and self.needs_driving(row, order)
        if ordered:
            await self.outbox.order_resume(row, order.budget)
            self.nudge.set()
        return await self._wait(row, row.epoch if ordered else None, receiver)

    async def _wait(self, row: RunRow, ordered_at: int | None, receiver: Receiver | None) -> Ending:
        """Until the run ends or waits, having been claimed since any order."""
        loop = asyncio.get_running_loop()
        pause, epoch, warn_at = 0.01, row.epoch, loop.time() + UNATTENDED
        active_at = loop.time()
        while True:
            if receiver:
                await receiver.watch(row)
                if await receiver.catch_up(row):
                    pause = 0.02
            if row.epoch != ordered_at and not self.needs_driving(row, Order()):
                ending = await ending_of(self.store, row)
                # A worker unloads a run that waits a moment, as for its turn. Its caller would rather have the result.
                if not ending.data.get("soon") or loop.time() > active_at + CALLERS_PATIENCE:
                    return ending
            else:
                active_at = loop.time()
            if row.epoch == epoch and row.owner is None and loop.time() > warn_at:
                warn_at = float("inf")
                message = "run %s waits for a worker on Temporal's task queue %r: is one running?"
                log.warning(message, row.id, self.settings.queue_of(row.flow), extra={"run_id": row.id})
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, POLL)
            if self.closed:
                raise UsageError("the app was closed while this call was under way. Its run goes on")
            row = await self.find(row.tenant, row.id)

    async def work(self, flows: list[str], concurrency: int, until_idle: bool) -> None:
        require_sdk()
        from corridor.runtime.temporal.worker import RunWorker

        self._working.add(stopped := asyncio.get_running_loop().create_future())
        try:
            await RunWorker(self, self.outbox, self.settings, flows).work(concurrency, until_idle)
        finally:
            self._working.remove(stopped)
            stopped.set_result(None)

    async def close(self) -> None:
        self.closed = True
        self.nudge.set()
        if self._working:
            await asyncio.wait(self._working)
        await super().close()
