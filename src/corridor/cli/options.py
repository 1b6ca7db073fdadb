"""The options that commands share. Use them as annotations: `store: StoreOption = None`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from corridor.cli.tenants import note_tenant

_APP_HELP = "Where the App is: module:name, found from the current folder, or file.py:name."

AppArgument = Annotated[str, typer.Argument(metavar="MODULE:APP", help=_APP_HELP)]
ServedAppArgument = Annotated[str | None, typer.Argument(metavar="MODULE:APP", help="The app, as for --app.")]
FlowArgument = Annotated[str, typer.Argument(metavar="FLOW", help="The flow's name.")]
InputArgument = Annotated[str | None, typer.Argument(metavar="INPUT", help="JSON, or else text. - reads stdin.")]
RunArgument = Annotated[str, typer.Argument(metavar="RUN", help="The run's id.")]

AppOption = Annotated[str | None, typer.Option("--app", envvar="CORRIDOR_APP", metavar="MODULE:APP", help=_APP_HELP)]
StoreOption = Annotated[
    str | None,
    typer.Option(
        "--store",
        envvar="CORRIDOR_STORE",
        metavar="URL",
        help="A store's URL, or a SQLite file. By default the app's store, or else ./corridor.db.",
    ),
]
DemoOption = Annotated[
    Path | None, typer.Option("--demo", metavar="DIR", help="Use the app and the store that `corridor demo` left here.")
]
TenantOption = Annotated[
    str | None, typer.Option("--tenant", metavar="NAME", callback=note_tenant, help="The tenant to act for.")
]
TenantFilterOption = Annotated[
    str | None,
    typer.Option(
        "--tenant", metavar="NAME", callback=note_tenant, help="Only this tenant's. By default, every tenant's."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
QuietOption = Annotated[bool, typer.Option("--quiet", "-q", help="Print no progress.")]
ByOption = Annotated[
    str | None,
    typer.Option("--by", metavar="NAME", help="Who decides, for the audit trail. By default, your login name."),
]
StarterOption = Annotated[
    str | None, typer.Option("--by", metavar="NAME", help="Who starts the run. By default, your login name.")
]
GroupsOption = Annotated[
    list[str] | None, typer.Option("--group", metavar="NAME", help="A group that you are in, such as finance.")
]
ContextOption = Annotated[
    str | None, typer.Option("--context", metavar="JSON", help="What you vouch for, such as the signed-in user.")
]
AtOption = Annotated[
    str | None,
    typer.Option(
        "--at",
        metavar="CHECKPOINT",
        help="A checkpoint: its number, its path, or the name of a node or tool for its last result.",
    ),
]
DrainOption = Annotated[
    float,
    typer.Option("--drain", min=0, metavar="SECONDS", help="On SIGTERM, how long runs in progress get to finish."),
]

WorldOption = Annotated[
    str | None,
    typer.Option(
        "--world", metavar="MODULE:NAME", help="Makes fresh deps, or a whole App, for each run. Writes then are real."
    ),
]
StateOption = Annotated[
    str | None, typer.Option("--state", metavar="MODULE:NAME", help="Reads what writes have changed in the world.")
]
RealWritesOption = Annotated[
    bool, typer.Option("--real-writes", help="With no world, let every run really write, through the app's own deps.")
]

StepsOption = Annotated[int | None, typer.Option("--steps", metavar="N", help="Budget: model calls.")]
TokensOption = Annotated[int | None, typer.Option("--tokens", metavar="N", help="Budget: tokens.")]
UsdOption = Annotated[float | None, typer.Option("--usd", metavar="N", help="Budget: dollars.")]
SecondsOption = Annotated[float | None, typer.Option("--seconds", metavar="N", help="Budget: active time.")]
