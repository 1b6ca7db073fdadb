"""`corridor export`, `prune`, `erase` and `backup`."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from corridor.cli import exits, options, output, values, wording
from corridor.cli.target import open_target
from corridor.cli.verify import verify_key
from corridor.errors import UsageError
from corridor.store.sqlite_backup import set_aside

if TYPE_CHECKING:
    from corridor.records import Removal

_FileArgument = Annotated[Path, typer.Argument(metavar="FILE", help="A new file.")]
_RunOption = Annotated[str | None, typer.Option("--run", metavar="RUN", help="One run.")]
_DryRun = Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")]
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800, "y": 365 * 86400}


def register(cli: typer.Typer) -> None:
    for command in (export, prune, erase, backup):
        cli.command()(command)


def export(
    file: _FileArgument,
    run: _RunOption = None,
    tenant: options.TenantFilterOption = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Write the audit trail to a file that `corridor verify --file` checks with no store."""
    from corridor import records

    target = open_target(app, store, demo)

    async def work() -> int:
        whose = tenant if run is None else await target.tenant_of("run", run, tenant)
        return await records.export(target.app, file, tenant=whose, run=run, key=verify_key())

    count = target.perform(work)
    if as_json:
        output.print_json({"file": str(file), "runs": count})
    else:
        output.say(
            f"Exported {wording.count(count, 'run')}. Check with: {output.command_line('verify', '--file', str(file))}"
        )


def prune(
    older_than: Annotated[str, typer.Option(metavar="AGE", help="Since the run ended, such as 90d or 12h.")],
    tenant: options.TenantFilterOption = None,
    dry_run: _DryRun = False,
    by: options.ByOption = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Drop the content of runs that ended long ago. Their chains still verify, and business keys stay taken."""
    from corridor import records

    if not (age := re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) ?([smhdwy])", older_than.strip())):
        raise UsageError(f"--older-than {older_than!r} needs a number and one of s, m, h, d, w or y, as in 90d")
    seconds, who = float(age[1]) * _UNITS[age[2]], values.who(by)
    target = open_target(app, store, demo)
    removal = target.perform(lambda: records.prune(target.app, seconds, by=who, tenant=tenant, dry_run=dry_run))
    _report(removal, "pruned", dry_run, as_json)


def erase(
    run: _RunOption = None,
    entity: Annotated[str | None, typer.Option(metavar="ID", help="An entity's runs and memories.")] = None,
    field: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A field of the context that holds --entity. Repeatable.")
    ] = None,
    everything: Annotated[bool, typer.Option("--everything", help="All that --tenant has.")] = False,
    tenant: options.TenantOption = None,
    cancel: Annotated[bool, typer.Option("--cancel", help="First cancel those runs that have not ended.")] = False,
    dry_run: _DryRun = False,
    by: options.ByOption = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Erase the content of a run, an entity or a tenant, with forks and memories. It cannot be undone."""
    from corridor import records

    if [run is not None, entity is not None, everything].count(True) != 1:
        raise UsageError("say what to erase, with exactly one of --run RUN, --entity ID or --everything")
    if run is None and tenant is None:
        raise UsageError("add --tenant, to say whose data goes. A single-tenant app's is called default")

    target = open_target(app, store, demo)

    async def work() -> Removal:
        return await records.erase(
            target.app,
            tenant=await target.tenant_of("run", run or "", tenant),
            by=values.who(by),
            run=run,
            entity=entity,
            fields=field or (),
            whole_tenant=everything,
            cancel=cancel,
            dry_run=dry_run,
        )

    removal = target.perform(work)
    for id in removal.runs if dry_run and not as_json else ():
        output.say(id)
    _report(removal, "erased", dry_run, as_json)
    path = target.app.runtime.location.path
    for copy in set_aside(path) if path and not as_json else ():
        output.say(f"A restore left {copy}, which erasure does not reach: delete it.")
    raise typer.Exit(exits.FINDINGS if removal.kept else exits.OK)


def backup(
    file: _FileArgument,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Copy the store, consistently, while it is in use."""
    from corridor import records

    target = open_target(app, store, demo)
    target.perform(lambda: records.backup(target.app, file))
    if as_json:
        output.print_json({"file": str(file), "bytes": file.stat().st_size})
    else:
        output.say(f"The backup is {file} ({file.stat().st_size:,} bytes).")


def _report(removal: Removal, verb: str, dry_run: bool, as_json: bool) -> None:
    if as_json:
        output.print_json(output.fields_of(removal) | {"dry_run": dry_run})
        return
    for id, why in removal.kept.items():
        output.say(f"Kept {id}: {why}.")
    for id in removal.in_doubt:
        output.say(f"{id} has a write whose outcome is unknown: look for it in the other system. Its key stays taken.")
    removed = wording.count(len(removal.runs), "run")
    if removal.events:
        removed += f" and {wording.count(removal.events, 'unclaimed event')}"
    output.say(f"{removed} {'would be ' if dry_run else ''}{verb}.")
