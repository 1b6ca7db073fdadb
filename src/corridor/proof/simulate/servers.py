"""MCP servers during a simulation. They take real time, so they are reached from a real loop, while ours stands still.

On the virtual clock, a timeout would pass before a server had even started.
"""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from corridor.kernel.run import Run
from corridor.tools.mcp import McpServer

T = TypeVar("T")
Listing = list[dict[str, Any]]


class Servers:
    """One for a whole simulation, so that a server is started and asked for its tools once."""

    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._thread: threading.Thread | None = None
        self._listings: dict[McpServer, Listing | None] = {}

    @property
    def listed(self) -> list[McpServer]:
        """Those that a run has asked for their tools."""
        return list(self._listings)

    def discovery(self, server: McpServer) -> Callable[[Run], Awaitable[Listing]]:
        async def discover(run: Run) -> Listing:
            if (listing := self._listings.setdefault(server, None)) is None:
                listing = self._listings[server] = self.wait_for(server.discover(run), None)
            return listing

        return discover

    def wait_for(self, work: Coroutine[Any, Any, T], timeout: float | None) -> T:
        if self._loop is None:
            self._loop = asyncio.new_event_loop()
            self._thread = threading.Thread(target=self._loop.run_forever, name="corridor-servers", daemon=True)
            self._thread.start()
        return asyncio.run_coroutine_threadsafe(asyncio.wait_for(work, timeout), self._loop).result()

    def close(self) -> None:
        """End every server. A later call starts afresh."""
        if self._loop is None or self._thread is None:
            return
        while self._listings:
            self.wait_for(self._listings.popitem()[0].aclose(), None)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        self._loop = self._thread = None
