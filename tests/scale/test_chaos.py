"""A small run of benchmarks/chaos.py, and proof that its count can fail."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.cluster.count import Ticket, tally
from benchmarks.cluster.payments import Payment

CHAOS = Path(__file__).parents[2] / "benchmarks" / "chaos.py"


def chaos(*options):
    ran = subprocess.run([sys.executable, CHAOS, "--json", *options], capture_output=True, text=True, check=False)
    assert ran.stdout, ran.stderr
    return ran.returncode, json.loads(ran.stdout)


@pytest.mark.timeout(900)
@pytest.mark.usefixtures("postgres", "temporal")  # for their skip: it starts servers of its own
def test_one_fault_of_each_kind_costs_nothing_and_a_recount_sees_a_second_payment(tmp_path):
    code, figures = chaos("--runs", "40", "--faults", "4", "--dir", tmp_path)
    assert set(figures["faults_by_kind"]) == {"sigkill", "sigstop", "postgres_restart", "temporal_restart"}
    assert [figures[name] for name in ("runs", "duplicated", "lost", "stuck", "in_doubt")] == [40, 0, 0, 0, 0]
    assert (code, figures["approvals"] > 0) == (0, True)

    ledger = tmp_path / "ledger.jsonl"
    _, second, *rest = ledger.read_text().splitlines(keepends=True)
    ledger.write_text("".join([second, second, *rest]))
    code, figures = chaos("--recount", tmp_path)
    assert (code, figures["duplicated"], figures["lost"], figures["stuck"]) == (1, 1, 1, 0)


def test_what_counts_as_what():
    tickets = [Ticket(id, 5, id != "rejected") for id in ("fine", "rejected", "waits", "failed", "missing", "overpaid")]
    payments = [Payment("fine", 5), Payment("rejected", 5), Payment("overpaid", 50)]
    statuses = {"fine": "done", "rejected": "done", "waits": "waiting", "failed": "failed", "overpaid": "done"}
    assert tally(tickets, payments, statuses) == {"duplicated": 0, "lost": 2, "stuck": 1, "unauthorized": 2}
