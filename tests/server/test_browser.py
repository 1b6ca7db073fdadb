"""`corridor demo --serve` in headless Chromium, from its printed link to a payment and a fork."""

import re

import pytest

from tests.examples.test_demo import demo  # noqa: F401
from tests.examples.world import DOUBLE, rows

TICKET = "Please refund INV-7201. <img src=x onerror=\"document.title='owned'\">"


@pytest.fixture
def served(demo, chromium_address):  # noqa: F811
    """The demo, and the first link that it printed."""
    with demo.start("--serve", "--port", "0", *demo.tickets(DOUBLE)) as process:
        try:
            link = next(found[0] for line in process.stdout if (found := re.search(r"http://\S+token=\w+", line)))
            yield demo, link
        finally:
            process.terminate()
            assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 0


def payments(folder):
    return [row for row in rows(folder, "refunds", "tenant, invoice_id, cents") if row[0] == "summit"]


async def test_a_ticket_is_submitted_approved_paid_once_and_forked(served, browser):
    from playwright.async_api import expect

    (world, link), complaints = served, []
    inbox = await browser.page()
    inbox.context.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page = await inbox.context.new_page()
    await inbox.goto(link)
    await expect(inbox.get_by_text("All clear")).to_be_visible()

    await page.goto(inbox.url)
    await page.keyboard.type("gr")
    await page.get_by_role("link", name="New run").click()
    await page.get_by_role("link", name="Refund INV-7201").click()
    await expect(page.get_by_label("Customer")).to_have_value("cus_21")
    await page.get_by_label("Input").fill(TICKET)
    await page.get_by_role("button", name="Start run").click()
    await expect(page.get_by_text("Refund waits for a person")).to_be_visible()
    run = page.url
    await page.locator("summary.step", has_text="check_policy").first.click()

    # Neither page is reloaded by the test: both must keep up by themselves.
    await expect(inbox.locator("blockquote")).to_have_text(TICKET)
    await expect(inbox.get_by_text("$480.00 is above the automatic limit").last).to_be_visible()
    await inbox.get_by_text("Edit the arguments").click()
    await inbox.get_by_label("Amount").fill("1")
    await expect(inbox.get_by_role("button", name="Approve $1.00 with edits")).to_be_visible()
    await inbox.get_by_label("Amount").fill("$480.00")
    await inbox.get_by_placeholder("Add a note").press("Enter")  # which must decide nothing
    await inbox.reload()
    assert payments(world.dir) == []
    await inbox.get_by_role("button", name="Approve $480.00", exact=True).press("Enter")
    await expect(inbox.get_by_role("status").first).to_contain_text("Approved by demo")
    await expect(page.locator(".heading .badge")).to_have_text("Done")
    await expect(page.locator(".waterfall details[open]")).to_have_count(1)
    assert payments(world.dir) == [("summit", "INV-7201", 48000)]

    await page.get_by_role("link", name="State, and fork from here").filter(visible=True).click()
    await page.get_by_role("button", name="Fork from here").click()
    await expect(page.get_by_text("forked from").first).to_be_visible()
    await expect(page.locator(".heading .badge")).not_to_have_text("Running")
    assert page.url != run and payments(world.dir) == [("summit", "INV-7201", 48000)]

    await inbox.close()
    await page.set_viewport_size({"width": 360, "height": 740})
    home = link.partition("/sign-in")[0]
    views = [run, f"{run}?view=flow", f"{run}?view=checkpoints", inbox.url]
    for url in [*views, *(f"{home}/{path}" for path in ("", "runs", "start", "insights", "memory"))]:
        await page.goto(url)
        assert await page.locator("html").evaluate("(it) => it.scrollWidth <= innerWidth"), url
        assert "owned" not in await page.title()
    assert complaints == []
