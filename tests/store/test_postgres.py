"""What only a database server can do to us: drop connections, restart, refuse, and keep its own time."""

import asyncio
import contextlib
import logging
import time
import traceback
from dataclasses import replace
from types import SimpleNamespace

import pytest

from benchmarks.servers import PASSWORD, query
from corridor import Agent, App, StoreError, UsageError, allow_all, ask, flow, tool
from corridor.store import Location
from corridor.store.postgres import pool, schema
from corridor.store.postgres import store as postgres_store
from corridor.store.protocol import commit
from corridor.testing import ScriptedModel
from tests.store.test_conformance import attempt, event, new_run
from tests.support import events_of, finish, until


class Wire:
    """A proxy that can cut a connection just before a commit reaches the server, or just before its answer returns."""

    def __init__(self, port):
        self.port, self.commits, self.cuts, self.tasks = port, 0, 0, set()
        self.cut_at = lambda number: None

    async def carry(self, from_client, to_client):
        self.tasks.add(asyncio.current_task())
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self.port)
        swallow = False

        async def answers():
            while (data := await from_server.read(2**16)) and not swallow:
                to_client.write(data)
            to_client.close()

        answering = asyncio.create_task(answers())
        with contextlib.suppress(ConnectionError), contextlib.closing(to_server):
            while data := await from_client.read(2**16):
                if b'[{"op":' in data or b"COMMIT\0" in data:
                    self.commits += 1
                    cut = self.cut_at(self.commits)
                    self.cuts += cut is not None
                    swallow = cut == "answer"
                    if cut == "request":
                        break
                to_server.write(data)
        await asyncio.gather(answering, return_exceptions=True)
        to_client.close()


@pytest.fixture
async def wire(postgres, postgres_url):
    wire = Wire(postgres.port)
    async with App(store=postgres_url) as app:
        await app.runs()
    async with await asyncio.start_server(wire.carry, "127.0.0.1", 0) as server:
        wire.url = postgres_url.replace(f":{postgres.port}/", f":{server.sockets[0].getsockname()[1]}/")
        yield wire
        await asyncio.gather(*wire.tasks)


def refunder(paid):
    @tool.write(gates=[lambda: ask("it is money")])  # no reconcile: any doubt would stop the run
    async def pay(cents: int) -> int:
        paid.append(cents)
        return cents

    @flow
    async def refund(run, cents: int) -> int:
        await run.step("look", lambda: "twice")
        return await run.call(pay, cents=cents)

    return refund


@pytest.mark.parametrize("lost", ["request", "answer"])
async def test_every_commit_loses_its_connection_and_happens_once(wire, lost):
    paid = []
    refund = refunder(paid)
    async with App([refund], wire.url) as app:
        expected = [e.type for e in await events_of(app, (await finish(app, await app.run(refund, 1))).id)]
        wire.commits, wire.cut_at = 0, lambda number: lost if number % 2 else None
        waiting = await app.run(refund, 2)
        [request] = await app.approvals()
        assert await app.approve(request.id, by="finance") == "accepted"
        assert (await app.resume(waiting.id)).output == 2
        assert [e.type for e in await events_of(app, waiting.id)] == expected
        assert (await app.verify(waiting.id)).ok
    assert paid == [1, 2]
    assert wire.cuts >= 6


@pytest.mark.parametrize("lost", ["request", "answer"])
async def test_a_transaction_or_a_signal_that_is_sent_again_happens_once(wire, lost):
    store = Location(wire.url).open(time.time)
    run = await new_run(store)
    await store.sql.transact(("CREATE TABLE things (n INTEGER UNIQUE)", ()))
    wire.commits, wire.cut_at = 0, lambda number: lost if number % 2 else None
    assert await store.sql.transact(("INSERT INTO things VALUES (?) RETURNING n", (7,))) == [[(7,)]]
    await store.signal(run.number, "ping", "", b"{}")
    assert (wire.cuts, len(await store.inbox(run.number))) == (2, 1)
    await store.close()


