"""The console over plain HTTP, as a browser without scripts would use it."""

import html
import itertools
import random
import re
from html.parser import HTMLParser
from types import SimpleNamespace

import httpx2
import pytest
from pydantic import BaseModel

from corridor import Agent, App, Denied, Planner, Run, Swarm, flow, tool
from corridor.flows.structure import Edge, Node, Structure
from corridor.memory import Archive, Memory, Trust
from corridor.server import Server
from corridor.server.console.drawing import draw
from corridor.server.console.waterfall import Axis
from corridor.server.tables import access
from corridor.shapes.graph import END, START, Graph
from corridor.shapes.graph import Route as Choice
from corridor.testing import ScriptedModel, use
from corridor.views.routes import routes_of
from corridor.views.trace import build_trace
from corridor.views.walk import Route
from tests.server.conftest import erase
from tests.server.shop import FLOWS, lookup, refund
from tests.server.test_access import mounted, signed_in
from tests.support import events_of, finish

HOSTILE = "\"'></textarea></title><script>alert(1)</script><img src=x onerror=alert(1)>{{7*7}}\u202e\x00\ud800"
VIEWS = ("", "?view=flow", "?view=checkpoints", "?view=checkpoints&at=3", "?show=tools")


def token_in(page):
    return re.search(r'name="csrf" value="(\w+)"', page.text)[1]


async def sign_in(site, role="admin", tenant="acme", **options):
    client = await site.client(None)
    form = {"csrf": token_in(await client.get("/sign-in")), "key": await site.key(role, tenant, **options)}
    assert (await client.post("/sign-in", data=form)).status_code == 303
    csrf = token_in(await client.get("/runs"))
    client.submit = lambda url, **form: client.post(url, data={"csrf": csrf, **form})
    return client


def words_in(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page.text)).split())


class Markup(HTMLParser):
    """Fails on anything that runs, styles or loads, other than our own files."""

    def handle_starttag(self, tag, attributes):
        values = dict(attributes)
        assert tag not in ("img", "iframe", "style", "object")
        assert tag != "script" or values.get("src", "").startswith("/static/")
        assert not [name for name in values if name == "style" or name.startswith("on")]
        assert all(re.match("/(?!/)|/$|#", values[name]) for name in ("href", "src", "action") if name in values)


async def test_every_page_and_form_with_no_session_each_role_and_another_tenant(site, admin):
    stranger, outsider = await site.client(None), await sign_in(site, "admin", "other")
    people = {role: await sign_in(site, role) for role in ("viewer", "runner", "approver")}
    request = await admin.waiting()
    run, case = f"/runs/{request['run_id']}", f"/approvals/{request['id']}"
    for url in (
        "/",
        "/runs",
        "/insights",
        "/memory",
        "/start",
        case,
        f"{run}/journal",
        *(run + view for view in VIEWS),
    ):
        assert (await stranger.get(url)).headers["location"].startswith("/sign-in"), url
        theirs = await outsider.get(url)
        assert theirs.status_code == (404 if "_" in url else 200) and "INV-1" not in theirs.text, url
        for role, person in people.items():
            assert (await person.get(url)).status_code == (403 if url == "/start" and role != "runner" else 200), url
    forms = {f"{case}/{verb}": "approver" for verb in ("approve", "reject", "answer", "resolve")}
    forms |= {f"{run}/{verb}": "runner" for verb in ("cancel", "retry", "fork")}
    forms |= {"/start": "runner", "/memory/facts/delete": "admin", "/memory/lessons/delete": "admin"}
    for url, needed in forms.items():
        assert (await stranger.post(url)).status_code == 401, url
        assert (await outsider.submit(url, id="none")).status_code == 404, url
        for role in set(people) - {needed}:
            assert (await people[role].submit(url)).status_code == 403, url
    assert (await admin.get("/v1/approvals")).json()["items"] == [request]
    assert (await people["viewer"].get("/v1/runs")).status_code == 401  # a session opens the console alone


