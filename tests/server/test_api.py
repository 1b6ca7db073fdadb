import asyncio
import contextlib
import json
import sqlite3
from urllib.parse import quote

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.server.conftest import erase
from tests.support import events_of, sql

ODD_TEXT = "a\x00b \ud800 \x1b[2J \u2028\n\ndata: forged\n\n<script>"


def parse_sse(text):
    blocks = [dict(line.split(": ", 1) for line in block.split("\n")) for block in text.split("\n\n") if block]
    return [block | {"data": json.loads(block["data"])} for block in blocks if "data" in block]


def code_of(response):
    return response.status_code, response.json()["error"]["code"]


async def test_a_refund_waits_is_approved_and_pays_once(site, admin, ledger):
    request = await admin.waiting()
    assert (await admin.get("/v1/approvals")).json() == {"items": [request], "next": None}
    assert (request["tool"], request["args"]) == ("refund", {"invoice": "INV-1", "cents": 9000})
    url = f"/v1/approvals/{request['id']}"
    answers = await asyncio.gather(*(admin.post(f"{url}/approve", json={}) for _ in range(5)))
    assert sorted(answer.status_code for answer in answers) == [200, 409, 409, 409, 409]
    assert code_of(await admin.post(f"{url}/reject")) == (409, "already_decided")
    assert (await admin.reaches(request["run_id"], "done"))["output"] == "refunded 9000"
    assert ledger.lines == ["acme INV-1 9000"]


async def test_the_tenant_and_the_approver_come_from_the_key(site, admin):
    id = await admin.start("whoami", tenant="other")
    assert (await admin.reaches(id, "done"))["output"] == {"tenant": "acme"}
    request = await admin.waiting()
    await admin.post(f"/v1/approvals/{request['id']}/approve?tenant=other&by=ceo", json={"by": "ceo", "tenant": "x"})
    await admin.reaches(request["run_id"], "done")
    [decided] = await events_of(site.app, request["run_id"], "request.decided", "acme")
    assert decided.data["by"] == "finance"


async def test_an_edit_is_paid_and_a_faulty_decision_leaves_the_request_open(admin, ledger):
    request = await admin.waiting()
    url = f"/v1/approvals/{request['id']}"
    assert code_of(await admin.post(f"{url}/approve", json={"arguments": {"cents": 1}})) == (422, "invalid")
    for verb, body in [("approve", {"args": {"cents": "lots"}}), ("answer", {"value": 1}), ("resolve", {})]:
        assert code_of(await admin.post(f"{url}/{verb}", json=body)) == (409, "invalid")
    assert (await admin.post(f"{url}/approve", json={"args": {"cents": 7000}})).status_code == 200
    await admin.reaches(request["run_id"], "done")
    assert ledger.lines == ["acme INV-1 7000"]


async def test_rejecting_answering_and_resolving(admin, ledger):
    refund, question, doubt = [await admin.waiting(*each) for each in [(), ("quiz", "How many?"), ("transfer",)]]
    assert (await admin.post(f"/v1/approvals/{question['id']}/answer", json={})).status_code == 409
    assert (await admin.post(f"/v1/approvals/{doubt['id']}/resolve", json={})).status_code == 409
    await admin.post(f"/v1/approvals/{refund['id']}/reject", json={"reason": "no receipt"})
    await admin.post(f"/v1/approvals/{question['id']}/answer", json={"value": 3})
    await admin.post(f"/v1/approvals/{doubt['id']}/resolve", json={"happened": True, "result": "found"})
    assert "rejected by finance: no receipt" in (await admin.reaches(refund["run_id"], "gave_up"))["reason"]
    assert (await admin.reaches(question["run_id"], "done"))["output"] == 3
    assert (await admin.reaches(doubt["run_id"], "done"))["output"] == "found"
    assert ledger.lines == []


async def test_an_expired_request_is_refused(serve, clock, ledger):
    async with serve(clock=clock) as site:
        admin = await site.client()
        request = await admin.waiting()
        clock.now += 3601
        assert code_of(await admin.post(f"/v1/approvals/{request['id']}/approve")) == (409, "expired")
        await admin.reaches(request["run_id"], "gave_up")
    assert ledger.lines == []


