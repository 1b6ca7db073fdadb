"""Branches, budgets, timers, workers and cancellation."""

import asyncio
import contextlib
import gc
import signal
import threading
import time
from datetime import timedelta

import pytest

from corridor import Agent, App, Budget, GaveUp, UsageError, allow_all, flow, tool
from corridor.errors import StoreError
from corridor.kernel.execution import Execution
from corridor.kernel.run import scope_of
from corridor.models.base import Model
from corridor.models.messages import Reply
from corridor.testing import ScriptedModel, use
from tests.support import Child, Ledger, die, events_of, finish, first_time, store_in, until


@tool.read
async def look(i: int) -> str:
    """Look something up."""
    return f"fact {i}"


def looker(name="looker", turns=100, budget=None, **options):
    script = [*(use("look", i=i) for i in range(turns)), "answer"]
    return Agent(name, model=ScriptedModel(script, **options), tools=[look], budget=budget)


async def test_a_branch_that_throws_or_hangs_spares_its_siblings(make_app):
    started = []

    async def work(n):
        started.append(n)
        if n == 1:
            raise ValueError("boom")
        await asyncio.sleep(3600 if n == 3 else 0)
        return n

    @flow
    async def main(run):
        async with run.branches(timeout=1) as group:
            group.spawn({str(n): lambda r, n=n: r.step("work", work, n) for n in range(5)})
            outcomes = [type(o.error).__name__ if o.error else o.value for o in await group.join()]
        await run.review("Go on?", {})
        return outcomes

    app = make_app(main)
    assert (await finish(app, await app.run(main))).output == [0, "ValueError", 2, "GaveUp", 4]
    assert started == [0, 1, 2, 3, 4]


async def test_the_winner_of_a_race_is_replayed(make_app):
    slow = ["a"]

    async def racer(run, name):
        if name in slow:
            await asyncio.sleep(3600)
        return name

    @flow
    async def main(run):
        async with run.branches() as group:
            group.spawn({name: lambda r, name=name: racer(r, name) for name in "ab"})
            winner = (await group.next()).value
        await run.review("Go on?", {})
        return winner

    app = make_app(main)
    waiting = await app.run(main)
    slow.clear()
    assert (await finish(app, waiting)).output == "b"


async def test_limit_bounds_the_branches_that_run_at_once(make_app):
    running, most = set(), []

    async def work(n):
        running.add(n)
        await asyncio.sleep(0.001)
        most.append(len(running))
        running.remove(n)
        return n

    @flow
    async def main(run):
        return await run.parallel([lambda r, n=n: r.step("work", work, n) for n in range(20)], limit=3)

    assert (await make_app(main).run(main)).output == list(range(20))
    assert max(most) == 3


async def test_a_branch_that_loses_has_its_request_withdrawn(make_app):
    @flow
    async def main(run):
        async with run.branches() as group:
            group.spawn({"person": lambda r: r.ask("?"), "timer": lambda r: r.sleep(0.01)})
            return (await group.next()).key

    app = make_app(main)
    await app.run(main, id="r")
    assert await until(lambda: resumed_output(app, "r")) == "timer"
    assert await app.approvals() == []


async def resumed_output(app, id):
    return (await app.resume(id)).output


async def test_children_spend_from_the_parent(make_app):
    children = [looker(f"child{n}", latency=0.001) for n in range(3)]
    script = [[use(child.name, input="go") for child in children], "done"]
    parent = Agent("parent", model=ScriptedModel(script), tools=children, budget=Budget(steps=3))
    result = await make_app(parent).run(parent, "go")
    assert (result.status, result.usage.steps) == ("gave_up", 3)
    assert sum(agent.model.calls for agent in [parent, *children]) == 3


@pytest.mark.parametrize("nested", [False, True])
async def test_giving_up_keeps_the_work_and_resumes_with_more(make_app, nested):
    agent = looker(turns=4, budget=Budget(steps=2))

    @flow
    async def main(run, text: str) -> str:
        return await run.call(agent, text)

    app = make_app(main)
    result = await app.run(main if nested else agent, "go")
    assert (result.status, result.report.done) == ("gave_up", ["look(i=0)", "look(i=1)"])
    assert result.report.remaining == ["looker has not given its answer"]
    assert result.report.partial["results"][-1] == {"tool": "look", "result": "fact 1"}
    assert await app.resume(result.id) == result
    assert (await app.resume(result.id, budget=Budget(steps=3))).usage.steps == 3
    assert (await app.resume(result.id, budget=Budget(steps=9))).output == "answer"
    assert agent.model.calls == 5


async def test_an_agent_with_no_budget_is_bounded(make_app):
    agent = looker(turns=30)
    app = make_app(agent)
    result = await app.run(agent, "go")
    assert (result.status, result.usage.steps) == ("gave_up", 25)
    assert (await app.resume(result.id, budget=Budget(steps=40))).output == "answer"