async def test_a_run_rides_out_a_crash_of_the_server_and_a_longer_outage_loses_nothing(own_postgres, monkeypatch):
    made, restarts = [], []

    async def restart():
        await asyncio.sleep(0.2)
        await asyncio.to_thread(own_postgres.start)

    @tool.write(gates=[allow_all], timeout=200, reconcile=lambda outage: outage if outage in made else None)
    async def pay(outage: str) -> str:
        made.append(outage)
        await asyncio.to_thread(own_postgres.crash)
        if outage == "short":
            restarts.append(asyncio.create_task(restart()))
        return outage

    @flow
    async def refund(run, outage: str) -> str:
        return await run.call(pay, outage=outage)

    async with App([refund], own_postgres.url()) as app:
        assert (await app.run(refund, "short")).output == "short"
        await restarts[0]
        with monkeypatch.context() as patch, pytest.raises(StoreError, match="cannot be reached"):
            patch.setattr(pool, "PATIENCE", 0.1)
            await app.run(refund, "long", id="r")
        await restart()
        assert (await app.resume("r")).output == "long"
    assert made == ["short", "long"]


async def test_no_connection_is_held_across_a_model_call(postgres_url):
    calls, everyone = [], asyncio.Event()

    class Slow(ScriptedModel):
        async def generate(self, prompt, on_text=None):
            calls.append(prompt)
            await everyone.wait()
            return await super().generate(prompt, on_text)

    agent = Agent("agent", model=Slow(["done"]))
    async with App([agent], f"{postgres_url}?pool=2") as app:
        results = asyncio.gather(*(app.run(agent, "hello") for _ in range(30)))
        await until(lambda: len(calls) == 30)
        ours = "SELECT state FROM pg_stat_activity WHERE application_name = 'corridor' AND datname = current_database()"
        states = query(postgres_url, ours)
        everyone.set()
        assert [result.output for result in await results] == ["done"] * 30
    assert 1 <= len(states) <= 2
    assert ("idle in transaction",) not in states


async def test_appends_share_a_commit_and_one_bad_append_fails_alone(postgres_url):
    store = Location(postgres_url).open(time.time)
    runs = await asyncio.gather(*(new_run(store, f"r{n}") for n in range(20)))
    await asyncio.gather(*(commit(store, run, [event(2)], []) for run in runs))
    assert query(postgres_url, "SELECT count(*), count(DISTINCT xmin::text) FROM events") == [(40, 2)]
    appends = [commit(store, run, [event(seq)], []) for run, seq in zip(runs, [3, 2, 3], strict=False)]
    assert [type(e) for e in await asyncio.gather(*appends, return_exceptions=True)] == [list, StoreError, list]
    await store.close()


@pytest.mark.parametrize("skew", [-3600, 3600])
async def test_leases_and_deadlines_do_not_depend_on_hosts_clocks_agreeing(postgres_url, monkeypatch, skew):
    def wrong():
        return time.time() + skew

    theirs, ours = Location(postgres_url).open(wrong), Location(postgres_url).open(time.time)
    with monkeypatch.context() as other_host:
        other_host.setattr(postgres_store, "time", SimpleNamespace(time=wrong))
        run = await new_run(theirs, owner="them", lease_until=wrong() + 1000)
        await theirs.renew([await theirs.claim(await new_run(theirs, "claimed"), "them", 5)], 1000)
        await commit(theirs, run, [], [replace(attempt(), deadline=wrong() + 1000)])
    moments = [*(run.lease_until for run in await ours.owned()), (await ours.write("acme", "k")).deadline]
    assert [moment - time.time() for moment in moments] == pytest.approx([1000] * 3, abs=200)
    await asyncio.gather(theirs.close(), ours.close())


async def test_run_numbers_outgrow_32_bits(postgres_url):
    refund = refunder([])
    async with App([refund], postgres_url) as app:
        await app.runs()
        query(postgres_url, f"ALTER TABLE runs ALTER number RESTART {2**40}")
        assert (await finish(app, await app.run(refund, 5, id="r"))).output == 5
        assert (await app.verify("r")).ok
    assert query(postgres_url, "SELECT * FROM outbox") == []  # it does not grow where Temporal is not used


