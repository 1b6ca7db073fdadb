"""The inbox and its forms in Chromium, as an approver uses them. `check_page` looks at each at two sizes."""

import pytest

from corridor import App, Run, flow, tool
from corridor.server.tables import access
from tests.server import treasury
from tests.server.browser import PHONE, check_page, sign_in_on
from tests.server.shop import transfer
from tests.server.support_desk import FLOWS, SHIPMENT, held, request_of
from tests.server.test_inbox import claim_of


@pytest.fixture
async def site(serve, store, tmp_path):
    async with serve(App([*FLOWS, transfer], store=store, deps=tmp_path)) as started:
        yield started


@pytest.fixture
def expect(browser):
    from playwright.async_api import expect

    return expect


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def test_a_queue_is_worked_through_by_keyboard(site, browser, expect, ledger):
    await site.app.run("claim", claim_of(4000), tenant="acme", context={"customer": "cus_21"})
    await held(site.app, "assistant", "We bought the annual plan by mistake. Could you refund INV-7201?", by="helpdesk")
    for customer, amount, hours in [("cus_48", 12_950, 0.5), ("cus_07", 86_000, 20), ("cus_33", 7400, None)]:
        await held(site.app, "claim", claim_of(amount, hours=hours), customer)
    await held(site.app, "upgrade", customer="cus_12")
    await held(site.app, "ship", SHIPMENT, "cus_90")
    doubt = await held(site.app, "transfer", customer="cus_55")
    page = await browser.signed_in(site, role="approver", name="finance")
    await check_page(page, "inbox")

    await page.keyboard.type("/automatic\n")
    await expect(page.get_by_text("4 found")).to_be_visible()
    async with page.expect_navigation():
        await page.get_by_label("Order").select_option("Largest")
    async with page.expect_navigation():
        await page.keyboard.press("Escape")
        await page.keyboard.type("j\n")
    await page.keyboard.type("e70.00\n")  # Enter in a field decides nothing, and nor does a shortcut
    await page.keyboard.press("Escape")
    await page.keyboard.type("a")
    await expect(button(page, "Approve $70.00 with edits")).to_be_focused()
    await check_page(page, "editing")
    assert ledger.lines == ["ch_4000 4000"]
    await page.keyboard.press("Enter")
    await expect(page.get_by_text("Your refund of $70.00 is on its way.")).to_be_visible()
    assert ledger.lines == ["ch_4000 4000", "ch_7201 7000"]
    await expect(page.locator(".entry").nth(1)).to_contain_text("Approved")
    await check_page(page, "decided")
    await page.keyboard.type("n")
    await expect(button(page, "Approve $129.50")).to_be_visible()
    await expect(page.get_by_label("Search the inbox")).to_have_value("automatic")

    await page.goto(f"/approvals/{doubt.id}")
    await page.emulate_media(color_scheme="dark")
    await check_page(page, "in-doubt")


async def test_on_a_phone_what_is_refused_says_why_and_can_be_put_right(site, admin, browser, expect, ledger):
    money, question = await held(site.app, "claim", claim_of(9000)), await held(site.app, "upgrade")
    page = await browser.signed_in(site, size=PHONE, name="ana")
    await page.get_by_role("link", name="Refund cus_21 $90.00").click()
    await page.get_by_text("Edit the arguments").click()
    await page.get_by_label("Amount").fill("2000")
    await button(page, "Approve $2,000.00 with edits").click()
    await expect(page.get_by_role("alert")).to_contain_text("A gate denies this edit: refunds over")
    await expect(page.get_by_role("alert")).to_be_in_viewport()
    await expect(button(page, "Approve $2,000.00 with edits")).to_be_in_viewport()
    await check_page(page, "denied")
    await button(page, "Undo the changes").click()
    await button(page, "Approve $90.00").click()
    await admin.reaches(money.run_id, "done")
    assert ledger.lines == ["ch_9000 9000"]

    await page.get_by_role("link", name="Next request").click()
    await page.get_by_placeholder("Add a note").fill("as agreed")
    for count, plan, problem in [
        ("5.00", "", "Count takes a whole number, written with no decimal point."),
        ("51", "", "Count must be less than or equal to 50."),
        ("5", "gold", "Plan is not accepted: we sell no such plan."),
    ]:
        await page.get_by_label("Count").fill(count)
        await page.locator("[name='value.plan']").fill(plan)
        await button(page, "Answer").click()
        await expect(page.get_by_role("alert")).to_contain_text(problem)
    await check_page(page, "question")
    await page.locator("[name='value.plan']").fill("pro")
    await button(page, "Answer").click()
    await expect(page.get_by_role("status").first).to_contain_text("“as agreed”")
    assert (await admin.reaches(question.run_id, "done"))["output"] == {"count": 5, "plan": "pro"}


