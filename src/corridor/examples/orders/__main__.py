"""`python -m corridor.examples.orders`: one order ships, and four are undone. It needs no key, and leaves no file."""

from __future__ import annotations

import argparse
import asyncio
import tempfile
from collections.abc import Sequence
from pathlib import Path

from corridor import App
from corridor.examples.orders.process import Order, Packing, build, order
from corridor.examples.orders.providers import BUSY_CARD, DECLINED_CARD, Entry, Providers


def _say(label: str, text: object) -> None:
    print(f"{label:>11}  {text}")


def _describe(entry: Entry) -> str:
    if entry.action in ("charge", "refund"):
        return f"${entry.amount / 100:.2f}"
    return f"{entry.amount} kettles"


class Story:
    """It plays the customer and the warehouse, and tells what the providers' ledger shows after each move."""

    def __init__(self, app: App, providers: Providers) -> None:
        self._app = app
        self._providers = providers
        self._told = 0

    async def place(self, id: str, title: str, card: str = "tok_visa", pack_within: float = 86_400) -> None:
        print(f"\n{id}: {title}")
        placed = Order(id=id, sku="kettle", quantity=2, card=card, cents=4800, pack_within=pack_within)
        await self._app.run(order, placed, id=id)
        await self._tell(id)

    async def answer(self, id: str, packing: Packing) -> None:
        _say("warehouse", packing.problem or "packed")
        await self._app.send("packing", id, packing)
        await self._app.resume(id)
        await self._tell(id)

    async def stay_silent(self, id: str) -> None:
        _say("warehouse", "says nothing")
        while (await self._app.resume(id)).status == "waiting":
            await asyncio.sleep(0.1)
        await self._tell(id)

    async def cancel(self, id: str) -> None:
        _say("customer", "cancels")
        await self._app.cancel(id)
        await self._tell(id)

    async def _tell(self, id: str) -> None:
        entries = list(self._providers.ledger().values())
        for entry in entries[self._told :]:
            _say(entry.action, _describe(entry))
        self._told = len(entries)
        result = await self._app.result(id)
        _say(result.status, result.output or result.reason)


async def _tell_story(folder: Path) -> None:
    providers = Providers(folder / "providers.db")
    async with build(providers, folder / "corridor.db") as app:
        story = Story(app, providers)
        await story.place("order_1", "the card processor is busy at first, and then all goes well", card=BUSY_CARD)
        await story.answer("order_1", Packing(packed=True))
        await story.place("order_2", "the card is declined", card=DECLINED_CARD)
        await story.place("order_3", "the warehouse cannot pack it")
        await story.answer("order_3", Packing(packed=False, problem="the last two are dented"))
        await story.place("order_4", "the warehouse has a second to answer", pack_within=1)
        await story.stay_silent("order_4")
        await story.place("order_5", "the customer thinks again")
        await story.cancel("order_5")
    entries = providers.ledger().values()
    charged = sum(entry.amount for entry in entries if entry.action == "charge")
    refunded = sum(entry.amount for entry in entries if entry.action == "refund")
    parcels = sum(entry.action == "ship" for entry in entries)
    print(f"\nThe ledger shows ${charged / 100:.2f} charged, ${refunded / 100:.2f} refunded and {parcels} shipped.")


def main(argv: Sequence[str] | None = None) -> None:
    argparse.ArgumentParser(prog="python -m corridor.examples.orders", description=__doc__).parse_args(argv)
    with tempfile.TemporaryDirectory(prefix="corridor-orders-") as folder:
        asyncio.run(_tell_story(Path(folder)))


if __name__ == "__main__":
    main()
