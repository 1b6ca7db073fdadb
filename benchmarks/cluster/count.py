"""Counting what happened, from the ledger and the store alone. No worker's word is taken for anything."""

from __future__ import annotations

import json
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.cluster.payments import Ledger, Payment
from benchmarks.servers import query
from corridor import App
from corridor.store.protocol import ENDED

FAILURES = ("duplicated", "lost", "stuck", "unauthorized", "broken_journals")


@dataclass(frozen=True)
class Ticket:
    id: str
    cents: int
    payable: bool  # within the limit, or to be approved


@dataclass(frozen=True)
class Fault:
    kind: str
    at: float
    runs: list[int]  # the numbers of the runs that it interrupted


def read_lines(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_text().splitlines()]


def tally(tickets: list[Ticket], payments: list[Payment], statuses: dict[str, str]) -> dict[str, int]:
    """A run that has not ended is stuck. One that is missing, or ended without what it was owed, is lost."""
    paid = Counter(payment.charge for payment in payments)
    allowed = {Payment(ticket.id, ticket.cents) for ticket in tickets if ticket.payable}
    stuck = {id for id, status in statuses.items() if status not in ENDED}
    lost = [
        t for t in tickets if t.id not in stuck and (statuses.get(t.id) != "done" or (t.payable and not paid[t.id]))
    ]
    return {
        "duplicated": len(payments) - len(paid),
        "lost": len(lost),
        "stuck": len(stuck),
        "unauthorized": sum(payment not in allowed for payment in payments),
    }


async def count(folder: Path, store: str) -> dict[str, Any]:
    tickets = [Ticket(**line) for line in read_lines(folder / "tickets.jsonl")]
    faults = [Fault(**line) for line in read_lines(folder / "faults.jsonl")]
    payments = Ledger(folder / "ledger.jsonl").payments()
    statuses = dict(query(store, "SELECT id, status FROM runs"))
    requests = dict(query(store, "SELECT kind, count(*) FROM requests GROUP BY kind"))
    async with App(store=store) as app:
        broken = sum([not (await app.verify(id)).ok for id in statuses])
    return {
        "runs": len(tickets),
        "faults": len(faults),
        **tally(tickets, payments, statuses),
        "in_doubt": requests.get("in_doubt", 0),
        "broken_journals": broken,
        "payments": len(payments),
        "approvals": requests.get("approval", 0),
        "taken_over": _events(store, "run.resumed", '"recovered"'),
        "writes_found_by_reconcile": _events(store, "write.done", '"reconciled"'),
        "writes_sent_again": _events(store, "write.missed", ""),
        "faults_by_kind": dict(Counter(fault.kind for fault in faults)),
        "recovery_seconds": _recovery(store, faults),
    }


def _events(store: str, type: str, text: str) -> int:
    sql = "SELECT count(*) FROM events WHERE type = %s AND position(%s IN payload) > 0"
    return int(query(store, sql, type, text.encode())[0][0])


def _recovery(store: str, faults: list[Fault]) -> dict[str, dict[str, float]]:
    """From a fault until the last run that it interrupted had ended, or come to wait for a person."""
    rests = defaultdict(list)
    sql = "SELECT div(position, 4294967296)::bigint, at FROM events WHERE type IN ('run.done', 'run.waiting')"
    for run, at in query(store, sql):
        rests[run].append(at / 1e6)
    times = defaultdict(list)
    for fault in faults:
        rested = [min((at for at in rests[run] if at > fault.at), default=fault.at) for run in fault.runs]
        if rested:
            times[fault.kind].append(max(rested) - fault.at)
    return {
        kind: {"median": round(statistics.median(seconds), 1), "max": round(max(seconds), 1)}
        for kind, seconds in sorted(times.items())
    }
