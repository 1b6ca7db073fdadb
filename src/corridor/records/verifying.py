"""Checking a store beyond its chains: the database itself, and the key index against the journals.

Workers may be running. A row and the event that explains it are committed together, no row is ever deleted, and a
done row changes only by erasure or an undo. So whichever of the two is read second cannot be behind the first.
"""

from __future__ import annotations

import contextlib
import sqlite3
from collections.abc import AsyncGenerator, AsyncIterator
from dataclasses import dataclass

from corridor.app import App
from corridor.errors import StoreError
from corridor.events import ATTEMPTS, UNDO_DONE, WRITE_DELAYED, WRITE_DONE, WRITE_FAILED
from corridor.kernel.history import UNDO
from corridor.records import key_index
from corridor.records.integrity import database_faults
from corridor.records.key_index import KeyRow, WriteEvent
from corridor.records.retention import every_run
from corridor.store import retention
from corridor.store.keys import POINTER
from corridor.store.protocol import LOST_RUN, RunRow, Store
from corridor.store.restoring import lost_periods
from corridor.tools.keys import digest_of
from corridor.values.packing import Json, dumps, loads

MOST_PROBLEMS = 100
_ABOUT_KEYS = (*ATTEMPTS, WRITE_DELAYED, WRITE_DONE, WRITE_FAILED, UNDO_DONE)
_STATES = ("free", "pending", "done", "undoing", "undone")


async def verify_store(app: App, *, tenant: str | None = None) -> list[str]:
    """What is wrong with the database, or with the write keys of one tenant or of all. It stops at 100 problems."""
    store = app.runtime.store
    await store.owned()  # a store that cannot be opened is an error, and no finding
    try:
        faults = await database_faults(store.sql)
    except StoreError as error:
        faults = [error.reason]
    problems = [f"the database: {fault}" for fault in faults]
    # With no name, SQLite keeps a database in a temporary file, so the memory used does not grow with the store.
    with contextlib.closing(sqlite3.connect("")) as scratch:
        try:
            async with contextlib.aclosing(_KeyCheck(store, scratch).problems(app, tenant)) as found:
                async for problem in found:
                    problems.append(f"the key index: {problem}")
                    if len(problems) >= MOST_PROBLEMS:
                        break
        except StoreError:
            if not problems:
                raise
    return problems


@dataclass(frozen=True, slots=True)
class _Said:
    """What an event says of a key. `result` is given only where the row can hold no other."""

    key: str
    done: bool = False
    result: bytes | None = None
    attempt: str | None = None  # the result holds only if the row is this attempt's
    undone: bool = False