async def test_what_is_approved_after_back_is_what_is_on_screen(site, admin, browser, expect, ledger):
    request = await held(site.app, "ship", SHIPMENT)
    page = await browser.signed_in(site, f"/approvals/{request.id}")

    async def edit():
        await page.get_by_text("Edit the arguments").click()
        await page.get_by_label("Street").fill("2 Birch Lane")
        await page.get_by_label("Insured").select_option("Yes")
        await page.locator("textarea").fill("Another note")
        await page.get_by_label("Remove").first.check()
        await page.get_by_text("Edit the arguments").click()  # which cannot hide them
        await expect(page.get_by_label("Street")).to_be_visible()

    await edit()
    await expect(button(page, "Approve $30.00 with edits")).to_be_visible()
    await page.goto("/runs")
    await page.go_back()
    async with page.expect_request("**/approve") as sent:
        await button(page, "Approve $12.00 and $30.00").click()
    assert "Another" not in (await sent.value).post_data
    await admin.reaches(request.run_id, "done")

    request = await held(site.app, "ship", SHIPMENT)
    await page.goto(f"/approvals/{request.id}")
    await edit()
    await button(page, "Add to lines").click()
    for label, text in [("Sku", "lid"), ("Price", "4.5"), ("Quantity", "3")]:
        await page.get_by_label(label).last.fill(text)
    await check_page(page, "nested-edit")
    await button(page, "Approve $30.00 and $4.50 with edits").click()
    await admin.reaches(request.run_id, "done")
    assert ledger.lines == ["1 Mill Road False 1xcup@1200 2xpot@3000", "2 Birch Lane True 2xpot@3000 3xlid@450"]


async def test_an_amount_in_a_new_currency_is_on_the_button_before_it_is_paid(serve, store, browser, expect):
    paid = []

    @tool.write
    def pay_all(orders: list[treasury.Order]) -> None:
        paid.extend((order.amount, order.currency) for order in orders)

    @flow
    async def batch(run: Run) -> None:
        await run.call(pay_all, [treasury.Order(charge="ch_1", amount=7000, currency="jpy")])

    async with serve(App([batch], store=store)) as site:
        changed, added = await held(site.app, "batch"), await held(site.app, "batch")
        page, admin = await browser.signed_in(site, f"/approvals/{changed.id}"), await site.client()
        await page.get_by_text("Edit the arguments").click()
        await page.get_by_label("Currency").fill("usd")
        await page.get_by_label("Amount").fill("7000")
        await button(page, "Approve with edits").click()
        await expect(button(page, "Approve $7,000.00 with edits")).to_be_visible()
        await page.get_by_label("Amount").fill("45")
        await button(page, "Approve with edits").click()
        await button(page, "Approve $45.00 with edits").click()
        await admin.reaches(changed.run_id, "done")

        await page.goto(f"/approvals/{added.id}")
        await page.get_by_text("Edit the arguments").click()
        await button(page, "Add to orders").click()
        for label, text in [("Charge", "ch_2"), ("Amount", "500"), ("Currency", "eur")]:
            await page.get_by_label(label).last.fill(text)
        await button(page, "Approve with edits").click()
        await button(page, "Approve ¥7,000 and €500.00 with edits").click()
        await admin.reaches(added.run_id, "done")
    assert paid == [(4500, "usd"), (7000, "jpy"), (50_000, "eur")]


async def test_a_nested_input_is_a_real_form(site, admin, browser, expect):
    page = await browser.signed_in(site, "/start?flow=ship")
    await page.get_by_role("group", name="Address").get_by_label("Street").fill("1 Mill Road")
    for sku, price in [("cup", "12"), ("jug", "1"), ("pot", "30,00")]:
        await page.get_by_label("Sku").last.fill(sku)
        await page.get_by_label("Price").last.fill(price)
        await button(page, "Add to lines").click()
    await page.get_by_label("Remove").nth(1).check()
    await button(page, "Start run").click()
    await expect(page.get_by_role("alert")).to_contain_text("'30,00' is not an amount")
    await check_page(page, "start")
    await page.get_by_label("Price").nth(2).fill("30")
    await page.get_by_label("Stops").fill('{"depot": {"street": "Dock 4", "postcde": "E1"}}')
    await button(page, "Start run").click()
    await expect(page.get_by_role("alert")).to_contain_text("'stops.depot.postcde'. Did you mean 'postcode'?")
    await page.get_by_label("Stops").clear()
    await button(page, "Start run").click()
    await page.wait_for_url("**/runs/*")
    given = (await admin.get(f"/v1/runs/{page.url.rpartition('/')[2]}")).json()["input"]
    assert [(line["sku"], line["price"]) for line in given["lines"]] == [("cup", 1200), ("pot", 3000)]
    assert (given["address"]["street"], given["billing"]) == ("1 Mill Road", None)


async def test_an_open_page_warns_of_a_fork_and_outlasts_its_sign_in(site, browser, expect):
    request = await held(site.app, "claim", claim_of(9000))
    page = await browser.signed_in(site, f"/approvals/{request.id}?sort=amount")
    fork = await site.app.fork(request.run_id, tenant="acme")
    await site.app.approve((await request_of(site.app, fork)).id, tenant="acme", by="ben")
    await expect(page.get_by_role("alert")).to_contain_text("Approving makes it again.")
    await check_page(page, "forked")

    [key] = await access.list_keys(site.sql, None)
    await access.revoke_key(site.sql, 1.0, key.id)
    await page.get_by_label("Your key").wait_for()
    await check_page(page, "sign-in")
    await sign_in_on(page, await site.key())
    assert page.url == f"{site.url}/approvals/{request.id}?sort=amount"
    await page.goto("/approvals/none")
    await check_page(page, "refused")