async def test_a_forged_form_does_nothing(site, admin):
    person, other = await sign_in(site), await sign_in(site)
    request = await admin.waiting()
    url, csrf = f"/approvals/{request['id']}/approve", token_in(await person.get("/"))
    for form in ({}, {"csrf": "é"}, {"csrf": token_in(await other.get("/"))}):
        assert (await person.post(url, data=form)).status_code == 403
    assert (await person.post(url, data={"csrf": csrf}, headers={"Origin": "http://evil.test"})).status_code == 403
    assert (await person.get(url)).status_code == 405
    assert (await (await site.client(None)).post("/sign-in", data={"key": await site.key()})).status_code == 403
    assert (await admin.get("/v1/approvals")).json()["items"] == [request]


async def test_a_session_ends_with_its_time_its_key_or_signing_out(serve, clock):
    async with serve(clock=clock) as site:
        leaving, revoked, idle = [await sign_in(site, name=name) for name in "abc"]
        kept = {"Cookie": f"corridor_session={leaving.cookies['corridor_session']}"}
        await leaving.submit("/sign-out")
        assert (await leaving.get("/runs", headers=kept)).status_code == 303
        await access.revoke_key(
            site.sql, 1.0, next(k.id for k in await access.list_keys(site.sql, None) if k.name == "b")
        )
        assert [(await person.get("/runs")).status_code for person in (revoked, idle)] == [303, 200]
        clock.now += 13 * 3600
        assert (await idle.get("/runs")).status_code == 303


async def test_signing_in_leads_only_to_our_own_pages(site):
    client, key = await site.client(None), await site.key()
    for then, expected in {
        "/runs/a%2Fb": "/runs/a%2Fb",
        "//evil.test": "/",
        "/\\evil.test": "/",
        "https://x": "/",
    }.items():
        form = {"csrf": token_in(await client.get("/sign-in")), "key": key, "then": then}
        response = await client.post("/sign-in", data=form)
        assert response.headers["location"] == expected and "HttpOnly" in response.headers["set-cookie"]
    assert (await client.get("/sign-in", params={"token": client.cookies["corridor_session"]})).status_code == 401


async def test_hostile_text_stays_text_on_every_page(serve, store, tmp_path):
    memory = Memory("customer", embeddings=None)
    script = [use("lookup", invoice=HOSTILE), use("refund", invoice=HOSTILE, cents=9000), HOSTILE]
    agent = Agent("<b>agent", model=ScriptedModel(script), tools=[lookup, refund])

    @flow(name="<img src=x>")
    async def hostile(run: Run, text: str):
        await memory.remember(run, text)
        run.note("handoff", source=text, target=text, reason=text)
        await run.call(agent, text)
        raise ValueError(text)

    async with serve(App([hostile], store=store, deps=tmp_path)) as site:
        person, id = await sign_in(site, name="<script>"), "<script>/?#%"
        result = await site.app.run(hostile, HOSTILE, tenant="acme", id=id, context={"customer": "<i>", "x": HOSTILE})
        [request], run = await site.app.approvals(tenant="acme"), "/runs/%3Cscript%3E%2F%3F%23%25"
        urls = ["/", f"/approvals/{request.id}", "/runs", "/memory?entity=<i>", *(run + view for view in VIEWS)]
        for status in ("waiting", "failed"):
            assert result.status == status
            for url in [*urls, "/runs?q=<script>", "/start?input=</textarea><img>", "/insights", "/runs/<img>"]:
                page = await person.get(url)
                assert page.status_code == (404 if url == "/runs/<img>" else 200), url
                assert "script-src 'self';" in page.headers["content-security-policy"]
                assert "\u202e" not in page.text and "\x00" not in page.text, url
                Markup().feed(page.text)
            assert "{{7*7}}\\u202e\\x00\\ud800" in words_in(await person.get(urls[1]))
            await person.submit(f"{urls[1]}/reject", note="</p><img>")
            result = await site.app.resume(id, tenant="acme")


async def test_the_inbox_shows_the_case_and_only_changed_fields_are_edits(site, admin, ledger):
    person, invoice = await sign_in(site, "approver", name="lead"), "INV\u202e-1"
    request = await admin.waiting("pay", {"invoice": invoice, "cents": 9000})
    url = f"/approvals/{request['id']}"
    shown = words_in(await person.get("/"))
    assert all(part in shown for part in ("Refund an invoice.", "cents 9000", "bove the automatic limit", "paid twice"))
    form = {"args.0": "INV\\u202e-1", "note": "half"}
    faulty = await person.submit(f"{url}/approve", **form, **{"args.1": "a lot"})
    assert (faulty.status_code, "Cents must be a number" in faulty.text, 'value="a lot"' in faulty.text) == (
        422,
        True,
        True,
    )
    approved = await person.submit(f"{url}/approve", **form, **{"args.1": "4500"})
    assert approved.headers["location"] == url  # and not the next request, which a double click would approve
    await admin.reaches(request["run_id"], "done")
    assert ledger.lines == [f"acme {invoice} 4500"]
    assert "Approved by lead, just now , with cents: 4500" in words_in(await person.get(url))
    assert (await person.submit(f"{url}/reject")).status_code == 409


