"""The fullest totals of a tenant's caps, for a page that refreshes itself.

Finding them reads every total. So where there are many, as with one for each customer, the answer is kept, and is
worked out again in the background.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, NamedTuple

from corridor.app import App
from corridor.runtime.cap_use import CapUse
from corridor.store import caps

SHOWN = 100
MOST_LIVE = 1000
FRESH = 60.0  # seconds
OLDEST = 300.0


class Fullest(NamedTuple):
    """`as_of` is None if they were read just now."""

    totals: list[CapUse]
    as_of: float | None


class CapTotals:
    def __init__(self, app: App, spawn: Callable[[Coroutine[Any, Any, Any]], asyncio.Task[Any]]) -> None:
        self._app = app
        self._spawn = spawn
        self._kept: dict[str, tuple[list[CapUse], float]] = {}
        self._reading: dict[str, asyncio.Task[None]] = {}

    async def of(self, tenant: str) -> Fullest:
        runtime = self._app.runtime
        age = runtime.now() - self._kept[tenant][1] if tenant in self._kept else OLDEST
        if age >= OLDEST and not await caps.has_more(runtime.store.sql, tenant, MOST_LIVE):
            return Fullest(await self._app.caps(tenant=tenant, limit=SHOWN), None)
        if age >= FRESH and (tenant not in self._reading or self._reading[tenant].done()):
            self._reading[tenant] = self._spawn(self._read(tenant))
        if age >= OLDEST:
            await asyncio.shield(self._reading[tenant])  # others may be waiting for it too
        return Fullest(*self._kept[tenant])

    async def _read(self, tenant: str) -> None:
        began = self._app.runtime.now()
        self._kept[tenant] = await self._app.caps(tenant=tenant, limit=SHOWN), began
