"""`corridor draw`."""

from __future__ import annotations

from typing import Annotated

import typer

from corridor.cli import options, output
from corridor.cli.loading import load_app, load_flow
from corridor.shapes import mermaid


def register(cli: typer.Typer) -> None:
    cli.command()(draw)


def draw(
    app: options.AppArgument,
    flow: options.FlowArgument,
    depth: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Open nested flows this many levels deep. By default, all.")
    ] = None,
) -> None:
    """Print a flow as a Mermaid flowchart. Nothing runs, and no store is opened."""
    output.say_text(mermaid.draw(load_flow(load_app(app), flow), depth=depth).rstrip("\n"))
