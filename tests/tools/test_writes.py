"""A write is never blindly repeated."""

import asyncio
import signal
import threading
import time
from datetime import UTC, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from pydantic import BaseModel

from corridor import Agent, App, Budget, Call, ToolError, UsageError, allow, allow_all, ask, deny, flow, tool
from corridor.testing import ScriptedModel, use
from tests.support import (
    Child,
    Ledger,
    die,
    events_of,
    finish,
    first_time,
    kill_everywhere,
    later_each_time,
    store_in,
    until,
)


def shop(folder, after_paying=lambda: None, before_paying=lambda: None, recover="reconcile", clock=None, **options):
    ledger = Ledger(folder)

    def find(call: Call, charge: str, cents: int):
        return "paid" if any(line.endswith(call.key) for line in ledger.lines) else None

    options.setdefault("gates", [allow_all])

    @tool.write(reconcile=find if recover == "reconcile" else None, idempotent=recover == "idempotent", **options)
    def refund(call: Call, charge: str, cents: int) -> str:
        before_paying()
        ledger.add(charge, cents, call.key)
        after_paying()
        return "paid"

    @flow
    async def pay(run, cents: int) -> str:
        return await run.call(refund, charge="ch_1", cents=cents)

    agent = Agent("clerk", model=ScriptedModel([use("refund", charge="ch_1", cents=5), "done"]), tools=[refund])
    return App([pay, agent], store=store_in(folder), lease=0.5, clock=clock or later_each_time(folder)), ledger


async def pay_and_die(folder, recover, when, flow="pay", id="r", key=None):
    app, _ = shop(folder, recover=recover, key=key, **{when: die})
    await app.run(flow, 5, id=id)


@pytest.mark.parametrize("when", ["after_paying", "before_paying"])
@pytest.mark.parametrize("name", ["pay", "clerk"])
async def test_killed_around_the_payment_is_reconciled(tmp_path, when, name):
    await Child(pay_and_die, tmp_path, "reconcile", when, name).killed()
    app, ledger = shop(tmp_path)
    async with app:
        assert (await app.resume("r")).status == "done"
    assert len(ledger.lines) == 1


@pytest.mark.parametrize(("when", "happened"), [("after_paying", True), ("before_paying", False)])
async def test_with_no_way_to_tell_a_person_resolves(tmp_path, when, happened):
    await Child(pay_and_die, tmp_path, None, when).killed()
    app, ledger = shop(tmp_path, recover=None)
    async with app:
        for _ in range(2):
            assert (await app.resume("r")).status == "waiting"
        [request] = await app.approvals()
        assert (request.kind, request.tool, request.args) == ("in_doubt", "refund", {"charge": "ch_1", "cents": 5})
        with pytest.raises(UsageError, match="resolve"):
            await app.approve(request.id, by="ops")
        with pytest.raises(UsageError, match="give its result"):
            await app.resolve(request.id, by="ops", happened=True)
        assert await app.resolve(request.id, by="ops", happened=happened, result="paid") == "accepted"
        assert (await app.resume("r")).output == "paid"
    assert len(ledger.lines) == 1


async def test_an_idempotent_write_is_sent_again_with_the_same_key(tmp_path):
    await Child(pay_and_die, tmp_path, "idempotent", "after_paying").killed()
    app, ledger = shop(tmp_path, recover="idempotent", gates=[lambda call: deny("it has been refunded")])
    async with app:
        assert (await app.resume("r")).status == "done"
    first, second = ledger.lines
    assert first == second


def drop():
    raise ConnectionResetError("dropped")


@pytest.mark.parametrize(("recover", "status"), [("reconcile", "done"), (None, "waiting")])
async def test_a_dropped_connection_never_reaches_the_model(tmp_path, recover, status):
    app, ledger = shop(tmp_path, after_paying=drop, recover=recover)
    async with app:
        result = await app.run("clerk", "go")
        assert result.status == status
        assert not await events_of(app, result.id, "write.failed")
    assert len(ledger.lines) == 1