async def test_questions_doubts_and_rejections_are_decided_in_the_inbox(site, admin):
    person = await sign_in(site)
    question, doubt, other = (
        await admin.waiting("quiz", "How many?"),
        await admin.waiting("transfer"),
        await admin.waiting(),
    )
    assert doubt["key"] in (await person.get(f"/approvals/{doubt['id']}")).text
    await person.submit(f"/approvals/{question['id']}/answer", value="12")
    await person.submit(f"/approvals/{doubt['id']}/resolve", happened="no")
    await person.submit(f"/approvals/{other['id']}/reject", note="no receipt")
    assert (await admin.reaches(question["run_id"], "done"))["output"] == 12
    assert (await admin.reaches(doubt["run_id"], "done"))["output"] == "sent"
    assert "no receipt" in (await admin.reaches(other["run_id"], "gave_up"))["reason"]


async def test_a_run_is_started_once_and_one_that_gave_up_says_what_remains(site, admin):
    person = await sign_in(site)
    first, again = [await person.submit("/start", flow="hasty", input="INV-7", nonce="n") for _ in range(2)]
    url = first.headers["location"]
    assert again.headers["location"] == url
    await admin.reaches(url.rpartition("/")[2], "gave_up")
    assert "What was done lookup(invoice=INV-7) What remains hasty has" in words_in(await person.get(url))
    assert (await person.submit(f"{url}/retry", steps="-1")).status_code == 422
    await person.submit(f"{url}/retry", steps="4")
    assert (await admin.reaches(url.rpartition("/")[2], "done"))["output"] == "Found it."
    assert (
        await person.submit("/start", flow="pay", **{"input.invoice": "x", "input.cents": "1.5"})
    ).status_code == 422


async def test_an_open_page_is_sent_again_only_when_its_run_has_moved(site, admin):
    request = await admin.waiting()
    page = await admin.get(f"/runs/{request['run_id']}")
    again = html.unescape(re.search(r'data-refresh="([^"]+)"', page.text)[1])
    assert (await admin.get(again)).status_code == 204
    await admin.post(f"/v1/runs/{request['run_id']}/cancel")
    assert "data-refresh" not in (await admin.get(again)).text and "Cancelled" in (await admin.get(again)).text


async def test_a_long_run_is_paged_and_an_erased_one_still_opens(serve, store, monkeypatch):
    monkeypatch.setattr("corridor.server.console.run_page.ROWS", 2)
    async with serve() as site:
        admin = await site.client()
        request = await admin.waiting("support", "I paid twice")
        await admin.post(f"/v1/approvals/{request['id']}/approve")
        url = f"/runs/{(await admin.reaches(request['run_id'], 'done'))['id']}"
        pages = [(await admin.get(url, params={"page": n})).text for n in (1, 2, 3, 99)]
        assert [page.count('<details id="step') for page in pages] == [2, 2, 1, 1]
        await erase(store)
        for each in ("/runs", "/runs?q=a", "/insights", *(url + view for view in VIEWS)):
            page = await admin.get(each)
            assert page.status_code == 200 and "I paid twice" not in page.text, each
        case = await admin.get(f"/approvals/{request['id']}")
        assert case.status_code in (200, 404) and "INV-7" not in case.text


class Claim(BaseModel):
    cents: int
    size: str = ""
    said: str = ""


async def weigh(claim: Claim):
    return {"size": "huge" if claim.cents > 1000 else "large" if claim.cents > 100 else "small"}


async def check(claim: Claim):
    return {"said": f"checked {claim.cents}"}


async def wave(claim: Claim):
    return {"said": "waved through"}


