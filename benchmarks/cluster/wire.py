"""Calls between the benchmark's processes, as lines of JSON on a socket. Answers may come in any order."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import json
from collections.abc import Awaitable, Callable
from typing import Any


class Client:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._writer = writer
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._reading = asyncio.create_task(self._read(reader))

    async def ask(self, method: str, **arguments: Any) -> Any:
        """Raises ConnectionError if the other process ends before it has answered."""
        if self._reading.done():
            raise ConnectionError
        number, answer = next(self._numbers), asyncio.get_running_loop().create_future()
        self._waiting[number] = answer
        self._writer.write(_line([number, method, arguments]))
        try:
            return await answer
        finally:
            del self._waiting[number]

    def close(self) -> None:
        self._writer.close()

    async def _read(self, reader: asyncio.StreamReader) -> None:
        while message := await _next(reader):
            answer = self._waiting.get(message[0])
            if answer and not answer.done():
                answer.set_result(message[1])
        for answer in self._waiting.values():
            if not answer.done():
                answer.set_exception(ConnectionError())
        self.close()


async def serve(
    handle: Callable[..., Awaitable[Any]], reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    """Answer each call with `handle(method, **arguments)`, until the caller hangs up. Calls under way then go on."""

    async def answer(number: int, method: str, arguments: dict[str, Any]) -> None:
        result = await handle(method, **arguments)
        if not writer.is_closing():
            writer.write(_line([number, result]))

    answering: set[asyncio.Task[None]] = set()
    with contextlib.closing(writer):
        while message := await _next(reader):
            task = asyncio.create_task(answer(*message))
            answering.add(task)
            task.add_done_callback(answering.discard)


def _line(message: list[Any]) -> bytes:
    return json.dumps(message).encode() + b"\n"


async def _next(reader: asyncio.StreamReader) -> Any:
    try:
        return json.loads(await reader.readuntil())
    except (ConnectionError, asyncio.IncompleteReadError):
        return None
