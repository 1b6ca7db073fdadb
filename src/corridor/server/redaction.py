"""What an end user is shown of a run: its input, its progress, its tool calls and its answer.

The journal also holds answers that a check denied, checks' reasons and exceptions' text, and any reason or report may
quote them. So fields are listed here to be shown, and one that is added to the journal is withheld until it is listed.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from corridor import events
from corridor.agent.agent import Agent
from corridor.errors import Report
from corridor.events import Event, kind_of
from corridor.flows.flow import Flow
from corridor.tools.consulting import ASKED_BEFORE
from corridor.views.details import Request as RequestDetail
from corridor.views.details import RunDetail

CHECK_STEPS = ("input_checks", "output_checks", "checks")
# The notes that Corridor's own shapes make. They quote models, checks and errors.
WORKING_NOTES = frozenset(
    {
        "caveat",
        "declined",
        "expected",
        "handoff",
        "plan",
        "rejected",
        "routed",
        "ruling",
        "shares",
        "transition",
        "unfinished",
        "verified",
    }
)

_ALWAYS = ("erased", "inherited", "ms", "spend", "usage")
_DECISION = ("id", "verdict", "by", "at", "happened")
_FIELDS: dict[str, tuple[str, ...]] = {
    events.RUN_STARTED: ("flow", "input", "context", "session"),
    events.RUN_RESUMED: ("reopen",),
    events.RUN_DONE: ("output",),
    events.READ_DONE: ("args", "money", "value"),
    events.READ_FAILED: ("args", "money"),
    events.WRITE_STARTED: ("args", "money", "notice", "undo"),
    events.WRITE_DONE: ("args", "money", "value", "how"),
    events.WRITE_FAILED: ("args", "money"),
    events.SLEEP_STARTED: ("until",),
    events.READ_POSTPONED: ("until",),
    events.WRITE_POSTPONED: ("until",),
    events.RECEIVE_STARTED: ("key", "until"),
    events.PATCH_DONE: ("value",),
    events.SAGA_HOLDING: ("status",),
    events.UNDO_STARTED: ("tool",),
    events.UNDO_DONE: ("undone",),
    events.REQUEST_OPENED: ("id", "kind", "tool", "expires_at"),
    events.REQUEST_VOTED: ("id", "by", "groups", "at"),
    events.REQUEST_DECIDED: _DECISION,
}
_REASONS = {
    "done": "its answer may be incomplete",
    "waiting": "it is waiting",
    "gave_up": "it stopped without an answer",
    "failed": "it failed",
    "blocked": "it cannot go on for now",
    "cancelled": "it was cancelled",
}


def speaks(flow: Flow[Any, Any] | None) -> bool:
    """Whether its model's words are its answer. Words that a check has yet to pass are not."""
    return isinstance(flow, Agent) and flow.output.annotation is str and not flow.output_checks.checks


def redact_reason(status: str, reason: str) -> str:
    return _REASONS.get(status, "") if reason else ""


def redact_event(event: Event, flow: Flow[Any, Any] | None) -> Event:
    """Its number, type and path stay, so a stream has no gaps and resumes as the journal does."""
    kind = kind_of(event)
    data = event.data
    names = [*_ALWAYS, *_FIELDS.get(event.type, ())]
    if kind == "model" and event.path.count("/") == 1 and speaks(flow):
        names.append("text")
    elif event.type == events.NOTE_DONE and event.name not in WORKING_NOTES:
        names.append("value")
    elif event.type == events.REQUEST_OPENED and data.get("kind") == "question":
        names += ["reason", "schema"]
    elif event.type == events.REQUEST_OPENED and data.get("kind") == "approval" and "tool" in data:
        names += ["reason", "args", "money"]
    shown = {name: data[name] for name in names if name in data}
    if event.type == events.NOTE_DONE and event.name == "transition" and isinstance(data.get("value"), dict):
        shown["value"] = {name: data["value"].get(name) for name in ("source", "target")}  # as paths show anyway
    if event.type == events.REQUEST_OPENED and "reason" in shown:
        shown["reason"] = _without_rejection(shown["reason"])
    if "error" in data:
        shown["error"] = _redact_error(data["error"])
    if event.type in events.RUN_STOPS and "report" in data:
        shown["reason"] = redact_reason(event.type.partition(".")[2], data["reason"])
        shown["report"] = {name: lines for name, lines in data["report"].items() if name in ("done", "undone")}
    return replace(event, data=shown)


def _redact_error(error: dict[str, Any]) -> dict[str, Any]:
    if error.get("type") == "Denied":
        return {"type": "Denied", "code": error.get("code"), "reason": "it was not allowed"}
    if error.get("type") == "GaveUp":
        return {"type": "GaveUp", "code": error.get("code"), "reason": _REASONS["gave_up"]}
    return {"type": "Failed", "code": None, "reason": _REASONS["failed"]}


def redact_request(request: RequestDetail, *, is_held: bool) -> RequestDetail:
    """With `is_held`, it is a review of something that must reach them only once it is approved."""
    request = replace(request, votes=[replace(vote, note="") for vote in request.votes])  # as in a decision
    request = replace(request, later_messages=[])  # in a room, they are others'
    if is_held:
        return replace(request, args={}, shown={}, money={}, reason="a person is reviewing this")
    if request.kind == "in_doubt":
        return replace(request, reason="it is not known whether this happened", waiting=0)  # others' runs wait
    return replace(request, reason=_without_rejection(request.reason))


def _without_rejection(reason: str) -> str:
    before, found, _ = reason.partition(ASKED_BEFORE)
    return before + found


def redact_decision(decision: dict[str, Any]) -> dict[str, Any]:
    """A reviewer's note and edits may quote what they were shown."""
    return {name: decision[name] for name in _DECISION if name in decision}


def redact_detail(detail: RunDetail, requests: list[RequestDetail]) -> RunDetail:
    """`requests` are its open ones, already redacted."""
    remaining = [f"a person's decision on {request.tool or request.kind} [{request.id}]" for request in requests]
    if detail.report.remaining and not remaining:
        remaining = [f"finish {detail.flow}"]
    report = Report(done=detail.report.done, remaining=remaining, undone=detail.report.undone)
    return replace(detail, reason=redact_reason(detail.status, detail.reason), report=report, requests=requests)
