"""The store for one machine."""

from __future__ import annotations

import functools
import json
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from corridor.store import sqlite_writes
from corridor.store.chain import relink
from corridor.store.protocol import (
    ENDED,
    RELIED_ON,
    Ahead,
    Appended,
    Change,
    Clock,
    CloseRequest,
    Conditional,
    CountEarlier,
    DropSignal,
    EventRow,
    Fenced,
    LeaveTurn,
    Release,
    Relied,
    Remark,
    RequestRow,
    Ruling,
    RunRow,
    Signal,
    TakeEvent,
    TurnRequest,
    Verdict,
    WriteRow,
    fenced,
    matching,
)
from corridor.store.sqlite_file import SqliteFile, readable

_SEQ = 2**32 - 1
_FEW = 8  # events that one statement appends
_EVENT = "(?, ?, ?, ?, ?, ?, NULL, ?)"
_REQUEST = """SELECT id, run, tenant, run_id, path, kind, CAST(subject AS BLOB), digest, created_at, expires_at,
    state, CAST(decision AS BLOB), CAST(votes AS BLOB) FROM requests"""
_CLOSED: dict[str, Verdict] = {"decided": "already_decided", "expired": "expired", "stale": "stale"}


class SqliteStore:
    """Implements `Store`, where each method is described."""

    def __init__(self, path: Path, clock: Clock, *, synced: bool = True, as_it_is: bool = False) -> None:
        self.sql = SqliteFile(path, synced=synced, as_it_is=as_it_is)
        self._clock = clock

    async def create(self, run: RunRow, events: Sequence[EventRow]) -> RunRow | None:
        def work(db: sqlite3.Connection) -> RunRow | None:
            cursor = db.execute(f"INSERT OR IGNORE INTO runs VALUES ({'?, ' * 15} NULL)", _values(run)[:-1])
            if not cursor.rowcount or cursor.lastrowid is None:
                return None
            _insert_events(db, cursor.lastrowid, events)
            return replace(run, number=cursor.lastrowid)

        return await self.sql.write(work)

    def append(
        self,
        run: RunRow,
        events: Sequence[EventRow],
        changes: Sequence[Change],
        done: Callable[[Appended], None],
    ) -> None:
        # The epoch is checked under the write lock, so no successor can claim the run between that and the commit.
        if changes or not 0 < len(events) <= _FEW or events[0].payload is None:
            self.sql.submit(lambda db: self._append(db, run, events, changes), done)
        else:
            self.sql.submit(lambda db: _append_few(run, events, db), done, atomic=True)

    def hurry(self, run: RunRow) -> None:
        self.sql.hurry(run.number)

    def _append(
        self, db: sqlite3.Connection, run: RunRow, events: Sequence[EventRow], changes: Sequence[Change]
    ) -> Appended:
        if not _is_current(db, run):
            return fenced(run)
        refused: list[int] = []
        release = None
        for change in changes:
            if isinstance(change, Release):
                release = change
            elif not isinstance(change, Conditional | TakeEvent):
                _apply(db, run.number, change)
            elif not _is_accepted(db, run.number, change):
                refused.append(change.seq)
        if refused:
            before = (run.number << 32) + events[0].seq - 1
            [(previous,)] = db.execute("SELECT CAST(hash AS BLOB) FROM events WHERE position = ?", (before,))
            events = relink(previous, events, set(refused))
            release = release and release._replace(head=events[-1].hash)
        _insert_events(db, run.number, events)
        if release:
            self._release(db, run.number, release)
        return refused

    def _release(self, db: sqlite3.Connection, run: int, release: Release) -> None:
        now, wake_at = self._clock(), release.wake_at
        sqlite_writes.release_turns(db, run, release.status)
        if release.status in ENDED:
            db.execute("DELETE FROM inbox WHERE run = ?", (run,))
            db.execute("UPDATE requests SET state = 'stale' WHERE run = ? AND state = 'open'", (run,))
        elif release.status != "blocked" and db.execute("SELECT 1 FROM inbox WHERE run = ?", (run,)).fetchone():
            wake_at = now
        db.execute(
            """UPDATE runs SET status = ?, reason = ?, usage = ?, wake_at = ?, seq = ?, head = ?, updated_at = ?,
               owner = NULL, lease_until = 0, epoch = epoch + 1 WHERE number = ?""",
            (*release._replace(wake_at=wake_at), now, run),
        )

    async def claim(self, run: RunRow, owner: str, lease: float) -> RunRow | None:
        def work(db: sqlite3.Connection) -> RunRow | None:
            now = self._clock()
            cursor = db.execute(
                """UPDATE runs SET status = 'running', owner = ?, lease_until = ?, updated_at = ?, wake_at = NULL,
                   epoch = epoch + 1 WHERE number = ? AND epoch = ?""",
                (owner, now + lease, now, run.number, run.epoch),
            )
            if not cursor.rowcount:
                return None
            return RunRow(*db.execute("SELECT * FROM runs WHERE number = ?", (run.number,)).fetchone())

        return await self.sql.write(work)

    async def renew(self, runs: Sequence[RunRow], lease: float) -> set[int]:
        def work(db: sqlite3.Connection) -> set[int]:
            sql, until = "UPDATE runs SET lease_until = ? WHERE number = ? AND epoch = ?", self._clock() + lease
            return {run.number for run in runs if db.execute(sql, (until, run.number, run.epoch)).rowcount}

        return await self.sql.write(work)

    async def run(self, tenant: str, id: str) -> RunRow | None:
        rows = await self.sql.read("SELECT * FROM runs WHERE tenant = ? AND id = ?", (tenant, id))
        return RunRow(*rows[0]) if rows else None

    async def runs(
        self, tenant: str | None, *, status: str | None, flow: str | None, before: int | None, limit: int
    ) -> list[RunRow]:
        where, values = matching({"tenant = ?": tenant, "status = ?": status, "flow = ?": flow, "number < ?": before})
        rows = await self.sql.read(f"SELECT * FROM runs WHERE {where} ORDER BY number DESC LIMIT ?", (*values, limit))
        return [RunRow(*row) for row in rows]

    async def due(self, flows: Sequence[str], limit: int) -> list[RunRow]:
        rows = await self.sql.read(
            """SELECT * FROM runs INDEXED BY runs_due WHERE wake_at <= ? AND owner IS NULL
               AND flow IN (SELECT value FROM json_each(?)) ORDER BY wake_at LIMIT ?""",
            (self._clock(), json.dumps(list(flows)), limit),
        )
        return [RunRow(*row) for row in rows]

    async def owned(self) -> list[RunRow]:
        sql = "SELECT * FROM runs INDEXED BY runs_owned WHERE owner IS NOT NULL"
        return [RunRow(*row) for row in await self.sql.read(sql)]

    async def blocked(self, flows: Sequence[str]) -> list[RunRow]:
        rows = await self.sql.read(
            """SELECT * FROM runs INDEXED BY runs_blocked WHERE status = 'blocked'
               AND flow IN (SELECT value FROM json_each(?))""",
            (json.dumps(list(flows)),),
        )
        return [RunRow(*row) for row in rows]

    async def events(self, run: int, after: int = 0, limit: int | None = None) -> list[EventRow]:
        rows = await self.sql.read(
            f"""SELECT position & {_SEQ}, at, type, path, CAST(salt AS BLOB), CAST(payload AS BLOB),
                CAST(digest AS BLOB), CAST(hash AS BLOB)
                FROM events WHERE position > ? AND position <= ? ORDER BY position LIMIT ?""",
            ((run << 32) + min(max(after, 0), _SEQ), (run << 32) + _SEQ, -1 if limit is None else limit),
        )
        return [tuple.__new__(EventRow, row) for row in rows]  # as `_make` does, at a third of its cost

    async def signal(self, run: int, type: str, path: str, payload: bytes) -> None:
        await self.sql.write(lambda db: self._signal(db, run, type, path, payload))

    def _signal(self, db: sqlite3.Connection, run: int, type: str, path: str, payload: bytes) -> None:
        sql = f"UPDATE runs SET wake_at = ? WHERE number = ? AND status NOT IN {ENDED}"
        if db.execute(sql, (self._clock(), run)).rowcount:
            db.execute("INSERT INTO inbox VALUES (NULL, ?, ?, ?, ?)", (run, type, path, readable(payload)))

    async def inbox(self, run: int) -> list[Signal]:
        sql = "SELECT number, type, path, CAST(payload AS BLOB) FROM inbox WHERE run = ? ORDER BY number"
        return [Signal(*row) for row in await self.sql.read(sql, (run,))]

    async def signalled(self, owner: str) -> set[int]:
        sql = "SELECT number FROM runs WHERE owner = ? AND EXISTS (SELECT 1 FROM inbox WHERE run = runs.number)"
        return {number for (number,) in await self.sql.read(sql, (owner,))}

    async def request(self, tenant: str, id: str) -> RequestRow | None:
        rows = await self.sql.read(f"{_REQUEST} WHERE tenant = ? AND id = ?", (tenant, id))
        return RequestRow(*rows[0]) if rows else None

    async def requests(self, tenant: str | None, *, run: int | None, limit: int | None) -> list[RequestRow]:
        where, values = matching({"tenant = ?": tenant if run is None else None, "run = ?": run})
        rows = await self.sql.read(
            f"""{_REQUEST} WHERE state = 'open' AND {where} AND (expires_at IS NULL OR expires_at > ?)
                ORDER BY created_at, rowid LIMIT ?""",
            (*values, self._clock(), -1 if limit is None else limit),
        )
        return [RequestRow(*row) for row in rows]

    async def decide(self, request: RequestRow, ruling: Ruling) -> Verdict | None:
        def work(db: sqlite3.Connection) -> Verdict | None:
            query = "SELECT state, expires_at, CAST(votes AS BLOB) FROM requests WHERE id = ?"
            current, expires_at, votes = db.execute(query, (request.id,)).fetchone() or ("stale", None, None)
            if current != "open":
                return _CLOSED[current]
            if ruling.state != "expired" and expires_at is not None and expires_at <= self._clock():
                return "expired"
            if (ruling.votes or ruling.successor) and votes != request.votes:
                return None
            decision = None if ruling.state == "open" else readable(ruling.signals[0][1])
            update = "UPDATE requests SET state = ?, decision = ?, votes = coalesce(?, votes) WHERE id = ?"
            db.execute(update, (ruling.state, decision, ruling.votes, request.id))
            if ruling.successor:
                _apply(db, request.run, ruling.successor)
            for type, payload in ruling.signals:
                self._signal(db, request.run, type, request.path, payload)
            return "accepted"

        return await self.sql.write(work)

    async def write(self, tenant: str, key: str) -> WriteRow | None:
        rows = await self.sql.read(sqlite_writes.WRITE, (tenant, key))
        return WriteRow(*rows[0]) if rows else None

    async def take_turn(self, run: RunRow, turn: TurnRequest) -> Ahead | None:
        def work(db: sqlite3.Connection) -> Ahead | Fenced | None:
            return sqlite_writes.take_turn(db, run.number, turn) if _is_current(db, run) else fenced(run)

        ahead = await self.sql.write(work)
        if isinstance(ahead, Fenced):
            raise ahead
        return ahead

    async def end_attempt(self, attempt: WriteRow, result: bytes | None) -> None:
        await self.sql.write(lambda db: sqlite_writes.end_attempt(db, attempt, result))

    async def close(self) -> None:
        self.sql.close()


