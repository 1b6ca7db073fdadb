"""The official SDK against localstripe, which ignores idempotency keys: only the reconcile can stop a second refund."""

import asyncio
import json
import os
import signal
import time
import warnings
from collections import deque

import pytest
from aiohttp import web

from corridor import ModelError, UsageError
from corridor.cli import main
from corridor.cli.demo import open_demo
from corridor.examples.refunds import replies, stripe
from corridor.examples.refunds.assistant import Assistant
from corridor.examples.refunds.billing import Billing
from corridor.examples.refunds.currencies import money
from corridor.examples.refunds.designs import DESIGNS
from corridor.examples.refunds.tickets import Ticket
from corridor.testing import ScriptedModel, use
from tests.examples.test_designs import fill, results_in
from tests.examples.world import READS_A_REFUND, rows, says
from tests.support import Child, events_of

with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # its routes are in an old style
    from localstripe import resources, server

KEY = "sk_test_harbor"
TICKET = Ticket(id="T-1", tenant="harbor", customer="cus_1", text="Please refund INV-1")


class FakeStripe:
    """localstripe's routes, behind a layer that does to each new refund what `faults` says."""

    def __init__(self):
        self.faults, self.posts, self.headers, self.child = deque(), [], [], None
        card = {"number": "4242424242424242", "exp_month": 12, "exp_year": 2099, "cvc": "123"}
        source = resources.PaymentMethod(type="card", card=card)
        self.charge = resources.Charge._api_create(amount=1500, currency="usd", source=source.id).id

    @web.middleware
    async def interfere(self, request, handler):
        self.headers.append(request.headers)
        if request.method != "POST":
            return await handler(request)
        self.posts.append(request.headers)
        fault = self.faults.popleft() if self.faults else None
        if fault in ("500 before", "503 before"):
            return web.json_response({"error": {"type": "api_error"}}, status=int(fault[:3]))
        response = None if fault in ("drop before", 402, 429) else await handler(request)
        if fault in ("pending", "requires_action"):
            self.refunds[-1].status = fault
            return web.json_response(json.loads(response.body) | {"status": fault})
        if fault == "kill":
            self.child.send(signal.SIGKILL)
            await self.child.killed()
        if isinstance(fault, int):
            return web.json_response({"error": {"message": f"no, {KEY}"}}, status=fault)
        if fault:
            request.transport and request.transport.abort()
        return web.Response() if fault else response

    @property
    def refunds(self):
        return [made for made in resources.store.values() if isinstance(made, resources.Refund)]

    def billing(self, limit=4000, charge=None, currency="usd", limit_in=None):
        paid = {"id": charge or self.charge, "cents": 1500, "date": "2026-06-10", "status": "succeeded"}
        invoice = {"id": "INV-1", "tenant": "harbor", "customer": "cus_1", "cents": 1500, "currency": currency}
        return Billing(
            as_of="2026-06-15",
            tenants=[{"id": "harbor", "auto_refund_limit_cents": limit, "currency": limit_in}],
            invoices=[invoice | {"charges": [paid | {"refunded_cents": 0}]}],
        )


