"""A simulated process: an `App` of its own on the shared scratch store, which can die at any commit."""

from __future__ import annotations

import asyncio
import contextvars
import copy
import sqlite3
from collections.abc import Coroutine
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, TypeVar

from corridor.app import App
from corridor.errors import StoreError
from corridor.kernel.execution import Services
from corridor.kernel.process import Life
from corridor.runtime.runtime import Runtime
from corridor.store import Location
from corridor.store.protocol import Clock, Store
from corridor.store.sqlite import SqliteStore
from corridor.store.sqlite_file import SqliteFile
from corridor.store.sqlite_schema import migrate

T = TypeVar("T")

_NO_FILE = Path("simulation")  # a name for messages; it is never opened
_LEASE = 1e9  # a simulated process is known to be alive or dead, so no lease need run out
current: contextvars.ContextVar[Process | None] = contextvars.ContextVar("process", default=None)


def scratch_database(template: sqlite3.Connection | None = None) -> sqlite3.Connection:
    """An empty store in memory. Copying a `template` is many times quicker than making the tables."""
    db = sqlite3.connect(":memory:", isolation_level=None)
    if template is None:
        with db:
            db.execute("BEGIN IMMEDIATE")
            migrate(db, str(_NO_FILE))
    else:
        template.backup(db)
    return db


class Hazards(Protocol):
    """What can befall a process at a commit."""

    def commit_takes(self) -> float: ...
    def dies_at(self, boundary: str) -> bool: ...


class Process:
    """Nothing goes wrong in one that has no `hazards`."""

    def __init__(
        self, name: str, original: App, services: Services, db: sqlite3.Connection, hazards: Hazards | None
    ) -> None:
        self.name = name
        self.dead = False
        self.hazards = hazards
        self.tasks: dict[asyncio.Task[Any], None] = {}
        self.writing: dict[object, None] = {}  # the tasks that are inside a write's own code
        services = replace(services, process=lambda: name, closers={}, background=set())
        self.app = copy.copy(original)
        self.app.runtime = Runtime(original.runtime.registry, _Location(_MortalFile(db, self)), services, _LEASE)

    @property
    def life(self) -> Life:
        return "dead" if self.dead and not self.writing else "alive"

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        context = contextvars.copy_context()
        context.run(current.set, self)
        return context.run(asyncio.create_task, work)

    def kill(self) -> None:
        """It reaches neither the store nor a tool again. A write's code is left to finish, like a sent request."""
        self.dead = True
        for task in self.tasks:
            if task not in self.writing:
                task.cancel()

    async def bury(self) -> None:
        """Kill it, and wait until nothing of it moves. Code that ignores every cancellation is left behind."""
        for round in range(40):
            if round == 30:
                self.writing.clear()
            self.kill()
            if not self.tasks:
                break
            await asyncio.wait(self.tasks, timeout=0.001 * 1.5 ** min(round, 30))
        for dispatcher in self.app.runtime.dispatchers.values():
            await dispatcher.store.close()
        for close in list(self.app.runtime.services.closers.values()):
            await close()
        self.app.runtime.services.closers.clear()


class _Location(Location):
    def __init__(self, file: _MortalFile) -> None:
        super().__init__(_NO_FILE)
        self._file = file

    def open(self, clock: Clock, *, as_it_is: bool = False) -> Store:
        store = SqliteStore(_NO_FILE, clock)
        store.sql = self._file
        return store


class _MortalFile(SqliteFile):
    """A trial's processes use one connection. They share a thread, and no transaction spans a turn of its loop."""

    def __init__(self, db: sqlite3.Connection, process: Process) -> None:
        super().__init__(_NO_FILE, synced=False)
        self._shared = db
        self._process = process

    def _flush(self) -> None:
        hazards = self._process.hazards
        if hazards and not self._process.dead and (seconds := hazards.commit_takes()):
            asyncio.get_running_loop().call_later(seconds, self._flush_now)
        else:
            self._flush_now()

    def _flush_now(self) -> None:
        self._pass("crash-before")
        super()._flush()
        self._pass("crash-after")

    def _pass(self, boundary: str) -> None:
        hazards = self._process.hazards
        if hazards and not self._process.dead and hazards.dies_at(boundary):
            self._process.kill()

    def _connection(self) -> sqlite3.Connection:
        if self._process.dead:
            raise StoreError("the simulated process is dead")
        return self._shared
