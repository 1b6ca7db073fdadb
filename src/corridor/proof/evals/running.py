"""Running each scenario's trials, and keeping the finished ones so that an interrupted evaluation can go on."""

from __future__ import annotations

import asyncio
import contextlib
import dataclasses
import hashlib
import json
import re
import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from corridor.app import App
from corridor.errors import StoreError, UsageError
from corridor.events import MODEL_FAILED
from corridor.files import replace_file
from corridor.flows.flow import Flow
from corridor.kernel.budget import Budget
from corridor.models.base import Model
from corridor.proof.evals import grading
from corridor.proof.evals.coverage import coverage_of, transitions_in
from corridor.proof.evals.evaluation import Evaluation, Trial, summarise
from corridor.proof.evals.names import DEFAULT_ESCALATION, Names
from corridor.proof.evals.planning import Case, check_escalations, plan, refuse_real_writes
from corridor.proof.evals.scenario import Answer, Scenario
from corridor.proof.evals.world import STORE, World, remote_tools
from corridor.proof.worlds import check_world
from corridor.providers.spec import model as build_model
from corridor.runtime.results import Result

MAX_TRIALS = 1000
_RESULT = "trial.json"


async def evaluate(
    app: App,
    scenarios: Sequence[Scenario],
    *,
    flow: Flow[Any, Any] | str | None = None,
    trials: int = 1,
    world: Callable[..., Any] | None = None,
    state: Callable[[Any], Any] | None = None,
    real_writes: bool = False,
    model: Model | str | None = None,
    budget: Budget | None = None,
    escalations: Sequence[str] = (DEFAULT_ESCALATION,),
    concurrency: int = 1,
    folder: str | Path | None = None,
    progress: Callable[[Trial], None] = lambda _: None,
) -> Evaluation:
    """Run every scenario `trials` times, each time on a store of its own, and grade what happened.

    Args:
        flow: Runs every scenario, in place of the flow that it names.
        world: Makes a trial's `deps`, or its whole `App`. It may take a fresh folder, and then the scenario.
        state: Reads the world from the `deps` after a trial, for `expect.world`.
        real_writes: Let write tools run on the app's own `deps`, with no `world`.
        model: A model or a spec, which answers in place of every model in the app.
        escalations: The tools that hand work to a person. Any request to a person counts too.
        folder: Keeps each trial's journal and result. A trial that has a result there is not run again.
        progress: Is given each trial as it ends.
    """
    for name, number in (("trials", trials), ("concurrency", concurrency)):
        if type(number) is not int or not 1 <= number <= MAX_TRIALS:
            raise UsageError(f"{name} must be a whole number from 1 to {MAX_TRIALS}; got {number!r}")
    check_escalations(app, escalations)
    check_world(world, state)
    cases = plan(app, scenarios, flow, has_state=state is not None)
    if world is None and not real_writes:
        refuse_real_writes(app, cases)
    slots = asyncio.Semaphore(concurrency)
    async with contextlib.AsyncExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="corridor-eval-"))
        if model is not None and not isinstance(model, Model):
            model = build_model(model)
            stack.push_async_callback(model.aclose)
        root = Path(folder or scratch).expanduser().absolute()
        bench = _Bench(
            World(app, world, state, model, may_write=world is not None or real_writes),
            Names(app),
            budget,
            tuple(escalations),
            root,
            keeps=bool(folder),
        )

        async def one(case: Case, number: int) -> Trial:
            async with slots:
                trial = await bench.trial(case, number)
            progress(trial)
            return trial

        tasks = [asyncio.create_task(one(case, number)) for case in cases for number in range(1, trials + 1)]
        try:
            done = await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
    return summarise(done, coverage_of([case.flow for case in cases], [trial.transitions for trial in done]))


