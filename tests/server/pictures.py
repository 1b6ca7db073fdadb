"""`python -m tests.server.pictures` remakes the console's pictures in docs/images, from runs with scripted models."""

import asyncio
import contextlib
import random
import tempfile
import time
from pathlib import Path

from corridor import App, Budget, Schedule
from corridor.server import Server
from corridor.server.hosting import address_of, hosting, listen
from tests.server import support_desk, treasury
from tests.server.browser import DESKTOP, Browser, chromium
from tests.server.conftest import Site
from tests.server.support_desk import SHIPMENT, held
from tests.server.test_inbox import claim_of
from tests.server.test_on_call import CUSTOMER, planner, refunded

IMAGES = Path(__file__).parents[2] / "docs" / "images"
DAY = 86400


@contextlib.asynccontextmanager
async def serving(flows, **options):
    with tempfile.TemporaryDirectory() as name:
        app = App(flows, store=Path(name) / "corridor.db", deps=Path(name), **options)
        server, listener = Server(app, drain=0), listen("127.0.0.1", 0)
        async with hosting(server, listener), contextlib.AsyncExitStack() as stack:
            yield Site(app, server, address_of(listener), stack)


async def save(page, name):
    """The window is as tall as the page, so that the menu reaches its foot."""
    height = await page.evaluate("document.documentElement.scrollHeight")
    await page.set_viewport_size(DESKTOP | {"height": height})
    await page.mouse.move(0, 0)
    await page.screenshot(path=IMAGES / f"{name}.png", animations="disabled")
    await page.set_viewport_size(DESKTOP)


async def inbox(browser):
    async with serving(support_desk.FLOWS) as site:
        await site.app.run("claim", claim_of(4000), tenant="acme", context={"customer": "cus_21"})
        ticket = "We bought the annual plan by mistake. Could you refund INV-7201?"
        await held(site.app, "assistant", ticket, by="helpdesk")
        for customer, amount, hours in [("cus_48", 12_950, 0.5), ("cus_07", 86_000, 20), ("cus_33", 7400, None)]:
            await held(site.app, "claim", claim_of(amount, hours=hours), customer)
        await held(site.app, "upgrade", customer="cus_12")
        await held(site.app, "ship", SHIPMENT, "cus_90")
        page = await browser.signed_in(site, role="approver", name="finance")
        await save(page, "inbox")
        await page.get_by_text("Edit the arguments").click()
        await page.locator(".decide").get_by_label("Amount").fill("70")
        await page.get_by_role("button", name="Approve $70.00").click()
        await page.get_by_text("Your refund of $70.00 is on its way.").wait_for()
        await save(page, "decided")
        await page.close()


async def runs(browser):
    async with serving([*treasury.FLOWS, planner]) as site:
        await refunded(site)
        await site.app.run(planner, "Was ch_2 paid twice?", id="second", by="helpdesk", **CUSTOMER)
        page = await browser.signed_in(site, "/runs/first", name="on-call")
        await page.locator("#writes").get_by_role("link").click()
        await page.get_by_text("Refund only what was paid twice.").last.wait_for()
        await save(page, "trace")
        await page.goto("/runs/second?view=flow")
        await save(page, "flow")
        await page.close()


async def ledger_and_policy(browser):
    nightly = Schedule("nightly", treasury.check, "ch_1", cron="30 2 * * *", tenant="acme")
    async with serving(treasury.FLOWS, schedules=[nightly]) as site:
        await treasury.every_outcome(site.app)
        page = await browser.signed_in(site, "/ledger", name="finance")
        await save(page, "ledger")
        await site.app.send("shipped", "order_7", {"parcel": 1}, tenant="acme")
        await site.app.pause("refund", tenant="acme", by="on-call", reason="the bank is down")
        await page.goto("/policy")
        await save(page, "policy")
        await page.close()


async def insights(browser):
    chance, today = random.Random(1), time.time()
    now = today - 30 * DAY
    async with serving(treasury.FLOWS, clock=lambda: now) as site:
        for day in range(29, -1, -1):
            now = today - day * DAY
            for number in range(chance.randint(3, 9)):
                who = {"tenant": "acme", "context": {"customer": f"cus_{day}"}}
                amount = chance.choice([1000] * 7 + [2_000_000]) + day * 10 + number
                budget = chance.choice([None] * 9 + [Budget(steps=1)])
                await site.app.run("support", f"I was charged twice: {amount}", budget=budget, **who)
            if day % 7 == 3:
                await site.app.run("booking", 2500, **who)
        page = await browser.signed_in(site, "/insights", role="viewer", name="finance")
        await save(page, "insights")
        await page.close()


async def main():
    async with chromium() as connection:
        for take in (inbox, runs, ledger_and_policy, insights):
            await take(Browser(connection))


if __name__ == "__main__":
    asyncio.run(main())
