import asyncio
import contextlib
import json

import httpx2
import pytest
from fastapi import FastAPI

from corridor import App, UsageError
from corridor.cli import main
from corridor.server import Principal, Quota, Server, Webhook
from corridor.server.tables import access
from tests.server.conftest import Client
from tests.server.shop import FLOWS, lookup
from tests.support import events_of, until

ROLES = ("viewer", "runner", "approver", "admin")
NEEDS = {
    "GET /v1/metrics": "viewer",
    "GET /v1/flows": "viewer",
    "GET /v1/runs": "viewer",
    "GET /v1/runs/{id}": "viewer",
    "GET /v1/runs/{id}/events": "viewer",
    "GET /v1/approvals": "viewer",
    "GET /v1/events": "viewer",
    "POST /v1/events": "sender",
    "GET /v1/caps": "viewer",
    "GET /v1/pauses": "viewer",
    "POST /v1/tools/{tool}/pause": "admin",
    "POST /v1/tools/{tool}/unpause": "admin",
    "POST /v1/calls": "runner",
    "POST /v1/runs": "runner",
    "POST /v1/runs/{id}/cancel": "runner",
    "POST /v1/runs/{id}/retry": "runner",
    "POST /v1/runs/{id}/fork": "runner",
    "POST /v1/ag-ui/{flow}": "runner",
    "POST /v1/approvals/{id}/approve": "approver",
    "POST /v1/approvals/{id}/reject": "approver",
    "POST /v1/approvals/{id}/answer": "approver",
    "POST /v1/approvals/{id}/resolve": "approver",
}
UNLISTED = {"POST /v1/mcp": "runner", "GET /metrics": "viewer"}
BODIES = {
    "/v1/events": {"name": "packed", "key": "order_7"},
    "/v1/calls": {"tool": "lookup", "args": {"invoice": "a"}},
    "/v1/runs": {"flow": "echo"},
    "/v1/ag-ui/{flow}": {"threadId": "t", "runId": "r", "messages": []},
    "/v1/mcp": {"jsonrpc": "2.0", "id": 1, "method": "tools/list"},
}


@pytest.fixture
async def site(serve, store, tmp_path):
    async with serve(App([*FLOWS, lookup], store=store, deps=tmp_path)) as started:
        yield started


async def test_every_route_with_no_key_each_role_and_another_tenant(site, admin):
    stranger, outsider = await site.client(None), await site.client("admin", "other")
    clients = {role: await site.client(role) for role in ROLES}
    paths = (await stranger.get("/v1/openapi.json")).json()["paths"]
    assert {f"{method.upper()} {path}" for path in paths for method in paths[path]} == {*NEEDS, "GET /v1/health"}
    for route, needed in (NEEDS | UNLISTED).items():
        method, path = route.split()
        request = await admin.waiting("quiz", "How many?")
        id = request["id" if "approvals" in path else "run_id"]
        url = path.format(id=id, flow="whoami", tool="refund") + "?follow=false"
        body = {"json": BODIES.get(path, {})} if method == "POST" else {}
        for headers in ({}, {"Authorization": "Bearer cor_0_wrong"}, {"Authorization": b"Bearer \xff"}):
            assert (await stranger.request(method, url, headers=headers, **body)).status_code == 401, route
        theirs = await outsider.request(method, url, **body)
        if "{id}" in path:
            unknown = await outsider.request(method, path.format(id="unknown"), **body)
            assert (theirs.status_code, unknown.status_code) == (404, 404), route
        else:
            assert theirs.is_success and request["run_id"] not in theirs.text, route
        allowed = [role for role in ROLES if needed == "viewer" or role in (needed, "admin")]
        for role in set(ROLES) - set(allowed):
            assert (await clients[role].request(method, url, **body)).status_code == 403, (route, role)
        assert (await admin.get(f"/v1/runs/{request['run_id']}")).json()["requests"] == [request], route
        for role in allowed:
            assert (await clients[role].request(method, url, **body)).status_code in (200, 202, 409), (route, role)


