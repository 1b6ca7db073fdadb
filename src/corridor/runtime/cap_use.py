"""How much of each cap is used."""

from __future__ import annotations

import heapq
import json
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from corridor.store import caps
from corridor.store.protocol import Sql
from corridor.values.money import Unit


@dataclass(frozen=True, slots=True)
class CapUse:
    """One total of a cap. `at_most` is as of its latest write; `per` is None if its runs were erased or lost.

    `frees_at` is when the oldest write in it leaves the window. `counts` says that it counts calls.
    """

    name: str
    tenant: str
    per: dict[str, Any] | None
    used: int | Decimal
    at_most: int | Decimal | None
    left: int | Decimal | None
    window: float | None
    frees_at: float | None
    counts: bool
    currency: str | None
    digits: int | None

    def show(self, amount: int | Decimal) -> str:
        """An amount of this total, as a person reads it."""
        if self.currency and self.digits is not None and isinstance(amount, int):
            return Unit(self.currency, self.digits).show(amount)
        return f"{amount:,} {self.currency or ''}".strip()


async def fullest(sql: Sql, tenant: str | None, name: str | None, now: float, limit: int) -> list[CapUse]:
    found: list[tuple[Decimal, str, caps.Total, Decimal]] = []
    async for total, used in caps.totals(sql, tenant, name, now):
        if used:
            share = used / (Decimal(total.at_most or 0) or used)
            (heapq.heappush if len(found) < limit else heapq.heappushpop)(found, (share, total.bucket, total, used))
    return [await _use_of(sql, total, used, now) for _, _, total, used in sorted(found, reverse=True)]


async def _use_of(sql: Sql, total: caps.Total, used: Decimal, now: float) -> CapUse:
    currency, digits, counts = json.loads(total.unit)
    label = await caps.label_of(sql, total.bucket)
    first = await caps.oldest(sql, total.bucket, caps.window_start(now, total.seconds), 1)
    at_most = Decimal(total.at_most) if total.at_most else None
    return CapUse(
        name=total.name,
        tenant=total.tenant,
        per=json.loads(label) if label else None,
        used=_number(used),
        at_most=None if at_most is None else _number(at_most),
        left=None if at_most is None else _number(max(at_most - used, Decimal(0))),
        window=total.seconds,
        frees_at=first[0][0] + total.seconds if first and total.seconds else None,
        counts=counts,
        currency=currency or None,
        digits=digits,
    )


def _number(amount: Decimal) -> int | Decimal:
    return int(amount) if amount == amount.to_integral_value() else amount
