"""The first events of a run: a new one's, or a fork's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from corridor.errors import UsageError
from corridor.kernel.chain import genesis, link
from corridor.kernel.history import History, Record
from corridor.kernel.journal import Event
from corridor.kernel.plain import Json, dumps
from corridor.store.protocol import EventRow, RunRow

_INHERITED_MARKS = ("flow.started", "scope.started", "group.started", "group.cut", "write.started")


def first_events(run: RunRow, started: dict[str, Json], inherited: Sequence[Event] = ()) -> list[EventRow]:
    at = int(run.created_at * 1e6)
    rows = [link(genesis(run.tenant, run.id), 1, at, "run.started", "", dumps(started))]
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

    It takes no request, approval or intent, so whatever was unfinished starts afresh. `changes` gives other results
    for finished effects, by path.
    """
    history = history_of(events[:at])
    for path in changes:
        record = history.records.get(path)
        if record is None or record.outcome is None or record.kind not in ("step", "read", "scope", "flow", "model"):
            raise UsageError(
                f"{path!r} is not a step, read, model call, scope or flow that had finished by event {at}, "
                "so its result cannot be changed. A write's result is a fact"
            )
    kept: list[Event] = []
    for record in history.root.walk():
        if record is history.root or record.superseded:
            continue
        if record.kind != "write" or record.outcome:
            kept += [mark for mark in record.marks if mark.type in _INHERITED_MARKS]
        if record.outcome:
            kept.append(_outcome(record, record.outcome, changes))
    return sorted(kept, key=lambda event: event.seq)


def _outcome(record: Record, outcome: Event, changes: Mapping[str, Json]) -> Event:
    data, type = outcome.data | {"inherited": True}, outcome.type
    if record.path in changes:
        type = f"{record.kind}.done"
        data = {key: value for key, value in data.items() if key not in ("error", "calls", "native", "stop")}
        data |= {"text" if record.kind == "model" else "value": changes[record.path], "changed": True}
        if record.kind == "model":
            data = {"model": "", "spend": [0, 0, 0, 0.0, False]} | data
    return Event(outcome.run_id, outcome.seq, outcome.at, type, outcome.path, data)
