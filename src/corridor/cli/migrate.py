"""`corridor migrate`."""

from __future__ import annotations

import asyncio
from typing import Annotated

import typer

from corridor.app import App
from corridor.cli import options, output
from corridor.cli.target import open_target
from corridor.errors import UsageError
from corridor.store import Location
from corridor.store.tables import FeatureSql, Tables


def feature_tables() -> list[Tables]:
    """Every feature's. Both stores get them all before a move, so that each table has a place in the same format."""
    from corridor.memory.tables import MEMORY
    from corridor.proxy.tables import PROXY
    from corridor.server.tables import SERVER
    from corridor.store.schedules import SCHEDULES
    from corridor.store.sessions import SESSIONS
    from corridor.views.contexts import CONTEXTS
    from corridor.views.index.tables import INDEX

    return [MEMORY, SERVER, CONTEXTS, INDEX, SCHEDULES, SESSIONS, PROXY]


def register(cli: typer.Typer) -> None:
    cli.command()(migrate)


def migrate(
    to: Annotated[str, typer.Option("--to", metavar="URL", help="An empty PostgreSQL store.")],
    rehearse: Annotated[
        bool, typer.Option("--rehearse", help="Leave the SQLite store in use. Start no worker on the copy.")
    ] = False,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Move a SQLite store to PostgreSQL: every table, waiting runs included, or else nothing.

    Stop its workers first. Afterwards the SQLite file can only be read, so that no run goes on in both places.
    """
    target = Location(to)
    source = open_target(app, store, demo).app
    counts = asyncio.run(_move(source, target, rehearse))
    if as_json:
        output.print_json(
            {"from": str(source.runtime.location), "to": str(target), "rows": counts, "retired": not rehearse}
        )
        return
    output.say(f"{'Copied' if rehearse else 'Moved'} {source.runtime.location} to {target}")
    for table, count in counts.items():
        if count:
            output.say(f"  {count:>10,}  {table}")
    if not rehearse:
        output.say("The SQLite file can now only be read. Make the new URL the app's store, and start its workers.")


async def _move(source: App, target: Location, rehearse: bool) -> dict[str, int]:
    path = source.runtime.location.path
    if path is None or target.address is None:
        raise UsageError("migrate moves a SQLite store (--store) to PostgreSQL (--to postgresql://user@host/database)")
    from corridor.records.transfer import transfer

    features = feature_tables()
    source.runtime.temporal = None
    async with source:  # opening it also checks the file, and brings its format up to date
        dispatcher = source.runtime.dispatcher
        await FeatureSql(dispatcher.store.sql, *features).prepare()
        held = [row for row in await dispatcher.store.owned() if dispatcher.is_held(row)]
    if held and not rehearse:
        raise UsageError(f"a live process is working on run {held[0].id}: stop this store's workers and servers first")
    return await transfer(path, target.address, features, retire=not rehearse, progress=_show_progress)


def _show_progress(table: str, copied: int, total: int) -> None:
    output.say(f"copied {copied:,} of {total:,} {table}", err=True)
