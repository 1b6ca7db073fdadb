"""Following runs as they happen. The journal is the source; live events only say when to look at it."""

from __future__ import annotations

import asyncio
import contextlib
from collections import deque
from collections.abc import AsyncGenerator

from corridor import events
from corridor.events import Event
from corridor.store.protocol import ENDED, RunRow, Store
from corridor.store.reader import read_events

POLL = 0.5  # how soon the work of another process is seen
_YIELD_EVERY = 200  # a long journal must not hold up other requests


class _Watcher:
    def __init__(self, wants_text: bool) -> None:
        self.loop = asyncio.get_running_loop()
        self.stirred = asyncio.Event()
        self.text: deque[Event] = deque()
        self.wants_text = wants_text

    def hear(self, event: Event) -> None:
        if self.wants_text and event.type == events.MODEL_TEXT:
            self.text.append(event)
        self.stirred.set()


class Feed:
    def __init__(self) -> None:
        self.closed = False
        self._watchers: dict[tuple[str, str], set[_Watcher]] = {}
        self._unfinished: dict[tuple[str, str], list[Event]] = {}  # a late watcher must not start in mid-sentence

    def hear(self, row: RunRow, event: Event) -> None:
        """The app's listener. `run_sync` calls it from another thread."""
        key = row.tenant, row.id
        if event.type == events.MODEL_TEXT:
            self._unfinished.setdefault(key, []).append(event)
        elif event.seq:
            words = [word for word in self._unfinished.pop(key, ()) if event.path not in ("", word.path)]
            if words:
                self._unfinished[key] = words
        for watcher in tuple(self._watchers.get(key, ())):
            watcher.loop.call_soon_threadsafe(watcher.hear, event)

    async def follow(
        self, store: Store, run: RunRow, after: int, *, text: bool = False
    ) -> AsyncGenerator[Event | RunRow, None]:
        """Yields events in order; and, whenever it has caught up, the run as it stood before the last look.

        It ends with the run, or when the server stops. With `text`, models' words come too, as they are written.
        """
        key, watcher = (run.tenant, run.id), _Watcher(text)
        self._watchers.setdefault(key, set()).add(watcher)
        for word in self._unfinished.get(key, ()):
            watcher.hear(word)
        try:
            while not self.closed:
                watcher.stirred.clear()
                words = [watcher.text.popleft() for _ in range(len(watcher.text))]
                current = await store.run(*key)  # before the events, so that none is missed
                if current is None or current.number != run.number:
                    return
                async for event in read_events(store, run, after):
                    after = event.seq
                    yield event
                    if after % _YIELD_EVERY == 0:
                        await asyncio.sleep(0)
                for word in words:
                    yield word
                yield current
                if current.status in ENDED:
                    return
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(POLL):
                        await watcher.stirred.wait()
        finally:
            self._watchers[key].discard(watcher)
            if not self._watchers[key]:
                del self._watchers[key]