@pytest.mark.parametrize("budget", [Budget(tokens=900), Budget(usd=0.004)])
async def test_parallel_calls_stay_within_tokens_and_money(make_app, budget):
    agent = looker(price=(3, 15), latency=0.001)

    @flow
    async def main(run):
        await run.parallel([lambda r: r.call(agent, "go")] * 5)

    result = await make_app(main).run(main, budget=budget)
    [(name, limit)] = budget.limits().items()
    assert (result.status, name in result.reason) == ("gave_up", True)
    assert limit / 2 < getattr(result.usage, name) <= limit


class Unpriced(Model):
    async def generate(self, prompt, on_text=None):
        return Reply("hello")


async def test_an_unknown_price_or_usage_is_never_free(make_app):
    agent = Agent("a", model=Unpriced())
    app = make_app(agent)
    assert "needs the price" in (await app.run(agent, "go", budget=Budget(usd=1))).reason
    usage = (await app.run(agent, "go")).usage
    assert usage.tokens > 0
    assert usage.estimated
    assert usage.unpriced


@pytest.mark.parametrize("bad", [{"steps": -1}, {"usd": float("nan")}, {"tokens": "5"}, {"seconds": True}])
def test_a_senseless_budget_is_refused(bad):
    with pytest.raises(UsageError, match=next(iter(bad))):
        Budget(**bad)


async def test_seconds_stop_a_hung_child_and_replay_the_same(make_app):
    @flow(budget=Budget(seconds=0.05))
    async def hang(run):
        await run.step("hang", asyncio.sleep, 3600)

    @flow
    async def main(run):
        with pytest.raises(GaveUp) as caught:
            await run.call(hang)
        await run.review("Go on?", {})
        return caught.value.code

    app = make_app(main)
    assert (await finish(app, await app.run(main))).output == "seconds"
    assert (await app.run(hang)).status == "gave_up"


async def test_seconds_leave_out_waits_but_count_across_restarts(make_app, clock):
    def spend(seconds):
        clock.now += seconds

    @flow(budget=Budget(seconds=100))
    async def main(run, more: int):
        await run.step("work", spend, 70)
        await run.sleep(10**6)
        await run.step("work", spend, more)
        await run.sleep(10**6)
        await run.step("last", asyncio.sleep, 0.05)

    app = make_app(main, clock=clock)
    ids = [(await app.run(main, more)).id for more in (0, 40)]
    for _ in range(2):
        for id in ids:
            clock.now += 10**6 + 1
            await app.resume(id)
    results = [await app.result(id) for id in ids]
    assert [(result.status, result.usage.seconds) for result in results] == [("done", 70), ("gave_up", 110)]


def chores(folder):
    @flow
    async def nap(run):
        await run.sleep(0.01)

    @flow
    async def fragile(run):
        await run.step("die", lambda: first_time(folder, "died") and die())

    @flow
    async def careful(run):
        await run.review("Go on?", {})

    return App([nap, fragile, careful], store=store_in(folder), lease=3600)


async def start_chores(folder):
    app = chores(folder)
    for name in ("nap", "careful", "fragile"):
        await app.run(name)


async def test_a_worker_picks_up_abandoned_woken_and_due_runs(tmp_path):
    await Child(start_chores, tmp_path).killed()
    async with chores(tmp_path) as app, App(store=store_in(tmp_path)) as desk:
        worker = asyncio.create_task(app.work())
        await desk.approve((await desk.approvals())[0].id, by="lead")

        async def all_done():
            return [run.status for run in await desk.runs()] == ["done"] * 3

        await until(all_done)
        worker.cancel()
        await asyncio.wait([worker])


async def test_no_wake_up_is_lost_while_a_run_parks(make_app):
    desk = make_app()

    @flow
    async def main(run):
        try:
            return await run.ask("?")
        except asyncio.CancelledError:  # the run is closed, and its parking is not yet committed
            [request] = await until(desk.approvals)
            await desk.answer(request.id, "just in time", by="lead")
            raise

    assert (await make_app(main).run(main)).output == "just in time"


async def test_a_waiting_run_holds_no_memory(make_app):
    @flow
    async def main(run):
        await run.parallel([lambda r: r.ask("?"), lambda r: r.sleep(3600)])

    app = make_app(main)
    ids = {result.id for result in await asyncio.gather(*(app.run(main) for _ in range(20)))}
    await asyncio.sleep(0.01)
    gc.collect()
    assert not [o for o in gc.get_objects() if type(o) is Execution and o.row.id in ids]


