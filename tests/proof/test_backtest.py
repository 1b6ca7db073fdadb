"""A backtest says what other gates would have said, and leaves everything as it was."""

import asyncio
import json
import os
import pty
import random
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from typing import Annotated

import pytest

from corridor import (
    Agent,
    App,
    Call,
    Money,
    NotFound,
    Run,
    ToolError,
    UsageError,
    after,
    allow,
    allow_all,
    ask,
    cap,
    deny,
    flow,
    records,
    shadow,
    tool,
    up_to,
)
from corridor.memory import Trust
from corridor.shapes.conversation import Conversation
from corridor.testing import ScriptedModel, use
from tests.support import sql

DAY = 86_400


def daily(at_most, **options):
    return cap("daily", **{"at_most": at_most, "sum": "cents", "window": DAY, "over": "deny"} | options)


def shop(*gates, sent=None, **options):
    """A refund of a charge that starts with "bad" is declined."""

    @tool.write(gates=list(gates), **options)
    async def refund(charge: str, cents: Annotated[int, Money(currency_from="currency")], currency: str = "usd") -> str:
        await asyncio.sleep(0.002)
        if charge.startswith("bad"):
            raise ToolError("declined")
        if sent is not None:
            sent.append(cents)
        return "ok"

    @flow
    async def pay(run: Run, args: dict) -> str:
        return await run.call(refund, **args)

    return pay


async def pay(app, cents, charge="ch", currency="usd", **options):
    return await app.run("pay", {"charge": charge, "cents": cents, "currency": currency}, **options)


async def request_of(app, result):
    return next(each.id for each in await app.approvals(all_tenants=True) if each.run_id == result.id)


async def approve(app, result, **edits):
    await app.approve(await request_of(app, result), by="ana", args=edits or None)
    return await app.resume(result.id)


def counts(found):
    return found.calls, found.allowed, found.asked, found.denied


def changes(found):
    return [(change.args["cents"], change.was, change.now) for change in found.changed]


async def test_it_counts_verdicts_and_sums_each_currency_apart(app_on):
    sent = []
    app = app_on(shop(up_to(cents=5000), sent=sent))
    amounts = [(500, "usd"), (3000, "usd"), (4000, "usd"), (4500, "jpy"), (9000, "usd"), (-1, "usd")]
    results = [await pay(app, cents, currency=currency) for cents, currency in amounts]
    found = await app.backtest("refund", gates=[up_to(cents=1000)])
    assert (counts(found), found.before) == ((6, 1, 4, 1), {"allowed": 4, "asked": 1, "denied": 1})
    assert found.runs == [result.id for result in results[1:4]]
    assert "allowed -> asked: 3 calls (¥4,500 + $70.00)" in str(found)
    assert found.changed[0].reason == "cents is above the automatic limit of $10.00"
    assert sent == [500, 3000, 4000, 4500]


