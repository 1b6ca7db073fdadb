"""The options that commands share. Use them as annotations: `store: StoreOption = None`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

_APP_HELP = "Where the App is: module:name, found from the current folder, or file.py:name."

AppArgument = Annotated[str, typer.Argument(metavar="MODULE:APP", help=_APP_HELP)]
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
TenantOption = Annotated[str | None, typer.Option("--tenant", metavar="NAME", help="The tenant to act for.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
QuietOption = Annotated[bool, typer.Option("--quiet", "-q", help="Print no progress.")]
ByOption = Annotated[
    str | None,
    typer.Option("--by", metavar="NAME", help="Who decides, for the audit trail. By default, your login name."),
]
RunArgument = Annotated[str, typer.Argument(metavar="RUN", help="The run's id.")]

StepsOption = Annotated[int | None, typer.Option("--steps", metavar="N", help="Budget: model calls.")]
TokensOption = Annotated[int | None, typer.Option("--tokens", metavar="N", help="Budget: tokens.")]
UsdOption = Annotated[float | None, typer.Option("--usd", metavar="N", help="Budget: dollars.")]
SecondsOption = Annotated[float | None, typer.Option("--seconds", metavar="N", help="Budget: active time.")]
