"""Restoring a SQLite file: stale logs, stores that are in use or damaged, and kills."""

import asyncio
import os
import shutil
import sqlite3
from pathlib import Path

import pytest

from corridor import App, StoreError, UsageError, cap, tool
from corridor.records import backup, restore, verify_store
from tests.records.bank import Bank, approve_all, flows_of, put_back
from tests.support import Child, die, sql

FORMAT_1 = Path(__file__).parents[1] / "release" / "format_1" / "writes" / "store.sqlite"


@pytest.fixture
def store(tmp_path):
    return tmp_path / "corridor.db"


@pytest.fixture
async def copy(open_app, store, tmp_path):
    async with open_app(store) as app:
        await app.run("pay", ["large"], id="order")
        await approve_all(app)
        await backup(app, tmp_path / "copy.db")
    return tmp_path / "copy.db"


async def pay_and_die(store):
    app = App(flows_of(Bank()), store)
    await app.resume("order")
    await app.run("pay", ["later"], id="later")
    die()


@pytest.fixture
async def crashed(copy, store, bank):
    """The store has paid since the backup, and all of that is in the log that its killed process left."""
    await Child(pay_and_die, store).killed()
    assert Path(f"{store}-wal").stat().st_size
    bank.paid += ["large", "later"]


async def ids_in(file):
    async with App([], file) as app:
        assert await verify_store(app) == []
        return sorted(run.id for run in await app.runs())


async def test_a_stale_log_is_set_aside_when_a_backup_is_copied_over_the_store(crashed, copy, store, open_app, bank):
    stale, untouched = Path(f"{store}-wal").read_bytes(), copy.read_bytes()
    assert await ids_in(copy) == ["order"]
    assert copy.read_bytes() == untouched  # looking at a backup leaves it one
    shutil.copyfile(copy, store)
    async with open_app(store) as app:
        assert [run.id for run in (await restore(app)).runs] == ["order"]
        assert (await app.resume("order")).status == "done"
        assert await ids_in(store) == ["order"]  # its own log is not taken for a stale one
    assert bank.paid == ["large", "later"]
    assert [file.read_bytes() for file in store.parent.glob("*.replaced-*")] == [stale]


async def test_a_backup_that_another_program_gave_a_log_keeps_what_is_written_to_it(copy):
    sql(copy, "PRAGMA journal_mode = WAL")
    await Child(start_one_and_die, copy).killed()
    assert await ids_in(copy) == ["later", "order"]


async def start_one_and_die(store):
    app = App(flows_of(Bank()), store)
    await app.run("pay", ["later"], id="later")
    die()


async def start_one(store, id):
    async with App(flows_of(Bank()), store) as app:
        return (await app.run("pay", [id], id=id)).status


async def test_processes_that_race_to_open_a_copied_backup_lose_nothing(crashed, copy, store):
    shutil.copyfile(copy, store)
    children = [Child(start_one, store, id) for id in "abcd"]
    assert await asyncio.gather(*(child.result() for child in children)) == ["done"] * 4
    assert await ids_in(store) == [*"abcd", "order"]


async def test_the_replaced_store_is_kept_whole_and_gives_the_exact_period(copy, store, open_app, clock):
    taken = clock.now
    clock.now += 100
    async with open_app(store) as app:
        await app.run("pay", ["later"], id="later")
        clock.now += 5000
        store.chmod(0o640)
        restored = await restore(app, copy)
        assert restored.periods == [(taken, taken + 100)]
        assert [(write.run, write.state) for write in restored.lost_writes] == [("later", "done")]
        assert not (await restore(app, copy)).carried.is_complete  # a store that has lost time cannot say it all
    assert (await ids_in(store), await ids_in(restored.replaced)) == (["order"], ["later", "order"])
    assert store.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("state", ["crashed", "overwritten", "deleted"])
async def test_a_store_is_replaced_whatever_state_it_is_in(crashed, copy, store, state):
    if state == "overwritten":
        store.write_bytes(b"junk" * 5000)
    elif state == "deleted":
        store.unlink()
    restored = await put_back(str(store), copy, "by restore")
    assert ([run.id for run in restored.runs], await ids_in(store)) == (["order"], ["order"])
    if state == "crashed":
        assert await ids_in(restored.replaced) == ["later", "order"]
    else:
        assert restored.lost_writes is None


async def test_a_store_that_is_in_use_is_not_replaced(copy, store, open_app):
    async with open_app(store) as worker:
        await worker.run("pay", ["later"], id="later")
        with pytest.raises(StoreError, match="in use"):
            await put_back(str(store), copy, "by restore")
        await worker.run("pay", ["more"], id="more")
    assert await ids_in(store) == ["later", "more", "order"]
    with pytest.raises(UsageError, match="the store itself"):
        await put_back(str(store), store, "by restore")


