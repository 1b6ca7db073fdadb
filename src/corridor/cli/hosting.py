"""Hosting a server until a signal stops it, for `serve` and `demo`."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from corridor.app import App
from corridor.cli import output
from corridor.cli.signals import on_stop

if TYPE_CHECKING:
    import socket

    from corridor.server import Server

HostOption = Annotated[str, typer.Option("--host", metavar="ADDRESS", help="The address to listen on.")]
PortOption = Annotated[int, typer.Option("--port", min=0, max=65535, metavar="N", help="0 takes any free port.")]
_LINK_SECONDS = 12 * 3600


async def host_until_stopped(
    server: Server, listener: socket.socket, alongside: Callable[[str], Coroutine[Any, Any, None]]
) -> None:
    """`alongside` gets the server's address, once it answers there. If it fails, the server stops."""
    from corridor.server.hosting import address_of, hosting

    output.show_logged_warnings()
    told = asyncio.get_running_loop().create_future()
    with on_stop(told.cancel):
        async with hosting(server, listener):
            task = asyncio.create_task(alongside(address_of(listener)))
            # A server whose worker has died would accept runs and finish none, so that stops it too.
            watched: set[asyncio.Future[Any]] = {task, told, *server.service.loops}
            try:
                while not told.done():
                    finished, watched = await asyncio.wait(watched, return_when=asyncio.FIRST_COMPLETED)
                    for each in finished - {told}:
                        each.result()
                output.warn("stopping, once the runs in progress have finished. Another signal stops it now")
            finally:
                task.cancel()
                await asyncio.wait([task])


@contextlib.asynccontextmanager
async def sign_in_links(app: App, url: str, tenants: Sequence[str], name: str) -> AsyncIterator[dict[str, str]]:
    """A link for each tenant that signs whoever opens it in as an admin, until the block ends."""
    from corridor.server.tables import access, server_sql

    sql, clock = server_sql(app.runtime.store), app.runtime.now
    keys = [(await access.create_key(sql, clock(), tenant, "admin", name))[0] for tenant in tenants]
    try:
        tokens = {key.tenant: await access.open_session(sql, clock(), key, "link", _LINK_SECONDS) for key in keys}
        yield {tenant: f"{url}/sign-in?token={token}" for tenant, token in tokens.items()}
    finally:
        for key in keys:
            await access.revoke_key(sql, clock(), key.id)
