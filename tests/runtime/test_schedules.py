import asyncio
import subprocess
import sys
import time
import uuid

import pytest

from corridor import App, Run, Schedule, Temporal, UsageError, flow, records
from tests.support import Child, Ledger, events_of, kill_everywhere, store_in, until

START = 1_800_000_000.0  # 2027-01-15T08:00:00Z, as the `clock` fixture
HOUR = 3600


@flow
async def report(run: Run, pages: int) -> int:
    return pages * 2


@flow
async def asks(run: Run, pages: int) -> str:
    return await run.ask("Send it?", returns=str)


@flow
async def fails(run: Run, pages: int) -> None:
    raise ValueError("no paper")


def hourly(of=report, **options):
    return Schedule("hourly", of, 3, **{"cron": "0 * * * *"} | options)


def run_at(hour):
    return f"hourly@2027-01-15T{hour:02}:00:00Z"


async def worked(app):
    """The ids of all runs, oldest first, after a worker has done what is due."""
    await app.work(until_idle=True)
    return [run.id for run in reversed(await app.runs(all_tenants=True))]


async def test_each_tick_gets_one_run_with_the_schedules_input_tenant_and_context(app_on, clock):
    app = app_on(schedules=[hourly(tenant="acme", context={"user": "u1"})], clock=clock, multi_tenant=True)
    assert await worked(app) == []
    clock.now += HOUR - 0.001
    assert await worked(app) == []
    clock.now = START + HOUR
    assert await worked(app) == await worked(app) == [run_at(9)]
    assert (await app.result(run_at(9), tenant="acme")).output == 6
    started = await anext(events := app.events(run_at(9), tenant="acme"))
    await events.aclose()
    assert (started.data["by"], started.data["context"]) == ("schedule hourly", {"user": "u1"})
    [info] = await app.schedules()
    assert (info.last, info.last_run, info.last_status) == (START + HOUR, run_at(9), "done")
    assert (info.due, info.held, info.next) == (None, False, START + 2 * HOUR)
    assert await app.schedules(tenant="other") == []


async def test_after_downtime_only_the_latest_missed_tick_runs(app_on, clock):
    assert await worked(app_on(schedules=[hourly()], clock=clock)) == []
    clock.now += 5.5 * HOUR
    restarted = app_on(schedules=[hourly()], clock=clock)
    [info] = await restarted.schedules()
    assert (info.last, info.due, info.held) == (None, START + 5 * HOUR, False)
    assert await worked(restarted) == [run_at(13)]


async def test_a_tick_is_held_while_the_last_run_is_open_and_then_the_latest_runs(app_on, clock, caplog):
    app = app_on(schedules=[hourly(asks)], clock=clock)
    for _ in range(3):
        clock.now += HOUR
        assert await worked(app) == [run_at(9)]
    [info] = await app.schedules()
    assert (info.last_status, info.due, info.held) == ("waiting", START + 3 * HOUR, True)
    assert f"holds its tick of 2027-01-15T11:00:00Z until run {run_at(9)} ends" in caplog.text
    await app.answer((await app.approvals())[0].id, "yes", by="ana")
    assert await worked(app) == [run_at(9), run_at(11)]
    assert [run.status for run in await app.runs()] == ["waiting", "done"]


async def test_a_failed_run_is_not_retried_and_holds_nothing(make_app, clock):
    app = make_app(schedules=[hourly(fails)], clock=clock)
    clock.now += HOUR
    assert await worked(app) == await worked(app) == [run_at(9)]
    clock.now += HOUR
    assert await worked(app) == [run_at(9), run_at(10)]


async def test_pruning_erasing_and_a_clock_that_goes_back_rerun_nothing(app_on, clock):
    app = app_on(schedules=[hourly()], clock=clock)
    clock.now += HOUR
    await worked(app)
    clock.now += 60
    assert (await records.prune(app, 1, by="ana")).runs == await worked(app) == [run_at(9)]
    await records.erase(app, tenant="default", whole_tenant=True, by="ana")
    clock.now = START + 60
    behind = app_on(schedules=[hourly()], clock=clock)
    clock.now += HOUR
    assert await worked(behind) == [run_at(9)]
    clock.now += HOUR
    assert await worked(behind) == [run_at(9), run_at(10)]


