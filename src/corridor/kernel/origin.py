"""The first events of a run: a new one's, or a fork's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from corridor.errors import UsageError
from corridor.events import (
    FLOW_STARTED,
    GROUP_CUT,
    GROUP_STARTED,
    OUTCOMES,
    RUN_RESUMED,
    RUN_STARTED,
    SAGA_ENDED,
    SAGA_UNDOING,
    SCOPE_RETRIED,
    SCOPE_STARTED,
    UNDO_STARTED,
    WRITE_STARTED,
    Event,
)
from corridor.kernel.history import History
from corridor.store.chain import genesis, link
from corridor.store.protocol import EventRow, RunRow
from corridor.values.packing import Json, dumps

CHANGEABLE = ("step", "read", "scope", "flow", "model")
_INHERITED_MARKS = (FLOW_STARTED, UNDO_STARTED, SCOPE_STARTED, SCOPE_RETRIED, GROUP_STARTED, GROUP_CUT)


def first_events(run: RunRow, started: dict[str, Json], inherited: Sequence[Event] = ()) -> list[EventRow]:
    at = int(run.created_at * 1e6)
    rows = [link(genesis(run.tenant, run.id), 1, at, RUN_STARTED, "", dumps(started))]
    for event in inherited:
        rows.append(link(rows[-1].hash, len(rows) + 1, at, event.type, event.path, dumps(event.data)))
    return rows


def history_of(events: Sequence[Event]) -> History:
    history = History(events[0])
    for event in events[1:]:
        history.apply(event)
    return history


def inherit(events: Sequence[Event], at: int, changes: Mapping[str, Json]) -> list[Event]:
    """What a fork takes from its parent's first `at` events: finished effects, and the scopes around them.

    It takes no request, approval or intent, so whatever was unfinished starts afresh. It does take failures and the
    retries that reopened them, since later effects owe their paths to those. `changes` gives other results for
    finished effects, by path.
    """
    history = history_of(events[:at])
    _refuse_undone(events, at)
    changed = {_changeable(history, path, at).seq: value for path, value in changes.items()}
    last_outcome = {event.path: event.seq for event in events[:at] if is_outcome(event)}
    kept: list[Event] = []
    for event in events[1:at]:
        if event.seq in changed:
            kept.append(_changed(event, changed[event.seq]))
        elif is_outcome(event):
            kept.append(replace(event, data=event.data | {"inherited": True}))
        elif event.type in _INHERITED_MARKS or (
            event.type == WRITE_STARTED and event.seq < last_outcome.get(event.path, 0)
        ):
            kept.append(event)
        elif event.type == RUN_RESUMED and event.data.get("reopen"):
            kept.append(replace(event, data={"reopen": event.data["reopen"]}))
    return kept


def _refuse_undone(events: Sequence[Event], at: int) -> None:
    """A fork from inside a saga that has been undone would go on as if those writes stood."""
    if not any(event.type == SAGA_UNDOING for event in events):
        return
    for saga in history_of(events).sagas:
        is_past = saga.path and any(ended.seq < at for ended in saga.marked(SAGA_ENDED))
        made = [write.outcome.seq for write in saga.walk() if write.kind == "write" and write.outcome]
        if saga.marked(SAGA_UNDOING) and not is_past and min(made, default=at + 1) <= at:
            raise UsageError(f"the write at event {min(made)} was in a saga that has been undone: fork before that")


def is_outcome(event: Event) -> bool:
    return bool(event.path) and event.type in OUTCOMES


def _changeable(history: History, path: str, at: int) -> Event:
    """The outcome at `path`, if a fork from event `at` would act on another."""
    record = history.records.get(path)
    if record is None or record.outcome is None or record.kind not in CHANGEABLE:
        raise UsageError(
            f"{path!r} is not a step, read, model call, scope or flow that had finished by event {at}, "
            "so its result cannot be changed. A write's result is a fact"
        )
    fix = f"fork at event {record.outcome.seq}"
    above = record.parent
    while above is not None:
        if above.outcome and above.kind != "group":
            raise UsageError(f"a change at {path} would do nothing, as {above.path} had finished by event {at}: {fix}")
        above = above.parent
    for other in history.records.values():
        if other.kind == "ask" and other.outcome and other.outcome.seq > record.outcome.seq:
            raise UsageError(f"a person's decision at {other.path} rests on the old result of {path}: {fix}")
    return record.outcome


def _changed(outcome: Event, value: Json) -> Event:
    kind = outcome.type.partition(".")[0]
    data = {key: item for key, item in outcome.data.items() if key not in ("error", "calls", "native", "stop")}
    if kind == "model":
        if not isinstance(value, str):
            raise UsageError(f"the change at {outcome.path} stands for a model's reply, so it must be text")
        data = {"model": "", "spend": [0, 0, 0, 0.0, False]} | data
    data |= {"text" if kind == "model" else "value": value, "inherited": True, "changed": True}
    return replace(outcome, type=f"{kind}.done", data=data)
