"""What `sourced` adds to a write after runs of several lengths, and whether an app without it runs any of its code.

python -m benchmarks.sourced [--reads 100 1000 10000] [--writes 200] [--json]

Times are the CPU time of the event loop, on a store in memory. Calls are counted too, as load cannot move them.
"""

import argparse
import asyncio
import cProfile
import json
import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from corridor import App, allow_all, flow, sourced, tool

PROVENANCE = tuple(str(Path("tools", name)) for name in ("sources.py", "sourced.py", "echoes.py"))
NOTE = "We have looked this vendor up, and found nothing amiss. " * 100


async def measure(reads, writes, *, declared):
    """One run: `reads` look-ups, with a long note after every tenth, and then payments to accounts from all along."""

    @tool.read(trusted=["account"] if declared else False)
    async def find_vendor(number: int) -> dict[str, str]:
        return {"account": f"DE89{number:018}", "memo": f"written by vendor {number}"}

    @tool.write(gates=[sourced("account") if declared else allow_all], idempotent=True)
    async def pay(account: str, invoice: int) -> None: ...

    @tool.write(gates=[allow_all], idempotent=True)
    async def pay_unchecked(account: str, invoice: int) -> None: ...

    @tool.write(gates=[allow_all], idempotent=True)
    async def file_note(number: int, text: str) -> None: ...

    async def timed(run, write, account, invoice):
        start = time.thread_time()
        await run.call(write, account, invoice)
        return (time.thread_time() - start) * 1e6

    @flow
    async def settle(run) -> dict[str, float]:
        accounts = []
        for number in range(reads):
            accounts.append((await run.call(find_vendor, number))["account"])
            if number % 10 == 0:
                await run.call(file_note, number, NOTE)
        payees = [accounts[invoice * reads // writes] for invoice in range(writes)]
        first = await timed(run, pay, accounts[0], -1)  # this one indexes what has been read
        added = []
        for invoice, account in enumerate(payees):  # in pairs, so that both meet the same load
            await run.call(find_vendor, reads + invoice)  # which the next verdict has to index
            pair = (pay, pay_unchecked) if invoice % 2 else (pay_unchecked, pay)  # the first of a pair is the slower
            took = {write: await timed(run, write, account, invoice) for write in pair}
            added.append(took[pay] - took[pay_unchecked])
        with cProfile.Profile() as profile:
            for invoice, account in enumerate(payees, writes):
                await run.call(find_vendor, reads + invoice)
                await run.call(pay, account, invoice)
        calls = profile.getstats()
        own = [each for each in calls if getattr(each.code, "co_filename", "").endswith(PROVENANCE)]
        return {
            "added_us": (statistics.median(added[::2]) + statistics.median(added[1::2])) / 2,
            "first_write_us_a_read": first / reads,
            "provenance_calls": sum(each.callcount for each in own) / writes,
        }

    async with App([settle], store="sqlite://") as app:
        result = await app.run(settle)
    if result.status != "done":
        sys.exit(f"the run is {result.status}: {result.reason}")
    return {"reads": reads, "sourced": declared, **result.output}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--reads", type=int, nargs="+", default=[100, 1000, 10_000], help="the lengths of run")
    parser.add_argument("--writes", type=int, default=200, help="how many are timed in each run")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if options.writes < 2 or min(options.reads) < 1:
        parser.error("--reads must be 1 or more, and --writes 2 or more")
    cases = [(reads, declared) for reads in options.reads for declared in (False, True)]
    rows = [asyncio.run(measure(reads, options.writes, declared=declared)) for reads, declared in cases]
    if options.json:
        print(json.dumps(rows))
        return
    print(*rows[0], sep="  ")
    for row in rows:
        print(*(f"{value:{len(name)}.0f}" for name, value in row.items()), sep="  ")


if __name__ == "__main__":
    main()
