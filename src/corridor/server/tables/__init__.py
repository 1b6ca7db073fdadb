"""The server's tables: keys and sessions, the webhook outbox, and the health probe."""

from __future__ import annotations

from corridor.server.tables import access, probes, webhooks
from corridor.store.protocol import DIALECTS, Sql, Store
from corridor.store.tables import FeatureSql, Tables
from corridor.views.contexts import CONTEXTS
from corridor.views.index.tables import INDEX

SERVER = Tables(
    "server",
    [{each: (*access.SCHEMA[each], *webhooks.SCHEMA[each]) for each in DIALECTS}, probes.FORMAT_2, access.GROUPS],
    first="api_keys",
)


def server_sql(store: Store) -> Sql:
    return FeatureSql(store.sql, SERVER, CONTEXTS, INDEX)
