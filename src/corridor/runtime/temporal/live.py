"""Streaming a run's events from its worker to a caller on another host."""

from __future__ import annotations

import time

from corridor.events import Event
from corridor.kernel.execution import Listener
from corridor.store.postgres.outbox import WATCH, Outbox
from corridor.store.protocol import RunRow, Store
from corridor.store.reader import event_from
from corridor.values.packing import dumps, loads


class Sender:
    """A worker's listener. Journaled events need no sending, but they mark the place of the others."""

    def __init__(self, outbox: Outbox, row: RunRow) -> None:
        self._outbox = outbox
        self._after = row.seq

    def __call__(self, row: RunRow, event: Event) -> None:
        if event.seq:
            self._after = event.seq
        else:
            self._outbox.put_live(row.number, self._after, dumps([event.at, event.type, event.path, event.data]))


class Receiver:
    """Tells a listener of both kinds of event, in the order that the worker's own listeners hear them."""

    def __init__(self, store: Store, outbox: Outbox, listener: Listener, after: int) -> None:
        self._store = store
        self._outbox = outbox
        self._listener = listener
        self._seq = after
        self._since = after
        self._number = 0
        self._watched_at: float | None = None

    async def watch(self, row: RunRow) -> None:
        if self._watched_at is None or time.monotonic() - self._watched_at > WATCH / 3:
            self._watched_at = time.monotonic()
            await self._outbox.watch(row)

    async def catch_up(self, row: RunRow) -> bool:
        """Returns whether anything was new."""
        # The journal first: every live event that came before one of these is then there to be read.
        journaled = await self._store.events(row.number, self._seq)
        self._seq = journaled[-1].seq if journaled else self._seq
        events = [((event.seq, 0), event_from(row.id, event)) for event in journaled]
        for live in await self._outbox.live(row.number, self._number):
            if live.after > self._seq:
                break
            self._number = live.number
            if live.after >= self._since:
                events.append(((live.after, live.number), Event(row.id, 0, *loads(live.event))))
        for _, event in sorted(events, key=lambda placed: placed[0]):
            self._listener(row, event)
        return bool(events)
