"""Small runs of benchmarks/chaos.py, and proof that its counts can rise."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from benchmarks.cluster.audit import audit
from benchmarks.cluster.cases import KINDS, Case, plan
from benchmarks.cluster.count import FAILURES
from benchmarks.cluster.ledger import Entry

CHAOS = Path(__file__).parents[2] / "benchmarks" / "chaos.py"


def chaos(options):
    command = [sys.executable, CHAOS, "--json", *options.split()]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ran.stdout, ran.stderr
    figures = json.loads(ran.stdout)
    assert ran.returncode == bool(failures(figures))
    return figures


def side_by_side(options):
    """They spend most of their time waiting for leases and deadlines."""
    with ThreadPoolExecutor(len(options)) as pool:
        return dict(zip(options, pool.map(chaos, options.values()), strict=True))


def failures(figures):
    return {name: figures[name] for name in FAILURES if figures[name]}


@pytest.mark.timeout(900)
@pytest.mark.usefixtures("postgres", "temporal")  # for their skip: it starts servers of its own
def test_the_mixed_load_survives_each_kind_of_fault_on_each_set_up(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    figures = side_by_side(
        {
            "sqlite": "--on sqlite --runs 60 --faults 5",
            "postgres": "--on postgres --runs 40 --faults 4",
            "temporal": "--runs 30 --faults 4 --dir kept",
        }
    )
    assert {on: set(each["faults_by_kind"]) - {"sigkill", "sigstop"} for on, each in figures.items()} == {
        "sqlite": {"disk_full", "deploy_rename", "deploy_rollback"},
        "postgres": {"postgres_restart", "deploy_rename"},
        "temporal": {"postgres_restart", "temporal_restart"},
    }
    for on, each in figures.items():
        assert (each["on"], failures(each), each["suspects"]) == (on, {}, [])
        assert set(each["cases_by_kind"]) == set(KINDS) and each["approvals"] > 0

    ledger = tmp_path / "kept" / "ledger.jsonl"
    lines = ledger.read_text().splitlines(keepends=True)
    refund, booking = (next(line for line in lines if f'"{action}"' in line) for action in ("refund", "book"))
    ledger.write_text("".join(refund if line == booking else line for line in lines))
    assert failures(chaos("--recount kept")) == {"duplicated": 1, "lost": 1}


@pytest.mark.timeout(900)
def test_each_planted_bug_makes_its_count_rise():
    loads = {
        "duplicated": "credits --runs 30",
        "lost": "credits --runs 30",
        "stuck": "instalments --runs 2 --patience 5",
        "over_cap": "capped --runs 10",
        "unapproved": "payouts --runs 6",
        "half_undone": "order --runs 8",
    }
    figures = side_by_side({bug: f"--on sqlite --faults 0 --plant {bug} --only {load}" for bug, load in loads.items()})
    assert {bug: each[bug] > 0 for bug, each in figures.items()} == dict.fromkeys(loads, True)


@pytest.mark.parametrize("runs", [1, 2, 19, 1000])
def test_a_plan_has_the_runs_that_were_asked_for(runs):
    cases = plan(runs, 7, list(KINDS))
    assert sum(len(case.runs) for case in cases) == runs and cases == plan(runs, 7, list(KINDS))


def counts(kind, fate, ledger, statuses):
    """A line of `ledger` is an action, and after colons perhaps who made it, and for how much."""
    case, entries = Case("c", "north", kind, 900, fate), []
    for line in ledger.split():
        action, by, cents = f"{line}::".split(":")[:3]
        entries.append(Entry("north", "c", action, int(cents or 900), by or "c.0"))
    return audit(case, entries, dict(zip(case.runs, statuses.split(), strict=False)))


BOTH = "approve:finance-1 approve:finance-2"
THREE = "goodwill:c.0 goodwill:c.1 goodwill:c.2"


@pytest.mark.parametrize(
    ("kind", "fate", "ledger", "statuses", "found"),
    [
        ("refunds", "", "refund", "done done", []),
        ("refunds", "", "refund refund:c.1", "done done", ["duplicated"]),
        ("refunds", "", "", "failed failed", ["lost"]),
        ("refunds", "", "", "done done", ["lost", "misreported"]),
        ("refunds", "", "refund", "done", ["lost"]),
        ("refunds", "", "", "done waiting", ["stuck"]),
        ("credits", "", "credit::901", "done", ["lost", "unauthorized"]),
        ("called", "", "credit", "done", []),
        ("capped", "", THREE, "done done done gave_up gave_up", []),
        ("capped", "", f"{THREE} goodwill:c.3", "done done done done gave_up", ["over_cap"]),
        ("capped", "", "goodwill:c.0 goodwill:c.1", "done done gave_up gave_up gave_up", ["lost"]),
        ("payouts", "approved", f"{BOTH} payout", "done", []),
        ("payouts", "approved", "approve:finance-1 payout approve:finance-2", "done", ["unapproved"]),
        ("payouts", "approved", "approve:finance-1 approve:finance-1 approve:starter payout", "done", ["unapproved"]),
        ("payouts", "edited", "approve:finance-1 approve:finance-2:800 payout::800", "done", ["unapproved"]),
        ("payouts", "rejected", "approve:finance-1", "gave_up", []),
        ("instalments", "", "book book::901", "done", []),
        ("instalments", "", "book::901 book", "done", ["misreported"]),
        ("order", "packed", "reserve charge ship", "done", []),
        ("order", "cancel races shipping", "reserve charge ship recall reimburse release", "cancelled", []),
        ("order", "packed", "reserve charge charge ship", "done", ["duplicated"]),
        ("order", "not packed", "reserve charge release", "gave_up", ["half_undone"]),
        ("order", "not packed", "reserve charge release reimburse", "gave_up", ["half_undone"]),
        ("order", "cancel races shipping", "reserve charge ship reimburse release", "cancelled", ["half_undone"]),
        ("order", "not packed", "reserve charge reimburse::899 release", "gave_up", ["unauthorized"]),
        ("order", "packed", "reserve charge reimburse release", "failed", ["lost"]),
        ("order", "cancel races shipping", "reserve charge ship", "cancelled", ["misreported"]),
    ],
)
def test_what_counts_as_what(kind, fate, ledger, statuses, found):
    assert counts(kind, fate, ledger, statuses) == dict.fromkeys(found, 1)
