"""Flows over AG-UI. A request for a person is an interrupt, and `resume` decides it with the caller's own role."""

import contextlib
import json
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote

from ag_ui import core as ui
from fastapi import APIRouter
from starlette.responses import Response, StreamingResponse

from corridor import events
from corridor.events import Event, kind_of
from corridor.flows.flow import Flow
from corridor.runtime.requests import Request
from corridor.server.api import STREAM, STREAM_HEADERS
from corridor.server.bodies import Approval, Resolution, jsonable
from corridor.server.caller import NOT_ACCEPTED, Caller
from corridor.server.dependencies import TheStream, Viewer
from corridor.server.redaction import CHECK_STEPS, WORKING_NOTES, speaks
from corridor.server.refusals import Refusal
from corridor.server.schemas import input_schema
from corridor.store.protocol import ENDED, RunRow
from corridor.values.packing import as_text, unpack
from corridor.views.details import Request as RequestDetail
from corridor.views.details import RunDetail

router = APIRouter()


@dataclass(frozen=True, slots=True)
class _Opening:
    """Where a stream takes up a run.

    Args:
        decided_nothing: It resumes interrupts that had all been settled before.
        overruled: The verdicts that stand, by interrupt, where they are not what the client sent.
    """

    run: RunRow
    after: int = 0
    decided_nothing: bool = False
    overruled: dict[str, str] = field(default_factory=dict)


@router.post("/ag-ui/{flow}", response_class=Response, responses=STREAM)
async def run_over_ag_ui(caller: Viewer, stream: TheStream, flow: str, body: ui.RunAgentInput) -> Response:
    """Start a run, with the runner role; or, with `resume`, go on with one. Deciding needs the approver role."""
    if not (body.resume and caller.principal.has("approver")):
        caller.require("runner")
    chosen, reader = caller.flow(unquote(flow)), caller.reader.for_end_user()
    if body.resume:
        opening = await _resume(caller, chosen, body.resume)
    else:
        key = json.dumps([body.thread_id, body.run_id])
        opening = _Opening(await caller.start(chosen.name, _input_of(chosen, body), key=key, live=True))
    translator = _Translator(opening, body)

    async def lines() -> AsyncIterator[str]:
        yield "".join(map(_encode, translator.begin()))
        async with contextlib.aclosing(reader.follow(opening.run, opening.after, text=speaks(chosen))) as feed:
            async for item in feed:
                if (beat := await stream.heartbeat()) is None:
                    break
                if isinstance(item, RunRow) and caller.service.is_at_rest(item):
                    yield "".join(map(_encode, translator.finish(await reader.detail(item))))
                    return
                if told := beat + "".join(map(_encode, translator.translate(item) if isinstance(item, Event) else ())):
                    yield told
        yield _encode(ui.RunErrorEvent(message="the stream was closed; the run goes on", code="disconnected"))

    return StreamingResponse(lines(), media_type="text/event-stream", headers=STREAM_HEADERS)


def _input_of(flow: Flow[Any, Any], body: ui.RunAgentInput) -> Any:
    """Only the newest user message counts. A browser's account of earlier turns and tool results proves nothing."""
    if isinstance(body.forwarded_props, dict) and "input" in body.forwarded_props:
        return body.forwarded_props["input"]
    if input_schema(flow) == {"type": "null"}:
        return None
    for message in reversed(body.messages):
        if isinstance(message, ui.UserMessage):
            content = message.content
            return content if isinstance(content, str) else "\n".join(p.text for p in content if p.type == "text")
    raise Refusal(422, "invalid", "send a user message, or the flow's input as forwardedProps.input")


async def _resume(caller: Caller, flow: Flow[Any, Any], entries: list[ui.ResumeEntry]) -> _Opening:
    """A client must send these until a run finishes, so an interrupt that has been settled is passed over."""
    reader = caller.reader
    requests = [await reader.request(entry.interrupt_id) for entry in entries]
    run = await reader.run(requests[0].run_id)
    if run.flow != flow.name or any(request.run_id != run.id for request in requests):
        raise Refusal(422, "invalid", f"the interrupts must all be of one run of {flow.name!r}")
    pairs = list(zip(requests, entries, strict=True))
    undecided = [(request, entry) for request, entry in pairs if await reader.decision(request) is None]
    if undecided:
        caller.require("approver")
    for request, entry in undecided:
        # One bad payload, or one approval that is not theirs to give, leaves all of them open.
        if isinstance(_choice(request, entry), Approval) and (why := caller.why_not_allowed(request)):
            raise Refusal(403, "not_allowed", why)
    accepted = [request.id for request, entry in undecided if await _decide(caller, request, entry)]
    overruled = {}
    for request, entry in pairs:
        decision = await reader.decision(request)
        if decision and request.id not in accepted and not _agrees(request, entry, decision):
            overruled[request.id] = decision["verdict"]
    return _Opening(run, await reader.last_wait(run, requests), not accepted, overruled)


