"""`corridor serve`."""

from __future__ import annotations

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from corridor.app import App
from corridor.cli import options, output, temporal
from corridor.cli.progress import on_stop
from corridor.cli.target import open_target
from corridor.errors import UsageError
from corridor.server.tables import access, server_sql

if TYPE_CHECKING:
    import socket

    from corridor.server import Server

HostOption = Annotated[str, typer.Option("--host", metavar="ADDRESS", help="The address to listen on.")]
PortOption = Annotated[int, typer.Option("--port", min=0, max=65535, metavar="N", help="0 takes any free port.")]
_SECRET = "CORRIDOR_WEBHOOK_SECRET"
_LINK_SECONDS = 12 * 3600


def register(cli: typer.Typer) -> None:
    cli.command()(serve)


def serve(
    where: options.ServedAppArgument = None,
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
    drain: options.DrainOption = 20.0,
    address: temporal.AddressOption = None,
    namespace: temporal.NamespaceOption = None,
    task_queue: temporal.TaskQueueOption = None,
    routes: temporal.RoutesOption = None,
    tls: temporal.TlsOption = None,
    ca: temporal.CaOption = None,
    cert: temporal.CertOption = None,
    key: temporal.KeyOption = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
) -> None:
    """Serve the API and the console, and work runs. Callers need a key from `corridor keys create`."""
    from corridor.server import Quota, Server, Webhook
    from corridor.server.hosting import listen
    from corridor.server.settings import HOW_TO_MAKE_A_SECRET

    if not (where or app or demo):
        raise UsageError("name the app to serve: corridor serve MODULE:APP")
    if webhook and not os.environ.get(_SECRET):
        raise UsageError(f"webhooks are signed: set {_SECRET}. To make a secret: {HOW_TO_MAKE_A_SECRET}")
    hooks = [Webhook(url, os.environ[_SECRET]) for url in webhook or ()]
    quota = Quota(body_bytes=max_body, requests_per_minute=max_rate, open_runs=max_open_runs, streams=max_streams)
    target = open_target(where or app, store, demo, create=True)
    temporal.configure(target.app, address, namespace, task_queue, routes, tls, ca, cert, key)
    server = Server(target.app, quota=quota, webhooks=hooks, drain=drain)

    async def greet(url: str) -> None:
        output.say(f"Serving on {url}", err=True)
        if all(key.revoked_at for key in await access.list_keys(server_sql(target.app.runtime.store), None)):
            command = output.command_line("keys", "create", "--tenant", "default", "--role", "admin", *target.flags)
            output.say(f"Nobody has a key yet. To make one: {command}", err=True)

    asyncio.run(host_until_stopped(server, listen(host, port), greet))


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
    """A link for each tenant that signs its holder in as an admin, until the block ends."""
    sql, clock = server_sql(app.runtime.store), app.runtime.services.clock
    keys = [(await access.create_key(sql, clock(), tenant, "admin", name))[0] for tenant in tenants]
    try:
        tokens = {key.tenant: await access.open_session(sql, clock(), key, "link", _LINK_SECONDS) for key in keys}
        yield {tenant: f"{url}/sign-in?token={token}" for tenant, token in tokens.items()}
    finally:
        for key in keys:
            await access.revoke_key(sql, clock(), key.id)
