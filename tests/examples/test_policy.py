import datetime

import pytest

from corridor.examples.refunds.billing import Charge, Invoice
from corridor.examples.refunds.currencies import money
from corridor.examples.refunds.policy import Account, decide

TODAY = datetime.date(2026, 3, 31)


def charge(days, cents=1000, refunded=0, status="succeeded"):
    return {"cents": cents, "date": TODAY - datetime.timedelta(days), "status": status, "refunded_cents": refunded}


def invoice(name, *charges):
    made = [Charge(id=f"ch{index}", **fields) for index, fields in enumerate(charges)]
    return Invoice(id=name, tenant="t", customer="c", cents=1000, charges=made)


def outcome(request, named, *invoices, refunded=()):
    verdict = decide(Account(invoices, frozenset(refunded), TODAY), request, named)
    return verdict.action, verdict.invoice_id, verdict.charge_id, verdict.cents


@pytest.mark.parametrize(
    ("request_", "charges", "expected"),
    [
        ("refund", [charge(30)], ("refund", "ch0", 1000)),
        ("refund", [charge(31)], ("escalate", "", 0)),
        ("refund", [charge(-1)], ("escalate", "", 0)),
        ("refund", [charge(3, refunded=400)], ("refund", "ch0", 600)),
        ("refund", [charge(3, refunded=1000)], ("deny", "", 0)),
        ("refund", [charge(3, status="failed")], ("deny", "", 0)),
        ("refund", [], ("deny", "", 0)),
        ("refund", [charge(3, status="pending")], ("escalate", "", 0)),
        ("refund", [charge(40, status="failed"), charge(3)], ("refund", "ch1", 1000)),
        ("refund", [charge(200), charge(200)], ("refund", "ch1", 1000)),
        ("refund", [charge(3), charge(3, refunded=1000)], ("escalate", "", 0)),
        ("charged_twice", [charge(199), charge(200)], ("refund", "ch0", 1000)),
        ("charged_twice", [charge(3), charge(3, refunded=300)], ("refund", "ch1", 700)),
        ("charged_twice", [charge(3)], ("escalate", "", 0)),
        ("charged_twice", [charge(3, status="failed"), charge(3)], ("escalate", "", 0)),
        ("charged_twice", [charge(3), charge(3, refunded=1000)], ("deny", "", 0)),
        ("charged_twice", [charge(3, refunded=1000), charge(3)], ("escalate", "", 0)),
        ("charged_twice", [charge(9, cents=500), charge(3, cents=500)], ("escalate", "", 0)),
        ("charged_twice", [charge(3), charge(3), charge(3)], ("escalate", "", 0)),
    ],
)
def test_a_named_invoice(request_, charges, expected):
    action, _, charge_id, cents = outcome(request_, "A", invoice("A", *charges))
    assert (action, charge_id, cents) == expected


def test_anothers_invoice_never_falls_back_on_ones_own():
    assert outcome("refund", "B", invoice("A", charge(1))) == ("escalate", "", "", 0)


def test_with_none_named_the_only_fitting_invoice_is_used():
    old, recent, double = invoice("O", charge(90)), invoice("R", charge(1)), invoice("D", charge(90), charge(90))
    assert outcome("refund", None, old, recent)[:2] == ("refund", "R")
    assert outcome("charged_twice", None, old, recent, double)[:2] == ("refund", "D")
    assert outcome("refund", None, recent, double)[0] == "escalate"
    assert outcome("charged_twice", None, old, recent)[0] == "escalate"
    assert outcome("refund", None)[0] == "escalate"
    assert outcome("refund", None, invoice("F", charge(1, status="failed")))[0] == "escalate"


def test_writing_again_gets_neither_the_other_charge_nor_another_invoice():
    double, recent = invoice("D", charge(1), charge(1)), invoice("R", charge(1))
    assert outcome("refund", "D", double, refunded=["D"])[0] == "deny"
    assert outcome("refund", None, double, recent, refunded=["D"])[0] == "escalate"


def test_amounts_are_written_in_their_currency():
    assert [money(123405, code) for code in ("usd", "jpy", "kwd")] == ["$1,234.05", "¥123,405", "KD 123.405"]
