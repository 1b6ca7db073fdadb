"""Every kind of event in a run's journal, with the type of its data. docs/events.md is made from this file.

A value of the application's own is `Json`, as `values.packing` packs it. Events of the first release may lack a field
that is `NotRequired`, and those of an erased run have no data.
"""

# No `from __future__ import annotations`: a TypedDict would not see which of its fields are NotRequired.
from dataclasses import dataclass
from typing import Any, Generic, Literal, NotRequired, TypeAlias, TypedDict, TypeVar, cast
from urllib.parse import quote, unquote

Json: TypeAlias = Any
Units: TypeAlias = dict[str, list[Json]]  # the currency and the decimals of each amount, by its path
D = TypeVar("D", covariant=True)


@dataclass(slots=True)
class Event:
    """One thing that happened in a run.

    `type` is `kind.phase`, such as `write.done`. `path` places it: `/support#0/refund#1` is the second `refund` in
    the first `support`. `seq` is 0 for a live event that is not journaled, such as `model.text`.
    """

    run_id: str
    seq: int
    at: float
    type: str
    path: str
    data: dict[str, Any]

    @property
    def name(self) -> str:
        return name_in(self.path)


def kind_of(event: Event) -> str:
    """What it is about, such as `write` or `model`."""
    return event.type.partition(".")[0]


def segment(name: str) -> str:
    """A name as it stands in a path. No name can pass for a separator, or upset a database."""
    return name if name.isidentifier() else quote(name, safe=" :@", errors="surrogatepass")


def name_in(path: str) -> str:
    name = path.rpartition("/")[2].partition("#")[0]
    return unquote(name, errors="surrogatepass") if "%" in name else name


class EventType(str, Generic[D]):
    """It is its own name, so it compares equal to `Event.type`."""

    shape: type
    meaning: str
    journaled: bool

    def of(self, event: Event) -> D | None:
        """The event's data, if it is of this type and has not been erased."""
        return cast(D, event.data) if event.type == self and "erased" not in event.data else None

    def data(self, event: Event) -> D:
        """The same, for an event that is known to be of this type, in a run that is known to be whole."""
        assert event.type == self
        return cast(D, event.data)


TYPES: dict[str, EventType[Any]] = {}


def _type(name: str, shape: type[D], meaning: str, *, journaled: bool = True) -> EventType[D]:
    made = TYPES[name] = EventType[D](name)
    made.shape, made.meaning, made.journaled = shape, meaning, journaled
    return made


class Marks(TypedDict, total=False):
    """What any event may carry."""

    digest: str  # of the effect's input, on its first event
    withheld: bool  # it may hold text that a check had yet to accept
    inherited: bool  # by a fork, from its parent
    changed: bool  # by a fork


# A run


class RunStarted(Marks):
    flow: str
    input: Json
    context: Json
    budget: dict[str, float]
    by: NotRequired[str]
    fork: NotRequired[dict[str, Json]]
    session: NotRequired[str]  # this and the rest are of `app.call`
    write: NotRequired[dict[str, str]]  # fields for its `write.started`, such as its `key`
    edited: NotRequired[list[str]]  # what approvers changed in the call that it repeats
    overtaken: NotRequired[str]  # the tool of a later write, which may have reversed that one


class RunResumed(Marks, total=False):
    owner: str
    recovered: bool
    budget: dict[str, float]
    reopen: list[str]


class RunStopped(Marks):
    reason: str
    report: dict[str, Json]
    usage: dict[str, Json]
    output: NotRequired[Json]
    trail: NotRequired[list[str]]
    detail: NotRequired[str]
    soon: NotRequired[bool]
    code: NotRequired[str]  # of the error that it gave up with
    limit: NotRequired[float]  # of the budget that is spent


class ByPerson(Marks):
    by: str | None
    why: NotRequired[str]


class Elapsed(Marks):
    elapsed: float


class Stopped(Marks):
    landed: list[str]


RUN_STARTED = _type("run.started", RunStarted, "The first event of every run")
RUN_RESUMED = _type("run.resumed", RunResumed, "An owner took it up. `reopen` lists the failures that it tries again")
RUN_DONE = _type("run.done", RunStopped, "It ended with an output")
RUN_GAVE_UP = _type("run.gave_up", RunStopped, "It ended at a limit, or with a denial that nothing caught")
RUN_FAILED = _type("run.failed", RunStopped, "It ended with an error. `trail` lists the failures that led there")
RUN_CANCELLED = _type("run.cancelled", RunStopped, "It ended as someone asked")
RUN_WAITING = _type("run.waiting", RunStopped, "It was unloaded, as all of it waits")
RUN_BLOCKED = _type("run.blocked", RunStopped, "The code no longer fits its journal")
RUN_SUSPENDED = _type("run.suspended", RunStopped, "Its owner stopped, and left it for the next")
RUN_CANCEL_REQUESTED = _type("run.cancel_requested", ByPerson, "Someone asked for it to stop")
RUN_ERASED = _type("run.erased", ByPerson, "The data of its events was dropped")
STORE_RESTORED = _type("store.restored", dict[str, Json], "It was open in a backup that has been put back")
TRACE_STARTED = _type("trace.started", dict[str, Json], "The OpenTelemetry trace that its spans belong to")
CODE_DRIFTED = _type("code.drifted", Marks, "The code now gives a recorded effect other input")
CLOCK_RUNNING = _type("clock.running", Elapsed, "A time limit began to count")
CLOCK_PAUSED = _type("clock.paused", Elapsed, "A time limit stopped counting")
CLOCK_STOPPED = _type("clock.stopped", Stopped, "Code was stopped, though these slow writes of its own had landed")

