"""Which calls belong to one session. A row holds only digests and a run's id, so erasure leaves it, as it does keys."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from corridor.events import READ_DONE, RUN_STARTED, WRITE_DONE, WRITE_FAILED, WRITE_INTENT, Event
from corridor.store.portable import in_dialect, key_of, lock, slots
from corridor.store.protocol import DIALECTS, NEWEST, Sql
from corridor.store.starts import decode, event_position
from corridor.store.tables import FeatureSql, Tables

_SCHEMA = (
    """CREATE TABLE session_calls (
        number <serial>, session TEXT NOT NULL, mark TEXT NOT NULL, run_id TEXT NOT NULL,
        UNIQUE (session, mark, run_id))""",
    "CREATE INDEX session_calls_in_order ON session_calls (session, number)",
)
SESSIONS = Tables("sessions", [{dialect: in_dialect(dialect, _SCHEMA) for dialect in DIALECTS}])
_TELLING = (RUN_STARTED, WRITE_INTENT, WRITE_DONE, WRITE_FAILED, READ_DONE)
_INSERT = "INSERT INTO session_calls (session, mark, run_id) VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
_EQUAL_CALLS = 20  # the first ones and the last ones, of a model that asks again and again


class Member(NamedTuple):
    number: int
    status: str | None  # None until its run is stored
    events: list[Event]  # its start, its intents and its outcome


class SessionTable:
    """One session's rows. A row is stored just before its run, so whoever sees the run's effects can find it.

    A search by mark orders by `+number`, or SQLite would read the whole session to spare a sort.
    """

    def __init__(self, sql: Sql, tenant: str, name: str) -> None:
        self._sql = FeatureSql(sql, SESSIONS)
        self._tenant = tenant
        self.key = key_of("session", tenant, name)
        self._nameless = key_of("nameless", tenant, name)  # in place of the key, for the marks of arguments alone

    @property
    def _events_of_run(self) -> str:
        return f"e.position BETWEEN {event_position(self._sql, '1')} AND {event_position(self._sql, '4294967295')}"

    async def add(self, run_id: str, marks: Sequence[str], former: Sequence[str] = (), nameless: str = "") -> list[str]:
        """Enter a call under `marks`, or none. Returns the other calls that have any, or a `former`, oldest first."""
        wanted = [*marks, *former]
        equal = f"""SELECT number, run_id FROM session_calls
            WHERE session = ? AND mark IN ({slots(wanted) or "NULL"}) AND run_id <> ? ORDER BY +number"""
        values = self.key, *wanted, run_id, _EQUAL_CALLS * len(marks)
        inserts = [(_INSERT, (self.key, mark, run_id)) for mark in marks or [""]]
        inserts += [(_INSERT, (self._nameless, nameless, run_id))] if nameless else []
        searches = [(f"{equal} LIMIT ?", values), (f"{equal} DESC LIMIT ?", values)] if marks else []
        # Under the lock, a session's numbers are in the order of their commits, so a reader skips none.
        found = (await self._sql.transact(lock(self._sql, self.key), *inserts, *searches))[1 + len(inserts) :]
        return list(dict.fromkeys(id for _, id in sorted(row for rows in found for row in rows)))

    async def with_arguments(self, nameless: str, but: Sequence[str]) -> list[tuple[str, str]]:
        """The id and flow of the latest calls that had these arguments, `but` for those of some flows."""
        return await self._sql.read(
            f"""SELECT r.id, r.flow FROM session_calls s JOIN runs r ON r.tenant = ? AND r.id = s.run_id
                WHERE s.session = ? AND s.mark = ? AND r.flow NOT IN ({slots(but)}) ORDER BY +s.number DESC LIMIT ?""",
            (self._tenant, self._nameless, nameless, *but, _EQUAL_CALLS),
        )

    async def attach(self, run_id: str, marks: Sequence[str], to: str) -> None:
        """A call was not stored after all, as it is the call `to`, which now has a row that says so."""
        delete = f"""DELETE FROM session_calls WHERE session = ? AND mark IN ({slots(marks)}) AND run_id = ?
            AND NOT EXISTS (SELECT 1 FROM runs WHERE tenant = ? AND id = ?)"""
        await self._sql.transact(
            lock(self._sql, self.key),
            (delete, (self.key, *marks, run_id, self._tenant, run_id)),
            (_INSERT, (self.key, key_of("attached", run_id), to)),
        )

    async def attached_to(self, run_id: str) -> list[str]:
        """The calls that this id has attached to, newest first."""
        query = "SELECT run_id FROM session_calls WHERE session = ? AND mark = ? ORDER BY +number DESC"
        return [id for (id,) in await self._sql.read(query, (self.key, key_of("attached", run_id)))]

    async def members(self, after: int, also: Collection[int]) -> list[Member]:
        """The calls entered after the number `after`, and those numbered `also`."""
        query = f"""SELECT s.number, s.run_id, r.status, e.at, e.type, e.path, e.payload
            FROM (SELECT number, run_id FROM session_calls WHERE session = ? AND number > ?
                UNION ALL SELECT number, run_id FROM session_calls WHERE number IN ({slots([*also]) or "NULL"})) s
            LEFT JOIN runs r ON r.tenant = ? AND r.id = s.run_id
            LEFT JOIN events e ON {self._events_of_run} AND e.type IN ({slots(_TELLING)})
            ORDER BY s.number, e.position"""
        found: dict[int, Member] = {}
        rows = await self._sql.read(query, (self.key, after, *also, self._tenant, *map(str, _TELLING)))
        for number, run_id, status, at, type, path, payload in rows:
            member = found.setdefault(number, Member(number, status, []))
            if payload is not None:
                member.events.append(Event(run_id, 0, at / 1e6, type, path, decode(payload)))
        return list(found.values())

    async def attempted_since(self, since: float) -> list[str]:
        """The calls that have been at work after that time, and that tried to send a write. Newest first."""
        rows = await self._sql.read(
            f"""SELECT DISTINCT r.number, r.id FROM session_calls s JOIN runs r ON r.tenant = ? AND r.id = s.run_id
                JOIN events e ON {self._events_of_run} AND e.type = ?
                WHERE s.session = ? AND r.updated_at > ? ORDER BY r.number DESC""",
            (self._tenant, str(WRITE_INTENT), self.key, since),
        )
        return [id for _, id in rows]

    async def run_ids(self, status: str | None, flow: str | None, before: int | None, limit: int) -> list[str]:
        """Newest first, below the run numbered `before`."""
        rows = await self._sql.read(
            """SELECT DISTINCT r.number, r.id FROM session_calls s JOIN runs r ON r.tenant = ? AND r.id = s.run_id
               WHERE s.session = ? AND r.number < ? AND r.status = coalesce(?, r.status)
               AND r.flow = coalesce(?, r.flow) ORDER BY r.number DESC LIMIT ?""",
            (self._tenant, self.key, NEWEST if before is None else before, status, flow, limit),
        )
        return [id for _, id in rows]
