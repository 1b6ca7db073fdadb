"""An app whose writes end in every way, in several currencies, for the ledger and the trace."""

from typing import Annotated

from pydantic import BaseModel

from corridor import (
    Agent,
    Call,
    Money,
    Run,
    Saga,
    ToolError,
    allow,
    allow_all,
    ask,
    cap,
    deny,
    flow,
    shadow,
    tool,
    up_to,
)
from corridor.testing import ScriptedModel, use

Amount = Annotated[int, Money(currency_from="currency")]
Dollars = Annotated[int, Money("usd")]


class Order(BaseModel):
    charge: str
    amount: Amount
    currency: str = "usd"
    note: str = ""


def limits(amount: int):
    """Large refunds need a person, and very large ones two."""
    if amount > 1_000_000:
        return deny("no refund is that large")
    if amount > 100_000:
        return ask("a very large refund", approvers=2)
    return ask("above the automatic limit") if amount > 5000 else allow()


def new_limit(amount: int):
    return deny("the new limit is lower") if amount > 2000 else allow()


def own_charge(charge: str):
    return deny("that charge is under investigation") if "secret" in charge else allow()


monthly = cap("monthly", at_most=40, per=["context.customer"], window=30 * 86400)


@tool.read(gates=[own_charge])
async def get_charge(charge: str) -> str:
    """Look a charge up."""
    if charge == "ch_broken":
        raise KeyError("no such row")
    return f"{charge} was paid twice"


@tool.write(gates=[limits, monthly, shadow(new_limit)], key=["charge"], turns=False)
async def refund(charge: str, amount: Amount, currency: str = "usd", note: str = "") -> str:
    """Refund a charge."""
    if note == "decline":
        raise ToolError("the bank declined it")
    if note == "drop":
        raise ConnectionError("the line dropped")
    return f"re_{charge}"


@tool.write(gates=[allow_all])
async def release(call: Call, cents: Dollars) -> None:
    """Release a deposit."""


@tool.write(gates=[up_to(cents=50_000)], undo=release)
async def hold(cents: Dollars) -> None:
    """Hold a deposit."""


@flow
async def pay(run: Run, order: Order) -> str:
    return await run.call(refund, **order.model_dump())


@flow
async def book(run: Run, cents: Dollars) -> None:
    await run.call(hold, cents=cents)
    raise LookupError("no room is free")


@flow
async def check(run: Run, charge: str) -> str:
    return await run.call(get_charge, charge=charge)


def settle(prompt):
    """Its ticket ends with an amount. The charge is known only to the model."""
    amount = int(prompt.messages[0].text.split()[-1])
    turns = [use("get_charge", charge=f"ch_3Nx{amount}"), use("refund", charge=f"ch_3Nx{amount}", amount=amount)]
    return [*turns, "I have refunded it."][len(prompt.messages) // 2]


support = Agent(
    "support",
    model=ScriptedModel(settle, price=(3000, 15000)),
    instructions="Refund only what was paid twice.",
    tools=[get_charge, refund],
)
FLOWS = [pay, Saga("booking", book), check, support]


async def order(app, id, amount, customer="cus_1", tenant="acme", **more):
    given = {"charge": f"ch_{id}", "amount": amount} | more
    return await app.run(pay, given, id=id, tenant=tenant, context={"customer": customer})


async def decide(app, id, *names, approve=True, **more):
    for name in names:
        [request] = [each for each in await app.approvals(tenant="acme") if each.run_id == id]
        await (app.approve if approve else app.reject)(request.id, by=name, tenant="acme", **more)
    return await app.resume(id, tenant="acme")


async def every_outcome(app):
    """Each run's id says how it ends."""
    await order(app, "small", 900)
    await order(app, "yen", 3000, "cus_2", currency="jpy")
    await order(app, "approved", 9000)
    await decide(app, "approved", "dana")
    await order(app, "edited", 48000, "cus_2")
    await decide(app, "edited", "omar", args={"amount": 7000})
    await order(app, "voted", 200_000, "cus_3", currency="eur")
    await decide(app, "voted", "dana", "omar")
    await order(app, "rejected", 8000, "cus_3")
    await decide(app, "rejected", "dana", approve=False)
    await order(app, "denied", 2_000_000)
    await order(app, "waiting", 6000)
    await order(app, "failed", 100, note="decline")
    await order(app, "in_doubt", 200, note="drop")
    await order(app, "repeat", 900, charge="ch_small")
    await app.run("booking", 2500, id="undone", tenant="acme", context={"customer": "cus_2"})
    await order(app, "theirs", 777, tenant="globex")
