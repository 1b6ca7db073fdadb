"""The order's flow. It says only how an order goes right: the `Saga` around it undoes one that does not."""

from __future__ import annotations

from pathlib import Path

from pydantic import BaseModel, Field

from corridor import App, GaveUp, Run, Saga, flow
from corridor.examples.orders.providers import Providers
from corridor.examples.orders.tools import Cents, charge, reserve, ship


class Order(BaseModel):
    id: str = Field(min_length=1)
    sku: str = Field(min_length=1)
    quantity: int = Field(gt=0)
    card: str = Field(min_length=1)
    cents: Cents = Field(gt=0)
    pack_within: float = Field(default=86_400, gt=0, description="Seconds that the warehouse has to answer")


class Packing(BaseModel):
    """The warehouse's event. Its name is `packing`, and its key is the order's id."""

    packed: bool
    problem: str = ""


@flow
async def fulfil(run: Run, order: Order) -> str:
    """Reserve, charge, wait for the warehouse and ship. Returns the tracking number."""
    await run.call(reserve, order_id=order.id, sku=order.sku, quantity=order.quantity)
    await run.call(charge, order_id=order.id, card=order.card, cents=order.cents)
    try:
        packing = await run.receive("packing", order.id, returns=Packing, timeout=order.pack_within)
    except TimeoutError:
        raise GaveUp("the warehouse did not answer in time") from None
    if not packing.packed:
        raise GaveUp(f"the warehouse could not pack it: {packing.problem or 'it gave no reason'}")
    return await run.call(ship, order_id=order.id, sku=order.sku, quantity=order.quantity)


order = Saga("order", fulfil)


def build(providers: Providers, store: str | Path | None = None) -> App:
    return App([order], store=store, deps=providers)
