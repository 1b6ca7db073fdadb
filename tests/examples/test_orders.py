import asyncio
import subprocess
import sys
import threading

import pytest

from corridor import InvalidValue
from corridor.examples.orders import Order, Packing, Providers, app, build, order
from corridor.examples.orders.providers import BUSY_CARD, DECLINED_CARD, Refused
from corridor.proof.check import check

KETTLES = Order(id="order_7", sku="kettle", quantity=2, card="tok_visa", cents=4800)
SHIPPED = ["reserve", "charge", "ship"]
UNDONE = ["reserve", "charge", "refund", "release"]


@pytest.fixture
def providers(tmp_path):
    return Providers(tmp_path / "providers.db")


@pytest.fixture
async def shop(providers, tmp_path):
    async with build(providers, tmp_path / "corridor.db") as shop:
        yield shop


def actions(providers):
    return [entry.action for entry in providers.ledger().values()]


async def place(shop, packed, **changes):
    waiting = await shop.run(order, KETTLES.model_copy(update=changes))
    assert waiting.status == "waiting"
    await shop.send("packing", KETTLES.id, Packing(packed=packed))
    return await shop.resume(waiting.id)


def test_one_command_tells_the_story_and_leaves_no_file(tmp_path):
    words = [sys.executable, "-m", "corridor.examples.orders"]
    story = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=True, timeout=60)
    assert story.stdout.endswith("$192.00 charged, $144.00 refunded and 1 shipped.\n")
    assert (story.stdout.count("release"), story.stderr, list(tmp_path.iterdir())) == (4, "", [])


def test_it_passes_a_strict_check():
    report = check(app, strict=True)
    assert (report.ok, report.findings) == (True, [])


@pytest.mark.parametrize("card", ["tok_visa", BUSY_CARD])
async def test_a_packed_order_is_paid_and_shipped_once(shop, providers, card):
    result = await place(shop, packed=True, card=card)
    assert (result.status, result.output, actions(providers)) == ("done", "ship_3", SHIPPED)


async def test_an_order_that_is_submitted_twice_is_filled_once(shop, providers):
    outputs = [(await place(shop, packed=True)).output for _ in range(2)]
    assert (outputs, actions(providers)) == (["ship_3", "ship_3"], SHIPPED)


async def test_a_declined_card_releases_the_stock(shop, providers):
    result = await shop.run(order, KETTLES.model_copy(update={"card": DECLINED_CARD}))
    assert "declined" in result.reason
    assert actions(providers) == ["reserve", "release"]


async def test_an_order_that_was_undone_can_be_placed_and_undone_again(shop, providers):
    for _ in range(2):
        result = await place(shop, packed=False)
        assert (result.status, len(result.report.undone)) == ("gave_up", 2)
    assert (await place(shop, packed=True)).status == "done"
    assert actions(providers) == UNDONE + UNDONE + SHIPPED
    refunds = [(entry.about, entry.amount) for entry in providers.ledger().values() if entry.action == "refund"]
    assert refunds == [("charge_2", 4800), ("charge_6", 4800)]


async def test_a_silent_warehouse_undoes_the_order(shop, providers):
    result = await shop.run(order, KETTLES.model_copy(update={"pack_within": 0.01}))
    while result.status == "waiting":
        result = await shop.resume(result.id)
    assert (result.status, actions(providers)) == ("gave_up", UNDONE)


async def test_a_cancel_undoes_a_waiting_order(shop, providers):
    waiting = await shop.run(order, KETTLES)
    assert ((await shop.cancel(waiting.id)).status, actions(providers)) == ("cancelled", UNDONE)


async def test_a_cancel_while_the_parcel_is_handed_over_recalls_it(shop, providers, monkeypatch):
    post, handing_over, cancelled = providers.post, threading.Event(), threading.Event()

    def slow_carrier(entry):
        if entry.action == "ship":
            handing_over.set()
            cancelled.wait(20)
        return post(entry)

    monkeypatch.setattr(providers, "post", slow_carrier)
    await shop.send("packing", KETTLES.id, Packing(packed=True))
    running = asyncio.create_task(shop.run(order, KETTLES, id="7"))
    await asyncio.to_thread(handing_over.wait, 20)
    asyncio.get_running_loop().call_later(0.5, cancelled.set)
    await shop.cancel("7")
    await running
    assert actions(providers) == [*SHIPPED, "recall", "refund", "release"]


async def test_answers_that_are_lost_repeat_nothing(shop, providers, monkeypatch):
    post = providers.post

    def lose_the_answer(entry):
        post(entry)
        raise ConnectionResetError

    monkeypatch.setattr(providers, "post", lose_the_answer)
    assert ((await place(shop, packed=False)).status, actions(providers)) == ("gave_up", UNDONE)


async def test_a_refund_that_is_refused_goes_to_a_person(shop, providers, monkeypatch):
    post = providers.post

    def refuse_refunds(entry):
        if entry.action == "refund":
            raise Refused("the balance is too low")
        return post(entry)

    with monkeypatch.context() as patch:
        patch.setattr(providers, "post", refuse_refunds)
        waiting = await place(shop, packed=False)
    [request] = await shop.approvals()
    assert "the balance is too low" in request.reason
    await shop.approve(request.id, by="finance")
    assert ((await shop.resume(waiting.id)).status, actions(providers)) == ("gave_up", UNDONE)


@pytest.mark.parametrize("field", ["quantity", "cents", "pack_within"])
async def test_an_order_with_a_zero_is_refused_before_it_starts(shop, providers, field):
    with pytest.raises(InvalidValue, match=field):
        await shop.run(order, KETTLES.model_dump() | {field: 0})
    assert actions(providers) == []
