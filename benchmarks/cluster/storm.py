"""Feeding cases to the app's processes, and breaking things meanwhile."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import random
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.cluster import ledger
from benchmarks.cluster.cases import TENANTS, Case
from benchmarks.cluster.fleet import Fleet, Node
from benchmarks.cluster.people import WRITE_DEADLINE, People
from benchmarks.cluster.shop import LEASE, RENAMED, name_in
from benchmarks.servers import Postgres, Temporal
from corridor import App

_LATER = ("sigkill", "sigstop_long", "sigkill", "sigstop", *["sigkill"] * 6)
# A storm goes round its set-up's list, and shuffles the result.
FAULTS = {
    "sqlite": ("sigkill", "sigstop", "disk_full", "deploy", "deploy", "disk_full", *_LATER),
    "postgres": ("sigkill", "sigstop", "postgres_restart", "deploy", "deploy", "sigkill", *_LATER),
    "temporal": ("sigkill", "sigstop", "postgres_restart", "temporal_restart", "deploy", "deploy", *_LATER),
}
# A long freeze outlasts the deadline of a write in flight, so a successor sends it while its first sender still lives.
LONG_FREEZE = WRITE_DEADLINE + 1.5
BUSY = {"sqlite": 160, "postgres": 80, "temporal": 50}  # runs in progress or due, beyond which no more are started
CLIENTS_GIVE_UP = 60.0
LULL = 2.0  # with no run ending, after which blocked runs get the other release
_OPEN = f"""SELECT number, flow, status, owner, wake_at FROM runs
    WHERE tenant IN {TENANTS} AND status IN ('running', 'waiting', 'blocked')"""
_GIVEN_UP = f"SELECT tenant, id FROM runs WHERE tenant IN {TENANTS} AND status = 'failed' AND reason LIKE ?"
RESUMES = 3  # the most for one run: one whose saga was undone fails again


class OpenRun(NamedTuple):
    number: int
    flow: str
    status: str
    owner: str | None
    wake_at: float | None

    def fits(self, release: int) -> bool:
        is_too_new = release == 1 and self.flow in [f"call:{name_in(2, action)}" for action in RENAMED]
        return self.status != "blocked" and not is_too_new

    def is_active(self, release: int) -> bool:
        is_due = self.wake_at is not None and self.wake_at <= time.time()
        return self.fits(release) and (self.status == "running" or is_due)


@dataclass(frozen=True)
class Fault:
    kind: str
    at: float
    runs: list[int]  # the numbers of the runs that it interrupted


@dataclass(frozen=True)
class SetUp:
    name: str
    store: str
    postgres: Postgres | None = None
    temporal: Temporal | None = None


class Storm:
    def __init__(self, set_up: SetUp, fleet: Fleet, seed: int, patience: float) -> None:
        self.faults: list[Fault] = []
        self._set_up = set_up
        self._random = random.Random(seed)
        self._patience = patience
        self._app = App(store=set_up.store)  # it only looks
        self._fleet = fleet
        self._group = asyncio.TaskGroup()
        self._tasks: set[asyncio.Task[None]] = set()
        self._playing: set[asyncio.Task[None]] = set()
        self._resumes: Counter[str] = Counter()
        self._resuming: set[str] = set()

    async def run(self, cases: list[Case], faults: int) -> dict[str, Any]:
        """Returns what only the clients and the supervisor can know."""
        kinds = list(itertools.islice(itertools.cycle(FAULTS[self._set_up.name]), faults))
        self._random.shuffle(kinds)
        books, fleet = await ledger.connect(self._fleet.settings.ledger), self._fleet
        people = People(fleet, books)
        try:
            async with self._app, self._group:
                await self._app.runs(all_tenants=True)
                for _ in range(fleet.size):
                    self._begin(fleet.supervise())
                self._begin(self._hand_out_requests(people, {case.id: case for case in cases}))
                await fleet.serving(settled=True)
                await self._feed(people, cases, kinds)
                await self._finish()
                for task in self._tasks:
                    task.cancel()
            fleet.kill()
            await asyncio.sleep(ledger.LATEST)  # a repeat may still be on its way
            mishaps = await books.ask("mishaps")
        finally:
            fleet.kill()
            books.close()
        return {
            "crashed": fleet.crashed,
            "errors": dict(fleet.errors),
            "store_errors": fleet.store_errors,
            "asked_about_renames": people.asked_about_renames,
            "resumed_by_hand": sorted(self._resumes),
            "ledger_mishaps": mishaps,
        }

    def _begin(self, work: Coroutine[Any, Any, None], *, awaited: bool = False) -> None:
        task = self._group.create_task(work)
        for tasks in (self._tasks, self._playing) if awaited else (self._tasks,):
            tasks.add(task)
            task.add_done_callback(tasks.discard)

    async def _feed(self, people: People, cases: list[Case], kinds: list[str]) -> None:
        """Each fault comes while its share of the cases is under way."""
        shares = len(kinds) or len(cases) // 20 + 1
        for number, kind in itertools.zip_longest(range(shares), kinds):
            for case in cases[number::shares]:
                self._begin(people.play(case), awaited=True)
            await asyncio.sleep(self._random.uniform(0.1, 0.3))
            if kind:
                await self._inject(kind)
            await self._resume_given_up()
            give_up_at = time.monotonic() + self._patience
            while await self._is_busy() and time.monotonic() < give_up_at:
                await asyncio.sleep(0.1)

    async def _is_busy(self) -> bool:
        active = sum(run.is_active(self._fleet.release) for run in await self._open())
        return active + len(self._playing) > BUSY[self._set_up.name]

    async def _finish(self) -> None:
        """Until every run has ended, or none has for too long. One that a deploy blocked gets the other release."""
        if self._playing:  # so that a short patience never ends the storm before its runs have been started
            await asyncio.wait(self._playing, timeout=CLIENTS_GIVE_UP)
        fewest, progress_at, deployed_at = sys.maxsize, time.monotonic(), 0.0
        while time.monotonic() < progress_at + self._patience:
            runs, release = await self._open(), self._fleet.release
            await self._resume_given_up()
            left = len(runs) + len(self._playing)
            if not left:
                return
            if left < fewest:
                fewest, progress_at = left, time.monotonic()
            is_quiet = time.monotonic() > max(progress_at, deployed_at) + LULL
            is_idle = not any(run.is_active(release) for run in runs)
            if is_quiet and is_idle and not all(run.fits(release) for run in runs):
                await self._fleet.deploy(3 - release)
                deployed_at = time.monotonic()
            await asyncio.sleep(0.2)

    async def _hand_out_requests(self, people: People, cases: dict[str, Case]) -> None:
        seen = set()
        while True:
            for request in await self._app.approvals(all_tenants=True):
                if request.id not in seen:
                    seen.add(request.id)
                    self._begin(people.decide(request, cases[request.run_id.partition(".")[0]]))
            await asyncio.sleep(0.3)

    async def _resume_given_up(self) -> None:
        """A run that was in six dying workers at one point is taken for their cause, and asks to be resumed."""

        async def resume(tenant: str, id: str) -> None:
            await self._fleet.ask("resume", id, tenant=tenant)
            self._resuming.discard(id)

        for tenant, id in await self._app.runtime.store.sql.read(_GIVEN_UP, ["its process died%"]):
            if id not in self._resuming and self._resumes[id] < RESUMES:
                self._resumes[id] += 1
                self._resuming.add(id)
                self._begin(resume(tenant, id), awaited=True)

    async def _inject(self, kind: str) -> None:
        choice, length = self._random.random(), self._random.uniform(1.2, 2)
        fleet, postgres, temporal = self._fleet, self._set_up.postgres, self._set_up.temporal
        serving = await fleet.serving(settled=True)
        running = [run for run in await self._open() if run.status == "running"]
        # Each worker once for every run that it holds.
        busy = [each for each in serving for run in running if each.holds(run.owner)] or serving
        victim = busy[int(choice * len(busy))]
        if kind.startswith("sig"):
            running = [run for run in running if victim.holds(run.owner)]
        if kind == "deploy":
            kind = "deploy_rename" if fleet.release == 1 else "deploy_rollback"
        self.faults.append(Fault(kind, time.time(), [run.number for run in running]))
        print(f"fault {len(self.faults)}: {kind}, with {len(running)} runs in progress", file=sys.stderr)
        if kind == "sigkill":
            victim.end(signal.SIGKILL)
        elif kind.startswith("deploy"):
            await fleet.deploy(3 - fleet.release)
        elif kind == "disk_full":
            await self._fill_disk(choice, length / 2)
        elif kind == "postgres_restart" and postgres:
            await _restart(postgres.crash, postgres.start)
        elif kind == "temporal_restart" and temporal:
            await _restart(temporal.stop, temporal.start)
        else:
            victim.freeze()
            self._begin(_thaw(victim, LONG_FREEZE if kind == "sigstop_long" else LEASE * length), awaited=True)

    async def _fill_disk(self, share: float, seconds: float) -> None:
        """The limit falls within the write-ahead log, so a commit can be torn. Half the time, it is lower than any."""
        size = 0
        with contextlib.suppress(FileNotFoundError):
            size = Path(f"{self._set_up.store}-wal").stat().st_size
        nodes = list(self._fleet.nodes)
        for each in nodes:
            each.limit_files(int(size * max(0, 2 * share - 1)))
        await asyncio.sleep(seconds)
        for each in nodes:
            each.limit_files()

    async def _open(self) -> list[OpenRun]:
        return [OpenRun(*row) for row in await self._app.runtime.store.sql.read(_OPEN)]


async def _restart(stop: Callable[[], None], start: Callable[[], None]) -> None:
    await asyncio.to_thread(stop)
    await asyncio.sleep(0.5)
    await asyncio.to_thread(start)


async def _thaw(victim: Node, seconds: float) -> None:
    await asyncio.sleep(seconds)
    victim.thaw()
    await asyncio.sleep(1)  # time to do harm, even if the runs have all ended meanwhile
