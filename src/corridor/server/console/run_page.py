"""One run: its waterfall, its flow, its checkpoints, and what can be done to it."""

import asyncio
import contextlib
import dataclasses
import secrets
from collections.abc import AsyncIterator, Mapping
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request
from starlette.responses import Response, StreamingResponse

from corridor.errors import CorridorError, UsageError
from corridor.events import Event
from corridor.server.bodies import event_json
from corridor.server.caller import Caller
from corridor.server.console import fields, waterfall
from corridor.server.console.drawing import draw
from corridor.server.console.field import Field
from corridor.server.console.pages import Form, go, page
from corridor.server.console.retry import spent_limit
from corridor.server.console.runs import listed
from corridor.server.dependencies import Runner, TheRun, Viewer
from corridor.server.refusals import Refusal, refusal_for
from corridor.store.protocol import ENDED, RunRow
from corridor.values.money import Amounts
from corridor.values.packing import as_json, unpack
from corridor.views.amounts import NO_AMOUNTS, AppAmounts, amounts_in, units_of_fields
from corridor.views.listings import RunFilter
from corridor.views.prompts import Prompts
from corridor.views.routes import routes_of
from corridor.views.timeline import Checkpoint, Timeline
from corridor.views.trace import Span, TraceBuilder

ROWS = 200
_MOST_WRITES = 12
_MOST_CALLS = 20

router = APIRouter()


@dataclasses.dataclass(frozen=True, slots=True)
class View:
    """`seen` is the version that an open page has. If the run has not moved since, there is nothing to render."""

    view: Literal["trace", "flow", "checkpoints"] = "trace"
    show: Literal["all", "models", "tools", "decisions", "problems"] = "all"
    page: Annotated[int, Query(ge=1)] = 1
    at: str = "1"
    step: str = ""  # the path of the step to open
    seen: Annotated[str, Query(pattern=r"^([0-9]{1,9}-[a-z_]+)?$")] = ""


@router.get("/runs/{id}")
async def run_page(caller: Viewer, run: TheRun, request: Request, view: Annotated[View, Depends()]) -> Response:
    seq, _, status = view.seen.partition("-")
    if status == run.status and not await caller.reader.events(run, int(seq), 1):
        return Response(status_code=204)
    return await _show(caller, run, request, view)


@router.get("/runs/{id}/journal")
async def journal(caller: Viewer, run: TheRun) -> Response:
    """Every event in full, where the page cuts long values short."""

    async def lines() -> AsyncIterator[str]:
        async for event in caller.reader.journal(run):
            yield event_json(event) + "\n"

    headers = {"Content-Disposition": 'attachment; filename="journal.jsonl"'}
    return StreamingResponse(lines(), media_type="application/x-ndjson", headers=headers)


@router.post("/runs/{id}/{verb}")
async def act(caller: Runner, run: TheRun, verb: Literal["cancel", "fork"], request: Request, form: Form) -> Response:
    try:
        if verb == "cancel":
            await caller.cancel(run)
        else:
            return go(request, "runs", (await _fork(caller, run, form)).id)
    except (UsageError, Refusal) as error:
        refusal = refusal_for(error)
        view = View("checkpoints", at=form.get("at", "1")) if verb == "fork" else View()
        return await _show(caller, await caller.reader.run(run.id), request, view, refusal, form)
    return go(request, "runs", run.id)


async def _fork(caller: Caller, run: RunRow, form: Mapping[str, str]) -> RunRow:
    key = repr(sorted(form.items()))
    if caller.reader.scope:  # they are shown no checkpoint to depart from
        return await caller.fork(run, key=key)
    timeline = await caller.reader.timeline(run)
    moment = _moment(timeline, form.get("at", "1"), caller.service.amounts)
    edited = fields.edits(moment.result_fields, form, {"value": moment.point.value}, moment.result_amounts.units)
    changes = {moment.point.at: edited["value"]} if edited else None
    state = fields.edits(moment.state_fields, form, moment.state or {}, partial(units_of_fields, moment.state_amounts))
    return await caller.fork(run, moment.point.at, changes, state or None, key=key)


@dataclasses.dataclass(frozen=True, slots=True)
class Moment:
    """One checkpoint, with the fields in which a fork may depart from it, and where the amounts are in each part."""

    point: Checkpoint
    state: dict[str, Any] | None
    result_fields: list[Field]
    state_fields: list[Field]
    args_amounts: Amounts
    result_amounts: Amounts
    state_amounts: Amounts


