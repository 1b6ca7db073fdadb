"""What a held write would do to its caps."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from corridor.errors import InvalidValue
from corridor.runtime.requests import Request
from corridor.store import caps
from corridor.store.protocol import Sql
from corridor.tools.caps import Cap, Claim, label_of
from corridor.tools.declare import Tool
from corridor.values.packing import Json, pack


@dataclass(frozen=True, slots=True)
class CapRoom:
    """One total, as it is now. `limit` is None if a function gives it, and no write has been counted yet."""

    cap: Cap
    claim: Claim
    used: Decimal
    limit: Decimal | None

    @property
    def per(self) -> dict[str, Any]:
        return {name.removeprefix("context."): value for name, value in label_of(self.claim).items()}

    @property
    def amount(self) -> Decimal:
        return self.claim.amount or Decimal(0)

    @property
    def left_after(self) -> Decimal | None:
        """Below 0 if this write would pass the cap."""
        return None if self.limit is None else self.limit - self.used - self.amount


async def rooms_for(sql: Sql, tool: Tool[Any, Any], request: Request, context: Json, now: float) -> list[CapRoom]:
    """Of the caps that are enforced."""
    gates = (gate.function for gate in (tool.write.gates if tool.write else ()))
    rooms = []
    for cap in (gate for gate in gates if isinstance(gate, Cap)):
        try:
            claim = cap.claim(tool, request.tenant, context, pack(request.args, "the arguments"))
        except InvalidValue:  # the cap is newer than the request, whose call belongs to no total
            continue
        used = await caps.used(sql, claim.bucket, caps.window_start(now, cap.window))
        rooms.append(CapRoom(cap, claim, used, await _limit(sql, cap, claim)))
    return rooms


async def _limit(sql: Sql, cap: Cap, claim: Claim) -> Decimal | None:
    if isinstance(cap.at_most, Mapping):
        return Decimal(str({code.upper(): most for code, most in cap.at_most.items()}.get(claim.currency, 0)))
    if not callable(cap.at_most):
        return Decimal(str(cap.at_most))
    # The function needs a run to be called in, so this is what it gave for the total's latest write.
    rows = await sql.read("SELECT at_most FROM cap_totals WHERE bucket = ?", (claim.bucket,))
    return Decimal(rows[0][0]) if rows and rows[0][0] else None
