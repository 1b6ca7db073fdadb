"""A principal that has a context sees its own runs, and nothing of them that a check or an error kept back."""

import ast
import json
import re
import tracemalloc
from pathlib import Path

import pytest
from fastapi.routing import iter_route_contexts
from pydantic import BaseModel

import corridor
from corridor import Agent, App, Conversation, Run, Supervisor, allow, allow_all, ask, deny, flow, tool
from corridor.memory import Archive, Memory
from corridor.server.redaction import WORKING_NOTES
from corridor.shapes.supervisor import Worker
from corridor.testing import ScriptedModel, use
from tests.server.conftest import erase
from tests.server.shop import FLOWS
from tests.server.test_console import VIEWS, sign_in, words_in
from tests.server.test_protocols import ag_ui_body, converse, mcp_client, resume

SOURCE = Path(corridor.__file__).parent
INES, OMAR = {"org": "o1", "user": "ines"}, {"org": "o1", "user": "omar"}
HIDDEN = "sixtyone"
memory = Memory(entity="user", embeddings=None)


@flow
async def confide(run: Run, secret: str) -> int:
    await memory.remember(run, secret)
    return await run.ask(secret, returns=int)


async def end_user(site, context, role="admin"):
    """One client for the API and the console."""
    person = await sign_in(site, role, context=context)
    person.headers["Authorization"] = f"Bearer {await site.key(role, context=context)}"
    return person


async def ids_at(client, url, **params):
    ids, cursor = [], {}
    while True:
        page = (await client.get(url, params=params | cursor)).json()
        assert len(page["items"]) == params.get("limit") or page["next"] is None
        ids += [item.get("run_id", item["id"]) for item in page["items"]]
        if page["next"] is None:
            return ids
        cursor = {"cursor": page["next"]}


# Every route, with what is sent to it. In these, RUN, REQUEST and FACT stand for the ids of another user's.
LISTS = {
    "GET /v1/runs": ["", "?q=birch", "?status=waiting", "?flow=confide"],
    "GET /v1/approvals": ["", "?mine=true"],
    "GET /v1/flows": [""],
    "GET /": ["", "?mine=1", "?q=birch", "?sort=amount&kind=question"],
    "GET /runs": ["", "?q=birch", "?status=waiting"],
    "GET /start": [""],
    "GET /ledger": ["", "?q=birch"],
    "GET /ledger.csv": ["", "?q=birch"],
    "GET /insights": [""],
    "GET /memory": ["", "?entity=ines"],
}
BY_ID = {
    "GET /v1/runs/{id}": ["/v1/runs/RUN"],
    "GET /v1/runs/{id}/events": ["/v1/runs/RUN/events?follow=false"],
    "GET /runs/{id}": [*(f"/runs/RUN{view}" for view in VIEWS), "/runs/RUN?seen=99-waiting"],
    "GET /runs/{id}/journal": ["/runs/RUN/journal"],
    "GET /approvals/{id}": ["/approvals/REQUEST"],
    "POST /runs/{id}/{verb}": [f"/runs/RUN/{verb}" for verb in ("cancel", "fork")],
    "GET /runs/{id}/retry": ["/runs/RUN/retry"],
    "POST /runs/{id}/retry": ["/runs/RUN/retry"],
    "POST /approvals/{id}/{verb}": ["/approvals/REQUEST/answer", "/approvals/REQUEST/reject"],
    "POST /memory/{kind}/delete": ["/memory/facts/delete"],
    "POST /v1/ag-ui/{flow}": ["/v1/ag-ui/confide"],
    **{f"POST /v1/runs/{{id}}/{verb}": [f"/v1/runs/RUN/{verb}"] for verb in ("cancel", "retry", "fork")},
    **{
        f"POST /v1/approvals/{{id}}/{verb}": [f"/v1/approvals/REQUEST/{verb}"]
        for verb in ("approve", "reject", "answer", "resolve")
    },
}
FOR_OPERATORS = {
    "GET /v1/events",
    "POST /v1/events",
    *(f"GET {path}" for path in ("/v1/metrics", "/metrics", "/v1/caps", "/v1/pauses", "/policy")),
    *(f"POST {path}" for path in ("/v1/tools/{tool}/pause", "/v1/tools/{tool}/unpause", "/policy/{verb}")),
}
TRIED_APART = {"POST /v1/runs", "POST /v1/calls", "POST /start", "ANY /v1/mcp"}
READ_NO_RUN = {"/health", "/v1/health", "/openapi.json", "/v1/openapi.json", "/static/{name}", "/sign-in", "/sign-out"}


