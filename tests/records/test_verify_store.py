"""`verify` finds a damaged database or key index, and raises no false alarm."""

import asyncio
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from corridor import App, ToolError, allow_all, flow, tool
from corridor.records import erase, prune, verify_store
from tests.records.bank import is_postgres, path_of
from tests.support import sql, until

RELEASE = Path(__file__).parents[1] / "release" / "format_1"


def execute(url, statement):
    if not is_postgres(url):
        return sql(path_of(url), statement)
    with pytest.importorskip("psycopg").connect(url, options="-c search_path=corridor") as db:
        return db.execute(statement)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ("DELETE FROM writes WHERE run_id = 'a'", "is missing"),
        ("UPDATE writes SET state = 'free' WHERE run_id = 'a'", "is free, though"),
        ("UPDATE writes SET state = 'pending' WHERE run_id = 'a'", "is pending, though"),
        ("UPDATE writes SET result = '\"paid twice\"' WHERE run_id = 'a'", "another result"),
        ("UPDATE writes SET result = 'not JSON' WHERE run_id = 'a'", "another result"),
        ("UPDATE writes SET result = NULL, digest = '' WHERE run_id = 'a'", "another result"),
        ("UPDATE writes SET digest = 'other' WHERE run_id = 'a'", "other arguments"),
        ("UPDATE writes SET key = 'other' WHERE run_id = 'a'", "never used it"),
        ("UPDATE writes SET run_id = 'b'", "never used it"),
        ("UPDATE writes SET tenant = 'other' WHERE run_id = 'a'", "not in the store"),
        ("DELETE FROM runs WHERE id = 'none'", "no longer in the list of runs"),
    ],
)
async def test_damage_is_found(open_app, store_url, change, problem):
    async with open_app(store_url) as app:
        for id, invoices in {"a": ["a"], "b": ["b"], "none": []}.items():
            await app.run("pay", invoices, id=id)
        assert await verify_store(app) == []
        execute(store_url, change)
        assert problem in "\n".join(await verify_store(app))


async def test_pruning_erasing_repeating_and_forking_raise_no_alarm(open_app, store_url, clock):
    async with open_app(store_url) as app:
        await app.run("pay", ["a", "b"], id="pruned")
        clock.now += 100
        await prune(app, 50, by="ops")
        await app.run("pay", ["c"], id="erased")
        await app.run("pay", ["a", "c", "d"], id="repeats")
        await app.fork("repeats", at=[event.seq async for event in app.events("repeats")][-2])
        await erase(app, tenant="default", run="erased", by="ops")
        await app.run("pay", ["c"], id="conflicts")
        assert await verify_store(app) == []
        await erase(app, tenant="default", whole_tenant=True, cancel=True, by="ops")
        assert await verify_store(app) == []
        execute(store_url, "DELETE FROM writes")
        assert "none of its keys is taken" in (await verify_store(app))[0]


async def test_races_refusals_and_running_workers_raise_no_alarm(store_url):
    @tool.write(gates=[allow_all], key=["n"])
    async def send(n: int) -> int:
        await asyncio.sleep(0)
        if n % 7 == 0:
            raise ToolError("declined")
        return n

    @flow
    async def batch(run, first: int) -> None:
        for n in range(first, first + 60):
            try:
                await run.call(send, n=n)
            except ToolError:
                continue

    async with App([batch], store_url) as app, App([batch], store_url) as other:
        await app.runs()
        load = asyncio.gather(*(each.run(batch, n) for n in (0, 50, 100) for each in (app, other)))
        while not load.done():
            assert await verify_store(other) == []
            await asyncio.sleep(0.01)
        assert [result.status for result in await load] == ["done"] * 6
        assert await verify_store(app) == []
        execute(store_url, "DELETE FROM writes")
        assert len(await verify_store(app)) == 100


async def test_a_late_answer_that_no_journal_holds_raises_no_alarm(store_url):
    answer = asyncio.Event()

    @tool.write(gates=[allow_all], key=["n"], timeout=0.05)
    async def send(n: int) -> str:
        while not answer.is_set():
            try:
                await answer.wait()
            except asyncio.CancelledError:
                continue
        return "late"

    @flow
    async def slow(run, n: int) -> str:
        return await run.call(send, n=n)

    async with App([slow], store_url) as app:
        assert (await app.run(slow, 1, id="r")).status == "waiting"
        assert await verify_store(app) == []
        answer.set()
        await until(lambda: app.runtime.store.sql.read("SELECT 1 FROM writes WHERE state = 'done'"))
        assert await verify_store(app) == []
        assert (await app.resume("r")).output == "late"
        assert await verify_store(app) == []
        execute(store_url, "UPDATE writes SET result = '\"other\"'")
        assert "another result" in (await verify_store(app))[0]


@pytest.mark.parametrize("folder", [RELEASE, RELEASE / "writes"], ids=["shapes", "writes"])
async def test_stores_of_the_first_release_verify(folder, store_url, request):
    if is_postgres(store_url):
        request.getfixturevalue("pgvector")
        execute(store_url, (folder / "postgres.sql").read_text(encoding="utf-8"))
    else:
        shutil.copyfile(folder / "store.sqlite", path_of(store_url))
    async with App([], store_url) as app:
        assert await verify_store(app) == []


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ("ALTER TABLE runs DISABLE TRIGGER raise_outbox", "is disabled"),
        ("ALTER TABLE writes DROP CONSTRAINT writes_pkey; INSERT INTO writes SELECT * FROM writes", "several rows"),
        ("ALTER TABLE events DROP CONSTRAINT events_pkey", "lost its primary key"),
        ("SELECT setval('runs_number_seq', 1)", "is behind"),
    ],
)
async def test_a_damaged_postgres_schema_is_found(open_app, postgres_url, change, problem):
    async with open_app(postgres_url) as app:
        for id in "ab":
            await app.run("pay", [id], id=id)
        execute(postgres_url, change)
        assert problem in "\n".join(await verify_store(app))


@pytest.mark.parametrize("part", ["runs_by_status", "events", "writes"])
async def test_the_command_reports_a_damaged_page_and_saves_no_heads(open_app, tmp_path, part):
    store = tmp_path / "corridor.db"
    async with open_app(store) as app:
        await app.run("pay", ["a"])
    [(page, size)] = sql(store, "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = ?", part)
    with store.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(bytes(size))
    command = [sys.executable, "-m", "corridor", "verify", "--json", "--save-heads", "heads"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert ran.returncode == 1, ran.stderr
    assert json.loads(ran.stdout)["problems"][0].startswith("the database: ")
    assert not (tmp_path / "heads").exists()
