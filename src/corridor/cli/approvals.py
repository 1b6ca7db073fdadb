"""`corridor approvals`."""

from __future__ import annotations

from typing import Annotated

import typer

from corridor.cli import options, output, wording
from corridor.cli.output import Styled
from corridor.cli.standing import subject_of, ways_to_decide
from corridor.cli.target import open_target


def register(cli: typer.Typer) -> None:
    cli.command()(approvals)


def approvals(
    tenant: options.TenantFilterOption = None,
    limit: Annotated[int | None, typer.Option(min=1, max=10**9, metavar="N", help="Only the N oldest.")] = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """List what waits for a person, oldest first."""
    target = open_target(app, store, demo)
    requests = target.perform(lambda: target.app.approvals(tenant=tenant, all_tenants=tenant is None, limit=limit))
    if as_json:
        output.print_json(requests)
        return
    for request in requests:
        expiry = "" if request.expires_at is None else f", expires {wording.moment(request.expires_at)}"
        where = f"  run {request.run_id}, tenant {request.tenant}, since {wording.moment(request.created_at)}{expiry}"
        output.say(Styled(request.id, "bold"), "  ", Styled(request.kind, "yellow"), Styled(where, "dim"))
        for line in filter(None, (subject_of(request), request.reason, request.key and f"key: {request.key}")):
            output.say(f"  {line}")
        for _, command in ways_to_decide(target, request):
            output.say(Styled(f"  {command}", "dim"))
        output.say()
    output.say(f"{wording.count(len(requests), 'open request')}." if requests else "Nothing waits for a person.")
