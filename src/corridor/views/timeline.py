"""Time travel: a run's checkpoints, the state at each, forks with changes, and the differences between two runs."""

from __future__ import annotations

import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from corridor.errors import UsageError
from corridor.events import RECEIVE_STARTED, RUN_ENDS, UNDO_DONE, Event, kind_of, name_in
from corridor.flows.flow import reach
from corridor.kernel.budget import Budget
from corridor.kernel.history import Record
from corridor.kernel.origin import CHANGEABLE, history_of, is_outcome
from corridor.runtime.results import Result
from corridor.shapes.graph.engine import Graph
from corridor.shapes.graph.state import DEFAULTS, GATE, GOTO, Replace
from corridor.store.protocol import RunRow
from corridor.store.reader import intact_events
from corridor.tools.declare import Tool
from corridor.values.codec import Codec, codec_for
from corridor.values.entered import check_typed
from corridor.values.packing import as_json, unpack
from corridor.views import slips
from corridor.views.graph_states import Flows, state_of

if TYPE_CHECKING:
    from corridor.app import App


_BOOKKEEPING = ("note", "spawn", "next", "group")


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """A moment to look at, or to fork from: the start, the end of an effect, or the end of the run.

    `kind` is "start", "node", "end", or an effect's kind, such as "read". `value` is the input, the node's update,
    the output or the effect's result, as plain data. `inherited` and `changed` mark what a fork took from its parent.
    """

    at: int
    time: float
    kind: str
    name: str
    path: str
    value: Any = None
    args: Any = None
    error: str | None = None
    changeable: bool = False
    inherited: bool = False
    changed: bool = False


@dataclass(frozen=True, slots=True)
class Diff:
    """Where two runs differ, as pairs of the first run's side and the second's. None: that run has no such effect."""

    checkpoints: list[tuple[Checkpoint | None, Checkpoint | None]]
    state: dict[str, tuple[Any, Any]]  # the fields of their latest states

    def __bool__(self) -> bool:
        return bool(self.checkpoints or self.state)


