"""The tables beyond the journal. Each has a module that holds its schema and its queries, for every dialect."""

from __future__ import annotations

from corridor.store import access, contexts, entities, memory, probes, restoring, trust, webhooks
from corridor.store.protocol import Dialect

_FORMAT_1 = (entities, memory, trust, access, webhooks)
_FORMAT_2 = (entities, memory, contexts, probes, restoring)


def feature_schema(dialect: Dialect) -> list[str]:
    return [sql for module in _FORMAT_1 for sql in module.SCHEMA[dialect]]


def feature_format_2(dialect: Dialect) -> list[str]:
    """What each feature adds to a store of format 1."""
    return [sql for module in _FORMAT_2 for sql in module.FORMAT_2[dialect]]
