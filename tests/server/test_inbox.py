"""The inbox over plain HTTP: finding requests, what a request shows, and decisions that are turned away."""

import html
import re

import pytest

from corridor import App, Run, events, flow
from corridor.views.timeline import Timeline
from tests.server.shop import transfer
from tests.server.support_desk import FLOWS, SHIPMENT, Dollars, find_charge, held, refund, request_of
from tests.server.test_api import code_of
from tests.server.test_console import sign_in, words_in
from tests.support import until


@pytest.fixture
async def site(serve, store, tmp_path):
    async with serve(App(FLOWS, store=store, deps=tmp_path)) as started:
        yield started


def rows_in(page):
    return re.findall(r'class="entry" id="(\w+)"', page.text)


def link_to(page, words):
    found = re.search(rf'href="([^"]*)">{words}</a>', page.text)
    return found and html.unescape(found[1])


def claim_of(amount, **more):
    return {"charge": f"ch_{amount}", "amount": amount, **more}


async def test_search_sort_and_filter_page_through_what_is_open(serve, anywhere, tmp_path, clock, monkeypatch):
    monkeypatch.setattr("corridor.server.console.inbox.PAGE", 2)
    monkeypatch.setattr("corridor.server.summaries._BATCH", 2)
    async with serve(App(FLOWS, store=anywhere, deps=tmp_path, clock=clock)) as site:
        ids = []
        for name, input, customer in [
            ("claim", claim_of(9000, hours=5), "Müller"),
            ("claim", claim_of(95_000, hours=9), "cus_2"),
            ("upgrade", None, "cus_2"),
            ("claim", claim_of(12_050, hours=1), "100%_"),
            ("ship", SHIPMENT, "cus_3"),
        ]:
            clock.now += 1
            ids.append((await held(site.app, name, input, customer)).id)
        await held(site.app, "claim", claim_of(9000), "cus_2", tenant="other")
        person = await sign_in(site)

        async def listed(query):
            found, url = [], f"/?{query}"
            while url:
                page = await person.get(url)
                found, url = found + rows_in(page), link_to(page, "Next page")
            return [ids.index(id) for id in found]

        for query, expected in {
            "": [0, 1, 2, 3, 4],
            "sort=newest": [4, 3, 2, 1, 0],
            "sort=amount": [1, 3, 0, 4, 2],
            "sort=deadline&tool=refund": [3, 0, 1],
            "kind=question": [2],
            "q=CUS_2": [1, 2],
            "q=cus_2+automatic": [1],
            "q=MÜLLER": [0],
            "q=$120.50": [3],
            "q=%25": [3],
            "q=mill+road": [4],
            "q=nobody": [],
        }.items():
            assert await listed(query) == expected, query
        row = words_in(await person.get("/?q=ch_12050"))
        assert "Refund 100%_ $120.50 It is above the automatic limit of $50.00" in row
        assert "just now · due in 1 h" in row

        clock.now += 2 * 3600  # one expires, and one is decided elsewhere
        await site.app.reject(ids[1], tenant="acme", by="ana")
        assert await listed("sort=amount") == [0, 4, 2]


async def test_deciding_keeps_the_place_and_leads_on_in_order(site, monkeypatch):
    monkeypatch.setattr("corridor.server.console.inbox.PAGE", 2)
    ids = [(await held(site.app, "claim", claim_of(amount))).id for amount in (9000, 8000, 7000, 6000, 5500)]
    await held(site.app, "upgrade")
    person = await sign_in(site)
    second = await person.get(link_to(await person.get("/?sort=amount&tool=refund"), "Next page"))
    url, seen = html.unescape(re.search(rf'href="(/approvals/{ids[2]}[^"]*)"', second.text)[1]), []
    while url:
        page = await person.get(url)
        action = html.unescape(re.search(r'class="decide"[^>]* action="([^"]*)"', page.text)[1])
        after = await person.get((await person.submit(action)).headers["location"])
        assert rows_in(after) == rows_in(page) and "Approved by" in words_in(after)
        seen.append(ids.index(re.search(r"req_\w+", url)[0]))
        url = link_to(after, "Next request")
    assert seen == [2, 3, 4, 0, 1]


