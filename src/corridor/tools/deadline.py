"""Keeping an async tool from going on after its attempt's deadline, when a successor may send the write again."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Coroutine, Generator
from typing import Any

from corridor.store.protocol import Clock


class Bounded:
    """Awaits a tool's call, and cancels it at the deadline.

    A timer is not enough. A process that was frozen first runs whatever was ready when it froze, and only then its
    timers. So the clock is also read each time that the call is about to be resumed.
    """

    def __init__(self, call: Coroutine[Any, Any, Any], is_async: bool, clock: Clock, deadline: float) -> None:
        self._call = call
        self._is_async = is_async
        self._clock = clock
        self._deadline = deadline
        self.cut = False

    def can_be_stopped(self) -> bool:
        """Cancelling cannot stop a thread, and would only hide from us when it ends."""
        awaited: Any = self._call
        while inspect.iscoroutine(awaited):
            if awaited.cr_code is asyncio.to_thread.__code__:
                return False
            awaited = awaited.cr_await
        return self._is_async

    def stop(self, task: asyncio.Task[Any]) -> None:
        if not self.cut and not task.done() and self.can_be_stopped():
            self.cut = True
            task.cancel()

    def __await__(self) -> Generator[Any, None, Any]:
        task = asyncio.current_task()
        assert task is not None
        timer = task.get_loop().call_later(self._deadline - self._clock(), self.stop, task)
        error: BaseException | None = None
        try:
            while True:
                if not self.cut and self._clock() > self._deadline and self.can_be_stopped():
                    self.cut, error = True, asyncio.CancelledError()
                awaited = self._call.send(None) if error is None else self._call.throw(error)
                try:
                    error = yield awaited
                except (Exception, asyncio.CancelledError) as thrown:
                    error = thrown
        except StopIteration as returned:
            return returned.value
        finally:
            timer.cancel()
