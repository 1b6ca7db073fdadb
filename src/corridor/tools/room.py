"""A write's room in its caps: reading their totals for the gates, and saying what its intent must reserve."""

from __future__ import annotations

import contextlib
from collections.abc import Collection
from decimal import Decimal

from corridor.errors import InvalidValue
from corridor.store import caps as totals
from corridor.store.protocol import Reservation
from corridor.tools.caps import Cap, Claim, caps_of, reservation
from corridor.tools.decisions import Decision, allow, deny
from corridor.tools.proposed import Proposed
from corridor.tools.recounting import count_earlier_writes

_ENTRIES_READ = 2000  # to say when there is room again


class Room:
    """For one pass through a write's gates."""

    def __init__(self, write: Proposed) -> None:
        self.terms: dict[object, str] = {}  # of each cap that has read its total
        self._write = write
        self._execution = write.effect.execution
        self._wanted: list[tuple[Cap, Claim, Decimal, bool]] = []

    async def judge(self, cap: Cap, *, enforced: bool, is_new: bool) -> Decision:
        """A call whose key is taken adds nothing, so no cap stands in the way of its first result."""
        write, execution = self._write, self._execution
        try:
            claim = cap.claim(write.tool, execution.row.tenant, execution.history.context, write.args)
        except InvalidValue as error:
            if error.code != "not_money":
                raise
            return deny(error.reason)
        limit = await cap.limit(write.call({}), claim)
        self._wanted.append((cap, claim, limit, enforced))
        if not is_new:
            return allow()
        self.terms[cap] = cap.terms(limit)
        await count_earlier_writes(execution, write.tool, cap, claim, limit)
        sql, since = execution.store.sql, totals.window_start(execution.clock(), cap.window)
        used = await totals.used(sql, claim.bucket, since)
        is_over = claim.amount and used + claim.amount > limit
        oldest = await totals.oldest(sql, claim.bucket, since, _ENTRIES_READ) if is_over else []
        return cap.judge(claim, limit, used, oldest)

    def reservations(self, approved: Collection[str]) -> list[Reservation]:
        """One for each total. It must fit under the lowest limit that is enforced, and that nobody has lifted."""
        found: dict[str, Reservation] = {}
        for cap, claim, limit, enforced in self._wanted:
            binds = enforced and not (cap.over == "ask" and cap.topic in approved)
            wanted = reservation(cap, claim, limit, self._execution.clock(), binds=binds)
            other = found.setdefault(claim.bucket, wanted)
            if binds and (not other.binds or limit < Decimal(other.at_most)):
                found[claim.bucket] = wanted
        return [wanted for wanted in found.values() if Decimal(wanted.amount)]


def regardless(write: Proposed) -> list[Reservation]:
    """For an attempt that no gate can stop any more, as an earlier one may have landed."""
    execution, found = write.effect.execution, {}
    for cap in caps_of(write.tool):
        with contextlib.suppress(InvalidValue):
            claim = cap.claim(write.tool, execution.row.tenant, execution.history.context, write.args)
            found[claim.bucket] = reservation(cap, claim, None, execution.clock(), binds=False)
    return [wanted for wanted in found.values() if Decimal(wanted.amount)]
