"""Runs that format 2 left waiting on caps, votes, events, turns, rates and pauses must finish, with nothing lost."""

from datetime import timedelta

import pytest

from tests.release.format_2.policy.application import ACCOUNT, MADE_AT, happened, open_app

ACME = {"tenant": "acme", "context": {"customer": "cus_9"}}
FINANCE = {"tenant": "acme", "groups": ["finance"]}


@pytest.fixture
def folder():
    happened.clear()
    return "format_2/policy"


@pytest.fixture
async def app(store, kept):
    """Whatever a test adds, each chain must still extend the head that was taken when the store was made."""
    async with open_app(store, MADE_AT + timedelta(hours=1)) as app:
        yield app
        for tenant, heads in kept["heads"].items():
            for id, head in heads.items():
                assert (await app.verify(id, tenant=tenant, head=head)).problem is None, id


async def request_of(app, id):
    [request] = [request for request in await app.approvals(tenant="acme") if request.run_id == id]
    return request.id


async def output_of(app, id, tenant="acme"):
    result = await app.resume(id, tenant=tenant)
    assert result.status == "done", result.reason
    return result.output


async def test_a_vote_and_a_caps_total_still_count(app):
    request = await request_of(app, "votes")
    assert await app.approve(request, by="starter", **FINANCE) == "not_allowed"
    assert await app.approve(request, by="second", **FINANCE) == "accepted"
    assert await output_of(app, "votes") == "refunded"
    assert (await app.run("ticket", 10_001, **ACME)).status != "done"
    assert (await app.run("ticket", 10_000, **ACME)).status == "done"
    assert happened == ["refund 60000", "refund 10000"]


async def test_a_saga_gets_its_event_or_is_undone_and_an_early_event_is_still_kept(app):
    await app.send("packed", "o1", 2, tenant="acme")
    assert await output_of(app, "packing") == 20
    assert len((await app.cancel("undo", tenant="acme")).report.undone) == 1
    assert await app.send("packed", "o3", 3, tenant="acme", id="evt_1") is False
    assert (await app.run("order", "o3", **ACME)).output == 30
    assert happened == ["give back 2400 of ch_o2", "charge o3"]


async def test_a_worker_wakes_what_slept_and_only_a_trusted_field_is_a_source(app):
    await app.work(until_idle=True)
    assert sorted(happened) == ["mail billing@example.com", f"pay {ACCOUNT} 900"]
    assert "GB33" in (await app.result("untrusted", tenant="acme")).reason


async def test_a_write_in_doubt_keeps_its_turn_until_it_is_settled(app):
    assert (await app.resume("turn", tenant="acme")).status == "waiting"
    await app.resolve(await request_of(app, "doubt"), tenant="acme", by="finance", happened=True, result="wire 77")
    assert [await output_of(app, id) for id in ("doubt", "turn")] == ["wire 77", "sent"]
    assert happened == ["wire NO-94"]


async def test_a_session_remembers_its_sources_its_writes_and_its_held_call(app):
    chat = {"session": "chat", **ACME}
    assert (await app.call("pay", {"account": ACCOUNT, "cents": 100}, **chat)).code == "already_done"
    await app.approve(await request_of(app, "call-3"), tenant="acme", by="finance")
    assert (await app.call("pay", {"account": ACCOUNT, "cents": 9000}, id="call-3", **chat)).output == "paid"
    assert happened == [f"pay {ACCOUNT} 9000"]


async def test_a_pause_holds_until_it_is_lifted(app):
    assert (await app.resume("paused", tenant="globex")).status == "waiting"
    await app.unpause("refund", tenant="globex", by="ops")
    assert await output_of(app, "paused", "globex") == "refunded"
    assert happened == ["refund 100"]


async def test_a_schedule_goes_on_from_its_last_tick(store):
    for hours, ticks in [(1, 0), (24, 1)]:
        async with open_app(store, MADE_AT + timedelta(hours=hours)) as app:
            await app.work(until_idle=True)
        assert happened.count("close the day") == ticks