async def test_a_live_owner_keeps_its_lease(make_app):
    calls = []

    async def slow():
        calls.append(1)
        await asyncio.sleep(2.5)

    @flow
    async def main(run):
        await run.step("slow", slow)

    id = await make_app(main, lease=2).start(main)
    assert ((await make_app(main).resume(id)).status, calls) == ("done", [1])


@pytest.mark.parametrize("read", ["signalled", "events"])
async def test_a_slow_read_does_not_keep_a_lease_from_being_renewed(make_app, monkeypatch, read):
    reading, renewed = asyncio.Event(), asyncio.Event()

    @flow
    async def main(run):
        await run.review("Go on?", {})
        await renewed.wait()

    app = make_app(main, lease=0.2)
    store, waiting = app.runtime.store, await app.run(main)
    await app.approve((await app.approvals())[0].id, by="finance")
    fast, renew = getattr(store, read), store.renew

    async def slow(*given):
        reading.set()
        await renewed.wait()
        return await fast(*given)

    async def watched(runs, lease):
        held = await renew(runs, lease)
        if held and reading.is_set():
            renewed.set()
        return held

    monkeypatch.setattr(store, read, slow)
    monkeypatch.setattr(store, "renew", watched)
    assert (await asyncio.wait_for(app.resume(waiting.id), 60)).status == "done"


async def test_a_replaced_owner_writes_nothing_and_starts_nothing(make_app):
    paid, go = [], asyncio.Event()

    @tool.write(gates=[allow_all])
    async def pay() -> None:
        paid.append(1)

    def build(wait):
        @flow(name="main")
        async def main(run):
            await wait()
            await run.call(pay)

        return main

    first = make_app(build(go.wait))
    loser = asyncio.create_task(first.run("main", id="r"))
    await until(first.runs)
    winner = await make_app(build(lambda: asyncio.sleep(0)), clock=lambda: time.time() + 3600).resume("r")
    events = await events_of(first, "r")
    go.set()
    assert (await loser, paid) == (winner, [1])
    assert await events_of(first, "r") == events


async def test_cancel_reaches_another_owner_and_stops_every_branch(make_app):
    running = set()

    async def hang(n):
        running.add(n)
        try:
            await asyncio.sleep(3600)
        finally:
            running.remove(n)

    @flow
    async def main(run):
        await run.parallel([lambda r, n=n: r.step("hang", hang, n) for n in range(3)])

    id = await make_app(main).start(main)
    await until(lambda: len(running) == 3)
    assert ((await make_app().cancel(id)).status, running) == ("cancelled", set())


async def test_closing_a_stream_keeps_progress_and_usage(make_app):
    agent = looker(turns=3, latency=0.05)
    app = make_app(agent)
    async with contextlib.aclosing(app.stream(agent, "go", id="r")) as events:
        async for event in events:
            if event.type == "read.done":
                break
    stopped = await app.result("r")
    assert (stopped.status, stopped.report.done[0]) == ("running", "look(i=0)")
    assert stopped.usage.tokens > 0
    rest = [event async for event in app.stream(agent, "go", id="r")]
    assert [event.seq for event in rest if event.seq] == [event.seq for event in await events_of(app, "r")]
    assert (rest[-1].type, rest[-1].data["usage"]["steps"]) == ("run.done", 4)


def interruptible(folder, seconds):
    @tool.write(gates=[allow_all])
    async def pay() -> None:
        Ledger(folder).add("paid")
        await asyncio.sleep(0.3)

    @flow
    async def main(run):
        await run.parallel([lambda r: r.call(pay), lambda r: r.step("slow", time.sleep, seconds)])

    return App([main], store=store_in(folder))


async def run_until_interrupted(folder, background):
    asyncio.get_running_loop().add_signal_handler(signal.SIGINT, asyncio.current_task().cancel)
    app = interruptible(folder, 3600)
    with contextlib.suppress(asyncio.CancelledError):
        await (app.start if background else app.run)("main", id="r")
        await asyncio.sleep(3600)


@pytest.mark.parametrize("background", [False, True])
async def test_ctrl_c_leaves_a_run_that_resumes(tmp_path, background):
    child = Child(run_until_interrupted, tmp_path, background)
    await until(lambda: Ledger(tmp_path).lines)
    child.send(signal.SIGINT)
    await child.result()
    async with interruptible(tmp_path, 0) as app:
        result = await app.resume("r")
        # When the whole loop is torn down, the write is cut short too.
        assert [r.kind for r in await app.approvals()] == ([] if result.status == "done" else ["in_doubt"])
    assert result.status == "done" or background
    assert Ledger(tmp_path).lines == ["paid"]


async def test_sync_tools_run_beside_each_other_and_off_the_loop(make_app):
    barrier = threading.Barrier(40, timeout=60)

    @tool.read
    def meet() -> bool:
        barrier.wait()
        return threading.current_thread() is not threading.main_thread()

    @flow
    async def main(run):
        return await run.parallel([lambda r: r.call(meet)] * 40)

    assert (await make_app(main).run(main)).output == [True] * 40


