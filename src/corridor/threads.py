"""Calling the application's code, sync or async, without blocking the event loop."""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import inspect
import threading
from collections.abc import Callable
from types import FunctionType
from typing import Any


async def call_off_loop(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call user code, sync or async, without blocking the event loop."""
    if is_async(function):
        return await function(*args, **kwargs)
    result = await in_thread(lambda: function(*args, **kwargs))
    return await result if inspect.isawaitable(result) else result


def is_async(function: Callable[..., Any]) -> bool:
    if type(function) is FunctionType and function.__code__.co_flags & inspect.CO_COROUTINE:
        return True
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)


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
