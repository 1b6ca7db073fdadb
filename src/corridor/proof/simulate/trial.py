"""One trial: the flow, from its start to its end, under one schedule."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import random
import shutil
import sqlite3
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from corridor.events import RUN_FAILED, SAGA_UNDOING, Event
from corridor.kernel.branches import Branches
from corridor.models.base import Model
from corridor.proof.simulate import caps
from corridor.proof.simulate.callers import Caller
from corridor.proof.simulate.loop import Runaway, VirtualLoop, is_method_of
from corridor.proof.simulate.models import SimulatedModel
from corridor.proof.simulate.people import People
from corridor.proof.simulate.planting import Planter
from corridor.proof.simulate.process import Process, current
from corridor.proof.simulate.promises import Judge
from corridor.proof.simulate.replay import ADVICE, GAPS, divergence
from corridor.proof.simulate.sagas import SagaJudge
from corridor.proof.simulate.schedule import INTERRUPTIONS, Fault, Schedule
from corridor.proof.simulate.senders import Senders
from corridor.proof.simulate.setup import Setup
from corridor.proof.simulate.stage import Breach, Delivery, Stage
from corridor.proof.simulate.ticks import note_writes_made_once, wait_for_tick
from corridor.proof.simulate.tools import Double, Watch, is_real
from corridor.store.protocol import ENDED, RunRow
from corridor.threads import call_off_loop
from corridor.tools.mcp import McpServer

MAX_COMMITS = 3000
MAX_WAITS = 100
_CANCEL_ARRIVES = 1.0  # seconds within which a process hears that its run was cancelled elsewhere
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
    retried: bool
    unasked: list[Delivery]  # the writes that landed with no person's approval
    runs_to_fill: dict[str, int]  # each cap that it used
    while_undoing: list[Fault]  # those of `possible` from when a saga began to be undone
    plantings: list[Fault]  # the ways to plant a marked value in it, and to obey that


def run_trial(
    setup: Setup,
    schedule: Schedule,
    db: sqlite3.Connection,
    folder: Path,
    moved: Callable[[float], None],
    *,
    in_turn: bool,
) -> Outcome:
    """`db` is an empty store, and `folder` a path for the world. Both are gone afterwards.

    With `in_turn`, runs that the schedule would have race go one after another.
    """
    moved(0)
    loop = VirtualLoop(moved)
    trial = _Trial(Stage(setup, schedule, loop), db, folder, thorough=not schedule)
    loop.set_task_factory(trial.create_task)
    try:
        main = loop.create_task(trial.play(in_turn))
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
        self._ticks = stage.dealer.standing("ticks") if setup.started_by else None
        several = stage.dealer.standing("twins") or self._ticks
        ids = [self._id, *(f"{self._id}-{number + 1}" for number in range(1, several.n if several else 1))]
        self._callers = [Caller(stage, id, self._tenant, self._spawn) for id in ids]
        self._planter = Planter(stage)
        self._commits = 0
        self._undoing_from: int | None = None
        self._runs_to_fill: dict[str, int] = {}
        self._status, self._reason = "running", ""

    def outcome(self) -> Outcome:
        stage = self._stage
        written = [delivery.tool for delivery in stage.deliveries if delivery.landed]
        fired, possible = tuple(stage.dealer.fired), stage.dealer.possible
        real = [name for name in written if is_real(stage.tools[name], self._setup)]
        retried = any(caller.retries for caller in self._callers)
        standing = [d for d in stage.deliveries if d.landed and not (d.absorbed or d.is_undo or d.undone_at)]
        unasked = [delivery for delivery in standing if not delivery.approved]
        return Outcome(
            fired,
            self._status,
            self._reason,
            stage.breaches,
            possible,
            written,
            real,
            [*stage.notes],
            stage.trace,
            retried,
            unasked,
            self._runs_to_fill,
            [] if self._undoing_from is None else possible[self._undoing_from :],
            list(self._planter.possible),
        )

    async def play(self, in_turn: bool) -> None:
        stage = self._stage
        random.seed(stage.random("world").random())
        async with contextlib.AsyncExitStack() as stack:
            self._original, stage.world = await self._setup.open_world(self._folder, stack)
            self._watch = Watch(stage)
            self._client = self._spawn(mortal=False)  # from which people decide, and the runs are judged
            self._senders = Senders(stage, self._client)
            try:
                groups = [[caller] for caller in self._callers] if in_turn or self._ticks else [self._callers]
                for callers in groups:
                    if self._ticks:
                        await wait_for_tick(stage)
                    await self._client.start(self._conduct(callers))
                if not stage.endless:
                    await self._client.start(self._judge())
            finally:
                stage.loop.working(False)
                for process in self._processes.values():
                    await process.bury()
                if self._original is not self._setup.app:  # the next world may bring servers of its own
                    self._setup.servers.close()
        if self._stage.endless:
            stage.breach("never_ends", "", f"the run does not end: {self._stage.endless}. {_ENDLESS}")
        if stage.dealer.is_planting:  # the reads have lied about the world, so nothing else can be held against the run
            stage.breaches = list(self._planter.breaches())

    def stop(self, why: str) -> None:
        self._stage.endless = why
        for process in self._processes.values():
            if process is not self._client:
                process.writing.clear()
                process.kill()

    # Processes

    def create_task(self, loop: Any, work: Any, **options: Any) -> asyncio.Task[Any]:
        is_branch = is_method_of(work, Branches)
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
            self._original.runtime.services,
            clock=stage.clock,
            deps=stage.world,
            secrets=self._secret,
            life_of=lambda owner: self._processes[owner.partition(":")[0]].life,
            listeners=[self._hear],
            observe=lambda _: None,
            stand_in=self._double,
            before_receive=self._senders.expect if mortal else None,
        )
        random.seed(stage.random(name).random())
        self._processes[name] = Process(name, self._original, services, self._db, self if mortal else None)
        return self._processes[name]

    def _hear(self, row: RunRow, event: Event) -> None:
        if event.type == SAGA_UNDOING:
            self._stage.log("a saga has stopped short, and is to be undone")
            if self._undoing_from is None:
                self._undoing_from = len(self._stage.dealer.possible)

    def commit_takes(self) -> float:
        """A commit is held up for as long as it takes an interruption to arrive in the middle of it."""
        stage = self._stage
        fault = stage.dealer.deal(INTERRUPTIONS)
        if fault == "cancel":
            stage.log("a person cancels the run")
            self._callers[0].cancel_from(self._client)
            return _CANCEL_ARRIVES
        if fault == "spent" and (left := stage.loop.time_left()) is not None:
            stage.log("its time runs out")
            return left + 0.001
        return 0.0

    def dies_at(self, boundary: str) -> bool:
        self._commits += boundary == "crash-after"
        if self._commits > MAX_COMMITS * len(self._callers):
            self._stage.endless = f"it is still going after {MAX_COMMITS:,} commits"
            return True
        if self._stage.dealer.deal((boundary,)):
            self._stage.log("the process dies")
            return True
        return False

    def _double(self, original: Any) -> Any:
        if isinstance(original, McpServer):
            return self._setup.servers.discovery(original)
        if id(original) not in self._doubles:
            double: object
            if isinstance(original, Model):
                double = SimulatedModel(original, self._stage, self._planter)
            else:
                double = Double(original, self._stage, self._watch, self._planter).tool
            self._doubles[id(original)] = original, double  # holding the original keeps its id from being reused
        return self._doubles[id(original)][1]

    async def _secret(self, tenant: str, name: str) -> str:
        source = self._original.runtime.services.secrets
        found = None
        with contextlib.suppress(LookupError):  # the scratch tenant is in nobody's table of secrets
            found = await call_off_loop(source, tenant, name) if source else None
        return found if isinstance(found, str) else "simulated-secret"

    # The run

    async def _conduct(self, callers: list[Caller]) -> None:
        """Play everyone around the runs: their callers, the people, and time."""
        stage, client = self._stage, self._client.app
        people = People(stage, client, self._tenant)
        if stage.dealer.standing("rival"):
            callers[0].start_rivals(1)
        for _ in range(MAX_WAITS * len(callers)):
            stage.loop.working(True)
            await asyncio.gather(*(caller.advance() for caller in callers))
            stage.loop.working(False)
            callers = [caller for caller in callers if caller.is_waiting]
            if stage.endless or not callers:
                return
            if await self._senders.send_due():
                continue
            if requests := await client.approvals(tenant=self._tenant):
                if not await people.attend(requests, functools.partial(callers[0].start_rivals, 2)):
                    return
                continue
            rows = [await client.runtime.find(caller.id, self._tenant) for caller in callers]
            times = [self._senders.next_due, *(row.wake_at for row in rows)]
            wake_at = min((time for time in times if time is not None), default=None)
            if wake_at is None:
                break
            await asyncio.sleep(max(wake_at - stage.clock(), 0) + 0.001)
            await self._senders.send_due()
        left = callers[0].result
        stage.note(f"the run was still waiting when the simulation left it: {left and left.reason}".split(" [req_")[0])

    async def _judge(self) -> None:
        stage, client = self._stage, self._client.app
        for doubling in range(20):
            if stage.in_flight:
                await asyncio.sleep(2**doubling)
        results = [caller.result for caller in self._callers if caller.result]
        self._status, self._reason = results[0].status, self._callers[0].first_failure or results[0].reason
        for result in results:
            why = f": {result.reason.split(' [req_')[0]}" if result.reason else ""
            stage.log(f"the run ends as {result.status}{why}")
        self._watch.check_still()
        events = [event for result in results async for event in client.events(result.id, tenant=self._tenant)]
        failures = (RUN_FAILED.data(event) for event in events if event.type == RUN_FAILED)
        if detail := next((each.get("detail") for each in failures if each["reason"] == self._reason), None):
            self._reason += f" ({detail})"
        for result in results:
            sagas = SagaJudge(stage, [e for e in events if e.run_id == result.id], ended=result.status in ENDED)
            sagas.mark_deliveries()
            stage.breaches += sagas.breaches()
        for result in results:
            stage.breaches += await Judge(stage, client, self._tenant, result, events).breaches()
        if self._ticks:
            note_writes_made_once(stage, [result.id for result in results])
        uses = await caps.uses_in(stage, client, self._tenant, events)
        stage.breaches += caps.passed_caps(uses)
        self._runs_to_fill = caps.runs_to_fill(uses)
        # A crash alone leads to the undisturbed run's journal, and has just replayed it.
        if (
            self._status != "done"
            or stage.dealer.is_planting
            or [fault.kind[:5] for fault in stage.dealer.fired] == ["crash"]
        ):
            return
        row = await client.runtime.find(self._id, self._tenant)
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
