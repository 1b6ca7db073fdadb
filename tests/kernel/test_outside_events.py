"""Each outside event is received once, in order, or else it is still kept."""

import asyncio

import pytest
from pydantic import BaseModel

from corridor import App, InvalidValue, UsageError, flow
from corridor.store import outside_events
from tests.support import events_of, kill_everywhere, store_in


class Packed(BaseModel):
    parcels: int


@flow
async def parcels(run, count: int = 1) -> list[int]:
    return [(await run.receive("packed", "order_7", returns=Packed)).parcels for _ in range(count)]


@flow
async def hurried(run, timeout: float):
    try:
        return await run.receive("packed", 7, timeout=timeout)
    except TimeoutError:
        return "late"


async def test_a_waiting_run_is_woken_from_another_process(app_on):
    waiting = await app_on(parcels).run(parcels, 1)
    assert waiting.reason == "waiting for the event 'packed' for 'order_7'"
    assert await app_on().send("packed", "order_7", Packed(parcels=2), by="warehouse")
    app = app_on(parcels)
    await app.work(until_idle=True)
    assert ((await app.result(waiting.id)).output, await app.unclaimed()) == ([2], [])
    assert [event.data["by"] for event in await events_of(app, waiting.id, "receive.took")] == ["warehouse"]


async def test_early_events_are_kept_in_order_and_a_repeated_id_is_dropped(app_on):
    app = app_on(parcels)
    sent = [await app.send("packed", "order_7", {"parcels": n}, id=id) for n, id in enumerate(["a", "a", None, None])]
    assert (sent, (await app.run(parcels, 3)).output) == ([True, False, True, True], [0, 2, 3])
    assert not await app.send("packed", "order_7", {"parcels": 9}, id="a")


async def test_an_event_reaches_only_its_tenant_name_and_key(app_on):
    app = app_on(parcels)
    for tenant, name, key in (("b", "packed", "order_7"), ("a", "lost", "order_7"), ("a", "packed", "order_8")):
        await app.send(name, key, {"parcels": 1}, tenant=tenant)
    assert ((await app.run(parcels, 1, tenant="a")).status, len(await app.unclaimed(tenant="a"))) == ("waiting", 2)


async def test_a_value_of_the_wrong_type_is_set_aside_and_shown(app_on):
    app = app_on(parcels)
    await app.send("packed", "order_7", {"parcels": "lots"}, id="evt_1")
    waiting = await app.run(parcels, 1)
    [aside] = await app.unclaimed()
    assert (waiting.status, aside.value, "parcels" in aside.problem) == ("waiting", {"parcels": "lots"}, True)
    await app.send("packed", "order_7", {"parcels": 3}, id="evt_1")
    assert (await app.resume(waiting.id)).output == [3]


async def test_racing_runs_each_get_a_different_event(app_on):
    apps = [app_on(parcels) for _ in range(3)]
    await apps[0].runs()
    sends = [apps[n % 3].send("packed", "order_7", {"parcels": n}) for n in range(12)]
    await asyncio.gather(*(apps[n % 3].run(parcels, 1, id=str(n)) for n in range(12)), *sends)
    await asyncio.gather(*(app.work(until_idle=True) for app in apps))
    assert sorted([(await apps[0].result(str(n))).output for n in range(12)]) == [[n] for n in range(12)]


async def test_the_timeout_goes_by_when_an_event_was_sent_and_not_by_when_a_worker_came(app_on, clock):
    app = app_on(hurried, clock=clock)
    for delay, expected, kept in ((59, "parcel", 0), (61, "late", 1)):
        waiting = await app.run(hurried, 60)
        clock.now += delay
        await app.send("packed", "7", "parcel")
        clock.now += 3600
        assert ((await app.resume(waiting.id)).output, len(await app.unclaimed())) == (expected, kept)


async def test_an_event_that_races_the_timeout_is_received_or_kept(app_on):
    app = app_on(hurried)

    async def send(n):
        await asyncio.sleep(n * 0.005)
        await app.send("packed", 7, "parcel", tenant=str(n))

    await asyncio.gather(*(app.run(hurried, 0.05, tenant=str(n), id="r") for n in range(20)), *map(send, range(20)))
    await asyncio.sleep(0.05)
    for tenant in map(str, range(20)):
        output = (await app.resume("r", tenant=tenant)).output
        assert (output, len(await app.unclaimed(tenant=tenant))) in (("parcel", 0), ("late", 1))


async def test_an_event_that_the_loser_of_a_race_took_is_kept_for_the_next_round(app_on):
    @flow
    async def either(run):
        seen = []
        for _ in range(2):
            async with run.branches() as group:
                group.spawn({name: lambda run, name=name: run.receive(name, "k") for name in ("paid", "refunded")})
                seen.append((await group.next()).value)
        return sorted(seen)

    app = app_on(either)
    waiting = await app.run(either)
    for name in ("paid", "refunded"):
        await app.send(name, "k", name)
    assert ((await app.resume(waiting.id)).output, await app.unclaimed()) == (["paid", "refunded"], [])


async def test_an_event_with_no_tenant_is_refused_by_a_store_that_has_only_named_ones(make_app):
    app = make_app(parcels)
    await app.run(parcels, 1, tenant="acme")
    with pytest.raises(UsageError, match="tenant="):
        await app.send("packed", "order_7", {"parcels": 1})


async def test_a_cancelled_run_takes_nothing(app_on):
    app = app_on(parcels)
    await app.cancel((await app.run(parcels, 1)).id)
    await app.send("packed", "order_7", {"parcels": 1})
    assert (await app.run(parcels, 1)).output == [1]


async def test_a_fork_does_not_take_what_its_parent_waits_for(app_on):
    app = app_on(parcels)
    parent = await app.run(parcels, 1)
    fork = await app.fork(parent.id)
    for n in (1, 2):
        await app.send("packed", "order_7", {"parcels": n})
    assert (await app.resume(fork.id)).status == "waiting"
    await app.work(until_idle=True)
    assert [(await app.result(run.id)).output for run in (parent, fork)] == [[1], [2]]


async def test_unclaimed_events_have_limits_of_age_number_and_size(app_on, clock, monkeypatch):
    monkeypatch.setattr(outside_events, "MOST_FOR_A_KEY", 2)
    monkeypatch.setattr(outside_events, "MOST_FOR_A_TENANT", 3)
    app = app_on(parcels, clock=clock)
    for key in ("order_7", "order_7"):
        await app.send("packed", key, {"parcels": 1})
    for key in ("order_7", "other", "third"):
        if key == "other":
            await app.send("packed", key)
            continue
        with pytest.raises(UsageError, match="was not kept"):
            await app.send("packed", key)
    with pytest.raises(InvalidValue, match="at most"):
        await app.send("packed", "large", "x" * 2**20)
    clock.now += outside_events.KEPT_FOR
    assert (await app.unclaimed(), (await app.run(parcels, 1)).status) == ([], "waiting")
    assert await app.send("packed", "third")


async def three_events(folder):
    async with App([parcels], store=store_in(folder), lease=0.2) as app:
        await app.run(parcels, 3, id="one")
        for n in range(3):
            await app.send("packed", "order_7", {"parcels": n}, id=str(n))
        return (await app.resume("one")).output, await app.unclaimed()


async def test_a_kill_at_any_commit_loses_and_repeats_no_event(tmp_path):
    async for folder in kill_everywhere(three_events, tmp_path):
        assert await three_events(folder) == ([0, 1, 2], [])
