"""PostgreSQL notices any dump that is loaded again, and nothing else."""

import asyncio
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from corridor import App, StoreError, UsageError
from corridor.records import backup, restore, verify_store
from corridor.runtime.temporal.settings import Temporal
from tests.records.bank import approve_all, drop_store, flows_of, put_back, run_program

psycopg = pytest.importorskip("psycopg")
FORMAT_1 = Path(__file__).parents[1] / "release" / "format_1" / "writes" / "postgres.sql"


def execute(url, statements):
    with psycopg.connect(url, autocommit=True) as db:
        db.execute(statements)


@pytest.fixture
async def url(postgres_url, open_app):
    async with open_app(postgres_url) as app:
        await app.run("pay", ["large"], id="order")
        await approve_all(app)
    return postgres_url


async def marked(url):
    async with App([], url) as app:
        return [run.id for run in (await restore(app)).runs]


async def test_a_users_own_dump_is_noticed_once_by_processes_that_race(url, postgres, tmp_path):
    run_program("pg_dump", f"--file={tmp_path / 'own.sql'}", url)
    run_program("psql", "-v", "ON_ERROR_STOP=1", f"--file={tmp_path / 'own.sql'}", other := postgres.new_database())
    assert await asyncio.gather(*(marked(other) for _ in range(4))) == [["order"]] * 4
    async with App([], other) as app:
        assert len((await restore(app)).periods) == 1
    assert await marked(url) == []


async def test_data_that_is_loaded_into_the_same_tables_is_noticed(url, tmp_path):
    run_program("pg_dump", "--data-only", "--disable-triggers", f"--file={tmp_path / 'data.sql'}", url)
    with psycopg.connect(url) as db:
        tables = db.execute("SELECT 'corridor.' || tablename FROM pg_tables WHERE schemaname = 'corridor'").fetchall()
        db.execute(f"TRUNCATE {', '.join(name for (name,) in tables)}")
    run_program("psql", "-v", "ON_ERROR_STOP=1", f"--file={tmp_path / 'data.sql'}", url)
    assert await marked(url) == ["order"]


async def test_maintenance_is_no_restore(url):
    for statement in ("VACUUM FREEZE", "VACUUM FULL", "REINDEX SCHEMA corridor"):
        execute(url, statement)
    assert await marked(url) == []


async def test_a_dump_that_is_loaded_under_an_open_app_is_noticed(url, open_app, bank, tmp_path):
    async with open_app(url) as app:
        await backup(app, tmp_path / "copy")
        await app.resume("order")
        run_program("pg_restore", "--clean", "--single-transaction", f"--dbname={url}", tmp_path / "copy")
        assert (await app.resume("order")).status == "done"
    assert bank.paid == ["large"]


async def test_a_reader_opens_a_restored_store_and_leaves_the_marks_to_a_writer(url, tmp_path):
    async with App([], url) as app:
        await backup(app, tmp_path / "copy")
    await put_back(url, tmp_path / "copy", "by hand")
    async with App([], f"{url}?options=-c%20default_transaction_read_only%3Don") as reader:
        assert [run.id for run in await reader.runs()] == ["order"]
        assert await verify_store(reader) == []
    assert await marked(url) == ["order"]


async def test_a_load_that_has_not_finished_is_refused(url, tmp_path):
    async with App([], url) as app:
        await backup(app, tmp_path / "copy")
    drop_store(url)
    run_program("pg_restore", "--section=pre-data", "--section=data", f"--dbname={url}", tmp_path / "copy")
    with pytest.raises(StoreError, match="being loaded"):
        await marked(url)
    run_program("pg_restore", "--section=post-data", f"--dbname={url}", tmp_path / "copy")
    assert await marked(url) == ["order"]


