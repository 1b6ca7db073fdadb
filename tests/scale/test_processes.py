"""Caps, pauses, sagas, outside events and rates, with Temporal dispatching and a caller that has only the store."""

import asyncio
import itertools
import time

from corridor import Rate, RetryAfter, allow_all, cap, tool
from tests.tools.bank import calling, payer
from tests.tools.test_sagas import BACK, FORWARD, shop


async def ended(app, id):
    async with asyncio.timeout(60):
        while (result := await app.result(id)).status in ("running", "waiting"):
            await asyncio.sleep(0.05)
    return result


async def test_an_event_finishes_a_saga_and_a_timeout_or_a_cancel_undoes_it(open_app):
    log = []
    saga = shop(log).saga(lambda run, order: run.receive("packed", run.id, timeout=1 if run.id == "late" else None))
    open_app([saga], work=4)
    app = open_app([saga])
    await app.run(saga, "a", id="late")
    assert ((await ended(app, "late")).status, log) == ("failed", FORWARD + BACK)
    await app.run(saga, "a", id="cancelled")
    assert ((await app.cancel("cancelled")).status, log) == ("cancelled", (FORWARD + BACK) * 2)
    await app.run(saga, "a", id="packed")
    await app.send("packed", "packed", 2)
    assert ((await ended(app, "packed")).output, log[8:]) == (2, FORWARD)


async def test_a_rate_and_retry_after_wait_on_temporals_timers(open_app):
    times = []

    @tool.write(gates=[allow_all], rate=Rate(1, per=0.6))
    async def call() -> None:
        times.append(time.time())
        if len(times) == 1:
            raise RetryAfter(1)

    flows = [calling(call)]
    open_app(flows, work=4)
    app = open_app(flows)
    ids = [await app.start("pay", {}) for _ in range(3)]
    assert ({(await ended(app, id)).status for id in ids}, len(times)) == ({"done"}, 4)
    assert all(later - earlier >= 0.6 for earlier, later in itertools.pairwise(times))


async def test_runs_that_a_pause_held_race_for_a_cap(open_app):
    paid = []
    flows = [calling(payer(paid, cap("total", at_most=300, sum="cents", over="deny")))]
    for _ in range(2):
        open_app(flows, work=4)
    app = open_app(flows)
    await app.pause("refund", by="ops")
    held = await asyncio.gather(*(app.run("pay", {"invoice": str(n)}) for n in range(8)))
    assert ({result.status for result in held}, paid) == ({"waiting"}, [])
    await app.unpause("refund", by="ops")
    assert sorted([(await ended(app, result.id)).status for result in held]) == ["done"] * 3 + ["gave_up"] * 5
