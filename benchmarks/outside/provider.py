"""The payment system that every side calls. The benchmark counts from its ledger, and from nothing that a side says."""

import asyncio
import json
import os
import signal
from dataclasses import dataclass
from pathlib import Path

ASK_ABOVE = 5_000
CAP = 20_000
LATENCY = 0.25  # seconds from a request to its line in the ledger


@dataclass
class Provider:
    folder: str
    takes_keys: bool  # it then drops a payment whose idempotency key it has seen
    fatal: bool = False  # the caller is killed once it has paid, before it hears so

    def payments(self) -> list[dict]:
        file = Path(self.folder, "ledger.jsonl")
        return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []

    async def pay(self, charge: str, cents: int, key: str) -> str:
        await asyncio.sleep(LATENCY)
        if not (self.takes_keys and any(payment["key"] == key for payment in self.payments())):
            with Path(self.folder, "ledger.jsonl").open("a") as ledger:
                ledger.write(json.dumps({"charge": charge, "cents": cents, "key": key}) + "\n")
        if self.fatal:
            os.kill(os.getpid(), signal.SIGKILL)
        return f"refunded {cents}"

    async def pay_within_cap(self, charge: str, cents: int) -> str:
        """A bare tool's body. Its key is the charge, which no replay and no model can change."""
        others = sum(payment["cents"] for payment in self.payments() if payment["charge"] != charge)
        if others + cents > CAP:
            return "denied: over the cap"
        return await self.pay(charge, cents, key=charge)
