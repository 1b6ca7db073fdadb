"""A run that is alone commits without a turn of the event loop. Nothing else about a commit changes."""

import asyncio
import itertools
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from corridor import App, Run, flow
from corridor.store import sqlite_file
from corridor.store.sqlite_file import SqliteFile


@pytest.fixture
def ticks(monkeypatch):
    """Each look at the clock takes a tenth of a slice."""
    clock = itertools.count(1, sqlite_file.SLICE / 10)
    monkeypatch.setattr(sqlite_file, "time", SimpleNamespace(monotonic=lambda: next(clock)))


def counting(on_step):
    async def step(number):
        return on_step(number)

    @flow
    async def count(run: Run, size: int) -> list[int]:
        return [await run.step("step", step, number) for number in range(size)]

    return count


async def test_each_result_is_committed_before_the_next_step_and_other_tasks_get_their_turns(tmp_path, ticks):
    turns, seen = [], []

    def stored(number):
        seen.append(len(turns))
        with closing(sqlite3.connect(tmp_path / "store.db")) as db:
            return db.execute("SELECT count(*) FROM events WHERE type = 'step.done'").fetchone()[0]

    async def other():
        while True:
            turns.append(await asyncio.sleep(0))

    count, task = counting(stored), asyncio.create_task(other())
    async with App([count], store=tmp_path / "store.db") as app:
        assert (await app.run(count, 100)).output == list(range(100))
    task.cancel()
    assert 5 < max(map(seen.count, seen)) <= 11


async def test_runs_side_by_side_still_share_their_commits(tmp_path, ticks, monkeypatch):
    commits, commit = [], SqliteFile._try_commit
    monkeypatch.setattr(SqliteFile, "_try_commit", lambda self: commits.append(1) or commit(self))
    count = counting(lambda number: number)
    async with App([count], store=tmp_path / "store.db") as app:
        results = await asyncio.gather(*(app.run(count, 20) for _ in range(10)))
    assert [result.output for result in results] == [list(range(20))] * 10
    assert len(commits) <= 25


async def test_a_lock_that_another_program_takes_between_two_steps_is_waited_for(tmp_path, ticks):
    with closing(sqlite3.connect(tmp_path / "store.db", isolation_level=None)) as rival:

        def lock(number):
            if number == 3:
                rival.execute("BEGIN IMMEDIATE")
                asyncio.get_running_loop().call_later(0.02, rival.rollback)
            return int(rival.in_transaction)

        count = counting(lock)
        async with App([count], store=tmp_path / "store.db") as app:
            result = await app.run(count, 6)
            assert result.output == [0, 0, 0, 1, 0, 0]
            assert (await app.verify(result.id)).ok
