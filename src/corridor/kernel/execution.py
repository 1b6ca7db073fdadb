"""A run while it is loaded: its journal, its waits, and the one switch that closes it to effects."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn, Protocol

from corridor.errors import CorridorError, InvalidValue
from corridor.events import (
    CLOCK_PAUSED,
    CLOCK_RUNNING,
    CODE_DRIFTED,
    MODEL_TEXT,
    REQUEST_DECIDED,
    RUN_BLOCKED,
    RUN_FAILED,
    WRITE_UNKNOWN,
    Event,
)
from corridor.kernel.choices import is_within
from corridor.kernel.fibers import Fiber
from corridor.kernel.history import UNDO, History
from corridor.kernel.journal import Journal
from corridor.kernel.peers import Peers
from corridor.kernel.process import Life, life_of, this_process
from corridor.kernel.withheld import Withheld
from corridor.store.keys import KeyForm
from corridor.store.protocol import WAKE, Change, Clock, CloseRequest, DropSignal, EventRow, RunRow, Store
from corridor.store.reader import event_from
from corridor.values.packing import Json, loads

Listener = Callable[[RunRow, Event], None]
log = logging.getLogger("corridor")
log.addHandler(logging.NullHandler())
_LEVELS = {"run": logging.INFO, "request": logging.INFO, "write": logging.INFO}
_WARNINGS = frozenset({RUN_FAILED, RUN_BLOCKED, WRITE_UNKNOWN, CODE_DRIFTED})
# How long a run stays loaded for something that should come soon, such as its turn: with a caller, and in a worker.
CALLERS_PATIENCE = 10.0
WORKERS_PATIENCE = 0.25


class Observer(Protocol):
    """Wraps one execution and each of its live effects, for tracing."""

    def run(self) -> AbstractContextManager[None]: ...
    def effect(self, effect: Any) -> AbstractContextManager[None]: ...
    def decided(self, event: Event) -> None: ...


class Reviewed(Protocol):
    """A time limit. It is told whenever a fiber starts or stops waiting."""

    def review(self) -> None: ...


class Stopping(Reviewed, Protocol):
    """An order to stop the code under `path`, once its writes are settled."""

    path: str

    def before_work(self) -> None: ...


async def _undo_nothing(execution: Execution, fiber: Fiber, path: str, cause: Exception) -> None:
    """For a replay that only looks."""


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
    before_receive: Callable[..., Awaitable[None]] | None = None  # a simulation learns here which event to send
    observe: Callable[[Execution], Observer | None] = lambda _: None
    # Called when the app closes on that loop.
    closers: dict[tuple[asyncio.AbstractEventLoop, object], Callable[[], Awaitable[None]]] = field(default_factory=dict)
    background: set[asyncio.Task[Any]] = field(default_factory=set)  # work that may outlast its run's execution
    undo_sagas: Callable[[Execution, Fiber, str, Exception], Awaitable[None]] = _undo_nothing
    tools: list[Any] = field(default_factory=list)  # those that the app has
    key_forms: set[KeyForm] = field(default_factory=set)  # of its writes, and of its agents' servers
    renames: set[frozenset[str]] = field(default_factory=set)  # each pairs such a tool's name with a former one

    def names_of(self, tool: str) -> list[str]:
        """A write tool's name, and each that a rename pairs it with."""
        return sorted({tool}.union(*(pair for pair in self.renames if tool in pair)))


class _Wait(NamedTuple):
    fiber: Fiber
    future: asyncio.Future[None]
    until: float | None
    soon: bool


