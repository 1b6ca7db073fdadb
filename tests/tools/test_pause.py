"""The stop switch holds a tool's writes in every process, and loses no run."""

import asyncio

import pytest

from corridor import Budget, NotFound, UsageError, allow, ask
from tests.support import events_of
from tests.tools.bank import asked, calling, payer

CALL = {"invoice": "a"}


async def test_a_pause_holds_writes_in_another_process_until_it_ends(app_on):
    paid = []
    flow = calling(payer(paid))
    await app_on(flow).pause("refund", by="ops", reason="the provider is down")
    app = app_on(flow)
    results = await asyncio.gather(*(app.run(flow, CALL, tenant=tenant) for tenant in "abc"))
    assert ({result.status for result in results}, paid) == ({"waiting"}, [])
    assert (await app.resume(results[0].id, tenant="a")).status == "waiting"
    [paused] = await events_of(app, results[0].id, "write.paused", "a")
    assert (paused.data["by"], paused.data["reason"]) == ("ops", "the provider is down")

    await app_on(flow).unpause("refund", by="lead")
    await app_on(flow).work(until_idle=True)
    assert ({run.status for run in await app.runs(all_tenants=True)}, len(paid)) == ({"done"}, 3)
    history = [(each.paused, each.by) for each in await app.pauses(history=True)]
    assert (await app.pauses(), history) == ([], [(False, "lead"), (True, "ops")])


async def test_a_pause_for_one_tenant_or_one_tool_holds_no_other(app_on):
    app = app_on(calling(payer([])), calling(payer([], name="credit"), "credit"))
    await app.pause("refund", tenant="a", by="ops")
    calls = [("pay", "a"), ("pay", "b"), ("credit", "a")]
    assert [(await app.run(flow, CALL, tenant=t)).status for flow, t in calls] == ["waiting", "done", "done"]
    assert (len(await app.pauses(tenant="a")), await app.pauses(tenant="b")) == (1, [])


async def test_a_tenant_cannot_lift_a_pause_on_everyone(app_on):
    app = app_on(calling(payer([])))
    await app.pause("refund", by="ops")
    with pytest.raises(UsageError, match="every tenant"):
        await app.unpause("refund", tenant="a", by="ann")
    assert (await app.run("pay", CALL, tenant="a")).status == "waiting"


async def test_it_holds_a_write_that_is_already_in_its_gates(app_on):
    paid = []

    async def slow():
        if not await app.pauses(history=True):
            await app.pause("refund", by="ops")
        return allow()

    app = app_on(calling(payer(paid, slow)))
    assert ((await app.run("pay", CALL)).status, paid) == ("waiting", [])


async def test_an_approval_holds_through_a_pause_and_the_wait_spends_no_budget(app_on, clock):
    paid = []
    app = app_on(calling(payer(paid, lambda: ask("check"))), clock=clock)
    result = await app.run("pay", CALL, budget=Budget(seconds=60))
    await app.pause("refund", by="ops")
    await app.approve((await asked(app, result)).id, by="finance")
    assert ((await app.resume(result.id)).status, paid) == ("waiting", [])
    clock.now += 7 * 86_400
    await app.unpause("refund", by="ops")
    assert ((await app.resume(result.id)).status, len(paid)) == ("done", 1)


async def test_a_held_run_can_be_cancelled(app_on):
    paid = []
    app = app_on(calling(payer(paid)))
    await app.pause("refund", by="ops")
    assert (await app.cancel((await app.run("pay", CALL)).id)).status == "cancelled"
    await app.unpause("refund", by="ops")
    await app.work(until_idle=True)
    assert paid == []


async def test_a_renamed_tool_stays_paused(make_app):
    await make_app(calling(payer([]))).pause("refund", by="ops")
    app = make_app(calling(payer([], name="give_back", formerly=["refund"])))
    result = await app.run("pay", CALL)
    await app.unpause("give_back", by="ops")
    assert (result.status, (await app.resume(result.id)).status) == ("waiting", "done")


async def test_a_misspelt_tool_is_refused_and_not_paused_in_vain(make_app):
    with pytest.raises(NotFound, match="refund"):
        await make_app(calling(payer([]))).pause("refunds", by="ops")


async def test_a_pause_holds_when_a_rename_is_rolled_back(make_app):
    renamed = make_app(calling(payer([], name="give_back", formerly=["refund"])))
    await renamed.pause("give_back", by="ops")
    older = make_app(calling(payer([])))
    held = await older.run("pay", CALL)
    await renamed.unpause("give_back", by="ops")
    assert (held.status, (await older.resume(held.id)).status, await older.pauses()) == ("waiting", "done", [])