async def test_an_archive_goes_only_into_an_empty_schema_of_its_own_name(url, postgres, tmp_path):
    async with App([], url) as app:
        await backup(app, tmp_path / "copy")
        with pytest.raises(UsageError, match="never overwritten"):
            await restore(app, tmp_path / "copy")
    with pytest.raises(UsageError, match=r"\?schema=corridor"):
        await restore(App([], f"{url}?schema=other"), tmp_path / "copy")
    execute(url, "DROP SCHEMA corridor CASCADE; CREATE SCHEMA corridor")
    for target in (url, postgres.new_database()):
        app = App([], target)
        assert [run.id for run in (await restore(app, tmp_path / "copy")).runs] == ["order"]
        await app.aclose()


async def test_an_archive_by_the_first_release_is_marked_by_restore(postgres_url, pgvector, tmp_path):
    execute(postgres_url, FORMAT_1.read_text(encoding="utf-8"))
    run_program("pg_dump", "--format=custom", f"--file={tmp_path / 'old'}", postgres_url)
    assert await marked(postgres_url) == []
    assert (await put_back(postgres_url, tmp_path / "old", "by restore")).runs


async def test_a_pause_is_carried_over_to_an_archive_by_the_first_release(postgres_url, postgres, pgvector, tmp_path):
    execute(postgres_url, FORMAT_1.read_text(encoding="utf-8"))
    run_program("pg_dump", "--format=custom", f"--file={tmp_path / 'old'}", postgres_url)
    for pauses in (0, 1):  # the replaced store has format 1 at first
        async with App([], postgres.new_database()) as app:
            restored = await restore(app, tmp_path / "old", replaces=postgres_url)
            assert restored.runs and restored.carried.is_complete
            assert (len(await app.pauses()), restored.carried.memories) == (pauses, 0)
        async with App([], postgres_url) as old:
            await old.pause("refund", by="ana")


@pytest.mark.parametrize("source", ["corridor.db", "copy.db"])
async def test_migrating_is_no_restore_but_carries_the_marks(open_app, postgres_url, tmp_path, source):
    async with open_app(tmp_path / "corridor.db") as app:
        await app.run("pay", ["large"], id="order")
        await backup(app, tmp_path / "copy.db")
    command = [sys.executable, "-m", "corridor", "migrate", "--store", tmp_path / source, "--to", postgres_url]
    subprocess.run(command, check=True, capture_output=True)
    assert await marked(postgres_url) == (["order"] if source == "copy.db" else [])
    async with App([], tmp_path / source) as retired:
        await backup(retired, tmp_path / "retired.db")
    with pytest.raises(UsageError, match="moved to PostgreSQL"):
        await put_back(str(tmp_path / "new.db"), tmp_path / "retired.db", "by restore")


async def test_temporal_carries_on_a_restored_run_whose_workflow_has_ended(postgres_url, temporal, bank, tmp_path):
    queue = uuid.uuid4().hex
    settings = Temporal(address=temporal.address, task_queue=queue, routes={"pay": queue})
    async with App(flows_of(bank), postgres_url, temporal=settings) as app:
        working = asyncio.create_task(app.work())
        await app.run("pay", ["large"], id="order")
        await backup(app, tmp_path / "copy")
        await approve_all(app)
        assert (await app.resume("order")).status == "done"
    await working
    await put_back(postgres_url, tmp_path / "copy", "by hand")
    async with App(flows_of(bank), postgres_url, temporal=settings) as app:
        working = asyncio.create_task(app.work())
        await approve_all(app)
        assert (await app.resume("order")).output == ["paid large"]
        assert (await app.run("pay", ["new"])).status == "done"
    await working
    assert bank.paid == ["large", "new"]


async def test_the_replaced_store_can_be_a_renamed_schema_of_the_same_database(url, tmp_path):
    async with App([], url) as app:
        await backup(app, tmp_path / "copy")
        await app.pause("refund", by="ana")
    execute(url, "ALTER SCHEMA corridor RENAME TO old")
    async with App([], url) as app:
        assert (await restore(app, tmp_path / "copy", replaces=f"{url}?schema=old")).carried.pauses == 1
        assert await verify_store(app) == []
