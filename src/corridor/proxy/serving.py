"""The app that a proxy's calls go through."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Coroutine, Iterator, Mapping
from typing import Any, TypeVar

from corridor.app import App
from corridor.tools.declare import Tool

T = TypeVar("T")


class Serving:
    """An app with the tools that can be called now, and its worker. An app's tools are fixed, so a change replaces it.

    The runs of a tool that it lacks are left as they are, approvals and all, for an app that has the tool again.
    """

    def __init__(self, tools: Mapping[str, Tool[..., Any]], store: str) -> None:
        self.tools = tools
        self.app = App(list(tools.values()), store)
        self._worker = asyncio.create_task(self.app.work())
        self._calls: set[asyncio.Task[Any]] = set()
        self._users = 0
        self._unused = asyncio.Event()

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """It stays open during the block, even if it is replaced."""
        self._users += 1
        try:
            yield
        finally:
            self._users -= 1
            if not self._users:
                self._unused.set()

    async def finish(self, call: Coroutine[Any, Any, T]) -> T:
        """A client that gives up, or goes away, does not cut a write off."""
        task = asyncio.create_task(call)
        self._calls.add(task)
        task.add_done_callback(self._calls.discard)
        return await asyncio.shield(task)

    async def close(self, seconds: float) -> None:
        """Calls under way get this long. Any others are left for the next app."""
        try:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self.app.runtime.dispatcher.drain(seconds)
                    while self._users:
                        self._unused.clear()
                        await self._unused.wait()
                    while self._calls:
                        await asyncio.wait(self._calls)
        finally:
            await end_tasks({self._worker, *self._calls})
            await self.app.aclose()


async def end_tasks(tasks: set[asyncio.Task[Any]]) -> None:
    for task in tasks:
        task.cancel()
    if tasks:
        await asyncio.wait(tasks)
