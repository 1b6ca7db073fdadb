"""A saga that stops short undoes its writes: each once, newest first, and through the gateway."""

import asyncio
from types import SimpleNamespace

import pytest
from pydantic import BaseModel

from corridor import (
    Agent,
    App,
    Budget,
    Call,
    Saga,
    ToolError,
    UsageError,
    after,
    allow,
    allow_all,
    ask,
    cap,
    deny,
    flow,
    tool,
)
from corridor.records import verify_store
from corridor.testing import ScriptedModel, use
from tests.support import Ledger, events_of, kill_everywhere, store_in
from tests.tools.bank import asked

FORWARD, BACK = ["reserve a", "charge a"], ["refund ch_a", "release a"]


def shop(log, *, charge_gate=allow_all, refund_gate=allow_all, faults=None, **charge_options):
    """`faults` maps a tool's name to what its next calls raise."""
    faults = faults or {}

    def act(name, what):
        if faults.get(name):
            raise faults[name].pop(0)
        log.append(f"{name} {what}")

    @tool.write(gates=[allow_all], key=["order"])
    async def release(order: str) -> None:
        act("release", order)

    @tool.write(gates=[refund_gate], key=["result"])
    async def refund(result: str, cents: int) -> None:
        act("refund", result)

    @tool.write(gates=[allow_all], key=["order"], undo=release)
    async def reserve(order: str) -> None:
        act("reserve", order)

    @tool.write(gates=[charge_gate], key=["order"], undo=refund, **charge_options)
    async def charge(call: Call, order: str, cents: int = 100) -> str:
        act("charge", order)
        parts.keys.append(call.key)
        return f"ch_{order}"

    @tool.write(gates=[allow_all])
    async def ship(order: str) -> str:
        act("ship", order)
        return "shipped"

    async def pay(run, order):
        await run.call(reserve, order)
        await run.call(charge, order)

    def saga(then, name="order"):
        @flow(name=f"place_{name}", uses=[reserve, charge, ship])
        async def place(run, order: str):
            await pay(run, order)
            return await then(run, order)

        return Saga(name, place)

    parts = SimpleNamespace(reserve=reserve, charge=charge, ship=ship, pay=pay, saga=saga, keys=[])
    return parts


async def crash(run, order):
    raise ValueError("the warehouse burnt down")


async def hang(run, order):
    await run.step("hang", asyncio.Event().wait)


async def wait_for_a_person(run, order):
    await run.ask("ship it?")


async def test_a_saga_that_finishes_undoes_nothing(app_on):
    log = []
    parts = shop(log)
    result = await app_on(parts.saga(lambda run, order: run.call(parts.ship, order))).run("order", "a")
    assert (result.output, result.report.undone, log) == ("shipped", [], [*FORWARD, "ship a"])


async def test_a_failure_undoes_newest_first_and_is_never_resumed(app_on):
    log = []
    parts = shop(log, faults={"ship": [ToolError("no van")]})
    app = app_on(parts.saga(lambda run, order: run.call(parts.ship, order)))
    first = await app.run("order", "a")
    for result in (first, await app.resume(first.id)):
        assert (result.status, result.reason, log) == ("failed", "no van", FORWARD + BACK)
        assert [line.partition("(")[0] for line in result.report.undone] == ["charge", "reserve"]
        assert result.report.done == []
    assert (await app.verify(first.id)).ok
    assert await verify_store(app) == []


async def test_a_failure_with_nothing_to_undo_can_still_be_retried(make_app):
    log = []
    parts = shop(log, faults={"reserve": [ToolError("busy")]})
    app = make_app(parts.saga(lambda run, order: run.call(parts.ship, order)))
    assert (await app.resume((await app.run("order", "a")).id)).status == "done"


async def test_a_spent_time_budget_undoes(app_on):
    log = []
    app = app_on(shop(log).saga(hang))
    await app.runs()
    result = await app.run("order", "a", budget=Budget(seconds=3))
    assert (result.status, log) == ("gave_up", FORWARD + BACK)
    assert ((await app.resume(result.id, budget=Budget(seconds=60))).status, len(log)) == ("gave_up", 4)


