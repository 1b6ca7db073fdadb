"""Appending to one run's journal."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence

from corridor.errors import CorridorError
from corridor.store.chain import link, relink, salts
from corridor.store.protocol import Appended, Change, EventRow, Release, RunRow, Store
from corridor.values.packing import Json, dumps_quickly


class Journal:
    """Events join one ordered buffer and are committed in batches, so the disk always holds a prefix of them."""

    def __init__(
        self,
        store: Store,
        run: RunRow,
        last: EventRow,
        *,
        committed: Callable[[list[EventRow]], None],
        refused: Callable[[int], None],
        broken: Callable[[CorridorError], None],
    ) -> None:
        self.seq = last.seq
        self.head = last.hash
        self.error: CorridorError | None = None
        self._loop = asyncio.get_running_loop()
        self._salts = salts()
        self._store = store
        self._run = run
        self._committed = committed
        self._refused = refused
        self._broken = broken
        self._stored_head = last.hash
        self._events: list[EventRow] = []
        self._changes: list[Change] = []
        self._waiters: list[asyncio.Future[None]] = []
        self._sending: tuple[list[EventRow], list[asyncio.Future[None]]] | None = None

    def add(self, at: float, type: str, path: str, data: Json) -> None:
        row = link(self.head, self.seq + 1, int(at * 1e6), type, path, dumps_quickly(data), next(self._salts))
        self.seq, self.head = row.seq, row.hash
        self._events.append(row)

    def change(self, *changes: Change) -> None:
        """These are committed in the same transaction as the events that are buffered now."""
        self._changes.extend(changes)

    @property
    def is_on_disk(self) -> bool:
        return not (self._events or self._changes or self._sending or self.error)

    def commit(self, *, alone: bool = False) -> asyncio.Future[None]:
        """Resolves once all that was added is on disk. Cancelled if it never will be; `error` then says why.

        `alone` says that the run has no branch which could share the commit.
        """
        waiter: asyncio.Future[None] = asyncio.Future(loop=self._loop)
        if self.error:
            waiter.cancel()
        else:
            self._waiters.append(waiter)
            self.flush()
            if alone:
                self._store.hurry(self._run)
        return waiter

    async def commit_or_raise(self) -> None:
        """For the run's owner. Flow code gets a cancellation from `commit` instead, as it must not catch this."""
        await asyncio.wait([self.commit()])
        if self.error:
            raise self.error

    def flush(self) -> None:
        if self._sending or self.error or not (self._events or self._changes or self._waiters):
            return
        self._sending = self._events, self._waiters
        self._store.append(self._run, self._events, self._changes, self._sent)
        self._events, self._changes, self._waiters = [], [], []

    def abandon(self, error: CorridorError) -> None:
        """Write no more. The run's next owner carries on from what is on disk."""
        self.error = self.error or error
        self._broken(error)
        for waiter in self._waiters:
            waiter.cancel()

    def _sent(self, appended: Appended) -> None:
        assert self._sending is not None
        (events, waiters), self._sending = self._sending, None
        if isinstance(appended, CorridorError):
            self._waiters += waiters
            self.abandon(appended)
            return
        if appended:
            events = self._follow_refusals(events, appended)
        if events:
            self._stored_head = events[-1].hash
        self._committed(events)
        for waiter in waiters:
            if not waiter.done():
                waiter.set_result(None)
        if self._waiters:
            self.flush()

    def _follow_refusals(self, sent: list[EventRow], refused: Sequence[int]) -> list[EventRow]:
        """The store changed the type of these events, and so every hash after them. Returns `sent` as it is stored."""
        linked = relink(self._stored_head, [*sent, *self._events], set(refused))
        self.head, self._events = linked[-1].hash, linked[len(sent) :]
        self._changes = [c._replace(head=self.head) if isinstance(c, Release) else c for c in self._changes]
        for seq in refused:
            self._refused(seq)
        return linked[: len(sent)]
