"""`corridor migrate`."""

import asyncio
import json
import re
import struct
import time
from pathlib import Path

import pytest

import corridor
from benchmarks.servers import PASSWORD, query
from corridor import App, StoreError, UsageError
from corridor.cli import main
from corridor.cli.migrate import feature_tables
from corridor.memory.tables import MEMORY
from corridor.records import transfer
from corridor.server.tables import server_sql, webhooks
from corridor.store import Location
from corridor.store.tables import FeatureSql
from tests.scale.desk import FLOWS, held, naps, refund
from tests.store.test_values import Awkward, echo
from tests.support import Ledger, finish, sql, store_in, until


@pytest.fixture
def migrate(tmp_path, postgres_url, capsys):
    """Returns the exit code, and the JSON that was printed."""

    def run(*more):
        with pytest.raises(SystemExit) as exit:
            main(["migrate", "--store", store_in(tmp_path), "--to", postgres_url, "--json", *more])
        printed = capsys.readouterr()
        assert PASSWORD not in printed.out + printed.err
        return exit.value.code, json.loads(printed.out)

    return lambda *more: asyncio.to_thread(run, *more)


@pytest.fixture
async def old(tmp_path, clock):
    async with App([*FLOWS, echo], store_in(tmp_path), clock=clock) as app:
        await webhooks.subscribe(server_sql(app.runtime.store), {"hook": None}, clock(), 60)
        for id, cents in [("paid", 5), ("waiting", 9000), ("decided", 9001)]:
            await app.run(refund, cents, id=id, context={"folder": str(tmp_path)})
        await app.approve((await app.approvals())[1].id, by="finance")
        await app.run(naps, [3600], id="asleep")
        await app.run(echo, Awkward(), id="awkward", tenant="acme")
        yield app


async def test_a_store_moves_whole_and_its_runs_go_on_only_in_the_new_one(old, migrate, tmp_path, postgres_url, clock):
    file = tmp_path / "corridor.db"
    sql(file, "UPDATE sqlite_sequence SET seq = 50 WHERE name = 'runs'")
    head, requests = (await old.verify("paid")).head, await old.approvals(all_tenants=True)
    code, printed = await migrate()
    assert code == 0
    assert {"runs", "events", "inbox", "requests", "writes", "deliveries", "memory_facts"} <= set(printed["rows"])
    for table, count in printed["rows"].items():
        counted = f"SELECT count(*) FROM {table}"
        assert query(postgres_url, counted) == sql(file, counted) == [(count,)]
    assert query(postgres_url, "SELECT count(*) FROM outbox WHERE raised > sent") == [(4,)]  # for Temporal to adopt
    assert query(postgres_url, "SELECT 1 FROM pg_trigger WHERE tgenabled = 'D'") == []

    with pytest.raises(StoreError, match="was moved to postgresql://corridor@"):
        await old.resume("decided")
    assert (await old.result("paid")).output == 5

    async with App([*FLOWS, echo], postgres_url, clock=clock) as new:
        assert await new.approvals(all_tenants=True) == requests
        assert (await new.verify("paid", head=head)).ok
        clock.now += 3600
        await new.work(until_idle=True)
        assert [(await new.result(id)).output for id in ("decided", "asleep")] == [9001, 1]
        assert (await finish(new, await new.result("waiting"))).output == 9000
        await new.answer(requests[-1].id, Awkward().text, by="me", tenant="acme")
        assert (await new.resume("awkward", tenant="acme")).output == Awkward()
        again = await new.run(refund, 5, id="paid", context={"folder": str(tmp_path)})
        await new.run(naps, [])
        assert (again.output, (await new.runs())[0].number > 50) == (5, True)
    assert Ledger(tmp_path).lines == ["paid 5", "decided 9001", "waiting 9000"]


async def test_a_target_that_holds_data_is_refused_and_the_source_stays_in_use(old, migrate, postgres_url):
    assert (await migrate("--rehearse"))[1]["retired"] is False
    code, printed = await migrate()
    assert (code, "holds data already" in printed["error"]["message"]) == (2, True)
    assert query(postgres_url, "SELECT count(*) FROM runs") == [(5,)]
    assert (await old.resume("decided")).output == 9001


async def test_a_table_that_has_no_place_stops_the_whole_move(old, migrate, tmp_path, postgres_url):
    sql(tmp_path / "corridor.db", 'CREATE TABLE "my ""notes" AS SELECT \'hello\' AS note')
    assert 'my "notes.note' in (await migrate())[1]["error"]["message"]
    assert query(postgres_url, "SELECT count(*) FROM runs") == [(0,)]
    query(postgres_url, 'CREATE TABLE "my ""notes" (note text)')
    assert (await migrate())[1]["rows"]['my "notes'] == 1


