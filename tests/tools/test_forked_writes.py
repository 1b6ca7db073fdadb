"""A run does not blindly make what a fork of it has made, and a fork is told what its original has undone."""

import pytest

from corridor import Saga, allow, allow_all, flow, tool
from corridor.records import verify_store
from corridor.views.forks import fork_writes
from tests.tools.bank import asked, calling, payer


@pytest.mark.parametrize("depth", [1, 2])
@pytest.mark.parametrize("fork_pays", [True, False])
async def test_a_retry_asks_if_a_fork_has_paid(app_on, depth, fork_pays):
    outages, paid = [OSError("the risk service is down")], []

    def gate(call):
        if outages:
            raise outages.pop()
        return allow()

    app = app_on(calling(payer(paid, gate)))
    fork = failed = await app.run("pay", {"invoice": "A"})
    for _ in range(depth):
        fork = await app.fork(fork.id, at=1)
    await (app.approve if fork_pays else app.reject)((await asked(app, fork)).id, by="ann")
    await app.resume(fork.id)

    retried = await app.resume(failed.id)
    assert (retried.status, len(paid)) == ("waiting" if fork_pays else "done", 1)
    if fork_pays:
        request = await asked(app, retried)
        assert "a fork of this run has made a refund" in request.reason
        await app.approve(request.id, by="ann")
        assert ((await app.resume(failed.id)).status, len(paid)) == ("done", 2)
    assert await verify_store(app) == []


async def test_a_forks_request_says_that_a_write_which_it_inherited_was_undone(app_on):
    @tool.write(gates=[allow_all])
    async def give_back(invoice: str | None) -> None: ...

    charge, ship = payer([], name="charge", undo=give_back), payer([], name="ship")

    @flow(uses=[charge, ship])
    async def fulfil(run) -> None:
        await run.call(charge, "A")
        if await run.step("is_original", lambda: run.id == "original"):
            await run.ask("Packed?", returns=bool)
        await run.call(ship, "A")

    app = app_on(Saga("order", fulfil))
    original = await app.run("order", id="original")
    [charged] = [event.seq async for event in app.events(original.id) if event.type == "write.done"]
    request = await asked(app, await app.fork(original.id, at=charged))
    assert await fork_writes(app.runtime.store.sql, [request]) == {}
    await app.cancel(original.id)
    [warning] = (await fork_writes(app.runtime.store.sql, [request]))[request.id]
    assert (warning.run_id, warning.call) == (original.id, "give_back(invoice=A)")
