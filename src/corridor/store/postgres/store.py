"""`Store` on PostgreSQL. Reads are here; each write is an operation of operations.sql."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from typing import Any, Literal, cast

from corridor.store.postgres.address import Address
from corridor.store.postgres.pool import Pool
from corridor.store.postgres.sql import PostgresSql
from corridor.store.postgres.writer import Writer
from corridor.store.protocol import (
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

# A lease or a deadline travels as the time that is left, and is kept in the server's time. Each delay on the way
# makes it look later than it is, never earlier, whatever the hosts' clocks say.
_RUN = """SELECT tenant, id, flow, created_at, updated_at, parent, status, reason, usage, epoch, owner,
    lease_until - server_time(), wake_at, seq, head, number FROM runs"""
_WRITE = """SELECT tenant, key, version, state, run_id, digest, attempt, process, deadline - server_time(), over = 1,
    result, context, since, turn, tool FROM writes WHERE tenant = ? AND key = ?"""
_REQUEST = f"SELECT {', '.join(field.name for field in fields(RequestRow))} FROM requests"
_SEQ = 2**32 - 1
_LARGEST = 2**63 - 1


class PostgresStore:
    """Implements `Store`, where each method is described."""

    def __init__(self, address: Address, clock: Clock, *, as_it_is: bool = False) -> None:
        self.pool = Pool(address, as_it_is=as_it_is)
        self.sql = PostgresSql(self.pool)
        self.writer = Writer(self.pool)
        self._clock = clock

    async def create(self, run: RunRow, events: Sequence[EventRow]) -> RunRow | None:
        lease = _time_left(run.lease_until)
        number = await self.writer.apply("create", row=_named(run), lease=lease, events=_links(events))
        return None if number is None else replace(run, number=number)

    def append(
        self,
        run: RunRow,
        events: Sequence[EventRow],
        changes: Sequence[Change],
        done: Callable[[Appended], None],
    ) -> None:
        def answered(refused: Appended | Literal[False]) -> None:
            done(fenced(run) if refused is False else refused)

        encoded = [self._encode(change) for change in changes]
        fields = {"run": run.number, "epoch": run.epoch, "events": _links(events), "changes": encoded}
        self.writer.submit(answered, "append", **fields, lanes=_buckets_in(changes))

    def hurry(self, run: RunRow) -> None:
        """A commit is a round trip, which is never waited for on the loop."""

    def _encode(self, change: Change) -> dict[str, Any]:
        match change:
            case RequestRow():
                return {"change": "request", **_named(change)}
            case CloseRequest(id):
                return {"change": "close_request", "id": id}
            case DropSignal(number):
                return {"change": "drop_signal", "number": number}
            case WriteRow():
                return {"change": "write", **_write(change)}
            case Conditional(seq, write, unused, reservations, unpaused):
                conditions = {
                    "unused": unused,
                    "unpaused": unpaused,
                    "reservations": [r._asdict() for r in reservations],
                }
                return {"change": "conditional", "seq": seq, **conditions, **_write(write)}
            case CountEarlier():
                return {"change": "count_earlier", **change._asdict(), "reservation": change.reservation._asdict()}
            case TakeEvent():
                return {"change": "take_event", **change._asdict()}
            case Remark():
                return {"change": "remark", **change._asdict()}
            case Relied():
                return {"change": "relied", "turn": RELIED_ON, **change._asdict()}
            case LeaveTurn(id):
                return {"change": "leave_turn", "id": id}
            case Release():
                return {"change": "release", "updated_at": self._clock(), **change._asdict()}

    async def claim(self, run: RunRow, owner: str, lease: float) -> RunRow | None:
        now = self._clock()
        claimed = await self.writer.apply(
            "claim", run=run.number, epoch=run.epoch, owner=owner, lease=_time_left(now + lease), now=now
        )
        if claimed is None:
            return None
        reason, usage, seq, head = claimed
        stored = replace(run, reason=reason, usage=usage, seq=seq, head=bytes.fromhex(head), updated_at=now)
        return replace(
            stored, status="running", owner=owner, lease_until=now + lease, wake_at=None, epoch=run.epoch + 1
        )

    async def renew(self, runs: Sequence[RunRow], lease: float) -> set[int]:
        left = _time_left(self._clock() + lease)
        held = await self.writer.apply_each("renew", [{"run": r.number, "epoch": r.epoch, "lease": left} for r in runs])
        return {run.number for run, kept in zip(runs, held, strict=True) if kept}

    async def select_runs(self, clauses: str, values: Sequence[Any] = ()) -> list[RunRow]:
        rows = [RunRow(*row) for row in await self.sql.read(f"{_RUN} {clauses}", values)]
        for row in rows:
            row.lease_until = time.time() + row.lease_until if row.owner else 0.0
        return rows

    async def run(self, tenant: str, id: str) -> RunRow | None:
        rows = await self.select_runs("WHERE tenant = ? AND id = ?", (tenant, id))
        return rows[0] if rows else None

    async def runs(
        self, tenant: str | None, *, status: str | None, flow: str | None, before: int | None, limit: int
    ) -> list[RunRow]:
        if "\0" in f"{status}{flow}":  # no text here holds one, and PostgreSQL refuses to look
            return []
        where, values = matching({"tenant = ?": tenant, "status = ?": status, "flow = ?": flow, "number < ?": before})
        return await self.select_runs(f"WHERE {where} ORDER BY number DESC LIMIT ?", (*values, _limit(limit)))

    async def due(self, flows: Sequence[str], limit: int) -> list[RunRow]:
        return await self.select_runs(
            "WHERE wake_at <= ? AND owner IS NULL AND flow = ANY (?::text[]) ORDER BY wake_at LIMIT ?",
            (self._clock(), list(flows), _limit(limit)),
        )

    async def owned(self) -> list[RunRow]:
        return await self.select_runs("WHERE owner IS NOT NULL")

    async def blocked(self, flows: Sequence[str]) -> list[RunRow]:
        return await self.select_runs("WHERE status = 'blocked' AND flow = ANY (?::text[])", (list(flows),))

    async def events(self, run: int, after: int = 0, limit: int | None = None) -> list[EventRow]:
        rows = await self.sql.read(
            f"""SELECT (position % {_SEQ + 1})::bigint, at, type, path, salt, payload, digest, hash
                FROM events WHERE position > ? AND position <= ? ORDER BY position LIMIT ?""",
            ((run << 32) + min(max(after, 0), _SEQ), (run << 32) + _SEQ, _limit(limit)),
        )
        return list(map(EventRow._make, rows))

    async def signal(self, run: int, type: str, path: str, payload: bytes) -> None:
        await self.writer.apply("signal", run=run, type=type, path=path, payload=payload, now=self._clock())

    async def inbox(self, run: int) -> list[Signal]:
        sql = "SELECT number, type, path, payload FROM inbox WHERE run = ? ORDER BY number"
        return [Signal(*row) for row in await self.sql.read(sql, (run,))]

    async def signalled(self, owner: str) -> set[int]:
        sql = "SELECT number FROM runs WHERE owner = ? AND EXISTS (SELECT FROM inbox WHERE run = runs.number)"
        return {number for (number,) in await self.sql.read(sql, (owner,))}

    async def request(self, tenant: str, id: str) -> RequestRow | None:
        rows = await self.sql.read(f"{_REQUEST} WHERE tenant = ? AND id = ?", (tenant, id))
        return RequestRow(*rows[0]) if rows else None

    async def requests(self, tenant: str | None, *, run: int | None, limit: int | None) -> list[RequestRow]:
        where, values = matching({"tenant = ?": tenant if run is None else None, "run = ?": run})
        rows = await self.sql.read(
            f"""{_REQUEST} WHERE state = 'open' AND {where} AND (expires_at IS NULL OR expires_at > ?)
                ORDER BY created_at, rowid LIMIT ?""",
            (*values, self._clock(), _limit(limit)),
        )
        return [RequestRow(*row) for row in rows]

    async def decide(self, request: RequestRow, ruling: Ruling) -> Verdict | None:
        about = {"run": request.run, "id": request.id, "path": request.path, "seen": request.votes}
        successor = ruling.successor and _named(ruling.successor)
        ruled = ruling._asdict() | {"successor": successor, "now": self._clock()}
        return cast(Verdict | None, await self.writer.apply("decide", **about, **ruled))

    async def write(self, tenant: str, key: str) -> WriteRow | None:
        rows = [WriteRow(*row) for row in await self.sql.read(_WRITE, (tenant, key))]
        return replace(rows[0], deadline=time.time() + rows[0].deadline) if rows else None

    async def take_turn(self, run: RunRow, turn: TurnRequest) -> Ahead | None:
        ahead = await self.writer.apply("take_turn", run=run.number, epoch=run.epoch, **turn._asdict())
        if ahead is False:
            raise fenced(run)
        return None if ahead is True else Ahead(*ahead)

    async def end_attempt(self, attempt: WriteRow, result: bytes | None) -> None:
        await self.writer.apply("end_attempt", **_write(replace(attempt, state="done", over=True, result=result)))

    async def close(self) -> None:
        await self.writer.drain()
        self.pool.close()


def _buckets_in(changes: Sequence[Change]) -> list[str]:
    """The batch locks these as it does the lanes of turns, before anything else."""
    buckets = [change.reservation.bucket for change in changes if isinstance(change, CountEarlier)]
    for change in changes:
        if isinstance(change, Conditional):
            buckets += [wanted.bucket for wanted in change.reservations]
    return buckets


def _time_left(moment: float) -> float:
    """By the host's own clock, not the app's, so that a test's clock still moves leases and deadlines."""
    return moment - time.time()


def _named(row: RunRow | RequestRow | WriteRow) -> dict[str, Any]:
    return {field.name: getattr(row, field.name) for field in fields(row)}


def _write(row: WriteRow) -> dict[str, Any]:
    return _named(row) | {"over": int(row.over), "time_left": _time_left(row.deadline)}


def _links(events: Sequence[EventRow]) -> list[dict[str, Any]]:
    return [event._asdict() for event in events]


def _limit(limit: int | None) -> int:
    return _LARGEST if limit is None or limit < 0 else min(limit, _LARGEST)
