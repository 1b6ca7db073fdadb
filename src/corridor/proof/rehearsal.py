"""Replaying a run from a copy of its journal, in memory, so that nothing happens.

Its clock stands still and its inbox is not delivered, so it comes to rest where it waits. Whatever is not recorded is
not run.
"""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, NoReturn, cast

from corridor.events import SAGA_UNDOING, Event, name_in
from corridor.kernel import sagas
from corridor.kernel.drive import drive
from corridor.kernel.execution import Execution, Services
from corridor.kernel.fibers import Fiber
from corridor.kernel.history import SCOPES, History, Record
from corridor.kernel.peers import Peers
from corridor.kernel.scope import Effect
from corridor.runtime.runtime import Runtime
from corridor.store.protocol import Appended, EventRow, RunRow, Store, WriteRow
from corridor.tools.declared import Declared

PATIENCE = 60.0  # for code between effects that never comes back
_INERT = SCOPES | {"ask", "sleep", "now", "note", "patch"}  # these touch nothing but the journal
_RESTING = ("write", "read", "receive")  # one that has begun compares itself with its record, and then rests


class Rehearsal(Execution):
    """An execution that is its own observer, so that it sees each live effect before that starts."""

    def __init__(self, runtime: Runtime, row: RunRow, events: list[EventRow]) -> None:
        self._now = events[-1].at / 1e6
        self._program = runtime.registry.program(row.flow)
        real = runtime.services
        services = Services(lambda: self._now, real.deps, None, real.context_type, stand_in=self._without_body)
        services.undo_sagas, services.tools = real.undo_sagas, real.tools
        super().__init__(cast(Store, Scratch(self)), row, events, services, [], Peers())
        self.observer = self
        self._pending = _awaited(self.history)
        self._resting: dict[object, Effect] = {}

    async def play(self) -> None:
        alarm = asyncio.get_running_loop().call_later(PATIENCE, self.halt, "running", "its replay did not end")
        try:
            await drive(self, self._program)
        finally:
            alarm.cancel()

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


class Scratch:
    """A store that keeps nothing. No write is attempted or reconciled before its row is read, and that never ends."""

    def __init__(self, rehearsal: Rehearsal) -> None:
        self._rehearsal = rehearsal
        self.sql: object = self
        self.read = self.transact = rehearsal.rest

    def append(self, run: RunRow, events: object, changes: object, done: Callable[[Appended], None]) -> None:
        asyncio.get_running_loop().call_soon(done, ())

    def hurry(self, run: RunRow) -> None:
        """There is no commit to hurry."""

    async def write(self, tenant: str, key: str) -> WriteRow | None:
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
