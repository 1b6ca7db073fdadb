"""`cap`: a gate on a total across runs. This file is its arithmetic and its wording; `room.py` keeps its totals."""

from __future__ import annotations

import asyncio
import functools
import json
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from hashlib import sha256
from typing import Any, Literal, TypeAlias

from corridor.errors import InvalidValue, UsageError
from corridor.store.protocol import Reservation
from corridor.threads import call_off_loop
from corridor.tools.binding import require_names
from corridor.tools.call import Call
from corridor.tools.decisions import Decision, allow, ask, deny
from corridor.tools.declared import Declared
from corridor.tools.fields import CONTEXT, value_of
from corridor.tools.gates import BuiltIn, Number, is_number
from corridor.tools.policy import GATE_TIMEOUT
from corridor.values.canonical import canonical
from corridor.values.durations import Duration, seconds_in
from corridor.values.labels import check_label
from corridor.values.money import Unit
from corridor.values.packing import Json, as_json, dumps, unpack

Limit: TypeAlias = Number | Mapping[str, Number] | Callable[[Call], Number | Awaitable[Number]]


@dataclass(frozen=True, slots=True)
class Claim:
    """What one call would add to which total. `amount` is None if it is not a number of 0 or more."""

    series: str
    bucket: str
    per: Mapping[str, Json]
    amount: Decimal | None
    currency: str = ""
    unit: Unit | None = None

    def show(self, amount: Decimal) -> str:
        if self.unit and amount == amount.to_integral_value():
            return self.unit.show(int(amount))
        return f"{amount:,f} {self.currency}".strip()


@dataclass(frozen=True, eq=False)
class Cap(BuiltIn):
    """The gate that `cap` makes."""

    name: str
    at_most: Limit
    sum: str | None
    per: tuple[str, ...]
    window: float | None
    over: Literal["ask", "deny"]

    @property
    def __name__(self) -> str:
        return f"cap({self.name})"

    @property
    def topic(self) -> str:
        """An approval to go over it holds however the total moves meanwhile."""
        return f"over {self.__name__}"

    def fit(self, tool: str, arguments: Sequence[str]) -> None:
        role = f"in the gate {self.__name__} of {tool!r}"
        require_names(filter(None, [self.sum]), arguments, f"sum= {role}")
        require_names([name for name in self.per if not name.startswith(CONTEXT)], arguments, f"per= {role}")

    async def __call__(self, call: Call, /, **arguments: Any) -> Decision:
        raise UsageError(f"{self.__name__} goes straight into a write's gates=, as the store must reserve its amount")

    def series(self, tenant: str) -> str:
        """Caps with one name and window share their totals, whatever their tools call the arguments."""
        return _series(tenant, self.name, self.window, self.sum is None, len(self.per))

    def terms(self, limit: Decimal) -> str:
        """With this in the journal, a backtest can tell a cap that has changed from a race that was lost."""
        return _series(self.name, self.window, self.over, str(limit.normalize()), self.sum, *self.per)[:12]

    def currency_in(self, tool: Declared[Any]) -> str:
        """The currency of the amount that it adds up, or the argument that gives it. Empty if there is none."""
        if self.sum is not None and (money := tool.parameters.amounts.places.get((self.sum,))):
            return money.currency or money.currency_from or ""
        return "currency" if self.sum is not None and "currency" in tool.parameters.names else ""

    def claim(self, tool: Declared[Any], tenant: str, context: Json, args: Mapping[str, Json]) -> Claim:
        """Raises `InvalidValue` if the call does not say whose total it belongs to."""
        per = {name: value_of(name, args, context) for name in self.per}
        for name, value in per.items():
            if value is None or value == "":
                where = "pass it in context=" if name.startswith(CONTEXT) else "the call has none"
                raise InvalidValue(f"{self.__name__} is per {name}, which has no value: {where}", code="no_bucket")
        amount: Decimal | None = Decimal(1)
        currency, unit = "", None
        if self.sum is not None:
            given = unpack(args.get(self.sum))
            amount = Decimal(str(given)) if is_number(given) and given >= 0 else None
            currency, unit = _currency_of(tool, self.sum, args)
        return self.claim_on(tenant, per, amount, currency, unit)

    def claim_on(
        self, tenant: str, per: Mapping[str, Json], amount: Decimal | None, currency: str, unit: Unit | None
    ) -> Claim:
        series = self.series(tenant)
        bucket = sha256(dumps([series, currency, list(map(_as_id, per.values()))], sort=True)).hexdigest()[:32]
        return Claim(series, bucket, per, amount, currency, unit)

    async def limit(self, call: Call, claim: Claim) -> Decimal:
        limit: object = self.at_most
        if isinstance(limit, Mapping):  # a currency that it does not list has no room
            limit = {code.upper(): most for code, most in limit.items()}.get(claim.currency, 0)
        elif callable(limit):
            async with asyncio.timeout(GATE_TIMEOUT):
                limit = await call_off_loop(limit, call)
        return Decimal(str(_checked(limit, self.name)))

    def judge(self, claim: Claim, limit: Decimal, used: Decimal, oldest: Iterable[tuple[float, Decimal]]) -> Decision:
        """`oldest` are the times and amounts in the window, oldest first. They are read only if there is no room."""
        if claim.amount is None:
            return deny(f"{self.sum} must be a number of 0 or more")
        if not claim.amount or used + claim.amount <= limit:
            return allow()
        left = claim.show(max(limit - used, Decimal(0)))
        reason = (
            f"{claim.show(claim.amount)} more would pass the cap {self.name!r} of {claim.show(limit)}: "
            f"{claim.show(used)} is used and {left} is left. {self._room_again(claim.amount, limit, used, oldest)}"
        )
        return ask(reason, topic=self.topic) if self.over == "ask" else deny(reason)

    def _room_again(
        self, amount: Decimal, limit: Decimal, used: Decimal, oldest: Iterable[tuple[float, Decimal]]
    ) -> str:
        if amount > limit:
            return "This is more than the whole cap, so there will never be room"
        if self.window is None:
            return "It has no window, so no room comes back"
        at = 0.0
        for at, entry in oldest:
            used -= entry
            if used + amount <= limit:
                return f"There is room again at {_moment(at + self.window)}"
        return f"There is room again some time after {_moment(at + self.window)}"


