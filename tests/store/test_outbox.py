"""No wake-up is lost between the store and Temporal, however a relay's steps fall among a run's."""

import time

import pytest

from corridor.store import Location
from corridor.store.postgres import outbox as module
from corridor.store.protocol import commit
from tests.store.test_conformance import new_run, release


@pytest.fixture
async def store(postgres_url):
    store = Location(postgres_url).open(time.time)
    yield store
    await store.close()


@pytest.fixture
def outbox(store, monkeypatch):
    monkeypatch.setattr(module, "HOLD", 1000.0)
    return module.Outbox(store)


async def test_a_wake_up_is_offered_until_it_is_sent_and_a_signal_meanwhile_is_kept(store, outbox, monkeypatch):
    run = await new_run(store)
    assert await outbox.take(["another flow"], 9) == []
    with monkeypatch.context() as relay_that_dies:
        relay_that_dies.setattr(module, "HOLD", 0.0)
        assert len(await outbox.take(["f"], 9)) == 1
    [first] = await outbox.take(["f"], 9)
    await store.signal(run.number, "ping", "", b"{}")
    assert await outbox.take(["f"], 9) == []
    await outbox.mark_sent([first])
    [second] = await outbox.take(["f"], 9)
    await outbox.mark_sent([second])
    assert await outbox.take(["f"], 9) == []


@pytest.mark.parametrize(("owner", "wake_ups"), [("worker:temporal", 0), ("another process", 1)])
@pytest.mark.parametrize("status", ["waiting", "done"])
async def test_temporal_hears_of_whatever_its_own_activity_did_not_do(store, outbox, owner, wake_ups, status):
    run = await new_run(store)
    await outbox.mark_sent(await outbox.take(["f"], 9))
    await commit(store, await store.claim(run, owner, 10), [], [release(status)])
    assert len(await outbox.take(["f"], 9)) == wake_ups


async def test_a_late_receipt_does_not_swallow_the_order_that_reopens_a_run(store, outbox):
    run = await new_run(store)
    early = await outbox.take(["f"], 9)
    await commit(store, await store.claim(run, "worker:temporal", 10), [], [release("failed")])
    failed = await store.run("acme", "r")
    await outbox.order_resume(failed, {"steps": 5})
    await outbox.order_resume(run, {"steps": 1})  # it has been claimed since, so this one has lapsed
    await outbox.mark_sent(early)
    [order] = await outbox.take(["f"], 9)
    assert (order.resume_epoch, order.resume_budget) == (failed.epoch, {"steps": 5})
