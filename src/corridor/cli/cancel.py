"""`corridor cancel`."""

from __future__ import annotations

import typer

from corridor.cli import exits, options, output, values
from corridor.cli.standing import Standing, standing_of
from corridor.cli.target import open_target


def register(cli: typer.Typer) -> None:
    cli.command()(cancel)


def cancel(
    id: options.RunArgument,
    tenant: options.TenantOption = None,
    by: options.ByOption = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Stop a run, wherever it runs, and close its requests."""
    target, name = open_target(app, store, demo), values.who(by)

    async def main() -> Standing:
        run = await target.find_run(id, tenant)
        await target.app.cancel(id, tenant=run.tenant, by=name)
        return await standing_of(target, await target.find_run(id, run.tenant))

    standing = target.perform(main)
    cancelled = standing.result.status == "cancelled"
    if as_json:
        output.print_json(standing.as_object())
    elif cancelled or standing.result.status == "blocked":
        standing.print()
    else:
        output.say(f"{id} was not cancelled: it had already ended, as {standing.result.status}.")
    raise typer.Exit(exits.OK if cancelled else exits.FINDINGS)
