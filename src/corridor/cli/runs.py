"""`corridor runs`."""

from __future__ import annotations

from typing import Annotated, get_args

import typer

from corridor.cli import options, output, wording
from corridor.cli.output import Styled
from corridor.cli.target import open_target
from corridor.runtime.results import RunInfo, Status, check_status
from corridor.values.labels import check_label

_STATUSES = ", ".join(get_args(Status))


def register(cli: typer.Typer) -> None:
    cli.command()(runs)


def runs(
    tenant: options.TenantFilterOption = None,
    status: Annotated[str | None, typer.Option("--status", metavar="STATUS", help=f"One of {_STATUSES}.")] = None,
    flow: Annotated[str | None, typer.Option(metavar="NAME", help="Only this flow's.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10**9, metavar="N", help="At most this many.")] = 50,
    before: Annotated[int | None, typer.Option(min=0, max=2**62, metavar="NUMBER", help="For the next page.")] = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """List runs, newest first."""
    check_status(status)
    if flow is not None:
        check_label(flow, "flow's name")
    target = open_target(app, store, demo)

    async def main() -> list[RunInfo]:
        return await target.app.runs(
            tenant=tenant, all_tenants=tenant is None, status=status, flow=flow, before=before, limit=limit + 1
        )

    found = target.perform(main)
    if as_json:
        output.print_json(found[:limit])
    elif found:
        headings = ["run", "tenant", "flow", "status", "started", "time", "calls", "cost", "reason"]
        output.table(headings, [_row(run) for run in found[:limit]])
    else:
        output.say("No runs match." if tenant or status or flow or before else "There are no runs yet.")
    if found[limit:]:
        output.warn(f"there are older runs: add --before {found[limit - 1].number}, or a larger --limit")


def _row(run: RunInfo) -> list[str | Styled]:
    usage = run.usage
    costs = [wording.duration(usage.seconds), str(usage.steps), wording.cost(usage) if usage.steps else "-"]
    started = wording.moment(run.created_at)
    return [run.id, run.tenant, run.flow, wording.coloured(run.status), started, *costs, output.tame(run.reason, 60)]