async def _decide(caller: Caller, request: Request, entry: ui.ResumeEntry) -> bool:
    """False if it was settled in the meantime."""
    choice = _choice(request, entry)
    try:
        if isinstance(choice, Approval):
            await caller.approve(request, choice.args, choice.note)
        elif isinstance(choice, Resolution):
            await caller.resolve(request, choice.happened, choice.result, choice.note)
        elif choice is None:
            await caller.answer(request, entry.payload)
        else:
            await caller.reject(request, choice)
    except Refusal as refusal:
        if refusal.code not in NOT_ACCEPTED:
            raise
        return False
    return True


def _agrees(request: Request, entry: ui.ResumeEntry, decision: dict[str, Any]) -> bool:
    """Whether the entry asks for the verdict that stands."""
    try:
        choice = _choice(request, entry)
    except Refusal:
        return False
    if isinstance(choice, Resolution):
        return choice.happened is not None and choice.happened == decision.get("happened")
    if isinstance(choice, Approval):
        return bool(decision["verdict"] == "approved")
    return bool(decision["verdict"] == ("answered" if choice is None else "rejected"))


def _choice(request: Request, entry: ui.ResumeEntry) -> Approval | Resolution | str | None:
    """A string is the reason for a rejection, and None means that the payload answers a question."""
    if entry.status == "cancelled":
        return ""
    if request.kind == "question":
        return None
    try:
        payload = dict(entry.payload)  # type: ignore[arg-type]
        if request.kind == "in_doubt":
            return Resolution.model_validate(payload)
        approved = payload.pop("approved", None)
        if isinstance(approved, bool):  # "resolved" alone is no consent: a client sends it for "no" as well
            approval = Approval.model_validate(payload)
            return approval if approved else approval.note
    except (TypeError, ValueError):
        pass
    raise Refusal(422, "invalid", f"the payload for {request.id} must fit its interrupt's responseSchema")


