"""Telling an approver where a value with no trusted source came into the run."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import NamedTuple

from corridor.events import READ_DONE, READ_FAILED, RECEIVE_DONE, STEP_DONE, WRITE_DONE, Event
from corridor.kernel.report import describe_call
from corridor.kernel.run import Run, scope_of
from corridor.tools.earlier import Past
from corridor.tools.echoes import find_loosely, folded
from corridor.tools.sources import Sources, trusted_part, values_in
from corridor.values.packing import Json, tag_of, unpack

_SEARCHED = 100  # calls, and as many earlier messages, and as many steps and events
_AROUND = 80
_CALLS = (READ_DONE, WRITE_DONE, READ_FAILED)
_OTHERS: dict[str, str] = {STEP_DONE: "the step", RECEIVE_DONE: "the event"}


class _Call(NamedTuple):
    tool: str
    data: Mapping[str, Json]

    def __str__(self) -> str:
        return describe_call(self.tool, self.data)


def where_from(value: str, run: Run) -> str:
    calls = _latest_calls(run)
    places = chain(_in_calls(value, calls), _in_inputs(value, run), _in_others(value, run))
    said = next(places, None) or _nowhere(calls)
    return ". ".join([said, *islice(_near_misses(value, calls), 1)])


def _outcomes(run: Run) -> Iterator[Event]:
    """Newest first."""
    records = reversed(scope_of(run).execution.history.records.values())
    return (record.outcome for record in records if record.outcome)


def _latest_calls(run: Run) -> list[_Call]:
    """Oldest first, since the first to have a value brought it in."""
    own = (_Call(event.name, event.data) for event in _outcomes(run) if event.type in _CALLS and "args" in event.data)
    carried = (_Call(data["tool"], data) for data in reversed(Past.of(run).carried.items) if "tool" in data)
    return list(islice(chain(own, carried), _SEARCHED))[::-1]


def _in_calls(value: str, calls: list[_Call]) -> Iterator[str]:
    for call in calls:
        has_failed = "error" in call.data
        brought = call.data["error"]["reason"] if has_failed else call.data["value"]
        for field, passage in islice(_passages(value, brought, "the error" if has_failed else ""), 1):
            if not _was_given(value, call):
                yield f"it appears in {field or 'the result'} of {call}: {passage!r}"


def _in_inputs(value: str, run: Run) -> Iterator[str]:
    sources = Sources.of(run)
    for _, passage in _passages(value, sources.own_input, ""):
        yield f"it appears in the run's input: {passage!r}"
    for _, passage in _passages(value, sources.earlier_inputs[-_SEARCHED:], ""):
        yield f"it appears in an earlier message: {passage!r}"


def _in_others(value: str, run: Run) -> Iterator[str]:
    """These come last, as a step often only passes on what a call or the input brought."""
    latest = islice((event for event in _outcomes(run) if event.type in _OTHERS), _SEARCHED)
    for event in reversed(list(latest)):
        for _, passage in _passages(value, event.data.get("value"), ""):
            yield f"it appears in {_OTHERS[event.type]} {event.name!r}: {passage!r}"


def _nowhere(calls: list[_Call]) -> str:
    said = "it does not appear in what the run has lately read"
    for call in reversed(calls):
        if any(isinstance(leaf, bytes) for _, leaf in _leaves(call.data.get("value"), "")):
            return f"{said}, unless it is in the file from {call}"
    return said


def _near_misses(value: str, calls: list[_Call]) -> Iterator[str]:
    """Why a trusted read that seems to have the value does not vouch for it."""
    wanted = folded(value)
    for call in calls:
        if not call.data.get("trusted"):
            continue
        for theirs in values_in(trusted_part(call.data["value"], call.data["trusted"])):
            if folded(theirs) != wanted:
                continue
            if _was_given(value, call):
                yield f"{call} only gave back what it was given"
            elif theirs == value:
                yield f"{call} has it, but only after the run had sent it in a write"
            else:
                yield f"{call} has {theirs[:200]!r}, which is written differently"


def _was_given(value: str, call: _Call) -> bool:
    return any(_passages(value, list(call.data["args"].values()), ""))


def _passages(value: str, data: Json, field: str) -> Iterator[tuple[str, str]]:
    for name, leaf in _leaves(data, field):
        if not isinstance(leaf, bytes) and (found := find_loosely(value, text := str(leaf))):
            start, end = max(found[0] - _AROUND, 0), min(found[1], found[0] + 200) + _AROUND
            yield name, f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"


def _leaves(data: Json, field: str) -> Iterator[tuple[str, object]]:
    """Each key and plain value, with the field that it is in."""
    if isinstance(data, dict) and (tag := tag_of(data)):
        yield from (
            _leaves(data[tag], field) if isinstance(data[tag], dict | list) else [(field, _readable(unpack(data)))]
        )
    elif isinstance(data, dict | list):
        for key, item in data.items() if isinstance(data, dict) else enumerate(data):
            if isinstance(key, str):
                yield field, key
            yield from _leaves(item, f"{field}.{key}" if field else str(key))
    elif data is not None:
        yield field, data


def _readable(value: object) -> object:
    """A text file is its text."""
    try:
        return value.decode() if isinstance(value, bytes) else value
    except UnicodeDecodeError:
        return value
