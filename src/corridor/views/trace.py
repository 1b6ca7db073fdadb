"""A run's events as a tree of spans, with cost, timing, verdicts and decisions: what a person reads.

It reads events alone, so it needs none of the run's code. Any payload may have been erased.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from corridor import events
from corridor.events import Event, kind_of, name_in
from corridor.kernel.budget import Usage, add_spend
from corridor.kernel.history import SCOPES, UNDO
from corridor.kernel.votes import Need, Vote, is_same_name, needs_from, votes_from
from corridor.store.protocol import ENDED
from corridor.values.money import Unit, units_from, with_money
from corridor.values.packing import Json, as_json, unpack
from corridor.views.remarks import remarks_on

_BOOKKEEPING = ("clock", "spawn", "next")
_STARTS = (events.FLOW_STARTED, events.WRITE_STARTED, events.WRITE_APPROVED, events.READ_APPROVED)
_HELD_BACK = (
    events.WRITE_PAUSED,
    events.WRITE_THROTTLED,
    events.WRITE_POSTPONED,
    events.READ_THROTTLED,
    events.READ_POSTPONED,
)
SpanStatus: TypeAlias = Literal[
    "done", "failed", "denied", "gave_up", "waiting", "running", "stopped", "unknown", "cancelled", "blocked"
]
_RUN_STATUS: dict[str, SpanStatus] = {
    events.RUN_DONE: "done",
    events.RUN_GAVE_UP: "gave_up",
    events.RUN_FAILED: "failed",
    events.RUN_CANCELLED: "cancelled",
    events.RUN_WAITING: "waiting",
    events.RUN_BLOCKED: "blocked",
}
_ERROR_STATUS: dict[str, SpanStatus] = {"Denied": "denied", "GaveUp": "gave_up"}


@dataclass(frozen=True, slots=True)
class GateVerdict:
    gate: str
    verdict: str
    reason: str
    at: float
    seq: int = 0  # those that were given together have the same


@dataclass(slots=True)
class Asked:
    """A request to a person. `verdict` is None while it is open. `edits` has amounts as people read them.

    `votes` are the approvals so far, if it `needs` more than any one person.
    """

    id: str
    kind: str
    reason: str
    at: float
    verdict: str | None = None
    by: str | None = None
    note: str = ""
    decided_at: float | None = None
    edits: dict[str, Any] = field(default_factory=dict)
    happened: bool | None = None
    needs: Sequence[Need] = ()
    votes: Sequence[Vote] = ()
    seq: int = 0
    schema: Mapping[str, Json] = field(default_factory=dict)  # of a question's answer


@dataclass(slots=True)
class Wait:
    """For something other than a person, such as a turn. `until` is None while it lasts."""

    what: str
    since: float
    until: float | None = None


@dataclass(slots=True)
class Span:
    """The run, a scope or branch within it, or one effect. `input` and `output` are ordinary JSON.

    `usage` includes the children's, and nothing that a fork `inherited`, which its parent paid for.
    `seconds` is wall time, waits included, and None until it ends. The status
    "stopped" is for what was left unfinished for good, and "unknown" for a write that may have happened.
    A write that a stopped saga had made keeps its status, and `undo` says what became of it.
    """

    path: str
    kind: str
    name: str
    seq: int
    started_at: float
    status: SpanStatus = "running"
    reason: str = ""
    seconds: float | None = None
    usage: Usage = field(default_factory=Usage)
    input: Any = None
    output: Any = None
    gates: list[GateVerdict] = field(default_factory=list)
    requests: list[Asked] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    children: list[Span] = field(default_factory=list)
    shadows: list[GateVerdict] = field(default_factory=list)  # what gates said that are not enforced
    money: dict[str, Unit] = field(default_factory=dict)  # the unit of each amount in `input`, by its dotted path
    undo: Literal["undone", "still_stands"] | None = None
    inherited: bool = False
    is_repeat: bool = False  # a write that had been made before, so that nothing was sent
    waits: list[Wait] = field(default_factory=list)
    origin: str = ""  # the exception behind a failure, with its file and line. No model is told of it
    instructions: str | None = None  # of a model, with its `tools`, unless they are those of its scope's first call
    tools: list[str] = field(default_factory=list)
    earlier: int = 0  # the messages that a model had from before this scope

    @property
    def shown_input(self) -> Any:
        """`input`, with amounts as people read them."""
        return with_money(self.input, self.money)

    def walk(self) -> Iterator[Span]:
        """This span and all below it, parents first."""
        stack = [self]
        while stack:
            span = stack.pop()
            yield span
            stack.extend(reversed(span.children))


def build_trace(journal: Iterable[Event]) -> Span:
    """The root span of the run whose events these are. An effect that was retried has a span for each try."""
    builder = TraceBuilder()
    for event in journal:
        builder.add(event)
    return builder.finish()


class TraceBuilder:
    """`build_trace`, for a caller that watches events arrive."""

    def __init__(self) -> None:
        self.root = Span("", "run", "", 1, 0.0)
        self.inherited_usage = Usage()
        self._spans = {"": self.root}
        self._not_ours: set[str] = set()  # the paths of writes that no saga answers for, such as repeats
        self._undoing: set[str] = set()  # the paths of sagas that have stopped short

    def add(self, event: Event) -> Span | None:
        """Returns the span that the event belongs to, if it belongs to one."""
        kind = kind_of(event)
        if kind in _BOOKKEEPING or (not event.seq and kind != "request"):
            return None
        if kind == "run":
            self._add_to_run(event)
            return self.root
        span = self._spans.get(event.path)
        if span is None or (kind == span.kind and kind not in SCOPES and span.seconds is not None):
            span = self._open(event.path, kind, event)
        if "money" in event.data and event.type != events.REQUEST_DECIDED:
            span.money = units_from(event.data)
        if kind == "request":
            _add_request(span, event)
        elif event.type in events.OUTCOMES:
            span.kind = kind  # a watcher that joined late may have met it first by its request
            _close(span, event)
        else:
            _mark(span, event)
        self._follow_sagas(span, event)
        if event.type != events.QUEUE_WAITING or span.kind == "write":
            span.remarks += remarks_on(event)
        if "spend" in event.data and event.data.get("inherited"):
            add_spend(self.inherited_usage, event.data["spend"])
        elif "spend" in event.data:
            for spender in self._lineage(event.path):
                add_spend(spender.usage, event.data["spend"])
        return span

    def finish(self) -> Span:
        has_ended = self.root.status in ENDED
        _settle(self.root, stopped=has_ended, has_ended=has_ended)
        return self.root

    def _follow_sagas(self, span: Span, event: Event) -> None:
        data = event.data
        if span.kind == "write" and (data.get("notice") or data.get("inherited") or data.get("how") == "repeat"):
            self._not_ours.add(span.path)
        elif event.type == events.UNDO_STARTED:
            span.name = data.get("tool", span.name)
        elif event.type == events.UNDO_DONE:
            span.seconds = event.at - span.started_at
            if "undone" in data:
                self._spans[span.path.removesuffix(UNDO)].undo = "undone" if data["undone"] else "still_stands"
                span.status, span.reason = "done" if data["undone"] else "failed", data.get("reason", "")
        elif event.type == events.SAGA_UNDOING:
            self._undoing.add(span.path)
            for inner in span.walk():
                if inner.seconds is None and inner.kind in ("ask", "read", "receive", "sleep"):
                    inner.status = "stopped"
        elif event.type == events.SAGA_ENDED and span.path in self._undoing:
            for write in span.walk():
                is_made = (write.kind, write.status) == ("write", "done") and write.path not in self._not_ours
                if is_made and not write.children and UNDO not in write.path:
                    write.undo = "still_stands"
                    write.remarks.append("it has no undo")

    def _lineage(self, path: str) -> Iterator[Span]:
        while path:
            yield self._spans[path]
            path = path.rpartition("/")[0]
        yield self.root

    def _open(self, path: str, kind: str, event: Event) -> Span:
        above = path.rpartition("/")[0]
        parent = self._spans.get(above) or self._open(above, "branch", event)
        span = self._spans[path] = Span(path, kind, name_in(path), event.seq, event.at)
        if path.endswith(UNDO):
            span.kind = span.name = "undo"
        elif kind == "patch":
            span.name = span.name.removeprefix("patch:")
        parent.children.append(span)
        return span

    def _add_to_run(self, event: Event) -> None:
        root, data = self.root, event.data
        if event.type == events.RUN_STARTED:
            root.name, root.started_at, root.input = data.get("flow", ""), event.at, _readable(data.get("input"))
            if starter := data.get("by"):
                root.remarks.append(f"started by {starter}")
            if fork := data.get("fork"):
                root.remarks.append(f"forked from {fork['parent']} at event {fork['at']}")
        elif event.type == events.RUN_RESUMED:
            if data.get("recovered"):
                root.remarks.append("recovered after its owner died or fell silent")
            if "reopen" in data:
                root.remarks.append(f"retried after: {root.reason}")
            if budget := data.get("budget"):
                root.remarks.append("budget raised to " + ", ".join(f"{n:g} {name}" for name, n in budget.items()))
            self._reopen(["", *data.get("reopen", [])])
        elif event.type in _RUN_STATUS:
            root.status, root.reason = _RUN_STATUS[event.type], data.get("reason", "")
            root.output, root.origin = _readable(data.get("output")), data.get("detail", "")
            root.usage.seconds = data.get("usage", {}).get("seconds", 0.0)
            root.seconds = event.at - root.started_at if event.type in events.RUN_ENDS else None

    def _reopen(self, paths: list[str]) -> None:
        for span in filter(None, map(self._spans.get, paths)):
            if span.kind in SCOPES or span is self.root:
                span.status, span.reason, span.seconds = "running", "", None
                span.origin, span.inherited = "", False


def _close(span: Span, event: Event) -> None:
    data = event.data
    span.status, span.reason, span.seconds = "done", "", data.get("ms", 0) / 1000
    span.inherited = bool(data.get("inherited"))
    span.is_repeat = data.get("how") == "repeat"
    if span.inherited:
        span.seconds = 0.0  # its time is its parent's too
    _end_wait(span, event.at)
    if span.seq == event.seq:  # its start has no event of its own
        span.started_at = event.at - span.seconds
    span.input = _readable(data["args"]) if "args" in data else span.input
    span.output = _readable(data.get("value"))
    if span.kind == "model":
        calls = [{"name": call["name"], "args": _readable(call.get("args"))} for call in data.get("calls", ())]
        span.name, span.input = data.get("model") or span.name, data.get("user")
        span.instructions, span.tools = data.get("instructions"), data.get("tools", [])
        span.earlier = data.get("earlier", 0)
        span.output = {"text": data.get("text", ""), "calls": calls} if event.type == events.MODEL_DONE else None
    if event.type in events.FAILED:
        error = data.get("error", {})
        span.status, span.reason = _ERROR_STATUS.get(error.get("type"), "failed"), error.get("reason", "")
        span.origin = error.get("detail", "")
        span.reason += f" ({span.origin})" if span.origin else ""


def _mark(span: Span, event: Event) -> None:
    if event.type in _STARTS:
        span.input = _readable(event.data.get("args", event.data.get("input")))
    elif sleep := events.SLEEP_STARTED.of(event):
        span.output = sleep.get("until")
    elif gates := events.WRITE_GATES.of(event) or events.READ_GATES.of(event):
        span.gates += _verdicts(gates.get("verdicts", ()), event)
        span.shadows += _verdicts(gates.get("shadow", ()), event)
    elif event.type == events.QUEUE_WAITING:
        _end_wait(span, event.at)
        if what := event.data.get("for"):
            span.waits.append(Wait(what, event.at))
    elif event.type == events.RECEIVE_STARTED and "key" in event.data:
        span.input = {"key": event.data["key"]}
    elif event.type in _HELD_BACK:
        span.status = "waiting"
    elif event.type in events.ATTEMPTS:
        span.status = "unknown"
    elif event.type == events.WRITE_MISSED:
        span.status = "running"


def _verdicts(said: Iterable[events.GateVerdict], event: Event) -> list[GateVerdict]:
    return [GateVerdict(each["gate"], each["verdict"], each["reason"], event.at, event.seq) for each in said]


def _end_wait(span: Span, at: float) -> None:
    if span.waits and span.waits[-1].until is None:
        span.waits[-1].until = at


def _add_request(span: Span, event: Event) -> None:
    data, id = event.data, event.data.get("id", "")
    if event.type == events.REQUEST_OPENED:
        kind, reason = data.get("kind", ""), data.get("reason", "")
        schema = data.get("schema", {}) if kind == "question" else {}
        span.requests.append(Asked(id, kind, reason, event.at, needs=needs_from(data), seq=event.seq, schema=schema))
        span.input = _readable(data["args"]) if "args" in data else span.input
        return
    asked = next((each for each in span.requests if each.id == id and each.verdict is None), None)
    if asked is None:
        return
    if voted := events.REQUEST_VOTED.of(event):
        others = [vote for vote in asked.votes if not is_same_name(vote.by, voted["by"])]
        asked.votes = (*others, Vote(voted["by"], tuple(voted["groups"]), voted["at"], voted.get("note", "")))
    elif event.type == events.REQUEST_DECIDED:
        note_decision(asked, {"at": event.at} | data, span.input if isinstance(span.input, dict) else {}, span.money)


def note_decision(asked: Asked, decision: Mapping[str, Json], args: dict[str, Any], money: Mapping[str, Unit]) -> None:
    """`args` and `money` are those that the request showed."""
    asked.verdict, asked.by, asked.note = (
        decision.get("verdict", "decided"),
        decision.get("by"),
        decision.get("note", ""),
    )
    asked.decided_at, asked.happened = decision.get("at"), decision.get("happened")
    asked.votes = votes_from(decision) or asked.votes
    given = _readable(decision.get("args") or {})
    edits = {name: value for name, value in given.items() if (name, value) not in args.items()}
    asked.edits = with_money(edits, units_from(decision) or money)


def _settle(span: Span, stopped: bool, has_ended: bool) -> None:
    """Give a status to what has no outcome of its own."""
    for child in span.children:
        if child.kind == "undo":  # it runs after its write is over
            _settle(child, has_ended, has_ended)
        else:
            _settle(child, stopped or span.seconds is not None, has_ended)
    if span.kind == "run" or span.seconds is not None:
        return
    statuses = {child.status for child in span.children}
    statuses |= {undo.status for child in span.children for undo in child.children if undo.kind == "undo"}
    if span.kind == "branch" and not statuses & {"running", "waiting", "unknown"}:
        last = span.children[-1]  # a branch's end is not journaled, so its last effect speaks for it
        span.status, span.started_at, span.inherited = last.status, span.children[0].started_at, last.inherited
        span.seconds = None if last.seconds is None else last.started_at + last.seconds - span.started_at
    elif span.status in ("unknown", "stopped"):
        return
    elif stopped:
        span.status = "stopped"
    elif (
        span.kind in ("sleep", "receive")
        or span.requests
        or (span.waits and span.waits[-1].until is None)
        or (statuses & {"waiting", "unknown"} and "running" not in statuses)
    ):
        span.status = "waiting"


def _readable(data: Json) -> Any:
    return as_json(unpack(data))