async def test_a_changed_cron_starts_from_the_change_and_shares_ticks_with_old_workers(app_on, clock):
    old = app_on(schedules=[hourly()], clock=clock)
    clock.now += HOUR
    await worked(old)
    clock.now += 0.75 * HOUR
    new = app_on(schedules=[hourly(cron="0,30 * * * *")], clock=clock)
    assert await worked(new) == [run_at(9)]
    clock.now += 0.25 * HOUR
    assert await worked(old) == await worked(new) == [run_at(9), run_at(10)]
    clock.now += 0.5 * HOUR
    assert (await worked(new))[2:] == ["hourly@2027-01-15T10:30:00Z"]


async def test_a_callers_run_does_not_pass_for_a_tick(make_app, clock):
    app = make_app(schedules=[hourly()], clock=clock)
    await app.run(report, 100, id=run_at(9))
    clock.now += HOUR
    _, ticked = await worked(app)
    assert (await app.result(ticked)).output == 6


async def test_tenants_may_share_a_name_and_a_flow_may_be_named(make_app, clock):
    app = make_app(report, schedules=[hourly("report", tenant="a"), hourly(tenant="b")], clock=clock)
    clock.now += HOUR
    await app.work(until_idle=True)
    assert sorted(run.tenant for run in await app.runs(all_tenants=True)) == ["a", "b"]


async def test_a_schedule_that_lacks_its_tenant_fails_alone(make_app, clock):
    app = make_app(schedules=[hourly(tenant="acme"), Schedule("stray", report, 1, cron="@hourly")], clock=clock)
    clock.now += HOUR
    with pytest.raises(UsageError, match=r"schedule 'stray'.*pass tenant="):
        await app.work(until_idle=True)
    assert [(run.tenant, run.status) for run in await app.runs(all_tenants=True)] == [("acme", "done")]


async def test_a_running_worker_follows_the_clock_until_it_drains(app_on, clock):
    app = app_on(schedules=[hourly(asks)], clock=clock)
    working = asyncio.create_task(app.work())
    clock.now += HOUR
    [request] = await until(app.approvals)
    clock.now += HOUR
    await app.answer(request.id, "yes", by="ana")
    assert (await until(app.approvals))[0].run_id == run_at(10)
    await app.cancel(run_at(10))
    await app.runtime.dispatcher.drain(10)
    clock.now += HOUR
    assert await worked(app) == [run_at(9), run_at(10)]
    await app.aclose()
    await working


@pytest.mark.sqlite_only
async def test_a_tick_that_a_restored_store_may_have_run_is_left_out(tmp_path, caplog):
    now = time.time() - 2.5 * 86400

    def opened():
        return App(store=tmp_path / "live.db", schedules=[hourly(cron="@daily")], clock=lambda: now)

    async with opened() as app:
        await worked(app)
        await records.backup(app, tmp_path / "backup.db")
        now = time.time()
        assert len(await worked(app)) == 1
        await records.restore(app, tmp_path / "backup.db")
    now = time.time()
    async with opened() as app:
        assert await worked(app) == []
        assert "may have run before the store was restored" in caplog.text
        now += 86400
        assert len(await worked(app)) == 1


@pytest.mark.parametrize(
    ("declare", "message"),
    [
        (lambda: hourly(cron="61 * * * *"), "'hourly'.*bad minute"),
        (lambda: hourly(cron="nightly"), "wrong number of fields"),
        (lambda: hourly(cron="0 0 30 2 *"), "bad day-of-month"),
        (lambda: hourly(cron="0 0 */31 * MON#5"), "never comes"),
        (lambda: hourly(cron=5), "not text"),
        (lambda: hourly(zone="Mars/Olympus"), "not a time zone"),
        (lambda: hourly(zone="Europe"), "not a time zone"),
        (lambda: hourly(zone=""), "not a time zone"),
        (lambda: hourly(zone=None), "not a time zone"),
        (lambda: hourly(print), "needs a flow"),
        (lambda: Schedule("", report, cron="@daily"), "schedule's name"),
        (lambda: App(schedules=hourly()), "takes a list"),
        (lambda: App(schedules=[hourly("absent")]), "'hourly'.*not in this app"),
        (lambda: App(schedules=[hourly(), hourly(asks)]), "two schedules are named 'hourly'"),
        (lambda: App(schedules=[Schedule("s", report, "many", cron="@daily")]), "'s'.*the input of 'report'"),
        (lambda: App(schedules=[hourly(context=5)]), "'hourly'.*context"),
        (lambda: App(schedules=[hourly(tenant="")]), "'hourly'.*tenant"),
        (lambda: App(schedules=[hourly()], multi_tenant=True), "'hourly'.*pass tenant="),
    ],
)
def test_a_bad_schedule_is_refused_when_declared(declare, message):
    with pytest.raises(UsageError, match=message):
        declare()


