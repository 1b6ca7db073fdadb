"""A run as it stood at a moment of its journal, for the `Call` that a gate would have had then."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NoReturn, cast

from corridor import events
from corridor.errors import UsageError
from corridor.events import Event
from corridor.kernel.choices import is_within
from corridor.kernel.execution import Execution, Services
from corridor.kernel.nesting import open_scope
from corridor.kernel.peers import Peers
from corridor.kernel.run import Run
from corridor.memory.tables import memory_sql
from corridor.runtime.runtime import Runtime
from corridor.store.protocol import RunRow, Store
from corridor.store.sessions import SessionTable
from corridor.tools.call import Call
from corridor.tools.declared import Declared
from corridor.tools.earlier import Past, carry_in
from corridor.tools.key_forms import business_key
from corridor.tools.keys import own_key
from corridor.tools.sessions import Known
from corridor.values.packing import Json, loads


class _NoStore:
    """What a rewound run has for a store, so that no gate can change the real one through its `Call`."""

    def __getattr__(self, name: str) -> NoReturn:
        raise UsageError("a gate cannot use the run's store in a backtest")


class Rewinder:
    def __init__(self, runtime: Runtime) -> None:
        self._store = runtime.store
        self._services = Services(deps=runtime.services.deps, context_type=runtime.services.context_type)
        self._peers = Peers()

    async def open(self, run: RunRow, journal: Sequence[Event]) -> Rewound:
        first = await self._store.events(run.number, 0, 1)
        execution = Execution(cast(Store, _NoStore()), run, first, replace(self._services), [], self._peers)
        return Rewound(self._store, execution, journal)


class Rewound:
    """It starts at the run's first event, and only moves forward."""

    def __init__(self, store: Store, execution: Execution, journal: Sequence[Event]) -> None:
        self._store = store
        self._execution = execution
        self._journal = journal
        self._applied = 1
        self._run = Run(open_scope(execution, "", execution.root, None, {})[0])

    async def call_at(self, gates: Event, tool: Declared[Any], args: dict[str, Json]) -> Call:
        row, history = self._execution.row, self._execution.history
        for event in self._journal[self._applied : gates.seq - 1]:
            history.apply(event)
            if (before := _turns_before(event)) is not None:
                carry_in(self._run, await self._earlier_turns(event.path, before))
        self._applied = gates.seq - 1
        started = history.root.first.data
        if "session" in started:
            known = Known(gates.at)
            await known.catch_up(SessionTable(self._store.sql, row.tenant, started["session"]), started, gates.at)
            Past.of(self._run).carried = known.carried
        record = history.records[gates.path]
        if tool.key_form and "repeats" not in record.first.data:
            key = business_key(row.tenant, tool.key_form, args)
        else:
            key = own_key(row, record)
        return Call(self._run, key, {}, gates.path)

    async def _earlier_turns(self, path: str, before: int) -> list[Json]:
        """The calls and answers in them. A fork has no turn of its own, and sees what its parent saw."""
        sql = memory_sql(self._store)
        run: RunRow | None = self._execution.row
        while run and run.parent:
            run = await self._store.run(run.tenant, run.parent)
        if run is None:
            return []
        query = "SELECT calls FROM entity_turns WHERE thread = ? AND number < ? AND calls IS NOT NULL ORDER BY number"
        own = "SELECT thread, scope FROM entity_turns WHERE run = ? ORDER BY length(scope) DESC"
        for thread, scope in await sql.read(own, (run.number,)):
            if is_within(path, scope):
                return [call for (calls,) in await sql.read(query, (thread, before)) for call in loads(bytes(calls))]
        return []


def _turns_before(event: Event) -> int | None:
    """If this is the step in which a conversation read its history, the number of the first turn that it left out."""
    step = events.STEP_DONE.of(event)
    if step is None or event.name != "history":
        return None
    reading = step.get("value")
    if isinstance(reading, dict) and {"before", "keep_after"} <= reading.keys():
        return int(reading["before"])
    return None