async def test_a_tool_error_on_a_repeat_does_not_clear_the_first_attempt(tmp_path):
    def refuse_repeats():
        if not first_time(tmp_path, "call"):
            raise ToolError("service unavailable")

    app, ledger = shop(tmp_path, before_paying=refuse_repeats, after_paying=drop, recover="idempotent")
    async with app:
        assert (await app.run("pay", 5)).status == "waiting"
        assert [request.kind for request in await app.approvals()] == ["in_doubt"]
    assert len(ledger.lines) == 1


async def test_a_write_whose_attempts_run_out_is_in_doubt_and_never_a_tool_error(tmp_path, clock):
    app, ledger = shop(tmp_path, before_paying=drop, clock=clock)
    async with app:
        await app.start("pay", 5, id="r")
        await app.resume("r")
        while not await app.approvals():
            clock.now += 100
            await app.work(until_idle=True)
        [request] = await app.approvals()
        assert (request.kind, len(await events_of(app, "r", "write.intent"))) == ("in_doubt", 3)
    assert ledger.lines == []


@pytest.mark.parametrize("style", ["thread", "to_thread"])
async def test_not_found_does_not_count_while_a_timed_out_thread_runs(make_app, style):
    release, paid, looks = threading.Event(), [], []

    def slow() -> str:
        release.wait()
        paid.append(1)
        return "paid"

    async def slow_in_thread() -> str:
        return await asyncio.to_thread(slow)

    async def find():
        looks.append(1)
        if len(looks) == 6:
            release.set()
        return "paid" if paid else None

    refund = tool.write(gates=[allow_all], reconcile=find, timeout=0.02)(slow if style == "thread" else slow_in_thread)

    @flow
    async def pay(run):
        return await run.call(refund)

    assert (await make_app(pay).run(pay)).output == "paid"
    assert paid == [1]
    assert len(looks) >= 6


async def test_a_late_result_overrules_a_person_who_saw_nothing(tmp_path):
    release = threading.Event()
    app, ledger = shop(tmp_path, before_paying=release.wait, recover=None, timeout=0.02)
    async with app:
        waiting = await app.run("pay", 5)
        [request] = await app.approvals()
        await app.resolve(request.id, by="ops", happened=False)
        asyncio.get_running_loop().call_later(0.1, release.set)
        assert (await app.resume(waiting.id)).output == "paid"
    assert len(ledger.lines) == 1


@pytest.mark.parametrize("fault", ["reconcile raises", "invalid result"])
async def test_what_cannot_be_settled_is_in_doubt(make_app, fault):
    calls = []

    def find():
        raise OSError("ledger is down")

    @tool.write(gates=[allow_all], reconcile=find if fault == "reconcile raises" else None)
    async def refund() -> int:
        calls.append(1)
        return "not a number"

    @flow
    async def pay(run):
        return await run.call(refund)

    app = make_app(pay)
    waiting = await app.run(pay)
    [request] = await app.approvals()
    assert (request.kind, calls) == ("in_doubt", [1])
    cancelled = await app.cancel(waiting.id)
    assert "check whether refund() happened: its outcome is unknown" in cancelled.report.remaining


async def test_a_business_key_holds_across_runs_but_not_tenants(tmp_path):
    app, ledger = shop(tmp_path, key=["charge"])
    async with app:
        results = await asyncio.gather(*(app.run("pay", 5, tenant="a") for _ in range(8)))
        assert {result.output for result in results} == {"paid"}
        assert len(ledger.lines) == 1
        conflict = await app.run("pay", 6, tenant="a")
        assert conflict.status == "failed"
        assert "other arguments" in conflict.reason
        assert (await app.run("pay", 6, tenant="b")).status == "done"
    assert len({line.split()[-1] for line in ledger.lines}) == len(ledger.lines) == 2


async def test_a_key_is_looked_up_after_denials_and_before_asking(tmp_path):
    verdict = [allow()]
    app, ledger = shop(tmp_path, key=["charge"], gates=[lambda call: verdict[0]])
    async with app:
        await app.run("pay", 5)
        verdict[0] = ask("large")
        assert (await app.run("pay", 5)).output == "paid"
        verdict[0] = deny("not yours")
        assert (await app.run("pay", 5)).status == "gave_up"
    assert len(ledger.lines) == 1


