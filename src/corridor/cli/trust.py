"""`corridor trust`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import typer

from corridor.cli import options, output, values, wording
from corridor.cli.output import Styled
from corridor.cli.target import open_target
from corridor.errors import NotFound, UsageError

if TYPE_CHECKING:
    from corridor.memory import Archive, TrustLevel

_LEVELS = "review, sampled or automatic"
_COLOURS = {"review": "yellow", "sampled": "cyan", "automatic": "green"}


def register(cli: typer.Typer) -> None:
    cli.command()(trust)


def trust(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="Show this one's history, or change it.")] = None,
    level: Annotated[str | None, typer.Option("--level", metavar="LEVEL", help=f"Move it to {_LEVELS}.")] = None,
    ceiling: Annotated[str | None, typer.Option(metavar="LEVEL", help="The highest level that it may earn.")] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why, for the audit trail.")] = "",
    by: options.ByOption = None,
    tenant: options.TenantOption = None,
    limit: Annotated[int, typer.Option(min=1, max=10**9, metavar="N", help="Entries of history to show.")] = 30,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Show how far each tool or agent is trusted without review, and override it."""
    from corridor.memory import Archive

    change: dict[str, Any] = {"level": level, "ceiling": ceiling}
    changing = level is not None or ceiling is not None
    if changing and name is None:
        raise UsageError("name the trust to change, as in `corridor trust refunds --level review`")
    target = open_target(app, store, demo)

    async def main() -> list[TrustLevel]:
        archive = Archive(target.app)
        if name is None:
            return await archive.trust(tenant=tenant, all_tenants=tenant is None)
        whose = await _only_tenant(archive, name) if tenant is None else tenant
        if changing:
            return [await archive.set_trust(name, tenant=whose, by=values.who(by), reason=reason, **change)]
        return await archive.trust_history(name, tenant=whose, limit=limit)

    found = target.perform(main)
    if as_json:
        output.print_json(found[0] if changing else found)
    elif not found:
        output.say("No trust levels yet. One appears when a run first consults its Trust.")
    elif name is None or changing:
        rows = [[it.tenant, it.name, *_state(it), wording.moment(it.at)] for it in found]
        output.table(["tenant", "name", "level", "approvals", "ceiling", "updated"], rows)
    else:
        rows = [[wording.moment(it.at), it.event, it.by, *_state(it), it.run_id or "", it.reason] for it in found]
        output.table(["when", "event", "by", "level", "approvals", "ceiling", "run", "reason"], rows)


async def _only_tenant(archive: Archive, name: str) -> str:
    owners = [it.tenant for it in await archive.trust(all_tenants=True) if it.name == name]
    if not owners:
        raise NotFound(f"there is no trust named {name!r}. `corridor trust` lists them")
    if len(owners) > 1:
        raise UsageError(f"several tenants have a trust {name!r}: add --tenant with one of {', '.join(owners[:10])}")
    return owners[0]


def _state(it: TrustLevel) -> list[str | Styled]:
    progress = str(it.streak) if it.needed is None else f"{it.streak} of {it.needed}"
    return [Styled(it.level, _COLOURS[it.level]), progress, it.ceiling]