RUN_ENDS = (RUN_DONE, RUN_GAVE_UP, RUN_FAILED, RUN_CANCELLED)
RUN_STOPS = (*RUN_ENDS, RUN_WAITING, RUN_BLOCKED, RUN_SUSPENDED)

# Effects of a flow's code


class Done(Marks):
    ms: int
    value: NotRequired[Json]


class StepDone(Done):
    working: NotRequired[str]  # the name of the working value that it set


class ErrorData(TypedDict):
    type: str
    reason: str
    code: str | None
    detail: NotRequired[str]
    trail: NotRequired[list[str]]
    family: NotRequired[str]
    args: NotRequired[Json]
    report: NotRequired[dict[str, Json]]
    limit: NotRequired[float]
    done: NotRequired[list[str]]
    status: NotRequired[int | None]
    retryable: NotRequired[bool]


class Failure(Marks):
    ms: int
    error: ErrorData


class FlowStarted(Marks):
    input: Json


class Retried(Marks):
    error: ErrorData
    reopen: list[str]


class Keys(Marks):
    keys: list[str]
    expired: NotRequired[bool]
    ms: NotRequired[int]


class Next(Done):
    key: str


class SleepStarted(Marks):
    until: float


class QueueStarted(Marks):
    entity: str


Waiting = TypedDict("Waiting", {"for": str | None, "withheld": NotRequired[bool]})


class ReceiveStarted(Marks):
    key: str
    until: float | None


class Sent(Marks):
    by: str | None
    sent_at: float
    value: NotRequired[Json]
    reason: NotRequired[str]


class Undoing(Marks):
    error: dict[str, Json]


class RunUndoing(Marks):
    status: str
    reason: str
    ending: dict[str, Json]


class UndoStarted(Marks):
    tool: str


class UndoDone(Marks):
    undone: bool
    reason: str  # why not
    by: NotRequired[str]  # the path of the write that undid it, unless a person did


FLOW_STARTED = _type("flow.started", FlowStarted, "A child flow was called")
FLOW_DONE = _type("flow.done", Done, "It returned")
FLOW_FAILED = _type("flow.failed", Failure, "It raised")
SCOPE_STARTED = _type("scope.started", Marks, "`run.scope`, or a node of a graph, began")
SCOPE_RETRIED = _type("scope.retried", Retried, "It failed, and tries again")
SCOPE_DONE = _type("scope.done", Done, "It returned")
SCOPE_FAILED = _type("scope.failed", Failure, "It raised")
STEP_DONE = _type("step.done", StepDone, "`run.step` returned")
STEP_FAILED = _type("step.failed", Failure, "It raised")
NOTE_DONE = _type("note.done", Done, "`run.note`")
NOW_DONE = _type("now.done", Done, "`run.now`")
SLEEP_STARTED = _type("sleep.started", SleepStarted, "`run.sleep` began")
SLEEP_DONE = _type("sleep.done", Done, "Its time came")
PATCH_DONE = _type("patch.done", Done, "`run.patched`")
RECEIVE_STARTED = _type("receive.started", ReceiveStarted, "`run.receive` began to wait for an outside event")
RECEIVE_TOOK = _type("receive.took", Sent, "It took one")
RECEIVE_SET_ASIDE = _type("receive.set_aside", Sent, "It set one aside, whose value does not fit")
RECEIVE_REFUSED = _type("receive.refused", Sent, "Another run had got to that one first")
RECEIVE_RETURNED = _type("receive.returned", Marks, "Its branch was dropped unseen, so the event is kept again")
RECEIVE_DONE = _type("receive.done", Done, "The code has the event's value")
RECEIVE_FAILED = _type("receive.failed", Failure, "None came in time")
SAGA_STARTED = _type("saga.started", Marks, "The flow at this path is a saga")
SAGA_UNDOING = _type("saga.undoing", Undoing, "It stopped short, and its writes are being undone")
SAGA_ENDED = _type("saga.ended", Marks, "It has finished, or has been undone")
SAGA_HOLDING = _type("saga.holding", RunUndoing, "The run will end like this, once its sagas are undone")
SAGA_RELEASED = _type("saga.released", Marks, "They are")
UNDO_STARTED = _type("undo.started", UndoStarted, "The write above is to be undone. Its undo is a write under this")
UNDO_DONE = _type("undo.done", UndoDone, "It is undone, or a person has left it standing")
GROUP_STARTED = _type("group.started", Marks, "`run.parallel` or `run.branches` began")
SPAWN_DONE = _type("spawn.done", Keys, "Branches were started")
NEXT_DONE = _type("next.done", Next, "The code took a branch that had ended")
GROUP_ENDED = _type("group.ended", Keys, "These branches ended within the group's time")
GROUP_CLOSING = _type("group.closing", Marks, "The code left the group, which waits for a write to be settled")
GROUP_CUT = _type("group.cut", Keys, "These branches were stopped")
GROUP_DONE = _type("group.done", Done, "The group is over")
QUEUE_STARTED = _type("queue.started", QueueStarted, "A message lined up for its conversation")
QUEUE_WAITING = _type("queue.waiting", Waiting, "What an effect waits for, other than a person; null once it does not")
QUEUE_WOKEN = _type("queue.woken", Marks, "The message ahead is answered")
QUEUE_DONE = _type("queue.done", Done, "Its turn came")