class Execution:
    def __init__(
        self,
        store: Store,
        row: RunRow,
        events: Sequence[EventRow],
        services: Services,
        listeners: list[Listener],
        peers: Peers,
    ) -> None:
        self.store = store
        self.row = row
        self.services = services
        self.listeners = listeners  # of this run alone
        self.peers = peers
        self.in_worker = False  # it takes up one of a worker's places
        self.clock = services.clock
        self.history = History(event_from(row.id, events[0]))
        for event in events[1:]:
            self.history.apply(event_from(row.id, event))
        self.journal = Journal(store, row, events[-1], committed=self.publish, refused=self._refuse, broken=self._break)
        self.root = Fiber()
        self.withheld = Withheld()
        self.loop = asyncio.get_running_loop()
        self.halted: asyncio.Future[tuple[str, str]] = self.loop.create_future()
        self.wake_at: float | None = None
        self.wakes_soon = False  # it was unloaded for a wait that a caller would have sat through
        self.timers: dict[Reviewed, None] = {}
        self.cuts: dict[Stopping, None] = {}
        self.offered: dict[int, Event] = {}  # events that the store may yet refuse
        self.indexes: dict[type, Any] = {}  # what the layers above have worked out from the history
        self.tools_called: dict[str, Any] = {}  # its write tools, which the app may not list
        self.settled: asyncio.Event | None = None  # while calls wait for a reservation to be settled
        self._waits: dict[str, _Wait] = {}
        self._woken: set[str] = set()  # paths whose wake-up came before their wait
        self._lingering = 0
        self._clock_paused = False
        self._reviewing = False
        self._received: set[int] = set()
        self.observer = services.observe(self)

    # The journal

    def note(self, type: str, path: str, data: dict[str, Json], *changes: Change) -> Event:
        """Append an event. It reaches the disk with the next commit, and never after a later event."""
        if self.withheld.ever:
            self.withheld.mark(type, path, data)
        at = self.clock()
        self.journal.add(at, type, path, data)
        if changes:
            self.journal.change(*changes)
        event = Event(self.row.id, self.journal.seq, at, type, path, data)
        self.history.apply(event)
        if self.observer and type == REQUEST_DECIDED:
            self.observer.decided(event)
        return event

    def _refuse(self, seq: int) -> None:
        self.history.refuse(self.offered[seq])

    def publish(self, rows: Sequence[EventRow]) -> None:
        verbose, is_heard = log.isEnabledFor(logging.INFO), self.listeners or self.services.listeners
        for row in rows:
            if verbose or row.type in _WARNINGS:
                self._log(row)
            if is_heard:
                self._tell(event_from(self.row.id, row))

    def _log(self, event: EventRow) -> None:
        """Envelopes only: payloads hold customers' data."""
        usual = _LEVELS.get(event.type.partition(".")[0], logging.DEBUG)
        about = {"run_id": self.row.id, "tenant": self.row.tenant}
        level = logging.WARNING if event.type in _WARNINGS else usual
        log.log(level, "run %s: %s %s", self.row.id, event.type, event.path, extra=about)

    def announce(self, type: str, path: str, data: dict[str, Json]) -> None:
        """Tell listeners of progress that is not journaled."""
        if type == MODEL_TEXT and self.withheld.covers(path):
            return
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

    def fail(self, reason: str) -> NoReturn:
        """End the run as failed, with no error that its code could catch. A retry comes back to this same point."""
        self.halt("failed", reason)
        raise asyncio.CancelledError

    def misfit(self, path: str, error: InvalidValue) -> None:
        """What a person gave for the request at `path` does not fit, so they are asked again."""
        log.info("run %s: asking again at %s", self.row.id, path, extra={"run_id": self.row.id})

    def _break(self, error: CorridorError) -> None:
        self.halt("running", error.reason)

    # Waiting

    @property
    def patience(self) -> float:
        return WORKERS_PATIENCE if self.in_worker else CALLERS_PATIENCE

    async def wait(self, fiber: Fiber, path: str, until: float | None, *, soon: bool = False) -> bool:
        """Park until a signal comes for `path`, or until the time. If all fibers park, the run is unloaded.

        Returns whether it was told to look again.
        """
        return await self._wait(fiber, path, until, None if until is None else until - self.clock(), soon)

    async def linger(self, fiber: Fiber, path: str, seconds: float) -> None:
        """`wait`, for so short a time that the run stays loaded. It spends no time from any budget."""
        self._lingering += 1
        try:
            await self._wait(fiber, path, None, seconds, True)
        finally:
            self._lingering -= 1

    async def _wait(self, fiber: Fiber, path: str, until: float | None, seconds: float | None, soon: bool) -> bool:
        if path not in self._woken:
            loop = asyncio.get_running_loop()
            wait = self._waits[path] = _Wait(fiber, loop.create_future(), until, soon)
            alarm = None if seconds is None else loop.call_later(seconds, self._end_wait, path)
            try:
                await self.park(fiber, wait.future)
            finally:
                del self._waits[path]
                if alarm:
                    alarm.cancel()
        woken = path in self._woken
        self._woken.discard(path)
        return woken

    async def park(self, fiber: Fiber, future: asyncio.Future[None]) -> None:
        fiber.rest()
        self.review_soon()
        try:
            await future
        finally:
            fiber.rouse()
            self.review_soon()
        await fiber.regain_slots()

    def wake(self, path: str) -> None:
        """Tell the effect at `path` to look again, now or as soon as it waits."""
        self._woken.add(path)
        self._end_wait(path)

    def _end_wait(self, path: str) -> None:
        wait = self._waits.get(path)
        if wait and not wait.future.done():
            wait.future.set_result(None)
            wait.fiber.rouse()

    def is_parked(self, path: str) -> bool:
        """Whether the effect at `path` waits for something that may take long."""
        return path in self._waits and not self._waits[path].soon

    def is_cut(self, path: str) -> bool:
        return any(is_within(path, cut.path) for cut in self.cuts)

    async def wait_while_cut(self, fiber: Fiber, path: str) -> None:
        """Code that is about to be stopped sends no new write."""
        while self.is_cut(path):
            await self.wait(fiber, path, None)

    def review_soon(self) -> None:
        """Call this whenever a fiber starts or stops waiting, or ends."""
        if not self._reviewing and (self._waits or self.timers or self.cuts or self._clock_paused):
            self._reviewing = True
            asyncio.get_running_loop().call_soon(self._review)

    def _review(self) -> None:
        self._reviewing = False
        if self.halted.done():
            return
        for timer in self.timers:
            timer.review()
        for cut in list(self.cuts):
            cut.review()
        idle = bool(self._waits) and self.root.idle()
        if idle and not self._lingering:
            waits = self._waits.values()
            self.wake_at = min((wait.until for wait in waits if wait.until is not None), default=None)
            self.wakes_soon = any(wait.soon for wait in waits)
            self.halt("waiting")
        elif idle != self._clock_paused:
            self._clock_paused = idle
            elapsed = round(self.history.active_seconds(self.clock()), 6)
            self.note(CLOCK_PAUSED if idle else CLOCK_RUNNING, "", {"elapsed": elapsed})

    async def receive(self) -> None:
        """Move the inbox into the journal, and wake whatever waits for it."""
        for signal in await self.store.inbox(self.row.number):
            if signal.number in self._received or self.halted.done():
                continue
            self._received.add(signal.number)
            if signal.type == WAKE:
                self.journal.change(DropSignal(signal.number))
                self.wake(signal.path)
            else:
                self.note(signal.type, signal.path, loads(signal.payload), DropSignal(signal.number))
                self._end_wait(signal.path)
        if (cancellation := self.history.cancellation) is not None and not self.history.held_ending:
            by = cancellation.data["by"]
            self.halt("cancelled", f"cancelled by {by}" if by else "cancelled")

    def withdraw_requests(self, path: str, *, but_doubts: bool = False) -> None:
        """Close the open requests under a scope that has stopped: nothing is left to act on the answer."""
        for id, opened in list(self.history.requests.items()):
            # An undo goes on when the code around it has stopped, and so does settling a write for one.
            is_for_undo = UNDO in opened.path[len(path) :] and bool(path or but_doubts)
            lives_on = is_for_undo or (but_doubts and opened.data["kind"] == "in_doubt")
            if is_within(opened.path, path) and not lives_on:
                self.note(REQUEST_DECIDED, opened.path, {"id": id, "verdict": "withdrawn"}, CloseRequest(id))
