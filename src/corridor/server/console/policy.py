"""Each tool's gates and stop switch, shadow gates' verdicts, caps, schedules, and events that no run has received."""

from typing import Literal

from fastapi import APIRouter, Request
from starlette.responses import Response

from corridor.server.cap_totals import SHOWN
from corridor.server.console.pages import Form, go, page
from corridor.server.console.rules import ToolRules, rules_of
from corridor.server.dependencies import Admin, Viewer
from corridor.views.shadows import LATEST

_MOST_HISTORY = 50
_MOST_EVENTS = 100

router = APIRouter()


@router.get("/policy")
async def policy_page(caller: Viewer, request: Request) -> Response:
    reader = caller.reader
    pauses = await reader.pauses()
    every = [rules_of(tool) for _, tool in sorted(caller.service.registry.tools.items())]
    known = {tool.name for tool in every if tool.kind == "write"}
    gone = sorted({pause.tool for pause in pauses} - known)
    writes = [tool for tool in every if tool.kind == "write"]
    writes += [ToolRules(name, "write", "This server does not have it.", [], [], []) for name in gone]
    shadows = [(tool.name, rule) for tool in every for rule in dict.fromkeys(tool.shadows)]
    is_current = not shadows or await reader.index_is_current()
    fullest = await reader.fullest_caps()
    return await page(
        request,
        "policy.html",
        writes=writes,
        reads=[tool for tool in every if tool.kind == "read"],
        trials=[(tool, rule, await reader.trial(tool, rule.name)) for tool, rule in shadows],
        latest=LATEST,
        is_current=is_current,
        schedules=await reader.schedules(),
        history=(await reader.pauses(history=True))[:_MOST_HISTORY],
        caps=fullest.totals,
        caps_as_of=fullest.as_of,
        most=SHOWN,
        unclaimed=await reader.unclaimed(_MOST_EVENTS),
        most_events=_MOST_EVENTS,
    )


@router.post("/policy/{verb}")
async def switch(caller: Admin, verb: Literal["pause", "unpause"], request: Request, form: Form) -> Response:
    throw = caller.pause if verb == "pause" else caller.unpause
    await throw(form.get("tool", ""), form.get("reason", ""))
    return go(request, "policy")