def _is_current(db: sqlite3.Connection, run: RunRow) -> bool:
    return bool(db.execute("SELECT epoch FROM runs WHERE number = ?", (run.number,)).fetchone() == (run.epoch,))


def _is_accepted(db: sqlite3.Connection, run: int, change: Conditional | TakeEvent) -> bool:
    if isinstance(change, Conditional):
        return sqlite_writes.put_conditionally(db, run, change)
    how = (
        "state = 'set_aside', id = NULL" if change.problem else "state = 'taken', key = NULL, who = NULL, value = NULL"
    )
    update = f"UPDATE outside_events SET {how}, taker = ?, problem = ? WHERE number = ? AND state = 'kept'"
    return bool(db.execute(update, (change.taker, change.problem, change.number)).rowcount)


def _apply(db: sqlite3.Connection, run: int, change: Change) -> None:
    match change:
        case WriteRow():
            sqlite_writes.put_write(db, run, change)
        case RequestRow():
            db.execute(f"INSERT INTO requests VALUES ({'?, ' * 12} ?)", _values(change, "subject"))
        case CloseRequest(id):
            db.execute("UPDATE requests SET state = 'stale' WHERE id = ? AND state = 'open'", (id,))
        case DropSignal(number):
            db.execute("DELETE FROM inbox WHERE number = ?", (number,))
        case CountEarlier():
            sqlite_writes.count_earlier(db, change)
        case Remark():
            sqlite_writes.remark(db, change)
        case Relied():
            db.execute(
                f"UPDATE writes SET turn = '{RELIED_ON}' WHERE tenant = ? AND key = ? AND state = 'done'", change
            )
        case LeaveTurn(id):
            sqlite_writes.leave_turn(db, run, id)


