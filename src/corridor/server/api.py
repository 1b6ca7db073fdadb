"""The HTTP API, under /v1."""

import contextlib
import math
from collections.abc import AsyncIterator
from typing import Annotated, Any
from urllib.parse import quote, unquote

from fastapi import APIRouter, Depends, Header, Query, Request
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.responses import Response, StreamingResponse

from corridor.events import Event
from corridor.runtime.results import Status
from corridor.server import bodies
from corridor.server.bodies import Decided, FlowInfo, Page, Refused, respond
from corridor.server.caller import Caller
from corridor.server.dependencies import Admin, Approver, Runner, Sender, TheRequest, TheRun, TheStream, Viewer
from corridor.server.refusals import Refusal
from corridor.server.schemas import input_schema, schema_of
from corridor.store.outside_events import Unclaimed
from corridor.store.pauses import Pause
from corridor.store.protocol import ENDED, RunRow
from corridor.values.labels import is_label
from corridor.views.details import Request as RequestDetail
from corridor.views.details import RunDetail, RunSummary, summary_of
from corridor.views.listings import RunFilter

STREAM: dict[int | str, dict[str, Any]] = {200: {"content": {"text/event-stream": {}}}}
STREAM_HEADERS = {"X-Accel-Buffering": "no"}

REFUSED: dict[int | str, dict[str, Any]] = {"4XX": {"model": Refused, "description": "The message says why."}}
# The guard checks credentials. This only tells OpenAPI about them.
DECLARES_KEY = Depends(HTTPBearer(auto_error=False, description="A key from `corridor keys create`."))

router = APIRouter()
open_router = APIRouter()

Limit = Annotated[int, Query(ge=1, le=500)]
Cursor = Annotated[str | None, Query(max_length=300, description="The `next` of the page before.")]
Mine = Annotated[bool, Query(description="Only those on which your decision would count.")]
IdempotencyKey = Annotated[
    str | None, Header(min_length=1, max_length=500, description="A repeat of this request gets the same run.")
]


@open_router.get("/health", responses={503: {"model": Refused}})
async def health(request: Request) -> dict[str, str]:
    """Whether the store takes writes and the worker runs. It needs no key."""
    service = request.state.service
    if problem := service.problem:
        raise Refusal(503, "unhealthy", problem)
    if not await service.is_writable():
        raise Refusal(
            503, "store_unavailable", "the store is full or cannot be written; the log says why", retry_after=5
        )
    return {"status": "ok"}


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(caller: Viewer) -> Response:
    """The tenant's metrics, for Prometheus."""
    return Response(await caller.reader.metrics(), media_type=CONTENT_TYPE_LATEST)


@router.get("/flows", response_model=Page[FlowInfo])
async def list_flows(caller: Viewer) -> Response:
    """The flows that can be started, with the schemas of their input and output."""
    flows = caller.service.flows.values()
    infos = [FlowInfo(f.name, f.description, input_schema(f), schema_of(f.output, "serialization")) for f in flows]
    return respond(Page(infos, None))


@router.post("/runs", status_code=202, response_model=RunDetail)
async def start_run(
    caller: Runner, request: Request, body: bodies.NewRun, idempotency_key: IdempotencyKey = None
) -> Response:
    """Start a run. It is on disk when this answers, and goes on in the background."""
    budget = body.budget.budget()
    run = await caller.start(body.flow, body.input, context=body.context, budget=budget, key=idempotency_key)
    return await _accepted(caller, request, run)


@router.get("/runs", response_model=Page[RunSummary])
async def list_runs(
    caller: Viewer,
    status: Status | None = None,
    flow: str | None = None,
    q: Annotated[
        str, Query(max_length=200, description="Words in the id, reason, input, context or a tool's arguments.")
    ] = "",
    scan: Annotated[bool, Query(description="Look for part of a word in every run, not only the newest.")] = False,
    cursor: Cursor = None,
    limit: Limit = 50,
) -> Response:
    """The tenant's runs, newest first. A credential that has a context gets only the runs of that context."""
    page = await runs_page(caller, RunFilter(status, flow, q, scan=scan), cursor, limit)
    return respond(Page([summary_of(row) for row in page.items], page.next))


@router.get("/runs/{id}", response_model=RunDetail)
async def get_run(caller: Viewer, run: TheRun) -> Response:
    return respond(await caller.reader.detail(run))


