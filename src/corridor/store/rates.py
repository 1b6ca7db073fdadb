"""The calls that count against a rate, and the line of those that wait for one. A lane is one tenant's rate."""

from __future__ import annotations

from typing import NamedTuple

from corridor.store.portable import Statement, in_dialect, lock
from corridor.store.protocol import DIALECTS, ENDED, Sql

ABSENT_AFTER = 2.0  # from when a call is found to be late, it is passed over. It keeps its number for when it comes
LATEST_START = 10.0  # how long after it was let through a call is taken to start, until it says when it did
_FORGOTTEN_AFTER = 7 * 86_400.0
_TABLES = (
    # One that waits has an `id`, and looks again at `back_at`. One that was let through starts from `began` to `until`.
    """CREATE TABLE rate_calls (
        number <serial>, lane TEXT NOT NULL, run BIGINT NOT NULL, id TEXT UNIQUE, back_at DOUBLE PRECISION,
        missed_at DOUBLE PRECISION, began DOUBLE PRECISION, until DOUBLE PRECISION)""",
    "CREATE INDEX rate_calls_begun ON rate_calls (lane, until)",
    "CREATE INDEX rate_calls_waiting ON rate_calls (lane, back_at)",
)
SCHEMA = {dialect: in_dialect(dialect, _TABLES) for dialect in DIALECTS}
_BEGUN = "FROM rate_calls WHERE lane = ?1 AND until > ?2"
_AHEAD = f"""FROM rate_calls c JOIN runs ON runs.number = c.run WHERE lane = ?1 AND back_at IS NOT NULL
    AND (missed_at IS NULL OR missed_at > ?3)
    AND c.number < (SELECT number FROM rate_calls WHERE id = ?4) AND status NOT IN {ENDED}"""


class Place(NamedTuple):
    """One call's place in a lane that has room for `calls` in any `per` seconds."""

    lane: str
    run: int
    id: str
    calls: int
    per: float


async def take(sql: Sql, place: Place, now: float) -> int | None:
    """Line up, and go through if those in the window and those ahead leave room. Returns the call's number if so."""
    forget = "DELETE FROM rate_calls WHERE lane = ?1 AND (until <= ?2 OR back_at < ?3)"
    line_up = """INSERT INTO rate_calls (lane, run, id, back_at) VALUES (?, ?, ?, ?)
        ON CONFLICT (id) DO UPDATE SET back_at = excluded.back_at, missed_at = NULL"""
    go = f"""UPDATE rate_calls SET id = NULL, back_at = NULL, began = ?5, until = ?5 + {LATEST_START} WHERE id = ?4
        AND (SELECT count(*) {_BEGUN}) + (SELECT count(*) {_AHEAD}) < ?6 RETURNING number"""
    *_, gone = await sql.transact(
        lock(sql, place.lane),
        (forget, (place.lane, now - place.per, now - _FORGOTTEN_AFTER)),
        _note_the_late(place, now),
        (line_up, (place.lane, place.run, place.id, now)),
        (go, (*_view(place, now), now, place.calls)),
    )
    return int(gone[0][0]) if gone else None


async def room_at(sql: Sql, place: Place, now: float) -> float | None:
    """The earliest that there can be room, if there is none now."""
    query = f"SELECT began, 0 {_BEGUN} UNION ALL SELECT NULL, count(*) {_AHEAD}"
    rows = await sql.read(query, _view(place, now))
    begun = sorted(began for began, _ in rows if began is not None)
    rounds, index = divmod(len(begun) + sum(ahead for _, ahead in rows), place.calls)
    if not rounds:
        return None
    return float(begun[index] if index < len(begun) else now) + rounds * place.per


async def keep_place(sql: Sql, place: Place, now: float, until: float) -> None:
    keep = "UPDATE rate_calls SET back_at = ?, missed_at = NULL WHERE id = ?"
    await sql.transact(lock(sql, place.lane), _note_the_late(place, now), (keep, (until, place.id)))


async def started(sql: Sql, number: int, at: float) -> None:
    await sql.transact(("UPDATE rate_calls SET began = ?1, until = ?1 WHERE number = ?2", (at, number)))


async def leave(sql: Sql, place: Place, number: int | None) -> None:
    await sql.transact(("DELETE FROM rate_calls WHERE id = ? OR number = ?", (place.id, number or 0)))


async def drop_abandoned(sql: Sql, tenant: str | None) -> None:
    """The places in line of runs that have ended. A call that was let through still counts against its rate."""
    ended = f"SELECT 1 FROM runs WHERE runs.number = run AND status IN {ENDED} AND (?1 = '' OR tenant = ?1)"
    await sql.transact((f"DELETE FROM rate_calls WHERE back_at IS NOT NULL AND EXISTS ({ended})", (tenant or "",)))


def _note_the_late(place: Place, now: float) -> Statement:
    """Counted from when this is noticed, so that the line is still in order after the workers have been down."""
    update = "UPDATE rate_calls SET missed_at = ?1 WHERE lane = ?2 AND back_at < ?1 AND missed_at IS NULL"
    return update, (now, place.lane)


def _view(place: Place, now: float) -> tuple[str, float, float, str]:
    return place.lane, now - place.per, now - ABSENT_AFTER, place.id
