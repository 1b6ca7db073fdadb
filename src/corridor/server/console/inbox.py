"""The inbox: what will happen, why it was held, the evidence, and the decision."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from fastapi import APIRouter, Request
from starlette.responses import Response

from corridor.errors import InvalidValue
from corridor.server.api import Cursor, requests_page
from corridor.server.caller import Caller
from corridor.server.console import fields
from corridor.server.console.pages import Form, go, page
from corridor.server.dependencies import Approver, TheRequest, Viewer
from corridor.server.refusals import Refusal, refusal_for
from corridor.store.protocol import RunRow
from corridor.values.packing import as_json
from corridor.views.details import Request as RequestDetail
from corridor.views.evidence import Evidence, evidence_for
from corridor.views.trace import Asked, note_decision

PAGE = 30
_RECENT_EVENTS = 300

router = APIRouter()


@dataclass(frozen=True, slots=True)
class Case:
    """One request, with all that a person needs to decide it. `asked.verdict` is None while it is open."""

    request: RequestDetail
    asked: Asked
    run: RunRow
    description: str
    evidence: Evidence
    fields: list[fields.Field]
    successor: RequestDetail | None  # what an edit has replaced it with


@router.get("/")
async def inbox(caller: Viewer, request: Request, cursor: Cursor = None, mine: bool = False) -> Response:
    return await _show(caller, request, None, cursor, mine)


@router.get("/approvals/{id}")
async def request_page(
    caller: Viewer, chosen: TheRequest, request: Request, cursor: Cursor = None, mine: bool = False
) -> Response:
    return await _show(caller, request, chosen, cursor, mine)


@router.post("/approvals/{id}/{verb}")
async def decide(
    caller: Approver,
    chosen: TheRequest,
    verb: Literal["approve", "reject", "answer", "resolve"],
    request: Request,
    form: Form,
    mine: bool = False,
) -> Response:
    note, its_fields = form.get("note", ""), _fields_of(caller, chosen)
    shown_next = chosen
    try:
        if verb == "approve":
            edits = fields.edits(its_fields, form, chosen.args, _units_of(caller, chosen))
            if await caller.approve(chosen, edits or None, note) == "counted":
                shown_next = await caller.reader.open_in_place_of(chosen) or chosen
        elif verb == "reject":
            await caller.reject(chosen, note)
        elif verb == "answer":
            await caller.answer(chosen, fields.read(its_fields, form, chosen.schema))
        else:
            happened = {"yes": True, "no": False}.get(form.get("happened", ""))
            result = fields.read(its_fields, form, chosen.schema) if happened else None
            await caller.resolve(chosen, happened, result, note)
    except (InvalidValue, Refusal) as error:
        refusal = refusal_for(error)
        return await _show(caller, request, chosen, None, mine, refusal.status, form, refusal.reason)
    # Not on to the next request: the second half of a double click would approve it unseen.
    return go(request, "approvals", shown_next.id, mine=1 if mine else None)


async def _show(
    caller: Caller,
    request: Request,
    chosen: RequestDetail | None,
    cursor: str | None,
    mine: bool,
    status: int = 200,
    form: Mapping[str, str] | None = None,
    problem: str = "",
) -> Response:
    listed = await requests_page(caller, cursor, PAGE, mine)
    shown = chosen or next(iter(listed.items), None)
    case = await _case_of(caller, shown) if shown else None
    values = {"listed": listed, "cursor": cursor, "case": case, "chosen": chosen is not None, "form": form or {}}
    return await page(request, "inbox.html", status, problem=problem, mine=1 if mine else None, **values)


async def _case_of(caller: Caller, request: RequestDetail) -> Case:
    reader = caller.reader
    run = await reader.run(request.run_id)
    # Only the start and the latest events are read, so that a long run opens as quickly as a short one.
    skipped = max(run.seq - _RECENT_EVENTS, 1)
    events = [*await reader.events(run, 0, 1), *await reader.events(run, skipped, 10 * _RECENT_EVENTS)]
    tool = caller.service.registry.tools.get(request.tool or "")
    description = tool.description if tool else ""
    asked = await _standing(caller, request)
    evidence = evidence_for(request, events, caller.service.amounts)
    successor = await reader.open_in_place_of(request) if asked.verdict == "revised" else None
    return Case(request, asked, run, description, evidence, _fields_of(caller, request), successor)


async def _standing(caller: Caller, request: RequestDetail) -> Asked:
    asked = Asked(
        request.id, request.kind, request.reason, request.created_at, needs=request.needs, votes=request.votes
    )
    if decision := await caller.reader.decision(request):
        note_decision(asked, decision, as_json(request.args), request.money)
    return asked


def _fields_of(caller: Caller, request: RequestDetail) -> list[fields.Field]:
    if request.kind == "approval":
        return fields.from_values("args", request.args, _units_of(caller, request))
    if request.kind == "in_doubt" and not request.tool:  # the run that would have used the result has ended
        return []
    return fields.from_schema("value", request.schema or {}, "Answer" if request.kind == "question" else "Its result")


def _units_of(caller: Caller, request: RequestDetail) -> fields.UnitsOf:
    """Only the tool's type can say what an edit of a currency does to the amounts."""
    if tool := caller.service.registry.tools.get(request.tool or ""):
        return tool.parameters.amounts.units
    return lambda _: request.money