# People


class RequestOpened(Marks):
    id: str
    kind: Literal["approval", "question", "in_doubt"]
    topic: NotRequired[str]
    replaces: NotRequired[str]  # the request whose arguments an approver edited into these
    reason: str
    starters: NotRequired[list[str]]
    needs: NotRequired[list[dict[str, Json]]]
    money: NotRequired[Units]
    expires_at: float | None
    bound_to: str
    tool: NotRequired[str]
    version: NotRequired[str]
    args: NotRequired[Json]
    key: NotRequired[str]
    schema: NotRequired[dict[str, Json]]


class RequestDecided(Marks):
    id: str
    verdict: Literal["approved", "rejected", "answered", "resolved", "expired", "withdrawn", "stale", "revised"]
    money: NotRequired[Units]  # of the edited arguments, if the edit changed a currency
    groups: NotRequired[list[str]]
    votes: NotRequired[list[dict[str, Json]]]
    by: NotRequired[str]
    at: NotRequired[float]
    bound_to: NotRequired[str]
    note: NotRequired[str]
    args: NotRequired[Json]
    value: NotRequired[Json]
    happened: NotRequired[bool]
    validated: NotRequired[bool]


class RequestVoted(Marks):
    id: str
    by: str
    groups: list[str]
    at: float
    note: str


ASK_STARTED = _type("ask.started", Marks, "`run.ask` or `run.review` began")
ASK_DONE = _type("ask.done", Done, "It has its answer")
ASK_FAILED = _type("ask.failed", Failure, "It was rejected, or expired")
REQUEST_OPENED = _type("request.opened", RequestOpened, "A person is asked. `bound_to` is a digest of what they see")
REQUEST_VOTED = _type("request.voted", RequestVoted, "Someone approved, and more people must")
REQUEST_DECIDED = _type("request.decided", RequestDecided, "The request is closed")

# Models


class ModelAsked(Marks, total=False):
    spend: list[Json]  # steps, input tokens, output tokens, dollars, and whether those are estimates
    model: str
    user: Json
    instructions: Json  # with `tools`: of a scope's first call, and of any that has others
    tools: Json
    baseline: bool  # on a first call whose later ones do have their own, where they differ. Not in format 1
    earlier: int  # how many messages a scope's first call had before those, such as a conversation's


class ModelDone(ModelAsked, total=False):
    ms: int
    text: str
    calls: list[dict[str, Json]]
    stop: str
    stop_detail: str
    cache: list[int]
    native: Json


class ModelFailed(ModelAsked, Failure):
    pass


class Text(Marks):
    text: str


MODEL_STARTED = _type("model.started", ModelAsked, "A model was called", journaled=False)
MODEL_TEXT = _type("model.text", Text, "Part of its reply", journaled=False)
MODEL_INTERRUPTED = _type("model.interrupted", ModelAsked, "The call was cut off, and its cost is estimated")
MODEL_DONE = _type("model.done", ModelDone, "It replied")
MODEL_FAILED = _type("model.failed", ModelFailed, "It gave no reply")

# Tools


class Arguments(Marks):
    args: dict[str, Json]
    money: NotRequired[Units]


class ReadDone(Arguments, Done):
    trusted: NotRequired[bool | list[str]]


class CallFailed(Failure):
    args: NotRequired[dict[str, Json]]  # unless they were not valid
    money: NotRequired[Units]


