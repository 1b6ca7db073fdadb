"""`corridor scenario`."""

from __future__ import annotations

from typing import Annotated

import typer

from corridor.cli import options, output
from corridor.cli.target import open_target


def register(cli: typer.Typer) -> None:
    cli.command()(scenario)


def scenario(
    run: options.RunArgument,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="The scenario's name. By default, the run's id.")
    ] = None,
    tenant: options.TenantOption = None,
    app: options.AppOption = None,
    store: options.StoreOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Print a recorded run as a scenario for `corridor eval`, in YAML or as a line of JSON."""
    from corridor.proof.evals.recorded import as_yaml, scenario_from
    from corridor.proof.evals.scenario import Scenario

    target = open_target(app, store, demo)

    async def read() -> Scenario:
        return await scenario_from(target.app, run, tenant=await target.tenant_of("run", run, tenant), name=name)

    made = target.perform(read)
    if as_json:
        output.print_json(made.model_dump(mode="json", exclude_unset=True))
    else:
        output.say_text(as_yaml(made).rstrip("\n"))
