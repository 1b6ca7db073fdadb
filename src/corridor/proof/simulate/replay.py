"""Replaying a finished run's code on its own journal, at other times. Deterministic code does just what it did."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

from corridor.app import App
from corridor.events import CODE_DRIFTED, FLOW_DONE, RUN_DONE, SCOPE_DONE, Event, name_in
from corridor.kernel.drive import drive
from corridor.kernel.execution import Execution
from corridor.kernel.peers import Peers
from corridor.kernel.scope import Effect
from corridor.store.protocol import Change, EventRow, RunRow, Store
from corridor.store.reader import event_from
from corridor.values.packing import as_text

_HOUR, _DAY = 3600.0, 86_400.0
# From one replay to the next. Together they visit each part of the day, each day of the week, and another year.
GAPS = (_DAY + 7 * _HOUR + 1357.3, *[_DAY + 4 * _HOUR + 433.7] * 6, 400 * _DAY)
_RESULTS: dict[str, str] = {FLOW_DONE: "value", SCOPE_DONE: "value", RUN_DONE: "output"}
ADVICE = (
    "Flow code runs again on every resume, so it must get the time from run.now(), and randomness, ids and outside "
    "data from run.step(); and branches must return their results, not share a variable"
)


class _Unwritten:
    """The scratch store, except that what a replay would append is only collected."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.appended: list[EventRow] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._store, name)

    def append(
        self, run: RunRow, events: Sequence[EventRow], changes: Sequence[Change], done: Callable[[None], None]
    ) -> None:
        self.appended += events
        asyncio.get_running_loop().call_soon(done, None)


class _NothingNew:
    """An `Observer`. It hears only of effects that the journal lacks, and stops the run before they do anything."""

    def run(self) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()

    @contextlib.contextmanager
    def effect(self, effect: Effect) -> Iterator[None]:
        if effect.kind not in ("flow", "scope") or effect.record is None:
            effect.execution.block(f"it goes on to the {effect.kind} {name_in(effect.path)!r}, at {effect.path}")
        yield

    def decided(self, event: Event) -> None: ...


async def divergence(app: App, row: RunRow) -> str | None:
    """How a replay differs from the run, if it does."""
    store = app.runtime.store
    rows = await store.events(row.number)
    # Without their results, child flows cannot be skipped, and their code runs again too.
    results = {event.path: event for event in rows if event.type in _RESULTS}
    unwritten = _Unwritten(store)
    services = replace(app.runtime.services, observe=lambda _: _NothingNew())
    kept = [event for event in rows if event.type not in _RESULTS]
    ending = await drive(
        Execution(cast(Store, unwritten), row, kept, services, [], Peers()), app.runtime.registry.program(row.flow)
    )
    for event in unwritten.appended:
        if event.type == CODE_DRIFTED:
            return f"{event.path} gets other input"
        if event.type in _RESULTS and event.path in results:
            then, now = (event_from(row.id, e).data[_RESULTS[e.type]] for e in (results[event.path], event))
            if then != now:
                return f"{event.path or 'the flow'} returns {as_text(now)[:80]} and not {as_text(then)[:80]}"
    return None if "output" in ending else cause_of_block(ending["reason"])


def cause_of_block(reason: str) -> str:
    """A blocked run's reason blames new code, and advises a rollback. Here the code is the same."""
    return reason.removeprefix("the code has changed: ").partition(". Nothing was lost")[0]