async def test_an_agent_that_runs_out_of_steps_is_undone(make_app):
    log = []
    parts = shop(log)
    model = ScriptedModel([use("reserve", order="a"), use("charge", order="a"), "done"])
    agent = Agent("clerk", model=model, tools=[parts.reserve, parts.charge], budget=Budget(steps=2))
    result = await make_app(Saga("order", agent)).run("order", "buy a")
    assert (result.status, log, len(result.report.undone)) == ("gave_up", FORWARD + BACK, 2)


async def test_cancelling_a_waiting_run_that_no_process_holds_undoes_it(app_on):
    log = []
    saga = shop(log).saga(wait_for_a_person)
    waiting = await app_on(saga).run(saga, "a")
    app = app_on(saga)
    result = await app.cancel(waiting.id, by="ann")
    assert (result.status, result.reason, log) == ("cancelled", "cancelled by ann", FORWARD + BACK)
    assert (len(result.report.undone), await app.approvals()) == (2, [])


async def test_a_cancel_from_an_app_without_the_code_is_finished_by_a_worker(app_on):
    log = []
    saga = shop(log).saga(wait_for_a_person)
    waiting = await app_on(saga).run(saga, "a")
    assert (await app_on().cancel(waiting.id)).status != "cancelled"
    await app_on(saga).work(until_idle=True)
    assert ((await app_on(saga).result(waiting.id)).status, log) == ("cancelled", FORWARD + BACK)


async def test_a_cancel_that_comes_as_a_saga_returns_still_undoes_it(make_app):
    log, returned = [], asyncio.Event()

    class Lingering(Saga):
        async def run(self, run, input, /):
            await super().run(run, input)
            returned.set()
            await asyncio.Event().wait()

    app = make_app(Lingering("order", shop(log).saga(lambda run, order: asyncio.sleep(0)).flow))
    id = await app.start("order", "a")
    await returned.wait()
    assert ((await app.cancel(id)).status, log) == ("cancelled", FORWARD + BACK)


async def test_cancelling_a_running_saga_undoes_it(make_app):
    log, arrived = [], asyncio.Event()

    async def stall(run, order):
        arrived.set()
        await hang(run, order)

    app = make_app(shop(log).saga(stall))
    id = await app.start("order", "a")
    await arrived.wait()
    assert ((await app.cancel(id)).status, log) == ("cancelled", FORWARD + BACK)


@pytest.mark.parametrize(("happened", "undone"), [(True, BACK), (False, BACK[1:])])
async def test_a_write_in_doubt_is_settled_first_and_not_sent_again(app_on, happened, undone):
    log = []
    app = app_on(shop(log, faults={"charge": [ConnectionError()]}).saga(crash))
    doubt = await asked(app, result := await app.run("order", "a"))
    assert ((await app.cancel(result.id)).status, log) == ("waiting", ["reserve a"])
    assert await app.resolve(doubt.id, by="ops", happened=happened, result="ch_a") == "accepted"
    assert ((await app.resume(result.id)).status, log[1:]) == ("cancelled", undone)


async def test_a_write_that_waits_for_approval_is_dropped(make_app):
    log = []
    app = make_app(shop(log, charge_gate=lambda: ask("large")).saga(crash))
    result = await app.cancel((await app.run("order", "a")).id)
    assert (result.status, log, await app.approvals()) == ("cancelled", ["reserve a", "release a"], [])


@pytest.mark.parametrize(
    ("decide", "after", "stands"),
    [
        (lambda app, id: app.approve(id, by="ops"), BACK, False),
        (lambda app, id: app.approve(id, by="ops", args={"undone_by_hand": True}), BACK[1:], False),
        (lambda app, id: app.reject(id, by="ops"), BACK[1:], True),
    ],
)
async def test_an_undo_that_fails_goes_to_a_person(make_app, decide, after, stands):
    log = []
    app = make_app(shop(log, faults={"refund": [ToolError("the card is closed")]}).saga(crash))
    result = await app.run("order", "a")
    request = await asked(app, result)
    assert (result.status, log) == ("waiting", FORWARD)
    assert "the card is closed" in request.reason
    assert sum(line.endswith("yet to be undone") for line in result.report.remaining) == 2
    await decide(app, request.id)
    result = await app.resume(result.id)
    assert (result.status, log[2:], len(result.report.undone)) == ("failed", after, 2 - stands)
    assert [line[:6] for line in result.report.remaining if "still stands" in line] == ["charge"] * stands


