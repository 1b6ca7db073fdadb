"""A group's `limit`: how many of its branches work at once. One that waits gives up its place meanwhile."""

from __future__ import annotations

import asyncio
from collections.abc import Callable


class Slots:
    def __init__(self, limit: int, freed: Callable[[], None]) -> None:
        self.limit = limit
        self.freed = freed  # is called when a new branch can start
        self.taken: set[BranchSlot] = set()
        self.returning: dict[BranchSlot, asyncio.Event] = {}

    def has_room(self) -> bool:
        return len(self.taken) < self.limit


class BranchSlot:
    def __init__(self, slots: Slots) -> None:
        self._slots = slots
        slots.taken.add(self)

    def give_up(self) -> None:
        slots = self._slots
        slots.taken.discard(self)
        slots.returning.pop(self, None)
        while slots.returning and slots.has_room():
            first = next(iter(slots.returning))
            slots.taken.add(first)
            slots.returning.pop(first).set()
        slots.freed()

    async def regain(self) -> None:
        slots = self._slots
        if slots.has_room():
            slots.taken.add(self)
        elif self not in slots.taken:
            await slots.returning.setdefault(self, asyncio.Event()).wait()
