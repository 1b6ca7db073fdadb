"""Erasing runs' content: payloads go and envelopes stay, so chains still verify and business keys stay taken."""

from __future__ import annotations

import asyncio
import contextlib
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from corridor.app import App
from corridor.errors import StoreError, UsageError
from corridor.events import RUN_ERASED
from corridor.memory import levels, unclaimed
from corridor.memory.naming import runs_naming
from corridor.memory.redaction import removals_of
from corridor.memory.tables import entities, facts, memory, memory_sql, pruned, removals, trust
from corridor.store import outside_events, retention
from corridor.store.chain import digest_of, first_fault, link
from corridor.store.portable import Statement
from corridor.store.protocol import ENDED, RunRow, Store
from corridor.values.packing import dumps


@dataclass(frozen=True, slots=True)
class Removal:
    """The ids of the runs whose content was removed; and for each run that was left alone, why.

    `events` counts the unclaimed outside events that went with them. `in_doubt` names those of the runs that had a
    write whose outcome is unknown.
    """

    runs: list[str] = field(default_factory=list)
    kept: dict[str, str] = field(default_factory=dict)
    events: int = 0
    in_doubt: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Erased:
    """How many of each were deleted. `lessons` counts each run's part in a lesson."""

    turns: int
    facts: int
    evidence: int
    lessons: int


class Eraser:
    """Removes one tenant's content from an app's store."""

    def __init__(self, app: App, tenant: str) -> None:
        self._app = app
        self._store = app.runtime.store
        self._sql = memory_sql(self._store)
        self._tenant = tenant

    async def with_forks(self, numbers: Sequence[int]) -> list[RunRow]:
        ids = await retention.with_forks(self._sql, self._tenant, numbers)
        return [row for id in ids if (row := await self._store.run(self._tenant, id))]

    async def runs_of(self, entity: str, fields: Sequence[str]) -> list[RunRow]:
        """Those whose context names the entity, those that used its conversations or memory, and their forks."""
        if not isinstance(fields, list | tuple) or not all(isinstance(name, str) for name in fields):
            raise UsageError(f"fields= must be a list of fields of the context, such as ['customer']; got {fields!r}")
        named = await runs_naming(self._sql, self._tenant, entity, fields)
        return await self.with_forks(sorted({*named, *await entities.linked_to(self._sql, self._tenant, entity)}))

    async def entity(
        self, entity: str, rows: Sequence[RunRow], by: str, fields: Sequence[str]
    ) -> tuple[Removal, Erased]:
        """All of an entity: `rows`, which are its runs, and what is remembered about it and from them."""
        events = await unclaimed.naming(self._store.sql, self._tenant, entity, fields)
        # Blanking a run takes its context. The links let an erasure that was cut short be repeated.
        if rows:
            await self._sql.transact(*(entities.link(row.number, self._tenant, entity) for row in rows))
        removal = await self.journals(rows, by, events)
        erased = Erased(0, 0, 0, 0)
        if not removal.kept:
            # The links that the condition reads are the last thing that an erasure deletes.
            its_runs = "SELECT run FROM entity_runs WHERE tenant = ? AND entity = ?"
            where = f"tenant = ? AND (entity = ? OR run IN ({its_runs}))"
            erased = await self._memory(where, (self._tenant, entity) * 2, removals.erasure(self._tenant, entity))
        await self.scrub()
        return removal, erased

    async def journals(self, rows: Sequence[RunRow], by: str, events: set[int]) -> Removal:
        """Runs that have not ended are cancelled first. The outside `events` go too, with those that they awaited."""
        for row in rows:
            if row.status not in ENDED:
                await self._app.cancel(row.id, tenant=self._tenant, by=by)
        await self._count_decisions()
        # Before the journals, which alone say what their runs waited for.
        events = events | await unclaimed.awaited_by(self._store.sql, rows)
        await outside_events.erase(self._store.sql, events)
        removal = Removal(events=len(events))
        for row in rows:
            now = await self._store.run(self._tenant, row.id) or row
            obstacle = await blank(self._store, now, self._app.runtime.now(), by, "erased", broken_too=True)
            if obstacle:
                removal.kept[row.id] = obstacle
            else:
                removal.runs.append(row.id)
        removal.in_doubt.extend(await self.in_doubt(removal.runs))
        await retention.forget_results(self._sql, self._tenant, removal.runs)
        await pruned.forget(self._sql, [row.number for row in rows if row.id not in removal.kept])
        return removal

    async def in_doubt(self, ids: Sequence[str]) -> list[str]:
        doubted = await retention.in_doubt(self._sql)
        return [id for id in ids if (self._tenant, id) in doubted]

    async def memory_of_run(self, run: RunRow) -> Erased:
        return await self._memory("run = ?", (run.number,))

    async def memory_of_tenant(self) -> Erased:
        await self._count_decisions()
        also = (removals.erasure(self._tenant), *trust.erasure(self._tenant))
        return Erased(*await memory.erase(self._sql, "tenant = ?", (self._tenant,), *also))

    async def scrub(self) -> None:
        path = self._app.runtime.location.path
        if path is not None:
            await asyncio.to_thread(_scrub_file, path)

    async def _memory(self, where: str, values: tuple[str | int, ...], *also: Statement) -> Erased:
        """Turns that stay may have repeated the facts that go."""
        await self._count_decisions()
        traces = removals_of(await facts.matching(self._sql, where, values))
        added = removals.additions(self._sql, self._tenant, traces)
        return Erased(*await memory.erase(self._sql, where, values, *added, *also))

    async def _count_decisions(self) -> None:
        """A rejection must count towards trust even if its request is erased next."""
        for tenant, name in await trust.names(self._sql, self._tenant):
            await levels.settle(self._sql, tenant, name)


def check_ended(rows: Sequence[RunRow], *, cancel: bool) -> None:
    if (unfinished := [row.id for row in rows if row.status not in ENDED]) and not cancel:
        raise UsageError(
            f"nothing was erased, as {len(unfinished)} of these runs have not ended ({', '.join(unfinished[:5])}): "
            "let them finish, or ask for them to be cancelled (cancel=True, or --cancel)"
        )


def check_name(by: str) -> None:
    if not isinstance(by, str) or not by.strip():
        raise UsageError("by= must name who removes the content: it goes on the audit trail")


async def blank(store: Store, run: RunRow, now: float, by: str, why: str, *, broken_too: bool) -> str | None:
    """Returns why it could not be done, if it could not."""
    events = await store.events(run.number)
    if not events or events[-1].type == RUN_ERASED:
        return None
    if not broken_too and (fault := first_fault(run, events)):
        return f"its journal is evidence of tampering: {fault}"
    at = int(now * 1e6)
    payload = dumps({"by": by if by.isprintable() else ascii(by)[1:-1], "why": why})
    record = link(events[-1].hash, events[-1].seq + 1, at, RUN_ERASED, "", payload)
    digests = [(event.seq, digest_of(event)) for event in events]
    if await retention.blank(memory_sql(store), run, digests, record):
        return None
    return "it was resumed, or has not ended. A saga ends once it is undone, which needs its app's tools"


def _scrub_file(path: Path) -> None:
    """Deleted bytes linger in a SQLite file's free space and in its log, until it is rebuilt."""
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as db:
            db.execute("VACUUM")
            busy = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    except sqlite3.Error as error:
        busy = error
    if busy:
        why = "a reader kept it busy" if busy == 1 else busy
        raise StoreError(f"the content is erased, but traces may remain in the file ({why}): erase it once more")
