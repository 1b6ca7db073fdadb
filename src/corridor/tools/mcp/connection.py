"""A connection to an MCP server, and opening it again when it is lost."""

from __future__ import annotations

import asyncio
import contextlib
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from corridor.errors import UsageError
from corridor.extras import how_to_install

if TYPE_CHECKING:
    from mcp import Client, types

T = TypeVar("T")
START_TIMEOUT = 60.0
LIST_TIMEOUT = 60.0
REJECTED = (-32601, -32602)  # JSON-RPC: unknown method, invalid parameters
_SERVER_ERROR = -32000
_INVALID_REQUEST = -32600  # also the SDK's own code for an HTTP answer that it cannot read
_MAX_PAGES = 100


@dataclass(frozen=True, slots=True)
class Endpoint:
    """`settings` are environment variables for a `command`, and headers for a `url`."""

    command: Sequence[str] = field(repr=False)
    url: str | None = field(repr=False)
    settings: Mapping[str, str] = field(repr=False)
    folder: Path | None = None  # that the command starts in
    checks_results: bool = True  # against their tools' output schemas


class Link:
    """The connection to one endpoint, opened when it is needed. It belongs to one event loop."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._connection: Connection | None = None

    async def send(self, action: Callable[[Client], Awaitable[T]]) -> T:
        """For a request that must not be repeated."""
        return await self._open().use(action)

    async def ask(self, action: Callable[[Client], Awaitable[T]]) -> T:
        """For requests that are safe to repeat: if the server has gone, connect again and try once more."""
        try:
            from mcp.shared.exceptions import ConnectionClosedError, MCPError
        except ImportError:
            raise UsageError(f"an MCP server needs the mcp package. {how_to_install('mcp')}") from None

        connection = self._open()
        try:
            return await connection.use(action)
        except (ConnectionError, ConnectionClosedError):
            pass
        except MCPError as error:
            # An HTTP server that has restarted refuses its old session with one of these codes.
            if not (self.endpoint.url and error.code in (_SERVER_ERROR, _INVALID_REQUEST)):
                raise
        await connection.close()
        return await self.send(action)

    async def close(self) -> None:
        if self._connection:
            await self._connection.close()

    def _open(self) -> Connection:
        if self._connection is None or not self._connection.is_open:
            self._connection = Connection(self.endpoint)
        return self._connection


async def list_tools(client: Client) -> list[types.Tool]:
    tools: list[types.Tool] = []
    cursor = None
    for _ in range(_MAX_PAGES):
        page = await client.list_tools(cursor=cursor, cache_mode="bypass")
        tools += page.tools
        if not (cursor := page.next_cursor):
            return tools
    raise ValueError(f"its list goes on past {_MAX_PAGES} pages")


class Connection:
    """The SDK's client must be opened and closed by one task. This is that task, so anyone can close it at any time."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._client: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
        self._closing = asyncio.Event()
        self._task = asyncio.create_task(self._hold(endpoint))
        self._failure = "it was closed"

    @property
    def is_open(self) -> bool:
        return not (self._task.done() or self._closing.is_set())

    async def use(self, action: Callable[[Client], Awaitable[T]]) -> T:
        """Raises `ConnectionError` as soon as the connection is lost, even if the SDK would go on waiting."""
        client = await self._before_the_end(self._client)
        call = asyncio.ensure_future(action(client))
        try:
            return await self._before_the_end(call)
        finally:
            call.cancel()

    async def _before_the_end(self, future: asyncio.Future[T]) -> T:
        either: list[asyncio.Future[object]] = [future, self._task]  # type: ignore[list-item]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if future.done() and not future.cancelled():
            return future.result()
        raise ConnectionError(self._failure)

    async def close(self) -> None:
        if not self._closing.is_set() and not self._client.done():
            self._task.cancel()
        self._closing.set()
        await asyncio.wait([self._task])

    async def _hold(self, endpoint: Endpoint) -> None:
        starting = asyncio.timeout(START_TIMEOUT)  # or else a server that hangs at its start is waited on for good
        try:
            async with starting, _connect(endpoint) as client:
                starting.reschedule(None)
                self._client.set_result(client)
                await self._closing.wait()
        except Exception as error:
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            late = f"no answer within {START_TIMEOUT:g} seconds"
            self._failure = late if starting.expired() else f"{type(error).__name__}: {error}"


@contextlib.asynccontextmanager
async def _connect(endpoint: Endpoint) -> AsyncIterator[Client]:
    import httpx2
    from mcp import Client
    from mcp.client.stdio import StdioServerParameters, stdio_client
    from mcp.client.streamable_http import streamable_http_client

    command, settings = endpoint.command, dict(endpoint.settings)
    async with contextlib.AsyncExitStack() as stack:
        if command:
            process = StdioServerParameters(
                command=command[0], args=list(command[1:]), env=settings, cwd=endpoint.folder
            )
            transport = stdio_client(process, errlog=sys.__stderr__ or sys.stderr)
        else:
            # The gateway's timeout bounds each call.
            http = httpx2.AsyncClient(headers=settings, timeout=httpx2.Timeout(30, read=None))
            transport = streamable_http_client(endpoint.url or "", http_client=await stack.enter_async_context(http))
        yield await stack.enter_async_context(Client(transport, validate_tool_results=endpoint.checks_results))