async def test_no_route_shows_or_touches_another_users_run(serve, anywhere):
    async with serve(App([confide], store=anywhere)) as site:
        routes = [route for route in iter_route_contexts(site.server._routes.routes) if route.path not in READ_NO_RUN]
        served = {f"{method} {route.path}" for route in routes for method in route.methods or ["ANY"]}
        assert served == {*LISTS, *BY_ID, *FOR_OPERATORS, *TRIED_APART}, "say here how a new route is tried"

        ines, omar, operator = await end_user(site, INES), await end_user(site, OMAR), await end_user(site, {})
        request = await ines.waiting("confide", "Birch Lane")
        [fact] = await Archive(site.app).facts("ines", tenant="acme")
        await omar.waiting("confide", "Mill Road")
        theirs = {"RUN": request["run_id"], "REQUEST": request["id"], "FACT": fact.id}

        async def send(client, method, url, ids):
            url = re.sub("RUN|REQUEST", lambda found: ids[found[0]], url)
            if method == "GET":
                return await client.get(url)
            if not url.startswith("/v1/"):
                return await client.submit(url, entity="ines", id=ids["FACT"], value="1")
            entry = {"interruptId": ids["REQUEST"], "status": "cancelled"}
            return await client.post(url, json=ag_ui_body(resume=[entry]) if "ag-ui" in url else {})

        for route, queries in LISTS.items():
            for url in (route.split()[1] + query for query in queries):
                await operator.get(url)  # what is kept for them must not be served to the next
                page = await omar.get(url)
                assert page.status_code == 200, url
                assert not [text for text in ("Birch Lane", *theirs.values()) if text in page.text], url
        for route, urls in BY_ID.items():
            for url in urls:
                real = await send(omar, route.split()[0], url, theirs)
                made_up = await send(omar, route.split()[0], url, dict.fromkeys(theirs, "made_up"))
                assert (real.status_code, made_up.status_code) == (404, 404), url
                assert re.sub("|".join(theirs.values()), "made_up", real.text) == made_up.text, url
                if route.startswith("GET"):
                    assert not (await send(ines, "GET", url, theirs)).is_error, url
        for route in FOR_OPERATORS:
            method, url = route.format(tool="refund", verb="pause").split()
            assert (await send(omar, method, url, theirs)).status_code == 403, route
        async with mcp_client(site, omar) as client:
            assert "there is no run" in (await client.call_tool("get_run", {"id": theirs["RUN"]})).content[0].text

        for client, count in [(omar, 1), (operator, 2)]:
            page = await client.get("/insights")
            assert f'id="waiting" data-live>{count}<' in page.text
            assert f"Runs {count} " in words_in(page)
        assert "ines" not in (await omar.get("/memory")).text
        for url in ("/", "/runs", "/memory", "/v1/approvals"):
            assert "Birch Lane" in (await ines.get(url)).text, url
        assert (await ines.get(f"/v1/runs/{request['run_id']}")).json()["requests"] == [request]
        assert (await ines.submit(f"/runs/{request['run_id']}/fork")).status_code == 303
        assert (await ines.submit("/memory/facts/delete", entity="ines", id=fact.id)).status_code == 303


def test_routes_reach_runs_only_through_the_caller():
    server = SOURCE / "server"
    pages = [path for path in (server / "console").glob("*.py") if path.name != "sign_in.py"]
    for path in [server / "api.py", server / "agui.py", server / "mcp.py", *pages]:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Attribute):
                assert node.attr not in ("store", "sql", "feed", "dispatcher"), f"{path.name}:{node.lineno}"
                is_on_app = isinstance(node.value, ast.Attribute) and node.value.attr == "app"
                assert not is_on_app, f"{path.name}:{node.lineno}"
            assert not (isinstance(node, ast.Name) and node.id == "Archive"), path.name


