"""What waiting for an event or for a rate costs. `benchmarks.sagas` runs these."""

import asyncio
import bisect
import multiprocessing
import random
import statistics
import time
from contextlib import contextmanager

from corridor import App, Rate, allow_all, flow, tool
from corridor.examples.orders import Order, Packing, Providers, build, order

SPAWNER = multiprocessing.get_context("spawn")
PROCESSES, CLIENTS, CALLS_A_SECOND = 4, 10, 25
PATIENCE = 120  # for a word from another process, in seconds


def kill(*processes):
    for process in processes:
        process.kill()
        process.join()


class TimedProviders(Providers):
    def __init__(self, folder, news):
        super().__init__(folder / "providers.db")
        self.news = news

    def post(self, entry):
        self.news.put(time.monotonic())  # one clock for all of a host's processes
        return super().post(entry)


def work(store, folder, news, idle_for):
    """Report the share of a core used in `idle_for` seconds, and then the time of each call to a provider."""

    async def main():
        async with build(TimedProviders(folder, news), store) as app:
            await app.runs()
            working = asyncio.create_task(app.work())
            await asyncio.sleep(1)
            cpu, wall = time.process_time(), time.monotonic()
            await asyncio.sleep(idle_for)
            news.put((time.process_time() - cpu) / (time.monotonic() - wall))
            await working

    asyncio.run(main())


@contextmanager
def worker(store, folder, idle_for=0):
    """Yields a function that waits for the worker's next report."""
    news = SPAWNER.Queue()
    process = SPAWNER.Process(target=work, args=(store, folder, news, idle_for), daemon=True)
    process.start()
    try:
        yield lambda: asyncio.to_thread(news.get, timeout=PATIENCE + idle_for)
    finally:
        kill(process)


async def place(app, id):
    result = await app.run(order, Order(id=id, sku="kettle", quantity=1, card="tok_visa", cents=2400), id=id)
    assert result.status == "waiting", result.reason


async def until_shipping(app, id, next_report):
    """Milliseconds from just before `send` until the worker calls the carrier."""
    began = time.monotonic()
    await app.send("packing", id, Packing(packed=True))
    return (await next_report() - began) * 1000


async def copy_the_run(app, copies):
    """Copy its row and its place among the receivers. Its journal is not copied, as only a woken run's is read."""
    sql = app.runtime.store.sql
    numbers = f"WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {copies})"
    columns = "tenant, flow, created_at, updated_at, status, reason, usage, epoch, lease_until, wake_at, seq, head"
    runs = f"{numbers} INSERT INTO runs (id, {columns}) SELECT 'copy ' || CAST(n AS TEXT), {columns} FROM numbers, runs"
    receivers = """INSERT INTO turns (id, lane, part, state, run, path, tenant, key)
        SELECT runs.id, runs.id, part, state, runs.number, path, runs.tenant, key
        FROM runs, turns WHERE runs.number <> turns.run"""
    await sql.transact((runs, ()), (receivers, ()))


async def idle(store, folder, waiting, seconds):
    """The worker's own process is counted, and PostgreSQL's are not. One run is then woken, to show that it works."""
    async with build(Providers(folder / "providers.db"), store) as app:
        await place(app, "first")
        if waiting > 1:
            await copy_the_run(app, waiting - 1)
        count = "SELECT count(*) FROM runs JOIN turns ON run = runs.number WHERE status = 'waiting'"
        [(seeded,)] = await app.runtime.store.sql.read(count)
        with worker(store, folder, seconds) as next_report:
            share = await next_report()
            woken = await until_shipping(app, "first", next_report)
    return {"waiting": seeded, "percent_of_a_core": round(share * 100, 2), "one_wake_ms": round(woken, 1)}


async def wake(store, folder, sends):
    async with build(Providers(folder / "providers.db"), store) as app:
        ids, times = [f"order_{number}" for number in range(sends)], []
        for id in ids:
            await place(app, id)
        with worker(store, folder) as next_report:
            await next_report()
            for id in ids:
                await asyncio.sleep(random.uniform(0.05, 0.25))  # so that sends do not fall in step with its polling
                times.append(await until_shipping(app, id, next_report))
    return {"sends": sends, "median_ms": round(statistics.median(times), 1), "most_ms": round(max(times), 1)}


def call_provider(store, log, all_ready):
    """Ask for as many calls as the rate will give, until killed."""

    @tool.write(gates=[allow_all], rate=Rate(CALLS_A_SECOND, per=1))
    async def notify() -> None:
        now = time.monotonic()
        with log.open("a") as lines:
            lines.write(f"{now}\n")

    @flow
    async def notice(run) -> None:
        await run.call(notify)

    async def main():
        async def client():
            while True:
                await app.run(notice)

        async with App([notice], store=store) as app:
            await app.runs()
            await asyncio.to_thread(all_ready.wait, PATIENCE)
            await asyncio.gather(app.work(), *(client() for _ in range(CLIENTS)))

    asyncio.run(main())


def most_in_a_second(times):
    return max(bisect.bisect_left(times, at + 1) - index for index, at in enumerate(times))


async def rate(store, folder, seconds):
    """The calls are timed where the provider would see them: inside the tool."""
    log, all_ready = folder / "calls.txt", SPAWNER.Barrier(PROCESSES + 1)
    processes = [SPAWNER.Process(target=call_provider, args=(store, log, all_ready)) for _ in range(PROCESSES)]
    for process in processes:
        process.start()
    try:
        await asyncio.to_thread(all_ready.wait, PATIENCE)
        await asyncio.sleep(seconds + 2)
        crashed = sum(not process.is_alive() for process in processes)
    finally:
        kill(*processes)
    times = sorted(map(float, log.read_text().split()))
    most, in_time = most_in_a_second(times), bisect.bisect_left(times, times[0] + seconds)
    return {
        "calls": len(times),
        "most_in_a_second": most,
        "over_rate": max(0, most - CALLS_A_SECOND),
        "percent_of_rate": round(100 * in_time / (seconds * CALLS_A_SECOND), 1),
        "crashed": crashed,
    }
