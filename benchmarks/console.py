"""How fast the console and the API answer with a full store.

    python -m benchmarks.console [--runs 100000]

A few real runs are copied in SQL until one tenant has `--runs` of them over 90 days, one in twenty waiting for
approval. A `corridor serve` process then answers one client on loopback, one request at a time.
"""

import argparse
import asyncio
import contextlib
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx2

from corridor import Agent, App, Run, allow, ask, deny, flow, tool
from corridor.server.tables import access, server_sql
from corridor.testing import ScriptedModel, use
from tests.server.browser import chromium, find_chromium

LONG_RUN = 5000  # events
TARGET_MS = 50


@tool.read
async def lookup(invoice: str) -> str:
    """Find an invoice."""
    return f"{invoice} was charged twice on the same day"


def policy(cents: int):
    return deny("not owed") if cents > 10**6 else ask("above the limit") if cents > 5000 else allow()


@tool.write(gates=[policy])
async def refund(invoice: str, cents: int) -> int:
    """Refund an invoice."""
    return cents


def agent(name, cents):
    script = [use("lookup", invoice="INV-7"), use("refund", invoice="INV-7", cents=cents), "That is settled."]
    return Agent(name, model=ScriptedModel(script, price=(3, 15)), tools=[lookup, refund])


@flow
async def long(run: Run) -> None:
    for number in range(LONG_RUN):
        await run.call(lookup, invoice=f"INV-{number}")


app = App([agent("small", 900), agent("large", 9000), agent("denied", 10**7), long])


async def seed(file, runs):
    """Returns an admin's key."""
    async with App(app.runtime.registry.roots, store=file) as seeding:
        for name in ("small", "large", "denied"):
            await seeding.run(name, "My card shows two payments for INV-7. Could you refund one?", tenant="acme")
        copy_runs(file, runs)
        await seeding.run(long, tenant="acme", id="long")
        return (await access.create_key(server_sql(seeding.runtime.store), time.time(), "acme", "admin"))[1]


def copy_runs(file, runs):
    """The copies' hash chains are their originals', which no page that is timed here checks."""
    with contextlib.closing(sqlite3.connect(file)) as db, db:
        db.execute("CREATE TEMP TABLE copies (n INTEGER PRIMARY KEY, original INTEGER, at REAL)")
        began = time.time() - 90 * 86400
        rows = ((n, {0: 2, 1: 3}.get(n % 20, 1), began + n * 90 * 86400 / runs) for n in range(4, runs + 1))
        db.executemany("INSERT INTO copies VALUES (?, ?, ?)", rows)
        db.execute(
            """INSERT INTO runs SELECT tenant, 'run_' || n, flow, at, at, parent, status, reason, usage, epoch, owner,
               lease_until, wake_at, seq, head, n FROM copies CROSS JOIN runs ON number = original"""
        )
        db.execute(
            """INSERT INTO events SELECT position + ((n - original) << 32), e.at, type, path, salt, payload, digest,
               hash FROM copies CROSS JOIN events e ON position > original << 32 AND position < (original + 1) << 32"""
        )
        db.execute(
            """INSERT INTO requests SELECT 'req_' || n, n, tenant, 'run_' || n, path, kind, subject, digest, at,
               expires_at, state, decision FROM copies CROSS JOIN requests ON run = original"""
        )


def measure(client, name, url, times):
    took = []
    for _ in range(times + 1):
        began = time.perf_counter()
        response = client.get(url).raise_for_status()
        took.append((time.perf_counter() - began) * 1000)
    p95 = statistics.quantiles(took[1:], n=20, method="inclusive")[-1]
    print(
        f"{name:<38}{took[0]:>9.1f}{statistics.median(took[1:]):>9.1f}{p95:>9.1f}{len(response.content) / 1000:>8.0f}"
    )
    return p95


async def in_browser(url, key):
    async with chromium() as browser:
        page = await browser.new_page(extra_http_headers={"Authorization": f"Bearer {key}"})
        loads = []
        for _ in range(5):
            await page.goto(f"{url}/runs/long")
            loads.append(await page.evaluate("performance.getEntriesByType('navigation')[0].domComplete"))
        opening = await page.evaluate(
            """async () => {
                const began = performance.now();
                document.querySelector("summary.step").click();
                await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
                return performance.now() - began;
            }"""
        )
    print(f"In Chromium, the long run loads in {statistics.median(loads):.0f} ms; a step opens in {opening:.0f} ms.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=100_000)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "corridor.db")
        key = asyncio.run(seed(file, runs))
        command = ["serve", "benchmarks.console:app", "--port", "0", "--store", str(file), "--max-rate", "1000000"]
        with subprocess.Popen(
            [sys.executable, "-m", "corridor", *command], stderr=subprocess.PIPE, text=True
        ) as server:
            try:
                url = server.stderr.readline().split()[-1]
                print(f"{runs:,} runs, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}. Times are in ms.")
                print(f"{'':<38}{'first':>9}{'median':>9}{'p95':>9}{'kB':>8}")
                with httpx2.Client(base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=300) as client:
                    pages = {"Inbox": "/", "Run list": "/runs", "Run list, waiting": "/runs?status=waiting"}
                    pages |= {"Run list, deep page": f"/runs?cursor={runs // 10}"}
                    pages |= {"GET /v1/approvals": "/v1/approvals", "GET /v1/runs": "/v1/runs"}
                    slowest = max([measure(client, name, path, 200) for name, path in pages.items()])
                    measure(client, "Search that fills a page", "/runs?q=two+payments", 20)
                    measure(client, "Search that finds nothing", "/runs?q=nowhere", 5)
                    measure(client, "Insights, 30 days", "/insights", 20)
                    for view in ("trace", "flow", "checkpoints"):
                        measure(client, f"A run of {LONG_RUN:,} events: {view}", f"/runs/long?view={view}", 10)
                if find_chromium():
                    asyncio.run(in_browser(url, key))
            finally:
                server.terminate()
    sys.exit(f"A list's p95 is over the target of {TARGET_MS} ms." if slowest > TARGET_MS else 0)


if __name__ == "__main__":
    main()