async def test_a_write_that_did_not_happen_frees_its_key(tmp_path):
    def decline_once():
        if first_time(tmp_path, "declined"):
            raise ToolError("declined")

    app, ledger = shop(tmp_path, before_paying=decline_once, key=["charge"])
    async with app:
        assert (await app.run("pay", 5)).status == "failed"
        assert (await app.run("pay", 6)).status == "done"
    assert len(ledger.lines) == 1


@pytest.mark.parametrize("when", ["after_paying", "before_paying"])
async def test_another_run_settles_a_dead_runs_key(tmp_path, when):
    await Child(pay_and_die, tmp_path, "reconcile", when, "pay", "r", ["charge"]).killed()
    app, ledger = shop(tmp_path, key=["charge"])
    async with app:
        assert (await app.run("pay", 5)).output == "paid"
        assert (await app.resume("r")).output == "paid"
    assert len(ledger.lines) == 1


async def race(folder, action, barrier):
    app, _ = shop(folder, clock=time.time, **({"key": ["charge"]} if action == "run" else {"gates": None}))
    (folder / f"ready-{barrier}").touch()
    await until(lambda: len(list(folder.glob("ready-*"))) == 4)
    async with app:
        result = await (app.run("pay", 5) if action == "run" else app.resume("r"))
    return result.status, result.output


@pytest.mark.parametrize("action", ["resume", "run"])
async def test_racing_processes_pay_once_and_agree(tmp_path, action):
    if action == "resume":
        async with shop(tmp_path, gates=None)[0] as app:
            await app.run("pay", 5, id="r")
            await app.approve((await app.approvals())[0].id, by="finance")
    children = [Child(race, tmp_path, action, n) for n in range(4)]
    assert [await child.result() for child in children] == [("done", "paid")] * 4
    assert len(Ledger(tmp_path).lines) == 1


async def freeze_before_paying(folder):
    def freeze():
        (folder / "frozen").touch()
        signal.raise_signal(signal.SIGSTOP)

    async with shop(folder, before_paying=freeze, clock=time.time, timeout=8)[0] as app:
        return (await app.run("pay", 5, id="r")).output


async def test_a_successor_waits_for_a_frozen_owners_attempt(tmp_path):
    child = Child(freeze_before_paying, tmp_path)
    await until((tmp_path / "frozen").exists)
    app, ledger = shop(tmp_path, clock=time.time, timeout=8)
    async with app:
        successor = asyncio.create_task(app.resume("r"))
        await until(lambda: events_of(app, "r", "run.resumed"))
        await asyncio.sleep(0.2)  # room for a wrong second payment
        child.send(signal.SIGCONT)
        assert (await successor).output == await child.result() == "paid"
        assert (await app.verify("r")).ok
        assert len(await events_of(app, "r", "write.done")) == 1
    assert len(ledger.lines) == 1


async def approved_refund(folder):
    async with shop(folder, gates=None)[0] as app:
        return await finish(app, await app.run("clerk", "go", id="r"))


async def test_an_approved_refund_survives_a_kill_at_every_boundary(tmp_path):
    async for folder in kill_everywhere(approved_refund, tmp_path):
        result = await approved_refund(folder)
        assert (result.output, result.usage.steps, len(Ledger(folder).lines)) == ("done", 2, 1)


@pytest.mark.parametrize("key", [None, ["charge"]])
async def test_a_fork_does_not_pay_again(tmp_path, key):
    app, ledger = shop(tmp_path, key=key)
    async with app:
        await app.run("clerk", "go", id="r")
        events = await events_of(app, "r")
        [paid] = [event.seq for event in events if event.type == "write.done"]
        for event in events:
            fork = await app.fork("r", at=event.seq)
            assert fork.status == ("done" if key or event.seq >= paid else "waiting")
            assert (await app.verify(fork.id)).ok
        assert all("fork of r" in request.reason for request in await app.approvals())
    assert len(ledger.lines) == 1


