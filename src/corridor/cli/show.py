"""`corridor show`."""

from __future__ import annotations

from typing import Annotated

import typer

from corridor.cli import options, output, wording
from corridor.cli.output import Styled
from corridor.cli.standing import Standing, standing_of
from corridor.cli.target import Target, open_target
from corridor.cli.tree import print_tree
from corridor.errors import StoreError
from corridor.events import Event
from corridor.store.chain import first_fault
from corridor.store.protocol import RunRow
from corridor.store.reader import event_from
from corridor.values.packing import as_text, loads
from corridor.views.amounts import AppAmounts
from corridor.views.trace import Span, build_trace


def register(cli: typer.Typer) -> None:
    cli.command()(show)


def show(
    id: options.RunArgument,
    whole: Annotated[bool, typer.Option("--all", help="Fold nothing, and cut no value short.")] = False,
    raw: Annotated[bool, typer.Option("--events", help="Print the journal itself, as JSON Lines.")] = False,
    tenant: options.TenantOption = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Show a run as a tree: each call, its cost and time, the gates' verdicts and who decided."""
    target = open_target(app, store, demo)
    try:
        run, events, standing = target.perform(lambda: _load(target, id, tenant))
        root = build_trace(events)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise StoreError(f"the journal of run {id!r} is damaged: `corridor verify` says where") from error
    if raw:
        for event in filter(lambda event: event.seq, events):
            output.print_json(event)
    elif as_json:
        output.print_json(standing.as_object() | {"flow": run.flow, "usage": root.usage, "trace": root})
    else:
        AppAmounts(target.app.runtime.registry).show_in(root)
        _print_heading(run, root, whole)
        if print_tree(root, whole=whole):
            output.say(Styled("This run is long, so parts are folded. --all shows them.", "dim"))
        if root.output is not None:
            output.say(Styled("output: ", "dim"), output.tame(as_text(root.output), None if whole else 2000))
        if run.owner is None:
            standing.print_next()


async def _load(target: Target, id: str, tenant: str | None) -> tuple[RunRow, list[Event], Standing]:
    run, store = await target.find_run(id, tenant), target.app.runtime.store
    rows = await store.events(run.number)
    if fault := first_fault(run, rows):
        output.warn(f"this journal cannot be trusted: {fault}")
    events = [event_from(id, row) for row in rows]
    # A decision waits in the inbox until the run is carried on. It has been made all the same.
    for signal in await store.inbox(run.number):
        events.append(Event(id, 0, run.updated_at, signal.type, signal.path, loads(signal.payload)))
    return run, events, await standing_of(target, run)


def _print_heading(run: RunRow, root: Span, whole: bool) -> None:
    reason = root.reason if root.status == run.status else run.reason
    because = f": {output.tame(reason, None if whole else 500)}" if reason and run.status != "waiting" else ""
    because += f" ({output.tame(root.origin, None)})" if root.origin and root.status == run.status else ""
    output.say(Styled(run.id, "bold"), f"  {run.flow}  ", wording.coloured(run.status), because)
    facts = [f"tenant {run.tenant}", f"started {wording.moment(run.created_at)}"]
    facts += [f"active {wording.duration(root.usage.seconds)}", *wording.spend(root.usage)]
    output.say(Styled(", ".join(facts), "dim"))
    if root.input is not None:
        output.say(Styled("input: ", "dim"), output.tame(as_text(root.input), None if whole else 500))