async def test_lists_page_through_own_runs_whoever_started_them(serve, anywhere, monkeypatch):
    for name in ("listings._STRETCH", "listings._BATCH", "contexts._BATCH"):
        monkeypatch.setattr(f"corridor.views.{name}", 2)
    contexts = [INES, OMAR, {"org": "o2", "user": "ines"}, None, INES | {"note": "\x00\ud800"}]
    async with App(FLOWS, store=anywhere) as elsewhere:
        for n in range(15):
            question = "How many?" + "." * 10_000 * (n % 2)
            await elsewhere.run("quiz", question, tenant="acme", id=f"r{n}", context=contexts[n % 5])
        await elsewhere.run("quiz", "How many?", tenant="other", context=INES)
    async with serve(App(FLOWS, store=anywhere)) as site:
        for context, places in [(INES, (0, 4)), ({"org": "o1"}, (0, 1, 4)), ({"user": "ines"}, (0, 2, 4))]:
            client, own = await site.client("viewer", context=context), [f"r{n}" for n in range(15) if n % 5 in places]
            assert await ids_at(client, "/v1/approvals", limit=2) == own
            for wanted in ({}, {"q": "many"}, {"flow": "quiz"}, {"status": "waiting"}):
                assert await ids_at(client, "/v1/runs", limit=2, **wanted) == own[::-1]


async def test_runs_from_before_the_index_are_listed(serve, store):
    async with App(FLOWS, store=store) as app:
        for context in (INES, OMAR):
            await app.run("echo", 1, tenant="acme", id=context["user"], context=context)
        assert await app.runtime.store.sql.read("SELECT name FROM sqlite_master WHERE name = 'run_contexts'") == []
    async with serve() as site:
        assert await ids_at(await site.client(context=INES), "/v1/runs") == ["ines"]


async def test_an_erased_run_leaves_the_index(serve, anywhere):
    async with serve(App(FLOWS, store=anywhere)) as site:
        ines = await site.client(context=INES)
        id = (await ines.reaches(await ines.start("echo", 1), "done"))["id"]
        assert await ids_at(ines, "/v1/runs") == [id]
        await erase(anywhere)
        assert await site.sql.read("SELECT * FROM run_contexts") == []
        ines = await site.client(context=INES)
        assert (await ids_at(ines, "/v1/runs"), (await ines.get(f"/v1/runs/{id}")).status_code) == ([], 404)


async def test_each_user_has_their_own_idempotency_keys_and_threads(site, admin):
    ines, omar = await site.client("runner", context=INES), await site.client("runner", context=OMAR)

    async def start(client, key, **more):
        response = await client.post("/v1/runs", json={"flow": "whoami", **more}, headers={"Idempotency-Key": key})
        return response.json()["id"]

    assert await start(ines, "k") == await start(ines, "k") != await start(omar, "k")
    assert await start(admin, "for her", context=INES) == await start(ines, "for her") != await start(omar, "for her")
    assert [(await converse(client, "whoami"))[-1].result["user"] for client in (ines, omar)] == ["ines", "omar"]


async def test_a_scope_is_read_as_the_apps_type_of_context(serve, store):
    class Account(BaseModel):
        number: int = 0

    async with serve(App(FLOWS, store=store, context=Account)) as site:
        owner, other = await site.client(context={"number": 7}), await site.client(context={"number": 8})
        id = await owner.start("echo", 1)
        assert (await ids_at(owner, "/v1/runs"), await ids_at(other, "/v1/runs")) == ([id], [])
        nameless = await site.client(context={"user": "ines"})  # the type has no such field
        assert (await nameless.post("/v1/runs", json={"flow": "echo"})).is_client_error
        assert await ids_at(nameless, "/v1/runs") == []
        assert len(await site.app.runs(tenant="acme")) == 1


