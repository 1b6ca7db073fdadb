"""Keeping the store's indexes up to date: before a list is made from them, and in the background."""

from __future__ import annotations

import asyncio
import contextlib
import logging
from collections import defaultdict
from collections.abc import AsyncGenerator
from functools import partial

from corridor.errors import StoreError
from corridor.server.scoping import digests_in
from corridor.store.protocol import Sql
from corridor.views import contexts
from corridor.views.index.entries import UnitsOf
from corridor.views.index.upkeep import index_queued

REFRESH = 5.0
MOST_WHILE_WAITING = 1000  # runs that a request indexes for itself. A longer queue is left to the background
log = logging.getLogger("corridor")


class Indexes:
    def __init__(self, units_of: UnitsOf) -> None:
        self._units_of = units_of
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def runs(self, sql: Sql, tenant: str, scope: frozenset[str]) -> contexts.RunSet:
        """It includes every run that was on disk when this was called."""
        if scope:
            await self._work_through(tenant, self._contexts(sql, tenant), None)
        return await contexts.run_set(sql, tenant, scope)

    async def catch_up(self, sql: Sql, tenant: str, *, fully: bool = False) -> bool:
        """Whether the index now has every event that was on disk when this was called."""
        most = None if fully else MOST_WHILE_WAITING
        has_contexts = await self._work_through(tenant, self._contexts(sql, tenant), most)
        return await self._work_through(tenant, index_queued(sql, tenant, self._units_of), most) and has_contexts

    async def work(self, sql: Sql) -> None:
        """So that the first list after a busy hour, or after an upgrade, does not have to index those runs."""
        while True:
            await asyncio.sleep(REFRESH)
            try:
                while behind := [
                    tenant for tenant in await _queued_tenants(sql) if not await self.catch_up(sql, tenant)
                ]:
                    log.debug("still indexing the runs of %s", ", ".join(behind))
            except StoreError as error:
                log.warning("new runs were not indexed: %s", error)

    def _contexts(self, sql: Sql, tenant: str) -> AsyncGenerator[int, None]:
        return contexts.index_new_runs(sql, tenant, partial(digests_in, tenant))

    async def _work_through(self, tenant: str, batches: AsyncGenerator[int, None], most: int | None) -> bool:
        """Callers take turns by the batch, so none repeats another's work, or waits for all of it."""
        done = 0
        async with contextlib.aclosing(batches):
            while most is None or done <= most:
                async with self._locks[tenant]:
                    size = await anext(batches, None)
                if size is None:
                    return True
                done += size
        return False


async def _queued_tenants(sql: Sql) -> list[str]:
    tenants: set[str] = set()
    for queue in ("unindexed_runs", "stale_runs"):
        tenant = ""
        while tenant := (await sql.read(f"SELECT min(tenant) FROM {queue} WHERE tenant > ?", (tenant,)))[0][0]:
            tenants.add(tenant)
    return sorted(tenants)
