"""Memory's tables: facts, evidence, lessons, conversations and trust. Each module has its schema and its queries."""

from __future__ import annotations

from corridor.memory.tables import entities, memory, pruned, trust
from corridor.store.protocol import DIALECTS, Sql, Store
from corridor.store.tables import FeatureSql, Tables

MEMORY = Tables(
    "memory",
    [
        {each: (*entities.SCHEMA[each], *memory.SCHEMA[each], *trust.SCHEMA[each]) for each in DIALECTS},
        {each: (*entities.FORMAT_2[each], *memory.FORMAT_2[each]) for each in DIALECTS},
        dict.fromkeys(DIALECTS, pruned.SCHEMA),
    ],
    first="entity_runs",
)


def memory_sql(store: Store) -> Sql:
    return FeatureSql(store.sql, MEMORY)