class _KeyCheck:
    def __init__(self, store: Store, scratch: sqlite3.Connection) -> None:
        self._store = store
        self._scratch = scratch
        self._pruned_write = False  # whether the journal that was read last has one that was sent and done
        scratch.executescript(
            """CREATE TABLE attempts (run, key, digest, PRIMARY KEY (run, key, digest)) WITHOUT ROWID;
               CREATE TABLE made (run, path, key, undone, PRIMARY KEY (run, path)) WITHOUT ROWID;
               CREATE INDEX made_by_key ON made (key);
               CREATE TABLE journals (run INTEGER PRIMARY KEY, tenant, id, read_to, UNIQUE (tenant, id))"""
        )

    async def problems(self, app: App, tenant: str | None) -> AsyncGenerator[str, None]:
        pruned: set[str] = set()
        async for run in every_run(app, tenant):
            async for problem in self._check_journal(run):
                yield problem
            if self._pruned_write:
                pruned.add(run.tenant)
        for whose in sorted(pruned):
            if not await key_index.has_done_key(self._store.sql, whose):
                yield f"pruned or erased runs of tenant {whose} made writes, but none of its keys is taken"
        async for row in key_index.every_key(self._store.sql, tenant):
            if fault := await self._row_fault(row):
                yield f"the key {row.key} (tenant {row.tenant}) {fault}"

    async def _check_journal(self, run: RunRow) -> AsyncIterator[str]:
        async for said in self._read(run, 0):
            rows = await key_index.keys_among(self._store.sql, run.tenant, sorted({each.key for each in said}))
            faults = {each.key: fault for each in said if (fault := _fault_in(rows.get(each.key), each))}
            for key, fault in faults.items():
                if not await self._was_erased(rows.get(key)):
                    yield f"the key {key} of run {run.id} (tenant {run.tenant}) {fault}"

    async def _read(self, run: RunRow, after: int) -> AsyncIterator[list[_Said]]:
        """What a journal says of keys, a page at a time. Its attempts are kept, for the check of each row."""
        self._pruned_write = False
        sent: dict[str, Json] = {}  # by path, the last attempt of each write that has not ended
        async for page in key_index.pages_of(self._store.sql, run.number, _ABOUT_KEYS, after):
            said = []
            for event in page:
                # An event that is not as it was written is reported by the check of its chain.
                with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
                    said += self._take(run, event, sent)
            after = page[-1].seq
            yield said
        self._scratch.execute("REPLACE INTO journals VALUES (?, ?, ?, ?)", (run.number, run.tenant, run.id, after))

    def _take(self, run: RunRow, event: WriteEvent, sent: dict[str, Json]) -> list[_Said]:
        before = sent.pop(event.path, None)
        if event.payload is None:
            if event.type in (*ATTEMPTS, WRITE_DELAYED):
                sent[event.path] = {}
            self._pruned_write |= event.type == WRITE_DONE and before is not None
            return []
        data = loads(event.payload)
        if event.type == WRITE_FAILED or data.get("inherited"):  # a fork's parent answers for what the fork inherits
            return []
        if event.type == UNDO_DONE:
            return self._take_undo(run, event.path.removesuffix(UNDO)) if data["undone"] else []
        if event.type == WRITE_DONE:
            if data["how"] != "repeat":
                self._scratch.execute("REPLACE INTO made VALUES (?, ?, ?, 0)", (run.number, event.path, data["key"]))
            return [_said_by_outcome(data, event.at, before)]
        sent[event.path] = {"attempt": data["attempt"], "deadline": data.get("deadline", 0.0)}
        if event.type == WRITE_DELAYED:
            return []
        attempt = run.number, str(data["key"]), digest_of(data["args"])
        self._scratch.execute("INSERT OR IGNORE INTO attempts VALUES (?, ?, ?)", attempt)
        return [_Said(str(data["key"]))]

    def _take_undo(self, run: RunRow, write: str) -> list[_Said]:
        self._scratch.execute("UPDATE made SET undone = 1 WHERE run = ? AND path = ?", (run.number, write))
        keys = self._scratch.execute("SELECT key FROM made WHERE run = ? AND path = ?", (run.number, write))
        return [_Said(str(key), undone=True) for (key,) in keys]

    async def _row_fault(self, row: KeyRow) -> str | None:
        if row.state not in _STATES:
            return f"has the unknown state {row.state!r}"
        if (row.state == "free" and row.key.startswith(POINTER)) or self._unexplained(row) is None:
            return None
        if row.run_id == LOST_RUN and await lost_periods(self._store.sql):
            return None
        run = await self._store.run(row.tenant, row.run_id)
        if run is None:
            return f"names the run {row.run_id}, which is not in the store"
        if run.reason == retention.REASON:
            return None
        read = self._scratch.execute("SELECT read_to FROM journals WHERE run = ?", (run.number,)).fetchone()
        async for _ in self._read(run, read[0] if read else 0):  # it may have gone on since it was read
            pass
        fault = self._unexplained(row)
        return None if fault is None or await self._is_blank(row) else fault

    def _unexplained(self, row: KeyRow) -> str | None:
        found = self._scratch.execute(
            "SELECT digest FROM attempts JOIN journals USING (run) WHERE tenant = ? AND id = ? AND key = ?",
            (row.tenant, row.run_id, row.key),
        ).fetchall()
        if not found:
            return f"names the run {row.run_id}, which never used it"
        # A person can settle the write of a run that has ended. That leaves no arguments and no result.
        settled = row.state == "done" and not row.digest and row.result is None
        if not settled and (row.digest,) not in found:
            return f"has other arguments than the run {row.run_id} used"
        if row.state == "undone" and self._still_stands(row):
            return f"is undone, though the run {row.run_id} never undid its write, which could now be made again"
        return None

    def _still_stands(self, row: KeyRow) -> bool:
        """Whether the row's run made the write, and no run has undone it."""
        query = "SELECT id, undone FROM made JOIN journals USING (run) WHERE key = ? AND tenant = ?"
        makers = dict(self._scratch.execute(query, (row.key, row.tenant)))
        return row.run_id in makers and not any(makers.values())

    async def _was_erased(self, row: KeyRow | None) -> bool:
        """Erasure takes a key's arguments and result, and leaves it done."""
        if row is None or row.state not in ("done", "undoing", "undone") or row.digest or row.result is not None:
            return False
        return await self._is_blank(row)

    async def _is_blank(self, row: KeyRow) -> bool:
        run = await self._store.run(row.tenant, row.run_id)
        return run is not None and run.reason == retention.REASON


def _said_by_outcome(data: Json, at: float, sent: Json) -> _Said:
    """A row keeps the first result that reaches it, and a late answer is in no journal.

    So a result from `reconcile` or a person, or one that came after its deadline, may have lost to another.
    """
    key, result = str(data["key"]), dumps(data["value"], sort=True)
    if data["how"] == "recovered":
        return _Said(key, True, result)
    if data["how"] == "called" and sent and at < sent["deadline"]:
        return _Said(key, True, result, sent["attempt"])
    return _Said(key, True)


def _fault_in(row: KeyRow | None, said: _Said) -> str | None:
    if row is None:
        return "is missing, so its write could be made again"
    if said.undone and row.state != "undone":
        return f"is {row.state}, though its write was undone"
    if said.done and row.state not in ("done", "undoing", "undone"):
        return f"is {row.state}, though its write was made"
    if said.result is not None and said.attempt in (None, row.attempt):
        if _sorted(row.result) != said.result:
            return "has another result than its write gave"
        if not row.digest:
            return "has lost its arguments"
    return None


def _sorted(result: bytes | None) -> bytes | None:
    try:
        return None if result is None else dumps(loads(result), sort=True)
    except (ValueError, RecursionError):
        return None
