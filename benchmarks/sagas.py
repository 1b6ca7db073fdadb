"""Whether orders stay whole under kills and faults, and what waiting costs, on SQLite and a PostgreSQL that it starts.

python -m benchmarks.sagas [--only orders idle wake rate] [--orders 1000] [--waiting 100000] [--json]

  orders  The storm of chaos.py with only orders: each is shipped and paid once, or wholly undone
  idle    The share of a core that a worker uses beside runs that wait for events
  wake    The time from `send` in one process to the next effect in another
  rate    Four processes under Rate(25, per=1): the most calls in any second, and the share of the rate reached

It exits with 1 if an order is neither, or ended otherwise than it should have, or if the rate was passed.
"""

import argparse
import asyncio
import json
import sys
import tempfile
import uuid
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from benchmarks import waits
from benchmarks.cluster import count
from benchmarks.cluster.trial import trial
from benchmarks.servers import NotInstalled, Postgres

PARTS = ("orders", "idle", "wake", "rate")
FAILURES = (*count.FAILURES, "over_rate")


def measure(part, on, store, folder, given):
    match part:
        case "orders":
            return trial(folder, on, given.orders, given.seed, kinds=["order"], workers=4)
        case "idle":
            return asyncio.run(waits.idle(store, folder, given.waiting, given.seconds))
        case "wake":
            return asyncio.run(waits.wake(store, folder, given.sends))
        case "rate":
            return asyncio.run(waits.rate(store, folder, given.seconds))


def positive(text):
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"needs a whole number above zero, not {text!r}")
    return int(text)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--orders", type=positive, default=1000)
    parser.add_argument("--waiting", type=positive, default=100_000, help="runs, for idle")
    parser.add_argument("--sends", type=positive, default=40, help="for wake")
    parser.add_argument("--seconds", type=positive, default=10, help="for idle and rate")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--json", action="store_true")
    given, figures = parser.parse_args(), {"sqlite": {}, "postgres": {}}
    try:
        with tempfile.TemporaryDirectory(prefix="corridor-sagas-") as root, Postgres() as postgres:
            for name, parts in figures.items():
                for part in given.only:
                    folder = Path(tempfile.mkdtemp(dir=root))
                    stores = {"sqlite": f"{folder}/runs.db", "postgres": f"{postgres.url()}?schema=s{uuid.uuid4().hex}"}
                    parts[part] = measure(part, name, stores[name], folder, given)
    except NotInstalled as missing:
        sys.exit(f"sagas.py {missing}")
    print(json.dumps(figures, indent=None if given.json else 2))
    return int(any(part.get(name) for parts in figures.values() for part in parts.values() for name in FAILURES))


if __name__ == "__main__":
    sys.exit(main())
