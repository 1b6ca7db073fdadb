"""Finding a run, reading why it did what it did, and seeing the policy that it ran under."""

import re
import time

import pytest

from corridor import Agent, App, Conversation, Planner, Run, Schedule, Supervisor, flow
from corridor.shapes.graph import END, START, Graph, Route
from corridor.testing import ScriptedModel, use
from corridor.views.prompts import Prompts
from corridor.views.trace import build_trace
from tests.server.browser import PHONE, check_page
from tests.server.test_console import words_in
from tests.server.test_writes_in_doubt import transfer
from tests.server.treasury import FLOWS, check, decide, get_charge, order, refund, support
from tests.support import events_of, until
from tests.views.test_routes import Count, agent, node, worker

CUSTOMER = {"tenant": "acme", "context": {"customer": "cus_1"}}
STEPS = [{"id": "a", "tool": "get_charge", "args": {"charge": charge}} for charge in ("ch_1", "ch_2")]
plans = [{"steps": [STEPS[0] | {"tool": "nope"}]}, {"steps": [STEPS[1]]}, "It was paid twice."]
planner = Planner("plans", model=ScriptedModel(plans), tools=[get_charge], instructions="Be brief.")


@flow
async def shipment(run: Run) -> str:
    return await run.receive("shipped", "order_7", returns=str)


@pytest.fixture
async def site(serve, store):
    nightly = Schedule("nightly", check, "ch_1", cron="0 2 29 2 *", tenant="acme")
    async with serve(App([*FLOWS, get_charge, refund], store=store, schedules=[nightly])) as started:
        yield started


async def refunded(site):
    await site.app.run("support", "I was charged twice: 9000", id="first", by="helpdesk", **CUSTOMER)
    return await decide(site.app, "first", "dana", note="checked with the bank")


async def test_a_charge_leads_to_why_it_was_refunded_and_a_fork_marks_what_it_inherited(site, browser):
    from playwright.async_api import expect

    await refunded(site)
    page = await browser.signed_in(site, "/runs", name="on-call")
    await page.get_by_role("searchbox").fill("ch_3Nx9000")
    await page.keyboard.press("Enter")
    await page.wait_for_url("**/runs?q=*")
    await page.get_by_role("link", name="I was charged twice").click()
    await expect(page.locator("#writes li")).to_have_text(re.compile(r"refund.*\$90.00.*Approved by dana\s*Sent", re.S))
    await page.locator("#writes").get_by_role("link").click()
    step = page.locator("details[open]")
    for words in ("above the automatic limit", "checked with the bank", "the new limit is lower", "get_charge"):
        await expect(step).to_contain_text(words)
    await expect(step.locator("blockquote")).to_have_text("Refund only what was paid twice.")
    messages = ["I was charged twice: 9000", "Calls get_charge", "ch_3Nx9000 was paid twice", "Calls refund"]
    await expect(step.locator(".messages li")).to_contain_text(messages)
    await check_page(page, "trace")

    [write] = await events_of(site.app, "first", "write.done", tenant="acme")
    await site.app.fork("first", tenant="acme", at=write.seq, new_id="fork")
    await page.goto("/runs/fork")
    await expect(page.locator(".waterfall .badge")).to_have_text(["Inherited"] * 4)
    await expect(page.locator("#writes .badge")).to_have_text("Inherited")
    await expect(page.locator(".figures dd").first).to_have_text("1")
    await expect(page.locator("#inherited")).to_contain_text("Their 2 model calls")
    await check_page(page, "fork")
    for url in ("/runs/fork?view=checkpoints", "/insights"):
        await page.goto(url)
        await check_page(page)