async def test_a_context_comes_from_the_key_or_from_one_that_may_vouch(site):
    async def context_of(client, asked):
        response = await client.post("/v1/runs", json={"flow": "whoami", "context": asked})
        if response.status_code != 202:
            return response.status_code
        return (await client.reaches(response.json()["id"], "done"))["output"]

    plain, fixed = await site.client("runner"), await site.client("runner", context={"customer": "c1"})
    trusted = await site.client("runner", context={"region": "eu"}, vouches=True)
    assert await context_of(plain, {"customer": "c2"}) == await context_of(fixed, {"customer": "c2"}) == 403
    assert await context_of(fixed, {"vip": True}) == await context_of(trusted, {"region": "us"}) == 403
    assert await context_of(fixed, None) == {"tenant": "acme", "customer": "c1"}
    assert await context_of(trusted, {"customer": "c2"}) == {"tenant": "acme", "customer": "c2", "region": "eu"}
    others = await trusted.start("whoami", context={"customer": "c2"})
    for verb in ("fork", "retry", "cancel"):
        assert (await fixed.post(f"/v1/runs/{others}/{verb}")).status_code == 404
    assert (await fixed.post(f"/v1/runs/{await fixed.start('whoami')}/fork")).status_code == 202


async def test_revoking_a_key_ends_its_requests_and_its_streams(site, admin, monkeypatch):
    monkeypatch.setattr("corridor.server.dependencies.HEARTBEAT", 0)
    viewer, request = await site.client("viewer", name="leaver"), await admin.waiting()
    [key] = [key for key in await access.list_keys(site.sql, "acme") if key.name == "leaver"]
    async with viewer.stream("GET", f"/v1/runs/{request['run_id']}/events") as stream:
        await access.revoke_key(site.sql, 1.0, key.id)
        await stream.aread()
    assert (await viewer.get("/v1/runs")).status_code == 401


