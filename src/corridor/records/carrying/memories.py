"""Memories and outside events that were erased, deleted or corrected since the backup."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, NamedTuple

from corridor.events import RECEIVE_STARTED
from corridor.memory.tables import entities, facts, memory_sql, removals, trust
from corridor.records.carrying.replaced import Damaged, Replaced, has_table
from corridor.store import outside_events
from corridor.store.portable import Statement
from corridor.store.protocol import RunRow, Sql, Store


class _Table(NamedTuple):
    """A row is the same in both stores if its `identity` is. `at` is when it was stored, and `run` by whom."""

    name: str
    identity: tuple[str, ...]
    at: str = "NULL"
    run: str = "run"


_CONTENT = (
    _Table("memory_facts", ("shelf", "id", "text"), "at"),
    _Table("memory_evidence", ("tenant", "entity", "id"), "at"),
    _Table("memory_sightings", ("tenant", "entity", "lesson", "run"), "at"),
    _Table("entity_turns", ("run", "scope"), "at"),
)
_TRACES = _Table("memory_removals", ("number", "tenant", "entity", "trace"), run="NULL")
_LINKS = (
    _Table("memory_changes", ("run", "path")),
    _Table("entity_runs", ("run", "entity")),
    _Table("pruned_ids", ("tenant", "digest", "run")),
    _TRACES,
)
_TRUST = _Table("trust_log", ("tenant", "name", "salt"), "at", "NULL")


async def forget_again(old: Replaced, new: Store, erased: Collection[int]) -> int:
    """Returns how many facts, pieces of evidence, sightings of lessons and turns went."""
    if not await has_table(new.sql, "entity_runs"):
        return 0
    sql, count = memory_sql(new), 0
    traces = await _later_traces(old, sql)
    for table in (*_CONTENT, *_LINKS):
        gone = await _gone(old, sql, table, erased)
        await sql.transact(*(statement for row in gone for statement in _deletion(table, row)))
        if gone and table.name == "memory_facts":
            await sql.transact(*facts.purge_words(sql))
        count += len(gone) if table in _CONTENT else 0
    for tenant, entity, trace in traces:
        await sql.transact(*removals.additions(sql, tenant, [removals.Removal(entity, trace)]))
    for tenant in {tenant for tenant, *_ in await _gone(old, sql, _TRUST, ())}:
        await sql.transact(*trust.erasure(tenant))
    return count


async def erase_events_again(old: Replaced, new: Store) -> int:
    """One that a run has received is there to be received again, unless that run's content is gone."""
    held = await new.sql.read("SELECT number, address, sent_at FROM outside_events WHERE state <> 'taken'")
    if not held or not await has_table(old.sql, "outside_events"):
        return 0
    blanked = await old.sql.read(
        "SELECT position, path FROM events WHERE type = ? AND payload IS NULL", (RECEIVE_STARTED,)
    )
    takers = {None, *(_taker(int(position) >> 32, path) for position, path in blanked)}
    same, gone = "SELECT state, taker FROM outside_events WHERE number = ? AND address = ? AND sent_at = ?", []
    for number, address, sent_at in held:
        there = await old.sql.read(same, (number, address, sent_at))
        if (there[0][0] == "taken" and there[0][1] in takers) if there else old.knew(sent_at):
            gone.append(number)
    await outside_events.erase(new.sql, gone)
    return len(gone)


def _taker(run: int, path: str) -> str:
    return outside_events.place_of(RunRow("", "", "", 0, 0, number=run), path)


async def _gone(old: Replaced, new: Sql, table: _Table, erased: Collection[int]) -> set[tuple[Any, ...]]:
    """The identities of the backup's rows that the replaced store has deleted."""
    if not await has_table(old.sql, table.name):
        return set()
    if old.sql.dialect == "sqlite" and await old.sql.read(f"PRAGMA integrity_check({table.name})") != [("ok",)]:
        raise Damaged(f"{table.name} is damaged, so a row that it lacks may not have been deleted")
    columns = ", ".join(table.identity)
    kept = set(await old.sql.read(f"SELECT {columns} FROM {table.name}"))
    rows = await new.read(f"SELECT {table.at}, {table.run}, {columns} FROM {table.name}")
    return {tuple(row) for at, run, *row in rows if run in erased or old.knew(old.taken if at is None else at)} - kept


def _deletion(table: _Table, row: tuple[Any, ...]) -> list[Statement]:
    where = " AND ".join(f"{column} = ?" for column in table.identity)
    if table.name == "entity_turns":
        return entities.erasure(where, row)
    return [(f"DELETE FROM {table.name} WHERE {where}", row)]


async def _later_traces(old: Replaced, new: Sql) -> list[tuple[str, str, str]]:
    """Those that keep the facts which went out of the turns which stay."""
    if not await has_table(old.sql, _TRACES.name):
        return []
    query = f"SELECT {', '.join(_TRACES.identity)} FROM {_TRACES.name}"
    return [row[1:] for row in sorted(set(await old.sql.read(query)) - set(await new.read(query)))]
