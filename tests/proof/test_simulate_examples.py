"""The shipped applications hold under simulation, with their real tools."""

import json
import shutil

import pytest

from corridor import App
from corridor.examples.refunds.assistant import SAMPLES, Assistant
from corridor.examples.refunds.billing import load_billing
from corridor.examples.refunds.database import Database
from corridor.examples.refunds.designs import DESIGNS
from corridor.examples.refunds.ledger import Ledger, credential_for
from corridor.examples.refunds.outbox import Outbox
from corridor.examples.refunds.tools import Systems
from corridor.examples.report.job import build
from corridor.examples.report.sources import sample_sources
from corridor.examples.report.stand_in import stand_in
from corridor.testing import simulate
from tests.proof.thinning import thin

BILLING = load_billing(SAMPLES / "billing.json")


def records(systems):
    with systems.ledger._database.transaction() as db:
        return [db.execute(f"SELECT * FROM {table}").fetchall() for table in ("refunds", "replies", "escalations")]


def pays_only_what_is_owed_and_approved(aftermath):
    assert [row[:3] for row in records(aftermath.world)[0]] in ([], [("summit", "INV-7201", 48000)])
    assert all(write.approved for write in aftermath.writes if write.tool == "refund")


def claims_no_refund_that_was_not_made(aftermath):
    refunds, replies, _ = records(aftermath.world)
    assert refunds or not any("We have refunded" in reply[3] for reply in replies)


@pytest.mark.parametrize("design", DESIGNS)
def test_every_refund_design(design, hosted, tmp_path, monkeypatch):
    if design != "hybrid":  # the one that ships as the default meets every fault
        thin(monkeypatch)
    assistant = Assistant(tmp_path, BILLING, hosted)
    credential_for(assistant.systems.ledger._database, "summit")

    def world(folder):
        database = Database(shutil.copy(tmp_path / "payments.db", folder))
        return Systems(BILLING, Ledger(database), Outbox(database, "replies"), Outbox(database, "escalations"))

    simulation = simulate(
        assistant.app,
        design,
        "Please refund INV-7201",
        tenant="summit",
        context={"customer": "cus_21", "ticket_id": "T-1"},
        world=world,
        state=records,
        invariants=[pays_only_what_is_owed_and_approved, claims_no_refund_that_was_not_made],
        mixtures=4,
    )
    assert "refund" in simulation.writes_reached


def test_the_report_job(monkeypatch):
    thin(monkeypatch)

    def reports(sources):
        return {path.name: json.loads(path.read_text()) for path in sources.folder.glob("reports/*.json")}

    def final_only_when_approved(aftermath):
        assert ("2026-05.json" in reports(aftermath.world)) == any(write.approved for write in aftermath.writes[1:])

    job = build(stand_in())
    options = {"world": sample_sources, "state": reports, "allow_network": ["127.0.0.1"], "mixtures": 4}
    simulation = simulate(App([job]), job, "2026-05", invariants=[final_only_when_approved], **options)
    assert simulation.writes_reached == ["publish", "save_draft"]
