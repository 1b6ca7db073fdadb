"""`corridor run`."""

from __future__ import annotations

import asyncio
import uuid
from typing import Annotated

import typer

from corridor.cli import options, output, values
from corridor.cli.carrying import Standing, carry
from corridor.cli.loading import load_flow
from corridor.cli.target import open_target
from corridor.errors import UsageError


def register(cli: typer.Typer) -> None:
    cli.command()(run)


def run(
    app: options.AppArgument,
    flow: Annotated[str, typer.Argument(metavar="FLOW", help="The flow's name.")],
    input: Annotated[str | None, typer.Argument(metavar="INPUT", help="JSON, or else text. - reads stdin.")] = None,
    tenant: options.TenantOption = None,
    id: Annotated[
        str | None, typer.Option("--id", metavar="ID", help="The same id and input attach to the first run.")
    ] = None,
    context: Annotated[
        str | None, typer.Option(metavar="JSON", help="What you vouch for, such as the signed-in user.")
    ] = None,
    steps: options.StepsOption = None,
    tokens: options.TokensOption = None,
    usd: options.UsdOption = None,
    seconds: options.SecondsOption = None,
    store: options.StoreOption = None,
    quiet: options.QuietOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Run a flow until it ends or waits."""
    target = open_target(app, store, create=True)
    if tenant is None and target.app._multi_tenant:
        raise UsageError("this app is multi-tenant: add --tenant NAME")
    chosen = load_flow(target.app, flow)
    value, vouched = values.read_input(chosen, input), values.parse_object(context, "--context")
    budget = values.budget_from(steps, tokens, usd, seconds)
    # Known before the run starts, so that an interruption can name it.
    run_id = f"run_{uuid.uuid4().hex[:20]}" if id is None else id

    async def start() -> None:
        await target.app.run(chosen, value, tenant=tenant, context=vouched, id=run_id, budget=budget)

    async def main() -> Standing:
        async with target.app:
            return await carry(target, target.app._tenant(tenant), run_id, start, quiet or as_json)

    standing = asyncio.run(main())
    if as_json:
        output.print_json(standing.as_object())
    else:
        standing.print()
    raise typer.Exit(standing.exit_code)
