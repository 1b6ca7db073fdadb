"""The inbox: what will happen, why it was held, the evidence, and the decision."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from fastapi import APIRouter, Request
from starlette.responses import Response

from corridor.errors import InvalidValue
from corridor.runtime.requests import Request as OpenRequest
from corridor.server.api import Cursor, requests_page
from corridor.server.caller import Caller
from corridor.server.console import fields
from corridor.server.console.pages import Form, go, page
from corridor.server.dependencies import Approver, TheRequest, Viewer
from corridor.server.refusals import Refusal, refusal_for
from corridor.store.protocol import RunRow
from corridor.values.packing import unpack
from corridor.views.evidence import Evidence, evidence_for
from corridor.views.trace import Asked

PAGE = 30
_RECENT_EVENTS = 300

router = APIRouter()


@dataclass(frozen=True, slots=True)
class Case:
    """One request, with all that a person needs to decide it. `asked.verdict` is None while it is open."""

    request: OpenRequest
    asked: Asked
    run: RunRow
    description: str
    evidence: Evidence
    fields: list[fields.Field]


@router.get("/")
async def inbox(caller: Viewer, request: Request, cursor: Cursor = None) -> Response:
    return await _show(caller, request, None, cursor)


@router.get("/approvals/{id}")
async def request_page(caller: Viewer, chosen: TheRequest, request: Request, cursor: Cursor = None) -> Response:
    return await _show(caller, request, chosen, cursor)


@router.post("/approvals/{id}/{verb}")
async def decide(
    caller: Approver,
    chosen: TheRequest,
    verb: Literal["approve", "reject", "answer", "resolve"],
    request: Request,
    form: Form,
) -> Response:
    note, its_fields = form.get("note", ""), _fields_of(chosen)
    try:
        if verb == "approve":
            await caller.approve(chosen, fields.edits(its_fields, form) or None, note)
        elif verb == "reject":
            await caller.reject(chosen, note)
        elif verb == "answer":
            await caller.answer(chosen, fields.read(its_fields, form))
        else:
            happened = {"yes": True, "no": False}.get(form.get("happened", ""))
            await caller.resolve(chosen, happened, fields.read(its_fields, form) if happened else None, note)
    except (InvalidValue, Refusal) as error:
        refusal = refusal_for(error)
        return await _show(caller, request, chosen, None, refusal.status, form, refusal.reason)
    # Not on to the next request: the second half of a double click would approve it unseen.
    return go(request, "approvals", chosen.id)


async def _show(
    caller: Caller,
    request: Request,
    chosen: OpenRequest | None,
    cursor: str | None,
    status: int = 200,
    form: Mapping[str, str] | None = None,
    problem: str = "",
) -> Response:
    listed = await requests_page(caller, cursor, PAGE)
    shown = chosen or next(iter(listed.items), None)
    case = await _case_of(caller, shown) if shown else None
    values = {"listed": listed, "cursor": cursor, "case": case, "chosen": chosen is not None, "form": form or {}}
    return await page(request, "inbox.html", status, problem=problem, **values)


async def _case_of(caller: Caller, request: OpenRequest) -> Case:
    reader = caller.reader
    run = await reader.run(request.run_id)
    # Only the start and the latest events are read, so that a long run opens as quickly as a short one.
    skipped = max(run.seq - _RECENT_EVENTS, 1)
    events = [*await reader.events(run, 0, 1), *await reader.events(run, skipped, 10 * _RECENT_EVENTS)]
    tool = caller.service.registry.tools.get(request.tool or "")
    description = tool.description if tool else ""
    asked = await _standing(caller, request)
    return Case(request, asked, run, description, evidence_for(request, events), _fields_of(request))


async def _standing(caller: Caller, request: OpenRequest) -> Asked:
    asked = Asked(request.id, request.kind, request.reason, request.created_at)
    if decision := await caller.reader.decision(request):
        asked.verdict, asked.by = decision["verdict"], decision.get("by")
        asked.note, asked.decided_at = decision.get("note", ""), decision.get("at")
        asked.happened = decision.get("happened")
        asked.edits = {k: v for k, v in unpack(decision.get("args") or {}).items() if v != request.args.get(k)}
    return asked


def _fields_of(request: OpenRequest) -> list[fields.Field]:
    if request.kind == "approval":
        return fields.from_values("args", request.args)
    if request.kind == "in_doubt" and not request.tool:  # the run that would have used the result has ended
        return []
    return fields.from_schema("value", request.schema or {}, "Answer" if request.kind == "question" else "Its result")
