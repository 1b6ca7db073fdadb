"""`simulate`."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import math
import tempfile
import uuid
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from corridor.app import App
from corridor.errors import UsageError
from corridor.flows.flow import Flow
from corridor.flows.saga import Saga
from corridor.kernel.budget import Budget
from corridor.models.base import Model
from corridor.proof.check.survey import Survey, undo_of
from corridor.proof.simulate.isolation import isolated
from corridor.proof.simulate.process import scratch_database
from corridor.proof.simulate.racing import judge_race
from corridor.proof.simulate.report import Aftermath, Simulation, SimulationFailed
from corridor.proof.simulate.schedule import Schedule, is_planting, is_race, parse, spell
from corridor.proof.simulate.search import Search, finding
from corridor.proof.simulate.setup import Setup
from corridor.proof.simulate.stage import Breach
from corridor.proof.simulate.trial import Outcome, run_trial
from corridor.proof.worlds import check_world
from corridor.tools.binding import Bound
from corridor.tools.declare import Tool

_SHOWN_FAILURES = 3


def simulate(
    app: App,
    flow: Flow[Any, Any] | str,
    input: Any = None,
    *,
    tenant: str | None = None,
    context: Any = None,
    budget: Budget | None = None,
    world: Callable[..., Any] | None = None,
    state: Callable[[Any], Any] | None = None,
    invariants: Sequence[Callable[[Aftermath], Any]] = (),
    model: Model | None = None,
    fakes: Mapping[str, Callable[..., Any]] | None = None,
    events: Mapping[str, Any] | None = None,
    real_writes: bool = False,
    allow_network: bool | Sequence[str] = False,
    seed: int = 0,
    mixtures: int = 25,
    schedule: str | None = None,
    raises: bool = True,
) -> Simulation:
    """Run a flow many times over, on a virtual clock and a scratch store, with something going wrong each time.

    It blocks until it is done, and works in sync and async tests alike. The app's own store is never opened.

    Args:
        tenant: By default, one named "simulation".
        world: Makes fresh `deps`, or a whole `App`, for each schedule. It may take a scratch folder, and may yield.
            With a world, write tools run their real code. Without one, they are faked, as an MCP server's always are.
        state: A function of the world that returns what writes change, as values that can be compared.
        invariants: Functions of the `Aftermath` of each schedule. They assert, or return whether they hold.
        model: Answers in place of every model. By default, hosted and embedded ones get a stand-in.
        fakes: Functions to call in place of tools, by the tool's name.
        events: The values of outside events, by name; or functions of the key. By default, made from `returns=`.
        real_writes: Run write tools for real with no world, against the app's own `deps`, hundreds of times.
            Only this lets a write reach an MCP server.
        allow_network: Hosts that may be connected to, or True for all.
        mixtures: How many unruly models, and how many mixtures of faults, to try after every single fault.
        schedule: Run just this schedule, from a finding.
        raises: Raise `SimulationFailed`, an `AssertionError`, if there are findings.
    """
    __tracebackhide__ = True  # pytest shows the test's own line
    if not isinstance(app, App):
        raise UsageError(f"simulate takes the App, and then the flow and its input; got {app!r}")
    chosen = app.runtime.registry.flow(flow)
    start = float(math.ceil(app.runtime.services.clock()))
    setup = Setup(
        app,
        chosen.name,
        input,
        tenant,
        context,
        budget,
        world,
        state,
        invariants,
        model,
        fakes or {},
        real_writes,
        seed,
        start,
        {} if events is None else events,
    )
    _check(setup, allow_network, mixtures)
    work = functools.partial(_simulate, setup, None if schedule is None else parse(schedule), mixtures, allow_network)
    simulation = _off_any_loop(work)
    if raises and simulation.findings:
        raise SimulationFailed(simulation)
    return simulation


def _check(setup: Setup, allow_network: object, mixtures: int) -> None:
    app = setup.app
    app.runtime.prepare(setup.flow, setup.input, setup.tenant or "simulation", setup.context, None, setup.budget)
    if type(mixtures) is not int or mixtures < 0 or type(setup.seed) is not int:
        raise UsageError(
            f"seed and mixtures must be whole numbers, and mixtures 0 or more; got {setup.seed!r} and {mixtures!r}"
        )
    if not isinstance(setup.invariants, list | tuple) or not all(map(callable, setup.invariants)):
        raise UsageError(f"invariants must be a list of functions of the aftermath; got {setup.invariants!r}")
    check_world(setup.world, setup.state)
    if not isinstance(setup.fakes, Mapping):
        raise UsageError(f"fakes must be a dict from tools' names to functions; got {setup.fakes!r}")
    if not isinstance(setup.events, Mapping):
        raise UsageError(f"events must be a dict from events' names to their values; got {setup.events!r}")
    if setup.model is not None and not isinstance(setup.model, Model):
        raise UsageError(f"model must be a Model, such as a ScriptedModel; got {setup.model!r}")
    if not isinstance(setup.real_writes, bool):
        raise UsageError(f"real_writes must be True or False; got {setup.real_writes!r}")
    if not isinstance(allow_network, bool | list | tuple):
        raise UsageError(f"allow_network must be True, False or a list of hosts; got {allow_network!r}")
    survey = Survey(app)
    tools = {tool.name: tool for tool in survey.tools} | app.runtime.registry.tools
    for name, fake in setup.fakes.items():
        if name in tools:
            Bound(fake, tools[name].parameters.names, f"the fake of {name}")
        elif not any(name.startswith(server.prefix) for server in survey.servers):
            raise UsageError(f"fakes names {name!r}, which is not among the app's tools: {sorted(tools)}")


def _off_any_loop(work: Callable[[], Simulation]) -> Simulation:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(work).result()
    return work()


def _simulate(setup: Setup, only: Schedule | None, mixtures: int, allow: bool | Sequence[str]) -> Simulation:
    with (
        tempfile.TemporaryDirectory(prefix="corridor-") as scratch,
        contextlib.closing(scratch_database()) as empty,
        isolated(setup.start, allow) as (network, moved),
        contextlib.closing(setup.servers),
    ):

        def trial(schedule: Schedule, *, in_turn: bool = False) -> Outcome:
            folder = Path(scratch, uuid.uuid4().hex[:12])
            return run_trial(setup, schedule, scratch_database(empty), folder, moved, in_turn=in_turn)

        def play(schedule: Schedule) -> Outcome:
            if is_race(schedule):
                return judge_race(trial(schedule), trial(schedule, in_turn=True))
            return trial(schedule)

        search = Search(play, setup.seed)
        first = search.attempt(only or ())
        # Faults in a run that fails by itself would show nothing, and "no findings" would be a false comfort.
        stillborn = not only and (first.status == "failed" or bool(network.refused))
        explores = only is None and not stillborn
        if explores:
            search.explore(mixtures, has_world=setup.world is not None, is_scheduled=setup.started_by is not None)
        findings = search.findings(shrink=explores)
        refused = list(network.refused)
    outcomes = search.outcomes
    written = sorted({name for outcome in outcomes for name in outcome.written})
    if stillborn:
        findings.append(finding(Breach("fails_unprovoked", "", _why(setup, first, refused)), first, setup.seed))
    notes = [
        *search.notes,
        *_notes(outcomes, [] if stillborn else refused),
        *(_gaps(setup, outcomes) if explores else ()),
    ]
    notes += [f"{fault} did not strike: the run never got there" for fault in only or () if fault not in first.schedule]
    statuses = dict(Counter(outcome.status for outcome in outcomes))
    return Simulation(setup.flow, setup.seed, len(outcomes), findings, search.fault_counts(), statuses, written, notes)


def _why(setup: Setup, outcome: Outcome, refused: list[str]) -> str:
    if refused:
        return (
            f"it connects to {', '.join(refused)}, which was refused, so no faults were tried. Reads, steps and gates "
            "run their real code: give them a world or fakes, or allow that host"
        )
    faked = set(outcome.written) - {*outcome.real, *setup.fakes}
    hint = ". The results of its writes were made up: if it needs real ones, give a world or fakes" if faked else ""
    return f"it fails with nothing going wrong, so no faults were tried: {outcome.reason}{hint}"


def _notes(outcomes: list[Outcome], refused: list[str]) -> list[str]:
    notes = list(dict.fromkeys(note for outcome in outcomes for note in outcome.notes))
    notes += [f"a connection to {host} was refused" for host in refused]
    if not outcomes[0].schedule and outcomes[0].status == "gave_up":
        notes.append(f"it gives up with nothing going wrong: {outcomes[0].reason}")
    # Failing is a named end, and so breaks no promise. But an error of Python's own is likely to be a bug.
    bugs: dict[str, str] = {}
    for outcome in sorted(outcomes, key=lambda outcome: len(outcome.schedule)):
        if is_planting(outcome.schedule):
            continue
        kind = outcome.reason.partition(":")[0]
        if outcome.schedule and kind.isidentifier() and kind.endswith("Error") and "simulated" not in outcome.reason:
            bugs.setdefault(kind, f"it fails with {outcome.reason[:200]}, under {spell(outcome.schedule)}")
    return notes + list(bugs.values())[:_SHOWN_FAILURES]


def _gaps(setup: Setup, outcomes: list[Outcome]) -> list[str]:
    """What this simulation could not show."""
    survey = Survey(setup.app)
    reached = list(survey.reach(setup.app.runtime.registry.flow(setup.flow)))
    in_sagas = [unit for saga in reached if isinstance(saga, Saga) for unit in survey.reach(saga)]
    reached += [undo for unit in in_sagas if isinstance(unit, Tool) and (undo := undo_of(unit))]
    writes = {unit.name: unit.write for unit in reached if isinstance(unit, Tool) and unit.write}
    written = sorted({name for outcome in outcomes for name in outcome.written})
    gaps = [f"no schedule reached the write {name}" for name in writes if name not in written]
    if writes and not written and setup.tenant is None:
        gaps.append("it ran as a made-up tenant, which may have no records: to use another, give --tenant (tenant=)")
    real = sorted({name for outcome in outcomes for name in outcome.real})
    if faked := [name for name in written if name not in real]:
        gaps.append(f"faked, so their own code, reconcile, checks and races were not tested: {', '.join(faked)}")
    if not setup.state and (trusted := [name for name in real if name in writes and writes[name].idempotent]):
        gaps.append(f"taken at their word to be idempotent, as no state was given: {', '.join(trusted)}")
    return gaps
