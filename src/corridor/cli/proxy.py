"""`corridor proxy`."""

from __future__ import annotations

import asyncio
import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from corridor.cli import exits, options, output, values
from corridor.cli.signals import on_stop
from corridor.errors import UsageError
from corridor.extras import how_to_install

if TYPE_CHECKING:
    from corridor.proxy.calls import Client
    from corridor.proxy.config import Config
    from corridor.proxy.gateway import Proxy

DEFAULT_PORT = 8765


def register(cli: typer.Typer) -> None:
    cli.command()(proxy)


def proxy(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The proxy's file, in YAML.")],
    http: Annotated[bool, typer.Option("--http", help="Serve Streamable HTTP, and not stdio.")] = False,
    host: Annotated[
        str | None, typer.Option("--host", metavar="ADDRESS", help="With --http. By default 127.0.0.1.")
    ] = None,
    port: Annotated[
        int | None,
        typer.Option("--port", min=0, max=65535, metavar="N", help=f"With --http. By default {DEFAULT_PORT}."),
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Check the file against the server, and exit.")] = False,
    session: Annotated[
        str, typer.Option("--session", metavar="NAME", help="The session of a call that names none.")
    ] = "default",
    by: options.StarterOption = None,
    drain: options.DrainOption = 20.0,
    store: options.StoreOption = None,
) -> None:
    """Put an MCP server behind the gateway: gates, approvals, keys and the audit trail, for any MCP client."""
    with _needing("mcp"):
        from corridor.proxy.calls import Client, check_session
        from corridor.proxy.config import read_config, read_store
        from corridor.proxy.gateway import Proxy

    if not http and (host is not None or port is not None):
        raise UsageError("--host and --port are for --http: add it")
    if http and by is not None:
        raise UsageError("over HTTP, a client's name is that of its key: leave out --by")
    if store is not None and not store.strip():
        raise UsageError("--store is empty: give a store's URL or a SQLite file, or leave it out")
    config, session = read_config(file), check_session(session)
    if not http:  # over HTTP, a key may bring more
        config.check_context()
    output.show_logged_warnings()
    if check:
        asyncio.run(_check(config))
        return
    gateway = Proxy(config, store or read_store(file))
    if http:
        flags = ["--app", str(file)] if store is None else ["--store", "URL" if "://" in store else store]
        port = DEFAULT_PORT if port is None else port
        asyncio.run(_over_http(gateway, host or "127.0.0.1", port, session, drain, flags))
    else:
        asyncio.run(_over_stdio(gateway, Client(values.who(by), config.context, session), drain))


@contextlib.contextmanager
def _needing(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise UsageError(f"the proxy needs {error.name}. {how_to_install(extra)}") from None


async def _check(config: Config) -> None:
    """It opens no store, and so accepts nothing."""
    from corridor.proxy.toolset import checked_tools

    for name, tool in (await checked_tools(config)).items():
        rules = tool.write or tool.read
        gates = ", ".join(gate.name for gate in rules.gates) if rules else ""
        key = f"key({', '.join(tool.write.key)})" if tool.write and tool.write.key else ""
        output.say("  ".join(filter(None, ["write" if tool.write else "read ", name, key, gates])))


async def _over_stdio(gateway: Proxy, client: Client, drain: float) -> None:
    from corridor.proxy.mcp_server import serve_stdio

    told = asyncio.get_running_loop().create_future()
    async with gateway.running(drain):
        serving = asyncio.create_task(serve_stdio(gateway, client))
        with on_stop(told.cancel):
            await asyncio.wait([serving, told], return_when=asyncio.FIRST_COMPLETED)
        serving.cancel()
    if told.done():
        os._exit(exits.OK)  # nothing else ends the thread that reads stdin
    serving.result()


async def _over_http(gateway: Proxy, host: str, port: int, session: str, drain: float, flags: list[str]) -> None:
    with _needing("server"):
        from corridor.proxy.http import PATH, serving_http
        from corridor.server.hosting import address_of, listen
        from corridor.server.tables import access, server_sql

    told, tenant = asyncio.Event(), gateway.config.tenant
    with listen(host, port) as listener:
        async with gateway.running(drain), serving_http(gateway, listener, session):
            with on_stop(told.set):
                output.say(f"Serving on {address_of(listener)}{PATH}", err=True)
                keys = await access.list_keys(server_sql(gateway.runtime.store), tenant)
                if not any(key.role == "runner" and not key.revoked_at for key in keys):
                    command = output.command_line("keys", "create", "--tenant", tenant, "--role", "runner", *flags)
                    output.say(f"No client has a key yet. To make one: {command}", err=True)
                await told.wait()