@pytest.mark.slow
def test_an_app_without_schedules_loads_and_stores_nothing_for_them(tmp_path):
    script = """if True:
        import asyncio, sys, corridor
        async def main():
            async with corridor.App() as app:
                await app.work(until_idle=True)
                assert not [name for name in sys.modules if "cron" in name or "schedul" in name]
                assert await app.schedules() == []
                assert not await app.runtime.store.sql.read("SELECT 1 FROM sqlite_master WHERE name = 'schedules'")
        asyncio.run(main())"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


async def race(url, folder, rounds, workers):
    now, arrivals = START, Ledger(folder)
    async with App(store=url, schedules=[hourly()], clock=lambda: now) as app:
        for round in range(1, rounds + 1):
            arrivals.add(round)
            await until(lambda round=round: arrivals.lines.count(str(round)) == workers)
            now += HOUR
            await app.work(until_idle=True)


@pytest.mark.slow
async def test_racing_processes_make_one_run_for_each_tick(store_url, tmp_path):
    children = [Child(race, store_url, tmp_path, 10, 4) for _ in range(4)]
    for child in children:
        await child.result()
    async with App(store=store_url) as app:
        runs = reversed(await app.runs())
        assert [(run.id, run.status) for run in runs] == [(run_at(hour), "done") for hour in range(9, 19)]


async def tick_once(folder):
    now = START
    async with App(store=store_in(folder), schedules=[hourly()], clock=lambda: now) as app:
        now += HOUR
        return await worked(app)


@pytest.mark.slow
async def test_a_kill_at_any_commit_neither_loses_nor_repeats_a_tick(tmp_path):
    kills = 0
    async for folder in kill_everywhere(tick_once, tmp_path):
        kills += 1
        assert await tick_once(folder) == [run_at(9)]
        async with App(store=store_in(folder)) as app:
            assert len(await events_of(app, run_at(9), "run.done")) == 1
    assert kills >= 8


@pytest.mark.slow
async def test_temporals_workers_make_and_run_each_tick_once(postgres_url, temporal):
    queue, ahead = uuid.uuid4().hex, 0
    settings = Temporal(temporal.address, task_queue=queue, routes={"report": queue})

    def opened():
        return App(store=postgres_url, schedules=[hourly()], temporal=settings, clock=lambda: START + ahead)

    async with opened() as one, opened() as other:
        for count in (1, 2):
            ahead += HOUR
            await asyncio.gather(one.work(until_idle=True), other.work(until_idle=True))
            assert [run.status for run in await one.runs()] == ["done"] * count
        [resumed] = await events_of(one, (await one.schedules())[0].last_run, "run.resumed")
        assert resumed.data["owner"].endswith(":temporal")


def named(name, of=report, pages=3, **options):
    return Schedule(name, of, pages, **{"cron": "0 * * * *"} | options)


@pytest.mark.parametrize("change", [{"cron": "45 * * * *"}, {"zone": "Asia/Kathmandu"}])
async def test_a_tick_that_was_due_under_the_old_cron_still_runs(app_on, clock, change):
    await worked(app_on(schedules=[hourly()], clock=clock))
    clock.now += 2.1 * HOUR
    new = app_on(schedules=[hourly(**change)], clock=clock)
    assert (await new.schedules())[0].due == START + 2 * HOUR
    assert await worked(new) == await worked(new) == [run_at(10)]
    assert await worked(app_on(schedules=[hourly()], clock=clock)) == [run_at(10)]


async def test_a_held_tick_outlasts_a_change_of_cron_and_a_restart(app_on, clock):
    old = app_on(schedules=[hourly(asks)], clock=clock)
    clock.now += HOUR
    await worked(old)
    clock.now += 1.1 * HOUR
    for _ in range(2):
        new = app_on(schedules=[hourly(asks, cron="@daily")], clock=clock)
        assert await worked(new) == [run_at(9)]
    [info] = await new.schedules()
    assert (info.cron, info.due, info.held) == ("@daily", START + 2 * HOUR, True)
    await new.cancel(run_at(9))
    assert await worked(new) == [run_at(9), run_at(10)]
    await new.cancel(run_at(10))
    clock.now += 2 * HOUR
    assert await worked(new) == [run_at(9), run_at(10)]


async def test_a_later_tick_of_the_new_cron_stands_for_one_missed_under_the_old(app_on, clock):
    await worked(app_on(schedules=[hourly()], clock=clock))
    clock.now += 1.1 * HOUR
    new = app_on(schedules=[hourly(cron="30 * * * *")], clock=clock)
    clock.now += 0.5 * HOUR
    assert await worked(new) == await worked(new) == ["hourly@2027-01-15T09:30:00Z"]


async def test_a_rename_and_its_rollback_neither_lose_nor_repeat_a_tick(app_on, clock):
    await worked(app_on(schedules=[hourly()], clock=clock))
    clock.now += 1.1 * HOUR
    ran = ["renamed@2027-01-15T09:00:00Z"]
    assert await worked(app_on(schedules=[named("renamed")], clock=clock)) == ran
    back = app_on(schedules=[hourly()], clock=clock)
    [info] = await back.schedules()
    assert (info.name, info.last_run, info.due) == ("hourly", ran[0], None)
    assert await worked(back) == ran
    clock.now += HOUR
    assert await worked(back) == [*ran, run_at(10)]
    assert [info.name for info in await app_on(clock=clock).schedules()] == ["hourly", "renamed"]


async def test_workers_with_the_old_name_and_the_new_share_each_tick(app_on, clock):
    apps = [app_on(schedules=[named(name)], clock=clock) for name in ("old", "new")]
    for count in range(1, 4):
        clock.now += HOUR
        await asyncio.gather(*map(worked, apps))
        assert len(await worked(apps[0])) == count


async def test_a_run_under_the_old_name_holds_the_ticks_of_the_new(app_on, clock):
    old = app_on(schedules=[hourly(asks)], clock=clock)
    clock.now += HOUR
    await worked(old)
    new = app_on(schedules=[named("renamed", asks)], clock=clock)
    clock.now += HOUR
    assert await worked(new) == [run_at(9)]


@pytest.mark.parametrize("other", [{"pages": 4}, {"context": {"user": "u2"}}, {"cron": "0 9 * * *"}, {"of": fails}])
async def test_a_schedule_of_other_work_is_no_rename(app_on, clock, other):
    apps = [app_on(schedules=[each], clock=clock) for each in (hourly(), named("other", **other))]
    clock.now += HOUR
    await worked(apps[0])
    assert len(await worked(apps[1])) == 2


async def test_equal_schedules_in_one_app_each_run(make_app, clock):
    app = make_app(schedules=[named("one"), named("two")], clock=clock)
    clock.now += HOUR
    assert len(await worked(app)) == 2


async def test_a_schedule_with_the_input_that_another_once_had_is_new(app_on, clock):
    await worked(app_on(schedules=[hourly()], clock=clock))
    clock.now += 1.1 * HOUR
    assert await worked(app_on(schedules=[named("hourly", pages=4)], clock=clock)) == [run_at(9)]
    assert await worked(app_on(schedules=[named("hourly", pages=4), named("added")], clock=clock)) == [run_at(9)]


async def test_rolling_back_over_a_new_cron_and_a_new_name_runs_no_tick_again(app_on, clock):
    @flow
    async def bill(run) -> None: ...

    for hours, name, hour in [(0, "old", 2), (1, "old", 5), (1, "new", 5), (48, "new", 5), (1, "old", 2)]:
        clock.now += hours * 3600
        app = app_on(schedules=[Schedule(name, bill, cron=f"0 {hour} * * *")], clock=clock)
        await app.work(until_idle=True)
    assert [run.id for run in await app.runs()] == ["new@2027-01-17T05:00:00Z"]
