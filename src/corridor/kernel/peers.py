"""What the runs that are loaded on one event loop share."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Hashable, Iterator
from typing import Any

from corridor.store.protocol import RunRow, Store

# A write must start soon after its intent. Were thousands committed at once, the last could not.
STARTING_AT_ONCE = 100


class Peers:
    def __init__(self) -> None:
        self.starting = asyncio.Semaphore(STARTING_AT_ONCE)
        self.catching_up = asyncio.Lock()  # with what a store has from before a deploy
        self.caps_counted: dict[Hashable, Any] = {}  # how far each has caught up
        self.sessions: dict[Hashable, Any] = {}  # what has been read of each, least recently used first
        self.expecting: dict[int, list[Callable[[], Awaitable[None]]]] = {}  # a signal soon, by the run's number

    @contextlib.contextmanager
    def expect(self, run: RunRow, receive: Callable[[], Awaitable[None]]) -> Iterator[None]:
        self.expecting.setdefault(run.number, []).append(receive)
        try:
            yield
        finally:
            self.expecting[run.number].remove(receive)
            if not self.expecting[run.number]:
                del self.expecting[run.number]

    async def deliver(self, store: Store, owner: str | None) -> None:
        """Have those who expect a signal read their inboxes now, and not at the next poll."""
        if self.expecting and owner:
            for number in await store.signalled(owner):
                if number in self.expecting:
                    await self.expecting[number][0]()
