"""What a run has called and been told so far, indexed so that a gate costs the same however long the run is."""

from __future__ import annotations

import threading
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from corridor.errors import InvalidValue
from corridor.events import ASK_DONE, READ_DONE, REQUEST_OPENED, WRITE_DONE, Event
from corridor.kernel.execution import Execution
from corridor.kernel.history import Record
from corridor.kernel.run import Run, scope_of
from corridor.values.codec import Codec
from corridor.values.packing import Json, unpack


class _Arguments(Protocol):
    @property
    def names(self) -> tuple[str, ...]: ...
    def decode(self, data: dict[str, Json]) -> dict[str, Any]: ...


class Recorded(Protocol):
    """A tool, as far as its recorded calls need it."""

    @property
    def name(self) -> str: ...
    @property
    def parameters(self) -> _Arguments: ...
    @property
    def result(self) -> Codec[Any]: ...


@dataclass(frozen=True, slots=True)
class Earlier:
    """A call that succeeded earlier in the run, or in an earlier turn of its conversation."""

    args: dict[str, Any]
    result: Any
    tool: str = ""


@dataclass(frozen=True, slots=True)
class Answered:
    """A question that the run put to a person with `run.ask`, and their answer, as plain data."""

    question: str
    answer: Any


class Entry(NamedTuple):
    order: int  # below 0 for a call from an earlier turn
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
    events_seen: int = 0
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


class Past:
    """There is one for each loaded run. Sync gates ask it from their own threads."""

    def __init__(self, execution: Execution) -> None:
        self._execution = execution
        self._lock = threading.Lock()
        self._tools: dict[Recorded, _Calls] = {}
        self._carried: dict[str, Mapping[str, Json]] = {}

    @classmethod
    def of(cls, run: Run) -> Past:
        execution = scope_of(run).execution
        past: Past = execution.indexes.get(cls) or execution.indexes.setdefault(cls, cls(execution))
        return past

    def calls(self, tool: Recorded, wanted: Mapping[str, Any]) -> list[Entry]:
        with self._lock:
            return [entry for entry in self._caught_up(tool).like(wanted) if self._fits(entry, wanted)]

    def latest(self, tool: Recorded, wanted: Mapping[str, Any]) -> Entry | None:
        with self._lock:
            return next((e for e in reversed(self._caught_up(tool).like(wanted)) if self._fits(e, wanted)), None)

    def _fits(self, entry: Entry, wanted: Mapping[str, Any]) -> bool:
        return _matches(entry, wanted) and entry.order not in self._execution.history.undone

    def answers(self) -> list[Answered]:
        with self._lock:
            carried = [data for data in self._carried.values() if "question" in data]
        own = map(_answer, list(self._execution.history.answers))
        return [Answered(data["question"], unpack(data["value"])) for data in [*carried, *own]]

    @property
    def carried(self) -> Collection[Mapping[str, Json]]:
        """From earlier turns, oldest first."""
        return self._carried.values()

    def carry_in(self, calls: list[Json]) -> None:
        with self._lock:
            self._carried |= {call["run"] + call["path"]: call for call in calls if call["run"] != self._run_id}
            self._tools.clear()

    @property
    def _run_id(self) -> str:
        return self._execution.row.id

    def _caught_up(self, tool: Recorded) -> _Calls:
        if tool not in self._tools:
            self._tools[tool] = self._from_earlier_turns(tool)
        calls = self._tools[tool]
        for event in self._execution.history.calls.get(tool.name, [])[calls.events_seen :]:
            if _counts(event):
                calls.add(Entry(event.seq, event.data, tool.parameters.decode(event.data["args"])))
            calls.events_seen += 1
        return calls

    def _from_earlier_turns(self, tool: Recorded) -> _Calls:
        calls = _Calls()
        for order, data in enumerate(self._carried.values(), -len(self._carried)):
            if data.get("tool") != tool.name:
                continue
            try:
                tool.result.decode(data["value"], "")
                calls.add(Entry(order, data, tool.parameters.decode(data["args"])))
            except InvalidValue:  # the tool has changed since, so this says nothing of today's
                continue
        return calls


def calls_in(run: Run) -> list[Json]:
    """The successful calls and people's answers under `run`'s scope, as plain data that a later run can carry in."""
    scope = scope_of(run)
    found: list[tuple[int, dict[str, Json]]] = []
    top = scope.execution.history.records.get(scope.path)
    for record in top.walk() if top else ():
        event, place = record.outcome, {"run": run.id, "path": record.path}
        if event and event.seq in scope.execution.history.undone:
            continue
        if event and event.type in (READ_DONE, WRITE_DONE) and _counts(event):
            call = {"tool": event.name, "args": event.data["args"], "value": event.data["value"]}
            if event.type == WRITE_DONE:
                call["wrote"] = True
            elif "trusted" in event.data:
                call["trusted"] = event.data["trusted"]
            found.append((event.seq, place | call))
        elif event and (event.type, event.name) == (ASK_DONE, "question"):
            found.append((event.seq, place | _answer(record)))
    return [data for _, data in sorted(found, key=lambda pair: pair[0])]


def carry_in(run: Run, calls: list[Json]) -> None:
    """Let this run's gates see what `calls_in` gave for earlier turns. Call it on every execution."""
    Past.of(run).carry_in(calls)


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
