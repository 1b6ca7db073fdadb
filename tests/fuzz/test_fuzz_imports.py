"""Tickets and billing records that come from another system are read as they were written, or refused by name."""

import json

import pytest

from corridor import UsageError
from corridor.cli.demo_folder import read_billing
from corridor.cli.tickets import load_tickets
from corridor.examples.refunds.assistant import SAMPLES
from corridor.examples.refunds.billing import Billing
from corridor.examples.refunds.tickets import Ticket
from tests.cli.test_demo_files import ARRAY, CSV, EXCEL, LINES, write
from tests.fuzz.noise import mutated, picks, with_a_part_replaced

BILLING = (SAMPLES / "billing.json").read_text(encoding="utf-8")


@pytest.mark.parametrize("original", [CSV, EXCEL, LINES, ARRAY], ids=["csv", "excel", "lines", "array"])
def test_a_damaged_tickets_file_gives_tickets_that_can_be_stored_and_names_the_rest(tmp_path, original):
    for seed, pick in picks(200):
        path = write(tmp_path, mutated(pick, original))
        try:
            loaded = load_tickets(Ticket, path)
        except UsageError as error:
            assert str(path) in error.reason and len(error.reason) < 4000, seed
            continue
        assert loaded.tickets or loaded.problems, seed
        assert all(each.startswith(f"{path}, line ") and len(each) < 1000 for each in loaded.problems), seed
        assert [Ticket.model_validate_json(each.model_dump_json()) for each in loaded.tickets] == loaded.tickets, seed


def amounts(billing):
    return [[each["cents"], *(charge["cents"] for charge in each["charges"])] for each in billing["invoices"]]


def test_a_damaged_billing_file_is_refused_or_keeps_its_amounts(tmp_path):
    read = 0
    for seed, pick in picks(400):
        text = pick.choice([mutated(pick, BILLING), json.dumps(with_a_part_replaced(pick, json.loads(BILLING)))])
        path = write(tmp_path, text)
        try:
            billing = read_billing(Billing, path)
        except UsageError as error:
            assert str(path) in error.reason and len(error.reason) < 1000, seed
        else:
            read += 1
            assert repr(amounts(billing.model_dump())) == repr(amounts(json.loads(text.lstrip("\ufeff")))), seed
    assert read
