"""Connections belong to the event loop that opened them, so a model keeps one SDK client for each loop."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias

IDLE_SECONDS = 60.0

Opener: TypeAlias = Callable[[], AsyncGenerator[Any, None]]


@dataclass(slots=True)
class _Entry:
    owner: AsyncGenerator[Any, None]
    client: Any
    users: int = 0
    idle: asyncio.TimerHandle | None = None


class ClientPool:
    """Closes each client by itself: when it has been idle, or when its loop shuts down.

    A client is owned by a suspended async generator, because `asyncio.run` finishes those before it closes the loop,
    and asyncio finishes one that is dropped. No task is left running, and nobody has to remember to close a model.
    """

    def __init__(self) -> None:
        self._entries: dict[asyncio.AbstractEventLoop, _Entry] = {}

    @asynccontextmanager
    async def borrow(self, opener: Opener) -> AsyncIterator[Any]:
        """`opener` yields a client without suspending first, and closes it afterwards."""
        loop = asyncio.get_running_loop()
        entry = self._entries.get(loop)
        if entry is None:
            for other in list(self._entries):
                if other.is_closed():
                    self._entries.pop(other, None)
            owner = opener()
            entry = self._entries[loop] = _Entry(owner, await anext(owner))
        if entry.idle:
            entry.idle.cancel()
        entry.users += 1
        try:
            yield entry.client
        finally:
            entry.users -= 1
            if not entry.users:
                # The timer also keeps the client reachable, so that a dropped model's sockets are closed in order
                # and not by the garbage collector.
                entry.idle = loop.call_later(IDLE_SECONDS, self._entries.pop, loop, None)

    async def aclose(self) -> None:
        """Close this loop's client, unless a call is using it: another app may share the model."""
        loop = asyncio.get_running_loop()
        entry = self._entries.get(loop)
        if entry and entry.idle and not entry.users:
            del self._entries[loop]
            entry.idle.cancel()
            await entry.owner.aclose()
