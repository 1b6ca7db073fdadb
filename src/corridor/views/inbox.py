"""Searching, sorting and paging open requests, by a summary of each."""

from __future__ import annotations

import heapq
import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, TypeAlias

from corridor.runtime.requests import Request
from corridor.values.packing import as_json
from corridor.views.amounts import amounts_at

Sort: TypeAlias = Literal["oldest", "newest", "amount", "deadline"]
Position: TypeAlias = tuple[float, float, float, str]  # in some order; it ends with the request's id

# The names under which a context or a call says whom it is for, the surest first.
_CUSTOMER = [
    re.compile(rf"{word}(_?(id|number|name|email))?", re.IGNORECASE)
    for word in ("customer", "client", "account", "user", "member", "patient", "merchant", "vendor", "payee")
]
_SEARCHED = 4000  # characters of each request
_LAST = 1e300


@dataclass(frozen=True, slots=True)
class Customer:
    """With `is_vouched`, it is a field of the run's context. Otherwise it is an argument, which a model may choose."""

    field: str
    value: str | int
    is_vouched: bool


@dataclass(frozen=True, slots=True)
class Summary:
    """`amount` is its largest amount of money, in whole units. `number` is its largest other number."""

    id: str
    kind: str
    tool: str
    created_at: float
    expires_at: float | None
    customer: Customer | None
    amount: float
    number: float
    text: str

    def position(self, sort: Sort) -> Position:
        if sort == "amount":
            return -self.amount, -self.number, self.created_at, self.id
        if sort == "deadline":
            return self.expires_at or _LAST, 0.0, self.created_at, self.id
        return 0.0, 0.0, self.created_at if sort == "oldest" else -self.created_at, self.id


@dataclass(frozen=True, slots=True)
class InboxFilter:
    """Every word of `text` must be in the request, in any case, whole or in part."""

    text: str = ""
    kind: str = ""
    tool: str = ""

    def matching(self, summaries: Iterable[Summary]) -> list[Summary]:
        found = list(summaries)
        if self.kind:
            found = [each for each in found if each.kind == self.kind]
        if self.tool:
            found = [each for each in found if each.tool == self.tool]
        for word in set(self.text.casefold().split()):
            found = [each for each in found if word in each.text]
        return found


def first_after(summaries: Iterable[Summary], sort: Sort, after: Position | None, count: int) -> list[Summary]:
    position: Callable[[Summary], Position] = lambda each: each.position(sort)  # noqa: E731
    if after is not None:
        summaries = (each for each in summaries if position(each) > after)
    return heapq.nsmallest(count, summaries, key=position)


def cursor_of(position: Position) -> str:
    return "~".join(map(str, position))


def position_from(cursor: str) -> Position | None:
    """None unless `cursor_of` could have made it."""
    try:
        first, second, at, id = cursor.split("~", 3)
        position = float(first), float(second), float(at), id
    except ValueError:
        return None
    return position if all(map(math.isfinite, position[:3])) else None


def summary_of(request: Request, started: Mapping[str, Any], context: Any) -> Summary:
    """`started` is the data of its run's first event, and `context` the context in that, unpacked."""
    args = as_json(request.args)
    amounts = amounts_at(args, request.money)
    numbers = [abs(value) for name, value in request.args.items() if name not in amounts and _is_number(value)]
    sizes = [float(re.sub(r"[^\d.]", "", shown.split()[-1]).strip(".") or 0) for shown in amounts.values()]
    words = [request.id, request.run_id, request.tool, started.get("flow"), started.get("by"), *values_within(context)]
    words += [*amounts.values(), *(shown.replace(",", "") for shown in amounts.values())]
    words += [request.reason[:1000], *values_within(args), *values_within(started.get("input"))]
    return Summary(
        request.id,
        request.kind,
        request.tool or "",
        request.created_at,
        request.expires_at,
        customer_of(context, args),
        min(max(sizes, default=-1.0), _LAST),
        float(min(max(numbers, default=-1), _LAST)),
        " ".join(str(word)[:1000] for word in words if word is not None)[:_SEARCHED].casefold(),
    )


def customer_of(context: Any, args: Mapping[str, Any]) -> Customer | None:
    """With no field named for one, it is the context's first: that says whose the run is."""
    vouched = _identities(as_json(context), True)
    for candidates in (vouched, _identities(args, False)):
        for name in _CUSTOMER:
            if found := next((each for each in candidates if name.fullmatch(each.field)), None):
                return found
    return next(iter(vouched), None)


def _identities(fields: Any, is_vouched: bool) -> list[Customer]:
    items = fields.items() if isinstance(fields, dict) else ()
    return [Customer(name, value, is_vouched) for name, value in items if type(value) in (str, int) and value != ""]


def _is_number(value: Any) -> bool:
    return type(value) is int or (type(value) in (float, Decimal) and Decimal(value).is_finite())


def values_within(data: Any) -> Iterable[Any]:
    if not isinstance(data, dict | list):
        return [data]
    items = list(data.values() if isinstance(data, dict) else data)[:200]
    return [value for item in items for value in values_within(item)]