@pytest.mark.parametrize("gate", [lambda: ask("refunds need a person"), lambda: deny("no refunds")])
async def test_an_undo_passes_its_own_gates(make_app, gate):
    log = []
    app = make_app(shop(log, refund_gate=gate).saga(crash))
    result = await app.run("order", "a")
    await app.reject((await asked(app, result)).id, by="ops")
    assert ((await app.resume(result.id)).status, log[2:]) == ("failed", ["release a"])


async def test_an_undo_whose_gate_is_down_goes_on_when_the_run_is_resumed(make_app):
    log, outage = [], [RuntimeError("down")]

    def gate():
        if outage:
            raise outage.pop()
        return allow()

    app = make_app(shop(log, refund_gate=gate).saga(wait_for_a_person))
    result = await app.cancel((await app.run("order", "a")).id)
    assert (result.status, log) == ("failed", FORWARD)
    assert ((await app.resume(result.id)).status, log) == ("cancelled", FORWARD + BACK)


@pytest.mark.parametrize("frozen", [False, True])
async def test_an_undone_write_frees_its_key_and_its_room_and_can_be_undone_again(app_on, clock, frozen):
    log = []
    parts = shop(log, charge_gate=cap("daily", at_most=100, sum="cents", over="deny"))
    fine = parts.saga(lambda run, order: run.call(parts.ship, order), "fine")
    app = app_on(parts.saga(crash), fine, **({"clock": clock} if frozen else {}))
    for _ in range(2):
        await app.run("order", "a")
    assert (log, await app.caps()) == ((FORWARD + BACK) * 2, [])
    for _ in range(2):
        assert (await app.run(fine, "a")).status == "done"
    assert log[8:] == [*FORWARD, "ship a", "ship a"]
    assert len(set(parts.keys)) == 3  # or a provider would answer with the charge that was refunded


async def test_another_runs_write_is_not_undone(make_app):
    log = []
    parts = shop(log)
    app = make_app(parts.saga(crash), parts.saga(lambda run, order: run.call(parts.ship, order), "fine"))
    await app.run("fine", "a")
    assert ((await app.run("order", "a")).report.undone, log) == ([], [*FORWARD, "ship a"])


async def test_a_fork_does_not_undo_what_it_inherits(make_app):
    log = []
    app = make_app(shop(log).saga(wait_for_a_person))
    parent = await app.run("order", "a")
    fork = await app.fork(parent.id, at=len([event async for event in app.events(parent.id)]), writes="gates")
    assert ((await app.cancel(fork.id)).status, log) == ("cancelled", FORWARD)


async def test_sagas_nest(make_app):
    log = []
    parts = shop(log)
    failing, fine = parts.saga(crash, "failing"), parts.saga(lambda run, order: run.call(parts.ship, order), "fine")

    @flow
    async def both(run):
        await run.call(fine, "b")
        try:
            await run.call(failing, "a")
        except ValueError:
            log.append("caught")
            raise

    result = await make_app(Saga("outer", both)).run("outer")
    assert log[3:] == [*FORWARD, *BACK, "caught", "refund ch_b", "release b"]
    assert "ship(order=b) still stands: it has no undo" in [line.replace('"', "") for line in result.report.remaining]


async def test_parallel_branches_are_covered(app_on):
    log = []
    parts = shop(log)

    @flow(uses=[parts.reserve, parts.charge])
    async def many(run):
        await run.parallel([lambda run, order=order: parts.pay(run, order) for order in "abc"])
        raise ValueError("no")

    result = await app_on(Saga("all", many)).run("all")
    assert (len(result.report.undone), len(log), len(set(log))) == (6, 12, 12)
    assert all(log.index(f"refund ch_{order}") < log.index(f"release {order}") for order in "abc")


