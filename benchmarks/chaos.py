"""Put refund runs through three workers while killing and freezing them, and restarting PostgreSQL and Temporal.

It starts its own servers on loopback, from the programs that .ci/install-servers installs. It exits with 1 if any
refund was duplicated, lost, stuck or unauthorized. The seed fixes the tickets and the faults, not the timing.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import logging
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.cluster.count import FAILURES, count
from benchmarks.cluster.storm import Storm
from benchmarks.servers import NotInstalled, Postgres, Temporal


def chaos(folder: Path, seed: int, runs: int, faults: int, *, keep: bool) -> dict[str, Any]:
    began = time.monotonic()
    with Postgres() as postgres:
        with Temporal(durable=True) as temporal:
            asyncio.run(Storm(folder, postgres, temporal, seed).run(runs, faults))
        figures = asyncio.run(count(folder, postgres.url()))
        postgres.stop()
        if keep:
            shutil.copytree(postgres.data, folder / "postgres")
    return {"seed": seed, **figures, "seconds": round(time.monotonic() - began)}


def recount(folder: Path) -> dict[str, Any]:
    with Postgres(data=folder / "postgres") as postgres:
        return asyncio.run(count(folder, postgres.url()))


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--faults", type=int, default=32)
    parser.add_argument("--dir", type=Path, help="a new folder, to keep the ledger, the store and the workers' log")
    parser.add_argument("--recount", type=Path, metavar="DIR", help="count again from a folder that --dir kept")
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args()
    if given.runs < 1 or not 0 <= given.faults <= given.runs:
        parser.error("--runs must be 1 or more, and --faults from 0 to the number of runs")
    if given.dir and given.dir.exists() and (not given.dir.is_dir() or any(given.dir.iterdir())):
        parser.error(f"{given.dir} is in use, and an old ledger would spoil the count: name a new folder")
    if given.recount and not all((given.recount / name).exists() for name in ("postgres", "faults.jsonl")):
        parser.error(f"{given.recount} is not a folder that --dir kept")
    return given


def main() -> int:
    given = parse()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no server or frozen worker is left behind
    logging.getLogger("corridor").setLevel(logging.ERROR)
    try:
        if given.recount:
            figures = recount(given.recount)
        else:
            with tempfile.TemporaryDirectory(prefix="corridor-chaos-") as scratch:
                folder = (given.dir or Path(scratch)).resolve()
                folder.mkdir(parents=True, exist_ok=True)
                figures = chaos(folder, given.seed, given.runs, given.faults, keep=bool(given.dir))
    except NotInstalled as missing:
        sys.exit(f"chaos.py {missing}")
    print(json.dumps(figures) if given.json else "\n".join(f"{name:26} {value}" for name, value in figures.items()))
    return int(any(figures[name] for name in FAILURES))


if __name__ == "__main__":
    sys.exit(main())
