"""Write keys and turns on SQLite. Each function runs inside a transaction; postgres/writes.sql is its twin."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal

from corridor.store import sqlite_caps
from corridor.store.protocol import ENDED, WAKE, Ahead, Conditional, CountEarlier, Remark, TurnRequest, WriteRow
from corridor.store.sqlite_file import readable

WRITE = """SELECT tenant, key, version, state, run_id, digest, attempt, process, deadline, over, CAST(result AS BLOB),
    context, since, turn, tool FROM writes WHERE tenant = ? AND key = ?"""

_REPLACE = f"INSERT OR REPLACE INTO writes VALUES ({'?, ' * 14} ?)"
# It sets no column of an index, so it has one page to write where a replacement has three.
_UPDATE = """UPDATE writes SET version = ?3, state = ?4, run_id = ?5, digest = ?6, attempt = ?7, process = ?8,
    deadline = ?9, over = ?10, result = ?11, context = ?12, turn = ?14, tool = ?15 WHERE tenant = ?1 AND key = ?2"""
_TAKEN = "SELECT 1 FROM writes WHERE tenant = ? AND key = ? AND state NOT IN ('free', 'undone')"
_PENDING = """EXISTS (SELECT 1 FROM writes w
    WHERE w.tenant = turns.tenant AND w.key = turns.key AND w.state = 'pending' AND w.turn = turns.id)"""
_HOLDER = "SELECT number FROM turns WHERE lane = ?1 AND state = 'held' AND id <> ?2"
_AHEAD = f"""SELECT turns.id, run, path, key, {_PENDING}, runs.id, status, owner
    FROM turns JOIN runs ON runs.number = run WHERE turns.number = ?"""
_WAITING = "SELECT min(number) FROM turns WHERE lane = ?1 AND state = 'waiting'"


def put_write(db: sqlite3.Connection, run: int | None, row: WriteRow) -> bool:
    """Store `row` if it replaces what is there. A write that is settled gives up its turn; a free one, its room."""
    found = db.execute(WRITE, (row.tenant, row.key)).fetchone()
    current = WriteRow(*found) if found else None
    if not row.replaces(current):
        return False
    version = current.version + 1 if current else 1
    identity = row.tenant, row.key, version, row.state, row.run_id, row.digest
    attempt = row.attempt, row.process, row.deadline, row.over, readable(row.result), row.context, row.since, row.turn
    db.execute(_UPDATE if current and current.since == row.since else _REPLACE, (*identity, *attempt, row.tool))
    if current and current.turn and current.state == "pending" and row.state != "pending":
        _drop(db, run, "id = ?", current.turn)
    if row.state == "free":
        sqlite_caps.free(db, row.key)
    return True


def put_conditionally(db: sqlite3.Connection, run: int, conditional: Conditional) -> bool:
    row = conditional.write
    if any(db.execute(_TAKEN, (row.tenant, key)).fetchone() for key in conditional.unused):
        return False
    paused = "SELECT 1 FROM pauses WHERE tool = ? AND tenant IN ('', ?)"
    if any(db.execute(paused, (tool, row.tenant)).fetchone() for tool in conditional.unpaused):
        return False
    totals = [(wanted, sqlite_caps.used_now(db, wanted)) for wanted in conditional.reservations]
    if any(wanted.binds and total + Decimal(wanted.amount) > Decimal(wanted.at_most) for wanted, total in totals):
        return False
    if not put_write(db, run, row):
        return False
    for wanted, total in totals:
        sqlite_caps.reserve(db, run, row.tenant, row.key, wanted, total)
    return True


def count_earlier(db: sqlite3.Connection, write: CountEarlier) -> None:
    if db.execute(_TAKEN, (write.tenant, write.key)).fetchone():
        used = sqlite_caps.used_now(db, write.reservation)
        sqlite_caps.reserve(db, write.run, write.tenant, write.key, write.reservation, used)


def remark(db: sqlite3.Connection, write: Remark) -> None:
    db.execute("UPDATE writes SET state = ?3 WHERE tenant = ?1 AND key = ?2 AND state <> 'undone'", write)
    if write.state == "undone":
        sqlite_caps.free(db, write.key)


def end_attempt(db: sqlite3.Connection, attempt: WriteRow, result: bytes | None) -> None:
    sql = "UPDATE writes SET over = 1 WHERE tenant = ? AND key = ? AND attempt = ?"
    db.execute(sql, (attempt.tenant, attempt.key, attempt.attempt))
    if result is not None:
        put_write(db, None, replace(attempt, state="done", over=True, result=result))


def take_turn(db: sqlite3.Connection, run: int, turn: TurnRequest) -> Ahead | None:
    for lane in turn.lanes:
        ahead = _first_in(db, lane, turn.part, turn.id)
        if ahead is not None:
            return _line_up(db, run, turn, lane, ahead)
    for lane in turn.lanes:
        _put_ticket(db, run, turn, lane, "held")
    return None


def leave_turn(db: sqlite3.Connection, run: int, id: str) -> None:
    _drop(db, run, f"id = ? AND NOT {_PENDING}", id)


def release_turns(db: sqlite3.Connection, run: int, status: str) -> None:
    """A run that nobody executes holds a turn only for a write that may have happened."""
    if not db.execute("SELECT 1 FROM turns WHERE run = ?", (run,)).fetchone():
        return
    if status in ("running", "waiting"):
        _drop(db, run, f"run = ? AND state = 'held' AND NOT {_PENDING}", run)
        return
    _drop(db, run, f"run = ? AND NOT {_PENDING}", run)
    if status in ENDED:  # the next in line has to get what is left settled
        for lane, part in db.execute("SELECT lane, part FROM turns WHERE run = ?", (run,)).fetchall():
            _wake_next(db, lane, part)


def _first_in(db: sqlite3.Connection, lane: str, part: str, unless: str) -> int | None:
    if part:
        found = db.execute(f"{_HOLDER} AND part IN ('', ?3) LIMIT 1", (lane, unless, part)).fetchone()
    else:
        found = db.execute(f"{_HOLDER} LIMIT 1", (lane, unless)).fetchone()
    return found[0] if found else None


def _line_up(db: sqlite3.Connection, run: int, turn: TurnRequest, lane: str, ahead: int) -> Ahead:
    _put_ticket(db, run, turn, lane, "waiting")
    _drop(db, run, "id = ? AND lane <> ?", turn.id, lane)
    id, their_run, path, key, pending, run_id, status, owner = db.execute(_AHEAD, (ahead,)).fetchone()
    if status in ENDED:
        db.execute("UPDATE turns SET run = ?, path = ? WHERE id = ?", (run, turn.path, id))
    inherited = status in ENDED or (their_run, path) == (run, turn.path)
    return Ahead(id, run_id, owner, key, bool(pending), inherited)


def _put_ticket(db: sqlite3.Connection, run: int, turn: TurnRequest, lane: str, state: str) -> None:
    db.execute(
        """INSERT INTO turns VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)
           ON CONFLICT (id, lane) DO UPDATE SET state = excluded.state, part = excluded.part, key = excluded.key""",
        (turn.id, lane, turn.part, state, run, turn.path, turn.tenant, turn.key),
    )


def _drop(db: sqlite3.Connection, by: int | None, where: str, *values: object) -> None:
    gone = db.execute(f"DELETE FROM turns WHERE {where} RETURNING lane, part, state, run, path", values).fetchall()
    _wake(db, {(run, path) for _, _, _, run, path in gone if run != by})
    for lane, part, state, _, _ in gone:
        if state == "held" or _first_in(db, lane, part, "") is None:
            _wake_next(db, lane, part)


def _wake_next(db: sqlite3.Connection, lane: str, part: str) -> None:
    """The first who waits for the whole lane, and the first for each part of it that has come free."""
    if not db.execute("SELECT 1 FROM turns WHERE lane = ? AND state = 'waiting' LIMIT 1", (lane,)).fetchone():
        return
    parts = "part = ?2" if part else "part > ?2 GROUP BY part"
    firsts = f"{_WAITING} AND part = '' UNION ALL {_WAITING} AND {parts}"
    woken = db.execute(f"UPDATE turns SET state = 'woken' WHERE number IN ({firsts}) RETURNING run, path", (lane, part))
    _wake(db, woken.fetchall())


def _wake(db: sqlite3.Connection, places: Iterable[tuple[int, str]]) -> None:
    due = f"UPDATE runs SET wake_at = updated_at WHERE number = ? AND status NOT IN {ENDED}"
    for run, path in places:
        if db.execute(due, (run,)).rowcount:
            db.execute("INSERT INTO inbox VALUES (NULL, ?, ?, ?, '{}')", (run, WAKE, path))
