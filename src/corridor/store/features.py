"""The tables beyond the journal. Each has a module that holds its schema and its queries, for every dialect."""

from __future__ import annotations

from corridor.store import access, entities, memory, trust, webhooks
from corridor.store.protocol import Dialect


def feature_schema(dialect: Dialect) -> list[str]:
    return [sql for module in (entities, memory, trust, access, webhooks) for sql in module.SCHEMA[dialect]]
