"""The proxy as an MCP server. It offers the upstream's tools and none of its own, so a client can decide nothing."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.session import ServerSession
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from mcp.shared.exceptions import MCPError
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS

from corridor.errors import StoreError, UsageError
from corridor.proxy import replies
from corridor.proxy.calls import Client, check_session
from corridor.proxy.gateway import Proxy

log = logging.getLogger("corridor")
SESSION_META = "corridor/session"
_INSTRUCTIONS = (
    "Calls to these tools pass a policy. If one answers that it is pending, a person must decide it: tell the user, "
    "and make the same call again later to get its result. That never does it twice."
)


def server_for(proxy: Proxy, client_of: Callable[[ServerRequestContext[Any]], Client], **more: Any) -> Server[Any]:
    async def list_tools(context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        client_of(context)
        return types.ListToolsResult(tools=await proxy.tools())

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        client = client_of(context)
        try:
            session = check_session((params.meta or {}).get(SESSION_META, client.session))
        except UsageError as error:
            raise MCPError(types.INVALID_PARAMS, error.reason) from None
        try:
            return await proxy.call(replace(client, session=session), params.name, params.arguments or {})
        except StoreError as error:
            log.warning("a call failed: %s", error)
            return replies.notice("failed")

    name = proxy.config.name
    return Server(name, instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool, **more)


async def serve_stdio(proxy: Proxy, client: Client) -> None:
    """Until the client closes stdin."""
    bus = InMemorySubscriptionBus()
    older: ServerSession | None = None  # a client of the protocol's older versions is told without subscribing

    def client_of(context: ServerRequestContext[Any]) -> Client:
        nonlocal older
        if context.protocol_version in HANDSHAKE_PROTOCOL_VERSIONS:
            older = context.session
        return client

    async def announce() -> None:
        await bus.publish(ToolsListChanged())
        if older:
            await older.send_tool_list_changed()

    server = server_for(proxy, client_of, on_subscriptions_listen=ListenHandler(bus))
    options = server.create_initialization_options(NotificationOptions(tools_changed=True))
    proxy.listeners.append(announce)
    try:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, options)
    finally:
        proxy.listeners.remove(announce)
