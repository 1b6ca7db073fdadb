"""What a run has called and been told so far, indexed so that a gate costs the same however long the run is."""

from __future__ import annotations

import contextlib
import threading
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple, Protocol

from corridor.errors import InvalidValue
from corridor.events import ASK_DONE, READ_DONE, REQUEST_OPENED, WRITE_DONE, WRITE_FAILED, WRITE_INTENT, Event
from corridor.kernel.execution import Execution
from corridor.kernel.history import Record
from corridor.kernel.run import Run, scope_of
from corridor.values.codec import Codec
from corridor.values.packing import Json, unpack

_BEFORE_ALL = -(2**62)


class _Arguments(Protocol):
    @property
    def names(self) -> tuple[str, ...]: ...
    def decode(self, data: dict[str, Json]) -> dict[str, Any]: ...


class Recorded(Protocol):
    """A tool, as far as its recorded calls need it."""

    @property
    def name(self) -> str: ...
    @property
    def names(self) -> tuple[str, ...]: ...
    @property
    def parameters(self) -> _Arguments: ...
    @property
    def result(self) -> Codec[Any]: ...


@dataclass(frozen=True, slots=True)
class Earlier:
    """A call that succeeded earlier in the run, in an earlier turn of its conversation, or in its session."""

    args: dict[str, Any]
    result: Any
    tool: str = ""


@dataclass(frozen=True, slots=True)
class Answered:
    """A question that the run put to a person with `run.ask`, and their answer, as plain data."""

    question: str
    answer: Any


class Entry(NamedTuple):
    order: int  # below 0 for a call that was carried in
    data: Mapping[str, Json]
    args: dict[str, Any]  # decoded once, only to compare

    def read(self, tool: Recorded) -> Earlier:
        """Fresh values each time, so that no gate can alter what the next one sees."""
        result = tool.result.decode(self.data["value"], "an earlier result")
        return Earlier(tool.parameters.decode(self.data["args"]), result, tool.name)


@dataclass(slots=True)
class _Calls:
    """One tool's. There is an index for each set of arguments that a gate has asked by."""

    entries: list[Entry] = field(default_factory=list)
    seen: Counter[str] = field(default_factory=Counter)  # under each name
    indexes: dict[tuple[str, ...], dict[Hashable, list[Entry]]] = field(default_factory=dict)

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        for names, index in self.indexes.items():
            index.setdefault(_key(entry.args, names), []).append(entry)

    def like(self, wanted: Mapping[str, Any]) -> list[Entry]:
        names = tuple(sorted(wanted))
        if names not in self.indexes:
            index = self.indexes[names] = {}
            for entry in self.entries:
                index.setdefault(_key(entry.args, names), []).append(entry)
        return self.indexes[names].get(_key(wanted, names), [])


class Carried:
    """Calls and answers from before a run: its conversation's earlier turns, or its session's other calls.

    It only grows, oldest first, so the runs of a session can share one.
    """

    def __init__(self) -> None:
        self.items: list[Mapping[str, Json]] = []
        self.answers: list[Mapping[str, Json]] = []
        self.indexes: dict[type, Any] = {}  # what others have worked out from the items
        self._lock = threading.Lock()
        self._places: set[str] = set()
        self._tools: dict[Recorded, _Calls] = {}

    def add(self, calls: Iterable[Mapping[str, Json]]) -> None:
        with self._lock:
            for call in calls:
                if (place := call["run"] + call["path"]) not in self._places:
                    self._places.add(place)
                    self.items.append(call)
                    self.answers += [call] if "question" in call else []

    def like(self, tool: Recorded, wanted: Mapping[str, Any]) -> list[Entry]:
        with self._lock:
            calls = self._tools.setdefault(tool, _Calls())
            for order, data in enumerate(self.items[calls.seen[""] :], _BEFORE_ALL + calls.seen[""]):
                if data.get("tool") in tool.names:
                    with contextlib.suppress(InvalidValue):  # the tool has changed since, so this says nothing of it
                        tool.result.decode(data["value"], "")
                        calls.add(Entry(order, data, tool.parameters.decode(data["args"])))
            calls.seen[""] = len(self.items)
            return calls.like(wanted)


class Past:
    """There is one for each loaded run. Sync gates ask it from their own threads."""

    def __init__(self, execution: Execution) -> None:
        self.carried = Carried()
        self.conversation: str | None = None  # the key of the one that the run is a turn of
        self._execution = execution
        self._lock = threading.Lock()
        self._tools: dict[Recorded, _Calls] = {}

    @classmethod
    def of(cls, run: Run) -> Past:
        execution = scope_of(run).execution
        past: Past = execution.indexes.get(cls) or execution.indexes.setdefault(cls, cls(execution))
        return past

    def calls(self, tool: Recorded, wanted: Mapping[str, Any]) -> list[Entry]:
        with self._lock:
            entries = [*self.carried.like(tool, wanted), *self._own(tool).like(wanted)]
        return [entry for entry in entries if self._fits(entry, wanted)]

    def latest(self, tool: Recorded, wanted: Mapping[str, Any]) -> Entry | None:
        with self._lock:
            newest_first = chain(reversed(self._own(tool).like(wanted)), reversed(self.carried.like(tool, wanted)))
            return next((entry for entry in newest_first if self._fits(entry, wanted)), None)

    def _fits(self, entry: Entry, wanted: Mapping[str, Any]) -> bool:
        return _matches(entry, wanted) and entry.order not in self._execution.history.undone

    def answers(self) -> list[Answered]:
        own = map(_answer, list(self._execution.history.answers))
        return [Answered(data["question"], unpack(data["value"])) for data in [*self.carried.answers, *own]]

    def _own(self, tool: Recorded) -> _Calls:
        calls = self._tools.setdefault(tool, _Calls())
        made = self._execution.history.calls
        new = [event for name in tool.names for event in made.get(name, [])[calls.seen[name] :]]
        for event in sorted(new, key=lambda event: event.seq):
            if _counts(event):
                calls.add(Entry(event.seq, event.data, _arguments_of(event, tool)))
            calls.seen[event.name] += 1
        return calls


