"""Outside events, from when they are sent until a run takes them. A run takes one in an append: see `TakeEvent`."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from corridor.errors import UsageError
from corridor.store.portable import Statement, in_dialect, key_of, lock, slots, to_text
from corridor.store.protocol import DIALECTS, ENDED, WAKE, RunRow, Sql
from corridor.values.packing import loads, unpack

KEPT_FOR = 30 * 86_400.0  # an unclaimed event, and the id of any
MOST_FOR_A_KEY = 1000
MOST_FOR_A_TENANT = 100_000
_TABLES = (
    # A row that is taken keeps only its digests, by which a repeat is known.
    """CREATE TABLE outside_events (
        number <serial>, tenant TEXT NOT NULL, address TEXT NOT NULL, id TEXT, sent_at DOUBLE PRECISION NOT NULL,
        state TEXT NOT NULL, name TEXT NOT NULL, key TEXT, who TEXT, value <bytes>, problem <bytes>,
        taker TEXT)""",
    "CREATE UNIQUE INDEX outside_events_by_id ON outside_events (address, id)",
    "CREATE INDEX outside_events_in_line ON outside_events (address, state, number)",
    "CREATE INDEX outside_events_by_age ON outside_events (tenant, sent_at)",
    "CREATE INDEX outside_events_unclaimed ON outside_events (tenant) WHERE state <> 'taken'",
)
SCHEMA = {dialect: in_dialect(dialect, _TABLES) for dialect in DIALECTS}
# A receiver lines up among the turns, so that its place goes when its run ends.
_RECEIVERS = f"FROM turns JOIN runs ON runs.number = run WHERE lane = ?1 AND status NOT IN {ENDED}"
_NEXT = """SELECT number, value, who, sent_at FROM outside_events
    WHERE address = ?1 AND state = 'kept' AND sent_at > ?2 AND sent_at <= ?3"""
_NO_OTHER_RUN = "NOT EXISTS (SELECT 1 FROM turns WHERE lane = ?1 AND state = 'receiving')"


class Address(NamedTuple):
    tenant: str
    name: str
    key: str

    @property
    def digest(self) -> str:
        return key_of("event", *self)


class Kept(NamedTuple):
    number: int
    value: bytes
    by: str | None
    sent_at: float


@dataclass(frozen=True, slots=True)
class Unclaimed:
    """An outside event that no run has received. One with a `problem` was set aside, as its value did not fit."""

    tenant: str
    name: str
    key: str
    value: Any
    by: str | None
    sent_at: float
    problem: str | None


async def send(sql: Sql, to: Address, value: bytes, id: str | None, by: str | None, now: float) -> bool:
    """False if its id is a repeat."""
    address, id = to.digest, id and key_of(id)
    add = f"""INSERT INTO outside_events (tenant, address, id, sent_at, state, name, key, who, value)
        SELECT ?1, ?2, ?3, ?4, 'kept', ?5, ?6, ?7, ?8
        WHERE (SELECT count(*) FROM outside_events WHERE address = ?2 AND state = 'kept') < {MOST_FOR_A_KEY}
        AND (SELECT count(*) FROM outside_events WHERE tenant = ?1 AND state <> 'taken') < {MOST_FOR_A_TENANT}
        ON CONFLICT DO NOTHING RETURNING 1"""
    _, _, is_repeat, added, *_ = await sql.transact(
        lock(sql, address),
        ("DELETE FROM outside_events WHERE tenant = ? AND sent_at <= ?", (to.tenant, now - KEPT_FOR)),
        ("SELECT 1 FROM outside_events WHERE address = ? AND id = ?", (address, id)),
        (add, (to.tenant, address, id, now, to.name, to.key, by, value)),
        *_wake(address),
    )
    if not added and not is_repeat:
        raise UsageError(
            f"the event was not kept: at most {MOST_FOR_A_KEY:,} may be unclaimed for one name and key, and "
            f"{MOST_FOR_A_TENANT:,} for a tenant. See that a worker runs, and that a flow receives {to.name!r}",
            code="too_many_events",
        )
    return bool(added)


async def first_or_line_up(sql: Sql, to: Address, run: RunRow, path: str, now: float, until: float) -> Kept | None:
    """The oldest event that was sent by `until`. If there is none, the effect at `path` is woken by the next.

    A fork must not take what a run is waiting for. It waits behind that run, and is woken when it leaves.
    """
    address, is_fork = to.digest, run.parent is not None
    first = f"{_NEXT} AND {_NO_OTHER_RUN if is_fork else 'TRUE'} ORDER BY number LIMIT 1"
    wanted = address, now - KEPT_FOR, until
    line_up = """INSERT INTO turns (id, lane, part, state, run, path, tenant, key) VALUES (?, ?, '', ?, ?, ?, ?, '')
        ON CONFLICT (id, lane) DO UPDATE SET state = excluded.state"""
    place = place_of(run, path), address, "waiting" if is_fork else "receiving", run.number, path, run.tenant
    rows = await sql.read(first, wanted)
    if not rows:
        *_, rows = await sql.transact(lock(sql, address), (line_up, place), (first, wanted))
    return Kept(*rows[0]) if rows else None


async def give_back(sql: Sql, to: Address, taker: str, value: bytes, by: str | None) -> None:
    """Keep again, in its old place in line, the event that `taker` took. Doing it twice changes nothing."""
    keep = """UPDATE outside_events SET state = 'kept', taker = NULL, key = ?, who = ?, value = ?
        WHERE address = ? AND state = 'taken' AND taker = ?"""
    await sql.transact(lock(sql, to.digest), (keep, (to.key, by, value, to.digest, taker)), *_wake(to.digest))


def _wake(address: str) -> list[Statement]:
    return [
        (f"UPDATE runs SET wake_at = updated_at WHERE number IN (SELECT run {_RECEIVERS})", (address,)),
        (f"INSERT INTO inbox (run, type, path, payload) SELECT run, '{WAKE}', path, '{{}}' {_RECEIVERS}", (address,)),
    ]


def place_of(run: RunRow, path: str) -> str:
    return key_of("receiving", run.number, path)


async def unclaimed(sql: Sql, tenant: str | None, now: float, limit: int) -> list[Unclaimed]:
    rows = await sql.read(
        """SELECT tenant, name, key, value, who, sent_at, problem FROM outside_events
           WHERE state <> 'taken' AND (?1 = '' OR tenant = ?1) AND sent_at > ?2 ORDER BY number DESC LIMIT ?3""",
        (tenant or "", now - KEPT_FOR, limit),
    )
    return [
        Unclaimed(whose, name, key, unpack(loads(value)), by, at, problem and to_text(problem))
        for whose, name, key, value, by, at, problem in rows
    ]


async def receivers(sql: Sql, to: Address) -> list[str]:
    """The ids of the runs that wait for an event, oldest first."""
    rows = await sql.read(f"SELECT DISTINCT runs.number, runs.id {_RECEIVERS} ORDER BY 1", (to.digest,))
    return [id for _, id in rows]


async def numbers_at(sql: Sql, to: Address) -> list[int]:
    rows = await sql.read("SELECT number FROM outside_events WHERE address = ? AND state <> 'taken'", (to.digest,))
    return [number for (number,) in rows]


async def contents(sql: Sql, tenant: str) -> AsyncIterator[tuple[int, str, bytes]]:
    """The number, key and value of each event that still has them, however old."""
    query = """SELECT number, key, value FROM outside_events
        WHERE tenant = ? AND state <> 'taken' AND number > ? ORDER BY number LIMIT 200"""
    after = 0
    while page := await sql.read(query, (tenant, after)):
        after = page[-1][0]
        for number, key, value in page:
            yield number, key, value


async def erase(sql: Sql, numbers: Iterable[int]) -> None:
    """Each is left as one that was taken, so a sender that repeats its id does not bring it back."""
    blank = """UPDATE outside_events
        SET state = 'taken', key = NULL, who = NULL, value = NULL, problem = NULL, taker = NULL"""
    ordered = sorted(numbers)
    for start in range(0, len(ordered), 500):
        page = ordered[start : start + 500]
        await sql.transact((f"{blank} WHERE number IN ({slots(page)})", page))


async def drop_expired(sql: Sql, tenant: str | None, now: float) -> None:
    """`send` does this too, but only for a tenant that is still sent events."""
    drop = "DELETE FROM outside_events WHERE (?1 = '' OR tenant = ?1) AND sent_at <= ?2"
    await sql.transact((drop, (tenant or "", now - KEPT_FOR)))
