"""A store that is damaged, foreign, newer, full or tampered with."""

import os
import resource
import signal

import pytest

from corridor import App, StoreError, UsageError, flow
from corridor.store import sqlite_schema
from corridor.store.chain import genesis, link
from tests.support import Child, finish, sql, store_in


@flow
async def work(run, size: int) -> int:
    for _ in range(5):
        await run.step("page", lambda: "x" * size)
    await run.review("Go on?", {})
    return size


@pytest.fixture
async def file(tmp_path):
    async with App([work], store=store_in(tmp_path)) as app:
        await app.run(work, 1, id="r")
    return tmp_path / "corridor.db"


def foreign(file):
    file.unlink()
    sql(file, "CREATE TABLE customers (id)")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda file: file.write_bytes(b"not a database" * 100), "damaged"),
        (lambda file: file.write_bytes(file.read_bytes()[:6000]), "damaged"),
        (lambda file: sql(file, "PRAGMA user_version = 99"), "newer version of Corridor"),
        (foreign, "another program's database"),
    ],
)
async def test_an_unusable_store_is_named_and_left_alone(file, make_app, spoil, message):
    spoil(file)
    before, app = file.read_bytes(), make_app(work)
    for action in (app.run(work, 1), app.resume("r"), app.approvals(), app.work()):
        with pytest.raises(StoreError, match=message):
            await action
    assert file.read_bytes() == before


@pytest.mark.parametrize("url", ["mysql://user:hunter2@host/db", ""])
def test_an_unknown_kind_of_store_is_refused(url):
    with pytest.raises(UsageError, match="sqlite:///") as caught:
        App(store=url)
    assert "hunter2" not in str(caught.value)


async def error_from(folder, prepare):
    app = App([work], store=store_in(folder))
    os.chdir(folder)
    prepare(app)
    try:
        await app.run(work, 100_000, id="big")
    except StoreError as error:
        return str(error)


def fill_disk(app):
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))


async def test_a_full_disk_loses_nothing(file, make_app):
    assert "full" in await Child(error_from, file.parent, fill_disk).result()
    app = make_app(work)
    assert (await finish(app, await app.resume("big"))).output == 100_000
    assert (await app.verify("big")).ok


def lose_write_access(app):
    os.chmod("corridor.db", 0o444)
    if os.geteuid() == 0:  # root may write anything
        os.setuid(65534)


async def test_a_read_only_store_says_so(file):
    assert "read-only" in await Child(error_from, file.parent, lose_write_access).result()


async def test_a_migration_runs_once_and_keeps_waiting_runs(file, make_app, monkeypatch):
    newer = [*sqlite_schema.MIGRATIONS, ["CREATE TABLE extra (n)", "INSERT INTO extra VALUES (1)"]]
    monkeypatch.setattr(sqlite_schema, "MIGRATIONS", [*newer, ["DELETE FROM runs", "not SQL"]])
    with pytest.raises(StoreError):
        await make_app(work).runs()
    assert sql(file, "PRAGMA user_version") == [(len(newer) - 1,)]
    monkeypatch.setattr(sqlite_schema, "MIGRATIONS", newer)
    for app in (make_app(work), make_app(work)):
        assert (await finish(app, await app.resume("r"))).output == 1
    assert sql(file, "SELECT * FROM extra") == [(1,)]


@pytest.mark.parametrize(
    ("statement", "problem"),
    [
        ("UPDATE events SET payload = replace(payload, 'x', 'y') WHERE position % 4294967296 = 3", "event 3"),
        ("UPDATE events SET at = at + 1 WHERE position % 4294967296 = 2", "event 2"),
        ("UPDATE events SET path = '/other#0' WHERE position % 4294967296 = 4", "event 4"),
        ("UPDATE events SET payload = NULL WHERE position % 4294967296 = 4", "event 4"),
        ("DELETE FROM events WHERE position % 4294967296 = 3", "event 3 is missing"),
        ("DELETE FROM events WHERE position % 4294967296 > 5", "after 5 are missing"),
        ("UPDATE events SET salt = CAST(salt || payload AS BLOB), payload = '' WHERE type = 'step.done'", "event 2"),
        ("DELETE FROM events", "are missing"),
    ],
)
async def test_tampering_is_found(file, make_app, statement, problem):
    app = make_app(work)
    assert (await app.verify("r")).ok
    sql(file, statement)
    assert problem in (await app.verify("r")).problem
    assert (await app.resume("r")).status == (await app.result("r")).status == "blocked"


async def test_an_exported_head_exposes_a_rebuilt_chain(file, make_app):
    app = make_app(work)
    head = (await app.verify("r", key="secret")).head
    await app.resume("r")
    assert (await app.verify("r", head=head, key="secret")).ok
    assert not (await app.verify("r", head=head, key="other")).ok
    previous = genesis("default", "r")
    for position, at, type, path, payload in sql(file, "SELECT position, at, type, path, payload FROM events"):
        row = link(previous, position % 2**32, at, type, path, payload.replace('"x"', '"y"').encode())
        statement = "UPDATE events SET salt = ?, payload = ?, hash = ? WHERE position = ?"
        sql(file, statement, row.salt, row.payload, previous := row.hash, position)
    sql(file, "UPDATE runs SET head = ?", previous)
    assert (await app.verify("r")).ok
    assert not (await app.verify("r", head=head, key="secret")).ok


async def test_a_damaged_event_is_a_store_error(file, make_app):
    sql(file, "UPDATE events SET payload = '{' WHERE type = 'run.waiting'")
    with pytest.raises(StoreError, match="of run 'r' is damaged"):
        await make_app(work).result("r")
