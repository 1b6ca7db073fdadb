"""A run while it is loaded: its journal, its waits, and the one switch that closes it to effects."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NoReturn, Protocol

from corridor.errors import CorridorError
from corridor.kernel.history import History
from corridor.kernel.journal import Event, Journal
from corridor.kernel.plain import Json, loads
from corridor.kernel.process import Life, life_of, this_process
from corridor.kernel.strand import Strand
from corridor.kernel.timer import Timer
from corridor.store.protocol import Change, Clock, CloseRequest, DropSignal, EventRow, RunRow, Store

if TYPE_CHECKING:
    from corridor.kernel.scope import Effect

Listener = Callable[[RunRow, Event], None]
log = logging.getLogger("corridor")
log.addHandler(logging.NullHandler())
_LEVELS = {"run": logging.INFO, "request": logging.INFO, "write": logging.INFO}
_WARNINGS = frozenset({"run.failed", "run.blocked", "write.unknown", "code.drifted"})


class Observer(Protocol):
    """Wraps one execution and each of its live effects, for tracing."""

    def run(self) -> AbstractContextManager[None]: ...
    def effect(self, effect: Effect) -> AbstractContextManager[None]: ...
    def decided(self, event: Event) -> None: ...


@dataclass(slots=True)
class Services:
    """What an application lends to its runs. None of it is journaled."""

    clock: Clock = time.time
    deps: Any = None
    secrets: Callable[[str, str], Any] | None = None
    context_type: Any = None
    process: Callable[[], str] = this_process
    life_of: Callable[[str], Life] = life_of
    listeners: list[Listener] = field(default_factory=list)  # they hear every run's live events, never a replay
    stand_in: Callable[[Any], Any] | None = None  # in a simulation, what is called in place of a tool or a model
    observe: Callable[[Execution], Observer | None] = lambda _: None
    # Called when the app closes on that loop.
    closers: dict[tuple[asyncio.AbstractEventLoop, object], Callable[[], Awaitable[None]]] = field(default_factory=dict)
    background: set[asyncio.Task[Any]] = field(default_factory=set)  # work that may outlast its run's execution


class Execution:
    def __init__(
        self, store: Store, row: RunRow, events: Sequence[EventRow], services: Services, listeners: list[Listener]
    ) -> None:
        self.store = store
        self.row = row
        self.services = services
        self.listeners = listeners  # of this run alone
        self.clock = services.clock
        self.history = History(Event.from_row(row.id, events[0]))
        for event in events[1:]:
            self.history.apply(Event.from_row(row.id, event))
        self.journal = Journal(store, row, events[-1], committed=self.publish, broken=self._break)
        self.root = Strand()
        self.halted: asyncio.Future[tuple[str, str]] = asyncio.get_running_loop().create_future()
        self.wake_at: float | None = None
        self.timers: dict[Timer, None] = {}
        self.locks: dict[str, asyncio.Lock] = {}
        self.settled = asyncio.Event()  # pulsed when a reservation is settled
        self._waits: dict[str, tuple[asyncio.Future[None], float | None]] = {}
        self._reviewing = False
        self._last_signal = 0
        self.observer = services.observe(self)

    # The journal

    def note(self, type: str, path: str, data: dict[str, Json], *changes: Change) -> Event:
        """Append an event. It reaches the disk with the next commit, and never after a later event."""
        at = self.clock()
        self.journal.add(at, type, path, data)
        if changes:
            self.journal.change(*changes)
        event = Event(self.row.id, self.journal.seq, at, type, path, data)
        self.history.apply(event)
        if self.observer and type == "request.decided":
            self.observer.decided(event)
        return event

    def publish(self, rows: Sequence[EventRow]) -> None:
        verbose = log.isEnabledFor(logging.INFO)
        for row in rows:
            if verbose or row.type in _WARNINGS:
                self._log(row)
            if self.listeners or self.services.listeners:
                self._tell(Event.from_row(self.row.id, row))

    def _log(self, event: EventRow) -> None:
        """Envelopes only: payloads hold customers' data."""
        usual = _LEVELS.get(event.type.partition(".")[0], logging.DEBUG)
        about = {"run_id": self.row.id, "tenant": self.row.tenant}
        level = logging.WARNING if event.type in _WARNINGS else usual
        log.log(level, "run %s: %s %s", self.row.id, event.type, event.path, extra=about)

    def announce(self, type: str, path: str, data: dict[str, Json]) -> None:
        """Tell listeners of progress that is not journaled."""
        self._tell(Event(self.row.id, 0, self.clock(), type, path, data))

    def _tell(self, event: Event) -> None:
        for listener in (*self.listeners, *self.services.listeners):
            try:
                listener(self.row, event)
            except Exception as error:  # an observer must not be able to stall a commit
                asyncio.get_running_loop().call_exception_handler({"message": "listener failed", "exception": error})

    # Stopping

    def halt(self, status: str, reason: str = "") -> None:
        """Close the run to effects. The first reason given stands."""
        if not self.halted.done():
            self.halted.set_result((status, reason))

    def suspend(self) -> None:
        """Stop here, and leave the run for the next owner."""
        self.halt("running", "suspended")

    def block(self, reason: str) -> NoReturn:
        self.halt("blocked", reason)
        raise asyncio.CancelledError

    def _break(self, error: CorridorError) -> None:
        self.halt("running", error.reason)

    # Waiting

    async def wait(self, strand: Strand, path: str, until: float | None) -> None:
        """Park until a signal comes for `path`, or until the time. If all strands park, the run is unloaded."""
        loop = asyncio.get_running_loop()
        future = loop.create_future()
        self._waits[path] = future, until
        alarm = None if until is None else loop.call_later(until - self.clock(), self._wake, path)
        try:
            await self.park(strand, future)
        finally:
            del self._waits[path]
            if alarm:
                alarm.cancel()

    async def park(self, strand: Strand, future: asyncio.Future[None]) -> None:
        strand.waiting_on = future
        self.review_soon()
        try:
            await future
        finally:
            strand.waiting_on = None
            self.review_soon()

    def _wake(self, path: str) -> None:
        if path in self._waits and not self._waits[path][0].done():
            self._waits[path][0].set_result(None)

    def review_soon(self) -> None:
        """Call this whenever a strand starts or stops waiting, or ends."""
        if not self._reviewing and (self._waits or self.timers):
            self._reviewing = True
            asyncio.get_running_loop().call_soon(self._review)

    def _review(self) -> None:
        self._reviewing = False
        for timer in self.timers:
            timer.review()
        if self._waits and self.root.idle() and not self.halted.done():
            self.wake_at = min((until for _, until in self._waits.values() if until is not None), default=None)
            self.halt("waiting")

    async def receive(self) -> None:
        """Move the inbox into the journal, and wake whatever waits for it."""
        for signal in await self.store.inbox(self.row.number):
            if signal.number > self._last_signal and not self.halted.done():
                self._last_signal = signal.number
                self.note(signal.type, signal.path, loads(signal.payload), DropSignal(signal.number))
                self._wake(signal.path)
        if (cancellation := self.history.cancellation) is not None:
            by = cancellation.data["by"]
            self.halt("cancelled", f"cancelled by {by}" if by else "cancelled")

    def withdraw_requests(self, path: str) -> None:
        """Close the open requests under a scope that has stopped: nothing is left to act on the answer."""
        for id, opened in list(self.history.requests.items()):
            if f"{opened.path}/".startswith(f"{path}/"):
                self.note("request.decided", opened.path, {"id": id, "verdict": "withdrawn"}, CloseRequest(id))
