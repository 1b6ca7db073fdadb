"""Made the files beside it. It is kept to show what they hold: once format 2 is released, they never change.

python -m tests.release.format_2.make    # with PostgreSQL's programs on PATH

This folder has the runs of format 1's application, and `policy/` has those that wait on what format 2 added.
"""

import asyncio
import contextlib
import json
import re
import sqlite3
import subprocess
import sys
import tempfile
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

from benchmarks.servers import Postgres, program
from corridor.records import export
from corridor.server import Server
from corridor.server.tables import access, server_sql
from tests.release.format_1.application import MADE_AT, Order, open_app
from tests.release.format_2.policy import application as policy

HERE = Path(__file__).parent
ACME = {"tenant": "acme", "context": {"customer": "cus_9"}, "by": "starter"}
# The tenant, the run's id, its flow, its input and its customer.
RUNS = [
    ("acme", "approval", "support", "I paid twice", None),
    ("globex", "approval", "support", "So did I", None),
    ("acme", "question", "survey", None, None),
    ("globex", "sleep", "reminder", None, None),
    ("acme", "graph", "triage", "about INV-6 and INV-7", None),
    ("globex", "plan", "desk", "Refund INV-8", None),
    ("acme", "doubt", "transfer", "NO-93", None),
    ("globex", "budget", "digger", "Check the old invoices", None),
    ("acme", "done", "pay", Order(invoice_id="INV-9", amount=Decimal("9.90")), None),
    ("acme", "fact", "profile", None, "cus_9"),
    ("acme", "turn-1", "chat", "My name is Åse", "cus_9"),
    ("acme", "turn-2", "chat", "Refund INV-10", "cus_9"),
    ("acme", "turn-3", "chat", "Thank you", "cus_9"),
]


def anonymous(app):
    app.runtime.services.process = lambda: "elsewhere:1:1"  # in place of this host and process
    return app


async def indexed_heads(app):
    """Indexes the runs as a server would, and returns each chain's head."""
    heads = {}
    for run in await app.runs(all_tenants=True):
        heads.setdefault(run.tenant, {})[run.id] = (await app.verify(run.id, tenant=run.tenant)).head
    for tenant in heads:
        await Server(app).service.indexes.catch_up(server_sql(app.runtime.store), tenant, fully=True)
    return heads


async def fill(store, trail):
    """Returns what a user would keep outside the store: an API key, and the heads."""
    async with anonymous(open_app(store, MADE_AT)) as app:
        for tenant, id, flow, input, customer in RUNS:
            await app.run(flow, input, tenant=tenant, id=id, context=customer and {"customer": customer})
        sql = server_sql(app.runtime.store)
        _, key = await access.create_key(sql, MADE_AT.timestamp(), "acme", "approver", "finance")
        if trail:
            await export(app, trail, tenant="acme", run="done")
        return {"key": key, "heads": await indexed_heads(app)}


async def fill_with_policy(store, trail):
    policy.happened[:] = ["making"]
    for now in (MADE_AT - timedelta(days=1), MADE_AT):  # the second finds one tick due
        async with anonymous(policy.open_app(store, now)) as app:
            await app.work(until_idle=True)
    async with anonymous(policy.open_app(store)) as app:
        await app.run("ticket", 30_000, id="capped", **ACME)
        await app.run("ticket", 60_000, id="votes", **ACME)
        [request] = await app.approvals(tenant="acme")
        await app.approve(request.id, tenant="acme", by="first", groups=["finance"])
        await app.resume("votes", tenant="acme")
        for id, flow, input in [
            ("packing", "order", "o1"),
            ("undo", "order", "o2"),
            ("busy", "notify", "billing@example.com"),
            ("doubt", "transfer", "NO-93"),
            ("turn", "transfer", "NO-94"),
            ("trusted", "invoice", "account"),
            ("untrusted", "invoice", "memo"),
        ]:
            await app.run(flow, input, id=id, **ACME)
        await app.send("packed", "o3", 3, tenant="acme", id="evt_1")
        await app.call("find_vendor", {"name": "cleaner"}, id="call-1", session="chat", **ACME)
        await app.call("pay", {"account": policy.ACCOUNT, "cents": 100}, id="call-2", session="chat", **ACME)
        await app.call("pay", {"account": policy.ACCOUNT, "cents": 9000}, id="call-3", session="chat", **ACME)
        await app.pause("refund", tenant="globex", by="ops", reason="an audit")
        await app.run("ticket", 100, id="paused", **ACME | {"tenant": "globex"})
        return {"heads": await indexed_heads(app)}


def make_sqlite(fill, folder):
    with tempfile.TemporaryDirectory() as scratch:
        trail = Path(scratch, "export.jsonl")
        kept = asyncio.run(fill(f"sqlite:///{scratch}/live.db", trail))
        (folder / "store.sqlite").unlink(missing_ok=True)
        with contextlib.closing(sqlite3.connect(f"{scratch}/live.db")) as db:
            db.execute("PRAGMA page_size = 1024")  # for the copy: most tables hold a row or none
            db.execute("VACUUM INTO ?", (str(folder / "store.sqlite"),))
        if trail.exists():
            (folder / trail.name).write_bytes(trail.read_bytes())
    return kept


def make_postgres(fill, folder):
    with Postgres(synced=False) as server:
        url = server.new_database()
        kept = asyncio.run(fill(url, None))
        options = ["--rows-per-insert=1000", "--no-owner", "--no-comments", "--exclude-table-data=corridor.receipts"]
        dump = subprocess.run([program("pg_dump"), *options, url], capture_output=True, encoding="utf-8", check=True)
    # Without the dump's comments, psql's own commands, and a setting that older servers lack.
    lines = [line for line in dump.stdout.splitlines() if not re.match(r"--|\\|SET transaction_timeout", line)]
    # The last lines make it the store that was dumped. Otherwise it would count as a restored backup.
    lines += ["SET search_path = corridor;", "SELECT record_home();"]
    (folder / "postgres.sql").write_text("".join(f"{line}\n" for line in lines if line), encoding="utf-8")
    return kept


def main():
    if (HERE / "store.sqlite").exists() and sys.argv[1:] != ["--replace"]:
        sys.exit("The stores exist, and a released format's are never made again. Before its release, add --replace")
    for filling, folder in [(fill, HERE), (fill_with_policy, HERE / "policy")]:
        kept = {"sqlite": make_sqlite(filling, folder), "postgres": make_postgres(filling, folder)}
        (folder / "kept.json").write_text(json.dumps(kept, indent=2) + "\n")


if __name__ == "__main__":
    main()
