"""A run that could be resumed can be cancelled, and then cannot."""

import pytest

from corridor import Agent, Budget, Saga, allow_all, ask, flow, tool
from corridor.records import erase, verify_store
from corridor.testing import ScriptedModel, use
from tests.tools.bank import asked, calling, payer


async def test_a_failed_run_that_is_cancelled_cannot_use_its_approval(app_on):
    outages, paid = [], []

    def gate(call):
        if outages:
            raise outages.pop()
        return ask("large")

    app = app_on(calling(payer(paid, gate)))
    waiting = await app.run("pay", {"invoice": "A"})
    await app.approve((await asked(app, waiting)).id, by="ann")
    outages.append(OSError("the risk service is down"))
    assert (await app.resume(waiting.id)).status == "failed"
    assert (await app_on().cancel(waiting.id, by="ops")).reason == "cancelled by ops"
    assert ((await app.resume(waiting.id)).status, paid) == ("cancelled", [])
    assert ((await app.verify(waiting.id)).ok, await verify_store(app)) == (True, [])


async def test_a_run_that_gave_up_and_is_cancelled_takes_no_larger_budget(make_app):
    model = ScriptedModel([use("refund", invoice="A"), use("refund", invoice="B"), "ok"])
    app = make_app(Agent("desk", model=model, tools=[payer(paid := [])]))
    stopped = await app.run("desk", "go", budget=Budget(steps=1))
    assert stopped.status == "gave_up"
    assert (await app.cancel(stopped.id)).report.done == stopped.report.done
    assert ((await app.resume(stopped.id, budget=Budget(steps=9))).status, paid) == ("cancelled", [("A", 100)])


@pytest.mark.parametrize("why", ["erased", "undone"])
async def test_a_failed_run_that_can_never_go_on_stays_as_it_is(make_app, why):
    @tool.write(gates=[allow_all])
    async def charge_again(invoice: str | None) -> None: ...

    refund = payer([], undo=charge_again)

    @flow(uses=[refund])
    async def broken(run) -> None:
        await run.call(refund, "A")
        raise OSError("the warehouse is down")

    main = Saga("order", broken) if why == "undone" else broken
    app = make_app(main)
    failed = await app.run(main)
    if why == "erased":
        await erase(app, tenant="default", run=failed.id, by="privacy")
    assert (await app.cancel(failed.id)).status == "failed"
