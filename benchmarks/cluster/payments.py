"""The throughput benchmark's app: an agent reads an invoice, and code refunds it through a ledger."""

from __future__ import annotations

import asyncio
import json
import os
from pathlib import Path
from typing import NamedTuple

from corridor import Agent, App, Call, Decision, Denied, Run, allow, ask, flow, tool
from corridor.testing import ScriptedModel, use

LIMIT = 5000
TIMEOUT = 5.0


class Payment(NamedTuple):
    charge: str
    cents: int


class Ledger:
    """A file with one line for each payment. It takes no idempotency key, so a repeat is paid, and shows."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._descriptor: int | None = None

    async def pay(self, payment: Payment) -> None:
        self._descriptor = self._descriptor or os.open(self._file, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o644)
        line = json.dumps(payment._asdict()).encode() + b"\n"
        await asyncio.sleep(0)  # connecting
        os.write(self._descriptor, line)
        await asyncio.sleep(0)  # it is paid, and the caller does not know yet

    def payments(self) -> list[Payment]:
        lines = self._file.read_text().split("\n")[:-1] if self._file.exists() else []
        return [Payment(**json.loads(line)) for line in lines]


@tool.read
async def get_invoice(call: Call) -> str:
    """Fetch the customer's latest invoice."""
    return "paid twice"


async def within_limit(call: Call, charge: str, cents: int) -> Decision:
    return allow() if cents <= LIMIT else ask("above the automatic limit")


async def find_refund(call: Call, charge: str, cents: int) -> int | None:
    return cents if Payment(charge, cents) in call.deps.payments() else None


@tool.write(gates=[within_limit], key=["charge"], reconcile=find_refund, timeout=TIMEOUT)
async def refund(call: Call, charge: str, cents: int) -> int:
    """Refund a charge."""
    await call.deps.pay(Payment(charge, cents))
    return cents


model = ScriptedModel([use("get_invoice"), "It was paid twice."])
investigator = Agent("investigator", model=model, tools=[get_invoice])


@flow
async def ticket(run: Run, cents: int) -> str:
    await run.call(investigator, "I paid twice")
    try:
        await run.call(refund, charge=run.id, cents=cents)
    except Denied:
        return "declined"
    return "refunded"


def worker_app() -> App:
    ledger = Ledger(Path(os.environ["BENCHMARK_LEDGER"]))
    return App([ticket], deps=ledger)