async def test_what_a_fork_inherited_is_counted_once(serve, anywhere):
    async with serve(App(FLOWS, store=anywhere)) as site:
        admin, paid = await site.client(), await refunded(site)
        [write] = await events_of(site.app, "first", "write.done", tenant="acme")
        fork = await site.app.fork("first", tenant="acme", at=write.seq, new_id="fork")
        last = (await events_of(site.app, "fork", "model.done", tenant="acme"))[-1].data["spend"][3]
        assert fork.usage.usd == pytest.approx(paid.usage.usd) and last < paid.usage.usd / 2
        trace, runs, charts, ledger = [
            words_in(await admin.get(url)) for url in ("/runs/fork", "/runs", "/insights", "/ledger")
        ]
    assert f"Cost ${last:.2f}" in trace
    assert re.findall(r"\$\d+\.\d+", runs) == [f"${last:.2f}", f"${paid.usage.usd:.2f}"]
    assert f"${paid.usage.usd + last:.2f}" in charts.partition("As a table")[0]
    assert "Sent in USD $90.00" in ledger


async def test_a_trace_does_not_say_that_a_model_saw_an_exceptions_text(tmp_path):
    heard = []

    def reply(prompt):
        heard[:] = prompt.messages
        return "Sorry." if prompt.messages[1:] else use("get_charge", charge="ch_broken")

    looker = Agent("looker", model=ScriptedModel(reply), tools=[get_charge])
    async with App([looker], tmp_path / "corridor.db") as app:
        root = build_trace(await events_of(app, (await app.run(looker, "go")).id))
    _, failed, last = root.children
    [result] = Prompts(root).of(last).news
    assert "no such row" in failed.reason and "no such row" not in result.content
    assert result.content in str(heard[-1])


async def test_a_crash_names_its_line_and_a_reads_gates_show_only_to_operators(site, admin):
    await site.app.run("booking", 2500, id="crash", **CUSTOMER)
    await site.app.run(check, "ch_broken", id="tool", **CUSTOMER)
    await site.app.run(check, "ch_secret", id="denied", **CUSTOMER)
    await refunded(site)
    own = await site.client("viewer", context=CUSTOMER["context"])
    for id, private in [
        ("crash", r"Raised at \S+treasury.py:\d+"),
        ("tool", r"KeyError: 'no such row' \(at \S+treasury.py:\d+"),
        ("denied", "own_charge that charge is under investigation"),
        ("first", "own_charge allows it"),
        ("first", "Refund only what was paid twice"),
    ]:
        assert re.search(private, words_in(await admin.get(f"/runs/{id}"))), id
        for url in (f"/runs/{id}", f"/runs/{id}?step=/model%230", f"/runs/{id}/journal", "/ledger", "/ledger.csv"):
            answer = await own.get(url)
            assert answer.is_success and not re.search("treasury.py|own_charge|investigation|Refund only", answer.text)


async def test_each_model_call_knows_its_instructions_and_what_came_before(tmp_path):
    chat = Conversation("chat", support, entity="customer")
    async with App([planner, chat], tmp_path / "corridor.db") as app:
        runs = [await app.run(shape, "Twice: 100", **CUSTOMER) for shape in (planner, chat, chat)]
        journals = [await events_of(app, run.id, tenant="acme") for run in runs]
    planned, first, second = (
        [Prompts(root).of(span) for span in root.walk() if span.kind == "model"] for root in map(build_trace, journals)
    )
    assert ["A plan has at most" in call.instructions for call in planned] == [True, True, False]
    assert "That plan is invalid" in planned[1].news[0].content
    assert [(call.earlier, len(call.news)) for call in first] == [(0, 1)] * 3
    assert second[0].earlier == 6
    assert sum("instructions" in event.data for event in journals[1]) == 1  # a turn adds nothing to the journal