def cap(
    name: str,
    *,
    at_most: Limit,
    sum: str | None = None,
    per: Sequence[str] = (),
    window: Duration | None = None,
    over: Literal["ask", "deny"] = "ask",
) -> Cap:
    """The gate on a total across a tenant's runs. Tools may share one.

    Args:
        at_most: A number, a number for each currency, or a function of the `Call`.
        sum: The argument to add up. Without it, calls are counted.
        per: Arguments and "context.<field>" names. Each set of their values has a total of its own.
        window: How long a write counts for. It rolls. By default, for ever.
        over: What happens to a call that has no room.
    """
    check_label(name, "cap's name")
    for limit in at_most.values() if isinstance(at_most, Mapping) else [at_most]:
        if not callable(at_most):
            _checked(limit, name)
    if not isinstance(per, list | tuple) or not all(isinstance(field, str) and field != CONTEXT for field in per):
        raise UsageError(f'per= of the cap {name!r} takes a list of names, as in ["context.customer"]; got {per!r}')
    if not isinstance(sum, str | None):
        raise UsageError(f"sum= of the cap {name!r} takes the name of one argument; got {sum!r}")
    if over not in ("ask", "deny"):
        raise UsageError(f"over= of the cap {name!r} must be 'ask' or 'deny'; got {over!r}")
    seconds = None if window is None else seconds_in(window, f"window= of the cap {name!r}")
    if seconds == 0:
        raise UsageError(f"window= of the cap {name!r} must be more than 0 seconds, or None for all time")
    return Cap(name, at_most, sum, tuple(per), seconds, over)


def check_shared(tools: Iterable[tuple[Declared[Any], Cap]]) -> None:
    """Caps that are meant to share their totals must not part them without a word."""
    first: dict[tuple[str, float | None], tuple[Declared[Any], Cap]] = {}
    for tool, cap in tools:
        other_tool, other = first.setdefault((cap.name, cap.window), (tool, cap))
        if len(cap.per) != len(other.per) or (cap.per != other.per and set(cap.per) == set(other.per)):
            why = f"it is per {list(other.per)} in one and per {list(cap.per)} in the other"
        elif (cap.sum is None) != (other.sum is None):
            why = "one counts calls and the other adds amounts up"
        elif bool(cap.currency_in(tool)) != bool(other.currency_in(other_tool)):
            why = "only one's amount has a currency: mark both as Money"
        else:
            continue
        raise UsageError(f"{other_tool.name!r} and {tool.name!r} cannot share the cap {cap.name!r}, as {why}")


def caps_of(tool: Declared[Any]) -> list[Cap]:
    """Enforced, or in shadow."""
    gates = (*tool.write.gates, *tool.write.shadows) if tool.write else ()
    return [gate.function for gate in gates if isinstance(gate.function, Cap)]


def reservation(cap: Cap, claim: Claim, limit: Decimal | None, at: float, *, binds: bool) -> Reservation:
    unit = json.dumps([claim.currency, claim.unit.digits if claim.unit else None, cap.sum is None])
    label, at_most = json.dumps(label_of(claim)), "" if limit is None else f"{limit:f}"
    amount = f"{claim.amount or Decimal(0):f}"
    return Reservation(claim.bucket, claim.series, cap.name, unit, label, cap.window, at, amount, at_most, binds)


def label_of(claim: Claim) -> Json:
    return {name: as_json(unpack(value)) for name, value in claim.per.items()}


@functools.lru_cache(maxsize=1024)
def _series(*identity: Json) -> str:
    return sha256(dumps(list(identity))).hexdigest()[:32]


def _currency_of(tool: Declared[Any], amount: str, args: Mapping[str, Json]) -> tuple[str, Unit | None]:
    """An amount that is not marked as money is still not added to one in another `currency`."""
    money = tool.parameters.amounts.places.get((amount,))
    if money and (unit := money.unit(args)):
        return unit.currency, unit
    given = args.get(money.currency_from or "" if money else "currency")
    if money:  # or a model could open a new total with each spelling
        raise InvalidValue(f"{money.currency_from} must be a currency's three-letter code", code="not_money")
    return "" if given is None else str(unpack(given)).strip().upper(), None


def _as_id(value: Json) -> Json:
    """The customer 7 is the customer "7"."""
    is_id = type(value) is int or (isinstance(value, dict) and "$uuid" in value)
    return str(unpack(value)) if is_id else canonical(value)


def _checked(limit: object, name: str) -> Number:
    if not is_number(limit) or limit < 0:
        raise UsageError(f"at_most= of the cap {name!r} must be, or give, a number of 0 or more; got {limit!r}")
    return limit


def _moment(at: float) -> str:
    return datetime.fromtimestamp(min(at, 2.5e11) + 0.999, UTC).isoformat(timespec="seconds")