def _insert_events(db: sqlite3.Connection, run: int, events: Sequence[EventRow]) -> None:
    db.executemany(f"INSERT INTO events VALUES {_EVENT}", [_columns(run, [e]) for e in events if e.payload is not None])
    for seq, *columns in (event for event in events if event.payload is None):
        db.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?)", ((run << 32) + seq, *columns))


def _append_few(run: RunRow, events: Sequence[EventRow], db: sqlite3.Connection) -> Appended:
    """The usual append, with its fence, as a single statement."""
    values = [run.number, run.epoch, *_columns(run.number, events)]
    try:
        db.execute(_fenced_insert(len(events)), values)
    except sqlite3.IntegrityError:
        if _is_current(db, run):
            raise
        return fenced(run)
    return ()


@functools.cache
def _fenced_insert(count: int) -> str:
    """For an owner that was replaced, the first event has no time, which the table refuses."""
    first = "(?3, (SELECT ?4 FROM runs WHERE number = ?1 AND epoch = ?2), ?, ?, ?, ?, NULL, ?)"
    return f"INSERT INTO events VALUES {', '.join([first, *[_EVENT] * (count - 1)])}"


def _columns(run: int, events: Sequence[EventRow]) -> list[Any]:
    """sqlite3 binds `bytearray` and `str` at once, but first looks for an adapter of any other type, `bytes` too."""
    values: list[Any] = []
    for seq, at, type, path, salt, payload, _, hash in events:
        text = payload.decode() if payload and payload.isascii() else readable(payload)
        values += (run << 32) + seq, at, f"{type}", path, bytearray(salt or b""), text, bytearray(hash)
    return values


def _values(row: RunRow | RequestRow, payload: str = "") -> list[Any]:
    """A row's fields, which are declared in the order of its table's columns."""
    return [readable(getattr(row, f.name)) if f.name == payload else getattr(row, f.name) for f in fields(row)]