class _Translator:
    """Turns one run's redacted events into AG-UI's. A model's event has text only if that is the run's answer."""

    def __init__(self, opening: _Opening, body: ui.RunAgentInput) -> None:
        self._ids: dict[str, Any] = {"thread_id": body.thread_id, "run_id": body.run_id}
        self._opening = opening
        self._run_id = opening.run.id
        self._said: dict[str, str] = {}  # of messages that are open, by path
        self._closed: set[str] = set()
        self._last = ""
        self._steps: dict[str, None] = {}

    def begin(self) -> Iterator[ui.BaseEvent]:
        yield ui.RunStartedEvent(**self._ids, metadata={"corridor_run_id": self._run_id})
        for id, verdict in self._opening.overruled.items():
            yield ui.CustomEvent(name="interrupt_settled", value={"interruptId": id, "verdict": verdict})

    def translate(self, event: Event) -> Iterator[ui.BaseEvent]:
        kind, is_outcome = kind_of(event), event.type in events.OUTCOMES
        path, data, id = event.path, event.data, self._run_id + event.path
        if kind == "model" and path not in self._closed:
            yield from self._speak(path, data.get("text", ""), whole=is_outcome)
        elif event.type in (events.FLOW_STARTED, events.SCOPE_STARTED):
            self._steps[path] = None
            yield ui.StepStartedEvent(step_name=path)
        elif is_outcome and path in self._steps:
            del self._steps[path]
            yield ui.StepFinishedEvent(step_name=path)
        elif kind == "step" and is_outcome and event.name not in CHECK_STEPS:
            yield ui.StepStartedEvent(step_name=path)  # a step is journaled only when it ends
            yield ui.StepFinishedEvent(step_name=path)
        elif event.type == events.NOTE_DONE and event.name not in WORKING_NOTES:
            yield ui.CustomEvent(name=event.name, value=jsonable(unpack(data.get("value", {}))))
        elif event.type == events.UNDO_DONE and "undone" in data:
            yield ui.CustomEvent(name="undo", value={"toolCallId": id.rpartition("/")[0], "undone": data["undone"]})
        if event.type in (events.WRITE_STARTED, events.READ_DONE, events.READ_FAILED):
            yield ui.ToolCallStartEvent(tool_call_id=id, tool_call_name=event.name)
            yield ui.ToolCallArgsEvent(tool_call_id=id, delta=json.dumps(jsonable(unpack(data.get("args", {})))))
            yield ui.ToolCallEndEvent(tool_call_id=id)
        if kind in ("read", "write") and is_outcome and "args" in data:
            content = data["error"]["reason"] if "error" in data else as_text(unpack(data.get("value")))
            yield ui.ToolCallResultEvent(message_id=f"{id}:result", tool_call_id=id, content=content, role="tool")

    def finish(self, run: RunDetail) -> Iterator[ui.BaseEvent]:
        for path in list(self._said):
            yield from self._speak(path, "", whole=True)
        for path in reversed(self._steps):
            yield ui.StepFinishedEvent(step_name=path)
        if run.status == "done":
            if isinstance(run.output, str) and run.output != self._last:
                yield from self._speak("/output", run.output, whole=True)
            yield ui.RunFinishedEvent(**self._ids, result=jsonable(run.output), outcome=ui.RunFinishedSuccessOutcome())
        elif run.status == "waiting" and run.requests:
            outcome = ui.RunFinishedInterruptOutcome(interrupts=[_interrupt(request) for request in run.requests])
            yield ui.RunFinishedEvent(**self._ids, outcome=outcome)
        elif run.status in ENDED and self._opening.decided_nothing:
            # An error leaves the interrupts open in the client, which could then only send this `resume` for ever.
            metadata = {"corridor_status": run.status}
            yield ui.RunFinishedEvent(**self._ids, outcome=ui.RunFinishedCancelledOutcome(), metadata=metadata)
        else:
            yield ui.RunErrorEvent(message=run.reason or run.status, code=run.status)

    def _speak(self, path: str, text: str, *, whole: bool) -> Iterator[ui.BaseEvent]:
        id, said = self._run_id + path, self._said.get(path, "")
        if delta := text[len(said) :] if whole else text:
            if not said:
                yield ui.TextMessageStartEvent(message_id=id, role="assistant")
            self._last = self._said[path] = said + delta
            yield ui.TextMessageContentEvent(message_id=id, delta=delta)
        if whole:
            self._closed.add(path)
            if self._said.pop(path, None):
                yield ui.TextMessageEndEvent(message_id=id)


def _interrupt(request: RequestDetail) -> ui.Interrupt:
    if request.kind == "question":
        schema = request.schema
    else:
        choice, model = ("approved", Approval) if request.kind == "approval" else ("happened", Resolution)
        properties = model.model_json_schema()["properties"] | {choice: {"type": "boolean"}}
        schema = {"type": "object", "properties": properties, "required": [choice]}
    expiry = request.expires_at and datetime.fromtimestamp(min(request.expires_at, 2.5e11), UTC).isoformat()
    reason = "tool_call" if request.tool else "confirmation"
    if request.kind == "question":
        reason = "input_required"
    metadata = {"kind": request.kind, "args": jsonable(request.args)}
    for name in ("shown", "votes", "still_needed") if request.money or request.needs else ():
        metadata[name] = jsonable(getattr(request, name))
    return ui.Interrupt(
        id=request.id,
        reason=reason,
        message=_message(request),
        tool_call_id=request.run_id + request.path if request.tool else None,
        response_schema=schema,
        expires_at=expiry or None,
        metadata=metadata,
    )


def _message(request: RequestDetail) -> str:
    if not request.still_needed:
        return request.reason
    return f"{request.reason}. It still needs {'; and '.join(map(str, request.still_needed))}"


def _encode(event: ui.BaseEvent) -> str:
    # Not the library's encoder, which stops at a lone surrogate.
    return f"data: {json.dumps(jsonable(event.model_dump(by_alias=True)))}\n\n"
