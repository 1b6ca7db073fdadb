"""The list of runs, in which the calls of one session stand together."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from starlette.responses import Response

from corridor.kernel.budget import Usage
from corridor.runtime.results import RunInfo, info_from
from corridor.server.caller import Caller
from corridor.server.console.pages import page
from corridor.server.dependencies import Viewer
from corridor.store.protocol import NEWEST, RunRow
from corridor.values.packing import as_json, unpack
from corridor.views import listings, search
from corridor.views.amounts import shown
from corridor.views.listings import RunFilter

PAGE = 50
_Text = Annotated[str, Query(max_length=200)]

router = APIRouter()


@dataclass(frozen=True, slots=True)
class Listed:
    """`usage` is its own: a fork's leaves out what it inherited."""

    run: RunInfo
    usage: Usage
    input: Any
    context: Any
    session: str


@router.get("/runs")
async def run_list(
    caller: Viewer,
    request: Request,
    status: str = "",
    flow: str = "",
    q: _Text = "",
    session: _Text = "",
    scan: bool = False,
    cursor: Annotated[int | None, Query(ge=0, le=NEWEST)] = None,
) -> Response:
    status = status if status in listings.STATUSES else ""
    wanted = RunFilter(status or None, flow or None, q, scan=scan, session=session or None)
    found = await caller.reader.runs(wanted, cursor, PAGE)
    groups: dict[str | int, list[Listed]] = {}
    for each in await listed(caller, found.runs):
        groups.setdefault(each.session or each.run.number, []).append(each)
    return await page(
        request,
        "runs.html",
        groups=list(groups.values()),
        found=found,
        stopped_short=bool(found.next) and len(found.runs) < PAGE,
        recent=search.RECENT,
        cursor=cursor,
        filters={"status": status, "flow": flow, "q": q, "session": session, "scan": "1" if scan else ""},
        statuses=listings.STATUSES,
        flows=[*caller.service.flows, *(call.name for call in caller.service.registry.calls.values())],
    )


async def listed(caller: Caller, rows: list[RunRow]) -> list[Listed]:
    starts = await caller.reader.first_events(rows)
    found = []
    for row in rows:
        started = starts.get(row.number, {})
        input = shown(unpack(started.get("input")), caller.service.amounts.of_input("flow", row.flow))
        context, usage = as_json(unpack(started.get("context"))), await caller.reader.own_usage(row)
        input = "Erased" if started.get("erased") else input
        found.append(Listed(info_from(row), usage, input, context, started.get("session", "")))
    return found
