"""Real child processes, real kills, and a ledger that pays as often as it is told to."""

import asyncio
import contextlib
import itertools
import multiprocessing
import os
import signal
import sqlite3
import time

from corridor.store.sqlite_file import SqliteFile

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(
    [
        "pytest",
        "docstring_parser",
        "pydantic.dataclasses",
        "corridor.shapes.conversation",
        "corridor.shapes.graph",
        "corridor.testing",
        "tests.support",
    ]
)


def store_in(folder):
    return f"sqlite:///{folder}/corridor.db"


def sql(file, statement, *values):
    with contextlib.closing(sqlite3.connect(file, timeout=30)) as db, db:
        return db.execute(statement, values).fetchall()


class Ledger:
    """An outside system. It ignores idempotency keys, so a repeat shows."""

    def __init__(self, folder):
        self.file = folder / "ledger.txt"

    def add(self, *words):
        with self.file.open("a") as lines:
            lines.write(" ".join(map(str, words)) + "\n")

    @property
    def lines(self):
        return self.file.read_text().splitlines() if self.file.exists() else []


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def first_time(folder, name):
    """True once, across processes."""
    try:
        (folder / name).touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def later_each_time(folder):
    """A clock for an app that is opened again and again. Each finds that the last one's timeouts have passed."""
    with (folder / "openings").open("a") as file:
        ahead = 100 * file.tell()
        file.write(".")
    return lambda: time.time() + ahead


async def until(condition, seconds=60):
    """Wait for something that another task or process will do. The limit only ends a test that has hung."""
    deadline = time.monotonic() + seconds
    while True:
        found = condition()
        if found := await found if asyncio.iscoroutine(found) else found:
            return found
        assert time.monotonic() < deadline, "it never happened"
        await asyncio.sleep(0.005)


def _main(answers, function, args, kill_at):
    if kill_at is not None:
        _kill_at_boundary(kill_at)
    answers.send(asyncio.run(function(*args)))


def _kill_at_boundary(n):
    """Boundaries lie just before and just after each commit."""
    flush, boundaries = SqliteFile._try_commit, itertools.count()

    def fatal_flush(self):
        if next(boundaries) == n:
            die()
        flush(self)
        if next(boundaries) == n:
            die()

    SqliteFile._try_commit = fatal_flush


class Child:
    """Runs a module-level async function in a process of its own."""

    def __init__(self, function, *args, kill_at=None):
        self._answers, theirs = _forks.Pipe(duplex=False)
        self.process = _forks.Process(target=_main, args=(theirs, function, args, kill_at), daemon=True)
        self.process.start()
        theirs.close()

    def send(self, number):
        os.kill(self.process.pid, number)

    async def exit_code(self):
        await until(lambda: self.process.exitcode is not None, 200)
        self._answers.close()
        return self.process.exitcode

    async def result(self):
        await until(self._answers.poll, 200)
        answer = self._answers.recv()
        assert await self.exit_code() == 0
        return answer

    async def killed(self):
        assert await self.exit_code() == -signal.SIGKILL


def let_timeouts_pass(folder):
    """Until its timeout has passed, nobody believes that a killed process's write did not happen."""
    for store in folder.glob("*.db"):
        if sql(store, "SELECT 1 FROM sqlite_master WHERE name = 'writes'"):
            sql(store, "UPDATE writes SET deadline = deadline - 3600 WHERE state = 'pending'")


async def kill_everywhere(scenario, tmp_path, *args):
    """Yield a fresh folder for each boundary of `scenario(folder, *args)`, in which a child was killed at it.

    The caller then runs the scenario again there, and checks the outcome.
    """
    for n in itertools.count():
        folder = tmp_path / f"kill-{n}"
        folder.mkdir()
        code = await Child(scenario, folder, *args, kill_at=n).exit_code()
        if code == 0:
            assert n > 2, "the scenario never reached the store"
            return
        assert code == -signal.SIGKILL
        let_timeouts_pass(folder)
        yield folder


async def finish(app, result, tenant=None):
    """Approve every request, and carry the run on until it ends."""
    while result.status == "waiting":
        for request in await app.approvals(tenant=tenant):
            await app.approve(request.id, tenant=tenant, by="finance")
        result = await app.resume(result.id, tenant=tenant)
    return result


async def events_of(app, run_id, type=None, tenant=None):
    return [event async for event in app.events(run_id, tenant=tenant) if type in (None, event.type)]
