"""`corridor approvals`."""

from __future__ import annotations

from typing import Annotated

import typer

from corridor.cli import options, output, values, wording
from corridor.cli.output import Styled
from corridor.cli.standing import subject_of, tally_of, ways_to_decide
from corridor.cli.target import open_target
from corridor.errors import UsageError
from corridor.runtime.requests import Request
from corridor.views.forks import ForkWrite, fork_writes
from corridor.views.later_messages import LaterMessage, later_messages


def register(cli: typer.Typer) -> None:
    cli.command()(approvals)


def approvals(
    tenant: options.TenantFilterOption = None,
    limit: Annotated[int | None, typer.Option(min=1, max=10**9, metavar="N", help="Only the N oldest.")] = None,
    mine: Annotated[bool, typer.Option("--mine", help="Only those that are yours to decide.")] = False,
    by: Annotated[
        str | None, typer.Option("--by", metavar="NAME", help="Who you are, for --mine. By default, your login name.")
    ] = None,
    groups: options.GroupsOption = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """List what waits for a person, oldest first."""
    if not mine and (by is not None or groups):
        raise UsageError("--by and --group say who you are for --mine: add it")
    target = open_target(app, store, demo)
    name = values.who(by) if mine else None

    async def main() -> tuple[list[Request], dict[str, list[ForkWrite]], dict[str, list[LaterMessage]]]:
        everyone = tenant is None
        found = await target.app.approvals(
            tenant=tenant, all_tenants=everyone, limit=limit, by=name, groups=groups or ()
        )
        sql = target.app.runtime.store.sql
        return found, await fork_writes(sql, found), await later_messages(sql, found)

    requests, forked, later = target.perform(main)
    if as_json:
        output.print_json(requests)
        return
    for request in requests:
        expiry = "" if request.expires_at is None else f", expires {wording.moment(request.expires_at)}"
        where = f"  run {request.run_id}, tenant {request.tenant}, since {wording.moment(request.created_at)}{expiry}"
        output.say(Styled(request.id, "bold"), "  ", Styled(request.kind, "yellow"), Styled(where, "dim"))
        key = request.key and f"key: {request.key}"
        for line in filter(None, (subject_of(request), request.reason, key, *tally_of(request))):
            output.say(f"  {line}")
        for warning in (*forked.get(request.id, ()), *later.get(request.id, ())):
            output.say(Styled(f"  Take care: {warning}", "red"))
        for _, command in ways_to_decide(target, request):
            output.say(Styled(f"  {command}", "dim"))
        output.say()
    if requests:
        output.say(f"{wording.count(len(requests), 'open request')}.")
    else:
        output.say(f"Nothing waits for {name or 'a person'}.")