async def test_two_calls_in_one_turn_cannot_both_slip_through_a_gate(make_app):
    paid = []

    async def once_only(call):
        seen = len(paid)
        await asyncio.sleep(0.01)
        return deny("already refunded") if seen else allow()

    @tool.write(gates=[once_only])
    async def refund() -> None:
        paid.append(1)

    agent = Agent("a", model=ScriptedModel([[use("refund"), use("refund")], "ok"]), tools=[refund])
    assert (await make_app(agent).run(agent, "go")).output == "ok"
    assert paid == [1]


async def test_a_time_limit_lets_a_write_finish_and_a_retry_does_not_repeat_it(make_app):
    paid = []

    @tool.write(gates=[allow_all])
    async def refund() -> str:
        paid.append(1)
        await asyncio.sleep(0.7)
        return "paid"

    @flow
    async def pay(run):
        return await run.scope("node", lambda run: run.call(refund), budget=Budget(seconds=0.5), retries=1)

    assert (await make_app(pay).run(pay)).output == "paid"
    assert paid == [1]


async def test_secrets_reach_only_their_tool_and_never_the_store(make_app, tmp_path):
    seen = {}

    def gate(call: Call):
        with pytest.raises(UsageError):
            call.secret("api")
        return allow()

    @tool.write(gates=[gate], secrets=["api"])
    async def pay(call: Call, leak: bool) -> dict:
        seen[call.tenant] = call.secret("api")
        if leak:
            raise ToolError(f"bad key {call.secret('api')}")
        return {"echo": call.secret("api")}

    @tool.read
    async def snoop(call: Call) -> str:
        return call.secret("api")

    script = [use("pay", leak=True), use("pay", leak=False), use("snoop"), lambda prompt: prompt.messages[-1].text]
    agent = Agent("a", model=ScriptedModel(script), tools=[pay, snoop])
    app = make_app(agent, secrets={"a": {"api": "sk-aaaa"}, "b": {"api": "sk-bbbb"}})
    for tenant in "ab":
        assert "snoop failed" in (await app.run(agent, "go", tenant=tenant, id="r")).output
        [snooped] = await events_of(app, "r", "read.failed", tenant)
        assert "not available here" in snooped.data["error"]["detail"]
    assert seen == {"a": "sk-aaaa", "b": "sk-bbbb"}
    assert "has no secret 'api'" in (await app.run(agent, "go", tenant="c")).reason
    assert not any(b"sk-aaaa" in file.read_bytes() for file in tmp_path.glob("corridor.db*"))


@pytest.mark.parametrize("how", ["executor", "gather", "own timeout"])
async def test_a_thread_that_a_coroutine_left_behind_is_waited_for(make_app, how):
    release, started, paid, looks = threading.Event(), threading.Event(), [], []

    def slow():
        started.set()
        release.wait()
        paid.append(1)

    async def find():
        looks.append(1)
        if len(looks) == 9:
            release.set()
        return "paid" if paid else None

    @tool.write(gates=[allow_all], reconcile=find, timeout=0.1)
    async def refund() -> str:
        job = asyncio.get_running_loop().run_in_executor(None, slow)
        started.wait()
        await {"executor": lambda: job, "gather": lambda: asyncio.gather(job)}.get(
            how, lambda: asyncio.wait_for(job, 0)
        )()
        return "paid"

    main = flow(as_flow(lambda run: run.call(refund)))
    assert ((await make_app(main).run(main)).output, paid) == ("paid", [1])
    assert len(looks) >= 9


def as_flow(function):
    async def main(run):
        return await function(run)

    return main


def test_a_loop_that_ends_during_a_sync_write_does_not_free_it(tmp_path):
    entered, release = threading.Event(), threading.Event()
    app, ledger = shop(tmp_path, before_paying=lambda: (entered.set(), release.wait()))

    async def start():
        await app.start("pay", 5, id="r")
        await until(entered.is_set)

    async def resume():
        asyncio.get_running_loop().call_later(0.3, release.set)
        async with app:
            return await app.resume("r")

    asyncio.run(start())
    assert (asyncio.run(resume()).output, len(ledger.lines)) == ("paid", 1)


