"""An app that pays after an approval, into a bank that ignores keys, and a store of either kind to put back."""

import shutil
import subprocess
from pathlib import Path

from corridor import App, allow, ask, flow, tool
from corridor.records import restore

TIMEOUT = 30


class Bank:
    def __init__(self):
        self.paid = []
        self.broken = False


def flows_of(bank, *, reconciles=True, **options):
    async def look_up(invoice: str):
        return f"paid {invoice}" if invoice in bank.paid else None

    def gate(call, invoice):
        return ask("large") if invoice.startswith("large") else allow()

    if reconciles:
        options["reconcile"] = look_up

    @tool.write(gates=[gate], key=["invoice"], timeout=TIMEOUT, **options)
    async def refund(invoice: str) -> str:
        bank.paid.append(invoice)
        return f"paid {invoice}"

    @flow
    async def pay(run, invoices: list[str]) -> list[str]:
        if bank.broken:
            raise OSError("the bank is down")
        return [await run.call(refund, invoice=invoice) for invoice in invoices]

    return [pay]


def is_postgres(url):
    return url.startswith("postgres")


def path_of(url):
    return Path(url.removeprefix("sqlite:///"))


def run_program(name, *words):
    subprocess.run([shutil.which(name), *map(str, words)], check=True, capture_output=True)


def drop_store(url):
    from benchmarks.servers import query

    query(url, "DROP SCHEMA corridor CASCADE")


async def put_back(url, file, how):
    if how == "by hand" and is_postgres(url):
        run_program("pg_restore", "--clean", f"--dbname={url}", file)
    elif how == "by hand":
        shutil.copyfile(file, path_of(url))
    else:
        if is_postgres(url):
            drop_store(url)
        async with App([], url) as app:
            return await restore(app, file)
    return None


async def approve_all(app):
    for request in await app.approvals():
        assert request.kind == "approval"
        await app.approve(request.id, by="finance")