by_size = Choice(lambda claim: claim.size, {"huge": "check", "large": "check", "small": "wave"})
claims = Graph(
    "claims", Claim, nodes=[weigh, check, wave], edges={START: "weigh", "weigh": by_size, "check": END, "wave": END}
)


async def taken_by(app, flow, input):
    result = await app.run(flow, input, tenant="default")
    drawing = draw(routes_of(flow, build_trace(await events_of(app, result.id)))[0])
    return {(curve.edge.source, curve.edge.target, curve.label) for curve in drawing.curves if curve.taken}


async def test_the_path_drawn_is_the_path_taken(make_app):
    agents = [
        Agent(name, model=ScriptedModel([line])) for name, line in [("a", use("transfer_to_c")), ("b", "B"), ("c", "C")]
    ]
    swarm = Swarm("swarm", agents, fallback=agents[1])
    app = make_app(claims, swarm)
    for cents, size, node in [(5000, "huge", "check"), (500, "large", "check"), (5, "small", "wave")]:
        assert await taken_by(app, claims, Claim(cents=cents)) == {
            (START, "weigh", ""),
            ("weigh", node, size),
            (node, END, ""),
        }
    assert await taken_by(app, swarm, "hello") == {(START, "a", ""), ("a", "c", ""), ("c", END, "")}


def test_any_structure_is_drawn_without_overlaps():
    chance = random.Random(7)
    for _ in range(150):
        names = [f"n{n}" for n in range(chance.randint(0, 12))]
        pairs = [(chance.choice([START, *names]), chance.choice([END, *names])) for _ in range(chance.randint(0, 24))]
        structure = Structure(tuple(map(Node, names)), tuple(Edge(*pair) for pair in pairs))
        drawing = draw(Route(SimpleNamespace(name="any"), structure))
        assert len(drawing.curves) == len(set(pairs))
        for a, b in itertools.combinations(drawing.boxes, 2):
            assert abs(a.x - b.x) >= (a.width + b.width) / 2 or abs(a.y - b.y) >= (a.height + b.height) / 2


async def test_days_of_waiting_do_not_squash_the_work(make_app, clock, tmp_path):
    app, began = make_app(*FLOWS, clock=clock, deps=tmp_path), clock.now
    result = await app.run("pay", {"invoice": "INV-1", "cents": 9000})
    clock.now += 3000
    await finish(app, result)
    axis = Axis(await events_of(app, result.id), began - 1, clock.now + 1)
    assert 40 < axis.at(began) < axis.at(clock.now) < 60


async def test_a_fork_from_a_checkpoint_takes_the_edited_state(serve, store):
    async with serve(App([claims], store=store)) as site:
        person, admin = await sign_in(site, "runner"), await site.client()
        await site.app.run(claims, Claim(cents=5), tenant="acme", id="r")
        page = await person.get("/runs/r", params={"view": "checkpoints", "at": "/weigh#0"})
        assert "State cents 5 size small" in words_in(page)
        at = re.search(r'name="at" value="(\d+)"', page.text)[1]
        assert (await person.submit("/runs/r/fork", at=at, **{"state.0": "0.5"})).status_code == 422
        fork = await person.submit("/runs/r/fork", at=at, **{"state.0": "5", "state.1": "large"})
        assert (await admin.reaches(fork.headers["location"].rpartition("/")[2], "done"))["output"][
            "said"
        ] == "checked 5"


async def test_a_planner_shows_its_revisions_and_its_stages(serve, store):
    plans = [{"steps": [{"id": "a", "tool": name, "args": {"invoice": "1"}}]} for name in ("nope", "lookup")]
    planner = Planner("plans", model=ScriptedModel([*plans, "ok"]), tools=[lookup])
    async with serve(App([planner], store=store)) as site:
        await site.app.run(planner, "go", tenant="acme", id="r")
        shown = words_in(await (await site.client()).get("/runs/r?show=decisions"))
        stages = [START, "(plan)", "(validate)", "(execute)", "(finish)", END]
        expected = {*itertools.pairwise(stages), ("(validate)", "(plan)"), ("(execute)", "lookup")}
        assert {edge[:2] for edge in await taken_by(site.app, planner, "go")} == expected
    assert len(re.findall(r"plan Revision \d", shown)) == 2 and "nope" in shown


