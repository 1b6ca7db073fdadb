"""A cap's total as it would have stood, in memory."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Hashable, Iterator
from decimal import Decimal
from itertools import islice

_ENTRIES_READ = 50  # to say when there is room again
_RELEASES_KEPT = 1000


class Total:
    """Time only moves forward. As in the store, a write counts once, and from its latest attempt."""

    __slots__ = ("_entries", "_released", "_used")

    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, tuple[float, Decimal]] = OrderedDict()
        self._released: list[tuple[float, Decimal]] = []
        self._used = Decimal(0)

    def used(self, since: float) -> Decimal:
        while self._entries and next(iter(self._entries.values()))[0] <= since:
            self._used -= self._entries.popitem(last=False)[1][1]
        return self._used

    def oldest(self) -> Iterator[tuple[float, Decimal]]:
        return islice(self._entries.values(), _ENTRIES_READ)

    def reserve(self, write: Hashable, at: float, amount: Decimal) -> None:
        if write in self._entries:
            self._used -= self._entries.pop(write)[1]
        self._entries[write] = at, amount
        self._used += amount

    def release(self, write: Hashable, on_disk_by: float) -> None:
        if write in self._entries:
            amount = self._entries.pop(write)[1]
            self._used -= amount
            self._released.append((on_disk_by, amount))
            del self._released[:-_RELEASES_KEPT]

    def being_released(self, at: float) -> Decimal:
        """Room that was given back, though someone who looked at this time may not have seen that yet."""
        return sum((amount for by, amount in self._released if by >= at), Decimal(0))
