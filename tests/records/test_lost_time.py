"""What came or was done in the time that a restore has lost leads to a person, and not to a payment."""

from functools import partial

import pytest

from corridor import App, Run, Saga, allow_all, flow, tool, up_to
from corridor.records import backup, erase, restore
from corridor.testing import use
from tests.memory.chats import ANA, BO, chat_with
from tests.memory.test_earlier_turns import refunding
from tests.records.bank import is_postgres
from tests.tools.bank import payer


@pytest.fixture
def restored(store_url, tmp_path, request, clock):
    """Puts back the backup in `tmp_path`, and gives an app on it."""

    async def put_back(app, *flows):
        await app.aclose()
        moved = is_postgres(store_url)
        new = App(flows, request.getfixturevalue("postgres").new_database() if moved else store_url, clock=clock)
        await restore(new, tmp_path / "copy", **({"replaces": store_url} if moved else {}))
        return new

    return put_back


def order_saga(ledger, wait):
    @tool.write(gates=[allow_all], reconcile=lambda: None, idempotent=True)
    async def refund(order: str) -> None:
        ledger.append("refund")

    @tool.write(gates=[allow_all], undo=refund)
    async def charge(order: str) -> None:
        ledger.append("charge")

    @flow(uses=[charge])
    async def ordering(run: Run, order: str) -> None:
        await run.call(charge, order)
        await wait(run)

    return Saga("order", ordering)


def against_the_clock(wait):
    async def race(run):
        async with run.branches("race") as group:
            group.spawn({"came": wait, "late": lambda run: run.sleep(3600)})
            first = await group.next()
        assert first.key == "came"

    return race


WAITS = [
    ("the event 'delivered'", lambda run: run.receive("delivered", "o1", timeout=3600)),
    ("a person's answer", lambda run: run.ask("Delivered?", expires=3600)),
    ("the event 'delivered'", against_the_clock(lambda run: run.receive("delivered", "o1"))),
    ("a person's answer", against_the_clock(lambda run: run.ask("Delivered?"))),
]


async def resumed_later(app, clock):
    for _ in range(3):
        clock.now += 7200
        result = await app.resume("r")
    return result


@pytest.mark.parametrize(("awaited", "wait"), WAITS)
async def test_a_restored_saga_that_waits_in_vain_asks_first(app_on, restored, tmp_path, clock, awaited, wait):
    saga = order_saga(ledger := [], wait)
    app = app_on(saga, clock=clock)
    await app.run(saga, "o1", id="r")
    await backup(app, tmp_path / "copy")
    async with await restored(app, saga) as app:
        assert ((await resumed_later(app, clock)).status, ledger) == ("waiting", ["charge"])
        [request] = await app.approvals()
        assert f"for lack of {awaited}" in request.reason
        await app.approve(request.id, by="ops")
        assert (len((await resumed_later(app, clock)).report.undone), ledger) == (1, ["charge", "refund"])


async def test_a_branch_that_still_waits_holds_up_no_other(app_on, restored, tmp_path, clock):
    refund = payer(paid := [], reconcile=lambda: None)

    async def one(order, run):
        await run.call(refund, await run.receive("returned", order, returns=str))

    @flow(uses=[refund])
    async def returns(run: Run) -> None:
        await run.parallel([partial(one, order) for order in "ab"])

    app = app_on(returns, clock=clock)
    await app.run(returns, id="r")
    await backup(app, tmp_path / "copy")
    async with await restored(app, returns) as app:
        await app.send("returned", "b", "B")
        await resumed_later(app, clock)
        assert paid == [("B", 100)]


async def test_a_rejection_since_the_restore_is_undone_unasked(app_on, restored, tmp_path, clock):
    saga = order_saga(ledger := [], lambda run: run.review("Ship it?", "o1"))
    app = app_on(saga, clock=clock)
    await app.run(saga, "o1", id="r")
    await backup(app, tmp_path / "copy")
    async with await restored(app, saga) as app:
        await app.reject((await app.approvals())[0].id, by="ops", reason="no stock")
        await resumed_later(app, clock)
        assert ledger == ["charge", "refund"]


@pytest.mark.parametrize("how", ["restored", "erased"])
@pytest.mark.parametrize(("hours", "status"), [(0, "waiting"), (23, "waiting"), (49, "done")])
async def test_a_conversation_asks_before_it_repeats_a_missing_turn(
    app_on, restored, tmp_path, clock, how, hours, status
):
    chat = chat_with(refunding, [payer(paid := [])])
    app = app_on(chat, clock=clock)
    await app.run(chat, "first", context=ANA)
    await backup(app, tmp_path / "copy")
    turn = await app.run(chat, "A", context=ANA)
    if how == "erased":
        await erase(app, tenant="default", run=turn.id, by="privacy")
    async with await restored(app, chat) if how == "restored" else app as app:
        clock.now += hours * 3600
        turns = [await app.run(chat, said, context=who) for said, who in [("B", ANA), ("A", BO), ("A", ANA)]]
        assert [turn.status for turn in turns] == ["done", "done", status]
        assert len(paid) == (4 if status == "waiting" else 5)


@pytest.mark.parametrize("cents", [9000, 3000])
async def test_an_erased_turn_is_known_by_what_was_asked_for_and_by_what_was_paid(app_on, cents):
    script = [use("refund", invoice="A", cents=9000), "Done.", use("refund", invoice="A", cents=cents)]
    chat = chat_with(lambda prompt: script.pop(0), [payer([], up_to(cents=5000))])
    app = app_on(chat)
    turn = await app.run(chat, "refund A", context=ANA)
    await app.approve((await app.approvals())[0].id, by="finance", args={"cents": 3000})
    await app.resume(turn.id)
    await erase(app, tenant="default", run=turn.id, by="privacy")
    await app.run(chat, "did it go through?", context=ANA)
    assert "That turn was erased" in (await app.approvals())[0].reason
