"""The proxy over Streamable HTTP. Every request needs a runner's key, on loopback too. None may come from a page."""

from __future__ import annotations

import contextlib
import socket
from collections.abc import AsyncIterator
from typing import Any

from mcp.server.context import ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from corridor.errors import CorridorError
from corridor.proxy.calls import Client, check_session
from corridor.proxy.gateway import Proxy
from corridor.proxy.mcp_server import server_for
from corridor.server.guard import bearer
from corridor.server.hosting import serving
from corridor.server.refusals import Refusal, refusal_for
from corridor.server.tables import access, server_sql

PATH = "/mcp"
SESSION_HEADER = "corridor-session"


@contextlib.asynccontextmanager
async def serving_http(proxy: Proxy, listener: socket.socket, session: str) -> AsyncIterator[None]:
    """It keeps nothing of a connection, so a client goes on as it was after either side restarts."""
    server = server_for(proxy, _client_of)
    # A client that has gone must not count as having had its result.
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True, json_cancel_on_disconnect=True)

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            client = await _admit(proxy, Request(scope), session)
        except CorridorError as error:
            await refusal_for(error).as_json()(scope, receive, send)
            return
        await manager.handle_request({**scope, "state": {"client": client}}, receive, send)

    async with manager.run(), serving(answer, listener):
        yield


def _client_of(context: ServerRequestContext[Any]) -> Client:
    assert context.request is not None
    client: Client = context.request.state.client
    return client


async def _admit(proxy: Proxy, request: Request, session: str) -> Client:
    """All is settled before the body is read."""
    config = proxy.config
    if "origin" in request.headers:  # the proxy has no pages of its own
        raise Refusal(403, "cross_site", "the proxy does not take requests from a web page")
    if request.scope["path"].rstrip("/") != PATH:
        raise Refusal(404, "not_found", f"the proxy is at {PATH}")
    key = await access.key_for_secret(server_sql(proxy.runtime.store), bearer(request))
    if key is None or key.tenant != config.tenant:
        raise Refusal(401, "unauthenticated", "send a valid key of the proxy's tenant, as `Authorization: Bearer KEY`")
    if key.role != "runner":  # with an approver's key, a client could approve its own calls through the API
        raise Refusal(403, "forbidden", f"the proxy takes only a runner's key, and this one's role is {key.role}")
    for name in key.context.keys() & config.context.keys():
        if key.context[name] != config.context[name]:
            raise Refusal(403, "forbidden", f"this key and the proxy's file differ on the context's {name!r}")
    session = check_session(request.headers.get(SESSION_HEADER, session))
    return Client(key.name, {**config.context, **key.context}, session)
