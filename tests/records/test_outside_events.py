"""Outside events, rates and undone keys, through erasure, pruning, backups and a move."""

import asyncio

import pytest

from corridor import App, UsageError
from corridor.cli import main
from corridor.records import backup, erase, export, prune, restore, verify_export, verify_store
from corridor.store import outside_events, rates
from tests.orders import order


@pytest.fixture
def app(app_on, clock):
    return app_on(order, clock=clock)


async def keys(app):
    return sorted(event.key for event in await app.unclaimed(all_tenants=True))


async def test_erasing_an_entity_reaches_events_by_key_and_by_whole_value(app):
    await app.send("packed", "cus_1", 1, id="e1")
    await app.send("packed", "nested", {"for": [{"customer": "cus_1"}]})
    await app.send("packed", "similar", "cus_10")
    await app.send("packed", "theirs", "cus_1", tenant="other")
    for dry_run in (True, False):
        assert (await erase(app, tenant="default", entity="cus_1", by="dpo", dry_run=dry_run)).events == 2
    assert await keys(app) == ["similar", "theirs"]
    assert "cus_1'" not in str(await app.runtime.store.sql.read("SELECT key, who, problem FROM outside_events"))
    assert not await app.send("packed", "cus_1", 1, id="e1")
    await erase(app, tenant="other", whole_tenant=True, by="dpo")
    assert await keys(app) == ["similar"]


async def test_a_bare_number_in_events_is_not_guessed_at(app):
    await app.send("packed", "a", {"customer": 7})
    await app.send("packed", "b", {"parcels": 7})
    with pytest.raises(UsageError, match="customer, parcels"):
        await erase(app, tenant="default", entity="7", by="dpo")
    await erase(app, tenant="default", entity="7", fields=["customer"], by="dpo")
    assert await keys(app) == ["b"]


async def test_erasing_a_run_reaches_the_events_that_it_waited_for(app):
    await app.send("packed", "a", "set aside")
    await app.send("packed", "b", 1)
    await app.run(order, "a", id="r")
    await app.send("packed", "a", 1)
    assert (await erase(app, tenant="default", run="r", cancel=True, by="dpo")).events == 2
    assert (await keys(app), await verify_store(app)) == (["b"], [])


async def test_pruning_drops_only_expired_events_and_abandoned_places_in_line(app, clock):
    await app.run(order, "a", id="r")
    run, sql = await app.runtime.find("r", None), app.runtime.store.sql
    for id in ("through", "in line"):
        await rates.take(sql, rates.Place("lane", run.number, id, 1, 60), clock.now)
    await app.cancel("r")
    await app.send("packed", "old")
    clock.now += outside_events.KEPT_FOR - 1
    await app.send("packed", "new")
    clock.now += 2
    assert (await prune(app, 1, by="operator")).runs == ["r"]
    assert [key for (key,) in await sql.read("SELECT key FROM outside_events")] == ["new"]
    assert [id for (id,) in await sql.read("SELECT id FROM rate_calls")] == [None]
    assert await verify_store(app) == []


@pytest.mark.parametrize(
    ("was", "now", "said"), [("done", "undone", "never undid"), ("undone", "done", "though its write was undone")]
)
async def test_verifying_holds_undone_keys_to_the_journals(app, was, now, said):
    await app.cancel((await app.run(order, "a")).id)
    await app.run(order, "a")
    assert await verify_store(app) == []
    await app.runtime.store.sql.transact(("UPDATE writes SET state = ? WHERE state = ?", (now, was)))
    problems = await verify_store(app)
    assert problems and all(said in problem for problem in problems)


async def fill(app):
    await app.cancel((await app.run(order, "undone")).id)
    await app.run(order, "waits", id="r")
    await app.send("packed", "early", 1, id="e1")
    await rates.take(app.runtime.store.sql, rates.Place("lane", 1, "call", 1, 60), app.runtime.now())


async def check_whole(app):
    assert (await verify_store(app), await keys(app)) == ([], ["early"])
    assert not await app.send("packed", "early", 1, id="e1")
    assert await rates.take(app.runtime.store.sql, rates.Place("lane", 1, "next", 1, 60), app.runtime.now()) is None
    assert await app.send("packed", "waits", 2)
    assert (await app.resume("r")).output == 2


async def test_a_backup_and_an_export_hold_all_of_it(app, request, tmp_path, clock):
    await fill(app)
    await export(app, tmp_path / "trail.jsonl")
    assert [run.ok for run in verify_export(tmp_path / "trail.jsonl").values()] == [True, True]
    await backup(app, tmp_path / "backup")
    url = tmp_path / "copy.db" if app.runtime.location.path else request.getfixturevalue("postgres").new_database()
    async with App([order], url, clock=clock) as copy:
        await restore(copy, tmp_path / "backup")
        await check_whole(copy)


async def test_a_restore_names_the_writes_that_were_undone_since_the_backup(tmp_path):
    async with App([order], tmp_path / "live.db") as app:
        await app.run(order, "a", id="r")
        await backup(app, tmp_path / "backup")
        await app.cancel("r")
        lost = (await restore(app, tmp_path / "backup")).lost_writes
    assert sorted(write.state for write in lost) == ["done", "done", "undone", "undone"]


async def test_a_move_to_postgres_takes_all_of_it(tmp_path, postgres_url, clock):
    async with App([order], tmp_path / "old.db", clock=clock) as app:
        await fill(app)
    with pytest.raises(SystemExit, match="0"):
        await asyncio.to_thread(main, ["migrate", "--store", str(tmp_path / "old.db"), "--to", postgres_url])
    async with App([order], postgres_url, clock=clock) as moved:
        await check_whole(moved)