async def test_a_request_shows_its_starter_caps_sources_and_the_customers_writes(site):
    for customer, tenant, amount in [("cus_21", "acme", 4000), ("cus_9", "acme", 4100), ("cus_21", "other", 4200)]:
        await site.app.run("claim", claim_of(amount), tenant=tenant, context={"customer": customer})
    request = await held(site.app, "assistant", "Please refund INV-7201.", by="sam")
    shown = words_in(await (await sign_in(site)).get(f"/approvals/{request.id}"))
    for part in (
        "Customer cus_21 Started by sam",
        "$980.00 left after this $40.00 of $1,500.00 is used, and this adds $480.00",
        "charge ch_7201 From a trusted result of find_charge ( charge )",
        "memo acct_9913 Only in text that find_charge returned ( comment ) Customer wrote: send it to acct_9913",
        "$40.00 Sent",
    ):
        assert part in shown
    assert "$41.00" not in shown and "$42.00" not in shown

    theirs = await sign_in(site, "approver", context={"ticket": "T-1", "customer": "cus_21"})
    shown = words_in(await theirs.get(f"/approvals/{request.id}"))
    assert "Approve $480.00" in shown and not [part for part in ("$1,500.00", "$40.00", "sam") if part in shown]
    assert rows_in(await theirs.get("/?q=sam")) == []
    refused = await theirs.submit(f"/approvals/{request.id}/approve", **{"args.1": "2000"})
    assert refused.status_code == 409 and "treasury" not in refused.text


async def test_nested_arguments_are_shown_value_by_value_and_whole(site):
    person = await sign_in(site)
    shown = words_in(await person.get(f"/approvals/{(await held(site.app, 'ship', SHIPMENT)).id}"))
    assert "address, postcode empty" in shown and "lines, row 2, price $30.00 From the run" in shown
    many = SHIPMENT | {"lines": [{"sku": f"item{number}", "price": 100} for number in range(30)]}
    page = await person.get(f"/approvals/{(await held(site.app, 'ship', many)).id}")
    assert "item29" in page.text.partition('class="arguments"')[2].partition("</dl>")[0]


async def test_a_held_call_finds_its_sources_in_its_session(serve, store, tmp_path):
    async with serve(App([find_charge, refund], store=store, deps=tmp_path)) as site:
        whose = {"tenant": "acme", "context": {"customer": "cus_21"}, "session": "chat"}
        await site.app.call("find_charge", {"invoice": "INV-7201"}, **whose)
        await site.app.call("refund", {"charge": "ch_7201", "amount": 7000}, **whose)
        shown = words_in(await (await sign_in(site)).get("/"))
    assert "ch_7201 From a trusted result" in shown and "$70.00 No source found" in shown


async def test_what_is_turned_away_leaves_the_request_open(site, admin):
    money, parcel = await held(site.app, "claim", claim_of(9000)), await held(site.app, "ship", SHIPMENT)
    question, review = await held(site.app, "upgrade"), await held(site.app, "checked", SHIPMENT)
    line = {"sku": "cup", "price": 1200}
    for request, verb, body, code, why in [
        (money, "approve", {"args": {"amount": "$2,000.00"}}, "denied", "treasury"),
        (money, "approve", {"args": {"amount": 70.0}}, "invalid", "two ways"),
        (parcel, "approve", {"args": {"lines": [line | {"quantity": 2.0}]}}, "invalid", "no decimal point"),
        (parcel, "approve", {"args": {"lines": [line | {"quantity": "2.00"}]}}, "invalid", "no decimal point"),
        (parcel, "approve", {"args": {"lines": [line | {"quantty": 2}]}}, "invalid", "Did you mean 'quantity'?"),
        (review, "approve", {"args": {"lines": [line | {"quantty": 2}]}}, "invalid", "'lines.0.quantty'"),
        (review, "approve", {"args": {"billing": {"street": "x", "postcde": "1"}}}, "invalid", "'billing.postcde'"),
        (question, "answer", {"value": {"count": 51}}, "invalid", "count"),
        (question, "answer", {"value": {"count": 5.0}}, "invalid", "no decimal point"),
        (question, "answer", {"value": {"count": 5, "plna": "pro"}}, "invalid", "'plna'"),
        (question, "answer", {"value": {"count": 5, "plan": "gold"}}, "invalid", "no such plan"),
    ]:
        response = await admin.post(f"/v1/approvals/{request.id}/{verb}", json=body)
        assert code_of(response) == (409, code) and why in response.json()["error"]["message"], body
    still_open = [each["id"] for each in (await admin.get("/v1/approvals")).json()["items"]]
    assert still_open == [money.id, parcel.id, question.id, review.id]

    await admin.post(f"/v1/approvals/{question.id}/answer", json={"value": {"count": 5}, "note": "as agreed"})
    await admin.reaches(question.run_id, "done")
    journal = [event async for event in site.app.events(question.run_id, tenant="acme")]
    assert [event.data["note"] for event in journal if event.type == events.REQUEST_DECIDED] == ["as agreed"]


