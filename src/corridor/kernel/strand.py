"""Strands: the tasks that a run's code executes in, and whether each is working or waiting."""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import inspect
import threading
from collections.abc import Callable
from typing import Any

# How long stopped code gets to unwind. A write in flight gets most of it, to finish and have its outcome recorded.
WRITE_GRACE = 5.0
STOP_GRACE = WRITE_GRACE + 2.0


class Strand:
    """One task. It owns one scope at a time, since effects are identified by their order within a scope."""

    __slots__ = ("active", "children", "stops", "task", "waiting_on")
    task: asyncio.Task[Any]

    def __init__(self) -> None:
        self.active: object = None  # the scope that may start an effect now
        self.children: set[Strand] = set()
        self.waiting_on: asyncio.Future[None] | None = None
        self.stops = 0

    def stop(self) -> None:
        """Cancel the task. Code that swallows the cancellation still cannot start another effect."""
        self.stops += 1
        if self.stops == 1 and self.task is not asyncio.current_task():
            self.task.cancel()

    def withdraw_stop(self) -> None:
        self.stops -= 1
        if not self.stops:
            self.task.uncancel()

    def idle(self) -> bool:
        """True if only an outside event or a timer can move this strand, or any below it."""
        waiting = self.waiting_on is not None and not self.waiting_on.done()
        return waiting and all(child.idle() for child in self.children)


async def call_off_loop(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call user code, sync or async, without blocking the event loop."""
    if inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__):
        return await function(*args, **kwargs)
    result = await in_thread(lambda: function(*args, **kwargs))
    return await result if inspect.isawaitable(result) else result


def in_thread(function: Callable[[], Any]) -> asyncio.Future[Any]:
    """Each call gets a daemon thread of its own, so a hung one can neither starve a pool nor hold up the exit."""
    loop = asyncio.get_running_loop()
    future = loop.create_future()

    def deliver(settle: Callable[[Any], None], value: Any) -> None:
        if not future.done():
            settle(value)

    def work() -> None:
        settle: Callable[[Any], None] = future.set_result
        try:
            value = function()
        except (StopIteration, SystemExit) as error:  # a future cannot carry the one; the other would stop the loop
            settle, value = future.set_exception, RuntimeError(f"the function raised {error!r}")
        except BaseException as error:
            settle, value = future.set_exception, error
        with contextlib.suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(deliver, settle, value)

    threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True).start()
    return future
