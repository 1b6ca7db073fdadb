"""Where the amounts are in a run's checkpoints and states, for `history`, `diff` and `fork`."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any

from corridor.app import App
from corridor.errors import UsageError
from corridor.events import REQUEST_OPENED, Event
from corridor.kernel.history import Record
from corridor.kernel.origin import history_of
from corridor.shapes.graph.engine import Graph
from corridor.values.money import Amounts, Unit, units_from
from corridor.values.packing import as_json
from corridor.views.amounts import AppAmounts, amounts_in, units_of_fields
from corridor.views.graph_states import Flows, state_of
from corridor.views.timeline import Checkpoint, Timeline


class Units:
    """The journal has the units of arguments and requests. The others come from the app's types."""

    def __init__(self, app: App, flow: str, events: Sequence[Event]) -> None:
        self._name, self._flow = flow, app.runtime.registry.flows.get(flow)
        self._flows, self._amounts = Flows(self._flow), AppAmounts(app.runtime.registry)
        self._history = history_of(events)
        self._recorded = {event.seq: found for event in events if (found := units_from(event.data))}
        self.are_recorded = bool(self._recorded)

    @classmethod
    async def of(cls, app: App, timeline: Timeline) -> Units:
        events = [event async for event in app.events(timeline.id, tenant=timeline.tenant)]
        return cls(app, timeline.checkpoints[0].name, events)

    def of_args(self, point: Checkpoint) -> dict[str, Unit]:
        return self._recorded.get(point.at, {})

    def of_value(self, point: Checkpoint, value: Any) -> dict[str, Unit]:
        """In a checkpoint's value, or in one that is to replace it. It is taken to be the field `value`."""
        record, data = self._history.records.get(point.path), {"value": as_json(value)}
        if record and (found := self._flows.graph_over(record)):
            return _of_update(*found, record, data["value"])
        if record and point.kind == "ask":
            return _of_decision(record, data)
        if point.kind == "start":
            return self._amounts.of_input("flow", self._name).units(data)
        kind, name = ("flow", self._name) if point.kind == "end" else (point.kind, point.name)
        return self._amounts.of_output(kind, name).units(data)

    def of_latest_state(self) -> dict[str, Unit]:
        flow = self._flow
        return units_in_state(state_of(flow, self._history.root, None), {}) if isinstance(flow, Graph) else {}


def units_in_state(state: Any, changes: Mapping[str, Any]) -> dict[str, Unit]:
    """By their paths within it, once it has these changes."""
    return {} if state is None else units_of_fields(amounts_in(type(state)), {**as_json(state), **changes})


def _of_update(graph: Graph[Any, Any], over: Record, node: Record, update: Any) -> dict[str, Unit]:
    """A key that starts with `=` replaces its field. An amount's currency may be in the state and not in the update."""
    if not isinstance(update, dict):
        return {}
    amounts, state = amounts_in(graph.state.kind), {}
    fields = {key.removeprefix("="): value for key, value in update.items()}
    if any(money.currency_from and place[1] in fields for place, money in amounts.places.items()):
        with contextlib.suppress(UsageError):  # the code has changed since, and the update is still worth seeing
            state = as_json(state_of(graph, over, node))
    units = units_of_fields(amounts, state | fields)
    return {f"value.{mark}{path}": unit for path, unit in units.items() for mark in ("", "=")}


def _of_decision(record: Record, data: dict[str, Any]) -> dict[str, Unit]:
    """In the answer to a question, or in the subject of a review."""
    units: dict[str, Unit] = {}
    for mark in record.marks:
        if mark.type == REQUEST_OPENED:
            units = Amounts.in_schema(mark.data.get("schema") or {}).units(data)
        prefix = "value." if isinstance(data["value"], dict) else ""
        units |= {prefix + path: unit for path, unit in units_from(mark.data).items()}
    return units