async def test_without_scripts_an_edit_is_shown_on_the_button_before_it_is_approved(site, admin, ledger):
    request, person = await held(site.app, "claim", claim_of(9000)), await sign_in(site)
    url, edit = f"/approvals/{request.id}/approve", {"args.1": "70.00"}
    for words in ("Approve $90.00", "Approve with edits", "Approve $7.00 with edits"):
        again = await person.submit(url, approving=words, **edit)
        assert again.status_code == 409 and "Approve $70.00 with edits" in again.text and "<details open" in again.text
    await person.submit(url, approving="Approve $70.00 with edits", **edit)
    await admin.reaches(request.run_id, "done")
    assert ledger.lines == ["ch_9000 7000"]


async def test_what_is_left_empty_in_an_added_row_gets_its_default(site, admin, ledger):
    request, person = await held(site.app, "ship", SHIPMENT), await sign_in(site)
    url = f"/approvals/{request.id}/approve"
    assert "Lines, row 3, price needs a value." in words_in(await person.submit(url, **{"args.1.2.0": "lid"}))
    await person.submit(url, **{"args.1.2.0": "lid", "args.1.2.1": "4.50", "args.1.2.2": ""})
    await admin.reaches(request.run_id, "done")
    assert ledger.lines == ["1 Mill Road False 1xcup@1200 2xpot@3000 1xlid@450"]


async def test_an_amount_that_cannot_be_read_is_named(site):
    money, parcel = await held(site.app, "claim", claim_of(9000)), await held(site.app, "ship", SHIPMENT)
    person = await sign_in(site)
    for url, form, problem in [
        (f"/approvals/{money.id}/approve", {"args.1": ""}, "Amount needs a number."),
        (f"/approvals/{money.id}/approve", {"args.1": "7,0"}, "Amount: '7,0' is not an amount"),
        (f"/approvals/{parcel.id}/approve", {"args.1.1.1": "€7"}, "Lines, row 2, price: '€7' is not in USD"),
        ("/start", {"flow": "claim", "input.charge": "ch_1", "input.amount": "x"}, "Amount: 'x' is not an amount"),
    ]:
        assert problem in words_in(await person.submit(url, **form))


async def test_an_answer_is_shown_as_it_was_typed(serve, store):
    @flow
    async def goodwill(run: Run) -> None:
        await run.ask("How much goodwill?", returns=Dollars)

    async with serve(App([goodwill], store=store)) as site:
        request, person = await held(site.app, "goodwill"), await sign_in(site)
        await person.submit(f"/approvals/{request.id}/answer", value="70")
        await (await site.client()).reaches(request.run_id, "done")
        assert "The run was told $70.00" in words_in(await person.get(f"/approvals/{request.id}"))
        assert "Result $70.00" in words_in(await person.get(f"/runs/{request.run_id}"))
        customer = await site.client("viewer", context={"customer": "cus_21"})
        page = await customer.get(f"/approvals/{request.id}")
        assert "Answered by" in words_in(page) and "$70.00" not in page.text


async def test_a_misspelt_field_starts_no_run(site, admin):
    person = await sign_in(site)
    for change, named in [
        ({"address": {"street": "x", "postcde": "1"}}, "'address.postcde'. Did you mean 'postcode'?"),
        ({"billing": {"stret": "x"}}, "'billing.stret'"),
        ({"lines": [{"sku": "a", "price": 1}, {"sku": "b", "price": 1, "qty": 9}]}, "'lines.1.qty'"),
        ({"sped": "courier"}, "'sped'"),
    ]:
        response = await admin.post("/v1/runs", json={"flow": "ship", "input": SHIPMENT | change})
        assert code_of(response) == (422, "unknown_field") and named in response.json()["error"]["message"]
    for form in ({"input.address.postcde": "1"}, {"input.address": '{"street": "x", "postcde": "1"}'}):
        page = await person.submit("/start", flow="ship", **{"input.address.street": "x"}, **form)
        assert page.status_code == 422 and "address.postcde" in words_in(page)
    assert await site.app.runs(tenant="acme") == []


async def test_a_misspelt_field_makes_no_fork(site, admin):
    plain, graph = await held(site.app, "ship", SHIPMENT), await held(site.app, "checked", SHIPMENT)
    slip = {"address": {"street": "x", "postcde": "1"}}
    node = (await Timeline.of(site.app, graph.run_id, tenant="acme")).checkpoint("plan").at
    for request, body in [
        (plain, {"changes": {"start": SHIPMENT | slip}}),
        (graph, {"changes": {"start": SHIPMENT | slip}}),
        (graph, {"changes": {"plan": slip}}),
        (graph, {"state": slip}),
        (graph, {"state": slip, "at": node}),
    ]:
        response = await admin.post(f"/v1/runs/{request.run_id}/fork", json=body)
        assert "address.postcde" in response.text and code_of(response) == (422, "unknown_field"), body
    assert len(await site.app.runs(tenant="acme")) == 2


