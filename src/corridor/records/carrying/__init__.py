"""Carrying over a restore what the replaced store has ended or used up since the backup, in either kind of database.

No log of erasures is kept, since it would name the erased. So the two stores are compared. Each step only takes away.
"""

from __future__ import annotations

from collections.abc import Awaitable
from dataclasses import dataclass
from typing import TypeVar

from corridor.records.carrying import controls, keys, memories, runs
from corridor.records.carrying.keys import LostWrite
from corridor.records.carrying.replaced import Damaged, Replaced
from corridor.store.protocol import Sql, Store

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Carried:
    """How many of each were carried over from the replaced store. `unread` names what damage kept from being read.

    Unless `is_complete`, that store is damaged or has lost time itself, so more may have happened than it told.
    """

    write_keys: int
    erased_runs: int
    cancelled_runs: int
    memories: int
    events: int
    revoked_keys: int
    pauses: int
    trust_levels: int
    is_complete: bool
    unread: list[str]


@dataclass(frozen=True, slots=True)
class Comparison:
    """`until` is the exact end of the period that is lost, if that is known."""

    carried: Carried
    writes: list[LostWrite] | None
    until: float | None


async def carry_over(source: Sql, new: Store, now: float) -> Comparison:
    """Nothing else may use `new` until this has ended, and nothing may have written to it yet."""
    unread: list[str] = []

    async def read(what: str, step: Awaitable[T]) -> T | None:
        try:
            return await step
        except Damaged:
            unread.append(what)
            return None

    old = await read("its history", Replaced.of(source, new)) or Replaced(source)
    trust = await read("trust levels", controls.lower_trust(old, new, now))  # before an erasure takes its requests
    erased, cancelled = runs.Erased(), set[int]()
    await read("erased runs", runs.erase_again(old, new, now, erased))
    await read("cancelled runs", runs.cancel_again(old, new, now, cancelled))
    writes = await read("write keys", keys.carry_keys(old, new, cancelled))
    forgotten = await read("memories", memories.forget_again(old, new, erased.runs))
    events = await read("outside events", memories.erase_events_again(old, new))
    revoked = await read("API keys", controls.revoke_again(old, new))
    pauses = await read("pauses", controls.pause_again(old, new))
    until = await read("its last write", old.last_active()) if not old.gaps else None
    carried = Carried(
        write_keys=sum(write.carried for write in writes or ()),
        erased_runs=erased.count,
        cancelled_runs=len(cancelled),
        memories=forgotten or 0,
        events=events or 0,
        revoked_keys=revoked or 0,
        pauses=pauses or 0,
        trust_levels=trust or 0,
        is_complete=not old.gaps and not unread,
        unread=unread,
    )
    return Comparison(carried, writes, until)
