"""An order's three writes, each with the write that undoes it.

A write is keyed by its order, so an order that is submitted twice is filled once. An undo is keyed by the id of what it
reverses and not by the order, since an order that was undone may be placed, and undone, again.
"""

from __future__ import annotations

from typing import Annotated

from corridor import Call, Money, Rate, RetryAfter, ToolError, after, allow_all, tool, up_to
from corridor.examples.orders.providers import Action, Entry, Providers, Refused, TooManyRequests

Cents = Annotated[int, Money("usd")]

TIMEOUT = 5  # the longest, in seconds, that a provider may take to commit
PROCESSOR = Rate(25, per=1, name="card processor")  # it counts charges and refunds together


def _post(call: Call, order_id: str, action: Action, amount: int, about: str) -> str:
    """Only these two errors say that nothing happened. After any other, Corridor asks `_find`."""
    providers: Providers = call.deps
    try:
        return providers.post(Entry(call.tenant, order_id, action, amount, about, call.key))
    except TooManyRequests as busy:
        raise RetryAfter(busy.seconds, "the provider is busy") from busy
    except Refused as refusal:
        raise ToolError(str(refusal), code="refused") from refusal


def _find(call: Call) -> str | None:
    providers: Providers = call.deps
    return providers.find(call.key)


@tool.write(gates=[allow_all], key=["result"], reconcile=_find, timeout=TIMEOUT)
def release(call: Call, order_id: str, quantity: int, result: str) -> str:
    """Put reserved stock back on sale."""
    return _post(call, order_id, "release", quantity, result)


@tool.write(gates=[up_to(quantity=100)], key=["order_id"], reconcile=_find, timeout=TIMEOUT, undo=release)
def reserve(call: Call, order_id: str, sku: str, quantity: int) -> str:
    """Set stock aside for an order."""
    return _post(call, order_id, "reserve", quantity, sku)


@tool.write(gates=[allow_all], key=["result"], reconcile=_find, timeout=TIMEOUT, rate=PROCESSOR)
def refund(call: Call, order_id: str, cents: Cents, result: str) -> str:
    """Give a charge back in full."""
    return _post(call, order_id, "refund", cents, result)


@tool.write(
    gates=[after(reserve, match=["order_id"]), up_to(cents=100_000)],
    key=["order_id"],
    reconcile=_find,
    timeout=TIMEOUT,
    rate=PROCESSOR,
    undo=refund,
)
def charge(call: Call, order_id: str, card: str, cents: Cents) -> str:
    """Charge a card for an order."""
    return _post(call, order_id, "charge", cents, card)


@tool.write(gates=[allow_all], key=["result"], reconcile=_find, timeout=TIMEOUT)
def recall(call: Call, order_id: str, quantity: int, result: str) -> str:
    """Have the carrier bring a parcel back."""
    return _post(call, order_id, "recall", quantity, result)


# The last write needs an undo too. A cancel may come while it is being sent, and would refund goods that have left.
@tool.write(gates=[after(charge, match=["order_id"])], key=["order_id"], reconcile=_find, timeout=TIMEOUT, undo=recall)
def ship(call: Call, order_id: str, sku: str, quantity: int) -> str:
    """Hand a packed order to the carrier, and return its tracking number."""
    return _post(call, order_id, "ship", quantity, sku)
