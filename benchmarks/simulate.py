"""How long `simulate` takes to cover the hybrid refund design, with its default settings.

python benchmarks/simulate.py [--repeats 3] [--json]

The ticket needs a person's approval. It is timed twice: with faked writes, and with the real tools in a fresh SQLite
world for each schedule. CPU time is given beside wall time, since a busy machine stretches only the latter.
"""

import argparse
import json
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from corridor import model
from corridor.examples.refunds.assistant import SAMPLES, Assistant
from corridor.examples.refunds.billing import load_billing
from corridor.examples.refunds.database import Database
from corridor.examples.refunds.ledger import Ledger, credential_for
from corridor.examples.refunds.outbox import Outbox
from corridor.examples.refunds.tools import Systems
from corridor.testing import simulate

TICKET = {"tenant": "summit", "context": {"customer": "cus_21", "ticket_id": "T-1"}}


def measure(app, repeats, **options):
    walls, cpus = [], []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        simulation = simulate(app, "hybrid", "Please refund INV-7201", **TICKET, **options)
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    assert simulation.writes_reached == ["escalate", "refund", "send_reply"], simulation
    seconds = {"wall_seconds": statistics.median(walls), "cpu_seconds": statistics.median(cpus)}
    return {"schedules": simulation.schedules} | {name: round(value, 2) for name, value in seconds.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    billing = load_billing(SAMPLES / "billing.json")
    with tempfile.TemporaryDirectory() as scratch:
        app = Assistant(Path(scratch), billing, model("local:")).app  # the model is never loaded
        payments = Path(scratch, "payments.db")
        credential_for(Database(payments), "summit")

        def world(folder):
            database = Database(Path(shutil.copy(payments, folder)))
            return Systems(billing, Ledger(database), Outbox(database, "replies"), Outbox(database, "escalations"))

        results = {"faked": measure(app, options.repeats), "real": measure(app, options.repeats, world=world)}
    if options.json:
        print(json.dumps(results))
        return
    for writes, result in results.items():
        print(
            "{:>5} writes: {schedules} schedules in {wall_seconds} s ({cpu_seconds} s of CPU)".format(writes, **result)
        )


if __name__ == "__main__":
    main()