@pytest.mark.parametrize("how", ["budget", "left"])
async def test_a_saga_that_is_stopped_from_outside_is_undone_before_the_code_goes_on(make_app, how):
    log, arrived = [], asyncio.Event()

    async def stall(run, order):
        arrived.set()
        await hang(run, order)

    saga = shop(log, refund_gate=lambda: ask("check")).saga(stall)

    @flow
    async def outer(run):
        if how == "left":
            async with run.branches() as group:
                group.spawn({"slow": lambda run: run.call(saga, "a")})
                await run.step("until_paid", arrived.wait)
        else:
            with pytest.raises(Exception, match="seconds"):
                await run.scope("timed", lambda run: run.call(saga, "a"), budget=Budget(seconds=2))
        return list(log)

    app = make_app(outer)
    result = await app.run(outer)
    request = await asked(app, await app.resume(result.id))
    assert await app.approve(request.id, by="ops") == "accepted"
    assert (await app.resume(result.id)).output == FORWARD + BACK


async def test_a_model_that_tries_an_undone_saga_again_gets_new_writes_and_new_undos(make_app):
    log = []
    parts = shop(log, faults={"ship": [ToolError("no van")] * 2})
    saga = parts.saga(lambda run, order: run.call(parts.ship, order))
    again = use("order", input="a")
    agent = Agent("clerk", model=ScriptedModel([again, again, "sorry"]), tools=[saga.as_tool(description="Order.")])
    await make_app(agent).run(agent, "buy a")
    assert log == (FORWARD + BACK) * 2


def till(log, *, refund_options=None, **charge_options):
    @tool.write(**{"gates": [allow_all]} | (refund_options or {}))
    async def refund(order: str, cents: int) -> None:
        log.append(-cents)

    @tool.write(gates=[allow_all], undo=refund, **charge_options)
    async def charge(order: str, cents: int) -> dict:
        log.append(cents)
        return {"cents": min(cents, 500)}

    @flow
    async def place(run, calls: list[tuple[str, str, int]]):
        for name, order, cents in calls:
            await run.call({"charge": charge, "refund": refund}[name], order, cents)
        await run.ask("ship it?")

    return Saga("order", place)


async def cancelled(app, *calls):
    return await app.cancel((await app.run("order", list(calls))).id)


CHARGE = ("charge", "a", 100)


@pytest.mark.parametrize(
    ("calls", "refund_options", "ledger", "question"),
    [
        ([CHARGE, ("refund", "a", 100)], {}, [100, -100], None),
        ([CHARGE, CHARGE, ("refund", "a", 100)], {}, [100, 100, -100, -100], None),
        ([CHARGE, ("refund", "b", 30)], {}, [100, -30, -100], None),
        ([CHARGE, ("refund", "a", 30)], {}, [100, -30], "may have undone a part"),
        ([CHARGE, CHARGE], {"key": ["order"]}, [100, 100, -100], "has used its key"),
        ([("charge", "a", 900)], {}, [900], "they differ"),
    ],
)
async def test_an_undo_is_never_sent_twice_or_taken_for_sent(make_app, calls, refund_options, ledger, question):
    log = []
    app = make_app(till(log, refund_options=refund_options))
    result = await app.resume((await cancelled(app, *calls)).id)
    assert (log, result.status) == (ledger, "waiting" if question else "cancelled")
    if question:
        request = await asked(app, result)
        assert question in request.reason
        await app.approve(request.id, by="ops", args={"undone_by_hand": True})
        assert ((await app.resume(result.id)).report.undone[-1].endswith("undone by hand"), log) == (True, ledger)


async def test_an_undo_that_an_approver_cuts_down_leaves_the_write_standing(make_app):
    log = []
    app = make_app(till(log, refund_options={"gates": [lambda: ask("check")]}))
    result = await cancelled(app, CHARGE)
    await app.approve((await asked(app, result)).id, by="ops", args={"cents": 10})
    report = (await app.resume(result.id)).report
    assert (log, report.undone, "still stands" in report.remaining[0]) == ([100, -10], [], True)


