"""Approvers, money, caps and the stop switch, through the API, the console, MCP and AG-UI."""

import pytest

from corridor import App, UsageError, events
from corridor.server import Principal
from corridor.views.trace import build_trace
from tests.server.bank import FLOWS
from tests.server.browser import check_page
from tests.server.test_api import code_of
from tests.server.test_console import sign_in, words_in
from tests.server.test_protocols import ag_ui_body, converse, mcp_client, resume

LARGE = {"cents": 70_000}
FINANCE = {"groups": ["finance"]}


@pytest.fixture
async def site(serve, store, tmp_path):
    async with serve(App(FLOWS, store=store, deps=tmp_path)) as started:
        yield started


async def person(site, name, role="approver"):
    return await site.client(role, name=name, **FINANCE)


def approve(client, request, **body):
    return client.post(f"/v1/approvals/{request['id']}/approve", json=body)


async def journal(site, id):
    return [event async for event in site.app.events(id, tenant="acme")]


async def paid(site, admin, id):
    """The arguments that the run's write was sent with."""
    await admin.reaches(id, "done")
    [args] = [event.data["args"] for event in await journal(site, id) if event.type == events.WRITE_DONE]
    return args


async def test_two_people_of_the_group_approve_and_the_starter_is_not_one(serve, anywhere, tmp_path):
    async with serve(App(FLOWS, store=anywhere, deps=tmp_path)) as site:
        sam, ana, ben = await person(site, "sam", "admin"), await person(site, "ana"), await person(site, "ben")
        request = await sam.waiting("pay", LARGE)
        assert request["shown"] == {"cents": "$700.00", "items": 1}
        for client in (sam, await site.client("approver", name="outsider")):
            assert code_of(await approve(client, request, by="ben")) == (403, "not_allowed")
        assert code_of(await approve(ana, request, groups=["finance"])) == (422, "invalid")
        for client in (ana, await person(site, "Ana")):  # a second key does not make a second person
            answer = (await approve(client, request)).json()
            assert (answer["verdict"], len(answer["request"]["votes"])) == ("counted", 1)
            assert answer["request"]["still_needed"] == [{"approvers": 1, "group": "finance", "not_starter": True}]
        assert (await approve(ben, request)).json()["verdict"] == "accepted"
        assert await paid(site, sam, request["run_id"]) == {"cents": 70_000, "items": 1}
        [write] = build_trace(await journal(site, request["run_id"])).children
        assert [vote.by for vote in write.requests[0].votes] == ["Ana", "ben"]
        assert (write.shown_input["cents"], write.shadows[0].verdict) == ("$700.00", "deny")


async def test_an_edit_is_a_new_request_that_nobody_else_has_approved(site, admin):
    ana, ben = await person(site, "ana"), await person(site, "ben")
    request = await admin.waiting("pay", LARGE)
    await approve(ben, request)
    assert code_of(await approve(ana, request, args={"cents": 600.0})) == (409, "invalid")
    edited = (await approve(ana, request, args={"cents": "$600.00"})).json()["request"]
    assert edited["id"] != request["id"] and [vote["by"] for vote in edited["votes"]] == ["ana"]
    assert code_of(await approve(ben, request)) == (409, "stale")
    old = await (await sign_in(site)).get(f"/approvals/{request['id']}")
    assert "Revised by ana" in words_in(old) and "cents: $600.00" in words_in(old) and edited["id"] in old.text
    await approve(ben, edited)
    assert (await paid(site, admin, request["run_id"]))["cents"] == 60_000


