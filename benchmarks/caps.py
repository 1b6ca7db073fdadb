"""Whether a cap is exact under races and kills, and what it costs, on SQLite and on a PostgreSQL that it starts.

python -m benchmarks.caps [--runs 2000] [--behind 1000000] [--json]

It exits with 1 if the ledger shows a cap passed, room left unused while a write was refused, or a double payment.
"""

import argparse
import asyncio
import json
import multiprocessing
import random
import statistics
import sys
import tempfile
import time
import uuid
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from benchmarks.servers import NotInstalled, Postgres
from corridor import App, allow_all, cap, flow, tool

PROCESSES, CUSTOMERS, DAY = 4, 20, 86_400
FAILURES = ("over_cap", "room_unused", "duplicated", "miscounted", "unfinished")


def price(customer):
    return 100 + 7 * customer


def limit_for(runs):
    """Every customer asks for more than this."""
    return runs // CUSTOMERS * 60 + 1


def paid_in(ledger):
    return [tuple(map(int, line.split())) for line in ledger.read_text().splitlines()]


def refunds(store, ledger, runs):
    """Its provider pays whatever it is sent, however often."""

    def look_for(number: int):
        return "paid" if any(line[0] == number for line in paid_in(ledger)) else None

    daily = cap("daily", at_most=limit_for(runs), sum="cents", per=["customer"], window=DAY, over="deny")

    @tool.write(gates=[daily], reconcile=look_for, timeout=2)
    async def refund(number: int, customer: int, cents: int) -> str:
        await asyncio.sleep(0.01)
        with ledger.open("a") as lines:
            lines.write(f"{number} {customer} {cents}\n")
        await asyncio.sleep(0.01)
        return "paid"

    @flow
    async def ticket(run, number: int) -> str:
        customer = number // PROCESSES % CUSTOMERS
        return await run.call(refund, number, customer, price(customer))

    return App([ticket], store=store)


def serve_tickets(store, ledger, runs, share):
    async def main():
        async with refunds(store, ledger, runs) as app:
            numbers = iter(range(share, runs, PROCESSES))

            async def clerk():
                for number in numbers:
                    await app.run("ticket", number, id=str(number))

            await asyncio.gather(*(clerk() for _ in range(8)))

    asyncio.run(main())


def race(store, ledger, runs, seed):
    """Kill a process each time that the ledger has grown by a fortieth of the runs, and start it again."""
    pick, spawner = random.Random(seed), multiprocessing.get_context("spawn")

    def start(share):
        process = spawner.Process(target=serve_tickets, args=(store, ledger, runs, share), daemon=True)
        process.start()
        return process

    ledger.touch()
    processes, kills = [start(share) for share in range(PROCESSES)], 0
    while alive := [share for share, process in enumerate(processes) if process.is_alive()]:
        if len(paid_in(ledger)) > (kills + 1) * runs / 40:
            share = pick.choice(alive)
            processes[share].kill()
            processes[share].join()
            processes[share], kills = start(share), kills + 1
        time.sleep(0.02)
    return {"runs": runs, "kills": kills} | asyncio.run(settle_and_count(store, ledger, runs))


async def settle_and_count(store, ledger, runs):
    async with refunds(store, ledger, runs) as app:
        for _ in range(60):
            await app.work(until_idle=True)
            statuses = Counter(run.status for run in await app.runs(limit=runs))
            if statuses["done"] + statuses["gave_up"] == runs:
                break
            await asyncio.sleep(0.5)
        used = {use.per["customer"]: use.used for use in await app.caps()}
    paid, totals, limit = paid_in(ledger), Counter(), limit_for(runs)
    for _, customer, cents in paid:
        totals[customer] += cents
    return {
        "paid": len(paid),
        "refused": statuses["gave_up"],
        "over_cap": sum(total > limit for total in totals.values()),
        "room_unused": sum(totals[customer] + price(customer) <= limit for customer in range(CUSTOMERS)),
        "duplicated": len(paid) - len({number for number, _, _ in paid}),
        "miscounted": sum(used.get(customer, 0) != totals[customer] for customer in range(CUSTOMERS)),
        "unfinished": runs - statuses["done"] - statuses["gave_up"],
    }


def paying(store, gate):
    @tool.write(gates=[gate])
    async def pay(cents: int) -> None: ...

    @flow
    async def batch(run, writes: int) -> None:
        for _ in range(writes):
            await run.call(pay, 100)

    return App([batch], store=store)


async def fill(app, writes):
    """Give the one total that many more writes in its window, with their keys."""
    sql = app.runtime.store.sql
    [(bucket,)] = await sql.read("SELECT bucket FROM cap_totals")
    numbers = f"WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {writes})"
    key, at = "'behind ' || CAST(n AS TEXT)", f"{time.time()} - 3600.0 * n / {writes}"
    columns = "tenant, version, state, run_id, digest, attempt, process, deadline, over, context, turn"
    await sql.transact(
        (f"{numbers} INSERT INTO cap_entries SELECT {key}, ?, 0, {at}, '1', '{{}}' FROM numbers", (bucket,)),
        (
            f"""{numbers} INSERT INTO writes (key, since, {columns})
                SELECT {key}, {at}, {columns} FROM numbers, (SELECT * FROM writes LIMIT 1) AS one""",
            (),
        ),
        (f"UPDATE cap_totals SET used = CAST(CAST(used AS BIGINT) + {writes} AS TEXT)", ()),
    )


async def cost(new_store, behind, writes=100, rounds=9):
    """This process's CPU for one write of many in a row, and the time that it takes. Rounds alternate."""
    daily = cap("daily", at_most=10**12, sum="cents", window=DAY)
    apps = {"no_cap": allow_all, "cap": daily, "full_cap": daily}
    apps = {name: paying(new_store(), gate) for name, gate in apps.items()}
    for app in apps.values():
        await app.run("batch", 20)
    await fill(apps["full_cap"], behind)
    cpu, wall = ({name: [] for name in apps} for _ in range(2))
    for _ in range(rounds):
        for name, app in apps.items():
            began = time.process_time(), time.perf_counter()
            assert (await app.run("batch", writes)).status == "done"
            cpu[name].append((time.process_time() - began[0]) / writes * 1e6)
            wall[name].append((time.perf_counter() - began[1]) / writes * 1e6)
    for app in apps.values():
        await app.aclose()
    cpu, wall = ({name: round(statistics.median(each)) for name, each in times.items()} for times in (cpu, wall))
    return {
        "cpu_us": cpu,
        "wall_us": wall,
        "cpu_with_cap": round(cpu["cap"] / cpu["no_cap"], 2),
        "behind": behind,
        "wall_with_all_behind": round(wall["full_cap"] / wall["cap"], 2),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--behind", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--json", action="store_true")
    given, figures = parser.parse_args(), {}
    try:
        with tempfile.TemporaryDirectory(prefix="corridor-caps-") as folder, Postgres() as postgres:
            stores = {
                "sqlite": lambda: f"{folder}/{uuid.uuid4().hex}.db",
                "postgres": lambda: f"{postgres.url()}?schema=s{uuid.uuid4().hex}",
            }
            for name, new_store in stores.items():
                figures[name] = race(new_store(), Path(folder, f"{name}.txt"), given.runs, given.seed)
                figures[name] |= asyncio.run(cost(new_store, given.behind))
    except NotInstalled as missing:
        sys.exit(f"caps.py {missing}")
    print(json.dumps(figures, indent=None if given.json else 2))
    return int(any(each[name] for each in figures.values() for name in FAILURES))


if __name__ == "__main__":
    sys.exit(main())
