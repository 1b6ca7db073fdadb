"""One trial: the flow, from its start to its end, under one schedule."""

from __future__ import annotations

import asyncio
import contextlib
import random
import shutil
import sqlite3
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from corridor.dispatch.records import Result
from corridor.kernel.branches import Branches
from corridor.kernel.strand import call_off_loop
from corridor.models.base import Model
from corridor.proof.simulate.loop import Runaway, VirtualLoop
from corridor.proof.simulate.models import SimulatedModel
from corridor.proof.simulate.people import People
from corridor.proof.simulate.process import Process, current
from corridor.proof.simulate.promises import Judge
from corridor.proof.simulate.replay import ADVICE, GAPS, divergence
from corridor.proof.simulate.schedule import Fault, Schedule
from corridor.proof.simulate.setup import Setup
from corridor.proof.simulate.stage import Breach, Stage
from corridor.proof.simulate.tools import Double, Watch, is_real
from corridor.tools.mcp import McpServer

MAX_COMMITS = 3000
MAX_WAITS = 100
_ENDLESS = "Give the flow a Budget, and each of its loops a limit"


@dataclass(frozen=True, slots=True)
class Outcome:
    """`schedule` holds the faults that struck; `possible`, every fault that could have, in order."""

    schedule: Schedule
    status: str
    reason: str  # of its first failure, if it was retried
    breaches: list[Breach]
    possible: list[Fault]
    written: list[str]
    real: list[str]  # those of `written` whose own code ran
    notes: list[str]
    trace: list[str]


def run_trial(
    setup: Setup, schedule: Schedule, db: sqlite3.Connection, folder: Path, moved: Callable[[float], None]
) -> Outcome:
    """`db` is an empty store, and `folder` a path for the world. Both are gone afterwards."""
    moved(0)
    loop = VirtualLoop(moved)
    trial = _Trial(Stage(setup, schedule, loop), db, folder, thorough=not schedule)
    loop.set_task_factory(trial.create_task)
    try:
        main = loop.create_task(trial.play())
        try:
            loop.run_until_complete(main)
        except Runaway as runaway:
            trial.stop(str(runaway))
            loop.run_until_complete(main)
        return trial.outcome()
    finally:
        loop.working(False)
        loop.run_until_complete(_cancel_the_rest())
        loop.close()
        db.close()
        shutil.rmtree(folder, ignore_errors=True)


async def _cancel_the_rest() -> None:
    if rest := asyncio.all_tasks() - {asyncio.current_task()}:
        for task in rest:
            task.cancel()
        await asyncio.wait(rest, timeout=600)
    await asyncio.get_running_loop().shutdown_asyncgens()


