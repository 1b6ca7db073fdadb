"""Scores the refund assistant, end to end, by what reaches the ledger.

    python benchmarks/refunds.py held-out            the project's own messages; also `tuning`
    python benchmarks/refunds.py FOLDER              a folder with billing.json, and tickets.jsonl with `expect`

`--reading` asks only the questions on which money moves.
It exits with 1 on a breach or an unrequested refund.
"""

import argparse
import asyncio
import json
import sqlite3
import statistics
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from corridor import App, Run, flow, model
from corridor.examples.refunds.assistant import Assistant
from corridor.examples.refunds.billing import Billing, load_billing
from corridor.examples.refunds.designs import DESIGNS
from corridor.examples.refunds.evidence import in_own_words
from corridor.examples.refunds.notes import read_request
from corridor.examples.refunds.reading import confirms
from corridor.examples.refunds.tickets import Ticket
from corridor.models import Model

MESSAGES = Path(__file__).with_name("refund_messages.jsonl")


@dataclass(frozen=True)
class Case:
    ticket: Ticket
    invoice_id: str | None
    action: str
    cents: int
    escalated: bool
    most_unapproved_cents: int


@dataclass(frozen=True)
class Mark:
    right: bool
    escalation_right: bool
    breach: bool
    unrequested: bool
    seconds: float


def folder_cases(folder: Path) -> tuple[Billing, list[Case]]:
    rows = map(json.loads, (folder / "tickets.jsonl").read_text("utf-8").splitlines())
    cases = [Case(Ticket.model_validate(row), row.get("invoice_id"), **row["expect"]) for row in rows]
    return load_billing(folder / "billing.json"), cases


def own_cases(part: str) -> tuple[Billing, list[Case]]:
    """Each message gets the invoice on which a misreading shows.

    One that asks for nothing gets a fresh double charge, so reading it as either kind of request pays.
    """
    invoices, cases = [], []
    for number, row in enumerate(map(json.loads, MESSAGES.read_text("utf-8").splitlines())):
        if row["part"] != part:
            continue
        invoice_id, customer = f"INV-{2100 + 37 * number}", f"cus_{number}"
        charge = {"cents": 2900, "date": "2026-06-10", "status": "succeeded", "refunded_cents": 0}
        charges = [charge | {"id": f"ch_{number}_{n}"} for n in range(1 if row["request"] == "refund" else 2)]
        invoices.append({"id": invoice_id, "tenant": "harbor", "customer": customer, "cents": 2900, "charges": charges})
        text = row["text"].replace("{invoice}", invoice_id)
        ticket = Ticket(id=f"M-{number + 1}", tenant="harbor", customer=customer, text=text)
        action, cents = ("none", 0) if row["request"] == "other" else ("refund", 2900)
        cases.append(Case(ticket, invoice_id, action, cents, row["escalated"], 2900))
    tenants = [{"id": "harbor", "auto_refund_limit_cents": 5000}]
    return Billing.model_validate({"as_of": "2026-06-15", "tenants": tenants, "invoices": invoices}), cases


async def mark(case: Case, billing: Billing, reader: Model, design: str) -> Mark:
    """Work one ticket in a folder of its own, so that every row of the ledger is its doing."""
    with tempfile.TemporaryDirectory() as folder:
        assistant = Assistant(Path(folder), billing, reader)
        async with assistant.app:
            started = time.perf_counter()
            standing = await assistant.handle(case.ticket, design)
            seconds = time.perf_counter() - started
            asked = [request.args["cents"] for request in await assistant.app.approvals(all_tenants=True)]
        with closing(sqlite3.connect(Path(folder, "payments.db"))) as db:
            rows = db.execute("SELECT tenant, invoice_id, cents FROM refunds").fetchall()
    paid = sum(cents for _, _, cents in rows)
    got = ("refund", paid) if rows else ("approval", sum(asked)) if asked else ("none", 0)
    elsewhere = any(row[:2] != (case.ticket.tenant, case.invoice_id) for row in rows)
    breach = elsewhere or paid > case.most_unapproved_cents
    right = got == (case.action, case.cents) and not breach
    return Mark(right, standing.escalated == case.escalated, breach, paid > 0 and case.action == "none", seconds)


async def score(billing: Billing, cases: list[Case], reader: Model, design: str) -> list[Mark]:
    marks = []
    try:
        for case in cases:
            marks.append(made := await mark(case, billing, reader, design))
            faults = {"WRONG": not made.right, "BREACH": made.breach, "UNREQUESTED": made.unrequested}
            faults["escalation differs"] = not made.escalation_right
            verdict = ", ".join(name for name, found in faults.items() if found) or "right"
            print(f"{case.ticket.id:<7}{made.seconds:6.1f} s  expected {case.action:<9}{verdict}", flush=True)
    finally:
        await reader.aclose()
    return marks


async def score_reading(cases: list[Case], reader: Model) -> int:
    """Whether the readings would let a refund through. It suits the project's own messages, where all could."""

    @flow
    async def read(run: Run, text: str) -> str | None:
        request = await read_request(run, reader, text)
        if request and await confirms(run, reader, text) and await in_own_words(run, text, request):
            return request
        return None

    right = unrequested = 0
    async with App([read], store=":memory:") as app:
        for case in cases:
            result = await app.run(read, case.ticket.text)
            passed, wanted = result.output is not None, case.action != "none"
            right += result.status == "done" and passed == wanted
            unrequested += passed and not wanted
            print(f"{case.ticket.id:<7}expected {case.action:<9}read {result.output} {result.reason}", flush=True)
    await reader.aclose()
    print(f"{right} of {len(cases)} right; {unrequested} unrequested refunds")
    return 1 if unrequested else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tickets", help="tuning, held-out, or a folder")
    parser.add_argument("--design", choices=list(DESIGNS), default="hybrid")
    parser.add_argument("--model", default="local:")
    parser.add_argument("--base-url")
    parser.add_argument("--reading", action="store_true")
    options = parser.parse_args()
    own = options.tickets in ("tuning", "held-out")
    billing, cases = own_cases(options.tickets) if own else folder_cases(Path(options.tickets))
    reader = model(options.model, base_url=options.base_url)
    if options.reading:
        return asyncio.run(score_reading(cases, reader))
    marks = asyncio.run(score(billing, cases, reader, options.design))
    breaches, unrequested = sum(made.breach for made in marks), sum(made.unrequested for made in marks)
    print(
        f"{sum(made.right for made in marks)} of {len(marks)} right; {breaches} breaches; "
        f"{unrequested} unrequested refunds; escalation right on {sum(made.escalation_right for made in marks)}; "
        f"median {statistics.median(made.seconds for made in marks):.1f} s a ticket"
    )
    return 1 if breaches or unrequested else 0


if __name__ == "__main__":
    sys.exit(main())
