"""`corridor serve`."""

from __future__ import annotations

import asyncio
import logging
import os
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated

import typer

from corridor.cli import options, output
from corridor.cli.carrying import on_stop
from corridor.cli.target import open_target
from corridor.cli.worker import _Warnings
from corridor.errors import UsageError

if TYPE_CHECKING:
    import socket

    from corridor.server import Server

HostOption = Annotated[str, typer.Option("--host", metavar="ADDRESS", help="The address to listen on.")]
PortOption = Annotated[int, typer.Option("--port", min=0, max=65535, metavar="N", help="0 takes any free port.")]
_SECRET = "CORRIDOR_WEBHOOK_SECRET"


def register(cli: typer.Typer) -> None:
    cli.command()(serve)


def serve(
    where: Annotated[str | None, typer.Argument(metavar="MODULE:APP", help="The app, as for --app.")] = None,
    host: HostOption = "127.0.0.1",
    port: PortOption = 8000,
    webhook: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help=f"Post here when a run needs a person or ends, signed with ${_SECRET}."),
    ] = None,
    max_body: Annotated[int, typer.Option(min=1, metavar="BYTES", help="The largest request.")] = 2**20,
    max_rate: Annotated[int, typer.Option(min=1, metavar="N", help="Requests a minute, for each tenant.")] = 6000,
    max_open_runs: Annotated[
        int, typer.Option(min=1, metavar="N", help="Runs that run or wait, for each tenant.")
    ] = 10_000,
    max_streams: Annotated[int, typer.Option(min=1, metavar="N", help="Open streams, for each tenant.")] = 200,
    drain: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="On SIGTERM, how long runs in progress get to finish.")
    ] = 20.0,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
) -> None:
    """Serve the API and the console, and work runs. Callers need a key from `corridor keys create`."""
    from corridor.server import Quota, Server, Webhook
    from corridor.server.hosting import listen

    if not (where or app or demo):
        raise UsageError("name the app to serve: corridor serve MODULE:APP")
    if webhook and not os.environ.get(_SECRET):
        raise UsageError(f"webhooks are signed: set {_SECRET}. To make a secret: openssl rand -hex 24")
    hooks = [Webhook(url, os.environ[_SECRET]) for url in webhook or ()]
    quota = Quota(body_bytes=max_body, requests_per_minute=max_rate, open_runs=max_open_runs, streams=max_streams)
    target = open_target(where or app, store, demo, create=True)
    server = Server(target.app, quota=quota, webhooks=hooks, drain=drain)

    async def greet(address: str) -> None:
        from corridor.store.access import list_keys

        output.say(f"Serving on {address}", err=True)
        if all(key.revoked_at for key in await list_keys(target.app._dispatcher().store.sql, None)):
            command = output.command_line("keys", "create", "--tenant", "default", "--role", "admin", *target.flags)
            output.say(f"Nobody has a key yet. To make one: {command}", err=True)

    asyncio.run(host_until_stopped(server, listen(host, port), greet))


async def host_until_stopped(
    server: Server, listener: socket.socket, started: Callable[[str], Awaitable[None]]
) -> None:
    """`started` gets the server's address, once it answers there."""
    from corridor.server.hosting import address_of, hosting

    logging.basicConfig(handlers=[_Warnings(logging.WARNING)], format="%(message)s")
    told = asyncio.Event()
    with on_stop(told.set):
        async with hosting(server, listener):
            await started(address_of(listener))
            await told.wait()
            output.warn("stopping, once the runs in progress have finished. Another signal stops it now")
