"""`corridor restore`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from corridor.cli import options, output, wording
from corridor.cli.target import Target, open_target

if TYPE_CHECKING:
    from corridor.records import Restoration


def register(cli: typer.Typer) -> None:
    cli.command()(restore)


def restore(
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="A backup. Without one, list what is left to clear.")
    ] = None,
    in_place: Annotated[
        bool, typer.Option("--in-place", help="Mark a store that was put back by other means, such as a snapshot.")
    ] = False,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Put a backup back, and list the runs to clear and the period whose keys are unknown.

    Stop the store's workers and servers first. A SQLite store that is replaced is kept beside the new one. A
    PostgreSQL store must be empty.
    """
    from corridor import records

    target = open_target(app, store, demo, create=file is not None)
    restored = target.perform(lambda: records.restore(target.app, file, in_place=in_place))
    if as_json:
        output.print_json(_as_json(restored))
        return
    if file is not None:
        output.say(f"Restored {file} to {target.app.runtime.location}.")
    if restored.replaced:
        output.say(f"The store that was there is kept as {restored.replaced}.")
    if restored.periods:
        _print_unknown_keys(restored)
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
    }


def _print_unknown_keys(restored: Restoration) -> None:
    for since, until in restored.periods:
        end = "now" if until is None else wording.moment(until)
        output.say(f"Keys used from {wording.moment(since)} until {end} are unknown.")
    output.say("A new run could repeat a write of that time: check the other system before you send that work again.")
    if restored.lost_writes is not None:
        output.say(f"The replaced store has {wording.count(len(restored.lost_writes), 'write')} that the backup lacks.")
    if restored.lost_writes:
        output.table(["tenant", "run", "key", "state"], restored.lost_writes)
        output.say("Of these, the keys of runs that the backup lacks were carried over, so they will not be repeated.")


def _print_runs(restored: Restoration, target: Target) -> None:
    if not restored.runs:
        output.say("No run is left to clear.")
        return
    output.say(f"{wording.count(len(restored.runs), 'run')} to clear:")
    output.table(["tenant", "run", "flow", "status"], restored.runs)
    output.say("As they go on, each write is first looked up with its tool's reconcile, or else a person is asked.")
    output.say(f"Start the workers, and see what is asked with: {output.command_line('approvals', *target.flags)}")
