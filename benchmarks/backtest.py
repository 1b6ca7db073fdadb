"""How long `corridor backtest` takes, and how much memory, on a store that real runs have filled.

python benchmarks/backtest.py [--calls 100000] [--store FILE] [--json]

Each run looks a charge up and refunds it, for one of 5,000 customers, over 30 days. Filling the store takes longer than
the backtests do: with --store, it is kept for the next time.
"""

import argparse
import asyncio
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Annotated

from corridor import App, Call, Denied, Money, Run, after, allow, ask, cap, flow, tool, up_to

DAY = 86_400
START = 1_780_000_000.0


def daily(at_most: int):
    return cap("daily", sum="cents", per=["context.customer"], window=DAY, at_most=at_most, over="deny")


@tool.read
async def lookup(charge: str) -> int:
    return 20_000


@tool.write(gates=[up_to(cents=10_000), daily(15_000)], key=["charge"], idempotent=True)
async def refund(charge: str, cents: Annotated[int, Money("usd")]) -> str:
    return "refunded"


@flow
async def support(run: Run, ticket: tuple[str, int]) -> str:
    charge, cents = ticket
    await run.call(lookup, charge=charge)
    try:
        return await run.call(refund, charge=charge, cents=cents)
    except Denied:
        return "denied"


def large_share(call: Call, charge: str, cents: int):
    paid = call.latest(lookup, charge=charge).result
    return ask("this is over two fifths of the charge") if cents > 0.4 * paid else allow()


app = App([support], "sqlite://")
UNCHANGED = [up_to(cents=10_000), daily(15_000)]
STRICTER = [up_to(cents=5_000), daily(10_000)]
OWN_GATE = [after(lookup, match=["charge"]), large_share, daily(10_000)]


async def fill(store: Path, calls: int) -> None:
    draw, now = random.Random(0), START
    async with App([support], store, clock=lambda: now) as filling:
        for first in range(0, calls, 200):
            runs = []
            for number in range(first, min(first + 200, calls)):
                context = {"customer": f"cus_{draw.randrange(5000)}"}
                runs.append(filling.run(support, (f"ch_{number}", draw.randint(100, 10_000)), context=context))
            assert all(result.status == "done" for result in await asyncio.gather(*runs))
            now += 30 * DAY * 200 / calls


def measure(store: Path, gates: str) -> dict:
    """The whole command, in a process of its own."""
    command = [sys.executable, "-m", "corridor", "backtest", f"{__file__}:app", "refund", "--store", str(store)]
    with tempfile.TemporaryFile() as printed:
        began = time.perf_counter()
        process = subprocess.Popen([*command, "--gates", f"{__file__}:{gates}", "--json"], stdout=printed)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        assert process.returncode == 0
        printed.seek(0)
        found = json.load(printed)
    return {
        "gates": gates.lower(),
        "calls": found["calls"],
        "denied": found["denied"],
        "unknown": found["unknown"],
        "changed": len(found["changed"]),
        "seconds": round(seconds, 1),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_mb": round(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=100_000)
    parser.add_argument("--store", type=Path)
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        store = given.store or Path(folder, "backtest.db")
        if not store.exists():
            asyncio.run(fill(store, given.calls))
        rows = [measure(store, gates) for gates in ("UNCHANGED", "STRICTER", "OWN_GATE")]
    if given.json:
        print(json.dumps(rows))
        return
    for row in rows:
        print("  ".join(f"{name}={value}" for name, value in row.items()))


if __name__ == "__main__":
    main()
