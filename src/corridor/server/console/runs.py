"""The list of runs."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from starlette.responses import Response

from corridor.runtime.results import info_from
from corridor.server.api import Cursor, runs_page
from corridor.server.caller import Caller
from corridor.server.console.pages import page
from corridor.server.dependencies import Viewer
from corridor.values.packing import unpack
from corridor.views import listings
from corridor.views.amounts import shown
from corridor.views.listings import RunFilter

PAGE = 50

router = APIRouter()


@router.get("/runs")
async def run_list(
    caller: Viewer,
    request: Request,
    status: str = "",
    flow: str = "",
    q: Annotated[str, Query(max_length=200)] = "",
    cursor: Cursor = None,
) -> Response:
    wanted = RunFilter(status if status in listings.STATUSES else None, flow or None, q)
    listed = await runs_page(caller, wanted, cursor, PAGE)
    starts = await caller.reader.first_events(listed.items)
    rows = [(info_from(row), _input_in(caller, starts.get(row.number, {}))) for row in listed.items]
    values = {"rows": rows, "next": listed.next, "cursor": cursor, "wanted": wanted, "statuses": listings.STATUSES}
    return await page(request, "runs.html", 200, **values)


def _input_in(caller: Caller, started: dict[str, Any]) -> Any:
    if started.get("erased"):
        return "Erased"
    return shown(unpack(started.get("input")), caller.service.amounts.of_input("flow", started.get("flow", "")))
