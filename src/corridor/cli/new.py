"""`corridor new`."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Annotated

import typer

from corridor.cli import options, output
from corridor.proof.advise import SHAPES


def register(cli: typer.Typer) -> None:
    cli.command()(new)


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write it. Nothing there is replaced.")],
    shape: Annotated[str, typer.Option("--shape", metavar="SHAPE", help=f"One of {', '.join(SHAPES)}.")] = "flow",
    as_json: options.JsonOption = False,
) -> None:
    """Write a runnable project of one shape, with tests."""
    from corridor.proof.new import new as write_project

    written = write_project(folder, shape)
    if as_json:
        output.print_json({"folder": str(written[0].parent), "shape": shape, "files": [str(path) for path in written]})
        return
    output.say(f"Wrote {', '.join(path.name for path in written)}. It runs with no key:")
    output.say(f"  cd {shlex.quote(str(written[0].parent))}")
    for words in (("run", "app:app", "support", "Please refund order A-2"), ("check", "app:app", "--strict")):
        output.say(f"  {output.command_line(*words)}")
