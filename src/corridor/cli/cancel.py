"""`corridor cancel`."""

from __future__ import annotations

import typer

from corridor.cli import exits, options, output, values
from corridor.cli.standing import Standing, standing_of
from corridor.cli.target import open_target
from corridor.store.protocol import ENDED
from corridor.views.details import is_undoing


def register(cli: typer.Typer) -> None:
    cli.command()(cancel)


def cancel(
    id: options.RunArgument,
    tenant: options.TenantOption = None,
    by: options.ByOption = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Stop a run, wherever it runs, and close its requests. A saga's writes are undone."""
    target, name = open_target(app, store, demo), values.who(by)

    async def main() -> tuple[Standing, bool, bool]:
        before = await target.find_run(id, tenant)
        with output.prints_aside():
            await target.app.cancel(id, tenant=before.tenant, by=name)
        run = await target.find_run(id, before.tenant)
        undoing = run.status not in ENDED and await is_undoing(target.app.runtime.store, run)
        return await standing_of(target, run), before.status in ENDED, undoing

    standing, had_ended, undoing = target.perform(main)
    status = standing.result.status
    if as_json:
        output.print_json(standing.as_object() | {"undoing": undoing})
    elif undoing:
        output.say(f"{id} is stopped for good, but its saga is not undone yet. It ends once that is.")
        if status == "blocked" and not target.has_code:
            output.say("The undoing needs the app's tools, so a worker will do it.")
            standing.print_next()
        else:
            standing.print()
    elif status == "done" or (had_ended and status != "cancelled"):
        output.say(f"{id} was not cancelled: it had already ended, as {status}.")
    else:
        standing.print()
    raise typer.Exit(exits.OK if undoing or status == "cancelled" else exits.FINDINGS)
