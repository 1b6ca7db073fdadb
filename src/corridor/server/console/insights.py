"""Spend, outcomes, denials and trust over time."""

import time
from collections import Counter
from typing import Literal
from urllib.parse import unquote

from fastapi import APIRouter, Request
from starlette.responses import Response

from corridor.memory import Archive
from corridor.server.caller import Caller
from corridor.server.console import charts, wording
from corridor.server.console.pages import page
from corridor.server.needs import Viewer
from corridor.store.trends import Trends, trends

SPANS = {"24h": (3600, 24), "7d": (86400, 7), "30d": (86400, 30), "90d": (86400, 90)}
_OUTCOMES = ("done", "waiting", "running", "cancelled", "gave_up", "blocked", "failed")
_DENIALS = ("denied", "rejected", "expired")
_REST = 100  # totals are kept this many times as long as they took, so charts use a hundredth of the server at most

router = APIRouter()


@router.get("/insights")
async def insights(caller: Viewer, request: Request, span: Literal["24h", "7d", "30d", "90d"] = "30d") -> Response:
    found, now = await _trends(caller, span), caller.service.clock()
    periods, since = found.periods, found.periods[0].start
    moments = [wording.utc(period.start) for period in periods]
    labels = [f"{at:%H:%M}" if span == "24h" else f"{at.day} {at:%b}" for at in moments]
    outcomes = {name: [period.outcomes[name] for period in periods] for name in _OUTCOMES}
    denials = {name: [period.denials[name] for period in periods] for name in _DENIALS}
    usd, tokens = [period.usd for period in periods], [period.tokens for period in periods]
    archive, trusts = Archive(caller.service.app), []
    for level in await archive.trust(tenant=caller.tenant):
        history = await archive.trust_history(level.name, tenant=caller.tenant, limit=5000)
        trusts.append((level, charts.steps(history[::-1], since, max(now, since + 1))))
    return await page(
        request,
        "insights.html",
        span=span,
        spans=SPANS,
        labels=labels,
        totals=sum((period.outcomes for period in periods), Counter()),
        usd=sum(usd),
        tokens=sum(tokens),
        unpriced=found.unpriced,
        denied=[(unquote(tool), code, count) for (tool, code), count in found.denied.most_common(6)],
        denial_count=found.denied.total(),
        outcome_chart=charts.bars(labels, outcomes, wording.number),
        denial_chart=charts.bars(labels, denials, wording.number),
        spend_chart=charts.bars(labels, {"spend": usd}, wording.dollars),
        token_chart=charts.bars(labels, {"tokens": tokens}, wording.number),
        trusts=trusts,
    )


async def _trends(caller: Caller, span: str) -> Trends:
    service, (seconds, count) = caller.service, SPANS[span]
    fresh_until, found = service.trends.get((caller.tenant, span), (0.0, None))
    if found is None or time.monotonic() > fresh_until:
        began, since = time.monotonic(), (service.clock() // seconds - count + 1) * seconds
        found = await trends(service.store.sql, caller.tenant, float(since), seconds, count)
        service.trends[caller.tenant, span] = began + min((time.monotonic() - began) * _REST, 300), found
    return found
