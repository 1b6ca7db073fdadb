"""Sending events over HTTP, the key that can do only that, and sagas as operators and end users see them."""

import re

import pytest

from corridor import App
from corridor.server import Quota, agui, api
from corridor.server.console import inbox, insights, ledger, memories, policy, run_page, runs
from corridor.store import outside_events
from tests.orders import SECRET, order
from tests.server.test_api import code_of
from tests.server.test_console import sign_in, token_in, words_in
from tests.support import until

INES = {"context": {"user": "ines"}}


@pytest.fixture
async def site(serve, store):
    async with serve(App([order], store=store), quota=Quota(body_bytes=2**22)) as started:
        yield started


def send(client, key="a", value=2, **more):
    return client.post("/v1/events", json={"name": "packed", "key": key, "value": value, **more})


async def waiting(client, key):
    id = await client.start("order", key)
    await client.reaches(id, "waiting")
    return id


async def test_an_event_goes_once_to_its_keys_tenant_under_its_keys_name(serve, anywhere):
    async with serve(App([order], store=anywhere)) as site:
        admin, sender = await site.client(), await site.client("sender", name="warehouse")
        id = await waiting(admin, "a")
        await send(await site.client("sender", "other"), value=9, tenant="acme")
        answers = [await send(sender, id="evt_1", by="boss") for _ in range(2)]
        assert [(each.status_code, each.json()["repeat"]) for each in answers] == [(202, False), (202, True)]
        assert (await admin.reaches(id, "done"))["output"] == 2
        took = [event async for event in site.app.events(id, tenant="acme") if event.type == "receive.took"]
        assert [event.data["by"] for event in took] == ["warehouse"]
        assert (await admin.get("/v1/events")).json()["items"] == []
        body, headers = {"name": "packed", "key": "a"}, {"Idempotency-Key": "evt_1"}
        assert (await sender.post("/v1/events", json=body, headers=headers)).json()["repeat"]


async def test_bad_events_and_the_limits_are_refused_clearly(site, monkeypatch):
    sender = await site.client("sender")
    for bad in ({"key": ""}, {"key": True}, {"key": 1.5}, {"key": "a\0"}, {"name": " "}, {"id": ""}, {"vaule": 1}):
        assert (await send(sender, **bad)).status_code == 422, bad
    assert code_of(await send(sender, value="x" * 2**20)) == (413, "too_large")
    assert await site.app.unclaimed(tenant="acme") == []
    monkeypatch.setattr(outside_events, "MOST_FOR_A_KEY", 1)
    await send(sender, 7)
    full = await send(sender, "7")
    assert (code_of(full), full.headers["retry-after"]) == ((429, "too_many_events"), "60")


async def test_an_end_user_can_neither_send_nor_list_events(site):
    for role in ("sender", "runner", "admin"):
        user = await site.client(role, **INES)
        assert [(await send(user)).status_code, (await user.get("/v1/events")).status_code] == [403, 403]
    assert await site.app.unclaimed(tenant="acme") == []


async def test_a_sender_is_refused_everywhere_else(site, admin):
    sender, id = await site.client("sender"), await waiting(admin, "a")
    routers = {api: "/v1", agui: "/v1"} | dict.fromkeys((inbox, insights, ledger, memories, policy, run_page, runs), "")
    routes = {
        (method, prefix + route.path)
        for module, prefix in routers.items()
        for route in module.router.routes
        for method in route.methods
    }
    routes |= {("POST", "/v1/mcp"), ("GET", "/v1/mcp"), ("GET", "/metrics"), ("GET", "/sign-in")}
    assert len(routes) > 35
    for method, path in routes - {("POST", "/v1/events")}:
        assert (await sender.request(method, re.sub("{.*?}", id, path))).status_code == 403, (method, path)
    browser = await site.client(None)
    form = {"csrf": token_in(await browser.get("/sign-in")), "key": await site.key("sender")}
    assert (await browser.post("/sign-in", data=form)).status_code == 403
    assert (await browser.get("/runs")).headers["location"].startswith("/sign-in")


async def test_unclaimed_and_set_aside_events_are_listed_as_text(site, admin):
    id = await waiting(admin, "a")
    await send(admin, "b")
    await send(admin, value="<img src=x>")

    async def listed():
        items = (await admin.get("/v1/events")).json()["items"]
        return items[0]["problem"] and items

    assert [(item["key"], bool(item["problem"])) for item in await until(listed)] == [("a", True), ("b", False)]
    person = await sign_in(site)
    page = await person.get("/policy")
    assert "<img src=x> Set aside" in words_in(page) and "<img" not in page.text
    assert "set aside an event from" in words_in(await person.get(f"/runs/{id}"))


async def test_a_cancelled_saga_shows_what_was_undone(serve, anywhere):
    async with serve(App([order], store=anywhere)) as site:
        admin, person = await site.client(), await sign_in(site)
        id = await waiting(admin, "a")
        answer = await admin.post(f"/v1/runs/{id}/cancel")
        assert (answer.status_code, len(answer.json()["report"]["undone"])) == (200, 2)
        page = words_in(await person.get(f"/runs/{id}"))
        assert "What was undone" in page and "charge Undone" in page and "email Still stands" in page
        assert "undone" in words_in(await person.get(f"/runs/{id}?view=flow"))
        assert "undo charge" in words_in(await person.get(f"/runs/{id}?view=checkpoints"))
        assert "charge 1 0 reserve 1 0" in words_in(await person.get("/insights"))


async def test_a_failed_undo_is_for_an_operator_and_no_error_reaches_the_end_user(site, admin):
    user, browser = await site.client("admin", **INES), await sign_in(site, **INES)
    id = await waiting(user, "stuck")
    await send(admin, "stuck", SECRET)
    await send(admin, "stuck", 0)

    async def asked():
        return (await admin.get("/v1/approvals")).json()["items"]

    [request] = await until(asked)
    assert SECRET in request["reason"]
    assert (await user.post(f"/v1/runs/{id}/cancel")).status_code == 202
    assert (await user.post(f"/v1/approvals/{request['id']}/reject")).status_code == 403

    async def seen():
        pages = [
            await user.get(url) for url in (f"/v1/runs/{id}", f"/v1/runs/{id}/events?follow=false", "/v1/approvals")
        ]
        pages += [await browser.get(url) for url in ("/", f"/runs/{id}", f"/approvals/{request['id']}")]
        assert {page.status_code for page in pages} == {200}
        return " ".join(page.text for page in pages)

    assert SECRET not in await seen()
    await admin.post(f"/v1/approvals/{request['id']}/reject")
    assert (await user.reaches(id, "failed"))["report"]["undone"] == ["reserve(order=stuck): undone by release"]
    assert SECRET not in await seen()
    assert "charge Still stands" in words_in(await browser.get(f"/runs/{id}"))
