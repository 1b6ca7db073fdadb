"""`corridor unclaimed`."""

from __future__ import annotations

from typing import Annotated

import typer

from corridor.cli import options, output, wording
from corridor.cli.output import Styled
from corridor.cli.target import open_target
from corridor.store.outside_events import Unclaimed


def register(cli: typer.Typer) -> None:
    cli.command()(unclaimed)


def unclaimed(
    tenant: options.TenantFilterOption = None,
    limit: Annotated[int, typer.Option(min=1, max=10**6, metavar="N", help="Only the N newest.")] = 50,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """List the outside events that no run has received, with those that were set aside. Newest first."""
    target = open_target(app, store, demo)
    found = target.perform(lambda: target.app.unclaimed(tenant=tenant, all_tenants=tenant is None, limit=limit + 1))
    if as_json:
        output.print_json(found[:limit])
    elif found:
        output.table(["sent", "tenant", "name", "key", "by", "value", ""], [_row(event) for event in found[:limit]])
    else:
        output.say("No event is unclaimed.")
    if found[limit:]:
        output.warn(f"these are the {limit} newest events: for more, give a larger --limit")


def _row(event: Unclaimed) -> list[str | Styled]:
    state = Styled("kept", "dim")
    if event.problem:
        state = Styled(f"set aside: {output.tame(event.problem, 200)}", "red")
    value = output.tame(wording.literal(event.value), 60)
    return [wording.moment(event.sent_at), event.tenant, event.name, event.key, event.by or "", value, state]
