"""An app with a money policy: a daily cap, two approvers for large payouts, and a rule on trial."""

from typing import Annotated

from pydantic import BaseModel

from corridor import Call, Money, Run, allow, ask, cap, deny, flow, shadow, tool
from tests.support import Ledger

Dollars = Annotated[int, Money("usd")]
Amount = Annotated[int, Money(currency_from="currency")]


class Order(BaseModel):
    cents: Dollars
    items: int = 1


class Line(BaseModel):
    amount: Amount
    currency: str = "usd"


def four_eyes(call: Call, cents: int):
    if cents > 50_000:
        return ask("a large payout", approvers=2, group="finance", not_starter=True)
    return ask("above the automatic limit") if cents > 5000 else allow()


def stricter(call: Call, cents: int):
    return deny("the new rule says no") if cents > 1000 else allow()


daily = cap("daily", at_most=500_000, sum="cents", window=86400)


@tool.write(gates=[four_eyes, daily, shadow(stricter)])
def payout(call: Call, cents: Dollars, items: int) -> str:
    Ledger(call.deps).add(cents, items)
    return "paid"


@tool.write
def remit(call: Call, amount: Amount, currency: str, fees: list[Dollars]) -> str:
    Ledger(call.deps).add(amount, currency, *fees)
    return "sent"


@flow
async def pay(run: Run, order: Order) -> str:
    return await run.call(payout, cents=order.cents, items=order.items)


@flow
async def abroad(run: Run, line: Line) -> str:
    return await run.call(remit, amount=line.amount, currency=line.currency, fees=[150])


@flow
async def haggle(run: Run) -> Dollars:
    return await run.ask("How much?", returns=Dollars)


FLOWS = [pay, abroad, haggle]
