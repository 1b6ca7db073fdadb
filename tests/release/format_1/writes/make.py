"""Made the files beside it, with the first release's code. It is kept to show what they hold: they never change.

python -m tests.release.format_1.writes.make    # with that release on PYTHONPATH, and PostgreSQL's programs on PATH

A run pays the invoice that has the run's own id.
"""

import asyncio
import contextlib
import json
import multiprocessing
import re
import signal
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.servers import Postgres, program
from corridor import App, Run, flow
from tests.release.format_1.writes.application import MADE_AT, Bank, Order, open_app, plain

HERE = Path(__file__).parent
ACME = {"tenant": "acme"}
# The run's id, the tool that it calls, and when its process dies.
KILLED = [
    ("reconciled-landed", "reconciled", "killed after"),
    ("reconciled-lost", "reconciled", "killed before"),
    ("idempotent-landed", "idempotent", "killed after"),
    ("idempotent-lost", "idempotent", "killed before"),
    ("verified-landed", "verified", "killed after"),
    ("verified-lost", "verified", "killed before"),
    ("plain-landed", "plain", "killed after"),
    ("plain-lost", "plain", "killed before"),
    ("keyed-landed", "keyed", "killed after"),
    ("cancel-in-flight", "reconciled", "killed after"),
]
TROUBLE = {
    **{id: when for id, _, when in KILLED},
    "resolved-landed": "dropped after",
    "resolved-lost": "dropped before",
    "gated-doubt": "dropped after",
    "failed": "no statement",
    "fallback": "no statement",
    "fallback-card": "declined",
    "reraised-card": "declined",
    "started": "slow statement",
}
# The run's id, its flow, and the status that it is left in.
SHAPES = [
    ("failed", "instalments", "failed"),
    ("fallback", "card_or_wire", "failed"),
    ("reraised", "wire_and_complain", "failed"),
    ("blocked", "deposit_and_rest", "waiting"),
    ("cancel", "deposit_and_rest", "waiting"),
    *((name, name, "waiting") for name in ("batch", "cycle", "stages", "screened", "censored", "repeater")),
    ("worker", "supervisor", "waiting"),
    ("specialist", "handoff", "waiting"),
]


def elsewhere(app: App) -> App:
    app._services.process = lambda: "elsewhere:1:1"  # in place of this host and process
    return app


def app_on(store: str, ledger: Path) -> App:
    return elsewhere(open_app(store, Bank(ledger, TROUBLE), MADE_AT))


async def pay(app: App, id: str, tool: str, cents: int, status: str, tenant: str = "acme", context=None) -> None:
    result = await app.run("pay", Order(tool=tool, invoice=id, cents=cents), id=id, tenant=tenant, context=context)
    assert result.status == status, result


async def request_of(app: App, id: str) -> str:
    [request] = [request for request in await app.approvals(**ACME) if request.run_id == id]
    return request.id


def pay_and_die(store: str, ledger: Path, id: str, tool: str) -> None:
    asyncio.run(pay(app_on(store, ledger), id, tool, 10, "killed"))


async def leave_undecided(app: App) -> None:
    for id, name, status in SHAPES:
        result = await app.run(name, id, id=id, **ACME)
        assert result.status == status, result
    await pay(app, "gated-asks", "gated", 500, "waiting")
    await pay(app, "gated-doubt", "gated", 10, "waiting", tenant="globex")
    await pay(app, "keyed-ada", "keyed", 10, "done", context={"customer": "cus_1", "region": "eu"})
    await pay(app, "keyed-bare", "keyed", 10, "done")
    await pay(app, "parent", "plain", 10, "done")
    assert (await app.fork("parent", new_id="fork", **ACME)).status == "waiting"


async def leave_decided(app: App) -> None:
    for id, tool in (("approved", "reviewed"), ("gated-approved", "gated"), ("edited", "gated"), ("rejected", "gated")):
        await pay(app, id, tool, 500, "waiting")
    for id in ("resolved-landed", "resolved-lost"):
        await pay(app, id, "plain", 10, "waiting")
    by = {"by": "finance", **ACME}
    verdicts = [
        *[await app.approve(await request_of(app, id), **by) for id in ("approved", "gated-approved", "blocked")],
        await app.approve(await request_of(app, "edited"), args={"cents": 300}, **by),
        await app.reject(await request_of(app, "rejected"), reason="not owed", **by),
        await app.resolve(await request_of(app, "resolved-landed"), happened=True, result="seen at the bank", **by),
        await app.resolve(await request_of(app, "resolved-lost"), happened=False, **by),
    ]
    assert set(verdicts) == {"accepted"}


async def leave_cancels_requested(app: App) -> None:
    """What `app.cancel` has done when its process dies before the run has heard."""
    store = app._dispatcher().store
    for id in ("cancel", "cancel-in-flight"):
        await store.signal((await store.run("acme", id)).number, "run.cancel_requested", "", b'{"by":"finance"}')


async def block(store: str, ledger: Path) -> None:
    @flow
    async def deposit_and_rest(run: Run, invoice: str) -> str:
        return await run.call(plain, invoice=invoice, cents=510)

    changed = App([deposit_and_rest], store=store, deps=Bank(ledger), multi_tenant=True, clock=MADE_AT.timestamp)
    async with elsewhere(changed):
        assert (await changed.resume("blocked", **ACME)).status == "blocked"


async def fill(store: str, ledger: Path) -> dict:
    """Returns what is kept outside the store: the bank's lines, and each run's tenant, status and head."""
    for id, tool, _ in KILLED:
        child = multiprocessing.get_context("spawn").Process(target=pay_and_die, args=(store, ledger, id, tool))
        child.start()
        child.join()
        assert child.exitcode == -signal.SIGKILL
    async with app_on(store, ledger) as app:
        await leave_undecided(app)
        await leave_decided(app)
        await leave_cancels_requested(app)
        await app.start("checked_first", "started", id="started", **ACME)
    await block(store, ledger)
    runs = {}
    async with app_on(store, ledger) as app:
        for run in reversed(await app.runs(all_tenants=True)):
            runs[run.id] = [run.tenant, run.status, (await app.verify(run.id, tenant=run.tenant)).head]
    return {"bank": Bank(ledger).lines, "runs": runs}


def main() -> None:
    if (HERE / "store.sqlite").exists():
        sys.exit("The stores exist, and a released format's are never made again")
    kept = {}
    with tempfile.TemporaryDirectory() as scratch, Postgres(synced=False) as server:
        url = server.new_database()
        for kind, store in (("sqlite", f"sqlite:///{scratch}/live.db"), ("postgres", url)):
            kept[kind] = asyncio.run(fill(store, Path(scratch, f"{kind}.txt")))
        command = [program("pg_dump"), "-O", "--no-comments", "--rows-per-insert=1000"]
        dump = subprocess.check_output([*command, "--exclude-table-data=corridor.receipts", url], encoding="utf-8")
        with contextlib.closing(sqlite3.connect(f"{scratch}/live.db")) as db:
            db.executescript(f"PRAGMA page_size = 1024; VACUUM INTO '{HERE}/store.sqlite'")
    statements = re.sub(r"(?m)^(|--.*|\\.*|SET transaction_timeout.*)\n", "", dump)  # what any server can run
    (HERE / "postgres.sql").write_text(statements, encoding="utf-8")
    (HERE / "kept.json").write_text(json.dumps(kept, indent=1) + "\n")


if __name__ == "__main__":
    main()
