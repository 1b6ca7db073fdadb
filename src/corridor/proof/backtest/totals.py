"""A cap's total as it would have stood, in memory."""

from __future__ import annotations

import math
from collections import OrderedDict
from collections.abc import Hashable, Iterator
from decimal import Decimal
from itertools import islice

_ENTRIES_READ = 50  # to say when there is room again


class Total:
    """Time only moves forward. As in the store, a write counts once, and from its latest attempt."""

    __slots__ = ("_entries", "_used", "added_at", "removed_at")

    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, tuple[float, Decimal]] = OrderedDict()
        self.added_at = -math.inf  # when it last got a write that was not really sent
        self.removed_at = -math.inf  # when it last went without one that was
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

    def release(self, write: Hashable) -> None:
        if write in self._entries:
            self._used -= self._entries.pop(write)[1]