def calls_in(run: Run) -> list[Json]:
    """The successful calls and people's answers under `run`'s scope, as plain data that a later run can carry in.

    Of a write that is in doubt or was undone, only what it sent: the other system may still have that.
    Of one that was rejected, what the person said.
    """
    scope = scope_of(run)
    found: list[tuple[int, dict[str, Json]]] = []
    top = scope.execution.history.records.get(scope.path)
    for record in top.walk() if top else ():
        event = record.outcome
        if event is None or event.seq in scope.execution.history.undone:
            found += [(intent.seq, _of_write(intent, record)) for intent in record.marked(WRITE_INTENT)]
        elif rejection_in(record):
            found.append((event.seq, _of_write(event, record)))
        elif event.type in (READ_DONE, WRITE_DONE) and _counts(event):
            found.append((event.seq, as_carried(event) if event.type == READ_DONE else _of_write(event, record)))
        elif (event.type, event.name) == (ASK_DONE, "question"):
            found.append((event.seq, {"run": run.id, "path": record.path} | _answer(record)))
    return [data for _, data in sorted(found, key=lambda pair: pair[0])]


def as_carried(event: Event) -> dict[str, Json]:
    if event.type == WRITE_INTENT:
        return {"run": event.run_id, "path": f"{event.path} intent", "args": event.data["args"], "wrote": True}
    call = {"run": event.run_id, "path": event.path, "tool": event.name}
    call |= {"args": event.data["args"], "value": event.data["value"]}
    if event.type == WRITE_DONE:
        return call | {"wrote": True}
    return call | {"trusted": event.data["trusted"]} if "trusted" in event.data else call


def _of_write(event: Event, write: Record) -> dict[str, Json]:
    """With what tells a later turn that it asks for the same write."""
    about = {"at": event.at, "digest": write.first.data.get("digest")}
    if write.first.data.get("notice"):
        about["notice"] = True
    if rejection := rejection_in(write):
        return about | {"run": event.run_id, "path": event.path, "args": event.data["args"], "rejected": rejection}
    return about | as_carried(event) | {"key": event.data["key"]}


def rejection_in(record: Record) -> str | None:
    """What a person said, if this is a write that they rejected."""
    failure = WRITE_FAILED.of(record.outcome) if record.outcome else None
    return failure["error"]["reason"] if failure and failure["error"]["code"] == "rejected" else None


def carry_in(run: Run, calls: list[Json]) -> None:
    """Let this run's gates see what `calls_in` gave for earlier turns. Call it on every execution."""
    Past.of(run).carried.add(call for call in calls if call["run"] != run.id)


def _arguments_of(call: Event, tool: Recorded) -> dict[str, Any]:
    """Leaving out a call that no longer fits could let through what a gate would have stopped for it."""
    try:
        return tool.parameters.decode(call.data["args"])
    except InvalidValue as error:
        raise InvalidValue(
            f"{tool.name} has changed, and the run's earlier call to it no longer fits ({error.reason}): give new "
            "parameters a default, or go back to the code that made that call"
        ) from None


def _counts(event: Event) -> bool:
    """A repeat of the run's own write is not a second call, or a gate that adds them up would count it twice."""
    return "repeats" not in event.data


def _answer(question: Record) -> dict[str, Json]:
    assert question.outcome is not None
    asked = next((opened.data["reason"] for opened in question.marked(REQUEST_OPENED)), "")
    return {"question": asked, "value": question.outcome.data["value"]}


def _matches(entry: Entry, wanted: Mapping[str, Any]) -> bool:
    return all(name in entry.args and entry.args[name] == value for name, value in wanted.items())


def _key(args: Mapping[str, Any], names: tuple[str, ...]) -> Hashable:
    return tuple(_hashable(args.get(name)) for name in names)


def _hashable(value: Any) -> Hashable:
    """Equal values get equal keys. Unequal ones may too, as matches are compared afterwards."""
    if isinstance(value, list | tuple):
        return tuple(map(_hashable, value))
    if isinstance(value, set):
        return frozenset(value)
    if isinstance(value, dict):
        return frozenset((key, _hashable(item)) for key, item in value.items())
    try:
        hash(value)
    except TypeError:
        fields = getattr(type(value), "model_fields", ())
        return tuple(_hashable(getattr(value, name)) for name in fields)
    return value  # type: ignore[no-any-return]
