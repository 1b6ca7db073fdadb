"""The same server on PostgreSQL, and with Temporal dispatching."""

from corridor import App
from corridor.server import Webhook
from tests.server.shop import FLOWS
from tests.server.test_console import sign_in
from tests.server.test_webhooks import SECRET, drained


async def test_a_refund_on_postgres_and_temporal(serve, postgres_url, temporal, receiver, tmp_path, ledger):
    app = App(FLOWS, store=postgres_url, deps=tmp_path, temporal=temporal.address)
    async with serve(app, webhooks=[Webhook(f"{receiver.url}/all", SECRET)]) as site:
        admin, person = await site.client(), await sign_in(site)
        request = await admin.waiting("pay", {"invoice": "Émile's \x00 100%", "cents": 9000})
        run = f"/runs/{request['run_id']}"
        assert (await admin.get("/v1/approvals")).json()["items"] == [request]
        for text, count in [("ÉMILE'S", 1), ("100%", 1), ("context", 0)]:
            assert len((await admin.get("/v1/runs", params={"q": text, "flow": "pay"})).json()["items"]) == count
        for url in ("/", "/runs", run, f"{run}?view=checkpoints"):
            assert "Émile" in (await person.get(url)).text
        assert "corridor_open_requests 1" in (await admin.get("/v1/metrics")).text
        await person.submit(f"/approvals/{request['id']}/approve")
        assert "event: run.done" in (await admin.get(f"/v1{run}/events")).text
        assert "Approved" in (await person.get(f"/approvals/{request['id']}")).text
        failed = await admin.reaches(await admin.start("flaky"), "failed")
        assert (await admin.post(f"/v1/runs/{failed['id']}/retry")).status_code == 202
        await admin.reaches(failed["id"], "done")
        await admin.reaches((await admin.post(f"/v1{run}/fork")).json()["id"], "done")
        await drained(site)
    assert len(ledger.lines) == 1
    assert sorted(each["type"] for each in receiver.news()) == ["request.opened", *["run.done"] * 3, "run.failed"]
