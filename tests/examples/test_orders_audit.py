"""The benchmark of sagas passes only ledgers that are whole."""

import pytest

from benchmarks.sagas import FAILURES, audit
from benchmarks.waits import most_in_a_second
from corridor.examples.orders import Order
from corridor.examples.orders.providers import Entry

KETTLES = Order(id="order_7", sku="kettle", quantity=2, card="tok_visa", cents=4800)
REVERSES = {"release": "reserve_0", "refund": "charge_1", "recall": "ship_2"}


def failures(actions, fate, status, refunded=4800):
    amounts, ledger = {"charge": 4800, "refund": refunded}, {}
    for number, action in enumerate(actions.split()):
        entry = Entry("shop", KETTLES.id, action, amounts.get(action, 2), REVERSES.get(action, ""), "key")
        ledger[f"{action}_{number}"] = entry
    counts = audit([(KETTLES, "shop", fate)], ledger, {KETTLES.id: status})
    return [name for name in FAILURES if counts.get(name)]


@pytest.mark.parametrize(
    ("actions", "fate", "status", "found"),
    [
        ("reserve charge ship", "packed", "done", []),
        ("reserve charge ship recall refund release", "cancel races shipping", "cancelled", []),
        ("reserve charge charge ship", "packed", "done", ["broken"]),
        ("reserve ship", "packed", "done", ["broken"]),
        ("reserve charge release", "not packed", "gave_up", ["broken"]),
        ("reserve charge refund refund release", "not packed", "gave_up", ["broken"]),
        ("reserve charge ship refund release", "cancel races shipping", "cancelled", ["broken"]),
        ("reserve charge refund release", "packed", "gave_up", ["wrong_ending"]),
        ("reserve charge ship", "cancel races shipping", "cancelled", ["misreported"]),
        ("reserve charge", "packed", "waiting", ["broken", "unfinished"]),
    ],
)
def test_an_order_is_judged_by_its_ledger(actions, fate, status, found):
    assert failures(actions, fate, status) == found


def test_a_refund_of_another_amount_does_not_undo_a_charge():
    assert failures("reserve charge refund release", "not packed", "gave_up", refunded=4799) == ["broken"]


def test_a_second_may_start_at_any_call():
    assert most_in_a_second([0.0, 0.9, 1.1, 1.2, 1.8, 2.5]) == 4
