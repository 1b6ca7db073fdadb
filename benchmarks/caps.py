"""Whether a cap is exact under races and kills, and what it costs, on SQLite and on a PostgreSQL that it starts.

python -m benchmarks.caps [--runs 2000] [--behind 1000000] [--json]

The race is the storm of chaos.py, in four processes and with only capped runs. It exits with 1 if the ledger shows a
cap passed (`over_cap`), room left unused while a write was refused (`lost`), or any other failure.
"""

import argparse
import asyncio
import json
import statistics
import sys
import tempfile
import time
import uuid
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from benchmarks.cluster.count import FAILURES
from benchmarks.cluster.trial import trial
from benchmarks.servers import NotInstalled, Postgres
from corridor import App, allow_all, cap, flow, tool

DAY = 86_400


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
                figures[name] = trial(
                    Path(tempfile.mkdtemp(dir=folder)), name, given.runs, given.seed, kinds=["capped"], workers=4
                )
                figures[name] |= asyncio.run(cost(new_store, given.behind))
    except NotInstalled as missing:
        sys.exit(f"caps.py {missing}")
    print(json.dumps(figures, indent=None if given.json else 2))
    return int(any(each[name] for each in figures.values() for name in FAILURES))


if __name__ == "__main__":
    sys.exit(main())