async def test_it_stores_nothing_even_with_gates_that_keep_records(tmp_path):
    file = tmp_path / "shop.db"

    def contents():
        tables = [name for (name,) in sql(file, "SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: sql(file, f"SELECT * FROM {name}") for name in tables}

    trust = Trust("refunds")

    async def wrapped(call: Call, **arguments):
        return await trust.gate(call, **arguments)

    async with App([shop(allow_all)], file) as app:
        await pay(app, 100)
        before = contents()
        assert counts(await app.backtest("refund", gates=[daily(500), trust.gate])) == (1, 0, 1, 0)
        assert (await app.backtest("refund", gates=[wrapped])).unknown == 1
        assert contents() == before


async def test_a_cap_rolls_in_recorded_time_and_a_denied_call_uses_no_room(make_app, clock):
    app = make_app(shop(allow_all), clock=clock)
    for cents, customer, hours in [(60, "a", 1), (70, "a", 1), (70, "b", 1), (40, "a", 21), (60, "a", 0), (1, "a", 0)]:
        await pay(app, cents, context={"customer": customer})
        clock.now += hours * 3600
    clock.now += 90 * DAY
    found = await app.backtest("refund", gates=[daily(100, per=["context.customer"])])
    assert changes(found) == [(70, "allow", "deny"), (1, "allow", "deny")]
    assert "$0.60 is used and $0.40 is left" in found.changed[0].reason


async def test_a_raised_cap_lets_refused_calls_take_room_from_later_ones(make_app, clock):
    app = make_app(shop(daily(100)), clock=clock)
    for cents in (60, 61, 30):
        await pay(app, cents)
    assert changes(await app.backtest("refund", gates=[daily(125)])) == [(61, "deny", "allow"), (30, "allow", "deny")]


async def test_a_cap_that_was_raised_in_the_code_is_not_taken_for_the_one_that_was_recorded(tmp_path, clock):
    async with App([shop(daily(100))], tmp_path / "shop.db", clock=clock) as app:
        for cents in (60, 61, 30):
            await pay(app, cents)
    async with App([shop(daily(125))], tmp_path / "shop.db", clock=clock) as app:
        assert changes(await app.backtest("refund")) == [(61, "deny", "allow"), (30, "allow", "deny")]


async def test_an_unchanged_cap_has_the_room_that_another_gate_frees(make_app):
    def not_sixty(cents: int):
        return deny("no") if cents == 60 else allow()

    app = make_app(shop(daily(100)))
    for cents in (60, 75, 30):
        await pay(app, cents)
    found = await app.backtest("refund", gates=[not_sixty, daily(100)])
    assert changes(found) == [(60, "allow", "deny"), (75, "deny", "allow"), (30, "allow", "deny")]


async def test_only_what_was_sent_uses_room(make_app):
    app = make_app(shop(up_to(cents=100)))
    await approve(app, await pay(app, 120), cents=20)
    await app.reject(await request_of(app, await pay(app, 110)), by="ana")
    await pay(app, 105)
    await pay(app, 90, "bad")
    await pay(app, 100)
    await pay(app, 11)
    assert changes(await app.backtest("refund", gates=[up_to(cents=100), daily(130)])) == [(11, "allow", "deny")]


async def test_a_repeated_key_uses_room_only_if_its_first_call_would_not_have_been_sent(make_app):
    app = make_app(shop(allow_all, key=["charge"]))
    for cents, charge, customer in [(60, "x", "a"), (60, "x", "b"), (40, "y", "b"), (5, "z", "b")]:
        await pay(app, cents, charge, context={"customer": customer})

    def only_b(call: Call):
        return allow() if call.context.customer == "b" else deny("not b")

    assert changes(await app.backtest("refund", gates=[daily(100)])) == [(5, "allow", "deny")]
    found = await app.backtest("refund", gates=[only_b, daily(100)])
    assert changes(found) == [(60, "allow", "deny"), (5, "allow", "deny")]


@pytest.mark.parametrize("frozen", [False, True], ids=["real clock", "stopped clock"])
@pytest.mark.parametrize("over", ["ask", "deny"])
async def test_unchanged_gates_change_nothing_after_races_edits_failures_and_forks(app_on, clock, over, frozen):
    def gates():
        return [up_to(cents=80), daily(300, over=over, per=["context.customer"]), shadow(up_to(cents=1))]

    app, draw = app_on(shop(*gates(), key=["charge"]), clock=clock if frozen else time.time), random.Random(1)

    def one():
        charge = f"{draw.choice(['ch', 'ch', 'bad'])}_{draw.randrange(40)}"
        return pay(app, draw.randint(-5, 100), charge, context={"customer": draw.choice("abc")})

    for _ in range(3):
        results = await asyncio.gather(*(one() for _ in range(20)))
        for result in results:
            if result.status == "waiting" and draw.random() < 0.7:
                await approve(app, result, **draw.choice([{}, {}, {"cents": 7}]))
        await app.fork(results[0].id)
        await app.fork(results[1].id, at=len([event async for event in app.events(results[1].id)]) - 1)
        clock.now += 0.6 * DAY
    for found in (await app.backtest("refund", gates=gates()), await app.backtest("refund")):
        assert (found.changed, found.unknown) == ([], 0)
        assert min(found.allowed, found.asked, found.denied) > 0


async def test_it_agrees_with_what_the_gates_do_when_they_are_enforced(tmp_path, clock):
    gates = [daily(400, per=["context.customer"]), cap("count", at_most=5, window=DAY / 3, over="deny")]
    draw, refused = random.Random(2), []
    async with (
        App([shop(allow_all, key=["charge"])], tmp_path / "then.db", clock=clock) as then,
        App([shop(*gates, key=["charge"])], tmp_path / "enforced.db", clock=clock) as enforced,
    ):
        for number in range(80):
            charge = draw.randrange(60)
            given = 20 + charge * 2, f"{'ch' if charge % 5 else 'bad'}_{charge}"
            options = {"context": {"customer": charge % 2}, "id": f"r{number}"}
            await pay(then, *given, **options)
            if "would pass the cap" in (await pay(enforced, *given, **options)).reason:
                refused.append(f"r{number}")
            clock.now += draw.choice([0, 3600, 7200])
        assert len(refused) > 5
        assert (await then.backtest("refund", gates=gates)).runs == refused


async def test_a_write_that_comes_back_after_a_rejection_is_asked_about_under_any_gates(make_app):
    call = use("pay", input={"charge": "a", "cents": 900})
    agent = Agent("desk", model=ScriptedModel([call, call, "No."]), tools=[shop(up_to(cents=500))])
    app = make_app(agent)
    await app.run(agent, "go", id="r")
    await app.reject((await app.approvals())[0].id, by="finance")
    await app.resume("r")
    result = await app.backtest("refund", gates=[allow_all])
    assert (result.allowed, result.asked) == (1, 1)


async def test_what_a_fork_inherited_is_not_a_call(make_app):
    app = make_app(shop(allow_all))
    first = await pay(app, 60)
    await app.fork(first.id, at=len([event async for event in app.events(first.id)]) - 1)
    assert counts(await app.backtest("refund", gates=[daily(100)])) == (1, 1, 0, 0)


async def test_calls_before_since_and_those_of_a_tool_that_shares_the_cap_use_room(make_app, clock):
    shared = daily(1000)

    @tool.write(gates=[shared])
    async def credit(cents: Annotated[int, Money("usd")]) -> None: ...

    @flow
    async def give(run: Run, cents: int) -> None:
        await run.call(credit, cents=cents)

    app = make_app(shop(shared), give, clock=clock)
    await pay(app, 40)
    await app.run(give, 40)
    clock.now += 7200
    await pay(app, 30)
    await pay(app, 20)
    for since in (timedelta(hours=1), 3600, clock.now - 1, datetime.fromtimestamp(clock.now - 1, UTC)):
        found = await app.backtest("refund", gates=[daily(100)], since=since)
        assert (found.calls, changes(found)) == (2, [(30, "allow", "deny")])


@tool.read
async def lookup(charge: str) -> int:
    return len(charge)


async def test_a_gate_gets_the_call_as_it_was_at_that_moment(make_app):
    seen = []

    def watch(call: Call, cents: int):
        earlier = [each.args for each in call.earlier(lookup, send)]
        answers = [each.answer for each in call.answers()]
        seen.append((cents, call.tenant, call.run_id, call.key, call.context.customer, call.deps, earlier, answers))
        return allow()

    @tool.write(gates=[watch])
    async def send(cents: int) -> None: ...

    @flow
    async def twice(run: Run) -> None:
        await run.call(send, cents=1)
        await run.call(lookup, charge="ch")
        await run.ask("Go on?")
        await run.call(send, cents=2)
        await run.call(lookup, charge="later")

    app = make_app(twice, deps="clients")
    waiting = await app.run(twice, tenant="acme", context={"customer": "c1"})
    await app.answer(await request_of(app, waiting), "yes", tenant="acme", by="ana")
    await app.resume(waiting.id, tenant="acme")
    await app.run(twice, tenant="other", context={"customer": "c2"})
    live, seen[:] = seen[:2], []
    found = await app.backtest(send, gates=[watch], tenant="acme")
    assert seen == live
    assert live[1][-2:] == ([{"cents": 1}, {"charge": "ch"}], ["yes"])
    assert "sees today's" in found.notes[0]
    assert changes(await app.backtest(send, gates=[after(lookup)], tenant="acme")) == [(1, "allow", "deny")]


async def test_a_gate_sees_the_earlier_turns_of_a_conversation(app_on):
    @tool.write(gates=[after(lookup)])
    async def send(cents: int) -> None:
        """Send money."""

    model = ScriptedModel([use("lookup", charge="ch"), "Found.", use("send", cents=5), use("send", cents=5), "Sent."])
    app = app_on(Conversation("chat", Agent("agent", model=model, tools=[lookup, send]), entity="customer"))
    for message in ("Look it up", "Send it"):
        assert (await app.run("chat", message, context={"customer": "c1"})).status == "done"
    found = await app.backtest(send)
    assert (counts(found), found.changed) == ((1, 1, 0, 0), [])


async def test_an_erased_call_is_unknown_and_changes_no_other(make_app):
    app = make_app(shop(daily(100)))
    first = await pay(app, 80)
    await pay(app, 70)
    await records.erase(app, tenant="default", run=first.id, by="ana")
    found = await app.backtest("refund")
    assert (counts(found), found.unknown, found.changed) == ((2, 0, 0, 1), 1, [])
    assert "unknown for 1 call: the run was erased or pruned" in found.notes


async def test_a_gate_that_fails_gives_no_verdict(make_app):
    def fragile(cents: int):
        return ask("odd") if 100 // cents else allow()

    app = make_app(shop(allow_all))
    await pay(app, 0)
    await pay(app, 5)
    found = await app.backtest("refund", gates=[fragile])
    assert (counts(found), found.unknown) == ((2, 0, 1, 0), 1)
    assert any("the gate fragile raised an error (ZeroDivisionError" in note for note in found.notes)
    found = await app.backtest("refund", gates=[daily(5, per=["context.customer"])])
    assert (found.unknown, "context.customer, which has no value" in found.notes[0]) == (2, True)


@pytest.mark.parametrize(
    ("name", "options", "error", "message"),
    [
        ("refnud", {}, NotFound, r"It has \['refund'\]"),
        (lookup, {}, UsageError, "takes a write tool"),
        ("refund", {"gates": []}, UsageError, "a list of one gate or more"),
        ("refund", {"gates": [up_to(amount=5)]}, UsageError, "not among the tool's arguments"),
        ("refund", {"since": "last month"}, UsageError, "since= takes a datetime"),
    ],
)
async def test_mistakes_get_one_clear_error(make_app, name, options, error, message):
    with pytest.raises(error, match=message):
        await make_app(shop(allow_all)).backtest(name, **options)


SHOP = """
from corridor import App, deny, up_to
from tests.proof.test_backtest import shop

app = App([shop(up_to(cents=5000))], "shop.db")
strict = [up_to(cents=1000)]

def hostile(cents):
    print("judging")
    return deny("<script>alert(1)</script>")
"""


async def test_the_command(tmp_path):
    (tmp_path / "shop.py").write_text(SHOP)
    async with App([shop(up_to(cents=5000))], tmp_path / "shop.db") as app:
        for cents in (500, 3000, 4000):
            await pay(app, cents, id=f"r{cents}")

    def command(*more, stderr=subprocess.PIPE):
        words = [sys.executable, "-m", "corridor", "backtest", "shop:app", "refund", *more]
        env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "TERM": "xterm"}
        return subprocess.run(
            words, cwd=tmp_path, env=env, stdout=subprocess.PIPE, stderr=stderr, text=True, check=False
        )

    same = command("--check", "--since", "30d")
    assert (same.returncode, same.stdout.splitlines()[-1], same.stderr) == (0, "refund: no change in 3 calls", "")
    terminal, screen = pty.openpty()
    table = command("--gates", "shop:strict", "--check", stderr=screen)
    os.close(screen)
    assert b"Reading runs" in os.read(terminal, 65536)
    os.close(terminal)
    assert (table.returncode, "$70.00" in table.stdout, "r4000" in table.stdout) == (1, True, True)
    found = json.loads(command("--gates", "shop:hostile", "--json", "--html", "report.html").stdout)
    assert (found["denied"], found["shifts"][0]["amounts"][0]["value"]) == (3, 7500)
    page = (tmp_path / "report.html").read_text()
    assert ("<svg" in page, "<script" in page, "&lt;script&gt;" in page) == (True, False, True)
    assert "needs an age" in command("--since", "lately").stderr
    assert "would be overwritten" in command("--html", "shop.db").stderr