@dataclasses.dataclass(frozen=True, slots=True)
class _Bench:
    world: World
    names: Names
    budget: Budget | None
    escalations: tuple[str, ...]
    root: Path
    keeps: bool

    async def trial(self, case: Case, number: int) -> Trial:
        folder = self.root / f"{self._label(case)}-{number}"
        with contextlib.suppress(OSError, ValueError):  # with no result, or a damaged one, the trial is run
            kept = TypeAdapter(Trial).validate_python(json.loads((folder / _RESULT).read_bytes()))
            return dataclasses.replace(kept, store=str(folder / STORE), earlier=True)
        try:
            # An interrupted trial starts afresh: resumed, its time and its cost would not be those of one run.
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
        except OSError as error:
            raise StoreError(f"cannot write to the folder {self.root}: {error.strerror}. Choose another") from error
        trial, model_failed = await self._run(case, number, folder)
        if not self.keeps:
            shutil.rmtree(folder, ignore_errors=True)
        elif trial.breaches or not model_failed:  # an outage says nothing about a design, so it is tried again
            replace_file(folder / _RESULT, json.dumps(dataclasses.asdict(trial)).encode())
        return trial

    def _label(self, case: Case) -> str:
        """A result is reused only for the very same scenario, flow, stand-in model and limits."""
        model = self.world.model and self.world.model.name
        scenario = case.scenario.model_dump(exclude_unset=True, exclude={"tags"})
        identity = json.dumps([scenario, case.flow.name, model, self.budget, self.escalations], default=repr)
        words = re.sub(r"[^A-Za-z0-9]+", "-", f"{case.flow.name} {case.scenario.name}")[:60].strip("-")
        return f"{words or 'trial'}-{hashlib.sha256(identity.encode()).hexdigest()[:10]}"

    async def _run(self, case: Case, number: int, folder: Path) -> tuple[Trial, bool]:
        scenario = case.scenario
        async with contextlib.AsyncExitStack() as stack:
            app = await self.world.open(folder, scenario, stack)
            await self._check_remote_names(app, case)
            tenant, context = scenario.tenant, scenario.context
            result: Result[Any] = await app.run(
                case.flow.name, case.input, tenant=tenant, context=context, budget=self.budget
            )
            result, unplayed = await _play_people(app, scenario, result)
            events = [event async for event in app.events(result.id, tenant=tenant)]
            facts = grading.facts_of(
                result, events, self.escalations, await self.world.read(app), transitions_in(events, case.flow)
            )
        trial = Trial(
            scenario=scenario.name,
            flow=case.flow.name,
            number=number,
            status=result.status,
            failures=[*grading.failures(scenario.expect, facts), *unplayed],
            breaches=list(grading.breaches(scenario.expect, facts)),
            escalated=facts.escalated,
            usage=result.usage,
            transitions=facts.transitions,
            run_id=result.id,
            store=str(folder / STORE) if self.keeps else None,
        )
        return trial, result.status == "failed" and any(event.type == MODEL_FAILED for event in events)

    async def _check_remote_names(self, app: App, case: Case) -> None:
        """An MCP server's tools are known only once it is asked, and may depend on the tenant and the world."""
        if not self.names.needs_sources(case.scenario.expect, self.escalations):
            return
        try:
            names = Names(app, await remote_tools(app, Names(app).sources, case.scenario))
            names.check(case.scenario.expect, case.flow)
            names.check_escalations(self.escalations)
        except UsageError as error:
            raise UsageError(f"cannot run the scenario {case.scenario.name!r}: {error.reason}") from error


async def _play_people(app: App, scenario: Scenario, result: Result[Any]) -> tuple[Result[Any], list[str]]:
    """Decide the run's requests, oldest first. A decision that nobody asked for is a failure."""
    tenant = scenario.tenant
    for move in scenario.people:
        kinds = ["question"] if isinstance(move, Answer) else ["approval"] + ["question"] * (move == "reject")
        requests = [request for request in await app.approvals(tenant=tenant) if request.kind in kinds]
        if not requests:
            return result, [f"nobody was asked to {'answer' if isinstance(move, Answer) else move}"]
        if isinstance(move, Answer):
            await app.answer(requests[0].id, move.answer, tenant=tenant, by="eval")
        elif move == "approve":
            await app.approve(requests[0].id, tenant=tenant, by="eval")
        else:
            await app.reject(requests[0].id, tenant=tenant, by="eval")
        result = await app.resume(result.id, tenant=tenant)
    return result, []
