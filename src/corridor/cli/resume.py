"""`corridor resume`."""

from __future__ import annotations

import typer

from corridor.cli import options, values
from corridor.cli.progress import drive
from corridor.cli.standing import Standing
from corridor.cli.target import open_target


def register(cli: typer.Typer) -> None:
    cli.command()(resume)


def resume(
    id: options.RunArgument,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    tenant: options.TenantOption = None,
    steps: options.StepsOption = None,
    tokens: options.TokensOption = None,
    usd: options.UsdOption = None,
    seconds: options.SecondsOption = None,
    store: options.StoreOption = None,
    quiet: options.QuietOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Carry a run on, or retry one that failed.

    A run that gave up goes on if you give it a larger budget. The figures are new totals.
    """
    target, budget = open_target(app, store, demo), values.budget_from(steps, tokens, usd, seconds)

    async def main() -> Standing:
        run = await target.find_run(id, tenant)
        target.require_flow(run)
        return await drive(
            target,
            run.tenant,
            id,
            lambda: target.app.resume(id, tenant=run.tenant, budget=budget),
            quiet or as_json,
        )

    target.perform(main).exit(as_json)
