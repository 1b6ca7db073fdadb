"""Spend, outcomes, denials and trust over time."""

from collections import Counter
from typing import Literal

from fastapi import APIRouter, Request
from starlette.responses import Response

from corridor.server.console import charts, wording
from corridor.server.console.pages import page
from corridor.server.dependencies import Viewer

SPANS = {"24h": (3600, 24), "7d": (86400, 7), "30d": (86400, 30), "90d": (86400, 90)}
_OUTCOMES = ("done", "waiting", "running", "cancelled", "gave_up", "blocked", "failed")
_DENIALS = ("denied", "rejected", "expired")

router = APIRouter()


@router.get("/insights")
async def insights(caller: Viewer, request: Request, span: Literal["24h", "7d", "30d", "90d"] = "30d") -> Response:
    found, now = await caller.reader.trends(*SPANS[span]), caller.service.clock()
    periods, since = found.periods, found.periods[0].start
    moments = [wording.utc(period.start) for period in periods]
    labels = [f"{at:%H:%M}" if span == "24h" else f"{at.day} {at:%b}" for at in moments]
    outcomes = {name: [period.outcomes[name] for period in periods] for name in _OUTCOMES}
    denials = {name: [period.denials[name] for period in periods] for name in _DENIALS}
    usd, tokens = [period.usd for period in periods], [period.tokens for period in periods]
    trusts = []
    for level, history in await caller.reader.trust(5000):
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
        denied=[(tool, code, count) for (tool, code), count in found.denied.most_common(6)],
        denial_count=found.denied.total(),
        undos=[(tool, found.undone[tool], found.standing[tool]) for tool in sorted(found.undone | found.standing)],
        outcome_chart=charts.bars(labels, outcomes, wording.number),
        denial_chart=charts.bars(labels, denials, wording.number),
        spend_chart=charts.bars(labels, {"spend": usd}, wording.dollars),
        token_chart=charts.bars(labels, {"tokens": tokens}, wording.number),
        trusts=trusts,
    )
