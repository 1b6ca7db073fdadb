"""`corridor diff`."""

from __future__ import annotations

from typing import Annotated

import typer

from corridor.cli import options, output
from corridor.cli.checkpoint_units import Units
from corridor.cli.history import outcome, say_if_amounts_are_bare, shown, timeline_of
from corridor.cli.output import Styled
from corridor.cli.target import open_target
from corridor.errors import UsageError
from corridor.views.timeline import Checkpoint, Timeline


def register(cli: typer.Typer) -> None:
    cli.command()(diff)


def diff(
    id: options.RunArgument,
    other: Annotated[str | None, typer.Argument(metavar="OTHER", help="Leave it out if RUN is a fork.")] = None,
    whole: Annotated[bool, typer.Option("--all", help="Cut no value short.")] = False,
    tenant: options.TenantOption = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Show where two runs of one tenant differ, or where a fork differs from its parent."""
    target, width = open_target(app, store, demo), None if whole else 300

    async def load() -> tuple[Timeline, Timeline]:
        given = await timeline_of(target, id, tenant)
        if other is not None:
            return given, await timeline_of(target, other, given.tenant)
        if given.parent is None:
            raise UsageError(f"run {id!r} is no fork, so name the run to compare it with: corridor diff RUN OTHER")
        return await timeline_of(target, given.parent, given.tenant), given

    first, second = target.perform(load)
    with output.prints_aside():
        found = first.diff(second)
    if as_json:
        output.print_json({"runs": [first.id, second.id], "checkpoints": found.checkpoints, "state": found.state})
        return
    our_units = target.perform(lambda: Units.of(target.app, first))
    their_units = target.perform(lambda: Units.of(target.app, second))
    _print_pair("runs", first.id, second.id)
    for ours, theirs in found.checkpoints:
        point = ours or theirs
        assert point is not None
        _print_pair(
            f"{point.kind} {point.path}".rstrip(), _side(ours, our_units, width), _side(theirs, their_units, width)
        )
    with output.prints_aside():
        before, after = our_units.of_latest_state(), their_units.of_latest_state()
    for name, (was, now) in found.state.items():
        _print_pair(f"state {name}", shown(was, before, name, width), shown(now, after, name, width))
    if found:
        say_if_amounts_are_bare(target, our_units)
    else:
        output.say("They do not differ.")


def _side(point: Checkpoint | None, units: Units, width: int | None) -> str | None:
    if point is None:
        return None
    said = outcome(point, units, width)
    return f"{point.name}: {said}" if point.kind == "end" else said


def _print_pair(heading: str, first: str | None, second: str | None) -> None:
    output.say(Styled(heading, "bold"))
    for sign, text, colour in (("-", first, "red"), ("+", second, "green")):
        if text is not None:
            output.say(Styled(f"  {sign} {text}", colour))