@router.get("/runs/{id}/events", response_class=Response, responses=STREAM | {204: {"description": "No more."}})
async def stream_events(
    caller: Viewer,
    run: TheRun,
    stream: TheStream,
    last_event_id: Annotated[int | None, Header(ge=0, lt=2**31)] = None,
    after: Annotated[int, Query(ge=0, lt=2**31, description="For clients that cannot set Last-Event-ID.")] = 0,
    follow: Annotated[bool, Query(description="If false, stop at the journal's present end.")] = True,
) -> Response:
    """The run's journal as server-sent events, until the run ends. An event's id is its number."""
    seen = after if last_event_id is None else last_event_id
    if run.status in ENDED and seen >= run.seq:
        return Response(status_code=204)  # which tells an EventSource to stop reconnecting

    async def lines() -> AsyncIterator[str]:
        async with contextlib.aclosing(caller.reader.follow(run, seen)) as feed:
            async for item in feed:
                if (beat := await stream.heartbeat()) is None:
                    return
                if isinstance(item, Event):
                    yield f"{beat}id: {item.seq}\nevent: {item.type}\ndata: {bodies.event_json(item)}\n\n"
                elif not follow:
                    return
                elif beat:
                    yield beat

    return StreamingResponse(lines(), media_type="text/event-stream", headers=STREAM_HEADERS)


@router.post("/runs/{id}/cancel", response_model=RunDetail, responses={202: {"model": RunDetail}})
async def cancel_run(caller: Runner, run: TheRun) -> Response:
    """Stop a run and close its requests. 409 if it has ended in another way.

    202 if its code has stopped but its saga is not undone yet: its `reason` and `requests` say what that waits for.
    """
    run = await caller.cancel(run)
    return respond(await caller.reader.detail(run), 200 if run.status in ENDED else 202)


@router.post("/runs/{id}/retry", status_code=202, response_model=RunDetail)
async def retry_run(caller: Runner, run: TheRun, request: Request, body: bodies.Retry | None = None) -> Response:
    """Carry on a failed or blocked run, or one that gave up. What it had finished is not done again."""
    budget = body.budget.budget() if body and body.budget else None
    return await _accepted(caller, request, await caller.retry(run, budget))


@router.post("/runs/{id}/fork", status_code=202, response_model=RunDetail)
async def fork_run(
    caller: Runner,
    run: TheRun,
    request: Request,
    body: bodies.Fork | None = None,
    idempotency_key: IdempotencyKey = None,
) -> Response:
    """Start a copy of a run from one of its events. It inherits no approval."""
    body = body or bodies.Fork.model_validate({})
    fork = await caller.fork(run, body.at, body.changes, body.state, body.writes, idempotency_key)
    return await _accepted(caller, request, fork)


@router.get("/approvals", response_model=Page[RequestDetail])
async def list_approvals(caller: Viewer, cursor: Cursor = None, limit: Limit = 50, mine: Mine = False) -> Response:
    """Approvals, questions and writes in doubt that wait for a person, oldest first."""
    return respond(await requests_page(caller, cursor, limit, mine))


@router.post("/approvals/{id}/approve", response_model=Decided)
async def approve(caller: Approver, request: TheRequest, body: bodies.Approval | None = None) -> Response:
    """Like every decision, it answers 200 if it was accepted and 409 if it was not.

    The verdict `counted` means that more people must approve. It is 403 if the request's policy rules you out.
    """
    verdict = await caller.approve(request, body.args if body else None, body.note if body else "")
    if verdict == "counted":
        return respond(Decided(request.id, request.run_id, verdict, await caller.reader.open_in_place_of(request)))
    return respond(Decided(request.id, request.run_id))


@router.post("/approvals/{id}/reject", response_model=Decided)
async def reject(caller: Approver, request: TheRequest, body: bodies.Rejection | None = None) -> Response:
    await caller.reject(request, body.reason if body else "")
    return respond(Decided(request.id, request.run_id))


@router.post("/approvals/{id}/answer", response_model=Decided)
async def answer(caller: Approver, request: TheRequest, body: bodies.Answer | None = None) -> Response:
    await caller.answer(request, body.value if body else None, body.note if body else "")
    return respond(Decided(request.id, request.run_id))