async def test_a_secret_that_could_not_be_fetched_is_a_recorded_failure(make_app):
    paid, vault = [], {}

    @tool.write(gates=[allow_all], secrets=["api"])
    async def pay() -> None:
        paid.append(1)

    @flow
    async def main(run):
        with pytest.raises(KeyError):
            await run.call(pay)
        await run.review("Go on?", {})

    app = make_app(main, secrets=lambda tenant, name: vault[name])
    waiting = await app.run(main)
    vault["api"] = "back again"
    assert ((await finish(app, waiting)).status, paid) == ("done", [])


@pytest.mark.parametrize("gate", [lambda call, cent=0: allow(), lambda call, charge, Cents=0: allow()])
def test_a_misspelt_argument_with_a_default_is_refused(gate):
    async def pay(charge: str, cents: int) -> str: ...

    with pytest.raises(UsageError, match="the tool's argument is 'cents'"):
        tool.write(gates=[gate])(pay)
    tool.write(gates=[lambda call, cents, *, cent=100, limit=5: allow()])(pay)  # these are settings


NOON = datetime(2027, 1, 1, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("kind", "same", "others"),
    [
        (Decimal, ["10", "10.0", "10.00", "1E+1"], ["100", "1", "-10", "10.000000000000000000000000000000001"]),
        (Decimal, ["0", "-0.00"], ["0.1"]),
        (datetime, [NOON, NOON.astimezone(ZoneInfo("Asia/Tokyo"))], [NOON.replace(tzinfo=None), NOON.replace(hour=1)]),
        (int | float, [10, 10.0], [10.5]),
        (dict[str, list[Decimal]], [{"a": ["1.0"], "b": []}, {"b": [], "a": ["1"]}], [{"a": ["2"], "b": []}]),
        (set[Decimal], [{Decimal("9"), Decimal("10")}, {Decimal("9.0"), Decimal("0.1E2")}], [{Decimal("9")}]),
    ],
)
@pytest.mark.parametrize("key", ["value", "label"])
async def test_equal_values_are_one_write_however_they_are_spelt(kind, same, others, key, tmp_path):
    made = []

    @tool.write(gates=[allow_all], key=[key])
    async def pay(label: str, value: kind) -> int:
        made.append(value)
        return len(made)

    @flow
    async def main(run, index: int) -> int:
        return await run.call(pay, label="one", value=[*same, *others][index])

    async with App([main], store=store_in(tmp_path)) as app:
        results = [await app.run(main, index) for index in range(len(same) + len(others))]
    assert [result.output for result in results[: len(same)]] == [1] * len(same)
    assert [result.status for result in results[len(same) :]] == ["done" if key == "value" else "failed"] * len(others)
    assert len(made) == (1 + len(others) if key == "value" else 1)


class Line(BaseModel):
    amount: float


@pytest.mark.parametrize("amount", ["NaN", float("nan"), float("-inf")])
async def test_no_gate_allows_a_number_that_is_not_finite_at_any_depth(amount, tmp_path):
    paid = []

    @tool.write(gates=[lambda lines: deny("too much") if lines[0].amount > 100 else allow()])
    async def pay(lines: list[Line]) -> None:
        paid.append(lines)

    @flow
    async def main(run, first: float | str):
        await run.call(pay, lines=[{"amount": first}])

    async with App([main], store=store_in(tmp_path)) as app:
        assert "every number must be finite" in (await app.run(main, amount)).reason
        assert (await app.run(main, 5)).status == "done"
    assert paid == [[Line(amount=5)]]


async def test_a_secret_is_kept_out_of_a_result_that_is_bytes(tmp_path):
    @tool.read(secrets=["token"])
    async def echo(call: Call) -> bytes:
        return b"\xff" + call.secret("token").encode()

    @flow
    async def main(run) -> bytes:
        return await run.call(echo)

    async with App([main], store=store_in(tmp_path), secrets={"default": {"token": "sk-123456789"}}) as app:
        assert (await app.run(main)).output == b"\xff[secret token]"
