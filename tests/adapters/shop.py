"""The tools that every adapter's tests put behind the gateway."""

import asyncio
import importlib

from corridor import App, Call, ToolError, after, allow_all, deny, tool, up_to
from tests.support import Ledger, die, first_time, store_in

FRAMEWORKS = ["langchain", "pydantic_ai", "openai_agents"]
SECRET = "db-7.internal"


def pay(call, *words):
    Ledger(call.deps).add(call.tenant, call.context.customer, *words)


@tool.write(gates=[up_to(cents=5000)])
async def refund(call: Call, charge: str, cents: int) -> str:
    """Refund a charge."""
    pay(call, charge, cents)
    if charge == "ch_fatal" and first_time(call.deps, "died"):
        die()
    if charge == "ch_lost":
        raise ConnectionError(SECRET)
    return f"refunded {cents}"


@tool.write(gates=[up_to(cents=5000)], repeatable=True)
async def tip(call: Call, cents: int) -> str:
    """Tip the driver."""
    pay(call, "tip", cents)
    return "tipped"


@tool.read
async def payments(call: Call) -> int:
    """Count the payments so far."""
    return len(Ledger(call.deps).lines)


@tool.read
async def look_up(charge: str) -> str:
    """Look a charge up."""
    if charge == "ch_broken":
        raise RuntimeError(SECRET)
    if charge == "ch_none":
        raise ToolError("there is no such charge")
    return "paid twice"


@tool.write(gates=[after(look_up, match=["charge"])])
async def void(call: Call, charge: str) -> str:
    """Void a charge that has been looked up."""
    pay(call, "void", charge)
    return "voided"


def not_disputed(charge: str):
    if charge == "ch_broken":
        raise RuntimeError(SECRET)
    return deny("the charge is in dispute")


@tool.write(gates=[not_disputed])
async def credit(call: Call, charge: str) -> None:
    """Credit a charge."""
    pay(call, "credit", charge)


@tool.write(gates=[allow_all])
async def configure(config: dict[str, int], runtime: str, self: str, run: str, args: str = "none") -> str:
    """Its arguments have names that frameworks use themselves."""
    return f"{config} {runtime} {self} {run} {args}"


def app_in(folder):
    return App([refund, tip, payments, look_up, void, credit, configure], store=store_in(folder), deps=folder)


def desk_on(framework, app, folder, **options):
    module = importlib.import_module(f"benchmarks.outside.on_{framework}")
    return module.Desk(module.gated(app), folder, **options)


async def approve_all(app, **options):
    requests = await app.approvals(tenant="acme")
    verdicts = await asyncio.gather(
        *(app.approve(each.id, tenant="acme", by="finance", **options) for each in requests)
    )
    assert set(verdicts) == {"accepted"}