@router.post("/approvals/{id}/resolve", response_model=Decided)
async def resolve(caller: Approver, request: TheRequest, body: bodies.Resolution | None = None) -> Response:
    """Say whether a write in doubt happened. If it did not, it is made again."""
    body = body or bodies.Resolution.model_validate({})
    await caller.resolve(request, body.happened, body.result, body.note)
    return respond(Decided(request.id, request.run_id))


@router.post("/events", status_code=202, response_model=bodies.EventSent)
async def send_event(
    caller: Sender,
    body: bodies.NewEvent,
    idempotency_key: Annotated[str | None, Header(description="The event's id, if the body has none.")] = None,
) -> Response:
    """Send an outside event. It is on disk when this answers, and is kept until a run receives it."""
    id = idempotency_key if body.id is None else body.id
    is_new = await caller.send(body.name, body.key, body.value, id)
    return respond(bodies.EventSent(body.name, str(body.key), id, repeat=not is_new), 202)


@router.get("/events", response_model=Page[Unclaimed])
async def list_unclaimed_events(caller: Viewer, limit: Limit = 100) -> Response:
    """The outside events that no run has received, newest first. One with a `problem` was set aside."""
    return respond(Page(await caller.reader.unclaimed(limit), None))


@router.get("/caps", response_model=Page[bodies.CapTotal])
async def list_caps(caller: Viewer, name: str | None = None, limit: Limit = 100) -> Response:
    """The use and room of the tenant's caps, fullest first. Not for a credential that has a context."""
    return respond(Page([bodies.CapTotal.of(use) for use in await caller.reader.caps(name, limit)], None))


@router.get("/pauses", response_model=Page[Pause])
async def list_pauses(caller: Viewer, history: bool = False) -> Response:
    """The pauses in force on the tenant; with `history`, every pause and unpause. Newest first."""
    return respond(Page(await caller.reader.pauses(history=history), None))


@router.post("/tools/{tool}/pause", response_model=bodies.ToolState)
async def pause_tool(caller: Admin, tool: str, body: bodies.Switch | None = None) -> Response:
    """Send a write tool none of the tenant's calls. Their runs wait."""
    pauses = await caller.pause(unquote(tool), body.reason if body else "")
    return respond(bodies.ToolState(unquote(tool), bool(pauses), pauses))


@router.post("/tools/{tool}/unpause", response_model=bodies.ToolState)
async def unpause_tool(caller: Admin, tool: str, body: bodies.Switch | None = None) -> Response:
    """End the tenant's own pause. A pause for every tenant stays, and is 409 if it is the only one."""
    pauses = await caller.unpause(unquote(tool), body.reason if body else "")
    return respond(bodies.ToolState(unquote(tool), bool(pauses), pauses))


async def runs_page(caller: Caller, wanted: RunFilter, cursor: str | None, limit: int) -> Page[RunRow]:
    if cursor and not (cursor.isascii() and cursor.isdecimal() and len(cursor) < 19):
        raise _bad_cursor()
    before = int(cursor) if cursor else None
    found = await caller.reader.runs(wanted, before, limit)
    rows = found.runs
    while found.next and len(rows) < limit:
        found = await caller.reader.runs(wanted, found.next, limit - len(rows))
        rows += found.runs
    return Page(rows, str(found.next) if found.next else None)


async def requests_page(caller: Caller, cursor: str | None, limit: int, mine: bool) -> Page[RequestDetail]:
    at, _, id = (cursor or "0~_").partition("~")
    try:
        after = float(at), id
    except ValueError:
        raise _bad_cursor() from None
    if not (math.isfinite(after[0]) and is_label(id)):
        raise _bad_cursor()
    if mine:
        rows = await caller.reader.requests_for(caller.principal, after, limit + 1)
    else:
        rows = await caller.reader.open_requests(after, limit + 1)
    last = f"{rows[limit - 1].created_at!r}~{rows[limit - 1].id}" if rows[limit:] else None
    return Page(rows[:limit], last)


def _bad_cursor() -> Refusal:
    return Refusal(422, "invalid", "cursor must be the `next` of an earlier page of this list")


async def _accepted(caller: Caller, request: Request, run: RunRow) -> Response:
    response = respond(await caller.reader.detail(run), 202)
    response.headers["Location"] = f"{quote(request.scope.get('root_path', ''))}/v1/runs/{quote(run.id, safe='')}"
    return response