async def test_mine_to_decide_pages_past_what_is_for_others(site, monkeypatch):
    monkeypatch.setattr("corridor.server.reader._REQUESTS", 2)
    sam, ana = await person(site, "sam", "admin"), await person(site, "ana")
    requests = [await sam.waiting("pay", {"cents": cents}) for cents in (60_000, 60_000, 60_000, 6000, 60_000, 7000)]
    await approve(ana, requests[0])

    async def mine(client):
        found, query = [], {"mine": True, "limit": 1}
        while True:
            page = (await client.get("/v1/approvals", params=query)).json()
            found += [[each["id"] for each in requests].index(item["id"]) for item in page["items"]]
            if not page["next"]:
                return found
            query["cursor"] = page["next"]

    assert await mine(sam) == [3, 5]
    assert await mine(ana) == [1, 2, 3, 4, 5]
    assert await mine(await person(site, "vic", "viewer")) == []
    inbox = (await (await sign_in(site, name="sam")).get("/?mine=1")).text
    assert [each["id"] in inbox for each in requests] == [False, False, False, True, False, True]


async def test_every_way_of_starting_or_forking_records_who_did(site, admin):
    sam, browser = await person(site, "sam", "admin"), await sign_in(site, name="sam")
    parent = (await admin.waiting("pay", LARGE))["run_id"]
    await sam.start("pay", LARGE, by="someone else")
    await sam.post(f"/v1/runs/{parent}/fork")
    await browser.submit("/start", flow="pay", **{"input.cents": "700"})
    await browser.submit(f"/runs/{parent}/fork")
    await converse(sam, "pay", forwarded_props={"input": LARGE})
    async with mcp_client(site, sam) as client:
        await client.call_tool("pay", LARGE)
    ids = [run["id"] for run in (await sam.get("/v1/runs")).json()["items"] if run["id"] != parent]
    assert len(ids) == 6
    for id in ids:
        [request] = (await sam.reaches(id, "waiting"))["requests"]
        assert (await journal(site, id))[0].data["by"] == "sam"
        assert request["args"]["cents"] == 70_000
        assert code_of(await approve(sam, request)) == (403, "not_allowed")


async def test_an_interrupt_comes_back_until_enough_people_have_approved(site, admin):
    sam, ana, ben = await person(site, "sam", "admin"), await person(site, "ana"), await person(site, "ben")
    [first] = (await converse(sam, "pay", forwarded_props={"input": LARGE}))[-1].outcome.interrupts
    assert first.metadata["shown"]["cents"] == "$700.00" and "2 people from finance" in first.message
    refused = await sam.post("/v1/ag-ui/pay", json=ag_ui_body(resume=resume(first, {"approved": True})))
    assert code_of(refused) == (403, "not_allowed")
    [again] = (await converse(ana, "pay", resume=resume(first, {"approved": True})))[-1].outcome.interrupts
    assert again.id == first.id and "1 person from finance" in again.message
    edit = resume(again, {"approved": True, "args": {"cents": "$650.00"}})
    [edited] = (await converse(ben, "pay", resume=edit))[-1].outcome.interrupts
    assert edited.id != first.id and [vote["by"] for vote in edited.metadata["votes"]] == ["ben"]
    assert (await converse(ana, "pay", resume=resume(edited, {"approved": True})))[-1].result == "paid"


async def test_an_end_user_sees_who_has_approved_but_not_their_notes(site):
    ines, ana = await site.client("runner", context={"user": "ines"}), await person(site, "ana")
    request = await ines.waiting("pay", LARGE)
    await approve(ana, request, note="smells of fraud")
    await site.app.resume(request["run_id"], tenant="acme")
    browser, run = await sign_in(site, "runner", context={"user": "ines"}), f"/runs/{request['run_id']}"
    for page in (
        await ines.get("/v1/approvals"),
        await ines.get(f"/v1{run}/events?follow=false"),
        await browser.get(run),
        await browser.get(f"/approvals/{request['id']}"),
    ):
        assert "ana" in page.text and "fraud" not in page.text and "new rule" not in page.text


@pytest.mark.parametrize(("typed", "cents"), [("70.00", 7000), ("70", 7000), ("$70.10", 7010), (" 70.1 ", 7010)])
async def test_an_amount_is_typed_as_money(site, admin, typed, cents):
    request, browser = await admin.waiting("pay", {"cents": 9000}), await sign_in(site)
    assert (await browser.submit(f"/approvals/{request['id']}/approve", **{"args.0": typed})).status_code == 303
    assert (await paid(site, admin, request["run_id"]))["cents"] == cents


