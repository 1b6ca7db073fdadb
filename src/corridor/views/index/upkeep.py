"""Indexing the runs that are queued. Any number of processes may do so at once, while runs go on and are erased."""

from __future__ import annotations

import asyncio
import json
import logging
from collections.abc import AsyncGenerator, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from corridor import events
from corridor.events import Event
from corridor.store import starts
from corridor.store.portable import Statement, lock, slots
from corridor.store.protocol import NEWEST, Sql
from corridor.views.index import entries, words
from corridor.views.index.entries import Amount, Entry, UnitsOf
from corridor.views.index.tables import LIMB, OF_A_RUN

DAY = 86_400 * 10**6  # in microseconds
BATCH = 50
_ROWS = 500  # that one statement inserts
_GATES = (events.WRITE_GATES, events.READ_GATES)
_READ = (events.RUN_STARTED, *events.RUN_STOPS, *entries.READ, *words.WITH_ARGUMENTS, *_GATES)
STRICTNESS = ("allow", "ask", "deny")
log = logging.getLogger("corridor")


class _Queued(NamedTuple):
    number: int
    id: str
    flow: str
    status: str
    epoch: int


@dataclass(slots=True)
class _Indexed:
    """The rows of a run whose journal ends at `seq`, by table. Each has the columns after `run`."""

    run: _Queued
    seq: int
    rows: dict[str, list[tuple[Any, ...]]] = field(default_factory=dict)


async def index_queued(sql: Sql, tenant: str, units_of: UnitsOf) -> AsyncGenerator[int, None]:
    """Once through the queue, newest first. Yields the size of each batch, once that is stored."""
    if settled := await _settled_elsewhere(sql, tenant):
        await _index(sql, tenant, settled, units_of)
    before = NEWEST
    while batch := await _queued(sql, tenant, before):
        await _index(sql, tenant, batch, units_of)
        before = batch[-1].number
        yield len(batch)


async def _queued(sql: Sql, tenant: str, before: int) -> list[_Queued]:
    """A run that is running stays queued, and is passed over while its journal has not grown."""
    following = starts.event_position(sql, "coalesce((SELECT seq FROM indexed_runs WHERE run = r.number), 0) + 1")
    rows = await sql.read(
        f"""SELECT r.number, r.id, r.flow, r.status, r.epoch FROM stale_runs s CROSS JOIN runs r
            WHERE s.tenant = ? AND s.run < ? AND r.number = s.run
            AND (r.status <> 'running' OR EXISTS (SELECT 1 FROM events WHERE position = {following}))
            ORDER BY s.run DESC LIMIT {BATCH}""",
        (tenant, before),
    )
    return [_Queued(*row) for row in dict.fromkeys(rows)]


async def _settled_elsewhere(sql: Sql, tenant: str) -> list[_Queued]:
    """Runs with a write in doubt whose key another run, or a late answer, has settled. Their journals do not say so."""
    rows = await sql.read(
        f"""SELECT DISTINCT r.number, r.id, r.flow, r.status, r.epoch
            FROM ledger l CROSS JOIN writes w CROSS JOIN runs r
            WHERE l.tenant = ? AND l.open_key <> '' AND w.tenant = l.tenant AND w.key = l.open_key
            AND r.number = l.run AND (w.state <> 'pending' OR w.run_id <> r.id) LIMIT {BATCH}""",
        (tenant,),
    )
    return [_Queued(*row) for row in rows]


async def _index(sql: Sql, tenant: str, batch: Sequence[_Queued], units_of: UnitsOf) -> None:
    """A run's row was read before its journal is, so the journal has all that happened up to the row's epoch."""
    found = []
    rows = await _events(sql, batch)
    for run in batch:
        journal = [await _event_from(sql, run, *row) for row in rows[run.number]]
        indexed = _Indexed(run, journal[-1].seq if journal else 0)
        found.append(indexed)
        try:
            spelt = words.words_of(run.id, run.flow, journal)
            indexed.rows["run_words"] = [(words.digest_of(tenant, word), int(held)) for word, held in spelt.items()]
            indexed.rows["shadow_verdicts"] = list(_shadow_rows(tenant, journal))
            writes = entries.entries_of(journal)
            await _ask_keys(sql, tenant, run, writes)
            indexed.rows["ledger"] = [row for write in writes for row in _ledger_rows(tenant, write, units_of)]
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError):  # it must not hold up the rest
            log.warning("run %s is damaged, and not all of it was indexed: verify it", run.id, extra={"run_id": run.id})
        await asyncio.sleep(0)
    await sql.transact(lock(sql, f"index {tenant}"), *_statements(tenant, found))


