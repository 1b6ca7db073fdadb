"""The tables beyond the journal. Each has a module that holds its schema and its queries, for every dialect."""

from __future__ import annotations

from corridor.store import access, entities, memory, restoring, trust, webhooks
from corridor.store.protocol import Dialect

_FEATURES = (entities, memory, trust, access, webhooks)
_SINCE_FORMAT_2 = (restoring,)


def feature_schema(dialect: Dialect) -> list[str]:
    return [sql for module in _FEATURES for sql in module.SCHEMA[dialect]]


def feature_format_2(dialect: Dialect) -> list[str]:
    """What each feature adds to a store of format 1."""
    modules = (*_FEATURES, *_SINCE_FORMAT_2)
    return [sql for module in modules for sql in getattr(module, "FORMAT_2", {}).get(dialect, ())]