@pytest.mark.parametrize("stretch", [1, 2000])
async def test_charts_add_up_and_memory_can_be_deleted(serve, store_url, clock, tmp_path, monkeypatch, stretch):
    monkeypatch.setattr("corridor.views.listings._STRETCH", stretch)
    memory, trust = Memory("customer", embeddings=None, repeats=1), Trust("credits", promote_after=(1, 5))
    model = ScriptedModel(["ok"], price=(0, 1e6))

    @tool.write(gates=[trust.gate])
    def credit() -> int:
        return 1

    @flow
    async def visit(run: Run, cents: int) -> None:
        await run.call(model, "hello")
        await memory.remember(run, "likes euros")
        try:
            await (run.call(refund, invoice="x", cents=cents) if cents else run.call(credit))
        except Denied:
            await memory.learn(run)
            raise

    async with serve(App([visit], store=store_url, deps=tmp_path, clock=clock)) as site:
        spent = []
        for days, tenant, cents in [(0, "acme", 10**6), (40, "acme", 0), (2, "other", 10**6), (0, "acme", 10**6)]:
            clock.now += days * 86400
            result = await site.app.run(visit, cents, tenant=tenant, context={"customer": "c1"})
            spent.append((await finish(site.app, result, tenant)).usage.usd)
        person = await sign_in(site)
        month, quarter = [words_in(await person.get("/insights", params={"span": span})) for span in ("30d", "90d")]
        assert f"Runs 2 Done, of those ended 50% Spend ${2 * spent[0]:.2f} Writes denied 1 " in month
        assert f"Runs 3 Done, of those ended 33% Spend ${3 * spent[0]:.2f} Writes denied 2 " in quarter
        assert "refund by a gate 1 " in month and "Trust in credits Sampled" in month

        archive, outsider = Archive(site.app), await sign_in(site, tenant="third")
        [fact], [lesson] = await archive.facts("c1", tenant="acme"), await archive.lessons("c1", tenant="acme")
        for kind, item in [("facts", fact), ("lessons", lesson)]:
            assert item.text in words_in(await person.get("/memory?entity=c1"))
            assert (await outsider.submit(f"/memory/{kind}/delete", entity="c1", id=item.id)).status_code == 404
            await person.submit(f"/memory/{kind}/delete", entity="c1", id=item.id)
            assert item.text not in words_in(await person.get("/memory?entity=c1"))
        assert await archive.facts("c1", tenant="other")


async def test_a_mounted_console_keeps_to_its_prefix(store, tmp_path, ledger):
    async with mounted(Server(App(FLOWS, store=store, deps=tmp_path), authenticate=signed_in)) as client:
        request = await client.waiting()
        page = await client.get("/")
        links = re.findall(r'(?:href|src|action)="(/[^"]*)"', page.text)
        assert links and all(link.startswith("/agents/") for link in links)
        assert (await client.get(links[1].removeprefix("/agents"))).headers["content-type"].startswith("text/css")
        await client.post(f"/approvals/{request['id']}/approve", data={"csrf": token_in(page)})
        await client.reaches(request["run_id"], "done")
        client.cookies.clear()
        assert (await client.get("/")).status_code == 401
    assert ledger.lines == ["acme INV-1 9000"]


async def test_no_odd_value_breaks_a_page_or_a_form(site, admin):
    person, request = await sign_in(site), await admin.waiting("quiz", "How many?")
    run = f"/runs/{request['run_id']}"
    pages = {"/": "cursor", "/runs": "status flow q cursor", "/memory": "entity after offset", "/start": "flow input"}
    pages |= {
        "/insights": "span",
        "/sign-in": "token then",
        run: "view show page seen",
        f"{run}?view=checkpoints": "at",
    }
    forms = {f"{run}/fork": "at result.0", f"{run}/retry": "steps usd", "/memory/facts/delete": "entity id"}
    forms |= {"/start": "input context", "/sign-in": "key"}
    for odd in ("\x00", "9" * 5000, "-1", "²", "NaN", "[" * 3000, '"\\ud800"'):
        for url, names in pages.items():
            for name in names.split():
                response = await person.get(httpx2.URL(url).copy_add_param(name, odd))
                assert response.status_code < 500, (url, name, odd[:9])
        for url, names in forms.items():
            for name in names.split():
                assert (await person.submit(url, flow="echo", **{name: odd})).status_code < 500, (url, name, odd[:9])
