"""Put a mixed load through three workers under faults, and count from the ledger what went wrong. It needs Linux.

The faults are kills, freezes, deploys that rename tools or roll back, restarts of PostgreSQL and Temporal, and on
SQLite a full disk. It starts its own servers on loopback, from the programs that .ci/install-servers installs. It exits
with 1 if any count of failures is not 0. The seed fixes the cases and the faults, not the timing.
"""

from __future__ import annotations

import argparse
import json
import logging
import signal
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.cluster.bugs import BUGS
from benchmarks.cluster.cases import KINDS
from benchmarks.cluster.count import FAILURES
from benchmarks.cluster.storm import FAULTS
from benchmarks.cluster.trial import FAULTS_IN_1000, PATIENCE, recount, trial
from benchmarks.servers import NotInstalled


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--on", choices=FAULTS, default="temporal", help="the set-up (default: temporal)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--faults", type=int, help=f"by default, {FAULTS_IN_1000} for each 1,000 runs")
    parser.add_argument("--only", nargs="+", choices=KINDS, default=list(KINDS), help="these kinds of case")
    parser.add_argument("--plant", choices=BUGS, help="plant a bug in the workers, which must make this count rise")
    parser.add_argument(
        "--patience", type=float, default=PATIENCE, help="seconds in which no run ends, after which the rest are stuck"
    )
    parser.add_argument("--dir", type=Path, help="a new folder, to keep the ledger, the store and the workers' log")
    parser.add_argument("--recount", type=Path, metavar="DIR", help="count again from a folder that --dir kept")
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args()
    if given.runs < 1 or not 0 <= (given.faults or 0) <= given.runs:
        parser.error("--runs must be 1 or more, and --faults from 0 to the number of runs")
    if not given.patience > 0:
        parser.error("--patience must be more than 0 seconds")
    if given.dir and given.dir.exists() and (not given.dir.is_dir() or any(given.dir.iterdir())):
        parser.error(f"{given.dir} is in use, and an old ledger would spoil the count: name a new folder")
    if given.recount and not all((given.recount / name).exists() for name in ("ledger.jsonl", "storm.json")):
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
                options = {"kinds": given.only, "faults": given.faults, "bug": given.plant, "patience": given.patience}
                figures = trial(folder, given.on, given.runs, given.seed, keep=bool(given.dir), **options)
    except NotInstalled as missing:
        sys.exit(f"chaos.py {missing}")
    print(json.dumps(figures) if given.json else "\n".join(f"{name:26} {value}" for name, value in figures.items()))
    return int(any(figures[name] for name in FAILURES))


if __name__ == "__main__":
    sys.exit(main())
