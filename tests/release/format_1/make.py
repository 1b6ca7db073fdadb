"""Made the files beside it. It is kept to show what they hold: once format 1 is released, they never change.

python -m tests.release.format_1.make    # with PostgreSQL's programs on PATH
"""

import asyncio
import contextlib
import json
import re
import sqlite3
import subprocess
import sys
import tempfile
from decimal import Decimal
from pathlib import Path

from benchmarks.servers import Postgres, program
from corridor.records import export
from corridor.store import access
from tests.release.format_1.application import MADE_AT, Order, open_app

HERE = Path(__file__).parent
# The tenant, the run's id, its flow, its input, its customer, and the status that it is left in.
RUNS = [
    ("acme", "approval", "support", "I paid twice", None, "waiting"),
    ("globex", "approval", "support", "So did I", None, "waiting"),
    ("acme", "question", "survey", None, None, "waiting"),
    ("globex", "sleep", "reminder", None, None, "waiting"),
    ("acme", "graph", "triage", "about INV-6 and INV-7", None, "waiting"),
    ("globex", "plan", "desk", "Refund INV-8", None, "waiting"),
    ("acme", "doubt", "transfer", "NO-93", None, "waiting"),
    ("globex", "budget", "digger", "Check the old invoices", None, "gave_up"),
    ("acme", "done", "pay", Order(invoice_id="INV-9", amount=Decimal("9.90")), None, "done"),
    ("acme", "fact", "profile", None, "cus_9", "done"),
    ("acme", "turn-1", "chat", "My name is Åse", "cus_9", "done"),
    ("acme", "turn-2", "chat", "Refund INV-10", "cus_9", "waiting"),
    ("acme", "turn-3", "chat", "Thank you", "cus_9", "waiting"),  # in line behind turn-2
]


async def fill(store: str, trail: Path | None = None) -> dict:
    """Returns what a user would keep outside the store: an API key, and each chain's head."""
    app = open_app(store, MADE_AT)
    app._services.process = lambda: "elsewhere:1:1"  # in place of this host and process
    heads: dict[str, dict[str, str]] = {}
    async with app:
        for tenant, id, flow, input, customer, status in RUNS:
            result = await app.run(flow, input, tenant=tenant, id=id, context=customer and {"customer": customer})
            assert result.status == status, result
            heads.setdefault(tenant, {})[id] = (await app.verify(id, tenant=tenant)).head
        _, key = await access.create_key(
            app._dispatcher().store.sql, MADE_AT.timestamp(), "acme", "approver", "finance"
        )
        if trail:
            await export(app, trail, tenant="acme", run="done")
    return {"key": key, "heads": heads}


def make_sqlite(folder: Path) -> dict:
    kept = asyncio.run(fill(f"sqlite:///{folder}/live.db", folder / "export.jsonl"))
    with contextlib.closing(sqlite3.connect(folder / "live.db")) as db:
        db.execute("PRAGMA page_size = 1024")  # for the copy: most tables hold a row or none
        db.execute("VACUUM INTO ?", (str(folder / "store.sqlite"),))
    return kept


def make_postgres(folder: Path) -> dict:
    with Postgres(synced=False) as server:
        url = server.new_database()
        kept = asyncio.run(fill(url))
        options = ["--rows-per-insert=1000", "--no-owner", "--no-comments", "--exclude-table-data=corridor.receipts"]
        dump = subprocess.run([program("pg_dump"), *options, url], capture_output=True, encoding="utf-8", check=True)
    # Without comments, psql's own commands, and a setting that older servers lack.
    lines = [line for line in dump.stdout.splitlines() if not re.match(r"$|--|\\|SET transaction_timeout", line)]
    (folder / "postgres.sql").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return kept


def main() -> None:
    if (HERE / "store.sqlite").exists() and sys.argv[1:] != ["--replace"]:
        sys.exit("The stores exist, and a released format's are never made again. Before its release, add --replace")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        kept = {"sqlite": make_sqlite(folder), "postgres": make_postgres(folder)}
        for name in ("store.sqlite", "postgres.sql", "export.jsonl"):
            (HERE / name).write_bytes((folder / name).read_bytes())
    (HERE / "kept.json").write_text(json.dumps(kept, indent=2) + "\n")


if __name__ == "__main__":
    main()
