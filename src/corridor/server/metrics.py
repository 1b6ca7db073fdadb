"""Prometheus metrics. Each tenant has a registry of its own, so that no scrape shows another's activity."""

from __future__ import annotations

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from corridor import events
from corridor.events import Event, kind_of
from corridor.kernel.budget import Spend
from corridor.server.tables import webhooks
from corridor.store.protocol import RunRow, Sql
from corridor.views import listings
from corridor.views.contexts import RunSet


class _Meters:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        self.runs = Gauge("corridor_runs", "Runs in the store.", ["status"], registry=registry)
        self.waiting = Gauge("corridor_open_requests", "Requests that wait for a person.", registry=registry)
        self.oldest = Gauge("corridor_oldest_request_seconds", "The longest that one has waited.", registry=registry)
        self.backlog = Gauge("corridor_webhook_backlog", "Notices not yet delivered.", registry=registry)
        self.calls = Counter("corridor_calls", "Model and tool calls.", ["kind", "outcome"], registry=registry)
        self.tokens = Counter("corridor_tokens", "Tokens used.", ["direction"], registry=registry)
        self.usd = Counter("corridor_spend_usd", "Spend on models with a known price.", registry=registry)
        self.requests = Counter("corridor_http_requests", "Requests.", ["route", "status"], registry=registry)
        self.latency = Histogram("corridor_http_seconds", "Time to the first byte.", ["route"], registry=registry)


class Metrics:
    def __init__(self) -> None:
        self._tenants: dict[str, _Meters] = {}

    def hear(self, row: RunRow, event: Event) -> None:
        kind = kind_of(event)
        if kind not in ("model", "read", "write") or event.data.get("inherited"):
            return
        meters = self._of(row.tenant)
        if event.type in events.DONE:
            meters.calls.labels(kind, "done").inc()
        elif event.type in events.FAILED:
            denied = event.data.get("error", {}).get("type") == "Denied"
            meters.calls.labels(kind, "denied" if denied else "failed").inc()
        if "spend" in event.data:
            spend = Spend(*event.data["spend"])
            meters.tokens.labels("input").inc(spend.input_tokens)
            meters.tokens.labels("output").inc(spend.output_tokens)
            meters.usd.inc(spend.usd or 0)

    def count_request(self, tenant: str, route: str, status: int, seconds: float) -> None:
        meters = self._of(tenant)
        meters.requests.labels(route, status).inc()
        meters.latency.labels(route).observe(seconds)

    async def render(self, sql: Sql, tenant: str, now: float) -> bytes:
        meters, counts = self._of(tenant), await listings.count_by_status(sql, tenant)
        for status in listings.STATUSES:
            meters.runs.labels(status).set(counts.get(status, 0))
        waiting, oldest = await listings.count_open_requests(sql, RunSet(tenant), now)
        meters.waiting.set(waiting)
        meters.oldest.set(now - (oldest or now))
        meters.backlog.set(await webhooks.backlog(sql, tenant))
        return generate_latest(meters.registry)

    def _of(self, tenant: str) -> _Meters:
        return self._tenants.get(tenant) or self._tenants.setdefault(tenant, _Meters())