def refuses(answer):
    return deny(f"it says {HIDDEN}") if HIDDEN in answer else allow()


def holds(answer):
    return ask(f"it says {HIDDEN}")


@tool.read
def broken() -> str:
    """Fails."""
    raise RuntimeError(f"{HIDDEN} in ledger.py")


@tool.write(gates=[allow_all])
def dropped() -> str:
    """Fails, with its outcome unknown."""
    raise ConnectionError(f"{HIDDEN} in ledger.py")


@flow
async def crash(run: Run, text: str) -> str:
    return await run.step("load", lambda: {}[HIDDEN])


@flow
async def doubt(run: Run, text: str) -> str:
    return await run.call(dropped)


def agent(name, script, **options):
    return Agent(name, model=ScriptedModel(script), **options)


DENIED = f"Our margin is {HIDDEN}"
AIDE = Worker(agent("aide", ["unused"]), does="Looks up prices", returns="A price", does_not="Refund")
SECRETIVE = {
    "done": [
        agent("corrected", [DENIED, "I cannot say"], output_checks=[refuses]),
        agent("unlucky", [use("broken"), "Try later"], tools=[broken]),
        Conversation("chat", agent("talker", [DENIED, "I cannot say"], output_checks=[refuses]), entity="user"),
    ],
    "gave_up": [
        agent("stubborn", lambda prompt: DENIED, output_checks=[refuses]),
        agent("guarded", ["unused"], input_checks=[lambda text: deny(HIDDEN)]),
        Conversation("quarrel", agent("mule", lambda prompt: DENIED, output_checks=[refuses]), entity="user"),
    ],
    "waiting": [
        agent("reviewed", [DENIED], output_checks=[holds]),
        Supervisor("team", [AIDE], lead=agent("lead", [DENIED]), complete=lambda progress: holds("")),
        doubt,
    ],
    "failed": [crash],
}


@pytest.mark.parametrize(
    ("status", "secretive"), [pytest.param(status, f, id=f.name) for status, flows in SECRETIVE.items() for f in flows]
)
async def test_denied_answers_reasons_and_errors_reach_operators_alone(serve, store, status, secretive):
    async with serve(App([secretive], store=store)) as site:
        ines, operator = await end_user(site, INES), await end_user(site, {})
        told = await converse(ines, secretive.name, "Why so dear?")
        run = await ines.reaches(told[0].metadata["corridor_run_id"], status)
        seen = {"AG-UI": repr(told)}
        urls = [f"/v1/runs/{run['id']}{tail}" for tail in ("", "/events?follow=false")]
        urls += [f"/runs/{run['id']}{tail}" for tail in (*VIEWS, "/journal")]
        urls += [f"/approvals/{request['id']}" for request in run["requests"]]
        for url in [*urls, "/v1/runs", "/v1/approvals", "/", "/runs", "/insights", "/memory?entity=ines"]:
            response = await ines.get(url)
            assert response.status_code == 200, url
            seen[url] = response.text
        assert await ids_at(ines, "/v1/runs", q=HIDDEN) == []
        async with mcp_client(site, operator) as client:
            seen["MCP"] = repr(await client.call_tool("get_run", {"id": run["id"]}))
        if not isinstance(secretive, Conversation):
            seen["AG-UI, relayed"] = repr(await converse(operator, secretive.name, "Why so dear?"))
        assert [place for place, text in seen.items() if HIDDEN in text or "test_end_users.py" in text] == []

        whole = (await operator.get(f"/runs/{run['id']}/journal")).text
        assert HIDDEN in whole
        own = [json.loads(line) for line in seen[f"/runs/{run['id']}/journal"].splitlines()]
        assert [event["seq"] for event in own] == [json.loads(line)["seq"] for line in whole.splitlines()]
        assert own[-1]["data"].get("output") == run["output"]