async def _events(sql: Sql, batch: Sequence[_Queued]) -> dict[int, list[Any]]:
    """By run: every event's envelope, and the small payloads of those that the index is made from."""
    found: dict[int, list[Any]] = {run.number: [] for run in batch}
    needed = f"e.type IN ({slots(_READ)})"
    rows = await sql.read(
        f"""SELECT e.position, e.at, e.type, e.path, {starts.SMALL_PAYLOAD} FROM (
                SELECT e.position, e.at, e.type, e.path, CASE WHEN {needed} THEN e.payload END AS payload
                FROM runs r CROSS JOIN events e WHERE r.number IN ({slots(batch)})
                AND e.position > {starts.event_position(sql, "0")}
                AND e.position < {starts.event_position(sql, "4294967296")}) e
            ORDER BY e.position""",
        (*_READ, *found),
    )
    for row in rows:
        found[int(row[0]) >> 32].append(row)
    return found


async def _event_from(
    sql: Sql, run: _Queued, position: int, at: int, type: str, path: str, payload: Any, is_large: bool | None
) -> Event:
    if is_large:
        [(payload,)] = await sql.read("SELECT payload FROM events WHERE position = ?", (position,))
    data = starts.decode(payload) if type in _READ else {}
    for name in ("value", "output", "report"):  # any may have megabytes
        data.pop(name, None)
    if isinstance(data.get("reason"), str):
        data["reason"] = data["reason"][: words.MOST_CHARACTERS]
    return Event(run.id, int(position) % 2**32, at / 1e6, type, path, data)


async def _ask_keys(sql: Sql, tenant: str, run: _Queued, writes: Sequence[Entry]) -> None:
    """A key's row is the authority on a write that its own run has left in doubt."""
    for write in writes:
        if write.outcome != "in_doubt":
            continue
        rows = await sql.read("SELECT state, run_id FROM writes WHERE tenant = ? AND key = ?", (tenant, write.key))
        for state, maker in rows:
            if state == "free":
                write.outcome = "failed"
            elif maker != run.id:
                write.outcome = "repeat"
            elif state != "pending":
                write.outcome = "undone" if state == "undone" else "sent"


def _ledger_rows(tenant: str, write: Entry, units_of: UnitsOf) -> Iterator[tuple[Any, ...]]:
    at = round(write.at * 1e6)
    group = tenant, at // DAY, write.first.name, write.outcome, json.dumps(sorted(write.approvers))
    open_key = write.key if write.outcome == "in_doubt" else ""
    amounts: list[Amount | None] = [*write.amounts(units_of)]
    for part, each in enumerate(amounts or [None]):
        money = (ascii(each.field)[1:-1], *each.unit, *divmod(each.amount, LIMB)) if each else ("", "", 0, 0, 0)
        yield write.first.seq, part, at, *group, *money, write.latest.seq, "" if part else open_key


def _shadow_rows(tenant: str, journal: Sequence[Event]) -> Iterator[tuple[Any, ...]]:
    """Of the first time that each call was judged: an approval has its gates run again."""
    judged: set[str] = set()
    for event in journal:
        if event.type in _GATES and event.path not in judged and "shadow" in event.data:
            judged.add(event.path)
            enforced = max((said["verdict"] for said in event.data["verdicts"]), key=STRICTNESS.index, default="allow")
            for place, said in enumerate(event.data["shadow"]):
                at = round(event.at * 1e6)
                yield event.seq, place, at, tenant, event.name, said["gate"], said["verdict"], enforced


def _statements(tenant: str, found: Sequence[_Indexed]) -> Iterator[Statement]:
    """Each holds only for a run of which nobody has indexed, or erased, more than was read here."""
    read, versions = _values([(each.run.number, each.seq) for each in found])
    yield (
        f"""INSERT INTO indexed_runs SELECT * FROM {read} WHERE TRUE
            ON CONFLICT (run) DO UPDATE SET seq = excluded.seq WHERE indexed_runs.seq < excluded.seq""",
        versions,
    )
    is_current = "CROSS JOIN indexed_runs i WHERE i.run = v.column1 AND i.seq = v.column2"
    for table in OF_A_RUN:
        yield f"DELETE FROM {table} WHERE run IN (SELECT i.run FROM {read} {is_current})", versions
        rows = [(each.run.number, each.seq, *row) for each in found for row in each.rows.get(table, ())]
        for start in range(0, len(rows), _ROWS):
            some, values = _values(rows[start : start + _ROWS])
            columns = ", ".join(f"v.column{number}" for number in range(3, len(rows[0]) + 1))
            yield f"INSERT INTO {table} SELECT i.run, {columns} FROM {some} {is_current}", values
    if resting := [(each.run.number, each.run.epoch) for each in found if each.run.status != "running"]:
        epochs, values = _values(resting)
        numbers = [number for number, _ in resting]
        was_read = f"EXISTS (SELECT 1 FROM {epochs} WHERE v.column1 = run AND v.column2 >= epoch)"
        yield (
            f"DELETE FROM stale_runs WHERE tenant = ? AND run IN ({slots(numbers)}) AND {was_read}",
            (tenant, *numbers, *values),
        )


def _values(rows: Sequence[Sequence[Any]]) -> Statement:
    """A table `v`, whose columns both databases call `column1` and so on."""
    row = f"({slots(rows[0])})"
    return f"(VALUES {', '.join([row] * len(rows))}) v", [value for each in rows for value in each]