async def test_an_idempotency_key_gives_one_run_for_each_tenant(site, admin):
    def post(client, value):
        return client.post("/v1/runs", json={"flow": "echo", "input": value}, headers={"Idempotency-Key": "k"})

    answers = await asyncio.gather(*(post(admin, 1) for _ in range(8)))
    [id] = {answer.json()["id"] for answer in answers}
    assert answers[0].headers["location"] == f"/v1/runs/{id}"
    assert code_of(await post(admin, 2)) == (409, "idempotency_conflict")
    assert (await post(await site.client(tenant="other"), 2)).json()["input"] == 2
    assert [run["id"] for run in (await admin.get("/v1/runs")).json()["items"]] == [id]


async def test_a_strict_model_takes_its_date_from_json(admin):
    id = await admin.start("pay", {"invoice": "INV-1", "cents": 1, "due": "2027-01-31"})
    assert (await admin.reaches(id, "done"))["input"]["due"] == "2027-01-31"


async def test_bad_requests_start_nothing_and_say_why(admin):
    cases = [
        ('{"flow": "nope"}', 404, "The flows are: pay"),
        ('{"flow": "inner"}', 404, "no flow 'inner'"),  # it is only reached through another
        ('{"flow": "pay", "input": {"invoice": "x"}}', 422, "cents: Field required"),
        ('{"flow": "support"}', 422, "needs an input"),
        ('{"flow": "echo", "inptu": 1}', 422, "inptu"),
        ('{"flow": "echo", "input": ' + "[" * 200 + "]" * 200 + "}", 422, "nested"),
        ('{"flow": "echo", "budget": {"usd": NaN}}', 422, "budget.usd"),
        ("[" * 100_000, 400, "body"),
        ('{"flow"', 422, "JSON"),
        ("", 422, "required"),
    ]
    for body, status, words in cases:
        response = await admin.post("/v1/runs", content=body, headers={"Content-Type": "application/json"})
        assert (response.status_code, words in response.json()["error"]["message"]) == (status, True), response.text
    assert "Content-Type" in (await admin.post("/v1/runs", data={"flow": "echo"})).text
    assert (await admin.get("/v1/runs")).json() == {"items": [], "next": None}


async def test_any_text_comes_back_as_it_went_in(admin):
    body = json.dumps({"flow": "echo", "input": ODD_TEXT})
    id = (await admin.post("/v1/runs", content=body, headers={"Content-Type": "application/json"})).json()["id"]
    assert (await admin.reaches(id, "done"))["output"] == ODD_TEXT
    stream = (await admin.get(f"/v1/runs/{id}/events")).text
    assert stream.isascii() and "\x1b" not in stream
    assert parse_sse(stream)[-1]["data"]["data"]["output"] == ODD_TEXT


@pytest.mark.parametrize("id", ["a/b/events", "100%2F?#", "réf 7"])
async def test_any_id_that_the_library_allows_can_be_fetched(site, admin, id):
    await site.app.run("echo", 1, tenant="acme", id=id)
    assert (await admin.get(f"/v1/runs/{quote(id, safe='')}")).json()["id"] == id


async def test_events_stream_live_and_resume_where_they_stopped(admin):
    request = await admin.waiting()
    url, text = f"/v1/runs/{request['run_id']}/events", ""
    before = parse_sse((await admin.get(url, params={"follow": False})).text)
    assert before[-1]["event"] == "run.waiting"
    async with admin.stream("GET", url, headers={"Last-Event-ID": before[-1]["id"]}) as live:
        await admin.post(f"/v1/approvals/{request['id']}/approve")
        async for chunk in live.aiter_text():
            text += chunk
    whole = parse_sse((await admin.get(url)).text)
    assert before + parse_sse(text) == whole
    assert [int(event["id"]) for event in whole] == list(range(1, len(whole) + 1))
    assert (await admin.get(url, headers={"Last-Event-ID": whole[-1]["id"]})).status_code == 204
    assert (await admin.get(url, headers={"Last-Event-ID": "soon"})).status_code == 422


async def test_lists_page_without_gaps_even_when_times_tie(serve, clock):
    async with serve(clock=clock) as site:
        admin = await site.client()
        requests = [await admin.waiting("quiz", str(n)) for n in range(6)]
        for path, field in [("/v1/runs", "run_id"), ("/v1/approvals", "id")]:
            pages = [(await admin.get(path, params={"limit": 2})).json()]
            while pages[-1]["next"]:
                pages.append((await admin.get(path, params={"limit": 2, "cursor": pages[-1]["next"]})).json())
            assert len(pages) == 3
            assert sorted(i["id"] for page in pages for i in page["items"]) == sorted(r[field] for r in requests)
            assert (await admin.get(path, params={"cursor": "nan~"})).status_code == 422


