"""Whoever starts a run and sees it through: again after a crash, a failure or a spent budget."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable, Coroutine
from dataclasses import replace
from typing import Any

from corridor.app import App
from corridor.errors import NotFound
from corridor.events import RUN_CANCEL_REQUESTED
from corridor.kernel.budget import Budget, limits_of
from corridor.proof.simulate.process import Process
from corridor.proof.simulate.stage import Stage
from corridor.runtime.results import Result
from corridor.values.packing import dumps

STARTER = "simulated starter"
MAX_RETRIES = 2
RETRIED_AFTER = 3600.0  # a person has to notice first
# For a run whose author set no such limit.
_SECONDS = 3600.0
_STEPS = 200


async def send_cancel(app: App, id: str, tenant: str) -> None:
    """Only the signal. `App.cancel` would go on to undo the run's sagas, in a process where nothing can go wrong."""
    with contextlib.suppress(NotFound):  # its first commit has not ended
        row = await app.runtime.find(id, tenant)
        await app.runtime.store.signal(row.number, RUN_CANCEL_REQUESTED, "", dumps({"by": "simulation"}))


class Caller:
    """`result` is where the run stands, and `first_failure` why it was first retried."""

    def __init__(self, stage: Stage, id: str, tenant: str, spawn: Callable[[], Process]) -> None:
        self.id = id
        self.result: Result[Any] | None = None
        self.retries = 0
        self.first_failure = ""
        self._stage = stage
        self._tenant = tenant
        self._spawn = spawn
        self._worker: Process | None = None
        self._rivals: list[asyncio.Task[Any]] = []
        self._cancelling: list[asyncio.Task[None]] = []
        self._budget = self._first_budget()

    @property
    def is_waiting(self) -> bool:
        return self.result is not None and self.result.status == "waiting"

    def start_rivals(self, count: int) -> None:
        for _ in range(count):
            rival = self._spawn()
            self._rivals.append(rival.start(self._run(rival.app)))

    def cancel_from(self, process: Process) -> None:
        self._cancelling.append(process.start(send_cancel(process.app, self.id, self._tenant)))

    async def advance(self) -> None:
        """Carry the run on until it waits, or ends for good."""
        stage = self._stage
        result = self.result = await self._despite_crashes(self._run)
        while result and self.retries < MAX_RETRIES and self._is_worth_retrying(result):
            self.retries += 1
            self.first_failure = self.first_failure or result.reason
            stage.log(f"the run ends as {result.status} ({result.reason}), and is retried an hour later")
            await asyncio.sleep(RETRIED_AFTER)
            result = self.result = await self._despite_crashes(self._retry)

    async def _despite_crashes(self, act: Callable[[App], Coroutine[Any, Any, Result[Any]]]) -> Result[Any] | None:
        """None if the run will never end or wait."""
        while not self._stage.endless:
            worker = self._worker = self._worker or self._spawn()
            task = worker.start(act(worker.app))
            await asyncio.wait([task, *self._rivals])
            self._rivals.clear()
            if worker.dead:
                await worker.bury()
                await asyncio.sleep(1)
                self._worker = None
            elif self._cancelling:  # the worker's result may be from before that
                await self._cancelling.pop()
                act = self._run
            else:
                return task.result()
        return None

    def _run(self, app: App) -> Coroutine[Any, Any, Result[Any]]:
        setup = self._stage.setup
        return app.run(
            setup.flow,
            setup.input,
            tenant=self._tenant,
            context=setup.context,
            id=self.id,
            budget=self._budget,
            by=STARTER,
        )

    def _retry(self, app: App) -> Coroutine[Any, Any, Result[Any]]:
        assert self.result is not None
        more = self._more_budget(self.result) if self.result.status == "gave_up" else None
        return app.resume(self.id, tenant=self._tenant, budget=more)

    def _is_worth_retrying(self, result: Result[Any]) -> bool:
        if result.status == "gave_up":
            return not self.retries and self._more_budget(result) is not None
        if self._stage.dealer.is_planting:  # it would read the same again
            return False
        if self.retries and result.report.undone:  # once shows that resuming undoes nothing again
            return False
        return result.status == "failed" and any(
            fault.kind not in ("twins", "ticks") for fault in self._stage.dealer.fired
        )

    def _first_budget(self) -> Budget | None:
        dealer, budget = self._stage.dealer, self._stage.setup.budget
        if fault := dealer.standing("model-spent"):
            budget = replace(budget or Budget(), steps=min(fault.n - 1, int(self._limit("steps", fault.n))))
        if dealer.holds("spent"):
            budget = replace(budget or Budget(), seconds=self._limit("seconds", _SECONDS))
        return budget

    def _more_budget(self, result: Result[Any]) -> Budget | None:
        """What the schedule took away."""
        kinds = {fault.kind for fault in self._stage.dealer.fired}
        more = Budget()
        if "model-spent" in kinds:
            more = replace(more, steps=int(self._limit("steps", _STEPS)))
        if "spent" in kinds:
            more = replace(more, seconds=result.usage.seconds + self._limit("seconds", _SECONDS))
        return more if more.limits() else None

    def _limit(self, name: str, otherwise: float) -> float:
        setup = self._stage.setup
        declared = [limits_of(budget) for budget in (setup.budget, setup.app.runtime.registry.flow(setup.flow).budget)]
        return min((limits[name] for limits in declared if name in limits), default=otherwise)
