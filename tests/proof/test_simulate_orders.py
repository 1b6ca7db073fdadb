"""The orders example is clean, and a copy of it with a broken undo is not."""

from collections import Counter
from pathlib import Path

import pytest

from corridor.examples import orders
from corridor.proof.check import check
from corridor.testing import simulate
from tests.proof.thinning import thin

ORDER = {"id": "order_7", "sku": "kettle", "quantity": 2, "card": "tok_visa", "cents": 2400}


def filled_once_or_wholly_undone(aftermath):
    made = Counter(entry.action for entry in aftermath.world.ledger().values())
    standing = [made["reserve"] - made["release"], made["charge"] - made["refund"], made["ship"] - made["recall"]]
    assert standing == [1, 1, 1] or (standing == [0, 0, 0] and aftermath.result.status != "done")


def simulate_orders(example, **options):
    def world(folder):
        return example.Providers(folder / "providers.db")

    return simulate(example.app, "order", ORDER, world=world, state=example.Providers.ledger, raises=False, **options)


def test_check_is_clean_on_the_orders_example():
    report = check(orders.app, strict=True)
    assert report.findings == []
    assert report.sagas[0].undos == {"reserve": "release", "charge": "refund", "ship": "recall"}


@pytest.mark.slow
def test_simulate_is_clean_on_the_orders_example(monkeypatch):
    thin(monkeypatch)
    simulation = simulate_orders(orders, mixtures=10)
    assert simulation.findings == []
    assert simulation.writes_reached == ["charge", "recall", "refund", "release", "reserve", "ship"]
    assert "busy" in simulation.faults and "waiting" not in simulation.outcomes


@pytest.mark.parametrize(
    "schedule", ["none", "event-never:packing@1", "fail:ship@1,orphan:refund@1", "fail:ship@1,fail:refund@1"]
)
def test_an_order_is_filled_once_or_wholly_undone(schedule):
    assert simulate_orders(orders, schedule=schedule, invariants=[filled_once_or_wholly_undone]).findings == []


def test_simulate_finds_a_refund_that_can_pay_twice_in_a_copy_of_it(tmp_path, monkeypatch):
    copy = tmp_path / "broken_orders"
    copy.mkdir()
    for file in Path(orders.__file__).parent.glob("*.py"):
        text = file.read_text().replace("corridor.examples.orders", copy.name)
        sound = "reconcile=_find, timeout=TIMEOUT, rate=PROCESSOR)\ndef refund"
        (copy / file.name).write_text(text.replace(sound, sound.replace("reconcile=_find", "idempotent=True")))
    monkeypatch.syspath_prepend(tmp_path)
    broken = __import__(copy.name)
    schedule = "fail:ship@1,lose:refund@1"
    [found] = [each for each in simulate_orders(broken, schedule=schedule).findings if each.code == "undone_twice"]
    assert "by refund" in found.message
    assert simulate_orders(orders, schedule=schedule).findings == []