async def test_search_reads_ids_inputs_and_contexts_as_plain_text(site, admin, monkeypatch):
    monkeypatch.setattr("corridor.views.listings._STRETCH", 1)
    monkeypatch.setattr("corridor.views.listings._BATCH", 1)
    for id, value in [("a1", 'Émile said "100%"'), ("b2", {"note": "ПРИВЕТ"}), ("c3", "x_y\\z \ud800")]:
        await site.app.run("echo", value, tenant="acme", id=id, context={"customer": f"cus-{id}"})
    await site.app.run("echo", "Émile", tenant="other")
    await site.app.run("quiz", "Émile?", tenant="acme", id="d4")

    async def found(**params):
        return [run["id"] for run in (await admin.get("/v1/runs", params=params)).json()["items"]]

    assert await found(q="émile") == ["d4", "a1"]
    assert await found(q="émile", status="done") == await found(q="émile", flow="echo") == ["a1"]
    assert await found(q='"100%"') == await found(q="%") == await found(q="CUS-A1") == ["a1"]
    assert await found(q="привет") == ["b2"]
    assert await found(q="_y\\") == ["c3"]
    assert await found(q="context") == await found(q="' OR 1=1 --") == await found(q="\x00") == []


async def test_cancel_closes_requests_and_refuses_an_ended_run(admin):
    request = await admin.waiting()
    for _ in range(2):
        assert (await admin.post(f"/v1/runs/{request['run_id']}/cancel")).json()["reason"] == "cancelled by finance"
    assert code_of(await admin.post(f"/v1/approvals/{request['id']}/approve")) == (409, "stale")
    done = await admin.reaches(await admin.start("echo"), "done")
    assert code_of(await admin.post(f"/v1/runs/{done['id']}/cancel")) == (409, "ended")


async def test_a_failed_run_can_be_cancelled_and_is_then_not_retried(admin):
    failed = await admin.reaches(await admin.start("flaky"), "failed")
    assert (await admin.post(f"/v1/runs/{failed['id']}/cancel")).json()["status"] == "cancelled"
    assert code_of(await admin.post(f"/v1/runs/{failed['id']}/retry")) == (409, "not_retryable")


async def test_retry_carries_on_a_failed_run_and_only_an_admin_raises_a_budget(site, admin):
    runner = await site.client("runner")
    failed = await runner.reaches(await runner.start("flaky"), "failed")
    assert (await runner.post(f"/v1/runs/{failed['id']}/retry")).json()["status"] != "failed"
    assert (await runner.reaches(failed["id"], "done"))["output"] == "fine"
    assert code_of(await runner.post(f"/v1/runs/{failed['id']}/retry")) == (409, "not_retryable")
    spent = await runner.reaches(await runner.start("hasty", "INV-7"), "gave_up")
    assert spent["report"]["done"] == ["lookup(invoice=INV-7)"]
    url, more = f"/v1/runs/{spent['id']}/retry", {"budget": {"steps": 5}}
    assert [(await runner.post(url, json=body)).status_code for body in ({}, more)] == [409, 403]
    assert (await admin.post(url, json=more)).status_code == 202
    assert (await runner.reaches(spent["id"], "done"))["output"] == "Found it."


async def test_a_fork_pays_nothing_twice(site, admin, ledger):
    parent = await admin.reaches(await admin.start("pay", {"invoice": "INV-1", "cents": 10}), "done")
    url, headers = f"/v1/runs/{parent['id']}/fork", {"Idempotency-Key": "once"}
    first, again = [(await admin.post(url, json={"at": 2}, headers=headers)).json() for _ in range(2)]
    assert (first["id"], first["parent"]) == (again["id"], parent["id"])
    await admin.reaches(first["id"], "done")
    assert ledger.lines == ["acme INV-1 10"]
    assert (await admin.post(url, json={"at": 999})).status_code == 422
    assert (await (await site.client("runner")).post(url, json={"writes": "gates"})).status_code == 403


async def test_an_erased_run_can_be_read_but_not_forked(admin, store):
    id = (await admin.reaches(await admin.start("pay", {"invoice": "INV-1", "cents": 10}), "done"))["id"]
    await erase(store)
    assert (await admin.get(f"/v1/runs/{id}")).json()["input"] is None
    *events, last = parse_sse((await admin.get(f"/v1/runs/{id}/events")).text)
    assert [event["data"]["data"] for event in events] == [{"erased": True}] * len(events)
    assert last["event"] == "run.erased"
    assert code_of(await admin.post(f"/v1/runs/{id}/fork")) == (409, "erased")