def test_keys_are_printed_alone_stored_hashed_listed_and_revoked(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def corridor(*words):
        with pytest.raises(SystemExit) as exit:
            main(["keys", *words])
        return exit.value.code, capsys.readouterr().out

    code, printed = corridor("create", "--tenant", "acme", "--role", "approver")
    [secret] = printed.splitlines()
    assert code == 0 and secret.startswith("cor_")
    assert not any(secret[-48:].encode() in file.read_bytes() for file in tmp_path.iterdir())
    assert secret not in corridor("list")[1]
    assert corridor("create", "--tenant", "acme", "--role", "root") == (2, "")
    assert corridor("create", "--tenant", "a\nb", "--role", "admin") == (2, "")
    assert corridor("revoke", secret, "--tenant", "other")[0] == corridor("revoke", "key_none")[0] == 3
    assert corridor("revoke", secret)[0] == 0
    [key] = json.loads(corridor("list", "--json")[1])
    assert (key["tenant"], key["role"], bool(key["revoked_at"])) == ("acme", "approver", True)


async def test_the_rate_is_limited_for_each_tenant_and_recovers(serve, clock):
    async with serve(clock=clock, quota=Quota(requests_per_minute=3)) as site:
        one, two, other = await site.client(), await site.client(), await site.client(tenant="other")
        answers = [await client.get("/v1/runs") for client in (one, two, one, two, other)]
        assert [answer.status_code for answer in answers] == [200, 200, 200, 429, 200]
        clock.now += int(answers[3].headers["retry-after"])
        assert [(await one.get("/v1/runs")).status_code for _ in range(2)] == [200, 429]


async def test_a_large_body_is_refused_before_it_arrives(serve):
    async with serve(quota=lambda tenant: Quota(body_bytes=100 if tenant == "acme" else 10_000)) as site:
        reader, writer = await asyncio.open_connection(*site.url.removeprefix("http://").split(":"))
        head = f"POST /v1/runs HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {await site.key()}\r\n"
        writer.write(f"{head}Content-Length: 999999999\r\n\r\n".encode())
        assert b" 413 " in await reader.readline()
        writer.close()
        await writer.wait_closed()

        async def undeclared():
            yield b" " * 101

        assert (await (await site.client()).post("/v1/runs", content=undeclared())).status_code == 413
        assert await (await site.client(tenant="large")).start("echo", "x" * 1000)


async def test_open_runs_are_limited_even_in_a_burst(serve):
    async with serve(quota=Quota(open_runs=3)) as site:
        admin = await site.client()

        def post(n):
            return admin.post("/v1/runs", json={"flow": "quiz", "input": "?"}, headers={"Idempotency-Key": str(n)})

        answers = await asyncio.gather(*map(post, range(12)))
        assert 1 <= sum(answer.status_code == 202 for answer in answers) <= 3
        answers = [await post(n) for n in range(12)]
        accepted = [answer.json()["id"] for answer in answers if answer.status_code == 202]
        assert len(accepted) == 3 and {answer.status_code for answer in answers} == {202, 429}
        assert (await admin.post(f"/v1/runs/{accepted[0]}/fork")).json()["error"]["code"] == "too_many_runs"
        assert await (await site.client(tenant="other")).start("quiz", "?")
        await admin.post(f"/v1/runs/{accepted[0]}/cancel")
        assert (await post(99)).status_code == 202


async def test_streams_are_limited_and_give_their_place_back(serve):
    async with serve(quota=Quota(streams=1)) as site:
        admin = await site.client()
        url = f"/v1/runs/{(await admin.waiting())['run_id']}/events"
        async with admin.stream("GET", url):
            assert (await admin.get(url)).status_code == 429

        async def admitted():
            return (await admin.get(url, params={"follow": False})).is_success

        await until(admitted)


@contextlib.asynccontextmanager
async def mounted(server, started=True):
    theirs = FastAPI(lifespan=server.lifespan)
    theirs.mount("/agents", server)
    transport = httpx2.ASGITransport(theirs)
    async with (
        theirs.router.lifespan_context(theirs) if started else contextlib.nullcontext(),
        Client(transport=transport, base_url="http://shop.test/agents", cookies={"user": "dana"}) as client,
    ):
        yield client


async def signed_in(request):
    user = request.cookies.get("user")
    return Principal("acme", "admin", user, context={"user": user}) if user else None


async def test_it_mounts_in_another_app_under_that_apps_authentication(store, tmp_path, ledger):
    app = App(FLOWS, store=store, deps=tmp_path)
    async with mounted(Server(app, authenticate=signed_in)) as client:
        started = await client.post("/v1/runs", json={"flow": "whoami"})
        assert started.headers["location"].startswith("/agents/v1/runs/")
        assert (await client.reaches(started.json()["id"], "done"))["output"] == {"tenant": "acme", "user": "dana"}
        request = await client.waiting()
        url = f"/v1/approvals/{request['id']}/approve"
        for forged in ({"Origin": "http://evil.test"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
            assert (await client.post(url, headers=forged)).status_code == 403
        assert (await client.post(url, headers={"Origin": "http://shop.test"})).status_code == 200
        await client.reaches(request["run_id"], "done")
        assert (await events_of(app, request["run_id"], "request.decided", "acme"))[0].data["by"] == "dana"
        assert (await client.get("/openapi.json")).json()["servers"] == [{"url": "/agents"}]
        client.cookies.clear()
        assert (await client.get("/v1/runs")).status_code == 401


async def test_mistakes_in_mounting_let_nobody_in(store):
    async with mounted(Server(App(FLOWS, store=store), authenticate=signed_in), started=False) as client:
        assert "lifespan" in (await client.get("/v1/runs")).text
    async with mounted(Server(App(FLOWS, store=store), authenticate=lambda request: True)) as client:
        assert (await client.get("/v1/runs")).status_code == 500


@pytest.mark.parametrize(
    "make",
    [
        lambda: Principal("acme", "root", "dana"),
        lambda: Principal("", "admin", "dana"),
        lambda: Quota(open_runs=0),
        lambda: Webhook("example.test/hook", "x" * 32),
        lambda: Webhook("http://127.0.0.1:port/", "x" * 32),
        lambda: Webhook("http://127.0.0.1/", "short"),
        lambda: Server(FLOWS),
        lambda: Server(App(FLOWS), quota=100),
        lambda: Server(App(FLOWS), authenticate=Principal("acme", "admin", "dana")),
    ],
)
def test_bad_settings_are_refused_when_they_are_made(make):
    with pytest.raises(UsageError):
        make()
