"""Trying a person's edit or answer on a copy of its run, so that they hear of a refusal while they can still act.

The run's own code judges it, so every type, validator, gate and check has its say. Nothing is sent or stored.
"""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, cast

from corridor import events
from corridor.errors import CorridorError, Denied, InvalidValue
from corridor.events import Event, name_in
from corridor.kernel.fibers import Fiber
from corridor.kernel.scope import Effect
from corridor.proof.rehearsal import Rehearsal, Scratch
from corridor.runtime.runtime import Runtime
from corridor.store.chain import first_fault
from corridor.store.protocol import Change, EventRow, RequestRow, RunRow, Sql, Store, WriteRow
from corridor.tools.declared import Declared
from corridor.values.packing import Json, loads

_ID = "a trial"


async def try_out(runtime: Runtime, run: RunRow, request: RequestRow, decision: dict[str, Json]) -> None:
    """Raises `InvalidValue` or `Denied`. Where this process cannot replay the run, the run judges it later."""
    journal = await runtime.store.events(run.number)
    if first_fault(run, journal) or any(event.payload is None for event in journal):
        return
    trial = _Trial(runtime, run, journal, request)
    if trial.decide(request, decision):
        await trial.play()
    if trial.refusal:
        raise trial.refusal


class _Trial(Rehearsal):
    """It goes on past one request, until the decision has been judged."""

    def __init__(self, runtime: Runtime, row: RunRow, journal: list[EventRow], request: RequestRow) -> None:
        super().__init__(runtime, row, journal)
        self.refusal: CorridorError | None = None
        self.store = cast(Store, _ReadOnly(self, runtime.store))
        self.services.key_forms, self.services.renames = set(runtime.services.key_forms), runtime.services.renames
        self._real_clock = runtime.now
        self._path = request.path
        self._task: object = None
        self._checks = ""  # the name of the steps in which the checks that asked speak again

    @property
    def is_judging(self) -> bool:
        return asyncio.current_task() is self._task

    def decide(self, request: RequestRow, decision: dict[str, Json]) -> bool:
        """As if this person's were the only approval needed, and came after any other's edit."""
        record = self.history.records.get(self._path)
        asked = [mark for mark in record.marked(events.REQUEST_OPENED) if "topic" in mark.data] if record else []
        if not asked:
            return False
        opened = {name: value for name, value in asked[-1].data.items() if name != "needs"}
        decided = decision | {"id": _ID, "bound_to": opened["bound_to"]}
        if "args" in decision:
            decided["args"] = loads(request.votes or b"{}").get("edit", {}).get("args", {}) | decision["args"]
        self.note(events.REQUEST_OPENED, self._path, opened | {"id": _ID})
        self.note(events.REQUEST_DECIDED, self._path, decided)
        return True

    def effect(self, effect: Effect) -> AbstractContextManager[None]:
        if effect.path == self._path:
            self._task = asyncio.current_task()
        elif self.is_judging:
            if not (self._checks and effect.kind == "step" and name_in(effect.path).startswith(self._checks)):
                self.stop("it has been judged")
            return contextlib.nullcontext()
        elif effect.kind == "queue":  # it only asks the store whose turn it is
            return contextlib.nullcontext()
        return super().effect(effect)

    def note(self, type: str, path: str, data: dict[str, Json], *changes: Change) -> Event:
        if path == self._path and type in (events.WRITE_APPROVED, events.READ_APPROVED):
            self._now = self._real_clock()  # for the windows of caps
        elif path == self._path and type in (events.WRITE_GATES, events.READ_GATES):
            self._hear(data["verdicts"])
            self.stop("it has been judged")
        elif path == self._path and type == events.ASK_DONE:
            self._checks = self._checks_that_asked()
        elif self._checks and type == events.STEP_DONE and name_in(path) == self._checks and self.is_judging:
            self._hear([data["value"]])
        return super().note(type, path, data, *changes)

    def misfit(self, path: str, error: InvalidValue) -> None:
        if path == self._path:
            self.refusal = error
            self.stop("it has been judged")

    def _hear(self, verdicts: Sequence[dict[str, Json]]) -> None:
        for said in verdicts:
            if said["verdict"] == "deny":
                self.refusal = Denied(said["reason"])
                self.stop("it has been judged")

    def _checks_that_asked(self) -> str:
        review = self.history.records[self._path]
        assert review.parent is not None
        before = review.parent.children[: review.parent.children.index(review)]
        said = before[-1].outcome.data.get("value") if before and before[-1].outcome else None
        if not (isinstance(said, dict) and {"verdict", "reason"} <= said.keys()):
            return ""
        return name_in(before[-1].path).removesuffix(" (shadow)")

    async def wait_while_cut(self, fiber: Fiber, path: str) -> None:
        if not self.is_judging:
            await self.rest()

    def _without_body(self, original: Any) -> Any:
        stand_in = super()._without_body(original)
        if isinstance(original, Declared) and original.name == name_in(self._path):
            return replace(stand_in, read=original.read)
        return stand_in


class _ReadOnly(Scratch):
    """Gates read the real store. Whatever would change it finds nothing to change."""

    def __init__(self, trial: _Trial, store: Store) -> None:
        self._rehearsal = self._trial = trial
        self._store = store
        self.sql = _ReadOnlySql(store.sql)
        self.run, self.runs, self.events = store.run, store.runs, store.events

    async def write(self, tenant: str, key: str) -> WriteRow | None:
        if not self._trial.is_judging:
            await self._trial.rest()
        return await self._store.write(tenant, key)

    async def take_turn(self, run: RunRow, turn: object) -> None:
        return None


class _ReadOnlySql:
    def __init__(self, sql: Sql) -> None:
        self.dialect, self.read, self.install = sql.dialect, sql.read, sql.install

    async def transact(self, *statements: object) -> list[list[Any]]:
        return [[] for _ in statements]
