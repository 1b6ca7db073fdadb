"""A user's app. The tests copy it into a folder of their own."""

import asyncio
from datetime import date
from decimal import Decimal
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from corridor import Agent, App, Budget, Call, Run, allow, ask, deny, flow, tool
from corridor.testing import ScriptedModel, use

print("shop is loading")


def record(*words):
    with Path("ledger.txt").open("a") as lines:
        print(*words, file=lines)


def policy(cents: int):
    if cents > 1000:
        return deny("too much")
    return allow() if cents < 5 else ask("above the automatic limit")


@tool.write(gates=[policy])
def send(call: Call, cents: int, memo: str = "none") -> str:
    """Send money."""
    record(call.tenant, cents, memo)
    if Path("drop").exists():
        raise ConnectionError("the line dropped")
    return f"sent {cents}"


@tool.read
async def look(n: int) -> int:
    """Look something up."""
    return n


@flow
async def pay(run: Run, cents: int) -> str:
    print("paying")
    return await run.call(send, cents=cents)


@flow
async def echo(run: Run, text: str) -> str:
    return await run.step("repeat", lambda: text)


@flow
async def hostile(run: Run, text: str) -> str:
    run.note(text, text=text)
    await run.parallel({text: lambda run: run.call(send, cents=9, memo=text)})
    raise ValueError(text)


class Order(BaseModel):
    model_config = ConfigDict(strict=True)
    day: date
    count: int


@flow
async def order(run: Run, order: Order) -> Order:
    return order


@flow
async def price(run: Run, amount: Decimal) -> str:
    return str(amount)


@flow
async def whoami(run: Run) -> str:
    return f"{run.tenant} {run.context['user']}"


@flow
async def survey(run: Run) -> list:
    return [await run.ask("Postcode?", returns=str), await run.ask("Sure?", returns=bool)]


@flow
async def fragile(run: Run) -> str:
    await run.call(send, cents=1)
    return await run.step("load", Path("needed.txt").read_text)


async def hold() -> None:
    Path("holding").touch()
    while not Path("release").exists():
        await asyncio.sleep(0.01)


@flow
async def slow(run: Run, cents: int) -> str:
    await run.call(send, cents=cents)
    await run.step("hold", hold)
    return await run.call(send, cents=2)


@flow
async def long(run: Run, turns: int) -> str:
    for n in range(turns):
        await run.call(look, n=n)
        if n == turns // 2:
            await run.call(send, cents=3, memo="midway")
    return await run.call(send, cents=7)


script = ScriptedModel([use("look", n=1), [use("look", n=2), use("send", cents=5000)], "all done"])
clerk = Agent("clerk", model=script, tools=[look, send], budget=Budget(steps=5))

app = App([pay, echo, hostile, order, price, whoami, survey, fragile, slow, long, clerk])
