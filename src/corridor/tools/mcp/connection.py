"""One connection to an MCP server."""

from __future__ import annotations

import asyncio
import contextlib
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from mcp import Client

T = TypeVar("T")
START_TIMEOUT = 60.0


class Connection:
    """The SDK's client must be opened and closed by one task. This is that task, so anyone can close it, in any order.

    `settings` are environment variables for a `command`, and headers for a `url`.
    """

    def __init__(self, command: Sequence[str] | None, url: str | None, settings: Mapping[str, str]) -> None:
        self._client: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
        self._closing = asyncio.Event()
        self._task = asyncio.create_task(self._hold(command, url, dict(settings)))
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

    async def _hold(self, command: Sequence[str] | None, url: str | None, settings: dict[str, str]) -> None:
        starting = asyncio.timeout(START_TIMEOUT)  # or else a server that hangs at its start is waited on for good
        try:
            async with starting, _connect(command, url, settings) as client:
                starting.reschedule(None)
                self._client.set_result(client)
                await self._closing.wait()
        except Exception as error:
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            late = f"no answer within {START_TIMEOUT:g} seconds"
            self._failure = late if starting.expired() else f"{type(error).__name__}: {error}"


@contextlib.asynccontextmanager
async def _connect(command: Sequence[str] | None, url: str | None, settings: dict[str, str]) -> AsyncIterator[Client]:
    import httpx2
    from mcp import Client
    from mcp.client.stdio import StdioServerParameters, stdio_client
    from mcp.client.streamable_http import streamable_http_client

    async with contextlib.AsyncExitStack() as stack:
        if command:
            process = StdioServerParameters(command=command[0], args=list(command[1:]), env=settings)
            transport = stdio_client(process, errlog=sys.__stderr__ or sys.stderr)
        else:
            # The gateway's timeout bounds each call.
            http = httpx2.AsyncClient(headers=settings, timeout=httpx2.Timeout(30, read=None))
            transport = streamable_http_client(url or "", http_client=await stack.enter_async_context(http))
        yield await stack.enter_async_context(Client(transport))
