"""Whether orders stay whole under kills and faults, and what waiting costs, on SQLite and a PostgreSQL that it starts.

python -m benchmarks.sagas [--only orders idle wake rate] [--orders 1000] [--waiting 100000] [--json]

  orders  Each is shipped and paid once, or wholly undone, by the ledgers of providers that do not deduplicate
  idle    The share of a core that a worker uses beside runs that wait for events
  wake    The time from `send` in one process to the next effect in another
  rate    Four processes under Rate(25, per=1): the most calls in any second, and the share of the rate reached

It exits with 1 if an order is neither, or ended otherwise than it should have, or if the rate was passed.
"""

import argparse
import asyncio
import json
import multiprocessing
import random
import sys
import tempfile
import time
import uuid
from collections import Counter, defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from benchmarks import waits
from benchmarks.servers import NotInstalled, Postgres
from corridor import App
from corridor.examples.orders import Order, Packing, Providers, order
from corridor.examples.orders.providers import DECLINED_CARD, Refused, TooManyRequests

PROCESSES, CLIENTS, TENANTS = 4, 8, 4
ENTRIES_PER_KILL = 80
STALLED = 60  # seconds in which no ledger grows
PARTS = ("orders", "idle", "wake", "rate")
FAILURES = ("broken", "wrong_ending", "misreported", "unfinished", "crashed", "over_rate")
UNDOES = {"release": "reserve", "refund": "charge", "recall": "ship"}
OVERSIZED = "piano"  # the carrier refuses it

# What befalls an order: how often, and the endings that are then right.
FATES = {
    "packed": (45, {"shipped"}),
    "packed early": (10, {"shipped"}),
    "declined": (7, {"undone"}),
    "not packed": (7, {"undone"}),
    "silent warehouse": (7, {"undone"}),
    "carrier refuses": (4, {"undone"}),
    "cancelled at once": (4, {"undone"}),
    "cancelled waiting": (4, {"undone"}),
    "cancel races shipping": (8, {"shipped", "undone"}),
    "packing races timeout": (4, {"shipped", "undone"}),
}


def plan(count, seed):
    """Each order, with its tenant and its fate."""
    pick, planned = random.Random(seed), []
    patience = {"silent warehouse": 1, "packing races timeout": 0.05}
    for number, fate in enumerate(pick.choices(list(FATES), [share for share, _ in FATES.values()], k=count)):
        placed = Order(
            id=f"order_{number}",
            sku=OVERSIZED if fate == "carrier refuses" else "kettle",
            quantity=pick.randint(1, 9),
            card=DECLINED_CARD if fate == "declined" else "tok_visa",
            cents=pick.randint(100, 90_000),
            pack_within=patience.get(fate, 86_400),
        )
        planned.append((placed, f"shop_{pick.randrange(TENANTS)}", fate))
    return planned


class FaultyProviders(Providers):
    """Undos meet the same faults as the writes that they undo."""

    def __init__(self, folder):
        super().__init__(folder / "providers.db")
        self.faults = folder / "faults.txt"

    def post(self, entry):
        [fault] = random.choices([None, "429", "lost_answer", "lost_request"], [89, 5, 5, 1])
        if entry.action == "ship" and entry.about == OVERSIZED:
            raise Refused("it is too large")
        if fault is None:
            id = super().post(entry)
            time.sleep(0.01)  # where a kill hurts most: it has happened, and Corridor does not know
            return id
        if fault == "lost_answer":
            super().post(entry)
        with self.faults.open("a") as lines:
            lines.write(f"{fault}\n")
        if fault == "429":
            raise TooManyRequests(random.uniform(0.05, 1))
        raise ConnectionResetError


def shop(store, providers):
    return App([order], store=store, deps=providers, lease=3, multi_tenant=True)


async def play(app, placed, tenant, fate):
    """Be the customer and the warehouse. After a kill this starts over, as a client and a webhook would."""

    async def warehouse(packed=True):
        await app.send("packing", placed.id, Packing(packed=packed), tenant=tenant, id="evt_1")

    if fate == "packed early":
        await warehouse()
    if fate == "cancelled at once":
        await app.start(order, placed, tenant=tenant, id=placed.id)
        await asyncio.sleep(random.uniform(0, 0.05))
    else:
        await app.run(order, placed, tenant=tenant, id=placed.id)
    if fate in ("cancel races shipping", "packing races timeout"):
        await asyncio.sleep(random.uniform(0, 0.08))
        await warehouse()
        await asyncio.sleep(random.uniform(0, 0.1))
    elif fate in ("packed", "carrier refuses", "not packed"):
        await warehouse(packed=fate != "not packed")
    if fate.startswith("cancel"):
        await app.cancel(placed.id, tenant=tenant)


def serve_orders(store, folder, planned, played, share):
    """Play a share of the orders, and be a worker for them all."""

    async def main():
        numbers = (number for number in range(share, len(planned), PROCESSES) if not played[number])

        async def client():
            for number in numbers:
                await play(app, *planned[number])
                played[number] = True

        async with shop(store, FaultyProviders(folder)) as app:
            await asyncio.gather(app.work(), *(client() for _ in range(CLIENTS)))

    asyncio.run(main())


