"""An event loop whose clock leaps whenever everything waits, and whose threads run one at a time."""

from __future__ import annotations

import asyncio
import selectors
import threading
import time
from collections.abc import Callable
from typing import Any

from corridor.kernel.timer import Timer
from corridor.runtime.dispatcher import POLL, QUICK_POLL, LocalDispatcher
from corridor.threads import in_thread

PATIENCE = 30.0  # real seconds for a thread, after which it counts as hung
QUIET = 5.0  # real seconds for an open connection to say something
MAX_TURNS = 300_000
HORIZON = 30 * 86_400.0  # virtual seconds that a run may work without ending or waiting


def is_method_of(coroutine: object, kind: type) -> bool:
    return getattr(coroutine, "__qualname__", "").rpartition(".")[0] == kind.__qualname__


class Runaway(Exception):
    """The run will never end."""


class VirtualLoop(asyncio.SelectorEventLoop):
    """`moved` is told of each leap, so that the wall clock can follow."""

    def __init__(self, moved: Callable[[float], None]) -> None:
        self._now = 0.0
        self._moved = moved
        self._turns = 0
        self._known = set(threading.enumerate())
        self._busy: dict[threading.Thread, float] = {}  # those that have not ended, with when to give up on them
        self._listen_until = 0.0
        self._tickers: dict[object, float] = {}
        self._time_limits: list[asyncio.TimerHandle] = []
        self._working_since: float | None = None
        self._heard = threading.Event()
        super().__init__(_Selector(self))
        self._clock_resolution = 1e-6  # a year from the start, a nanosecond is lost in rounding
        self.set_exception_handler(lambda loop, context: None)  # killed tasks leave errors that nobody collects

    def time(self) -> float:
        return self._now

    def working(self, now: bool) -> None:
        """While a run works, the limits on turns and on time hold. They start afresh each time."""
        self._working_since, self._turns = self._now if now else None, 0

    def expect_traffic(self) -> None:
        """The user's code is about to run, and may wait for a real connection."""
        self._listen_until = time.monotonic() + QUIET

    def call_soon(self, callback: Any, *args: Any, context: Any = None) -> asyncio.Handle:  # type: ignore[override]
        return super().call_soon(self._turn, callback, args, context=context)

    def _turn(self, callback: Callable[..., object], args: tuple[Any, ...]) -> None:
        """Sync user code runs in a thread. It ends before anything else moves, so no order is left to the system."""
        self._turns += 1
        self._heard.clear()
        callback(*args)
        for thread in threading.enumerate():
            if thread not in self._known:
                self._known.add(thread)
                # Both the kernel and `run_in_executor` start theirs through `Context.run`. Others may be servers.
                if thread.name.endswith("(run)"):
                    self._busy[thread] = time.monotonic() + PATIENCE
                    self._heard.wait(PATIENCE)

    def call_soon_threadsafe(self, callback: Any, *args: Any, context: Any = None) -> asyncio.Handle:  # type: ignore[override]
        handle = super().call_soon_threadsafe(callback, *args, context=context)
        self._heard.set()
        return handle

    def run_in_executor(self, executor: Any, func: Any, *args: Any) -> asyncio.Future[Any]:  # type: ignore[override]
        return in_thread(lambda: func(*args))

    def call_later(self, delay: float, callback: Any, *args: Any, context: Any = None) -> asyncio.TimerHandle:  # type: ignore[override]
        # The dispatcher polls five times a second. At that pace a virtual hour would take real seconds.
        task = asyncio.current_task(self)
        if task and delay in (POLL, QUICK_POLL) and is_method_of(task.get_coro(), LocalDispatcher):
            delay = max(delay, (self._now - self._tickers.setdefault(task, self._now)) / 4)
        handle = super().call_later(delay, callback, *args, context=context)
        if isinstance(getattr(callback, "__self__", None), Timer):
            self._time_limits.append(handle)
        return handle

    def time_left(self) -> float | None:
        """Until the first of the budgets and timeouts that are running is spent, if that is within the horizon."""
        left = [limit.when() - self._now for limit in self._time_limits if not limit.cancelled()]
        return min((seconds for seconds in left if seconds < HORIZON / 2), default=None)

    def wait(self, select: Callable[[float], list[Any]], timeout: float | None, connections: bool) -> list[Any]:
        """Really wait for what is real, and then leap to the next timer."""
        if self._working_since is not None and (
            self._turns > MAX_TURNS or self._now - self._working_since > HORIZON or timeout is None
        ):
            self._working_since = None
            raise Runaway("it spins without end" if self._turns > MAX_TURNS else "it hangs, with no time limit")
        if timeout == 0:
            return select(0) if connections else []
        while not (events := select(0)):
            now = time.monotonic()
            self._busy = {thread: end for thread, end in self._busy.items() if thread.is_alive() and now < end}
            if self._busy:
                next(iter(self._busy)).join(0.005)
            elif not (connections and now < self._listen_until):
                self._now += 1.0 if timeout is None else timeout
                self._moved(self._now)
                return select(0)
            elif events := select(self._listen_until - now):
                break
        if connections:
            self.expect_traffic()
        return events


class _Selector(selectors.DefaultSelector):
    def __init__(self, loop: VirtualLoop) -> None:
        super().__init__()
        self._loop = loop

    def select(self, timeout: float | None = None) -> list[Any]:
        return self._loop.wait(super().select, timeout, len(self.get_map()) > 1)  # one is the loop's own wake-up pipe
