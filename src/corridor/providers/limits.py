"""A circuit breaker and a concurrency limit. Each belongs to one model object, across all threads and event loops."""

from __future__ import annotations

import asyncio
import threading
from collections import deque
from concurrent.futures import Future
from time import monotonic

from corridor.errors import ModelError
from corridor.models.base import Model, OnText
from corridor.models.messages import Prompt, Reply
from corridor.models.wrapper import Wrapper

COOLDOWN_SECONDS = 30.0


class Breaker(Wrapper):
    """After `threshold` calls in a row fail on the provider's side, calls fail at once. One a cooldown is tried."""

    def __init__(self, inner: Model, threshold: int) -> None:
        super().__init__(inner)
        self._threshold = threshold
        self._lock = threading.Lock()
        self._failures = 0
        self._next_probe = 0.0
        self._last = ""

    async def generate(self, prompt: Prompt, on_text: OnText | None = None) -> Reply:
        self._admit()
        try:
            reply = await self.inner.generate(prompt, on_text)
        except ModelError as error:
            # One caller's bad request shows that the provider is up, and must not shut everyone else out.
            self._record(error.reason if error.retryable else None)
            raise
        self._record(None)
        return reply

    def _admit(self) -> None:
        with self._lock:
            if self._failures < self._threshold:
                return
            wait = self._next_probe - monotonic()
            if wait > 0:
                reason = f"the circuit is open for {wait:.0f} seconds after {self._failures} failed calls in a row"
                raise ModelError(f"{self._last} (Not tried this time: {reason}.)", retryable=True, retry_after=wait)
            # The probe takes the next cooldown with it, so one that is cancelled cannot hold the circuit open.
            self._next_probe = monotonic() + COOLDOWN_SECONDS

    def _record(self, failure: str | None) -> None:
        with self._lock:
            self._failures = 0 if failure is None else self._failures + 1
            self._last = failure or ""
            self._next_probe = monotonic() + COOLDOWN_SECONDS


class Limited(Wrapper):
    """At most `slots` calls at once; the rest wait in order. `asyncio.Semaphore` would serve one event loop only."""

    def __init__(self, inner: Model, slots: int) -> None:
        super().__init__(inner)
        self._lock = threading.Lock()
        self._free = slots
        self._waiting: deque[Future[None]] = deque()

    async def generate(self, prompt: Prompt, on_text: OnText | None = None) -> Reply:
        turn: Future[None] = Future()
        with self._lock:
            self._waiting.append(turn)
        self._hand_out(0)
        try:
            if not turn.done():
                await asyncio.wrap_future(turn)
            return await self.inner.generate(prompt, on_text)
        finally:
            if not turn.cancel():  # It holds a slot, even if it was cancelled just as the slot came.
                self._hand_out(1)

    def _hand_out(self, freed: int) -> None:
        with self._lock:
            self._free += freed
            while self._free and self._waiting:
                turn = self._waiting.popleft()
                if turn.set_running_or_notify_cancel():
                    self._free -= 1
                    turn.set_result(None)