async def test_a_branch_that_ended_in_time_is_not_cut_on_replay(make_app):
    async def fast(run):
        await asyncio.sleep(0.01)
        return "fast"

    @flow
    async def main(run):
        async with run.branches(timeout=1) as group:
            group.spawn({"fast": fast, "slow": lambda r: asyncio.sleep(3600)})
            values = [outcome.value for outcome in await group.join()]
            await run.review("Go on?", values)
        return values

    app = make_app(main)
    assert (await finish(app, await app.run(main))).output == ["fast", None]


async def test_calls_that_time_out_still_spend_steps(make_app):
    model = ScriptedModel(["never"], latency=3600)

    @flow
    async def main(run):
        for _ in range(5):
            with contextlib.suppress(GaveUp):
                await run.parallel([lambda r: r.call(model, "go")], timeout=0.2)

    result = await make_app(main).run(main, budget=Budget(steps=2))
    assert result.usage.steps == model.calls == 2


@pytest.mark.sqlite_only
def test_a_scratch_store_goes_with_its_app_and_warns_of_nothing():
    app = App([], store="sqlite://")
    folder = app.runtime.location.path.parent
    assert folder.is_dir()
    del app
    gc.collect()
    assert not folder.exists()


async def test_a_resume_is_carried_out_though_another_caller_attaches_at_that_moment(make_app):
    agent = Agent("a", model=ScriptedModel([use("missing"), "answer"]), budget=Budget(steps=1))
    app = make_app(agent)
    assert (await app.run(agent, "go", id="r")).status == "gave_up"
    _, resumed = await asyncio.gather(app.run(agent, "go", id="r"), app.resume("r", budget=Budget(steps=5)))
    assert resumed.output == "answer"


async def test_a_read_does_not_stand_in_for_a_write_of_the_same_name(make_app):
    look = tool.read(name="order")(lambda id: "open")
    place, other = (tool.write(name="order")(function) for function in (lambda item: item, lambda item: None))
    with pytest.raises(UsageError, match="two write tools"):
        make_app(look, place, other)

    @flow
    async def buy(run):
        return await run.call(place, item="tea")

    app = make_app(look, buy)
    waiting = await app.run(buy)
    [request] = await app.approvals()
    await app.approve(request.id, by="finance", args={"item": "coffee"})
    assert (await app.resume(waiting.id)).output == "coffee"


@pytest.mark.parametrize(
    "options", [{"tenant": "acme", "all_tenants": True}, {"limit": "5"}, {"limit": -1}, {"status": "wating"}]
)
async def test_a_listing_refuses_what_it_could_only_misread(options):
    async with App([], store="sqlite://") as app:
        for listing in [app.runs] if "status" in options else [app.runs, app.approvals]:
            with pytest.raises(UsageError, match=next(iter(options))):
                await listing(**options)


async def test_every_duration_may_be_a_timedelta():
    tries = []

    async def flaky(run):
        tries.append(1)
        if len(tries) == 1:
            raise ValueError("not yet")

    @flow
    async def main(run):
        await run.scope("flaky", flaky, budget=Budget(seconds=timedelta(hours=1)), retries=1, backoff=timedelta(0))

    async with App([main], store="sqlite://") as app:
        assert ((await app.run(main)).status, len(tries)) == ("done", 2)


@pytest.mark.parametrize("how", ["run", "start"])
async def test_the_second_caller_of_an_id_stores_the_run_if_the_first_could_not(make_app, monkeypatch, how):
    @flow
    async def main(run):
        return "done"

    app = make_app(main)
    create, faults = app.runtime.store.create, [StoreError("the disk is full")]

    async def failing_once(*given):
        if faults:
            await asyncio.sleep(0.05)
            raise faults.pop()
        return await create(*given)

    monkeypatch.setattr(app.runtime.store, "create", failing_once)
    both = [getattr(app, how)(main, id="r", tenant="acme") for _ in range(2)]
    errors = [type(each) for each in await asyncio.gather(*both, return_exceptions=True) if isinstance(each, Exception)]
    assert (errors, (await app.resume("r", tenant="acme")).output) == ([StoreError], "done")


async def test_faults_of_the_store_are_not_counted_as_deaths(make_app):
    faults = [StoreError("the disk is full")] * 8

    async def work():
        if faults:
            scope_of(current).execution.journal.abandon(faults.pop())

    @flow
    async def main(run):
        nonlocal current
        current = run
        await run.step("work", work)

    current, app = None, make_app(main)
    for _ in range(8):
        with pytest.raises(StoreError):
            await app.run(main, id="r")
    assert (await app.resume("r")).status == "done"