async def test_what_could_be_misread_approves_nothing(site, admin):
    browser = await sign_in(site)
    dollars, foreign = await admin.waiting("pay", {"cents": 9000}), await admin.waiting("abroad", {"amount": 7000})
    for request, form, problem in [
        (dollars, {"args.0": "70,00"}, "is not an amount"),
        (dollars, {"args.0": "70.001"}, "USD has 2 decimals"),
        (dollars, {"args.0": "€70"}, "is not in USD"),
        (dollars, {"args.1": "70.00"}, "no decimal point"),
        (foreign, {"args.1": "jpy"}, "is not in JPY"),
        (foreign, {"args.1": "yen"}, "three-letter code"),
        (foreign, {"args.2": "[2]"}, "as money in quotes"),
    ]:
        page = await browser.submit(f"/approvals/{request['id']}/approve", **form)
        assert page.status_code == 422 and problem in words_in(page), form
    page = await browser.submit("/start", flow="pay", **{"input.cents": "1", "input.items": "2.0"})
    assert page.status_code == 422 and "no decimal point" in words_in(page)
    page = await browser.submit("/start", flow="abroad", **{"input.amount": "70", "input.currency": "dollars"})
    assert page.status_code == 422 and "three-letter code" in words_in(page)
    assert len((await admin.get("/v1/approvals")).json()["items"]) == 2

    form = {"args.0": "9,000", "args.1": "jpy", "args.2": '["$2.00"]'}
    await browser.submit(f"/approvals/{foreign['id']}/approve", **form)
    assert await paid(site, admin, foreign["run_id"]) == {"amount": 9000, "currency": "jpy", "fees": [200]}
    for url in (f"/approvals/{foreign['id']}", f"/runs/{foreign['run_id']}"):
        assert "with amount: ¥9,000" in words_in(await browser.get(url)), url


async def test_inputs_answers_and_forks_take_money_too(site, admin):
    browser = await sign_in(site)
    for form, amount in [({"input.amount": "70"}, 7000), ({"input.amount": "7.000", "input.currency": "kwd"}, 7000)]:
        run = (await browser.submit("/start", flow="abroad", **form)).headers["location"]
        assert (await admin.get(f"/v1{run}")).json()["input"]["amount"] == amount
    for url in ("/runs", run, f"{run}?view=checkpoints"):
        assert "KD 7.000" in words_in(await browser.get(url)) and "7000" not in words_in(await browser.get(url)), url
    fork = await browser.submit(f"{run}/fork", at="1", **{"result.0": '{"amount": "KD 8.500", "currency": "kwd"}'})
    assert (await admin.get(f"/v1{fork.headers['location']}")).json()["input"]["amount"] == 8500

    typed, sent = await admin.waiting("haggle"), await admin.waiting("haggle")
    await browser.submit(f"/approvals/{typed['id']}/answer", value="70.00")
    assert code_of(await admin.post(f"/v1/approvals/{sent['id']}/answer", json={"value": 70.0})) == (409, "invalid")
    await admin.post(f"/v1/approvals/{sent['id']}/answer", json={"value": "$70.00"})
    for request in (typed, sent):
        assert (await admin.reaches(request["run_id"], "done"))["output"] == 7000
    assert "Output $70.00" in words_in(await browser.get(f"/runs/{typed['run_id']}"))


async def test_caps_show_use_and_room_to_their_own_tenant(site, admin):
    await admin.reaches(await admin.start("pay", {"cents": "$40.00"}), "done")
    [total] = (await admin.get("/v1/caps")).json()["items"]
    assert (total["name"], total["used"], total["left"]) == ("daily", 4000, 496_000)
    assert total["shown"] == {"used": "$40.00", "at_most": "$5,000.00", "left": "$4,960.00"}
    assert (await admin.get("/v1/caps?name=other")).json()["items"] == []
    assert (await (await site.client(tenant="other")).get("/v1/caps")).json()["items"] == []
    assert "$40.00 $5,000.00 $4,960.00" in words_in(await (await sign_in(site, "viewer")).get("/policy"))


