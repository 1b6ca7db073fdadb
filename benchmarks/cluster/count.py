"""Counting what happened, from the ledger and the store. No worker's word is taken for anything."""

from __future__ import annotations

import json
import statistics
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from benchmarks.cluster.audit import COUNTS, audit
from benchmarks.cluster.cases import Case
from benchmarks.cluster.ledger import Entry, read_entries
from benchmarks.cluster.storm import Fault
from corridor import App
from corridor.store.protocol import Sql

FAILURES = (*COUNTS, "caps_miscounted", "broken_journals", "crashed", "errors")
SUSPECTS = 10  # the most cases that are described


async def count(folder: Path, store: str) -> dict[str, Any]:
    saved = json.loads((folder / "storm.json").read_text())
    cases = [Case(**case) for case in saved["cases"]]
    faults = [Fault(**fault) for fault in saved["faults"]]
    entries = read_entries(folder / "ledger.jsonl")
    async with App(store=store) as app:
        sql = app.runtime.store.sql
        runs = await sql.read("SELECT id, tenant, status, reason FROM runs")
        requests = dict(await sql.read("SELECT kind, count(*) FROM requests GROUP BY kind"))
        return {
            "runs": sum(len(case.runs) for case in cases),
            "faults": len(faults),
            **_tally(cases, entries, runs, saved["seen"]["resumed_by_hand"]),
            "caps_miscounted": await _caps_miscounted(app, entries, runs),
            "broken_journals": sum([not (await app.verify(id, tenant=tenant)).ok for id, tenant, _, _ in runs]),
            **saved["seen"],
            "sent_late": sum(entry.late for entry in entries),
            "payments": sum(entry.action != "approve" for entry in entries),
            "approvals": requests.get("approval", 0),
            "in_doubt": requests.get("in_doubt", 0),
            "blocked_by_a_deploy": await _runs_with(sql, "run.blocked"),
            "taken_over": await _events(sql, "run.resumed", '"recovered"'),
            "writes_found_by_reconcile": await _events(sql, "write.done", '"reconciled"'),
            "writes_sent_again": await _events(sql, "write.missed", ""),
            "cases_by_kind": dict(Counter(case.kind for case in cases)),
            "faults_by_kind": dict(Counter(fault.kind for fault in faults)),
            "recovery_seconds": await _recovery(sql, faults),
        }


def _tally(cases: list[Case], entries: list[Entry], runs: list[Any], given_up: list[str]) -> dict[str, Any]:
    statuses = {id: status for id, _, status, _ in runs}
    reasons = {id: f"{status}: {reason}" for id, _, status, reason in runs}
    by_case = defaultdict(list)
    for entry in entries:
        by_case[entry.case].append(entry)
    totals, suspects = Counter(dict.fromkeys(COUNTS, 0)), []
    for case in cases:
        own = by_case.pop(case.id, [])
        if found := audit(case, own, statuses, given_up):
            totals.update(found)
            ledger = [f"{entry.action} {entry.cents} by {entry.by}{' (late)' * entry.late}" for entry in own]
            suspects.append(vars(case) | found | {"ledger": ledger, "runs": [reasons.get(id) for id in case.runs]})
    totals["unauthorized"] += sum(map(len, by_case.values()))  # for a case that nobody brought
    return {**totals, "suspects": suspects[:SUSPECTS]}


async def _caps_miscounted(app: App, entries: list[Entry], runs: list[Any]) -> int:
    """Customers whose total in the store is not what the ledger paid them."""
    used = {use.per["case"]: use.used for use in await app.caps(all_tenants=True, limit=len(runs)) if use.per}
    paid: Counter[str] = Counter()
    for entry in entries:
        if entry.action == "goodwill":
            paid[entry.case] += entry.cents
    return sum(used.get(case, 0) != paid[case] for case in {*used, *paid})


async def _events(sql: Sql, type: str, text: str) -> int:
    payloads = [payload for (payload,) in await sql.read("SELECT payload FROM events WHERE type = ?", [type])]
    return sum(text in (payload if isinstance(payload, str) else bytes(payload).decode()) for payload in payloads)


async def _runs_with(sql: Sql, type: str) -> int:
    return len({position >> 32 for (position,) in await sql.read("SELECT position FROM events WHERE type = ?", [type])})


async def _recovery(sql: Sql, faults: list[Fault]) -> dict[str, dict[str, float]]:
    """From a fault until the last run that it interrupted had ended, or come to wait."""
    rests = defaultdict(list)
    stops = "'run.done', 'run.gave_up', 'run.failed', 'run.cancelled', 'run.waiting', 'run.blocked'"
    for position, at in await sql.read(f"SELECT position, at FROM events WHERE type IN ({stops})"):
        rests[position >> 32].append(at / 1e6)
    times = defaultdict(list)
    for fault in faults:
        rested = [min((at for at in rests[run] if at > fault.at), default=fault.at) for run in fault.runs]
        if rested:
            times[fault.kind].append(max(rested) - fault.at)
    return {
        kind: {"median": round(statistics.median(seconds), 1), "max": round(max(seconds), 1)}
        for kind, seconds in sorted(times.items())
    }
