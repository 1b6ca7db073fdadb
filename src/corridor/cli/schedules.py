"""`corridor schedules`."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import typer

from corridor.cli import options, output, wording
from corridor.cli.output import Styled
from corridor.cli.target import Target, open_target
from corridor.cli.tenants import require_tenant, tenant_hint
from corridor.errors import NotFound

if TYPE_CHECKING:
    from corridor.runtime.scheduling import ScheduleInfo


def register(cli: typer.Typer) -> None:
    cli.command()(schedules)


def schedules(
    where: options.ServedAppArgument = None,
    tenant: options.TenantFilterOption = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Show each schedule's last tick, how its run stands, and the next tick.

    It also says which ticks are overdue, and why. Without the app, it lists the schedules that workers have recorded
    in the store, which may include some that were removed since.
    """
    code = where or app
    # An app has its schedules, and they their tenants, before any worker has made a store or a run.
    target = open_target(code, store, demo, create=bool(code) and store is None, tenants=[tenant or ""])
    every = target.perform(target.app.schedules)
    found = [each for each in every if tenant in (None, each.tenant)]
    if tenant is not None and not found:
        if not every:
            target.perform(lambda: require_tenant(target.app.runtime.store.sql, tenant))
        raise NotFound(f"the tenant {tenant!r} has no schedule. {tenant_hint(tenant, {s.tenant for s in every})}")
    if as_json:
        output.print_json(found)
    elif found:
        output.table(["schedule", "tenant", "flow", "cron", "zone", "last", "status", "next"], list(map(_row, found)))
        for each in found:
            _explain_delay(each, target)
    elif target.has_code:
        output.say("This app has no schedules.")
    else:
        output.say("No worker has recorded a schedule in this store. For an app's own: corridor schedules MODULE:APP")


def _row(info: ScheduleInfo) -> list[str | Styled]:
    last, coming = _local(info.last, info.zone), _local(info.next, info.zone)
    return [
        info.name,
        info.tenant,
        info.flow,
        info.cron,
        info.zone,
        last,
        wording.coloured(info.last_status or ""),
        coming,
    ]


def _explain_delay(info: ScheduleInfo, target: Target) -> None:
    if info.due is None:
        return
    tick = f"{info.name}: the tick of {_local(info.due, info.zone)}"
    if info.held and info.last_run:
        output.say(f"{tick} is held until the last run ends: {target.command('show', info.last_run, info.tenant)}")
    else:
        output.say(f"{tick} is due, and no worker has started it")


def _local(tick: float | None, zone: str) -> str:
    return "never" if tick is None else datetime.fromtimestamp(tick, ZoneInfo(zone)).isoformat(" ")