@pytest.mark.parametrize(("approved", "ledger"), [(True, [100, -100, 100]), (False, [100])])
async def test_a_repeat_waits_to_see_whether_the_write_is_undone(app_on, clock, approved, ledger):
    log = []
    app = app_on(till(log, key=["order"], refund_options={"gates": [lambda: ask("check")]}), clock=clock)
    first = await cancelled(app, CHARGE)
    second = await app.start("order", [CHARGE])
    while (await app.result(second)).status == "running":
        clock.now += 30
        await asyncio.sleep(0.05)
    assert "to finish undoing" in (await app.result(second)).reason
    await (app.approve if approved else app.reject)((await asked(app, first)).id, by="ops")
    await app.resume(first.id)
    assert ("ship it?" in (await app.resume(second)).reason, log) == (True, ledger)


async def test_a_write_that_another_run_relies_on_is_not_undone_unasked(app_on):
    log = []
    app = app_on(till(log, key=["order"]))
    first, _ = await app.run("order", [CHARGE]), await app.run("order", [CHARGE])
    assert ("another run has repeated" in (await asked(app, await app.cancel(first.id))).reason, log) == (True, [100])


async def test_neither_a_gate_nor_a_fork_takes_an_undone_write_as_made(make_app):
    log = []
    parts = shop(log)
    saga = parts.saga(crash)

    @tool.write(gates=[after(parts.charge, match=["order"])])
    async def deliver(order: str) -> None: ...

    @flow
    async def outer(run):
        with pytest.raises(ValueError, match="burnt"):
            await run.call(saga, "a")
        await run.call(deliver, "a")

    app = make_app(outer)
    result = await app.run(outer)
    assert (result.status, result.reason) == ("gave_up", "call charge(order='a') first")
    with pytest.raises(UsageError, match="has been undone"):
        await app.fork(result.id, at=(await events_of(app, result.id, "write.done"))[1].seq)


async def failing_order(folder):
    ledger = Ledger(folder)

    def once(name, **options):
        @tool.write(gates=[allow_all], name=name, reconcile=lambda: name in ledger.lines and "ok", **options)
        async def write(order: str) -> str:
            ledger.add(name)
            return "ok"

        return write

    charge, reserve = once("charge", undo=once("refund")), once("reserve", undo=once("release"))

    @flow
    async def place(run):
        await run.call(reserve, "a")
        await run.call(charge, "a")
        raise ValueError("no")

    async with App([Saga("order", place)], store=store_in(folder), lease=0.2) as app:
        return (await app.run("order", id="one")).status


async def test_a_kill_at_any_commit_leaves_each_write_made_and_undone_once(tmp_path):
    async for folder in kill_everywhere(failing_order, tmp_path):
        assert await failing_order(folder) == "failed"
        assert Ledger(folder).lines == ["reserve", "charge", "refund", "release"]


class Charge(BaseModel):
    charge_id: str


async def test_an_undo_takes_arguments_the_result_and_its_fields(make_app):
    got = []

    @tool.write(gates=[allow_all])
    async def refund(cents: int, result: Charge, charge_id: str, why: str = "undone") -> None:
        got.append((cents, result, charge_id, why))

    @tool.write(gates=[lambda: ask("check")], undo=refund)
    async def charge(cents: int) -> Charge:
        return Charge(charge_id="ch_1")

    @flow
    async def place(run):
        await run.call(charge, 900)
        raise ValueError("no")

    app = make_app(Saga("order", place))
    result = await app.run("order")
    await app.approve((await asked(app, result)).id, by="ops", args={"cents": 500})
    await app.resume(result.id)
    assert got == [(500, Charge(charge_id="ch_1"), "ch_1", "undone")]


def test_an_undo_that_cannot_work_is_an_error_when_declared():
    async def charge(order: str) -> str: ...
    async def refund(charge_id: str) -> None: ...

    for undo, message in ((tool.write(refund), "'charge_id'"), (tool.read(refund), "write"), (refund, "write")):
        with pytest.raises(UsageError, match=message):
            tool.write(undo=undo)(charge)
