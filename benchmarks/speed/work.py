"""The work that every side does, and the meter that they all share."""

from __future__ import annotations

import asyncio
import contextlib
import gc
import sqlite3
import time
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

PAUSED, DONE = "paused", "done"
Job = Callable[[str, int], Awaitable[int]]  # from a run id and a size, to a number that shows the work was done


@dataclass
class Script:
    """A model that takes no time to think. A turn is one call to it, and one to a tool that returns 1 KB."""

    turns: int = 0
    latency: float = 0.0
    approval: bool = False  # end with a write that a person must approve
    decisions: int = 0
    pages: int = 0

    def decide(self, messages: int, last_result: str | None) -> tuple[str, int] | None:
        """The next tool and its argument, or None to answer. It checks that the whole history was passed."""
        self.decisions += 1
        turn = int(last_result[:6]) + 1 if last_result else 0
        assert messages == 2 * turn + 1
        if turn < self.turns:
            return "fetch", turn
        return ("deploy", turn) if self.approval and turn == self.turns else None

    async def think(self, messages: int, last_result: str | None) -> tuple[str, int] | None:
        if self.latency:
            await asyncio.sleep(self.latency)
        return self.decide(messages, last_result)

    def page(self, i: int) -> str:
        self.pages += 1
        return f"{i:06d}".ljust(1024, "x")


@dataclass
class Conversation:
    """An agent, from the outside. Both functions take a run id, and return `DONE` or `PAUSED`."""

    start: Callable[[str], Awaitable[str]]
    approve: Callable[[str], Awaitable[str]]


@dataclass
class Bench:
    folder: Path
    script: Script = field(default_factory=Script)
    overlapping: bool = False  # whether runs share the event loop
    cleanup: contextlib.AsyncExitStack = field(default_factory=contextlib.AsyncExitStack)

    @property
    def file(self) -> Path:
        return self.folder / "state.db"

    def connect(self) -> sqlite3.Connection:
        """With the durability that Corridor has by default."""
        db = sqlite3.connect(self.file, check_same_thread=False)
        db.executescript(DURABLE)
        return db

    def disk(self) -> int:
        if not self.file.exists():
            return 0
        with contextlib.closing(sqlite3.connect(self.file)) as db:
            return int(
                db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]
            )

    @contextlib.contextmanager
    def measure(self) -> Iterator[dict[str, float]]:
        """CPU is the process's, over all its threads."""
        sample: dict[str, float] = {}
        gc.collect()
        disk, wall, cpu = self.disk(), time.perf_counter(), time.process_time()
        yield sample
        sample.update(cpu=time.process_time() - cpu, wall=time.perf_counter() - wall, disk=self.disk() - disk)


DURABLE = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
