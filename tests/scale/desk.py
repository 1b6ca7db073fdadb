"""An app for worker processes. Its tools leave their traces in the folder that a run's context names."""

import asyncio
import os
from pathlib import Path

from corridor import Agent, App, Call, allow, ask, flow, tool
from corridor.testing import ScriptedModel, use
from tests.support import Ledger, first_time, until


def small_amounts(call: Call, charge: str, cents: int):
    return allow() if cents <= 5000 else ask("above the limit", expires=call.context.get("expires"))


async def find_payment(call: Call, charge: str, cents: int) -> int | None:
    return cents if f"{charge} {cents}" in Ledger(Path(call.context["folder"])).lines else None


@tool.write(gates=[small_amounts], key=["charge"], reconcile=find_payment)
async def pay(call: Call, charge: str, cents: int) -> int:
    """Pay a refund."""
    folder = Path(call.context["folder"])
    Ledger(folder).add(charge, cents)
    if call.context.get("hang") and first_time(folder, "hung"):
        (folder / "pid").write_text(str(os.getpid()))
        await asyncio.Event().wait()
    return cents


@tool.read(timeout=600)
async def hold(call: Call) -> int:
    """Wait for the test."""
    folder = Path(call.context["folder"])
    Ledger(folder).add("holding")
    await until((folder / "go").exists, 600)
    return os.getpid()


@flow
async def refund(run, cents: int) -> int:
    return await run.call(pay, charge=run.id, cents=cents)


@flow
async def held(run, _: None = None) -> int:
    return await run.call(hold)


@flow
async def where(run, _: None = None) -> int:
    return await run.step("pid", os.getpid, returns=int)


@flow
async def naps(run, seconds: list[float]) -> int:
    for nap in seconds:
        await run.sleep(nap)
    return len(seconds)


support = Agent("support", model=ScriptedModel([use("pay", charge="c1", cents=5), "Refunded in full."]), tools=[pay])
FLOWS = [refund, held, where, naps, support]
app = App(FLOWS, lease=2)