async def test_a_trace_shows_a_crash_an_undo_an_event_and_a_wait_for_a_turn(serve, store, tmp_path, browser):
    from playwright.async_api import expect

    async with serve(App([*FLOWS, transfer, shipment], store=store, deps=tmp_path)) as site:
        admin = await site.client()
        await site.app.run("booking", 2500, id="crash", **CUSTOMER)
        await site.app.send("shipped", "order_7", "parcel 1", tenant="acme")
        await site.app.run(shipment, id="shipment", **CUSTOMER)
        ahead = await admin.waiting("transfer", 1)
        behind = await admin.start("transfer", 2)
        await admin.reaches(behind, "waiting")

        page = await browser.signed_in(site, "/runs/crash", size=PHONE)
        await expect(page.locator(".origin")).to_have_text(re.compile(r"Raised at \S+treasury.py:\d+"))
        await expect(page.locator("#writes li")).to_contain_text(["Undone", "release"])
        await page.locator("#writes").get_by_role("link", name="release").click()
        await expect(page.locator("details[open]")).to_contain_text("A saga made this write, to undo another.")
        await check_page(page, "undo")

        await page.goto("/runs/shipment")
        await page.locator("summary", has_text="shipped").click()
        await expect(page.locator("details[open]")).to_contain_text(re.compile("order_7.*parcel 1.*sent at", re.S))

        await page.goto(f"/runs/{behind}?step=/wire%230")
        await expect(page.locator("#writes .badge")).to_have_text("Waiting")
        await expect(page.locator("details[open] .inside")).to_contain_text(re.compile(f"its turn.*{ahead['run_id']}"))
        await check_page(page, "turn")
        await admin.post(f"/v1/approvals/{ahead['id']}/resolve", json={"happened": True, "result": "sent"})
        await expect(page.locator("#writes .badge")).to_have_text("Sent")
        await expect(page.locator("details[open] .tally").last).to_contain_text("waited")


async def test_the_flow_tab_draws_the_path_of_a_supervisor_a_graph_and_a_planner(serve, store, browser):
    from playwright.async_api import expect

    lead = agent("lead", use("billing", input="a"), use("transfer_to_legal"))
    workers = [worker(agent("billing", "Seen.")), worker(agent("legal", "Mine."), handoff=True), worker(agent("idle"))]
    nodes = [node("draft", lambda state: {"n": state.n + 1}), node("review"), node("escalate")]
    verdict = Route(lambda state: state.n, {1: "draft", 2: END, 3: "escalate"})
    wiring = {START: "draft", "draft": "review", "review": verdict, "escalate": END}
    graph = Graph("loop", Count, nodes=nodes, edges=wiring)
    cases = [
        (Supervisor("desk", workers, lead=lead), "go", "start lead billing legal complete end", 5),
        (graph, Count(), "start draft review draft review end", 4),
        (planner, "go", "start plan validate plan validate execute get_charge finish end", 7),
    ]
    async with serve(App([shape for shape, *_ in cases], store=store)) as site:
        page = await browser.signed_in(site, "/runs", name="on-call")
        for shape, input, path, edges in cases:
            await site.app.run(shape, input, id=shape.name, **CUSTOMER)
            await page.goto(f"/runs/{shape.name}?view=flow")
            await expect(page.locator(".order li")).to_have_text(path.split())
            await expect(page.locator(".node.visited")).to_have_count(len(set(path.split())))
            await expect(page.locator(".edge.taken")).to_have_count(edges)
            await check_page(page, f"flow-{shape.name}")


async def test_the_calls_of_a_session_stand_together(site, browser):
    from playwright.async_api import expect

    await site.app.call(get_charge, {"charge": "ch_7"}, session="chat-7", id="look", **CUSTOMER)
    await order(site.app, "between", 100)
    await site.app.call(get_charge, {"charge": "ch_8"}, session="chat-8", **CUSTOMER)
    await site.app.call(
        refund, {"charge": "ch_7", "amount": 9000, "currency": "usd"}, session="chat-7", id="held", **CUSTOMER
    )
    await site.app.call(get_charge, {"charge": "ch_9"}, session="chat-7", tenant="acme", context={"customer": "cus_2"})
    await site.app.call(get_charge, {"charge": "ch_10"}, session="chat-7", tenant="globex")
    page = await browser.signed_in(site, "/runs", role="viewer")
    await expect(page.locator("tbody.session").first.locator("tr")).to_contain_text(
        ["chat-7", "ch_9", "$90.00", "look"]
    )
    await check_page(page, "runs")
    await page.get_by_role("link", name="Session chat-7").click()
    await expect(page.locator("tbody tr")).to_have_count(3)
    await page.get_by_role("link", name="$90.00").click()
    await expect(page.locator("#session li")).to_contain_text(["ch_7", "This call", "ch_9"])
    await check_page(page, "session")