class Timeline:
    """A run's past, as of when it was loaded. Without the run's flow in the app, it lists checkpoints but no state."""

    def __init__(self, app: App, run: RunRow, events: Sequence[Event]) -> None:
        self.id, self.tenant, self.parent = run.id, run.tenant, run.parent
        self._app = app
        self._events = events
        self._name = run.flow
        self._flow = app.runtime.registry.flows.get(run.flow)
        self._flows = Flows(self._flow)
        self.checkpoints = self._list_checkpoints()

    @classmethod
    async def of(cls, app: App, id: str, *, tenant: str | None = None) -> Timeline:
        """Load a run's timeline: `await Timeline.of(app, id)`."""
        run = await app.runtime.find(id, tenant)
        return cls(app, run, await intact_events(app.runtime.store, run, "read back"))

    def checkpoint(self, at: int | str) -> Checkpoint:
        """The last checkpoint up to the event numbered `at`; or the last with that path or name."""
        if isinstance(at, str):
            for point in reversed(self.checkpoints):
                if at in (point.path or point.kind, point.name if point.path else None):
                    return point
            names = list(dict.fromkeys(point.name if point.path else point.kind for point in self.checkpoints))
            raise UsageError(f"run {self.id!r} has no checkpoint {at!r}: give a number, a path or one of {names[:30]}")
        if type(at) is not int or not 0 <= at <= len(self._events):
            raise UsageError(f"run {self.id!r} has the events 1 to {len(self._events)}; got {at!r}")
        return self.checkpoints[bisect.bisect(self.checkpoints, max(at, 1), key=lambda point: point.at) - 1]

    def state_at(self, at: int | str) -> Any:
        """The state of the innermost graph or state machine at a checkpoint, as its branch saw it; else None."""
        point = self.checkpoint(at)
        if point.kind == "start":  # what factories filled in belongs to the start, but is recorded just after it
            point = next((second for second in self.checkpoints[1:2] if second.name == DEFAULTS), point)
        history = history_of(self._events[: point.at])
        record: Record | None = history.records[point.path]
        while record is not None:
            if found := self._flows.graph_over(record):
                return state_of(*found, record)
            record = record.parent
        return state_of(self._flow, history.root, None) if isinstance(self._flow, Graph) else None

    async def fork(
        self,
        at: int | str | None = None,
        *,
        state: Mapping[str, Any] | None = None,
        changes: Mapping[int | str, Any] | None = None,
        new_id: str | None = None,
        budget: Budget | None = None,
        writes: Literal["ask", "gates"] = "ask",
        by: str | None = None,
    ) -> Result[Any]:
        """Run a copy from a checkpoint: by default from the last change, or else from the start.

        `state` sets fields there, without their reducers. `changes` gives other results for checkpoints up to there;
        that of "start" is the input. Both are checked against their types before the fork exists. `by` is who
        forks it.
        """
        self._app.runtime.registry.flow(self._name)
        points = [(self.checkpoint(where), value) for where, value in (changes or {}).items()]
        last = max((point.at for point, _ in points), default=1)
        origin = self.checkpoint(last if at is None else at)
        if last > origin.at:
            raise UsageError(f"the change at checkpoint {last} comes after the fork, at {origin.at}: fork at {last}")
        if stale := [point for point, _ in points if self._is_retried(point, origin.at)]:
            raise UsageError(f"{stale[0].path} was tried again after checkpoint {stale[0].at}: fork at that one")
        if points:
            self._check_gates_will_see(min(point.at for point, _ in points), origin.at)
        values = {point.path: self._checked(point, value) for point, value in points}
        if state is not None:
            values[origin.path] = self._checked(origin, self._with_state(origin, state, values))
        return await self._app.fork(
            self.id,
            tenant=self.tenant,
            at=origin.at,
            changes=values,
            new_id=new_id,
            budget=budget,
            writes=writes,
            by=by,
        )

    def diff(self, other: Timeline) -> Diff:
        """Effects are matched by path. Times, costs and ids are no difference."""
        ours, theirs = ({(p.path or p.kind): p for p in line.checkpoints} for line in (self, other))
        keys = sorted(dict.fromkeys([*ours, *theirs]), key=lambda key: key == "end")
        pairs = [(ours.get(key), theirs.get(key)) for key in keys]
        before, after = map(Timeline._latest_fields, (self, other))
        fields = {name: (before.get(name), after.get(name)) for name in before | after}
        return Diff(
            [(a, b) for a, b in pairs if _substance(a) != _substance(b)],
            {name: pair for name, pair in fields.items() if as_json(pair[0]) != as_json(pair[1])},
        )

    def _latest_fields(self) -> dict[str, Any]:
        """The fields of its graph's latest state. A run that is no graph has none."""
        if not isinstance(self._flow, Graph):
            return {}
        state = state_of(self._flow, history_of(self._events).root, None)
        return {name: getattr(state, name) for name in self._flow.state.fields}

    def _list_checkpoints(self) -> list[Checkpoint]:
        first, last = self._events[0], self._events[-1]
        changed = "" in first.data.get("fork", {}).get("changes", ())
        input = unpack(first.data["input"])
        points = [Checkpoint(1, first.at, "start", self._name, "", input, changeable=True, changed=changed)]
        records = history_of(self._events).records
        for event in filter(is_outcome, self._events):
            kind, data = kind_of(event), event.data
            if kind in _BOOKKEEPING:
                continue
            is_node = event.path in records and self._flows.graph_over(records[event.path])
            point = Checkpoint(
                event.seq,
                event.at,
                "node" if is_node else kind,
                event.name,
                event.path,
                _reply(data) if kind == "model" else unpack(data.get("value")),
                unpack(data.get("args")),
                data["error"]["reason"] if "error" in data else None,
                kind in CHANGEABLE and event.name != GATE,
                "inherited" in data,
                "changed" in data,
            )
            points.append(_with_subject(point, event, records.get(event.path)))
        if last.type in RUN_ENDS:
            output, reason = unpack(last.data.get("output")), last.data["reason"] or None
            points.append(Checkpoint(last.seq, last.at, "end", last.type.partition(".")[2], "", output, error=reason))
        return points

    def _is_retried(self, point: Checkpoint, until: int) -> bool:
        return any(event.path == point.path and is_outcome(event) for event in self._events[point.at : until])

    def _check_gates_will_see(self, changed: int, until: int) -> None:
        """A stage that is still to finish must not run on a changed state with the verdict that the old one got."""
        for record in history_of(self._events[:until]).records.values():
            verdict = record.outcome if name_in(record.path) == GATE else None
            if verdict and verdict.seq > changed and record.parent and record.parent.outcome is None:
                raise UsageError(f"the gate at {record.path} judged the state before this change: fork at {changed}")

    def _record(self, point: Checkpoint) -> Record:
        return history_of(self._events[: point.at]).records[point.path]

    def _with_state(self, point: Checkpoint, fields: Mapping[str, Any], changes: Mapping[str, Any]) -> Any:
        """The result at `point`, altered so that the state after it has `fields`."""
        found = self._flows.graph_over(self._record(point)) if point.error is None else None
        graph = found[0] if found else self._flow if point.kind == "start" else None
        if not isinstance(graph, Graph):
            near = [p.at for p in self.checkpoints if p.kind == "node" and p.error is None]
            near.sort(key=lambda at: abs(at - point.at))
            fix = f"fork at a node that succeeded, such as {near[0]}" if near else "change a recorded result instead"
            raise UsageError(f"there is no state to change at checkpoint {point.at}: {fix}")
        for name in fields:
            graph.state.check_field(name, "the change of state")
        replacing = {f"={name}": value for name, value in fields.items()}
        slips.check_update(graph, replacing, "the change of state", as_json(self.state_at(point.at)))
        recorded = changes.get(point.path, point.value)
        if point.kind == "start":
            return graph.input_for(graph.input.check(recorded, "the input", strict=False), fields)
        kept = {key: value for key, value in recorded.items() if key.removeprefix("=") not in fields}
        return kept | {name: Replace(value) for name, value in fields.items()}

    def _checked(self, point: Checkpoint, value: Any) -> Any:
        """`value` as plain data, if the code that will read it back would accept it."""
        if not point.changeable:
            raise UsageError(f"the {point.kind} at checkpoint {point.at} is a fact: fork from before it instead")
        record, label = self._record(point), f"the change at checkpoint {point.at}"
        if point.kind == "start" and self._flow and not isinstance(self._flow, Graph):
            slips.check_input(self._flow, value, point.value)
            return unpack(self._flow.encode_input(value)[0])
        if found := self._flows.graph_over(record):
            slips.check_update(found[0], value if isinstance(value, Mapping) else {}, label, point.value)
            return self._checked_update(*found, record, value, label)
        codec = self._codec_for(record) or codec_for(type(value))
        check_typed(value, codec, label, point.value)
        if not codec.has_validators:
            value = codec.check(value, label, strict=False)
        return unpack(codec.encode(value, label)[0])

    def _checked_update(self, graph: Graph[Any, Any], over: Record, node: Record, value: Any, label: str) -> Any:
        if not isinstance(value, Mapping):
            raise UsageError(f"{label} is a node's update, so it must be a dict of fields")
        codec, runner = codec_for(graph.state.update_type), graph.runners[name_in(node.path)]
        recorded = node.outcome.data.get("value", {}) if node.outcome else {}
        kept = {key: item for key, item in recorded.items() if key in value and unpack(item) == value[key]}
        value = {key: item for key, item in value.items() if key not in kept}  # only the changes are converted
        named = {key.removeprefix("="): Replace(item) for key, item in value.items() if str(key).startswith("=")}
        update = graph.state.update_from(named, None, label)
        update |= graph.state.update_from({k: v for k, v in value.items() if not str(k).startswith("=")}, None, label)
        data, update = codec.store(codec.decode(kept, label) | codec.check(update, label, strict=False), label)
        if runner.choices or GOTO in update:
            runner.chosen(update)
        node.outcome = None  # this history is ours alone, and without its outcome the node gives its input
        graph.state.apply(state_of(graph, over, node), update)
        return unpack(data)

    def _codec_for(self, record: Record) -> Codec[Any] | None:
        if flow := self._flows.of(record):
            return flow.output if record.path else flow.input
        around = self._flows.around(record) if record.kind == "read" else None
        for part in reach([around]) if around else ():
            if isinstance(part, Tool) and part.name == name_in(record.path):
                return part.result
        return None


def _with_subject(point: Checkpoint, outcome: Event, record: Record | None) -> Checkpoint:
    """What an undo or an outside event is about is in its first event, and not in its outcome."""
    if record and (received := RECEIVE_STARTED.of(record.first)):
        return replace(point, args={"key": received["key"]})
    if record and (ended := UNDO_DONE.of(outcome)):
        write = name_in(point.path.rpartition("/")[0])
        problem = None if ended["undone"] else f"{write} still stands: {ended['reason']}"
        return replace(point, name=f"undo {write}", value={"undone": ended["undone"]}, error=problem)
    return point


def _reply(data: Mapping[str, Any]) -> Any:
    calls = [{"name": call["name"], "args": unpack(call.get("args"))} for call in data.get("calls", ())]
    return {"text": data.get("text", ""), "calls": calls} if calls else data.get("text")


def _substance(point: Checkpoint | None) -> object:
    return point and (point.name, as_json(point.value), as_json(point.args), point.error)