async def test_a_pause_holds_one_tenants_writes_and_is_audited(site, admin):
    other, browser = await site.client(tenant="other"), await sign_in(site, "viewer")
    assert code_of(await admin.post("/v1/tools/payuot/pause")) == (404, "not_found")
    answer = await admin.post("/v1/tools/payout/pause", json={"reason": "bank outage", "tenant": "other"})
    assert answer.json()["paused"] and answer.json()["pauses"][0]["tenant"] == "acme"
    held = await admin.start("pay", {"cents": 1})
    await admin.reaches(held, "waiting")
    await other.reaches(await other.start("pay", {"cents": 1}), "done")
    assert (await other.get("/v1/pauses?history=true")).json()["items"] == []
    for url in ("/policy", f"/runs/{held}"):
        assert "Paused by finance" in words_in(await browser.get(url)), url
    assert (await browser.submit("/policy/unpause", tool="payout")).status_code == 403
    assert not (await admin.post("/v1/tools/payout/unpause")).json()["paused"]
    await admin.reaches(held, "done")
    assert "its tool was paused by finance: bank outage" in words_in(await browser.get(f"/runs/{held}"))
    history = (await admin.get("/v1/pauses?history=true")).json()["items"]
    assert [(each["paused"], each["by"]) for each in history] == [(False, "finance"), (True, "finance")]


async def test_a_tenant_cannot_end_a_pause_for_every_tenant(site, admin):
    await site.app.pause("payout", by="on call")
    assert code_of(await admin.post("/v1/tools/payout/unpause")) == (409, "paused_for_all")
    await admin.post("/v1/tools/payout/pause")
    assert (await admin.post("/v1/tools/payout/unpause")).json()["paused"]


def test_a_principals_groups_are_a_list():
    with pytest.raises(UsageError, match="list of names"):
        Principal("acme", "approver", "ana", groups="finance")


async def test_two_people_approve_an_edited_amount_in_a_browser(site, admin, browser):
    from playwright.async_api import expect

    request = await admin.waiting("pay", LARGE)

    async def page_of(name, role="approver", **options):
        page = await browser.signed_in(site, role=role, name=name, **options)
        await expect(page.get_by_role("button", name="Approve $700.00")).to_be_visible()
        return page

    starter = await page_of("finance", "admin")
    await expect(starter.get_by_role("button", name="Approve $700.00")).to_be_disabled()
    await starter.keyboard.type("gp")
    await starter.get_by_role("button", name="Pause payout").click()
    await expect(starter.get_by_role("button", name="Unpause payout")).to_be_visible()

    ana, ben = await page_of("ana", **FINANCE), await page_of("ben", **FINANCE)
    await ana.get_by_text("Edit the arguments").click()
    await ana.get_by_label("Amount").fill("1200.5")
    await ana.get_by_role("button", name="Approve $1,200.50 with edits").click()
    await expect(ana.get_by_text("Your approval is counted")).to_be_visible()
    await ana.get_by_role("link", name="Mine to decide").click()
    await expect(ana.get_by_text("All clear")).to_be_visible()

    await ben.get_by_role("link", name="See the edited request").click()  # his page has kept up by itself
    await expect(ben.get_by_text("Still needed: 1 person from finance")).to_be_visible()
    await check_page(ben, "votes")
    await ben.get_by_role("button", name="Approve $1,200.50").click()
    await expect(ben.get_by_role("status").first).to_contain_text("Approved by ben")

    await starter.set_viewport_size({"width": 360, "height": 740})
    assert await starter.locator("html").evaluate("(it) => it.scrollWidth <= innerWidth")
    await starter.get_by_role("button", name="Unpause payout").click()
    assert (await paid(site, admin, request["run_id"]))["cents"] == 120_050
