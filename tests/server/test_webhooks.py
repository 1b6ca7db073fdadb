import base64
import json
import subprocess
import time

import pytest
from standardwebhooks import Webhook as Verifier

from corridor import App, UsageError
from corridor.server import Webhook
from corridor.server.tables import webhooks
from corridor.server.webhook_sender import PATIENCE
from tests.server.shop import FLOWS
from tests.support import until

SECRET = "whsec_" + base64.b64encode(b"a secret of 24 bytes....").decode()


@pytest.fixture
def clock(clock):
    clock.now = time.time()  # the verifier refuses a timestamp that is far from its own
    return clock


async def drained(site, tenant="acme"):
    async def empty():
        return not await webhooks.backlog(site.sql, tenant)

    await until(empty)


async def test_a_request_and_an_ending_are_announced_and_signed(serve, receiver):
    hooks = [Webhook(f"{receiver.url}/all", SECRET), Webhook(f"{receiver.url}/other", SECRET, "other")]
    async with serve(webhooks=hooks) as site:
        admin = await site.client()
        request = await admin.waiting()
        await admin.post(f"/v1/approvals/{request['id']}/approve")
        await admin.reaches(request["run_id"], "done")
        await site.app.run("flaky", tenant="other")
        await drained(site)
        await drained(site, "other")
    news = {each["type"]: each["data"] for each in receiver.news()}
    assert len(receiver.news()) == 3
    assert news["request.opened"] == {"tenant": "acme", "run_id": request["run_id"], "request_id": request["id"]}
    assert news["run.done"] == {"tenant": "acme", "run_id": request["run_id"]}
    assert [each["type"] for each in receiver.news("/other")] == ["run.failed"]
    for post in receiver.posts:
        assert Verifier(SECRET).verify(post["body"], post["headers"]) == json.loads(post["body"])


async def test_notices_outlast_a_failing_receiver_and_a_restart(serve, receiver, clock, store):
    hooks, receiver.status = [Webhook(f"{receiver.url}/all", SECRET)], 307
    async with serve(clock=clock, webhooks=hooks) as site:
        await site.app.run("echo", tenant="acme", id="before")
        await until(lambda: receiver.posts)
    async with App(FLOWS, store=store, clock=clock) as elsewhere:  # it knows of no webhook, and no server runs
        await elsewhere.run("echo", tenant="acme", id="meanwhile")
    receiver.status = 200
    clock.now += 60
    async with serve(clock=clock, webhooks=hooks) as site:
        await drained(site)
    assert sorted(each["data"]["run_id"] for each in receiver.news()) == ["before", "meanwhile"]
    assert len({post["headers"]["webhook-id"] for post in receiver.posts}) == 2
    assert [post["path"] for post in receiver.posts] == ["/all"] * 3  # the redirect was not followed


async def test_a_notice_is_dropped_in_the_end_and_so_is_an_abandoned_webhook(serve, receiver, clock, caplog):
    receiver.status = 500
    async with serve(clock=clock, webhooks=[Webhook(f"{receiver.url}/token-in-path", SECRET)]) as site:
        await site.app.run("echo", tenant="acme", id="unheard")
        await until(lambda: "sent again" in caplog.text)
        clock.now += PATIENCE - 100
        await site.app.run("echo", tenant="other")
        clock.now += 200
        await drained(site)
    assert "was dropped" in caplog.text and "token-in-path" not in caplog.text
    assert [record.run_id for record in caplog.records if "was dropped" in record.message] == ["unheard"]
    async with serve(clock=clock) as site:
        await site.app.run("echo", tenant="other")
        assert await webhooks.backlog(site.sql, "other") == 0


def advised_secret():
    with pytest.raises(UsageError) as refusal:
        Webhook("http://127.0.0.1/", "short")
    command = refusal.value.reason.partition("To make one: ")[2]
    return subprocess.check_output(command, shell=True, text=True).strip()


@pytest.mark.parametrize("make", [advised_secret, lambda: "0f" * 24, lambda: SECRET.removeprefix("whsec_")])
async def test_the_standards_library_verifies_with_the_same_secret(serve, receiver, make):
    secret = make()
    async with serve(webhooks=[Webhook(f"{receiver.url}/all", secret)]) as site:
        await (await site.client()).start("echo", 1)
        [post] = await until(lambda: receiver.posts)
    readings = [secret] if secret.startswith("whsec_") else [secret, secret.encode()]
    for reading in readings:
        assert Verifier(reading).verify(post["body"], post["headers"])["type"] == "run.done"