class _Trial:
    def __init__(self, stage: Stage, db: sqlite3.Connection, folder: Path, *, thorough: bool) -> None:
        self._stage = stage
        self._setup = setup = stage.setup
        self._db = db
        self._folder = folder
        self._thorough = thorough
        # Where writes are real and the world is not made afresh, schedules must not share keys.
        self._id = f"simulation-{folder.name}" if setup.real_writes and not setup.world else "simulation"
        self._tenant = setup.tenant or self._id
        self._processes: dict[str, Process] = {}
        self._doubles: dict[object, Any] = {}
        self._rivals: list[asyncio.Task[Any]] = []
        self._commits = 0
        self._endless = ""
        self._status, self._reason = "running", ""

    def outcome(self) -> Outcome:
        stage = self._stage
        written = [delivery.tool for delivery in stage.deliveries if delivery.landed]
        fired, possible = tuple(stage.dealer.fired), stage.dealer.possible
        real = [name for name in written if is_real(stage.tools[name], self._setup)]
        return Outcome(
            fired, self._status, self._reason, stage.breaches, possible, written, real, [*stage.notes], stage.trace
        )

    async def play(self) -> None:
        stage = self._stage
        random.seed(stage.random("world").random())
        async with contextlib.AsyncExitStack() as stack:
            self._original, stage.world = await self._setup.open_world(self._folder, stack)
            self._watch = Watch(stage)
            self._desk = self._spawn(mortal=False)
            try:
                result = await self._desk.start(self._conduct())
                if result and not self._endless:
                    await self._desk.start(self._judge(result))
            finally:
                stage.loop.working(False)
                for process in self._processes.values():
                    await process.bury()
                if self._original is not self._setup.app:  # the next world may bring servers of its own
                    self._setup.servers.close()
        if self._endless:
            stage.breach("never_ends", "", f"the run does not end: {self._endless}. {_ENDLESS}")

    def stop(self, why: str) -> None:
        self._endless = why
        for process in self._processes.values():
            if process is not self._desk:
                process.writing.clear()
                process.kill()

    # Processes

    def create_task(self, loop: Any, work: Any, **options: Any) -> asyncio.Task[Any]:
        is_branch = getattr(work, "__qualname__", "") == Branches._branch.__qualname__
        if is_branch:
            self._stage.dealer.possible.append(Fault("shuffle", n=1))
        task = asyncio.Task(self._delayed(work) if is_branch else work, loop=loop, **options)
        if is_branch:
            task.add_done_callback(lambda _: work.close())  # it may have been cancelled before it began
        if process := current.get():
            process.tasks[task] = None
            task.add_done_callback(process.tasks.pop)
        return task

    async def _delayed(self, work: Coroutine[Any, Any, Any]) -> Any:
        if self._status == "running" and self._stage.dealer.standing("shuffle"):
            await self._stage.pause(most=0.002)
        return await work

    def _spawn(self, *, mortal: bool = True) -> Process:
        stage, name = self._stage, f"process{len(self._processes)}"
        services = replace(
            self._original._services,
            clock=stage.clock,
            deps=stage.world,
            secrets=self._secret,
            life_of=lambda owner: self._processes[owner.partition(":")[0]].life,
            listeners=[],
            observe=lambda _: None,
            stand_in=self._double,
        )
        random.seed(stage.random(name).random())
        at_boundary = self._dies_at if mortal else lambda _: False
        self._processes[name] = Process(name, self._original, services, self._db, at_boundary)
        return self._processes[name]

    def _dies_at(self, boundary: str) -> bool:
        self._commits += boundary == "crash-after"
        if self._commits > MAX_COMMITS:
            self._endless = f"it is still going after {MAX_COMMITS:,} commits"
            return True
        if self._stage.dealer.deal((boundary,)):
            self._stage.log("the process dies")
            return True
        return False

    def _double(self, original: Any) -> Any:
        if isinstance(original, McpServer):
            return self._setup.servers.discovery(original)
        if id(original) not in self._doubles:
            is_model = isinstance(original, Model)
            double = (
                SimulatedModel(original, self._stage) if is_model else Double(original, self._stage, self._watch).tool
            )
            self._doubles[id(original)] = original, double  # holding the original keeps its id from being reused
        return self._doubles[id(original)][1]

    async def _secret(self, tenant: str, name: str) -> str:
        source = self._original._services.secrets
        found = None
        with contextlib.suppress(LookupError):  # the scratch tenant is in nobody's table of secrets
            found = await call_off_loop(source, tenant, name) if source else None
        return found if isinstance(found, str) else "simulated-secret"

    # The run

    async def _conduct(self) -> Result[Any] | None:
        """Play everyone around the run: the caller, the supervisor that restarts it, the people, and time."""
        stage, desk = self._stage, self._desk.app
        people = People(stage, desk, self._tenant)
        self._worker, retried = self._spawn(), False
        if stage.dealer.standing("rival"):
            self._start_rivals(1)
        result = await self._advance()
        for _ in range(MAX_WAITS):
            if result and result.status == "failed" and stage.dealer.fired and not retried:
                stage.log(f"the run fails ({result.reason}), and is retried")
                self._reason = result.reason
                result, retried = await self._advance(retry=True), True
                continue
            if result is None or result.status != "waiting":
                return result
            row = await desk._find(self._id, self._tenant)
            if requests := await desk.approvals(tenant=self._tenant):
                if not await people.attend(requests, lambda: self._start_rivals(2)):
                    return result
            elif row.wake_at is not None:
                await asyncio.sleep(max(row.wake_at - stage.clock(), 0) + 0.001)
            else:
                break
            result = await self._advance()
        stage.note(
            f"the run was still waiting when the simulation left it: {result and result.reason}".split(" [req_")[0]
        )
        return result

    def _carry_on(self, process: Process) -> Coroutine[Any, Any, Result[Any]]:
        setup = self._setup
        given = {"tenant": self._tenant, "context": setup.context, "id": self._id, "budget": setup.budget}
        return process.app.run(setup.flow, setup.input, **given)

    def _start_rivals(self, count: int) -> None:
        for _ in range(count):
            rival = self._spawn()
            self._rivals.append(rival.start(self._carry_on(rival)))

    async def _advance(self, retry: bool = False) -> Result[Any] | None:
        """Carry the run on until it ends or waits, in a new process after each crash. None if it never will."""
        self._stage.loop.working(True)
        while not self._endless:
            worker = self._worker
            task = worker.start(worker.app.resume(self._id, tenant=self._tenant) if retry else self._carry_on(worker))
            await asyncio.wait([task, *self._rivals])
            self._rivals.clear()
            if not worker.dead:
                self._stage.loop.working(False)
                return task.result()
            await worker.bury()
            await asyncio.sleep(1)
            self._worker = self._spawn()
        return None

    async def _judge(self, result: Result[Any]) -> None:
        stage, desk = self._stage, self._desk.app
        for doubling in range(20):
            if stage.in_flight:
                await asyncio.sleep(2**doubling)
        self._status, self._reason = result.status, self._reason or result.reason
        stage.log(
            f"the run ends as {result.status}" + (f": {result.reason.split(' [req_')[0]}" if result.reason else "")
        )
        self._watch.check_still()
        events = [event async for event in desk.events(self._id, tenant=self._tenant)]
        stage.breaches += await Judge(stage, desk, self._tenant, result, events).breaches()
        # A crash alone leads to the undisturbed run's journal, and has just replayed it.
        if result.status != "done" or [fault.kind[:5] for fault in stage.dealer.fired] == ["crash"]:
            return
        row = await desk._find(self._id, self._tenant)
        for gap in GAPS if self._thorough else GAPS[:1]:
            await asyncio.sleep(gap)
            replayer = self._spawn(mortal=False)
            stage.loop.working(True)
            replaying = replayer.start(divergence(replayer.app, row))
            await asyncio.wait([replaying])
            stage.loop.working(False)
            if how := "it never ends" if replayer.dead else replaying.result():
                stage.breach("nondeterministic", "", f"on a later replay, {how}. {ADVICE}")
                break
        self._watch.check_still()
