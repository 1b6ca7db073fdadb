"""Replaying unfinished runs against new code, to find those that it would block.

A run is replayed from a copy of its journal, in memory, and its store is only read. Its clock stands still and its
inbox is not delivered, so it comes to rest where it waits. Whatever is not recorded is not run.
"""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any, NoReturn, cast

from corridor.app import App
from corridor.events import Event, name_in
from corridor.kernel.drive import drive
from corridor.kernel.execution import Execution, Services
from corridor.kernel.fibers import Fiber
from corridor.kernel.history import SCOPES, Record
from corridor.kernel.peers import Peers
from corridor.kernel.scope import Effect
from corridor.proof.check.findings import Replay
from corridor.store.chain import first_fault
from corridor.store.protocol import Appended, EventRow, RunRow, Store

PATIENCE = 60.0  # for code between effects that never comes back
_INERT = SCOPES | {"ask", "sleep", "now", "note"}  # these touch nothing but the journal


async def replays(app: App, store: Store) -> AsyncIterator[Replay]:
    for status in ("waiting", "running", "blocked"):
        before = None
        while page := await store.runs(None, status=status, flow=None, before=before, limit=200):
            before = page[-1].number
            for row in page:
                yield await _replay(app, row, await store.events(row.number))


async def _replay(app: App, row: RunRow, events: list[EventRow]) -> Replay:
    run = row.id, row.tenant, row.flow
    if fault := first_fault(row, events) or ("it was erased" if any(e.payload is None for e in events) else None):
        return Replay(*run, "blocked", f"its journal cannot be used: {fault}")
    rehearsal = _Rehearsal(app, row, events)
    alarm = asyncio.get_running_loop().call_later(PATIENCE, rehearsal.halt, "running", "its replay did not end")
    try:
        await drive(rehearsal, app.runtime.registry.program(row.flow))
    finally:
        alarm.cancel()
    status, reason = rehearsal.halted.result()
    if status == "blocked":
        return Replay(*run, "blocked", reason.partition(". Nothing was lost")[0])
    if status in ("failed", "gave_up") and row.status == "waiting":
        return Replay(*run, "blocked", f"it would end as {status}: {reason}")
    if status == "running" and rehearsal.unvisited():
        return Replay(*run, "unknown", reason)
    return Replay(*run, "resumes")


class _Rehearsal(Execution):
    """An execution that is its own observer, so that it sees each live effect before that starts."""

    def __init__(self, app: App, row: RunRow, events: list[EventRow]) -> None:
        at = events[-1].at / 1e6
        services = Services(lambda: at, app.runtime.services.deps, None, app.runtime.services.context_type)
        super().__init__(cast(Store, _Scratch(self)), row, events, services, [], Peers())
        self.observer = self
        self._pending = _unfinished(self.history.root)
        self._writes: dict[object, Effect] = {}

    def unvisited(self) -> bool:
        return bool(self._pending)

    def publish(self, rows: Sequence[EventRow]) -> None:
        """None of this happened, so nothing is logged."""

    def run(self) -> AbstractContextManager[None]:
        return contextlib.nullcontext()

    def decided(self, event: Event) -> None:
        pass

    def effect(self, effect: Effect) -> AbstractContextManager[None]:
        self._pending.discard(effect.path)
        if effect.kind == "write" and effect.record is not None:
            self._writes[asyncio.current_task()] = effect  # it compares itself with its record, and then rests
        elif effect.kind not in _INERT:
            self.stop(f"the {effect.kind} {name_in(effect.path)!r} is not recorded, and would have to run first")
        return contextlib.nullcontext()

    def stop(self, reason: str) -> NoReturn:
        self.halt("running", reason)
        raise asyncio.CancelledError

    async def wait_while_cut(self, fiber: Fiber, path: str) -> None:
        await self.rest()  # so no gate runs

    async def rest(self) -> NoReturn:
        effect = self._writes[asyncio.current_task()]
        while True:
            await self.wait(effect.scope.fiber, effect.path, None)


class _Scratch:
    """A store that keeps nothing. No write is attempted or reconciled before its row is read, and that never ends."""

    def __init__(self, rehearsal: _Rehearsal) -> None:
        self._rehearsal = rehearsal

    def append(self, run: RunRow, events: object, changes: object, done: Callable[[Appended], None]) -> None:
        asyncio.get_running_loop().call_soon(done, ())

    async def write(self, tenant: str, key: str) -> NoReturn:
        await self._rehearsal.rest()

    def __getattr__(self, name: str) -> Any:
        self._rehearsal.stop("it would have to use the store first")


def _unfinished(record: Record) -> set[str]:
    """The paths of the writes and waits that the code must reach again."""
    if record.outcome is not None or record.superseded:
        return set()
    own = {record.path} if record.kind in ("write", "ask", "sleep") else set()
    return own.union(*map(_unfinished, record.children))
