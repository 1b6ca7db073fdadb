"""How fast the console and the API answer with a full store.

    python -m benchmarks.console [--runs 1000000] [--store FILE] [--times 100]

It builds the store that `console_store.py` describes, which takes about 5 kB a run; with --store, it keeps that file
for the next time. A `corridor serve` process then answers one client on loopback, one request at a time. On Linux the
server's processor time is measured too, which other work on the machine changes far less than it does the clock's.
"""

import argparse
import asyncio
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx2

from benchmarks.console_store import CUSTOMERS, LONG_RUN, ORIGINALS, build
from corridor import App
from corridor.server.tables import access, server_sql
from tests.server.browser import chromium, find_chromium

TARGET_MS = 100
# Each address, with what its answer must hold. Each request draws its own run, customer, session and day.
_REQUEST, _RUN = "/approvals/req_", "/runs/run_"
LISTS = {
    "Inbox": ("/", _REQUEST),
    "Inbox, by amount": ("/?sort=amount", _REQUEST),
    "Inbox, by deadline": ("/?sort=deadline", _REQUEST),
    "Inbox, by tool and kind": ("/?tool=refund&kind=approval&sort=newest", _REQUEST),
    "Inbox, mine": ("/?mine=1", _REQUEST),
    "Inbox, words that all have": ("/?q=two+payments", _REQUEST),
    "Inbox, by a customer": ("/?q=cus_{waiting}", _REQUEST),
    "Runs": ("/runs", _RUN),
    "Runs, by status": ("/runs?status=waiting", _RUN),
    "Runs, by flow": ("/runs?flow=credits", _RUN),
    "Runs, a deep page": ("/runs?cursor={run}", _RUN),
    "Runs, of a session": ("/runs?session=chat_{session}", _RUN),
    "Runs, by a charge": ("/runs?q=ch_{run}", '/runs/run_{run}"'),
    "Runs, by a customer": ("/runs?q=cus_{customer}", '/runs/run_{run}"'),
    "Runs, words that all have": ("/runs?q=two+payments", _RUN),
    "Runs, a word that none has": ("/runs?q=nowhere", "No runs match"),
    "Runs, common words that none has together": ("/runs?q=usd+eur", "None so far"),
    "Ledger, with totals": ("/ledger", _RUN),
    "Ledger, by tool": ("/ledger?tool=credit", _RUN),
    "Ledger, by outcome": ("/ledger?outcome=rejected", _RUN),
    "Ledger, by approver": ("/ledger?approver=approver-3", _RUN),
    "Ledger, one day": ("/ledger?since={day}&until={day}", _RUN),
    "Ledger, filters that none fits": ("/ledger?outcome=denied&approver=approver-3", "No writes match"),
    "Ledger, by a customer": ("/ledger?q=cus_{customer}", _RUN),
    "Policy": ("/policy", "fullest totals"),
    "A run": ("/runs/run_{run}", "ch_{run}"),
    "GET /v1/approvals": ("/v1/approvals", "req_"),
    "GET /v1/runs": ("/v1/runs", "run_"),
    "GET /v1/runs, by a charge": ("/v1/runs?q=ch_{run}", '"run_{run}"'),
}
OTHERS = {
    "GET /v1/caps": ("/v1/caps", "monthly"),
    "One day's CSV": ("/ledger.csv?since={day}&until={day}", "run_"),
    "Insights, 30 days": ("/insights", "Outcomes"),
    **{
        f"A run of {LONG_RUN:,} events: {view}": (f"/runs/long?view={view}", "lookup")
        for view in ("trace", "flow", "checkpoints")
    },
}


async def admins_key(file):
    async with App([], store=file) as app:
        return (await access.create_key(server_sql(app.runtime.store), time.time(), "acme", "admin"))[1]


def processor_ms(pid):
    """NaN where the system does not say."""
    threads = list(Path(f"/proc/{pid}/task").glob("*/schedstat"))
    return sum(int(each.read_text().split()[0]) for each in threads) / 1e6 if threads else float("nan")


def p95(values):
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


def measure(client, pid, runs, name, wanted, times):
    """Returns the p95 by the clock. The first request is timed apart."""
    chance, took, worked = random.Random(name), [], []
    for _ in range(times + 1):
        run = chance.randint(ORIGINALS + 1, runs)
        day = datetime.now(UTC).date() - timedelta(days=chance.randint(10, 80))
        drawn = {"run": run, "customer": run % CUSTOMERS, "session": max(run // ORIGINALS - 1, 2), "day": day}
        drawn["waiting"] = max(run % CUSTOMERS // ORIGINALS, 2) * ORIGINALS  # a customer with an open request
        url, expected = (text.format(**drawn) for text in wanted)
        began, used = time.perf_counter(), processor_ms(pid)
        answer = client.get(url).raise_for_status()
        took.append((time.perf_counter() - began) * 1000)
        worked.append(processor_ms(pid) - used)
        if expected not in answer.text:
            sys.exit(f"The answer to {url} lacks {expected!r}.")
    figures = took[0], statistics.median(took[1:]), p95(took[1:]), p95(worked[1:])
    print(f"{name:<44}" + "".join(f"{figure:>10.1f}" for figure in figures), flush=True)
    return p95(took[1:])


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
    parser.add_argument("--runs", type=int, default=1_000_000)
    parser.add_argument("--store", type=Path)
    parser.add_argument("--times", type=int, default=100, help="requests for each list")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        file = given.store or Path(folder, "corridor.db")
        if not file.exists():
            asyncio.run(build(file, given.runs))
        key = asyncio.run(admins_key(file))
        serve = ["serve", "benchmarks.console_store:app", "--port", "0", "--store", str(file), "--max-rate", "1000000"]
        with subprocess.Popen([sys.executable, "-m", "corridor", *serve], stderr=subprocess.PIPE, text=True) as server:
            try:
                url = server.stderr.readline().split()[-1]
                print(f"{given.runs:,} runs, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}. Times are in ms.")
                print(f"{'':<44}{'first':>10}{'median':>10}{'p95':>10}{'CPU p95':>10}")
                with httpx2.Client(base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=600) as client:
                    slowest = max([measure(client, server.pid, given.runs, *it, given.times) for it in LISTS.items()])
                    for each in OTHERS.items():
                        measure(client, server.pid, given.runs, *each, 3)
                if find_chromium():
                    asyncio.run(in_browser(url, key))
            finally:
                server.terminate()
    sys.exit(f"A list's p95 is over the target of {TARGET_MS} ms." if slowest > TARGET_MS else 0)


if __name__ == "__main__":
    main()
