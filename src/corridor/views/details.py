"""A run as it stands, read without its flow's types, so that it works for a run whose code has changed or gone."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

from corridor.errors import Report
from corridor.kernel.budget import Usage
from corridor.kernel.failures import decode_report
from corridor.runtime.ownership import ending_of
from corridor.runtime.requests import Request, requests_from
from corridor.runtime.results import Status, info_from
from corridor.store.protocol import RunRow, Store
from corridor.store.reader import first_event
from corridor.values.packing import unpack

_MOST_REQUESTS = 100


@dataclass(frozen=True, slots=True)
class RunSummary:
    """Times are seconds since the epoch."""

    id: str
    tenant: str
    flow: str
    status: Status
    reason: str
    usage: Usage
    created_at: float
    updated_at: float
    parent: str | None


@dataclass(frozen=True, slots=True)
class RunDetail(RunSummary):
    input: Any
    output: Any
    report: Report
    requests: list[Request]


def summary_of(run: RunRow) -> RunSummary:
    return RunSummary(**_summary_fields(run))


async def detail_of(store: Store, run: RunRow) -> RunDetail:
    first = await first_event(store, run)
    started = first.data if first else {}
    ending = (await ending_of(store, run)).data
    summary = _summary_fields(run)
    if run.status != "running":
        summary["reason"] = ending["reason"]  # the row holds only its beginning
    rows = await store.requests(run.tenant, run=run.number, limit=_MOST_REQUESTS)
    return RunDetail(
        **summary,
        input=unpack(started.get("input")),
        output=unpack(ending.get("output")),
        report=decode_report(ending["report"]) if "report" in ending else Report(),
        requests=await requests_from(store.sql, rows),
    )


def _summary_fields(run: RunRow) -> dict[str, Any]:
    info = info_from(run)
    return {field.name: getattr(info, field.name) for field in fields(RunSummary)}
