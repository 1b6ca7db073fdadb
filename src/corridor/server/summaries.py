"""A summary of each open request, kept in memory, so that the inbox can search and sort thousands at once.

The store says each time which are open, so every process lists the same. Only what is new or has new votes is read.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from corridor.runtime.requests import Request
from corridor.views.inbox import Summary

_BATCH = 200
_IDLE = 600.0  # seconds after which an inbox that nobody has open is forgotten
_MOST_INBOXES = 500


@dataclass(frozen=True, slots=True)
class Kept:
    """`policy` has only what says who may decide the request. It is None if this inbox's readers may not."""

    summary: Summary
    votes: object
    policy: Request | None
    policy_key: str  # equal for requests that the same people may decide


@dataclass(slots=True)
class _Inbox:
    kept: dict[str, Kept] = field(default_factory=dict)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    used_at: float = 0.0


class Summaries:
    def __init__(self) -> None:
        self._inboxes: dict[Hashable, _Inbox] = {}

    async def of(
        self, whose: Hashable, votes: Mapping[str, object], load: Callable[[Sequence[str]], Awaitable[list[Kept]]]
    ) -> list[Kept]:
        """`votes` has each open request's, by its id. Readers who are shown different things differ in `whose`."""
        inbox = self._inbox(whose)
        async with inbox.lock:
            known = inbox.kept
            missing = [id for id, cast in votes.items() if id not in known or known[id].votes != cast]
            for start in range(0, len(missing), _BATCH):
                known |= {kept.summary.id: kept for kept in await load(missing[start : start + _BATCH])}
                await asyncio.sleep(0)
            for id in known.keys() - votes.keys():
                del known[id]
            return list(known.values())

    def _inbox(self, whose: Hashable) -> _Inbox:
        """The dict is in the order of use."""
        now, inboxes = time.monotonic(), self._inboxes
        inbox = inboxes[whose] = inboxes.pop(whose, _Inbox())
        inbox.used_at = now
        while len(inboxes) > _MOST_INBOXES or next(iter(inboxes.values())).used_at < now - _IDLE:
            del inboxes[next(iter(inboxes))]
        return inbox
