"""The application whose runs wait on what format 2 added. It is frozen: if it stops working, so do users' programs."""

from datetime import datetime, timedelta
from typing import Annotated

from corridor import (
    App,
    Money,
    Rate,
    RetryAfter,
    Run,
    Saga,
    Schedule,
    allow,
    allow_all,
    ask,
    cap,
    flow,
    sourced,
    tool,
    up_to,
)
from tests.release.format_1.application import MADE_AT

Dollars = Annotated[int, Money("usd")]
ACCOUNT = "DE89370400440532013000"

# Each tool says here that it ran. A replay must add nothing.
happened: list[str] = []


def at_first() -> bool:
    """Whether the store is being made. The providers' troubles are over afterwards."""
    return happened[:1] == ["making"]


def large(cents: int):
    return ask("it is large", approvers=2, group="finance", not_starter=True) if cents > 50_000 else allow()


daily = cap("daily", at_most=100_000, sum="cents", per=["context.customer"], window=timedelta(days=1), over="deny")


@tool.write(gates=[daily, large], turns=False)
async def refund(cents: Dollars) -> str:
    """Refund an amount."""
    happened.append(f"refund {cents}")
    return "refunded"


@tool.write(gates=[allow_all])
async def give_back(result: str, cents: Dollars) -> None:
    """Reverse a charge."""
    happened.append(f"give back {cents} of {result}")


@tool.write(gates=[allow_all], key=["order"], undo=give_back)
async def charge(order: str, cents: Dollars) -> str:
    """Charge a card."""
    happened.append(f"charge {order}")
    return f"ch_{order}"


@tool.write(gates=[allow_all], rate=Rate(5, per=1))
async def mail(to: str) -> None:
    """Send a mail, through a provider that is busy at first."""
    if at_first():
        raise RetryAfter(600)
    happened.append(f"mail {to}")


def in_funds(account: str):
    return allow()


@tool.write(gates=[in_funds])
async def wire(account: str) -> str:
    """Send money, over a line that drops at first."""
    happened.append(f"wire {account}")
    if at_first():
        raise ConnectionError("the line dropped")
    return "sent"


@tool.read(trusted=["account"])
async def find_vendor(name: str) -> dict[str, str]:
    """Look a vendor up."""
    happened.append(f"find {name}")
    return {"account": ACCOUNT, "memo": "GB33BUKB20201555555555"}


@tool.write(gates=[sourced("account", otherwise="deny"), up_to(cents=5000)])
async def pay(account: str, cents: Dollars) -> str:
    """Pay a vendor."""
    happened.append(f"pay {account} {cents}")
    return "paid"


@flow
async def ticket(run: Run, cents: int) -> str:
    return await run.call(refund, cents)


@flow
async def fulfil(run: Run, order: str) -> int:
    await run.call(charge, order, 2400)
    is_new = await run.patched("parcels")
    return await run.receive("packed", order, returns=int, timeout=timedelta(days=7)) * (10 if is_new else 1)


@flow
async def notify(run: Run, to: str) -> None:
    await run.call(mail, to)


@flow
async def transfer(run: Run, account: str) -> str:
    return await run.call(wire, account)


@flow
async def invoice(run: Run, field: str) -> str:
    vendor = await run.call(find_vendor, "printer")
    await run.sleep(600)
    return await run.call(pay, vendor[field], 900)


@flow
async def close_the_day(run: Run) -> None:
    happened.append("close the day")


def open_app(store: str, now: datetime = MADE_AT) -> App:
    nightly = Schedule("nightly", close_the_day, None, cron="0 3 * * *", tenant="acme")
    flows = [ticket, Saga("order", fulfil), notify, transfer, invoice, find_vendor, pay]
    return App(flows, store=store, schedules=[nightly], multi_tenant=True, clock=now.timestamp)
