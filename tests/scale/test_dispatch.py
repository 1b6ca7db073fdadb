"""Temporal dispatch, with a real worker in the test's own process and callers that have only the store."""

import asyncio
import contextlib
from dataclasses import replace

import pytest
from temporalio.client import Client, WorkflowExecutionStatus

from benchmarks.servers import query
from corridor import Agent, App, Budget, flow
from corridor.runtime.temporal import worker, workflow
from corridor.runtime.temporal.relay import workflow_id
from corridor.store.postgres import outbox
from corridor.testing import ScriptedModel, use
from tests.scale.desk import FLOWS, held, naps, pay, refund, support, where
from tests.support import Ledger, events_of, until


@pytest.fixture
def context(tmp_path):
    return {"folder": str(tmp_path)}


@pytest.fixture
async def workflow_of(temporal, postgres_url):
    client = await Client.connect(temporal.address)

    def find(id):
        [(store, number)] = query(postgres_url, "SELECT s.id, number FROM corridor_store s, runs r WHERE r.id = %s", id)
        return client.get_workflow_handle(workflow_id(store, number))

    return find


async def ends(app, id):
    async def ended():
        return (await app.result(id)).status not in ("running", "waiting")

    await until(ended, 200)
    return await app.result(id)


async def test_waiting_runs_hold_no_slot_and_any_process_with_the_store_wakes_them(
    open_app, postgres_url, context, workflow_of
):
    caller, _ = open_app(), open_app(work=1)
    results = await asyncio.gather(*(caller.run(refund, 9000, id=f"ana-{n}", context=context) for n in range(3)))
    assert [result.status for result in results] == ["waiting"] * 3
    async with App(store=postgres_url) as plain:
        approved, rejected, _ = sorted(await plain.approvals(), key=lambda request: request.run_id)
        await plain.approve(approved.id, by="finance")
        await plain.reject(rejected.id, by="finance")
    assert (await caller.cancel("ana-2")).status == "cancelled"
    assert [(await ends(caller, id)).status for id in ("ana-0", "ana-1")] == ["done", "gave_up"]
    for result in results:
        await workflow_of(result.id).result()
    await until(lambda: query(postgres_url, "SELECT * FROM outbox") == [])

    history = await workflow_of("ana-0").fetch_history()
    seen = b"".join(event.SerializeToString() for event in history.events)
    assert [secret for secret in (b"ana-", b"finance", context["folder"].encode()) if secret in seen] == []


async def test_temporals_timers_serve_sleeps_and_expiry(open_app, context, workflow_of):
    app = open_app(work=5)
    await app.start(naps, [1.0], id="short")
    await app.start(refund, 9000, id="unanswered", context=context | {"expires": 1.0})
    assert (await app.run(naps, [1e9], id="long")).status == "waiting"
    assert (await ends(app, "short")).output == 1
    assert "expired" in (await ends(app, "unanswered")).reason

    async def has_a_timer():
        events = (await workflow_of("long").fetch_history()).events
        return any(event.HasField("timer_started_event_attributes") for event in events)

    await until(has_a_timer)


async def test_a_long_life_continues_as_new_and_a_long_step_outlasts_its_activity(
    open_app, context, workflow_of, monkeypatch, tmp_path
):
    monkeypatch.setattr(workflow, "ROUNDS", 2)
    monkeypatch.setattr(worker, "SLICE", 0.05)
    app = open_app(work=5)
    await app.start(held, id="r", context=context)
    await until(lambda: Ledger(tmp_path).lines)

    async def continued():
        [first, *_] = (await workflow_of("r").fetch_history()).events
        return first.workflow_execution_started_event_attributes.continued_execution_run_id

    await until(continued)
    (tmp_path / "go").touch()
    assert (await ends(app, "r")).status == "done"
    assert (Ledger(tmp_path).lines, len(await events_of(app, "r", "run.resumed"))) == (["holding"], 1)


async def test_resume_retries_a_failure_once_and_raises_a_budget(open_app, context):
    tries = []

    @flow
    async def flaky(run, _: None = None) -> float:
        return await run.step("divide", lambda: tries.append(1) or 1 / (len(tries) // 3), returns=float)

    tight = Agent("tight", model=ScriptedModel([use("pay", charge="c", cents=1), "done"]), tools=[pay])
    caller, _ = open_app([flaky, tight]), open_app([flaky, tight], work=5)
    assert [(await caller.run(flaky, id="f")).status, (await caller.resume("f")).status] == ["failed"] * 2
    assert len(tries) == 2
    assert (await caller.resume("f")).output == (await caller.run(flaky, id="f")).output == 1
    assert (await caller.run(tight, "pay", id="t", context=context, budget=Budget(steps=1))).status == "gave_up"
    assert (await caller.resume("t", budget=Budget(steps=2))).output == "done"


async def test_a_caller_elsewhere_streams_what_a_local_one_would(open_app, tmp_path):
    async def stream(app, folder):
        folder.mkdir()
        events = [event async for event in app.stream(support, "hello", context={"folder": str(folder)})]
        return [(event.type, event.path, event.data.get("text")) for event in events if event.type != "run.resumed"]

    open_app(work=5)
    async with App(FLOWS, ":memory:") as local:
        expected = await stream(local, tmp_path / "local")
    assert "".join(text for type, _, text in expected if type == "model.text") == "Refunded in full."
    assert await stream(open_app(), tmp_path / "remote") == expected


async def test_runs_from_before_temporal_are_adopted(open_app, postgres_url, context):
    async with App(FLOWS, postgres_url) as before:
        await before.run(refund, 9000, id="approved", context=context)
        await before.approve((await before.approvals())[0].id, by="finance")
        await before.run(naps, [1e6], id="asleep")
    app = open_app()
    await app.start(where, id="new")
    await app.work(until_idle=True)
    assert [(await app.result(id)).status for id in ("approved", "new", "asleep")] == ["done", "done", "waiting"]


async def test_a_run_whose_workflow_was_lost_gets_another(open_app, settings, workflow_of, monkeypatch):
    monkeypatch.setattr(outbox, "OVERDUE", 0.0)
    monkeypatch.setattr(worker, "SWEEP_EVERY", 0.1)
    now = [1_800_000_000.0]
    app = open_app()
    app.runtime.services.clock = lambda: now[0]
    working = asyncio.create_task(app.work())
    await app.run(naps, [1e6], id="r")
    await workflow_of("r").terminate()
    assert (await workflow_of("r").describe()).status == WorkflowExecutionStatus.TERMINATED
    now[0] += 2e6
    assert (await ends(app, "r")).output == 1
    working.cancel()
    with contextlib.suppress(asyncio.CancelledError):
        await working


async def test_a_waiting_run_follows_its_flow_to_a_new_task_queue(open_app, settings, context):
    before = settings(FLOWS)
    after = settings(FLOWS, routes={"refund": f"{before.task_queue}-payments"})
    first = open_app(work=5, temporal=before)
    await first.run(refund, 9000, id="r", context=context)
    await first.aclose()
    general = open_app(work=5, temporal=after)
    payments = open_app(work=5, temporal=replace(after, task_queue=after.routes["refund"]))
    await general.approve((await general.approvals())[0].id, by="finance")
    assert (await ends(general, "r")).output == 9000
    assert (await events_of(general, "r", "run.resumed"))[-1].data["owner"] == payments.runtime.dispatcher.site.owner
