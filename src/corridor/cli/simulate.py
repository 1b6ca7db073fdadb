"""`corridor simulate`."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Annotated, Any

import typer

from corridor.cli import exits, options, output, values
from corridor.cli.loading import load_app, load_flow, load_named
from corridor.cli.output import Styled

if TYPE_CHECKING:
    from corridor.proof.simulate import Simulation


def register(cli: typer.Typer) -> None:
    cli.command()(simulate)


def _object(help: str) -> Any:
    return typer.Option(metavar="MODULE:NAME", help=help)


def simulate(
    app: options.AppArgument,
    flow: options.FlowArgument,
    input: options.InputArgument = None,
    tenant: options.TenantOption = None,
    context: options.ContextOption = None,
    world: options.WorldOption = None,
    state: options.StateOption = None,
    invariant: Annotated[list[str] | None, _object("Must hold after every schedule. May be repeated.")] = None,
    model: Annotated[str | None, _object("A model, such as a ScriptedModel, in place of every other.")] = None,
    fakes: Annotated[str | None, _object("A dict of functions to call in place of tools.")] = None,
    events: Annotated[str | None, _object("A dict of outside events' values, by name.")] = None,
    real_writes: options.RealWritesOption = False,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="HOST", help="Allow connections to it. May be repeated.")
    ] = None,
    allow_network: Annotated[bool, typer.Option("--allow-network", help="Allow every connection.")] = False,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed tries the same schedules.")] = 0,
    mixtures: Annotated[int, typer.Option(metavar="N", help="Unruly models, and mixtures of faults, to try.")] = 25,
    schedule: Annotated[str | None, typer.Option(metavar="FAULTS", help="Run just this schedule.")] = None,
    as_json: options.JsonOption = False,
) -> None:
    """Run a flow under crashes, lost confirmations, races and an unruly model. Writes are faked by default."""
    from corridor.proof.simulate import simulate as run_simulation

    loaded = load_app(app)
    chosen = load_flow(loaded, flow)
    value = values.read_input(chosen, input)
    with output.prints_aside():
        simulation = run_simulation(
            loaded,
            chosen,
            value,
            tenant=tenant,
            context=values.parse_object(context, "--context"),
            world=load_named(world, "--world"),
            state=load_named(state, "--state"),
            invariants=[load_named(spec, "--invariant") for spec in invariant or ()],
            model=load_named(model, "--model"),
            fakes=load_named(fakes, "--fakes"),
            events=load_named(events, "--events"),
            real_writes=real_writes,
            allow_network=allow_network or allow_host or False,
            seed=seed,
            mixtures=mixtures,
            schedule=schedule,
            raises=False,
        )
    if as_json:
        output.print_json({"ok": simulation.ok, **dataclasses.asdict(simulation)})
    else:
        _print(simulation)
    raise typer.Exit(exits.OK if simulation.ok else exits.FINDINGS)


def _print(simulation: Simulation) -> None:
    from corridor.proof.simulate.report import lines_of

    for finding in simulation.findings:
        first, *rest = lines_of(finding)
        output.say(Styled(first, "red"))
        for line in rest:
            output.say(line)
        output.say(f"  again: add --seed {finding.seed} --schedule {finding.schedule}")
        output.say()
    for label, counts in (("faults", simulation.faults), ("outcomes", simulation.outcomes)):
        if counts:
            output.say(Styled(f"{label}: {', '.join(f'{name} {count}' for name, count in counts.items())}", "dim"))
    for note in simulation.notes:
        output.say(Styled("note: ", "yellow"), note)
    output.say(Styled(simulation.summary, "green" if simulation.ok else "red"))
