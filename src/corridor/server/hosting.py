"""Running a `Server` on uvicorn, until a signal drains it."""

from __future__ import annotations

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator, Iterator

import uvicorn
from starlette.types import ASGIApp

from corridor.errors import UsageError
from corridor.server.site import Server

_REQUEST_GRACE = 10


class _Uvicorn(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are the caller's: uvicorn would raise them again after a clean stop, and so exit with 143."""
        yield


def listen(host: str, port: int) -> socket.socket:
    """Bound before anything starts, so that a busy port is one clear error."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError, UnicodeError) as error:
        why = (getattr(error, "strerror", None) or str(error)).partition(" (while")[0]
        raise UsageError(f"cannot listen on {host}:{port} ({why}): choose another --host or --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms for an ACK
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextlib.asynccontextmanager
async def hosting(server: Server, listener: socket.socket) -> AsyncIterator[None]:
    """Serve during the block. Then stop listening, end the streams, answer what was asked, and drain the runs."""
    with listener:
        async with server.lifespan(), serving(server, listener):
            try:
                yield
            finally:
                server.service.feed.closed = True


@contextlib.asynccontextmanager
async def serving(app: ASGIApp, listener: socket.socket) -> AsyncIterator[None]:
    """Answer requests during the block, and those still open at its end."""
    # No access log: a search or a sign-in link would end up in it.
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=_REQUEST_GRACE,
    )
    host = _Uvicorn(config)
    task = asyncio.create_task(host.serve([listener]))
    try:
        while not (host.started or task.done()):
            await asyncio.sleep(0.01)
        if task.done():
            task.result()
        yield
    finally:
        host.should_exit = True
        await task
