"""`corridor restore`."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from corridor.cli import options, output, wording
from corridor.cli.target import Target, open_target

if TYPE_CHECKING:
    from corridor.records import Restoration
    from corridor.records.carrying import Carried


def register(cli: typer.Typer) -> None:
    cli.command()(restore)


def restore(
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="A backup. Without one, list what is left to clear.")
    ] = None,
    in_place: Annotated[
        bool, typer.Option("--in-place", help="Mark a store that was put back by other means, such as a snapshot.")
    ] = False,
    replaces: Annotated[
        str | None,
        typer.Option(
            metavar="URL", help="The store that this one takes over from, unless it is the file in its place."
        ),
    ] = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Put a backup back, and list what was carried over from the replaced store, and the runs to clear.

    Stop the store's workers and servers first. A SQLite store that is replaced is kept beside the new one. A
    PostgreSQL store must be empty: name the old one with --replaces.
    """
    from corridor import records

    target = open_target(app, store, demo, create=file is not None)
    restored = target.perform(lambda: records.restore(target.app, file, in_place=in_place, replaces=replaces))
    if as_json:
        output.print_json(_as_json(restored))
        return
    if file is not None:
        output.say(f"Restored {file} to {target.app.runtime.location}.")
    if restored.replaced:
        output.say(f"The store that was there is kept as {restored.replaced}.")
    if restored.periods:
        _print_periods(restored, is_new=file is not None or in_place)
        _print_runs(restored, target)
    else:
        command = output.command_line("restore", "--in-place", *target.flags)
        output.say(f"This store has no record of a restore. If it was put back from a snapshot, mark it: {command}")


def _as_json(restored: Restoration) -> dict[str, object]:
    lost = restored.lost_writes
    return {
        "runs": [run._asdict() for run in restored.runs],
        "periods": [period._asdict() for period in restored.periods],
        "replaced": restored.replaced and str(restored.replaced),
        "lost_writes": None if lost is None else [write._asdict() for write in lost],
        "carried": restored.carried and dataclasses.asdict(restored.carried),
    }


def _print_periods(restored: Restoration, *, is_new: bool) -> None:
    for since, until in restored.periods:
        end = "now" if until is None else wording.moment(until)
        output.say(f"The store has lost the time from {wording.moment(since)} until {end}.")
    if restored.carried:
        _print_carried(restored.carried)
        _print_lost_writes(restored)
    elif is_new:
        output.say("Nothing was carried over, as no replaced store was read. The keys used in that time are unknown.")
    else:
        output.say("The keys used in that time are unknown, unless the restore said that it carried them over.")
    if is_new and not (restored.carried and restored.carried.is_complete):
        output.say(
            "A new run could repeat a write of that time: check the other system before you send that work again."
        )
        output.say("Repeat that time's erasures, cancellations, revocations, pauses and changes of trust.")


def _print_carried(carried: Carried) -> None:
    counts = {
        "write key": carried.write_keys,
        "erased or pruned run": carried.erased_runs,
        "cancelled run": carried.cancelled_runs,
        "deleted memory item": carried.memories,
        "erased event": carried.events,
        "revoked API key": carried.revoked_keys,
        "pause": carried.pauses,
        "lowered trust level": carried.trust_levels,
    }
    said = ", ".join(wording.count(number, noun) for noun, number in counts.items() if number)
    output.say(f"Carried over from the replaced store: {said or 'nothing'}.")
    if carried.unread:
        output.say(f"It is damaged, so these could not all be read: {', '.join(carried.unread)}.")
    elif not carried.is_complete:
        output.say("It has itself lost part of the time, so more may have happened than it knows.")


def _print_lost_writes(restored: Restoration) -> None:
    if not (lost := restored.lost_writes):
        return
    output.say(f"It has {wording.count(len(lost), 'write')} that the backup lacks:")
    rows = [[write.tenant, write.run, write.key, write.state, "yes" if write.carried else "no"] for write in lost]
    output.table(["tenant", "run", "key", "state", "carried"], rows)
    if not all(write.carried for write in lost):
        output.say("A write that was not carried had been undone. Its own run clears it, if that is still open.")


def _print_runs(restored: Restoration, target: Target) -> None:
    if not restored.runs:
        output.say("No run is left to clear.")
        return
    output.say(f"{wording.count(len(restored.runs), 'run')} to clear:")
    output.table(["tenant", "run", "flow", "status"], restored.runs)
    output.say("As they go on, each write is first looked up with its tool's reconcile, or else a person is asked.")
    output.say(f"Start the workers, and see what is asked with: {output.command_line('approvals', *target.flags)}")
