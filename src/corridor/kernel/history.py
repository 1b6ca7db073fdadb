"""A run's journal as a tree of effects. Live events and loaded ones go through the same `apply`."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator

from corridor.events import (
    ATTEMPTS,
    CLOCK_STOPPED,
    GROUP_CLOSING,
    GROUP_CUT,
    GROUP_ENDED,
    REQUEST_DECIDED,
    REQUEST_OPENED,
    SAGA_HOLDING,
    SAGA_RELEASED,
    SAGA_STARTED,
    SCOPE_RETRIED,
    STORE_RESTORED,
    TYPES,
    WRITE_APPROVED,
    WRITE_DONE,
    WRITE_MISSED,
    WRITE_OVERDUE,
    WRITE_STARTED,
    Event,
    name_in,
)
from corridor.kernel.budget import Usage, add_spend
from corridor.kernel.choices import is_within
from corridor.store.chain import refused_type
from corridor.values.packing import Json

SCOPES = frozenset({"flow", "scope", "group"})
# Code may stop making other effects, but these it must reach again, or a write or a decision could be lost or redone.
BINDING = SCOPES | {"write", "ask", "spawn", "receive"}
UNDO = "/!undo#0"  # after the path of a write. No name can make this
CALL = "call:"  # before a tool's name, as the flow of a run that is one call to it
_EMPTY: list[Json] = []  # shared by most records, to spare the garbage collector. It is replaced, never added to
# Each type's kind and phase. They are interned, so that every record shares them, and they compare at a glance.
_PARTS = {str(type): [*map(sys.intern, type.split("."))] for type in TYPES}
_OF_ONE_TRY = (SCOPE_RETRIED, GROUP_CUT, GROUP_ENDED, GROUP_CLOSING)


class Record:
    """All that is recorded at one path."""

    __slots__ = ("children", "first", "kind", "marks", "outcome", "parent", "path", "spends", "superseded")

    def __init__(self, path: str, kind: str, first: Event, parent: Record | None) -> None:
        self.path = path
        self.kind = kind
        self.first = first
        self.parent = parent
        self.outcome: Event | None = None
        self.marks: list[Event] = _EMPTY
        self.children: list[Record] = _EMPTY
        self.spends: list[Json] = _EMPTY  # of its children, kept here so that they outlast a reopened child
        self.superseded = False  # it answered a failure that has since been reopened

    def marked(self, type: str) -> list[Event]:
        return [mark for mark in self.marks if mark.type == type]

    def open_attempt(self) -> Event | None:
        """The last attempt at an unfinished write, if that may have landed."""
        for mark in reversed(self.marks if self.outcome is None else ()):
            if mark.type in ATTEMPTS:
                return mark
            if mark.type == WRITE_MISSED:
                break
        return None

    def walk(self) -> Iterator[Record]:
        stack = [self]
        while stack:
            record = stack.pop()
            yield record
            if record.children:
                stack += reversed(record.children)

    def usage(self) -> Usage:
        total = Usage()
        stack = [self]
        while stack:
            record = stack.pop()
            stack += [child for child in record.children if child.children or child.spends]
            for spend in record.spends:
                add_spend(total, spend)
        return total


class History:
    def __init__(self, started: Event) -> None:
        self.root = Record("", "run", started, None)
        self.records = {"": self.root}
        self.calls: dict[str, list[Event]] = {}  # finished tool calls, by tool
        self.proposals: dict[str, list[Event]] = {}  # the arguments that writes began with or were given, by tool
        self.edited: list[Record] = []  # writes whose arguments an approver changed
        self.answers: list[Record] = []  # questions that a person has answered
        self.unsettled: dict[str, Record] = {}  # writes that may have happened, by path
        self.sagas: list[Record] = []
        self.held_ending: Event | None = None  # while its sagas are undone
        self.undone: set[int] = set()  # the numbers of the events that these writes were done with
        self.patches: list[Event] = []
        self.overdue: list[Record] = []  # writes that were unsettled when their code was to be stopped
        self.stopped_after_landing: list[Event] = []
        self.waits: list[Record] = []  # for an outside event or a person's answer
        self.retries: Counter[str] = Counter()  # of writes, by path
        self.requests: dict[str, Event] = {}  # undecided ones, by id
        self.raised: dict[str, dict[str, float]] = {}  # limits given on resuming, by scope
        self.elapsed: dict[str, float] = {}  # active time, by scope, as of its clock's last stop
        self._deaths: list[tuple[str, str]] = []  # where its process died, since an effect last finished
        self._reached = started  # its effects' last event
        self.ending: Event | None = None
        self.cancellation: Event | None = None
        self._ticking = {"": started.at}
        self._last_at = started.at

    @property
    def context(self) -> Json:
        return self.root.first.data["context"]

    @property
    def recoveries(self) -> int:
        """How often its process has died at the point where it last did."""
        return self._deaths.count(self._deaths[-1]) if self._deaths else 0

    @property
    def is_a_call(self) -> bool:
        return str(self.root.first.data["flow"]).startswith(CALL)

    @property
    def starters(self) -> list[str]:
        """Who started the run, and the runs that it is a fork of."""
        started = self.root.first.data
        return [*started.get("fork", {}).get("starters", ()), *filter(None, [started.get("by")])]

    def apply(self, event: Event) -> None:
        kind, phase = _PARTS.get(event.type) or event.type.partition(".")[::2]
        if kind != "run" and kind != "clock":
            self._reached = event
            self._apply_to_effect(kind, phase, event)
        elif kind == "run":
            self._apply_to_run(phase, event)
        elif event.type == CLOCK_STOPPED:
            self.stopped_after_landing.append(event)
        else:
            self.elapsed[event.path] = event.data["elapsed"]
            self._ticking.pop(event.path, None)
            if phase == "running":
                self._ticking[event.path] = event.at
        self._last_at = event.at

    def refuse(self, event: Event) -> None:
        """The store has refused an event that was already applied."""
        event.type = refused_type(event.type)
        self._track(self.records[event.path])

    def restored_at(self, write: Record) -> float | None:
        """When the run learnt that its store is a restored backup, unless this write has been cleared since."""
        for restored in self.root.marked(STORE_RESTORED)[-1:]:
            if not any(mark.seq > restored.seq for mark in write.marked(WRITE_MISSED)):
                return restored.at
        return None

    def may_have_landed(self, write: Record) -> bool:
        """It has no outcome, and was sent, or could have been in the time that a restored backup has lost."""
        return write.outcome is None and (bool(write.open_attempt()) or self.restored_at(write) is not None)

    def has_unsettled(self, path: str) -> bool:
        return any(self.unsettled_under(path))

    def unsettled_under(self, path: str) -> Iterator[Record]:
        """The writes under `path` that may have happened, and whose code has yet to find out."""
        return (record for at, record in self.unsettled.items() if is_within(at, path) and _is_live(record))

    def landed_late(self, path: str) -> list[str]:
        landed = (record for record in self.overdue if record.outcome and record.outcome.type == WRITE_DONE)
        return [record.path for record in landed if is_within(record.path, path)]

    def _track(self, write: Record) -> None:
        if write.open_attempt():
            self.unsettled[write.path] = write
        else:
            self.unsettled.pop(write.path, None)

    def active_seconds(self, now: float) -> float:
        return self.elapsed.get("", 0.0) + max(0.0, now - self._ticking.get("", now))

    def _apply_to_effect(self, kind: str, phase: str, event: Event) -> None:
        record = self.records.get(event.path) or self._add(event.path, kind, event)
        if "spend" in event.data and record.parent:
            record.parent.spends = spends = record.parent.spends or []
            spends.append(event.data["spend"])
        if phase == "done" or phase == "failed":
            record.outcome = event
            if self._deaths:
                self._deaths.clear()
            if phase == "done" and (kind == "read" or kind == "write"):
                self.calls.setdefault(name_in(event.path), []).append(event)
            elif phase == "done" and kind == "ask" and event.name == "question":
                self.answers.append(record)
            elif kind == "undo" and event.data["undone"] and record.parent and record.parent.outcome:
                self.undone.add(record.parent.outcome.seq)
            elif kind == "patch":
                self.patches.append(event)
            if kind == "write":
                self.unsettled.pop(event.path, None)
            return
        record.marks = record.marks or []
        record.marks.append(event)
        if kind == "scope" and phase == "started":  # the commonest by far
            return
        if event.type == REQUEST_OPENED:
            self.requests[event.data["id"]] = event
        elif event.type == REQUEST_DECIDED:
            self.requests.pop(event.data["id"], None)
        elif event.type in (WRITE_STARTED, WRITE_APPROVED):
            self.proposals.setdefault(event.name, []).append(event)
            if event.data.get("edited"):
                self.edited.append(record)
        elif event.type == WRITE_OVERDUE:
            self.overdue.append(record)
        elif kind == "write":
            self._track(record)
        elif phase == "started" and kind in ("receive", "ask"):
            self.waits.append(record)
        elif event.type == SAGA_STARTED:
            self.sagas.append(record)
        elif event.type in (SAGA_HOLDING, SAGA_RELEASED):
            self.held_ending = event if event.type == SAGA_HOLDING else None
        elif phase == "retried":
            self._reopen(event.data["reopen"])
            self.elapsed.pop(event.path, None)

    def _add(self, path: str, kind: str, event: Event) -> Record:
        above = path.rpartition("/")[0]
        parent = self.records.get(above) or self._add(above, "branch", event)
        record = self.records[path] = Record(path, kind, event, parent)
        parent.children = parent.children or []
        parent.children.append(record)
        return record

    def _apply_to_run(self, phase: str, event: Event) -> None:
        if phase == "cancel_requested":
            self.cancellation = event
            return
        # A crash leaves clocks running. They count up to the last sign of life, and not the time spent dead.
        stopped_at = self._last_at if phase == "resumed" else event.at
        for path, since in self._ticking.items():
            self.elapsed[path] = self.elapsed.get(path, 0.0) + max(0.0, stopped_at - since)
        self._ticking = {}
        if phase != "resumed":
            self.ending = event
            self._deaths.clear()
            return
        self._ticking[""] = event.at
        if event.data.get("recovered"):
            self._deaths.append((self._reached.type, self._reached.path))
        reopen = event.data.get("reopen", [])
        self._reopen(reopen)
        if limits := event.data.get("budget"):
            for path in ["", *reopen]:
                self.raised[path] = self.raised.get(path, {}) | limits

    def _reopen(self, paths: list[str]) -> None:
        """Forget the failures at `paths`, so that those effects run again."""
        for path in paths:
            record = self.records.get(path)
            if record is None or record.outcome is None or record.parent is None or _is_decided(record):
                continue
            for sibling in reversed(record.parent.children):
                if sibling.first.seq < record.outcome.seq:
                    break
                sibling.superseded |= sibling is not record
            record.outcome = None
            if record.kind in SCOPES:
                record.marks = [mark for mark in record.marks if mark.type not in _OF_ONE_TRY]
                if record.kind == "group":  # its timeout starts afresh; a budget's seconds stay spent
                    self.elapsed.pop(path, None)
            else:
                record.parent.children.remove(record)
                del self.records[path]
                self.retries[path] += record.kind == "write"


def _is_live(record: Record) -> bool:
    above = record.parent
    while above and above.outcome is None:
        above = above.parent
    return above is None


def _is_decided(record: Record) -> bool:
    """A result or a refusal stands for good: a retry is no way round a gate or a person."""
    if record.kind in SCOPES or record.outcome is None:
        return False
    return "error" not in record.outcome.data or record.outcome.data["error"]["type"] == "Denied"