async def test_metrics_show_one_tenant(site, admin):
    await admin.waiting("support", "I paid twice")
    await admin.reaches(await admin.start("pay", {"invoice": "INV-2", "cents": 999_999}), "gave_up")

    async def scrape(client):
        families = text_string_to_metric_families((await client.get("/v1/metrics")).text)
        return {(s.name, *sorted(s.labels.values())): s.value for family in families for s in family.samples}

    ours, theirs = await scrape(admin), await scrape(await site.client("viewer", "other"))
    assert ours["corridor_runs", "waiting"] == ours["corridor_open_requests",] == 1
    assert (ours["corridor_calls_total", "done", "model"], ours["corridor_calls_total", "denied", "write"]) == (2, 1)
    assert ours["corridor_http_requests_total", "202", "start_run"] == 2
    assert not any(value for (name, *_), value in theirs.items() if not name.endswith("_created"))


async def test_health_needs_no_key_and_fails_with_the_store(site, store):
    stranger = await site.client(None)
    assert (await stranger.get("/v1/health")).json() == (await stranger.get("/health")).json() == {"status": "ok"}
    assert [(await stranger.head(path)).status_code for path in ("/health", "/v1/health")] == [200, 200]
    sql(store, "ALTER TABLE runs RENAME TO gone")
    assert (await stranger.head("/health")).status_code == 503
    response = await stranger.get("/v1/health")
    assert code_of(response) == (503, "store_unavailable") and str(store) not in response.text


async def test_the_log_of_a_failed_request_names_its_run(admin, store, caplog):
    id = await admin.start("echo", 1)
    await admin.reaches(id, "done")
    sql(store, "ALTER TABLE events RENAME TO gone")
    assert code_of(await admin.get(f"/v1/runs/{id}")) == (503, "store_unavailable")
    assert [record.run_id for record in caplog.records if "a request failed" in record.message] == [id]


async def test_the_idempotency_key_of_an_erased_run_is_a_conflict(admin, store):
    request = {"json": {"flow": "echo", "input": 1}, "headers": {"Idempotency-Key": "k"}}
    await admin.reaches((await admin.post("/v1/runs", **request)).json()["id"], "done")
    await erase(store)
    assert code_of(await admin.post("/v1/runs", **request)) == (409, "erased")


async def test_a_changed_fork_is_no_way_into_a_context(site, admin):
    runner, backend = await site.client("runner"), await site.client("runner", vouches=True)
    theirs, own = await admin.start("echo", 1, context={"customer": "cus_9"}), await runner.start("echo", 1)
    for id in (theirs, own):
        await admin.reaches(id, "done")
    changed = {"changes": {"start": 2}}
    forks = [(runner, theirs, changed), (runner, theirs, {}), (runner, own, changed), (backend, theirs, changed)]
    answers = [await client.post(f"/v1/runs/{id}/fork", json=body) for client, id, body in forks]
    assert [answer.status_code for answer in answers] == [403, 202, 202, 202]


async def test_json_is_read_as_curl_sends_it(admin):
    url, form = f"/v1/approvals/{(await admin.waiting())['id']}/approve", "application/x-www-form-urlencoded"
    assert (await admin.post(url, content="{}", headers={"Content-Type": form})).status_code == 200
    assert (await admin.post("/v1/runs", content='{"flow": "echo"}')).status_code == 202


async def test_a_refusal_carries_the_code_of_the_error_behind_it(admin, store):
    bad_input = {"flow": "pay", "input": {"invoice": "INV-1", "cents": "many"}}
    assert code_of(await admin.post("/v1/runs", json=bad_input)) == (422, "invalid_value")
    assert code_of(await admin.post("/v1/runs", json={"flow": "nothing"})) == (404, "not_found")
    id = (await admin.reaches(await admin.start("echo", 1), "done"))["id"]
    assert code_of(await admin.post(f"/v1/runs/{id}/fork", json={"at": 999})) == (422, "usage")
    with contextlib.closing(sqlite3.connect(store)) as db, db:
        db.execute("UPDATE events SET payload = 'not JSON' WHERE type = 'run.started'")
    assert code_of(await admin.get(f"/v1/runs/{id}")) == (409, "damaged")