def test_run_sync_works_twice_and_an_app_need_not_be_closed(postgres_url):
    refund = refunder([])
    app = App([refund], postgres_url)
    assert [app.run_sync(refund, 1).status, app.run_sync(refund, 2).status] == ["waiting"] * 2
    assert len(asyncio.run(app.approvals())) == 2


async def listed(url):
    async with App(store=url) as app:
        return await app.runs()


async def test_racing_processes_migrate_once_and_a_failed_migration_changes_nothing(postgres_url, monkeypatch):
    await listed(postgres_url)
    newer = [*schema.MIGRATIONS, ["CREATE TABLE extra (n int)", "INSERT INTO extra VALUES (1)"]]
    monkeypatch.setattr(schema, "MIGRATIONS", [*newer, ["not SQL"]])
    with pytest.raises(StoreError):
        await listed(postgres_url)
    monkeypatch.setattr(schema, "MIGRATIONS", newer)
    await asyncio.gather(*(listed(postgres_url) for _ in range(4)))
    assert query(postgres_url, "SELECT * FROM extra") == [(1,)]
    monkeypatch.undo()
    with pytest.raises(StoreError, match="newer version of Corridor"):
        await listed(postgres_url)


async def test_a_store_keeps_to_its_own_schema(postgres, postgres_url):
    query(postgres_url, "CREATE TABLE public.runs (theirs int)")
    refund = refunder([])
    async with App([refund], f"{postgres_url}?schema=second") as app:
        await app.run(refund, 1)
    assert [len(await listed(f"{postgres_url}{end}")) for end in ("", "?schema=second")] == [0, 1]
    with pytest.raises(StoreError, match="another program's tables"):
        await listed(f"{postgres_url}?schema=public")
    with pytest.raises(StoreError, match="UTF8"):
        await listed(postgres.new_database("ENCODING 'LATIN1' TEMPLATE template0"))


async def test_a_role_needs_only_a_schema_of_its_own(postgres_url):
    query(postgres_url, f"CREATE ROLE humble LOGIN PASSWORD '{PASSWORD}'")
    url = postgres_url.replace("corridor:", "humble:")
    with pytest.raises(StoreError, match="grant it CREATE"):
        await listed(url)
    query(postgres_url, "CREATE SCHEMA corridor AUTHORIZATION humble")
    assert await listed(url) == []


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://corridor:hunter2@127.0.0.1:{port}/postgres",
        "postgres://127.0.0.1:{port}/postgres?user=corridor&password=hunter2",
        "postgresql+psycopg://corridor:hunter2@127.0.0.1:{closed}/postgres",
        "postgresql://corridor:x@hunter2@127.0.0.1:{port}/postgres",
        "postgresql://corridor:1/hunter2@127.0.0.1:{port}/postgres",
        "postgresql://corridor:1?hunter2@127.0.0.1:{port}/postgres",
        "postgresql://corridor:hunter2%zz@127.0.0.1:{port}/postgres",
        "postgresql://corridor:hunter2%ff@127.0.0.1:{port}/postgres",
        "postgresql://corridor:hunter2/postgres",
        "postgresql://corridor:hunter2@[::1/postgres",
        "postgresql://corridor:hunter2@127.0.0.1:{port}/postgres?nonsense=1",
        "postgresql://corridor:hunter2@127.0.0.1:{port}/postgres?schema=a%22b",
        "postgresql://corridor:hunter2@127.0.0.1:{port}/postgres?pool=0",
        "postgresql:/corridor:hunter2@127.0.0.1/postgres",
        "host=127.0.0.1 password=hunter2",
        "postgresql://corridor@127.0.0.1:{port}/postgres&password=hunter2",
        "postgresql//corridor:hunter2@127.0.0.1:{port}/postgres",
    ],
)
async def test_a_bad_url_gets_one_error_that_keeps_its_password(postgres, closed_port, caplog, url):
    caplog.set_level(logging.DEBUG)
    with pytest.raises((UsageError, StoreError)) as caught:
        await listed(url.format(port=postgres.port, closed=closed_port))
    assert "hunter2" not in "".join(traceback.format_exception(caught.value)) + caplog.text
    assert "URL" in str(caught.value)
