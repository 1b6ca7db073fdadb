"""Refund runs a second through one and two workers, on PostgreSQL alone and with Temporal. It needs Linux.

The model and the ledger answer at once, so this is the runtime's own cost. Everything shares this machine, so the
CPU time that each part spends on a run says more about a real cluster than the rate does.
"""

from __future__ import annotations

import argparse
import asyncio
import contextlib
import itertools
import json
import os
import signal
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.cluster import payments
from benchmarks.cluster.workers import Worker
from benchmarks.servers import NotInstalled, Postgres, Temporal, cpu_seconds, query
from corridor import App

COLUMNS = {
    "dispatch": "Dispatch",
    "workers": "Workers",
    "runs_per_second": "Runs/s",
    "worker_ms": "Worker CPU, ms/run",
    "postgres_ms": "PostgreSQL CPU",
    "temporal_ms": "Temporal CPU",
    "stored_kb": "Stored, kB/run",
    "wal_kb": "WAL, kB/run",
    "load": "Load before",
}
_SIZES = """SELECT sum(pg_total_relation_size(oid))::float8, (pg_current_wal_lsn() - '0/0')::float8
    FROM pg_class WHERE relkind = 'r' AND relnamespace = 'corridor'::regnamespace"""


async def put_through(app: App, workers: list[Worker], runs: int) -> float:
    """Seconds from the first start until the last run is done."""
    began, sql = time.monotonic(), app.runtime.store.sql
    await asyncio.gather(*(app.start(payments.ticket, 100) for _ in range(runs)))
    while await sql.read("SELECT 1 FROM runs WHERE tenant = 'default' AND status = 'running' LIMIT 1"):
        if any(worker.process.poll() is not None for worker in workers):
            raise RuntimeError("a worker exited")
        await asyncio.sleep(0.1)
    return time.monotonic() - began


async def measure(folder: Path, postgres: Postgres, temporal: Temporal | None, count: int, runs: int) -> dict[str, Any]:
    url, address = postgres.url(), temporal.address if temporal else None
    workers = [Worker(folder, url, address) for _ in range(count)]
    parts = {
        "worker_ms": [worker.process.pid for worker in workers],
        "postgres_ms": [postgres.pid],
        "temporal_ms": [temporal.pid] if temporal else [],
    }

    def gauges() -> dict[str, float]:
        [(stored, wal)] = query(url, _SIZES)
        spent = {name: 1000 * sum(map(cpu_seconds, pids)) for name, pids in parts.items()}
        return spent | {"stored_kb": stored / 1000, "wal_kb": wal / 1000}

    try:
        # A caller with `temporal=` never connects there. It only stores its runs, which either kind of worker takes.
        async with App([payments.ticket], url, temporal=address or "127.0.0.1:1") as app:
            await app.runs()
            while len(query(url, "SELECT DISTINCT process FROM writes")) < count:
                await put_through(app, workers, 20)  # until every worker is up and warm
            before = gauges()
            seconds = await put_through(app, workers, runs)
            after = gauges()
    finally:
        for worker in workers:
            worker.kill()
    [(started, done)] = query(url, "SELECT count(*), count(*) FILTER (WHERE status = 'done') FROM runs")
    if not started == done == len(payments.Ledger(folder / "ledger.jsonl").payments()):
        raise RuntimeError("not every run was done and paid once")
    each = {name: round((after[name] - before[name]) / runs, 1) for name in before}
    return {"runs_per_second": round(runs / seconds, 1), **each}


def one_row(with_temporal: bool, count: int, runs: int, load: float) -> dict[str, Any]:
    with (
        tempfile.TemporaryDirectory(prefix="corridor-throughput-") as folder,
        Postgres() as postgres,
        Temporal() if with_temporal else contextlib.nullcontext() as temporal,
    ):
        figures = asyncio.run(measure(Path(folder), postgres, temporal, count, runs))
    return {"dispatch": "Temporal" if with_temporal else "PostgreSQL alone", "workers": count, **figures, "load": load}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="for each row")
    parser.add_argument(
        "--json", action="store_true", help="a line for each row, instead of the table that docs/scale.md holds"
    )
    given = parser.parse_args()
    if given.runs < 1:
        parser.error("--runs must be 1 or more")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no server is left behind
    load = round(os.getloadavg()[0], 1)  # before this benchmark adds its own
    if not given.json:
        _print_cells(COLUMNS.values())
        _print_cells(["---"] * len(COLUMNS))
    try:
        for with_temporal, count in itertools.product((False, True), (1, 2)):
            row = one_row(with_temporal, count, given.runs, load)
            if given.json:
                print(json.dumps(row), flush=True)
            else:
                _print_cells(row[name] for name in COLUMNS)
    except NotInstalled as missing:
        sys.exit(f"throughput.py {missing}")


def _print_cells(cells: Iterable[object]) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