@pytest.fixture
async def fake(monkeypatch):
    monkeypatch.setattr(resources.Store, "dump_to_disk", lambda _: None)  # it would write a fixed file in /tmp
    monkeypatch.setattr(stripe, "LIVE_URL", "the real host is out of bounds")
    for name in [name for name in os.environ if name.startswith("STRIPE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("STRIPE_API_KEY_HARBOR", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    resources.store.clear()
    made = FakeStripe()
    app = web.Application(middlewares=[made.interfere, server.error_middleware, server.auth_middleware])
    for route in server.app.router.routes():
        if route.resource.canonical == "/v1/refunds":
            app.router.add_route(route.method, "/v1/refunds", route.handler)
    runner = web.AppRunner(app)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    made.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    yield made
    await runner.cleanup()


async def handle(folder, billing, url):
    """The ticket's standing, and how its refund was settled."""
    waits = []

    def pass_the_time(event):
        if event.type == "run.waiting":
            waits.append(120)

    assistant = Assistant(folder, billing, says(), lambda: time.time() + sum(waits), stripe=url)
    async with assistant.app:
        standing = await assistant.handle(TICKET, on_event=pass_the_time)
        done = await events_of(assistant.app, TICKET.id, "write.done", "harbor")
    return standing, [event.data["how"] for event in done if event.name == "refund"]


async def handle_in_child(*args):
    os.environ.update(STRIPE_API_KEY_HARBOR=KEY, no_proxy="127.0.0.1")
    await handle(*args)


async def test_a_refund_carries_its_key_twice_and_no_telemetry(fake, tmp_path):
    standing, _ = await handle(tmp_path, fake.billing(), fake.url)
    [refund], [post] = fake.refunds, fake.posts
    assert (standing.refunded_cents, refund.amount, refund.charge) == (1500, 1500, fake.charge)
    assert rows(tmp_path, "refunds", "key") == [(post["Idempotency-Key"],)] == [(refund.metadata["corridor_key"],)]
    assert post["Authorization"] == f"Bearer {KEY}"
    assert not {"telemetry_id", "platform"} & set(json.loads(post["X-Stripe-Client-User-Agent"]))
    assert not any("X-Stripe-Client-Telemetry" in headers for headers in fake.headers)


async def test_a_kill_after_the_refund_pays_once(fake, tmp_path):
    fake.faults.append("kill")
    fake.child = Child(handle_in_child, tmp_path, fake.billing(), fake.url)
    await fake.child.killed()
    assert (len(fake.refunds), rows(tmp_path, "refunds", "cents")) == (1, [])
    standing, how = await handle(tmp_path, fake.billing(), fake.url)
    assert (standing.status, standing.refunded_cents, how, len(fake.posts)) == ("done", 1500, ["reconciled"], 1)
    assert rows(tmp_path, "refunds", "cents") == [(1500,)]


@pytest.mark.parametrize(("fault", "posts"), [("drop after", 1), (500, 1), (409, 1), ("drop before", 2)])
async def test_an_unknown_outcome_is_looked_up_before_anything_is_sent_again(fake, tmp_path, fault, posts):
    fake.faults.append(fault)
    standing, how = await handle(tmp_path, fake.billing(), fake.url)
    assert (standing.refunded_cents, len(fake.refunds), len(fake.posts)) == (1500, 1, posts)
    assert (how == ["reconciled"]) == (posts == 1)
    assert len({post["Idempotency-Key"] for post in fake.posts}) == 1


@pytest.mark.parametrize("fault", ["500 before", "503 before"])
async def test_a_server_error_with_no_refund_to_show_waits_for_a_person(fake, tmp_path, fault):
    fake.faults.append(fault)
    assistant = Assistant(tmp_path, fake.billing(), says(), stripe=fake.url)
    async with assistant.app as app:
        standing = await assistant.handle(TICKET)
        [request] = await app.approvals(tenant="harbor")
        assert (standing.status, standing.reply, request.kind, len(fake.posts)) == ("waiting", None, "in_doubt", 1)

        await app.resolve(request.id, tenant="harbor", happened=False, by="finance")
        assert (await assistant.handle(TICKET)).refunded_cents == 1500
    assert len({post["Idempotency-Key"] for post in fake.posts}) == len(fake.refunds) == 1


async def test_a_rate_limited_refund_is_sent_again_and_paid_once(fake, tmp_path, monkeypatch):
    monkeypatch.setattr(stripe, "FIRST_PAUSE", 0.001)
    fake.faults.extend([429] * 4)
    standing, how = await handle(tmp_path, fake.billing(), fake.url)
    assert (standing.refunded_cents, standing.escalated, how) == (1500, False, ["called"])
    assert (len(fake.posts), len(fake.refunds)) == (5, 1)


async def test_a_rate_limit_that_lasts_is_escalated_and_can_be_retried(fake, tmp_path, monkeypatch):
    monkeypatch.setattr(stripe, "PATIENCE", 0)
    fake.faults.append(429)
    standing, _ = await handle(tmp_path, fake.billing(), fake.url)
    assert (standing.status, standing.escalated, fake.refunds) == ("failed", True, [])


def refunds_in_any_design(charge):
    ask = {"request": "refund", "invoice_id": "INV-1"}
    pay = {"invoice_id": "INV-1", "charge_id": charge, "cents": 1500}

    def reply(prompt):
        if prompt.output and "steps" in prompt.output["properties"]:
            steps = [{"id": "a", "tool": "check_policy", "args": ask}, {"id": "b", "tool": "refund", "args": pay}]
            return {"steps": steps}
        if prompt.output:
            return {field: READS_A_REFUND[field] for field in prompt.output["properties"]}
        used = {getattr(message, "name", None) for message in prompt.messages}
        for name, args in [("billing", ask), ("check_policy", ask), ("refund", pay)]:
            if name not in used and any(offered.name == name for offered in prompt.tools):
                return use(name, **args)
        return "done"

    return ScriptedModel(reply)


async def later(fake, folder, days, design="hybrid"):
    """The ticket's standing once a newly started worker has done what is due that many days from now."""
    model = refunds_in_any_design(fake.charge)
    assistant = Assistant(folder, fake.billing(), model, lambda: time.time() + days * 86_400, stripe=fake.url)
    async with assistant.app as app:
        await app.work(until_idle=True)
        return await assistant.handle(TICKET, design)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("status", ["pending", "requires_action"])
async def test_a_refund_is_told_as_paid_only_once_it_has_succeeded(fake, tmp_path, status, design):
    fake.faults.append(status)
    assistant = Assistant(tmp_path, fake.billing(), refunds_in_any_design(fake.charge), stripe=fake.url)
    async with assistant.app:
        first = await assistant.handle(TICKET, design)
        second = await assistant.handle(TICKET.model_copy(update={"id": "T-2"}))
    assert (first.status, first.refunded_cents, first.escalated) == ("waiting", 0, False)
    assert "not complete yet" in first.reply
    assert (second.reply, second.escalated) == (replies.HANDED_OVER, True)
    assert await later(fake, tmp_path, 1, design) == first
    assert (len(fake.posts), rows(tmp_path, "refunds", "cents")) == (1, [])

    fake.refunds[0].status = "succeeded"
    paid = await later(fake, tmp_path, 2, design)
    assert (paid.status, paid.refunded_cents, paid.escalated) == ("done", 1500, False)
    assert rows(tmp_path, "replies", "text") == [(first.reply,), (second.reply,), (paid.reply,)]
    assert paid.reply == "We have refunded $15.00 for invoice INV-1."
    assert (len(fake.posts), rows(tmp_path, "refunds", "cents")) == (1, [(1500,)])


@pytest.mark.parametrize("status", ["failed", "canceled"])
async def test_a_pending_refund_that_fails_goes_to_a_person(fake, tmp_path, status):
    fake.faults.append("pending")
    await later(fake, tmp_path, 0)
    fake.refunds[0].status, fake.refunds[0].failure_reason = status, "expired_or_canceled_card"
    standing = await later(fake, tmp_path, 1)
    assert (standing.status, standing.refunded_cents) == ("done", 0)
    assert "did not go through" in standing.reply
    [(escalation,)] = rows(tmp_path, "escalations", "text")
    assert fake.refunds[0].id in escalation and "expired_or_canceled_card" in escalation

    assistant = Assistant(tmp_path, fake.billing(), says(), stripe=fake.url)
    async with assistant.app:
        assert (await assistant.handle(TICKET.model_copy(update={"id": "T-2"}))).reply == replies.HANDED_OVER
    assert (len(fake.posts), rows(tmp_path, "refunds", "cents")) == (1, [])


async def test_a_refund_is_watched_through_an_outage_and_a_person_hears_once_that_it_is_overdue(
    fake, tmp_path, monkeypatch
):
    fake.faults.append("pending")
    first = await later(fake, tmp_path, 0)
    with monkeypatch.context() as patch:
        patch.setenv("STRIPE_API_KEY_HARBOR", "revoked")
        assert await later(fake, tmp_path, 6) == first
        assert (await later(fake, tmp_path, 8)).escalated
    assert (await later(fake, tmp_path, 9)).status == "waiting"
    fake.refunds[0].status = "succeeded"
    assert (await later(fake, tmp_path, 10)).refunded_cents == 1500
    assert rows(tmp_path, "escalations", "kind") == [("pending",)]


async def test_a_webhook_prompts_a_look_and_is_not_believed(fake, tmp_path):
    fake.faults.append("pending")
    assistant = Assistant(tmp_path, fake.billing(), says(), stripe=fake.url)
    async with assistant.app as app:
        await assistant.handle(TICKET)
        await app.send("refund_updated", fake.charge, {"status": "succeeded"}, tenant="harbor")
        assert (await app.resume(TICKET.id, tenant="harbor")).status == "waiting"
        fake.refunds[0].status = "succeeded"
        await app.send("refund_updated", fake.charge, None, tenant="harbor")
        assert (await app.resume(TICKET.id, tenant="harbor")).output.refunded_cents == 1500


async def test_a_run_that_fails_hands_its_pending_refund_to_a_person(fake, tmp_path):
    fake.faults.append("pending")
    script = [
        use("check_policy", request="refund", invoice_id="INV-1"),
        use("refund", invoice_id="INV-1", charge_id=fake.charge, cents=1500),
        ModelError("the provider is down"),
    ]
    model = ScriptedModel(lambda prompt: script[len(results_in(prompt))] if prompt.tools else fill(prompt))
    assistant = Assistant(tmp_path, fake.billing(), model, stripe=fake.url)
    async with assistant.app:
        standing = await assistant.handle(TICKET, "loop")
    assert (standing.status, rows(tmp_path, "escalations", "kind")) == ("failed", [("failure",), ("pending",)])
    assert "not complete yet" in standing.reply and replies.WILL_WRITE not in standing.reply


async def test_a_limit_in_one_currency_allows_nothing_in_another(fake, tmp_path):
    assistant = Assistant(tmp_path, fake.billing(currency="kwd", limit_in="USD"), says(), stripe=fake.url)
    async with assistant.app as app:
        await assistant.handle(TICKET)
        [request] = await app.approvals(tenant="harbor")
    assert "KD 1.500 is not in the currency of the automatic limit of $40.00" in request.reason
    assert not fake.posts


def test_an_unstated_limit_is_in_the_tenants_only_currency_or_else_in_dollars(fake):
    yen = fake.billing(currency="JPY")
    euros = yen.invoices[0].model_copy(update={"id": "INV-2", "currency": "eur"})
    assert yen.limit_currency("harbor") == "jpy"
    assert yen.model_copy(update={"invoices": (*yen.invoices, euros)}).limit_currency("harbor") == "usd"
    with pytest.raises(ValueError, match="three-letter code"):
        fake.billing(currency="dollars")


def test_amounts_are_read_as_stripe_counts_them():
    told = [money(1500, code) for code in ("mga", "xpf", "isk", "ugx", "huf", "all", "tnd")]
    assert told == ["MGA 1,500", "CFPF 1,500", "ISK 15.00", "UGX 15.00", "HUF 15.00", "ALL 15.00", "DT 1.500"]


async def test_a_lost_journal_pays_once_however_far_down_the_list_the_refund_is(fake, tmp_path):
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        assert (await handle(tmp_path / name, fake.billing(), fake.url))[0].refunded_cents == 1500
        for _ in range(101):
            resources.Refund(charge=fake.charge, amount=1).date += 60
    assert len(fake.posts) == 1


async def test_a_refund_that_failed_at_stripe_is_not_taken_for_paid(fake, tmp_path):
    ledger = Assistant(tmp_path, fake.billing(), says(), stripe=fake.url).systems.ledger
    resources.Refund(charge=fake.charge, amount=1500, metadata={"corridor_key": "k"}).status = "failed"
    assert await asyncio.to_thread(ledger.find, KEY, "harbor", "INV-1", "k", fake.charge) is None


@pytest.mark.parametrize("charge", [None, "ch_unknown"])
async def test_a_refusal_pays_nothing_and_keeps_the_key_out_of_the_folder(fake, tmp_path, charge):
    fake.faults.append(402)
    standing, _ = await handle(tmp_path, fake.billing(charge=charge), fake.url)
    assert (standing.status, standing.escalated, fake.refunds) == ("failed", True, [])
    assert len(fake.posts) == (0 if charge else 1)
    assert not any(KEY.encode() in file.read_bytes() for file in tmp_path.iterdir())


async def test_the_demo_remembers_stripe_for_a_later_approval(fake, tmp_path, monkeypatch, capsys):
    (tmp_path / "billing.json").write_text(fake.billing(limit=0).model_dump_json())
    (tmp_path / "tickets.jsonl").write_text(TICKET.model_dump_json())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("corridor.cli.demo.model", lambda *_, **__: says())

    def demo(*words):
        with pytest.raises(SystemExit) as stopped:
            main(["demo", "--billing", "billing.json", "--tickets", "tickets.jsonl", *words])
        return stopped.value.code

    assert await asyncio.to_thread(demo, "--stripe-url", fake.url) == 0
    assert await asyncio.to_thread(demo) == 2
    assert "pays through Stripe" in capsys.readouterr().err and not fake.refunds
    async with open_demo(tmp_path / "corridor-demo") as app:
        [request] = await app.approvals(tenant="harbor")
        await app.approve(request.id, tenant="harbor", by="finance")
        assert (await app.resume(TICKET.id, tenant="harbor")).status == "done"
    assert [refund.amount for refund in fake.refunds] == [1500]


def test_no_tenant_gets_anothers_key(monkeypatch):
    monkeypatch.setenv("STRIPE_API_KEY", "sk_test_any")
    assert stripe.stripe_key("a-b", ["a-b"]) == "sk_test_any"
    with pytest.raises(UsageError, match="set STRIPE_API_KEY_A_B"):
        stripe.stripe_key("a-b", ["a-b", "c"])
    with pytest.raises(UsageError, match="would share"):
        stripe.stripe_key("a-b", ["a-b", "a_b"])


@pytest.mark.parametrize("url", ["", "127.0.0.1:1", "http://stripe.invalid", "https://", "http://127.0.0.1:x"])
def test_keys_are_not_sent_in_the_clear(url):
    with pytest.raises(UsageError, match="https://"):
        stripe.checked_url(url)
