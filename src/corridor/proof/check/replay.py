"""Replaying unfinished runs against new code, to find those that it would block.

A run is replayed from a copy of its journal, in memory, and its store is only read. Its clock stands still and its
inbox is not delivered, so it comes to rest where it waits. Whatever is not recorded is not run.
"""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, NoReturn, cast

from corridor.app import App
from corridor.events import SAGA_UNDOING, Event, name_in
from corridor.kernel import sagas
from corridor.kernel.drive import drive
from corridor.kernel.execution import Execution, Services
from corridor.kernel.fibers import Fiber
from corridor.kernel.history import SCOPES, History, Record
from corridor.kernel.peers import Peers
from corridor.kernel.scope import Effect
from corridor.proof.check.findings import Replay
from corridor.store.chain import first_fault
from corridor.store.protocol import Appended, EventRow, RunRow, Store
from corridor.tools.declared import Declared

PATIENCE = 60.0  # for code between effects that never comes back
_INERT = SCOPES | {"ask", "sleep", "now", "note", "patch"}  # these touch nothing but the journal
_RESTING = ("write", "read", "receive")  # one that has begun compares itself with its record, and then rests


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
    patches: dict[str, bool] = {}
    for event in rehearsal.history.patches:
        name = event.name.removeprefix("patch:")
        patches[name] = patches.get(name, True) and event.data["value"]
    return replace(_verdict(row, rehearsal), patches=patches)


def _verdict(row: RunRow, rehearsal: _Rehearsal) -> Replay:
    run = row.id, row.tenant, row.flow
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
        real = app.runtime.services
        services = Services(lambda: at, real.deps, None, real.context_type, stand_in=self._without_body)
        services.undo_sagas, services.tools = real.undo_sagas, real.tools
        super().__init__(cast(Store, _Scratch(self)), row, events, services, [], Peers())
        self.observer = self
        self._pending = _awaited(self.history)
        self._resting: dict[object, Effect] = {}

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
        self._resting.pop(asyncio.current_task(), None)
        if effect.kind in _RESTING and effect.record is not None:
            self._resting[asyncio.current_task()] = effect
        elif effect.kind not in _INERT:
            self.stop(f"the {effect.kind} {name_in(effect.path)!r} is not recorded, and would have to run first")
        return contextlib.nullcontext()

    def stop(self, reason: str) -> NoReturn:
        self.halt("running", reason)
        raise asyncio.CancelledError

    async def wait_while_cut(self, fiber: Fiber, path: str) -> None:
        await self.rest()  # so no gate runs

    async def linger(self, fiber: Fiber, path: str, seconds: float) -> None:
        await self.wait(fiber, path, None)  # the clock stands still, so no wait is short

    def _without_body(self, original: Any) -> Any:
        """A read that waits for a person, its rate or a `RetryAfter` must not go on to its gates or its code."""
        if not isinstance(original, Declared) or original.write:
            return original
        return replace(
            original, function=self.rest, takes_call=False, secrets=(), read=None, rate=None, timeout=PATIENCE * 2
        )

    async def rest(self, /, *args: object, **kwargs: object) -> NoReturn:
        effect = self._resting.get(asyncio.current_task())
        if effect is None:
            self.stop("it would have to use the store first")
        while True:
            await self.wait(effect.scope.fiber, effect.path, None)


class _Scratch:
    """A store that keeps nothing. No write is attempted or reconciled before its row is read, and that never ends."""

    def __init__(self, rehearsal: _Rehearsal) -> None:
        self._rehearsal = rehearsal
        self.sql = self
        self.read = self.transact = rehearsal.rest

    def append(self, run: RunRow, events: object, changes: object, done: Callable[[Appended], None]) -> None:
        asyncio.get_running_loop().call_soon(done, ())

    async def write(self, tenant: str, key: str) -> NoReturn:
        await self._rehearsal.rest()

    def __getattr__(self, name: str) -> Any:
        self._rehearsal.stop("it would have to use the store first")


def _awaited(history: History) -> set[str]:
    """The paths of the writes and waits that the run must reach again. Code that is being undone reaches none."""
    undos = (undo for saga in history.sagas for write in sagas.writes_of(saga) for undo in write.children)
    code = set() if history.held_ending else _unfinished(history.root)
    return code.union(*map(_unfinished, undos))


def _unfinished(record: Record) -> set[str]:
    if record.outcome is not None or record.superseded or record.marked(SAGA_UNDOING):
        return set()
    own = {record.path} if record.kind in (*_RESTING, "ask", "sleep") else set()
    return own.union(*map(_unfinished, record.children))