def _moment(timeline: Timeline, at: str, amounts: AppAmounts) -> Moment:
    point = timeline.checkpoint(int(at) if at.isascii() and at.isdecimal() and len(at) < 10 else at)
    state, in_state = None, NO_AMOUNTS
    with contextlib.suppress(CorridorError):  # the code has changed since, and the checkpoint is still worth seeing
        typed = timeline.state_at(point.at)
        state, in_state = as_json(typed), amounts_in(type(typed))
    flow = timeline.checkpoints[0].name
    of_kind = {"start": amounts.of_input("flow", flow), "end": amounts.of_output("flow", flow), "node": in_state}
    in_result = of_kind.get(point.kind, amounts.of_output(point.kind, point.name))
    result_fields, state_fields = [], []
    if state is not None and point.kind == "node" and point.error is None:
        state_fields = fields.from_values("state", state, partial(units_of_fields, in_state))
    elif point.changeable and not (point.kind == "model" and isinstance(point.value, dict)):
        [field] = fields.from_values("result", {"value": point.value}, in_result.units)
        result_fields = [dataclasses.replace(field, label="Input" if point.kind == "start" else "Result")]
    in_args = amounts.of_input(point.kind, point.name)
    return Moment(point, state, result_fields, state_fields, in_args, in_result, in_state)


async def _show(
    caller: Caller,
    run: RunRow,
    request: Request,
    view: View,
    refusal: Refusal | None = None,
    form: Mapping[str, str] | None = None,
) -> Response:
    service, builder = caller.service, TraceBuilder()
    events: list[Event] = []
    async for event in caller.reader.journal(run):
        events.append(event)
        builder.add(event)
        if len(events) % 500 == 0:
            await asyncio.sleep(0)  # a long journal must not hold up other tenants
    root = builder.finish()
    started: Mapping[str, Any] = events[0].data if events else {"erased": True}
    service.amounts.show_in(root)
    values: dict[str, Any] = {
        "run": await caller.reader.detail(run),
        "root": root,
        "inherited": builder.inherited_usage,
        "started_by": started.get("by"),
        "session": started.get("session"),
        "taken": service.amounts.of_input("flow", run.flow),
        "given": service.amounts.of_output("flow", run.flow),
        "context": unpack(started.get("context")),
        "erased": "erased" in started,
        "forks": await caller.reader.forks(run),
        "version": None if run.status in ENDED else f"{len(events)}-{run.status}",
        "view": view,
        "nonce": secrets.token_hex(8),
        "form": form or {},
        "spent_limit": await spent_limit(caller, run),
        "problem": refusal.reason if refusal else "",
    }
    if view.view == "trace":
        values |= _trace(root, events, view, events[-1].at if events and run.status in ENDED else service.clock())
        values |= await _session(caller, run, started.get("session"))
    elif view.view == "flow":
        flow = service.registry.flows.get(run.flow)
        values["drawings"] = [draw(route) for route in routes_of(flow, root)] if flow else []
    else:
        values |= await _checkpoints(caller, run, view)
    return await page(request, f"run_{view.view}.html", refusal.status if refusal else 200, **values)


def _trace(root: Span, events: list[Event], view: View, until: float) -> dict[str, Any]:
    spans = waterfall.spans_of(root, view.show)
    axis = waterfall.Axis(events, min(span.started_at for span in root.walk()), until)
    places = [place for place, (span, _) in enumerate(spans) if span.path == view.step]
    shown, pager = _paged(spans, places[-1] // ROWS + 1 if places else view.page)
    return {
        "rows": [waterfall.row_of(span, depth, axis) for span, depth in shown],
        "chosen": spans[places[-1]][0] if places else None,
        "writes": [span for span in root.walk() if span.kind == "write"],
        "most_writes": _MOST_WRITES,
        "prompts": Prompts(root),
        "hearings_of": waterfall.hearings_of,
        "outcome_of": waterfall.outcome_of,
        "pager": pager,
        "axis": axis,
    }


async def _session(caller: Caller, run: RunRow, session: str | None) -> dict[str, Any]:
    """The calls of its session, oldest first: the latest ones, or else those up to this one."""
    if not session:
        return {"calls": []}
    found = await caller.reader.runs(RunFilter(session=session), None, _MOST_CALLS)
    if all(call.number != run.number for call in found.runs):
        found = await caller.reader.runs(RunFilter(session=session), run.number + 1, _MOST_CALLS)
    return {"calls": await listed(caller, found.runs[::-1])}


async def _checkpoints(caller: Caller, run: RunRow, view: View) -> dict[str, Any]:
    try:
        timeline = await caller.reader.timeline(run)
    except Refusal as refusal:
        return {"moment": None, "why_not": refusal.reason}
    try:
        moment = _moment(timeline, view.at, caller.service.amounts)
    except UsageError:
        moment = _moment(timeline, "1", caller.service.amounts)
    number = view.page if view.page > 1 else timeline.checkpoints.index(moment.point) // ROWS + 1
    points, pager = _paged(timeline.checkpoints, number)
    return {"moment": moment, "points": points, "pager": pager}


@dataclasses.dataclass(frozen=True, slots=True)
class Pager:
    page: int
    pages: int
    total: int


def _paged(items: list[Any], wanted: int) -> tuple[list[Any], Pager]:
    pages = max(-(-len(items) // ROWS), 1)
    number = min(wanted, pages)
    return items[(number - 1) * ROWS : number * ROWS], Pager(number, pages, len(items))
