"""`corridor caps`."""

from __future__ import annotations

from decimal import Decimal
from typing import Annotated

import typer

from corridor.cli import options, output, wording
from corridor.cli.output import Styled
from corridor.cli.target import open_target
from corridor.runtime.cap_use import CapUse
from corridor.values.labels import check_label


def register(cli: typer.Typer) -> None:
    cli.command()(caps)


def caps(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="Only this cap's totals.")] = None,
    tenant: options.TenantFilterOption = None,
    limit: Annotated[int, typer.Option(min=1, max=10**6, metavar="N", help="Only the N fullest.")] = 50,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Show what is used of each cap and what is left, fullest first."""
    if name is not None:
        check_label(name, "cap's name")
    target = open_target(app, store, demo)

    async def main() -> list[CapUse]:
        return await target.app.caps(tenant=tenant, all_tenants=tenant is None, name=name, limit=limit + 1)

    found = target.perform(main)
    if as_json:
        output.print_json(found[:limit])
    elif found:
        headings = ["cap", "tenant", "per", "used", "at most", "left", "window", "next frees"]
        output.table(headings, [_row(use) for use in found[:limit]])
    elif name is None:
        output.say("No cap has a write in its window.")
    else:
        output.say(f"No cap named {name!r} has a write in its window.")
    if found[limit:]:
        output.warn(f"these are the {limit} fullest totals: for more, give a larger --limit")


def _row(use: CapUse) -> list[str | Styled]:
    per = "(erased or lost)" if use.per is None else wording.arguments(use.per, None)
    left = Styled(_amount(use, use.left), "red" if use.left == 0 else "")
    window = "all time" if use.window is None else wording.duration(use.window)
    frees = "" if use.frees_at is None else wording.moment(use.frees_at)
    return [use.name, use.tenant, per, _amount(use, use.used), _amount(use, use.at_most), left, window, frees]


def _amount(use: CapUse, amount: int | Decimal | None) -> str:
    if amount is None:
        return "unknown"
    if use.counts and isinstance(amount, int):
        return wording.count(amount, "call")
    return use.show(amount)
