"""Checking what a caller asks to start, and making the new run's row and first events."""

from __future__ import annotations

import functools
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from corridor.errors import UsageError
from corridor.events import Event
from corridor.flows.call import CallFlow
from corridor.flows.flow import Flow
from corridor.kernel.budget import Budget, limits_of
from corridor.kernel.execution import Services
from corridor.kernel.history import CALL
from corridor.kernel.origin import first_events, history_of, inherit, is_outcome
from corridor.runtime.dispatcher import LocalDispatcher
from corridor.store.protocol import EventRow, RunRow
from corridor.store.reader import event_from, intact_events
from corridor.values.codec import codec_for
from corridor.values.context import encode_context
from corridor.values.labels import check_label
from corridor.values.packing import Json

_OF_ONE_RUN = ("by", "session", "write", "edited")


def new_run_id() -> str:
    return f"run_{uuid.uuid4().hex[:20]}"


@dataclass(frozen=True, slots=True)
class Start:
    row: RunRow
    data: dict[str, Json]  # of its `run.started`
    differs: Callable[[dict[str, Json]], str | None]  # from the `run.started` of a run that has this id already
    inherited: Sequence[Event] = ()
    tenant_given: bool = True

    def make_events(self) -> list[EventRow]:
        """With new salts, and so new hashes, each time."""
        return first_events(self.row, self.data, self.inherited)

    @classmethod
    def new(
        cls,
        services: Services,
        flow: Flow[Any, Any],
        input: Any,
        tenant: str,
        context: Any,
        id: str | None,
        budget: Budget | None,
        by: str | None,
        session: str | None = None,
    ) -> Start:
        data, vouched = flow.encode_input(input)[0], encode_context(context, services.context_type)
        started = {"flow": flow.name, "input": data, "context": vouched, "budget": limits_of(budget)}
        if by is not None:
            started["by"] = check_label(by, "starter's name")
        if session is not None:
            started["session"] = check_label(session, "session")
        names = [CALL + name for name in flow.tool.names] if isinstance(flow, CallFlow) else [flow.name]

        def differs(known: dict[str, Json]) -> str | None:
            if known.get("flow") not in names:
                return "flow"
            if not flow.input.same(known["input"], data):
                return "input"
            if known.get("session") != session:
                return "session"
            return None if codec_for(services.context_type or Any).same(known["context"], vouched) else "context"

        row = _row(tenant, id, flow.name, services.clock())
        return cls(row, started, differs)

    async def check_tenant(self, dispatcher: LocalDispatcher) -> None:
        if not self.tenant_given:
            await check_default_tenant(dispatcher, self.row.tenant)

    async def check_same(self, dispatcher: LocalDispatcher) -> None:
        """Attaching to a run that was started for something else would hand one caller another's result."""
        row = await dispatcher.find(self.row.tenant, self.row.id)
        for first in await dispatcher.store.events(row.number, 0, 1):
            if first.payload is None:
                raise UsageError(
                    f"run {row.id!r} has ended and its content was erased, so its id stays taken: use another",
                    code="erased",
                )
            if what := self.differs(event_from(row.id, first).data):
                raise UsageError(
                    f"run {row.id!r} exists already, with a different {what}: use another id", code="id_taken"
                )


async def check_default_tenant(dispatcher: LocalDispatcher, tenant: str) -> None:
    """Under a tenant that was left out by mistake, no business key would hold, and no event would arrive."""
    if dispatcher.has_default_tenant:
        return
    newest = functools.partial(dispatcher.store.runs, status=None, flow=None, before=None, limit=1)
    # In this order, so that the first run of the default tenant cannot slip in between.
    any_runs, own_runs = await newest(None), await newest(tenant)
    if any_runs and not own_runs:
        raise UsageError(
            f"every run in this store has a named tenant, and this one has none: pass tenant=. If the tenant "
            f"{tenant!r} is meant, name it",
            code="no_tenant",
        )
    dispatcher.has_default_tenant = bool(own_runs)


def _row(tenant: str, id: str | None, flow: str, now: float, parent: str | None = None) -> RunRow:
    run_id = new_run_id() if id is None else check_label(id, "run id")
    return RunRow(tenant, run_id, flow, now, now, parent)


async def fork_of(
    dispatcher: LocalDispatcher,
    parent: RunRow,
    at: int | None,
    changes: Mapping[str, Any],
    id: str | None,
    budget: Budget | None,
    writes: str,
    by: str | None,
) -> Start:
    if writes not in ("ask", "gates"):
        raise UsageError(f"writes= must be 'ask' or 'gates'; got {writes!r}")
    if not isinstance(changes, Mapping) or not all(isinstance(path, str) for path in changes):
        raise UsageError("changes= must be a dict from paths, such as '/lookup#0', to the results to put there")
    events = await intact_events(dispatcher.store, parent, "forked")
    if at is None:
        at = max((e.seq for e in events if e.path in changes and is_outcome(e)), default=1)
    if type(at) is not int or not 0 <= at <= len(events):
        raise UsageError(f"at= must be the number of one of the run's events, up to {len(events)}; got {at!r}")
    packed = {path: codec_for(type(value)).encode(value, f"the change at {path}")[0] for path, value in changes.items()}
    fork = {"parent": parent.id, "at": at, "writes": writes, "changes": packed}
    if starters := history_of(events[:1]).starters:
        fork["starters"] = starters
    inherited_start = {name: value for name, value in events[0].data.items() if name not in _OF_ONE_RUN}
    if by is not None:
        inherited_start["by"] = check_label(by, "starter's name")
    started = inherited_start | {"fork": fork, "budget": events[0].data["budget"] | limits_of(budget)}
    row = _row(parent.tenant, id, parent.flow, dispatcher.site.services.clock(), parent.id)
    if "" in packed:  # the run's own path stands for its input
        if at > 1:
            raise UsageError("all that the run recorded rests on its old input: to change that, fork at event 1")
        started["input"] = packed[""]
    inherited = inherit(events, max(at, 1), {path: value for path, value in packed.items() if path})
    return Start(row, started, lambda known: None if known.get("fork") == fork else "origin", inherited)
