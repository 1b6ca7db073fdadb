"""In a restored store, a gate may deny a write only because it has landed."""

import pytest

from corridor import App, Denied, allow, allow_all, ask, deny, flow, tool
from corridor.records import backup
from tests.records.bank import approve_all, put_back


async def test_a_gate_that_sees_the_lost_payment_does_not_lead_to_a_fallback(store_url, tmp_path, clock):
    paid = []

    def once(call, invoice):
        return deny("already refunded") if paid else allow()

    async def find_card(invoice: str):
        return "card" if "card" in paid else None

    async def find_wire(invoice: str):
        return "wire" if "wire" in paid else None

    @tool.write(gates=[once, lambda call: ask("large")], key=["invoice"], reconcile=find_card)
    async def card(invoice: str) -> str:
        paid.append("card")
        return "card"

    @tool.write(gates=[allow_all], key=["invoice"], reconcile=find_wire)
    async def wire(invoice: str) -> str:
        paid.append("wire")
        return "wire"

    @flow
    async def pay(run, invoice: str) -> str:
        try:
            return await run.call(card, invoice=invoice)
        except Denied:
            return await run.call(wire, invoice=invoice)

    async with App([pay], store_url, clock=clock) as app:
        await app.run(pay, "INV-7", id="order")
        await approve_all(app)
        await backup(app, tmp_path / "copy")
        assert (await app.resume("order")).output == "card"
    await put_back(store_url, tmp_path / "copy", "by hand")
    async with App([pay], store_url, clock=clock) as app:
        await app.resume("order")
        clock.now += 3600
        result = await app.resume("order")
    assert (paid, result.output) == (["card"], "card")


@pytest.mark.parametrize("ending", ["expires", "is rejected"])
async def test_a_request_that_ends_without_approval_does_not_lead_to_a_fallback(store_url, tmp_path, clock, ending):
    paid = []

    @tool.write(gates=[lambda call: ask("large", expires=600)], reconcile=lambda: "card" if paid else None)
    async def card() -> str:
        paid.append("card")
        return "card"

    @flow
    async def pay(run) -> str:
        try:
            return await run.call(card)
        except Denied:
            return "fallback"

    async with App([pay], store_url, clock=clock) as app:
        await app.run(pay, id="order")
        await backup(app, tmp_path / "copy")
        await approve_all(app)
        await app.resume("order")
    await put_back(store_url, tmp_path / "copy", "by hand")
    async with App([pay], store_url, clock=clock) as app:
        if ending == "is rejected":
            await app.reject((await app.approvals())[0].id, by="finance")
        clock.now += 3600
        assert ((await app.resume("order")).output, paid) == ("card", ["card"])
