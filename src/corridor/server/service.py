"""What every request shares: the app, its worker, and the work that outlasts a request."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from typing import Any

from corridor.app import App
from corridor.errors import CorridorError
from corridor.flows.flow import Flow
from corridor.server.cap_totals import CapTotals
from corridor.server.feed import Feed
from corridor.server.health import Health
from corridor.server.indexes import Indexes
from corridor.server.metrics import Metrics
from corridor.server.quotas import Quotas
from corridor.server.settings import Quota, Webhook
from corridor.server.summaries import Summaries
from corridor.server.tables import server_sql
from corridor.server.webhook_sender import WebhookSender
from corridor.store.protocol import RunRow, Store
from corridor.views.amounts import AppAmounts
from corridor.views.insights import Trends

log = logging.getLogger("corridor")


class Service:
    def __init__(
        self, app: App, quota: Quota | Callable[[str], Quota], webhooks: Sequence[Webhook], drain: float
    ) -> None:
        self.app = app
        self.registry = app.runtime.registry
        self.amounts = AppAmounts(self.registry)
        self.clock = app.runtime.now
        # A flow that is only reached through another is not offered: calling it directly would skip that one's checks.
        self.flows: dict[str, Flow[Any, Any]] = {f.name: f for f in self.registry.roots if isinstance(f, Flow)}
        self.quotas = Quotas(quota, self.clock)
        self.feed = Feed()
        self.summaries = Summaries()
        self.cap_totals = CapTotals(app, self.spawn)
        self.metrics = Metrics()
        self.health = Health(app.runtime.location.path)
        self.indexes = Indexes(self.amounts.of_write)
        self.context_type = app.runtime.services.context_type
        # By tenant, and the length and number of periods; with when they go stale.
        self.trends: dict[tuple[str, int, int], tuple[float, Trends]] = {}
        # For a tenant: examples that fill the console's form for a new run, by their labels.
        self.samples: Callable[[str], dict[str, dict[str, str]]] = lambda _: {}
        self.started = False
        self._drain = drain
        self._webhooks = webhooks
        self.loops: list[asyncio.Task[Any]] = []
        self._tasks: set[asyncio.Task[Any]] = set()

    @property
    def store(self) -> Store:
        return self.app.runtime.store

    @property
    def problem(self) -> str | None:
        """Why this process should be sent no requests."""
        if self.feed.closed:
            return "the server is shutting down"
        return "its worker has stopped; the log says why" if any(loop.done() for loop in self.loops) else None

    async def is_writable(self) -> bool:
        return await self.health.is_writable(server_sql(self.store))

    def is_at_rest(self, run: RunRow) -> bool:
        """Whether it has ended or waits. One that a decision has woken is about to move."""
        return run.status != "running" and not self.app.runtime.dispatcher.site.is_due(run)

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        listeners = self.app.runtime.services.listeners
        async with self.app:
            sender = WebhookSender(server_sql(self.store), self._webhooks, self.clock)
            await sender.subscribe()  # before any run can end
            listeners += [self.feed.hear, self.metrics.hear]
            self.loops = [
                self.spawn(work) for work in (self.app.work(), sender.work(), self.indexes.work(server_sql(self.store)))
            ]
            self.started, self.feed.closed = True, False
            try:
                yield
            finally:
                self.feed.closed = True
                await self.app.runtime.dispatcher.drain(self._drain)  # slower runs are suspended, for the next server
                self.started = False
                for task in self._tasks:
                    task.cancel()
                await asyncio.wait([*self._tasks, *self.loops])
                listeners.remove(self.feed.hear)
                listeners.remove(self.metrics.hear)

    def spawn(self, work: Coroutine[Any, Any, Any], run_id: str | None = None) -> asyncio.Task[Any]:
        """With no `run_id`, it is one of the server's own loops, and its failure is an error."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(functools.partial(self._reap, run_id))
        return task

    async def launch(
        self, run_id: str, work: Coroutine[Any, Any, Any], stored: Callable[[], Awaitable[object]]
    ) -> None:
        """Start `work`, and return once `stored` says that a crash could no longer lose it. Its early errors raise."""
        task, pause = self.spawn(work, run_id), 0.002
        while not (await asyncio.wait([task], timeout=pause))[0]:
            if await stored():
                return
            pause = min(pause * 2, 0.1)
        task.result()

    def _reap(self, run_id: str | None, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if task.cancelled() or (error := task.exception()) is None:
            return
        unexpected = None if isinstance(error, CorridorError) else error
        if run_id is None:
            log.error("background work stopped: %s", error, exc_info=unexpected)
        else:
            log.info("work on run %s stopped: %s", run_id, error, exc_info=unexpected, extra={"run_id": run_id})
