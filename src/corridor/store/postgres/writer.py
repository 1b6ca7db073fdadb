"""Group commit: whatever this process's runs have to write goes to the server as one statement."""

from __future__ import annotations

import asyncio
import json
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from corridor.errors import StoreError
from corridor.store.postgres.pool import Connection, Pool, Unreachable
from corridor.store.postgres.sql import Lane

MAX_BATCH = 8 * 2**20  # characters; an operation that is larger goes alone


class _Queued(NamedTuple):
    text: str
    done: Callable[[Any], None]


class Writer:
    """One batch is in flight at a time, so operations are applied in the order given. See operations.sql."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._lane = Lane()
        self._queue: deque[_Queued] = deque()
        self._sender: asyncio.Task[None] | None = None

    def submit(self, done: Callable[[Any], None], op: str, /, **fields: Any) -> None:
        """Queue an operation. `done` gets its answer, or the `StoreError` that stopped it."""
        text = json.dumps({"op": op, **fields}, default=_bytea, separators=(",", ":"))
        self._queue.append(_Queued(text, done))
        self._keep_sending()

    async def apply(self, op: str, /, **fields: Any) -> Any:
        [answer] = await self.apply_each(op, [fields])
        return answer

    async def apply_each(self, op: str, each: Sequence[Mapping[str, Any]]) -> list[Any]:
        """Wait for the answers to several operations. They are applied even if the caller is cancelled."""
        answers: list[Any] = []
        answered = asyncio.Event()

        def collect(answer: Any) -> None:
            answers.append(answer)
            if len(answers) == len(each):
                answered.set()

        for fields in each:
            self.submit(collect, op, **fields)
        if each:
            await answered.wait()
        for answer in answers:
            if isinstance(answer, StoreError):
                raise answer
        return answers

    async def drain(self) -> None:
        while self._sender and not self._sender.done():
            await asyncio.wait([self._sender])

    def _keep_sending(self) -> None:
        """Also after a loop's shutdown has cancelled the sender: runs still wait for what is queued."""
        if self._queue and (self._sender is None or self._sender.done()):
            self._sender = asyncio.create_task(self._send_all())
            self._sender.add_done_callback(lambda _: self._keep_sending())

    async def _send_all(self) -> None:
        while self._queue:
            batch = [self._queue.popleft()]
            size = len(batch[0].text)
            while self._queue and (size := size + len(self._queue[0].text)) < MAX_BATCH:
                batch.append(self._queue.popleft())
            for queued, answer in zip(batch, await self._answers(batch), strict=True):
                asyncio.get_running_loop().call_soon(queued.done, answer)
            await asyncio.sleep(0)  # those who were answered add to the next batch

    async def _answers(self, batch: list[_Queued]) -> list[Any]:
        try:
            return await self._send(batch)
        except StoreError as error:
            if len(batch) == 1 or isinstance(error, Unreachable):
                return [error] * len(batch)
        # The server refused something, and wrote nothing. One run's fault must not stop the others.
        return [(await self._answers([queued]))[0] for queued in batch]

    async def _send(self, batch: list[_Queued]) -> list[Any]:
        self._lane.number += 1
        values = self._lane.id, self._lane.number, f"[{','.join(queued.text for queued in batch)}]"

        async def work(db: Connection) -> list[Any]:
            [(answers,)] = await (await db.execute("SELECT apply_batch($1, $2::bigint, $3)", values)).fetchall()
            return list(answers)

        while True:
            try:
                return await self._pool.run_now(work)
            except asyncio.CancelledError:
                # The loop is shutting down, and runs wait for this commit in order to let go. Sending it again is safe.
                continue


def _bytea(value: bytes) -> str:
    return "\\x" + value.hex()