async def resolve_doubts(app, providers):
    """Be the person who looks in the provider's books after three attempts with no answer."""
    doubts = [request for request in await app.approvals(all_tenants=True) if request.kind == "in_doubt"]
    for request in doubts:
        if id := providers.find(request.key):
            await app.resolve(request.id, tenant=request.tenant, by="finance", happened=True, result=id)
        else:
            await app.resolve(request.id, tenant=request.tenant, by="finance", happened=False)
    return len(doubts)


async def orders(store, folder, count, seed):
    """Kill a process each time that the ledgers have grown enough, and start it again, until every run has ended."""
    pick, spawner = random.Random(seed), multiprocessing.get_context("spawn")
    planned, played, providers = plan(count, seed), spawner.RawArray("b", count), FaultyProviders(folder)

    def start(share):
        process = spawner.Process(target=serve_orders, args=(store, folder, planned, played, share), daemon=True)
        process.start()
        return process

    providers.faults.touch()
    kills = doubts = entries = 0
    async with shop(store, providers) as app:
        await app.runs(all_tenants=True)
        processes, grew_at = [start(share) for share in range(PROCESSES)], time.monotonic()
        try:
            while time.monotonic() < grew_at + STALLED and not (all(played) and await have_ended(app, count)):
                await asyncio.sleep(0.2)
                doubts += await resolve_doubts(app, providers)
                if (now := len(providers.ledger())) > entries:
                    entries, grew_at = now, time.monotonic()
                if entries > (kills + 1) * ENTRIES_PER_KILL and all(process.is_alive() for process in processes):
                    share = pick.randrange(PROCESSES)
                    waits.kill(processes[share])
                    processes[share], kills = start(share), kills + 1
            crashed = sum(not process.is_alive() for process in processes)
        finally:
            waits.kill(*processes)
        statuses = {run.id: run.status for run in await app.runs(all_tenants=True, limit=count)}
    faults = Counter(providers.faults.read_text().split())
    happened = {"orders": count, "kills": kills, "faults": faults, "in_doubt": doubts, "crashed": crashed}
    return happened | audit(planned, providers.ledger(), statuses)


def has_ended(status):
    return status in ("done", "failed", "gave_up", "cancelled")


async def have_ended(app, count):
    return all(has_ended(run.status) for run in await app.runs(all_tenants=True, limit=count))


def ending_of(placed, entries):
    """By the ledger alone: `shipped`, `undone` or `broken`. `entries` are one order's, by id and oldest first."""
    amounts = {"reserve": placed.quantity, "charge": placed.cents, "ship": placed.quantity}
    writes = [(id, entry.action, entry.amount) for id, entry in entries.items() if entry.action in amounts]
    undos = [(entry.about, UNDOES[entry.action], entry.amount) for entry in entries.values() if entry.action in UNDOES]
    if [(action, amount) for _, action, amount in writes] != list(amounts.items())[: len(writes)]:
        return "broken"
    if len(writes) == len(amounts) and not undos:
        return "shipped"
    return "undone" if undos == writes[::-1] else "broken"


def audit(planned, ledger, statuses):
    by_order = defaultdict(dict)
    for id, entry in ledger.items():
        by_order[entry.tenant, entry.order_id][id] = entry
    counts = dict.fromkeys(("shipped", "undone", "broken", "wrong_ending", "misreported", "unfinished"), 0)
    suspects = []
    for placed, tenant, fate in planned:
        entries, status = by_order.pop((tenant, placed.id), {}), statuses.get(placed.id)
        ending = ending_of(placed, entries)
        counts[ending] += 1
        if not has_ended(status):
            counts["unfinished"] += 1
        elif ending in FATES[fate][1] and (status == "done") == (ending == "shipped"):
            continue
        elif ending in FATES[fate][1]:
            counts["misreported"] += 1
        elif ending != "broken":
            counts["wrong_ending"] += 1
        suspects.append(f"{placed.id}, {fate}, {status}: {' '.join(entries)}")
    counts["broken"] += len(by_order)  # entries for an order that nobody placed
    return counts | {"ledger": Counter(entry.action for entry in ledger.values()), "suspects": suspects[:10]}


def measure(part, store, folder, given):
    match part:
        case "orders":
            return orders(store, folder, given.orders, given.seed)
        case "idle":
            return waits.idle(store, folder, given.waiting, given.seconds)
        case "wake":
            return waits.wake(store, folder, given.sends)
        case "rate":
            return waits.rate(store, folder, given.seconds)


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
                    parts[part] = asyncio.run(measure(part, stores[name], folder, given))
    except NotInstalled as missing:
        sys.exit(f"sagas.py {missing}")
    print(json.dumps(figures, indent=None if given.json else 2))
    return int(any(part.get(name) for parts in figures.values() for part in parts.values() for name in FAILURES))


if __name__ == "__main__":
    sys.exit(main())