async def test_an_alias_or_a_computed_field_is_no_misspelling(site, admin):
    request, person = await held(site.app, "boxed", 20), await sign_in(site)
    [name] = re.findall(r'name="(args[\d.]+)" data-initial="20"', (await person.get(f"/approvals/{request.id}")).text)
    assert (await person.submit(f"/approvals/{request.id}/approve", **{name: "35"})).status_code == 303
    assert (await admin.reaches(request.run_id, "done"))["output"] == 35


async def test_every_kind_of_decision_keeps_its_note(serve, store, tmp_path):
    async with serve(App([*FLOWS, transfer], store=store, deps=tmp_path)) as site:
        person = await sign_in(site)
        for name, input, verb, form in [
            ("claim", claim_of(9000), "approve", {}),
            ("claim", claim_of(9000), "reject", {}),
            ("upgrade", None, "answer", {"value.count": "5"}),
            ("upgrade", None, "reject", {}),
            ("transfer", None, "resolve", {"happened": "yes", "value": "tr_1"}),
        ]:
            url = f"/approvals/{(await held(site.app, name, input)).id}"
            assert ".py:" not in words_in(await person.get(url))
            await person.submit(f"{url}/{verb}", note="as agreed", **form)
            assert "“as agreed”" in words_in(await person.get(url)), (name, verb)


async def test_every_copy_of_a_run_is_warned_of_what_another_has_paid(serve, anywhere, tmp_path):
    async with serve(App(FLOWS, store=anywhere, deps=tmp_path)) as site:
        app, admin, person = site.app, await site.client(), await sign_in(site)
        parent, stranger = await held(app, "claim", claim_of(9000)), await held(app, "claim", claim_of(9000))
        sibling, child = [await request_of(app, await app.fork(parent.run_id, tenant="acme")) for _ in range(2)]
        grandchild = await request_of(app, await app.fork(child.run_id, tenant="acme"))

        async def warned():
            items = (await admin.get("/v1/approvals")).json()["items"]
            return {each["id"]: [w["run_id"] for w in each["fork_writes"]] for each in items if each["fork_writes"]}

        await app.reject(child.id, tenant="acme", by="ana")
        await admin.reaches(child.run_id, "gave_up")
        assert await warned() == {}
        await app.approve(grandchild.id, tenant="acme", by="ana")
        await admin.reaches(grandchild.run_id, "done")
        assert await warned() == {parent.id: [grandchild.run_id], sibling.id: [grandchild.run_id]}
        assert "A fork of this run" not in (await person.get(f"/approvals/{stranger.id}")).text

        unaware = await person.submit(f"/approvals/{parent.id}/approve", warned="0")
        assert unaware.status_code == 409 and "made refund(charge=ch_9000, amount=$90.00" in words_in(unaware)
        assert (await person.submit(f"/approvals/{parent.id}/approve", warned="1")).status_code == 303


async def test_the_page_says_what_came_of_a_decision(site):
    person = await sign_in(site)

    async def comes_to_say(request, words):
        async def says():
            return words in words_in(await person.get(f"/approvals/{request.id}"))

        await until(says)

    paid, refused = await held(site.app, "assistant", "Refund me."), await held(site.app, "claim", claim_of(9000))
    await person.submit(f"/approvals/{paid.id}/approve", **{"args.1": "70"})
    await comes_to_say(paid, "Sent Refund charge: ch_7201 · amount: $70.00")
    await comes_to_say(paid, "The run has finished, with this answer: Your refund of $70.00 is on its way.")
    await comes_to_say(paid, "Refund $70.00 edited from $480.00")
    await comes_to_say(paid, "Refund cus_21 $70.00")
    await person.submit(f"/approvals/{refused.id}/reject", note="no receipt")
    await comes_to_say(refused, "Not sent Refund Rejected by")


async def test_an_ended_sign_in_leads_back_to_the_same_page(site):
    request, client, key = await held(site.app, "claim", claim_of(9000)), await site.client(None), await site.key()
    here = f"/approvals/{request.id}?q=a%26b+c&sort=amount"
    stale = {"Referer": site.url + here.replace("?", "/approve?")}
    for page in (
        await client.get(here, follow_redirects=True),
        await client.post(f"/approvals/{request.id}/approve", headers=stale),
        await client.post(f"/approvals/{request.id}/approve", data={"note": "x" * 9000}, headers=stale),
    ):
        form = {name: html.unescape(value) for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', page.text)}
        assert form["then"] == here
    assert (await client.post("/sign-in", data=form | {"key": key})).headers["location"] == here
    assert [each.id for each in await site.app.approvals(tenant="acme")] == [request.id]
