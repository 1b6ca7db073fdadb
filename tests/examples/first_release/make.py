"""How this folder's stores were made. With the first release on the path: `PYTHONPATH=RELEASE/src python make.py`.

Each ticket has an invoice of its own. Its process died while its reply was on the way, or else it waits for approval.
"""

import asyncio
import multiprocessing
import os
import sqlite3
import tempfile
from pathlib import Path

from corridor import ModelError
from corridor.examples.refunds.assistant import Assistant
from corridor.examples.refunds.billing import Billing
from corridor.examples.refunds.outbox import Outbox
from corridor.examples.refunds.tickets import Ticket
from corridor.testing import ScriptedModel, use

FOLDER = Path(__file__).parent
# A ticket's design and currency, and where it stopped.
CASES = [
    ("hybrid", "usd", "before the reply"),
    ("hybrid", "usd", "after the reply"),
    ("graph", "usd", "before the reply"),
    ("loop", "usd", "after the reply"),
    ("planner", "usd", "before the reply"),
    ("multi-agent", "usd", "after the reply"),
    ("loop", "usd", "before the holding reply"),
    ("hybrid", "jpy", "before the reply"),
    ("hybrid", "usd", "at the approval"),
    ("hybrid", "eur", "at the approval"),
]
ANSWERS = {"label": "refund_request", "clue": "id", "invoice_id": None, "need": "money_back", "second_request": "no"}


def ticket(number):
    return Ticket(id=f"T-{number}", tenant=f"shop_{number}", customer="cus_1", text="Please refund INV-1")


def billing():
    charge = {"id": "ch_1", "cents": 2400, "date": "2026-06-10", "status": "succeeded", "refunded_cents": 0}
    tenants, invoices = [], []
    for number, (_, currency, stop) in enumerate(CASES):
        tenant = ticket(number).tenant
        tenants.append({"id": tenant, "auto_refund_limit_cents": 0 if stop == "at the approval" else 5000})
        invoice = {"id": "INV-1", "tenant": tenant, "customer": "cus_1", "cents": 2400, "currency": currency}
        invoices.append(invoice | {"charges": [charge]})
    return Billing(as_of="2026-06-15", tenants=tenants, invoices=invoices)


def model(fails_after_paying=False):
    ask = {"request": "refund", "invoice_id": "INV-1"}
    pay = {"invoice_id": "INV-1", "charge_id": "ch_1", "cents": 2400}

    def reply(prompt):
        if prompt.output and "steps" in prompt.output["properties"]:
            policy = {"id": "a", "tool": "check_policy", "args": ask}
            return {"steps": [policy, {"id": "b", "tool": "refund", "args": pay}]}
        if prompt.output:
            return {field: ANSWERS[field] for field in prompt.output["properties"]}
        used = {getattr(message, "name", None) for message in prompt.messages}
        for name, args in [("billing", ask), ("check_policy", ask), ("refund", pay)]:
            if name not in used and any(offered.name == name for offered in prompt.tools):
                return use(name, **args)
        if fails_after_paying:
            raise ModelError("the provider is down")
        return "done"

    return ScriptedModel(reply)


def stop_ticket(folder, number):
    """In a process of its own, which dies."""
    design, _, stop = CASES[number]
    send = Outbox.send

    def send_and_die(outbox, tenant, ticket_id, kind, text, key):
        if stop == "after the reply" or kind == "failure":
            send(outbox, tenant, ticket_id, kind, text, key)
        if kind != "failure":
            os._exit(0)
        return text

    async def handle():
        assistant = Assistant(folder, billing(), model(stop == "before the holding reply"))
        async with assistant.app:
            await assistant.handle(ticket(number), design)

    Outbox.send = send_and_die
    asyncio.run(handle())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(len(CASES)):
            process = multiprocessing.Process(target=stop_ticket, args=(Path(scratch), number))
            process.start()
            process.join()
        for name in ("corridor", "payments"):
            (FOLDER / f"{name}.sqlite").unlink(missing_ok=True)
            sqlite3.connect(f"{scratch}/{name}.db").execute("VACUUM INTO ?", (f"{FOLDER}/{name}.sqlite",))