async def test_an_end_user_sees_only_their_own_calls_of_a_session(serve, anywhere):
    async with serve(App([get_charge], store=anywhere)) as site:
        calls = [("ch_7", "acme", "cus_1"), ("ch_9", "acme", "cus_2"), ("ch_10", "globex", "cus_1")]
        for charge, tenant, customer in calls:
            given = {"id": charge, "tenant": tenant, "context": {"customer": customer}}
            await site.app.call(get_charge, {"charge": charge}, session="chat-7", **given)
        operator, own = await site.client("viewer"), await site.client("viewer", context=CUSTOMER["context"])
        for url in ("/runs?session=chat-7", "/runs/ch_7"):
            seen = [set(re.findall(r"ch_\d+", words_in(await each.get(url)))) for each in (operator, own)]
            assert seen == [{"ch_7", "ch_9"}, {"ch_7"}]


async def test_the_policy_page_explains_each_tool_and_an_admin_pauses_one_on_a_phone(site, browser):
    from playwright.async_api import expect

    for id, amount in [("low", 100), ("mid", 3000), ("high", 9000)]:
        await order(site.app, id, amount)
    await order(site.app, "theirs", 3000, tenant="globex")
    await site.app.send("shipped", "order_7", {"parcel": 1}, tenant="acme")
    viewer = words_in(await (await site.client("viewer")).get("/policy"))
    for words in (
        "limits Large refunds need a person, and very large ones two.",
        "Counts calls for each customer over 30 d. Past 40, it asks a person.",
        "Allows cents up to $500.00, and asks a person above that. Undone by release",
        "own_charge A rule in the app's own code.",
        "Of 3 calls, it would have allowed 1, held 0 and denied 2. It was stricter than the enforced gates on 2.",
        "cus_1 2 40 38",
        "nightly check 0 2 29 2 * UTC None yet",
        "shipped order_7",
        "An admin can pause it",
    ):
        assert words in viewer
    page = await browser.signed_in(site, "/policy", size=PHONE, name="dana")
    await page.get_by_label("The reason, for refund").fill("the bank is down")
    await page.get_by_role("button", name="Pause refund").click()
    await expect(page.locator("#tools")).to_contain_text("Paused by dana")
    assert (await order(site.app, "stopped", 100)).status == "waiting"
    await check_page(page, "policy")
    await page.locator("#caps").scroll_into_view_if_needed()
    await expect(page.locator("#totals [data-title=Left]")).to_be_in_viewport(ratio=1)
    await page.get_by_role("link", name="mid").click()
    await expect(page.locator("details[open]")).to_contain_text("the new limit is lower")


async def test_a_few_totals_are_read_at_once_and_many_are_kept(serve, anywhere, monkeypatch):
    monkeypatch.setattr("corridor.server.cap_totals.MOST_LIVE", 2)
    monkeypatch.setattr("corridor.store.caps._PAGE", 2)
    now = [time.time()]
    async with serve(App(FLOWS, store=anywhere, clock=lambda: now[0])) as site:
        admin = await site.client()

        async def shown():
            words = words_in(await admin.get("/policy"))
            return dict(re.findall(r"(cus_\d) (\d) 40", words)), ", counted" in words

        for id in "ab":
            await order(site.app, id, 100)
        now[0] += 20 * 86400
        await order(site.app, "c", 100)
        assert await shown() == ({"cus_1": "3"}, False)
        now[0] += 20 * 86400  # the first two leave the window
        for number in (2, 3):
            await order(site.app, f"r{number}", 100, f"cus_{number}")
        kept = {"cus_1": "1", "cus_2": "1", "cus_3": "1"}, True
        assert await shown() == kept
        await order(site.app, "d", 100, "cus_2")
        assert await shown() == kept
        now[0] += 60

        async def is_read_again():
            return (await shown())[0]["cus_2"] == "2"

        await until(is_read_again)
        await order(site.app, "e", 100, "cus_2")
        now[0] += 300
        assert (await shown())[0]["cus_2"] == "3"