@pytest.mark.parametrize("damage", ["cut", "chain"])
async def test_a_damaged_backup_is_refused(copy, store, damage):
    if damage == "cut":
        os.truncate(copy, copy.stat().st_size // 2)
    else:
        sql(copy, "UPDATE events SET at = at + 1")
    before = sorted(store.parent.iterdir()), store.read_bytes()
    with pytest.raises((StoreError, UsageError), match=r"copy\.db.*othing was changed"):
        await put_back(str(store), copy, "by restore")
    assert (sorted(store.parent.iterdir()), store.read_bytes()) == before


async def test_a_users_own_copy_is_restored_with_its_log(crashed, store, tmp_path):
    for suffix in ("", "-wal"):
        shutil.copyfile(f"{store}{suffix}", tmp_path / f"own.db{suffix}")
    restored = await put_back(str(tmp_path / "new" / "store.db"), tmp_path / "own.db", "by restore")
    assert (len(restored.periods), await ids_in(tmp_path / "new" / "store.db")) == (1, ["later", "order"])


async def test_a_backup_by_the_first_release_is_marked(store, tmp_path):
    old = shutil.copy(FORMAT_1, tmp_path / "old.db")
    open_ids = sql(old, "SELECT id FROM runs WHERE status NOT IN ('done', 'cancelled') ORDER BY number")
    restored = await put_back(str(store), old, "by restore")
    assert [(run.id,) for run in restored.runs] == open_ids != []
    assert sql(old, "PRAGMA user_version") == [(1,)]


@pytest.mark.parametrize("made", sorted(FORMAT_1.parents[1].glob("*/store.sqlite")), ids=lambda made: made.parent.name)
async def test_a_store_of_the_first_release_is_read_as_it_is(store, tmp_path, made):
    shutil.copyfile(made, store)
    restored = await put_back(str(store), shutil.copy(made, tmp_path / "old.db"), "by restore")
    assert (restored.carried.is_complete, restored.carried.memories, restored.lost_writes) == (True, 0, [])
    assert sql(restored.replaced, "PRAGMA user_version") == [(1,)]


async def restore_and_die(store, copy, step):
    """Dies just before the given call that opens a database or moves a file."""
    calls = iter(range(10**6))

    def mortal(function):
        return lambda *args, **named: die() if next(calls) == step else function(*args, **named)

    os.link, os.replace, sqlite3.connect = map(mortal, (os.link, os.replace, sqlite3.connect))
    await put_back(str(store), copy, "by restore")


async def test_a_restore_that_is_killed_leaves_the_old_store_or_the_marked_one(crashed, copy, store, tmp_path):
    outcomes, step, code = set(), 0, None
    while code != 0:
        (folder := tmp_path / str(step)).mkdir()
        for suffix in ("", "-wal"):
            shutil.copy(f"{store}{suffix}", folder)
        code = await Child(restore_and_die, folder / store.name, copy, step).exit_code()
        async with App([], folder / store.name) as app:
            marked = [run.id for run in (await restore(app)).runs]
        outcomes.add((*await ids_in(folder / store.name), len(marked)))
        if marked:
            [kept] = folder.glob("*.replaced-*")
            assert await ids_in(kept) == ["later", "order"]
        step += 1
    assert outcomes == {("later", "order", 0), ("order", 1)}


async def test_the_keys_and_amounts_of_lost_runs_are_carried_over(store, tmp_path):
    paid = []

    async def look_up(invoice: str, cents: int):
        return "found" if invoice in paid else None

    @tool.write(gates=[cap("all", sum="cents", at_most=1000, over="deny")], key=["invoice"], reconcile=look_up)
    async def pay(invoice: str, cents: int) -> str:
        paid.append(invoice)
        return f"private {invoice}"

    async with App([pay], store) as app:
        await app.call(pay, {"invoice": "early", "cents": 100})
        await backup(app, tmp_path / "copy.db")
        for invoice in ("done", "unknown"):
            await app.call(pay, {"invoice": invoice, "cents": 400}, id=invoice)
    sql(store, "UPDATE writes SET state = 'pending', result = NULL WHERE run_id = 'unknown'")
    async with App([pay], store) as app:
        await restore(app, tmp_path / "copy.db")
        assert (
            "already made for this invoice by a run that was lost"
            in (await app.call(pay, {"invoice": "done", "cents": 400})).reason
        )
        assert (await app.call(pay, {"invoice": "unknown", "cents": 400})).status != "waiting"
        assert (await app.call(pay, {"invoice": "over", "cents": 101})).status == "gave_up"
        assert (await app.call(pay, {"invoice": "fits", "cents": 100})).status == "done"
        assert await verify_store(app) == []
    assert paid == ["early", "done", "unknown", "fits"]
    assert b"private done" not in store.read_bytes()
