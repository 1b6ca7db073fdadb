"""Traces of deleted and corrected facts, by which a conversation keeps them out of its history.

A trace holds short digests of a fact's words, and not its text. A turn records the last trace that there was when it
began, so only those that came later apply to it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from corridor.store.portable import Statement, in_dialect, key_of, lock, slots
from corridor.store.protocol import Dialect, Sql

_TABLES = (
    "CREATE TABLE memory_removals (number <serial>, tenant TEXT NOT NULL, entity TEXT NOT NULL, trace TEXT NOT NULL)",
    "CREATE INDEX memory_removals_by_entity ON memory_removals (tenant, entity, number)",
)


def schema(dialect: Dialect) -> tuple[str, ...]:
    return in_dialect(dialect, _TABLES)


class Removal(NamedTuple):
    """`entity` is empty for a fact that the whole tenant shared."""

    entity: str
    trace: str


def additions(sql: Sql, tenant: str, removals: Sequence[Removal]) -> list[Statement]:
    """For the transaction that removes the facts. A tenant with no conversations needs no trace."""
    if not removals:
        return []
    insert = """INSERT INTO memory_removals (tenant, entity, trace) SELECT ?, ?, ?
                WHERE EXISTS (SELECT 1 FROM entity_turns WHERE tenant = ?)"""
    # Under the lock, numbers rise in the order of their commits, so no turn can take an unseen trace for an old one.
    return [lock(sql, key_of("removals", tenant)), *((insert, (tenant, *removal, tenant)) for removal in removals)]


async def latest(sql: Sql, tenant: str, entities: Sequence[str]) -> int:
    query = f"SELECT max(number) FROM memory_removals WHERE tenant = ? AND entity IN ({slots(entities)})"
    [(number,)] = await sql.read(query, (tenant, *entities))
    return int(number or 0)


async def since(sql: Sql, tenant: str, entities: Sequence[str], after: int) -> list[tuple[int, str]]:
    """Each trace, with its number."""
    query = f"""SELECT number, trace FROM memory_removals
                WHERE tenant = ? AND entity IN ({slots(entities)}) AND number > ?"""
    return await sql.read(query, (tenant, *entities, after))


def erasure(tenant: str, entity: str | None = None) -> Statement:
    if entity is None:
        return "DELETE FROM memory_removals WHERE tenant = ?", (tenant,)
    return "DELETE FROM memory_removals WHERE tenant = ? AND entity = ?", (tenant, entity)
