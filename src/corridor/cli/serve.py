"""`corridor serve`."""

from __future__ import annotations

import asyncio
import os
from typing import Annotated

import typer

from corridor.cli import options, output, temporal
from corridor.cli.hosting import HostOption, PortOption, host_until_stopped
from corridor.cli.target import open_target
from corridor.errors import UsageError

_SECRET = "CORRIDOR_WEBHOOK_SECRET"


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
    from corridor.server.tables import access, server_sql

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
