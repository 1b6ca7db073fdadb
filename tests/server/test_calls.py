"""`POST /v1/calls`."""

from corridor import App, flow, up_to
from tests.tools.bank import payer

LARGE = {"tool": "refund", "args": {"invoice": "a", "cents": 9000}, "id": "c1", "session": "s"}


def app_of(paid, store):
    hidden = payer(paid, name="hidden")

    @flow
    async def outer(run):
        return await run.call(hidden, "a")

    return App([payer(paid, up_to(cents=5000)), outer], store=store)


async def test_a_call_is_held_decided_and_carried_on(serve, anywhere):
    paid = []
    async with serve(app_of(paid, anywhere)) as site:
        runner, approver = await site.client("runner"), await site.client("approver")
        held = (await runner.post("/v1/calls", json=LARGE)).json()
        [request] = held["requests"]
        assert (held["status"], "pending" in held["for_model"]) == ("waiting", True)
        assert (await runner.post(f"/v1/approvals/{request}/approve", json={})).status_code == 403
        assert (await approver.post(f"/v1/approvals/{request}/approve", json={})).status_code == 200
        done = (await runner.post("/v1/calls", json=LARGE)).json()
        assert (done["id"], done["status"], done["output"]) == (held["id"], "done", "refund 1")
        repeat = (await runner.post("/v1/calls", json=LARGE | {"id": "c2"})).json()
        assert (repeat["code"], paid) == ("already_done", [("a", 9000)])
        assert (await runner.get(f"/v1/runs/{held['id']}")).json()["flow"] == "call:refund"


async def test_what_is_refused(serve, store):
    paid = []
    async with serve(app_of(paid, store)) as site:
        runner, viewer = await site.client("runner"), await site.client("viewer")
        await runner.post("/v1/calls", json=LARGE)
        for client, change, status in [
            (viewer, {}, 403),
            (runner, {"tool": "hidden"}, 404),
            (runner, {"args": {"invoice": "b"}}, 409),
            (runner, {"id": "c2", "context": {"customer": "bob"}}, 403),
            (runner, {"id": "c2", "arguments": {}}, 422),
        ]:
            assert (await client.post("/v1/calls", json=LARGE | change)).status_code == status, change
        denied = await runner.post("/v1/calls", json={"tool": "refund", "args": {"invoice": "a", "cents": 0}})
        assert (denied.status_code, denied.json()["status"], denied.json()["code"]) == (200, "gave_up", "denied")
        assert paid == []


async def test_end_users_share_no_id_and_no_session(serve, store):
    paid = []
    async with serve(app_of(paid, store)) as site:
        users = [await site.client("runner", context={"customer": name}) for name in ("ada", "bob")]
        body = LARGE | {"args": {"invoice": "a"}}
        outputs = [(await user.post("/v1/calls", json=body)).json()["output"] for user in users * 2]
        assert outputs == ["refund 1", "refund 2"] * 2
