"""The app under test: an agent reads an invoice, and code refunds it through a ledger that never deduplicates."""

from __future__ import annotations

import asyncio
import json
import os
import random
from pathlib import Path
from typing import NamedTuple

from corridor import Agent, App, Call, Decision, Denied, Run, allow, ask, flow, tool
from corridor.testing import ScriptedModel, use

LIMIT = 5000
LEASE = 3.0
TIMEOUT = 5.0


class Payment(NamedTuple):
    charge: str
    cents: int


class Ledger:
    """A file with one line for each payment. It takes no idempotency key, so a repeat is paid, and shows."""

    def __init__(self, file: Path, delay: float = 0.0) -> None:
        self._file = file
        self._delay = delay
        self._descriptor: int | None = None

    async def pay(self, payment: Payment) -> None:
        self._descriptor = self._descriptor or os.open(self._file, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o644)
        line = json.dumps(payment._asdict()).encode() + b"\n"
        await asyncio.sleep(random.uniform(0, self._delay))  # connecting
        os.write(self._descriptor, line)
        await asyncio.sleep(random.uniform(0, self._delay))  # it is paid, and the caller does not know yet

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


DELAY = float(os.environ.get("BENCHMARK_DELAY", "0"))  # the longest that the model or the ledger takes
model = ScriptedModel([use("get_invoice"), "It was paid twice."], latency=DELAY / 2)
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
    ledger = Ledger(Path(os.environ["BENCHMARK_LEDGER"]), DELAY)
    app = App([ticket], deps=ledger, lease=float(os.environ["BENCHMARK_LEASE"]))
    # On one host, a worker can see whether another is dead or only frozen. Across hosts it cannot, which is harder.
    app.runtime.services.life_of = lambda _: "elsewhere"
    return app