async def test_a_move_that_was_interrupted_can_be_run_again(old, migrate, tmp_path, postgres_url, monkeypatch):
    async def interrupt(to):
        raise asyncio.CancelledError

    await FeatureSql(old.runtime.store.sql, *feature_tables()).prepare()
    with monkeypatch.context() as patch, pytest.raises(asyncio.CancelledError):
        patch.setattr(transfer, "_convert_vectors", interrupt)
        await transfer.transfer(
            tmp_path / "corridor.db", Location(postgres_url).address, feature_tables(), retire=True, progress=print
        )
    assert (await migrate())[1]["rows"]["runs"] == 5


async def test_a_live_worker_stops_the_move(migrate, tmp_path):
    async with App(FLOWS, store_in(tmp_path), lease=600) as app:
        await app.start(held, context={"folder": str(tmp_path)})
        await until(lambda: Ledger(tmp_path).lines)
        assert "stop this store's workers" in (await migrate())[1]["error"]["message"]


async def test_remembered_facts_are_found_by_word_and_by_vector_afterwards(
    old, migrate, tmp_path, postgres_url, pgvector
):
    await FeatureSql(old.runtime.store.sql, MEMORY).prepare()
    fact = "1, 's', 't', 'e', 'm', 'id', '', 'fact', x'61', '', 1, 'paid', 0, ?, 'prefers invoices', 'model'"
    sql(tmp_path / "corridor.db", f"INSERT INTO memory_facts VALUES ({fact})", time.time())
    sql(
        tmp_path / "corridor.db",
        "INSERT INTO memory_vectors VALUES (1, 1, 's', 'model', ?)",
        struct.pack("<2f", 1, 0.5),
    )
    assert (await migrate())[0] == 0
    assert query(postgres_url, "SELECT number FROM memory_facts WHERE search @@ to_tsquery('invoic')") == [(1,)]
    assert query(postgres_url, "SELECT embedding::text FROM memory_vectors") == [("[1,0.5]",)]


async def test_a_store_in_which_no_feature_has_made_tables_moves_too(migrate, tmp_path, postgres_url):
    async with App(FLOWS, store_in(tmp_path)) as app:
        await app.run(refund, 9000, id="waiting", context={"folder": str(tmp_path)})
    assert sql(tmp_path / "corridor.db", "SELECT 1 FROM sqlite_master WHERE name IN ('api_keys', 'memory_facts')") == []
    assert (await migrate())[1]["rows"]["runs"] == 1
    async with App(FLOWS, postgres_url) as new:
        assert (await finish(new, await new.result("waiting"))).output == 9000


def test_every_features_tables_are_moved():
    declared = set()
    for file in Path(corridor.__file__).parent.rglob("*.py"):
        declared.update(re.findall(r'= Tables\(\s*"(\w+)"', file.read_text(encoding="utf-8")))
    assert declared == {tables.name for tables in feature_tables()}


@pytest.mark.parametrize(("content", "message"), [(None, "there is no store"), (b"text" * 99, "damaged")])
async def test_a_source_that_is_no_store_is_named(migrate, tmp_path, content, message):
    if content:
        (tmp_path / "corridor.db").write_bytes(content)
    assert message in (await migrate())[1]["error"]["message"]


async def test_a_store_is_not_moved_to_two_places(tmp_path, postgres_url, make_app):
    await make_app().runs()
    first = Location(postgres_url).address
    await transfer.transfer(tmp_path / "corridor.db", first, feature_tables(), retire=True, progress=print)
    with pytest.raises(UsageError, match="already moved"):
        second = Location(f"{postgres_url}{'&' if '?' in postgres_url else '?'}schema=other").address
        await transfer.transfer(tmp_path / "corridor.db", second, feature_tables(), retire=True, progress=print)


def test_a_long_move_shows_its_progress(old, tmp_path, postgres_url, capsys, monkeypatch):
    monkeypatch.setattr(transfer, "_BETWEEN_REPORTS", 2)
    with pytest.raises(SystemExit):
        main(["migrate", "--store", store_in(tmp_path), "--to", postgres_url, "--json"])
    printed = capsys.readouterr()
    assert "copied 2 of 5 runs\ncopied 4 of 5 runs\n" in printed.err and json.loads(printed.out)["rows"]["runs"] == 5
