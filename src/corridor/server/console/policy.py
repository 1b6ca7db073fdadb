"""The stop switch, how full the caps are, and the outside events that no run has received."""

from typing import Literal

from fastapi import APIRouter, Request
from starlette.responses import Response

from corridor.server.console.pages import Form, go, page
from corridor.server.dependencies import Admin, Viewer

_MOST_TOTALS = 100
_MOST_HISTORY = 50
_MOST_EVENTS = 100

router = APIRouter()


@router.get("/policy")
async def policy_page(caller: Viewer, request: Request) -> Response:
    reader = caller.reader
    pauses = await reader.pauses()
    writes = {name for name, tool in caller.service.registry.tools.items() if tool.write}
    tools = sorted(writes | {pause.tool for pause in pauses})
    return await page(
        request,
        "policy.html",
        tools={tool: [pause for pause in pauses if pause.tool == tool] for tool in tools},
        history=(await reader.pauses(history=True))[:_MOST_HISTORY],
        caps=await reader.caps(None, _MOST_TOTALS),
        most=_MOST_TOTALS,
        unclaimed=await reader.unclaimed(_MOST_EVENTS),
        most_events=_MOST_EVENTS,
    )


@router.post("/policy/{verb}")
async def switch(caller: Admin, verb: Literal["pause", "unpause"], request: Request, form: Form) -> Response:
    throw = caller.pause if verb == "pause" else caller.unpause
    await throw(form.get("tool", ""), form.get("reason", ""))
    return go(request, "policy")