class WriteStarted(Arguments):
    version: str
    key: NotRequired[str]
    repeats: NotRequired[str]  # the path of the write that a model has asked for again, after any other run's id
    again: NotRequired[str]  # the same, where a graph has come round to it
    chosen: NotRequired[bool]  # by a model, and it has no business key
    rejected: NotRequired[str]  # what a person said when they rejected an equal write
    retired: NotRequired[str]  # a tool that the app no longer has, and that its session called with equal arguments
    retry: NotRequired[int]
    notice: NotRequired[bool]
    undo: NotRequired[str]  # the tool that undoes it


class GateVerdict(TypedDict):
    gate: str
    verdict: Literal["allow", "deny", "ask"]
    reason: str
    topic: NotRequired[str]
    terms: NotRequired[str]  # a digest of a cap's settings and limit, if it read its total


class Gates(Marks):
    verdicts: list[GateVerdict]
    shadow: NotRequired[list[GateVerdict]]


class WriteApproved(Arguments):
    by: str
    edited: bool


class Attempt(Marks):
    attempt: str
    deadline: NotRequired[float]
    args: NotRequired[dict[str, Json]]
    key: NotRequired[str]
    fields: NotRequired[list[str]]
    money: NotRequired[Units]


class Intent(Arguments):
    attempt: str
    key: str
    deadline: NotRequired[float]
    fields: NotRequired[list[str]]  # of its business key


class Reason(Marks):
    reason: str


class Paused(Reason):
    by: str
    since: float


class Claimed(Marks):
    value: Json


class Evidence(Marks):
    expected: Json
    evidence: NotRequired[Json]
    passed: NotRequired[bool]


class WriteDone(Arguments):
    ms: int
    value: Json
    how: Literal["called", "repeat", "recovered", "reconciled", "resolved"]
    key: str
    run: str  # that made it
    repeats: NotRequired[str]


class TurnCleared(Marks):
    run: str
    key: str
    happened: bool


class Postponed(Reason):
    until: float


READ_STARTED = _type("read.started", Arguments, "A read tool was called", journaled=False)
READ_GATES = _type("read.gates", Gates, "What its gates said, if it has any")
READ_APPROVED = _type("read.approved", WriteApproved, "It is approved, with these arguments")
READ_THROTTLED = _type("read.throttled", Marks, "It waits for room in its tool's rate")
READ_POSTPONED = _type("read.postponed", Postponed, "It raised `RetryAfter`")
READ_DONE = _type("read.done", ReadDone, "It returned")
READ_FAILED = _type("read.failed", CallFailed, "It raised, or timed out")
WRITE_STARTED = _type("write.started", WriteStarted, "A write was proposed")
WRITE_GATES = _type("write.gates", Gates, "What its gates said")
WRITE_APPROVED = _type("write.approved", WriteApproved, "It is approved, with these arguments")
WRITE_EXPECTED = _type("write.expected", Evidence, "What its check will look for")
WRITE_INTENT = _type("write.intent", Intent, "It is about to be sent")
WRITE_SUSPECTED = _type("write.suspected", Intent, "It may have been sent in the time that a backup has lost")
WRITE_DELAYED = _type("write.delayed", Attempt, "It could not start in time, and has a later deadline")
WRITE_REFUSED = _type("write.refused", Attempt, "The store refused one of the last three, so nothing was sent")
WRITE_OVERDUE = _type("write.overdue", Marks, "Its code is to be stopped, once it is settled")
WRITE_PAUSED = _type("write.paused", Paused, "It waits, as its tool is paused")
WRITE_THROTTLED = _type("write.throttled", Marks, "It waits for room in its tool's rate")
WRITE_POSTPONED = _type("write.postponed", Postponed, "It raised `RetryAfter`")
WRITE_UNKNOWN = _type("write.unknown", Reason, "An attempt ended with no outcome")
WRITE_MISSED = _type("write.missed", Reason, "The last attempt is known not to have happened")
WRITE_CLAIMED = _type("write.claimed", Claimed, "The tool reported success, which its check has yet to bear out")
WRITE_EVIDENCE = _type("write.evidence", Evidence, "What its check found")
WRITE_DONE = _type("write.done", WriteDone, "It has happened. If `how` is `repeat`, nothing was sent")
WRITE_FAILED = _type("write.failed", CallFailed, "It did not happen")
TURN_CLEARED = _type("turn.cleared", TurnCleared, "A person settled the write ahead, whose own run had ended")

ATTEMPTS = (WRITE_INTENT, WRITE_SUSPECTED)  # after either, the write may have happened
DONE = frozenset(type for type in TYPES.values() if type.endswith(".done") and type is not RUN_DONE)
FAILED = frozenset(type for type in TYPES.values() if type.endswith(".failed") and type is not RUN_FAILED)
OUTCOMES = DONE | FAILED  # of an effect