async def test_an_end_user_cannot_let_out_what_a_check_stopped(serve, store):
    async with serve(App([SECRETIVE["done"][0], SECRETIVE["waiting"][0]], store=store)) as site:
        ines, operator = await site.client(context=INES), await site.client()
        fork = f"/v1/runs/{(await ines.reaches(await ines.start('corrected', 'Why?'), 'done'))['id']}/fork"
        overruled = {"/output_checks#0": {"verdict": "allow"}}
        assert (await ines.post(fork, json={"changes": overruled})).status_code == 403
        assert (await ines.post(fork, json={"changes": {"start": "How?"}})).status_code == 202

        [interrupt] = (await converse(ines, "reviewed", "Why?"))[-1].outcome.interrupts
        assert (await ines.post(f"/v1/approvals/{interrupt.id}/approve")).status_code == 403
        assert (await operator.get("/v1/approvals")).json()["items"][0]["args"] == {"value": DENIED}
        await operator.post(f"/v1/approvals/{interrupt.id}/approve", json={"args": {"value": "It is fair"}})
        told = await converse(ines, "reviewed", run="r2", resume=resume(interrupt, {"approved": True}))
        assert (told[-1].result, HIDDEN in repr(told)) == ("It is fair", False)


async def test_a_flows_own_review_is_shown_only_to_one_who_may_decide_it(serve, store):
    @flow
    async def confirm(run: Run, address: str) -> str:
        return await run.review("Is this right?", address.upper())

    async with serve(App([confirm], store=store)) as site:
        runner, approver = await site.client("runner", context=INES), await site.client("approver", context=INES)
        request = await runner.waiting("confirm", "Birch Lane")
        assert request["args"] == {}
        assert (await approver.get("/v1/approvals")).json()["items"][0]["args"] == {"value": "BIRCH LANE"}
        assert (await approver.post(f"/v1/approvals/{request['id']}/approve")).status_code == 200


def test_each_note_that_a_shape_makes_is_withheld_or_known_to_be_harmless():
    paths = [path for path in SOURCE.rglob("*.py") if "examples" not in path.relative_to(SOURCE).parts]
    names = {name for path in paths for name in re.findall(r'run\.note\(\s*"(\w+)"', path.read_text(encoding="utf-8"))}
    assert names - WORKING_NOTES == {"owner"}


@pytest.mark.parametrize("context", [{}, INES])
async def test_a_search_holds_one_large_input_at_a_time(serve, anywhere, context):
    size, count = 2**19, 40
    async with serve(App(FLOWS, store=anywhere)) as site:
        for _ in range(count):
            await site.app.run("quiz", "x" * size + " needle", tenant="acme", context=INES)
        client = await site.client(context=context)
        await client.get("/v1/flows")
        tracemalloc.start()
        try:
            found = await ids_at(client, "/v1/runs", q="needle")
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
    assert len(found) == count
    assert peak < size * count / 4


async def test_a_rejections_note_stays_hidden_when_the_call_is_asked_for_again(serve, store):
    @tool.write(gates=[lambda call: ask("large")])
    async def refund(cents: int) -> None: ...

    desk = Agent("desk", model=ScriptedModel([use("refund", cents=60)] * 2), tools=[refund])
    async with serve(App([desk], store=store)) as site:
        ines, operator = await end_user(site, INES), await end_user(site, {})
        run = await ines.reaches(await ines.start("desk", "Refund me"), "waiting")
        await site.app.reject(run["requests"][0]["id"], tenant="acme", by="ann", reason=HIDDEN)
        await site.app.resume(run["id"], tenant="acme")
        [again] = (await operator.get("/v1/approvals")).json()["items"]
        assert HIDDEN in again["reason"]
        urls = ["/", "/v1/approvals", f"/approvals/{again['id']}", f"/v1/runs/{run['id']}/events?follow=false"]
        urls += [f"/v1/runs/{run['id']}", *(f"/runs/{run['id']}{tail}" for tail in (*VIEWS, "/journal"))]
        seen = {url: (await ines.get(url)).text for url in urls}
        assert [url for url, text in seen.items() if HIDDEN in text] == []
        assert "large; this same call was asked for before" in seen["/v1/approvals"]
