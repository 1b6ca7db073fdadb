"""`corridor run`."""

from __future__ import annotations

from typing import Annotated

import typer

from corridor.cli import options, values
from corridor.cli.loading import load_flow
from corridor.cli.progress import drive
from corridor.cli.target import open_target
from corridor.errors import UsageError
from corridor.views import slips


def register(cli: typer.Typer) -> None:
    cli.command()(run)


def run(
    app: options.AppArgument,
    flow: options.FlowArgument,
    input: options.InputArgument = None,
    tenant: options.TenantOption = None,
    id: Annotated[
        str | None, typer.Option("--id", metavar="ID", help="The same id and input attach to the first run.")
    ] = None,
    by: options.StarterOption = None,
    context: options.ContextOption = None,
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
    if tenant is None and target.app.runtime.multi_tenant:
        raise UsageError("this app is multi-tenant: add --tenant NAME")
    chosen = load_flow(target.app, flow)
    value, vouched = values.read_input(chosen, input), values.parse_object(context, "--context")
    slips.check_context(target.app.runtime.services.context_type, vouched)
    budget = values.budget_from(steps, tokens, usd, seconds)
    run_id, starter = values.run_id(id), values.starter(by)

    async def start() -> None:
        await target.app.run(chosen, value, tenant=tenant, context=vouched, id=run_id, budget=budget, by=starter)

    whose = target.app.runtime.tenant(tenant)
    target.perform(lambda: drive(target, whose, run_id, start, quiet or as_json)).exit(as_json)
