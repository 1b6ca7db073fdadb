"""Cancelling a restored run does not hide what it did in the time that was lost."""

import pytest

from corridor import App, Saga, allow_all, flow, tool, up_to
from corridor.records import backup
from tests.records.bank import approve_all, put_back


def shop(bank, *, reconciles):
    async def look_up(order: str):
        return "charged" if f"charge {order}" in bank.paid else None

    @tool.write(gates=[allow_all], reconcile=lambda order: f"refund {order}" in bank.paid, timeout=30)
    async def refund(order: str) -> None:
        bank.paid.append(f"refund {order}")

    @tool.write(gates=[up_to(cents=50)], undo=refund, reconcile=look_up if reconciles else None, timeout=30)
    async def charge(order: str, cents: int) -> str:
        bank.paid.append(f"charge {order}")
        return "charged"

    @flow(uses=[charge])
    async def fulfil(run, order: str) -> int:
        await run.call(charge, order, 90)
        return await run.receive("packed", order, returns=int)

    return [fulfil, Saga("order", fulfil), charge]


@pytest.fixture
async def restored(bank, clock, store_url, tmp_path):
    """An app whose run waited for approval in the backup, and was approved afterwards or not."""
    apps = []

    async def make(start, *, approved=True, reconciles=True):
        async with App(shop(bank, reconciles=reconciles), store_url, clock=clock) as app:
            await start(app)
            await backup(app, tmp_path / "copy")
            if approved:
                await approve_all(app)
                await app.resume("run")
        await put_back(store_url, tmp_path / "copy", "restore")
        apps.append(App(shop(bank, reconciles=reconciles), store_url, clock=clock))
        return apps[0]

    yield make
    await apps[0].aclose()


@pytest.mark.parametrize(("approved", "ledger"), [(True, ["charge o1", "refund o1"]), (False, [])])
async def test_a_saga_looks_for_its_write_and_undoes_it(restored, bank, clock, approved, ledger):
    app = await restored(lambda app: app.run("order", "o1", id="run"), approved=approved)
    assert (await app.cancel("run")).status == "waiting"
    clock.now += 3600
    result = await app.resume("run")
    assert (result.status, bank.paid, len(result.report.undone)) == ("cancelled", ledger, approved)


async def test_a_saga_with_no_way_to_look_asks_a_person(restored, bank):
    app = await restored(lambda app: app.run("order", "o1", id="run"), reconciles=False)
    await app.cancel("run")
    assert [(request.kind, request.tool) for request in await app.approvals()] == [("in_doubt", "charge")]


async def test_a_plain_run_reports_what_may_have_happened(restored):
    app = await restored(lambda app: app.run("fulfil", "o1", id="run"))
    remaining = (await app.cancel("run")).report.remaining
    assert "check whether charge(order=o1, cents=90) happened: its outcome is unknown" in remaining
    assert any("the store is a restored backup" in line for line in remaining)


async def test_a_call_says_that_it_is_in_doubt(restored):
    def call(app):
        return app.call("charge", {"order": "o1", "cents": 90}, id="run")

    app = await restored(call)
    await app.cancel("run")
    assert (await call(app)).code == "in_doubt"
