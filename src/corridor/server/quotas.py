"""Holding each tenant to its quota, so that one cannot crowd out the others."""

from __future__ import annotations

import asyncio
import contextlib
import math
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Iterator

from corridor.server.refusals import Refusal
from corridor.server.settings import Quota
from corridor.store.protocol import Clock, Sql
from corridor.views import listings


class Quotas:
    def __init__(self, quota: Quota | Callable[[str], Quota], clock: Clock) -> None:
        self.of: Callable[[str], Quota] = (lambda _: quota) if isinstance(quota, Quota) else quota
        self._clock = clock
        self._buckets: dict[str, tuple[float, float]] = {}
        self._streams: Counter[str] = Counter()
        self._opening: Counter[str] = Counter()
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def count_request(self, tenant: str) -> None:
        """A token bucket that holds one minute's requests."""
        limit, now = self.of(tenant).requests_per_minute, self._clock()
        tokens, then = self._buckets.get(tenant, (limit, now))
        tokens = min(limit, tokens + max(now - then, 0) * limit / 60)
        if tokens < 1:
            wait = math.ceil((1 - tokens) * 60 / limit)
            raise Refusal(429, "rate_limited", f"this tenant may make {limit} requests a minute", retry_after=wait)
        self._buckets[tenant] = tokens - 1, now

    @contextlib.contextmanager
    def stream(self, tenant: str) -> Iterator[None]:
        if self._streams[tenant] >= (limit := self.of(tenant).streams):
            raise Refusal(429, "too_many_streams", f"this tenant may have {limit} streams open", retry_after=5)
        self._streams[tenant] += 1
        try:
            yield
        finally:
            self._streams[tenant] -= 1

    @contextlib.asynccontextmanager
    async def opening_run(self, sql: Sql, tenant: str) -> AsyncIterator[None]:
        """Runs on their way to the disk count too, or a burst of requests would all see the same free place."""
        limit = self.of(tenant).open_runs
        async with self._turns[tenant]:
            unseen = self._opening[tenant]  # first: one that lands during the count may be missed by it
            if unseen + await listings.count_open_runs(sql, tenant, limit) >= limit:
                reason = f"this tenant may have {limit} runs open: wait for some to end, or cancel them"
                raise Refusal(429, "too_many_runs", reason, retry_after=5)
            self._opening[tenant] += 1
        try:
            yield
        finally:
            self._opening[tenant] -= 1
