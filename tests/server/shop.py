"""A small app to serve: a refund that needs approval, a question, a write in doubt, a failure and an agent."""

import asyncio
import datetime
import os
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from corridor import Agent, App, Budget, Call, Run, allow, allow_all, ask, deny, flow, tool
from corridor.testing import ScriptedModel, use
from tests.support import Ledger, first_time


class Order(BaseModel):
    model_config = ConfigDict(strict=True)
    invoice: str
    cents: int
    due: datetime.date | None = None


def policy(call: Call, invoice: str, cents: int):
    if cents > 100_000:
        return deny("nothing is worth that much")
    return allow() if cents <= 5000 else ask("above the automatic limit", expires=3600)


@tool.read
def lookup(invoice: str) -> str:
    """Find an invoice."""
    return f"{invoice} was paid twice"


@tool.write(gates=[policy], key=["invoice"])
def refund(call: Call, invoice: str, cents: int) -> int:
    """Refund an invoice."""
    Ledger(call.deps).add(call.tenant, invoice, cents)
    return cents


@tool.write(gates=[allow_all])
def wire(call: Call) -> str:
    """Send a transfer, over a line that drops the first time."""
    if first_time(call.deps, "wired"):
        raise ConnectionError("the line dropped")
    return "sent"


@flow
async def pay(run: Run, order: Order) -> str:
    """Refund an order."""
    await run.call(lookup, invoice=order.invoice)
    return f"refunded {await run.call(refund, invoice=order.invoice, cents=order.cents)}"


@flow
async def inner(run: Run, value):
    return value


@flow
async def echo(run: Run, value):
    return await run.call(inner, value)


@flow
async def whoami(run: Run):
    return {"tenant": run.tenant, **run.context}


@flow
async def quiz(run: Run, question: str) -> int:
    return await run.ask(question, returns=int)


@flow
async def transfer(run: Run) -> str:
    return await run.call(wire)


@flow
async def flaky(run: Run) -> str:
    def attempt() -> str:
        if first_time(run.deps, run.id):
            raise OSError("not this time")
        return "fine"

    return await run.step("attempt", attempt)


@flow
async def held(run: Run, name: str) -> str:
    """Stays in one step until the file `go` appears."""

    async def stay() -> None:
        (run.deps / f"entered-{name}").touch()
        while not (run.deps / "go").exists():
            await asyncio.sleep(0.01)

    await run.step("stay", stay)
    return f"refunded {await run.call(refund, invoice=name, cents=1)}"


_script = [use("lookup", invoice="INV-7"), use("refund", invoice="INV-7", cents=9000), "I have refunded INV-7."]
support = Agent("support", model=ScriptedModel(_script), tools=[lookup, refund])
hasty = Agent("hasty", model=ScriptedModel([_script[0], "Found it."]), tools=[lookup], budget=Budget(steps=1))
FLOWS = [pay, echo, whoami, quiz, transfer, flaky, held, support, hasty]


def app():
    folder = Path(os.environ["SHOP"])
    return App(FLOWS, store=folder / "corridor.db", deps=folder)
