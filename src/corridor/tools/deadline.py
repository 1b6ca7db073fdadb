"""Keeping an async tool from going on after its attempt's deadline, when a successor may send the write again."""

from __future__ import annotations

import asyncio
import inspect
import sys
from collections.abc import Coroutine, Generator
from types import FrameType
from typing import Any

from corridor.store.protocol import Clock


def pool_jobs() -> set[FrameType]:
    """The jobs that thread pools are running at this moment.

    A coroutine can leave one behind, through `run_in_executor` or a `wait_for` round `to_thread`. Nothing says whose a
    job is, so all that began during an attempt count as its own: a wrong guess only costs time.
    """
    jobs: set[FrameType] = set()
    thread = sys.modules.get("concurrent.futures.thread")
    if thread is None:
        return jobs
    for top in sys._current_frames().values():
        frame: FrameType | None = top
        while frame is not None:
            if frame.f_code.co_name == "run" and frame.f_code.co_filename == thread.__file__:
                jobs.add(frame)
            frame = frame.f_back
    return jobs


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
        self._others_jobs = pool_jobs() if is_async else None
        self.cut = False

    def jobs_left(self) -> set[FrameType]:
        return set() if self._others_jobs is None else pool_jobs() - self._others_jobs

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
                # Unless it is being cancelled, it is resumed because what it awaited is over, a thread included.
                if (
                    not self.cut
                    and self._clock() > self._deadline
                    and self._is_async
                    and (error is None or self.can_be_stopped())
                ):
                    self.cut, error = True, asyncio.CancelledError()
                    task.cancel()  # so that a timeout inside the tool does not take this for its own, and retry
                awaited = self._call.send(None) if error is None else self._call.throw(error)
                try:
                    error = yield awaited
                except (Exception, asyncio.CancelledError) as thrown:
                    error = thrown
        except StopIteration as returned:
            return returned.value
        finally:
            timer.cancel()
