"""A run as it stands, read without its flow's types, so that it works for a run whose code has changed or gone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from corridor.errors import Report
from corridor.events import SAGA_HOLDING, SAGA_RELEASED, SAGA_UNDOING
from corridor.kernel.budget import Usage
from corridor.kernel.failures import decode_report
from corridor.kernel.votes import Need
from corridor.runtime import requests
from corridor.runtime.ownership import ending_of
from corridor.runtime.results import Status, info_from
from corridor.store.protocol import RequestRow, RunRow, Sql, Store
from corridor.store.reader import first_event, read_events
from corridor.store.retention import data_of
from corridor.values.packing import unpack
from corridor.views.forks import ForkWrite, fork_writes
from corridor.views.later_messages import LaterMessage, later_messages

_MOST_REQUESTS = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class Request(requests.Request):
    """`shown` is `args` with amounts as people read them. `still_needed` is `needs`, less the votes so far.

    `fork_writes` were made by this run's forks, or by its original: approving may make one again.
    `later_messages` wait behind it in its conversation, and may take it back.
    """

    # OpenAPI takes its name from this class, and generated clients depend on that.

    shown: dict[str, Any]
    still_needed: list[Need]
    fork_writes: list[ForkWrite]
    later_messages: list[LaterMessage]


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
        requests=await request_details(store.sql, rows),
    )


async def is_undoing(store: Store, run: RunRow) -> bool:
    """Whether its code has stopped for good, and it ends once its sagas are undone."""
    marks = [event.type async for event in read_events(store, run) if event.type in (SAGA_HOLDING, SAGA_RELEASED)]
    return marks[-1:] == [SAGA_HOLDING]


async def ends_undone(store: Store, run: RunRow) -> bool:
    """Whether a saga of the run has been undone. That is never resumed."""
    return bool(await data_of(store.sql, run, SAGA_UNDOING)) and not await is_undoing(store, run)


async def request_details(sql: Sql, rows: Sequence[RequestRow]) -> list[Request]:
    details = []
    found = await requests.requests_from(sql, rows)
    forked, later = await fork_writes(sql, found), await later_messages(sql, found)
    for request in found:
        left = [replace(need, approvers=need.missing(request.votes, request.starters)) for need in request.needs]
        own = {field.name: getattr(request, field.name) for field in fields(request)}
        still_needed = [need for need in left if need.approvers]
        own |= {"fork_writes": forked.get(request.id, []), "later_messages": later.get(request.id, [])}
        details.append(Request(**own, shown=request.shown_args, still_needed=still_needed))
    return details


def _summary_fields(run: RunRow) -> dict[str, Any]:
    info = info_from(run)
    return {field.name: getattr(info, field.name) for field in fields(RunSummary)}
