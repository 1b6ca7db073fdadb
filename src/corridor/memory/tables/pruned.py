"""Whose the pruned runs were. Their contexts are gone, but what they left behind must still be erasable.

Each id that a context had is kept as a digest, alone and with its field.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from corridor.store.portable import key_of, slots
from corridor.store.protocol import RunRow, Sql

SCHEMA = (
    """CREATE TABLE pruned_ids (
        tenant TEXT NOT NULL, digest TEXT NOT NULL, run BIGINT NOT NULL, PRIMARY KEY (tenant, digest, run))""",
    "CREATE INDEX pruned_ids_by_run ON pruned_ids (run)",
)
_ANY_FIELD = None


async def remember(sql: Sql, run: RunRow, ids: Iterable[tuple[str, str]]) -> None:
    """`ids` are pairs of a field and its value."""
    digests = {key_of(run.tenant, where, id) for field, id in ids for where in (field, _ANY_FIELD)}
    insert = "INSERT INTO pruned_ids VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
    if digests:
        await sql.transact(*((insert, (run.tenant, digest, run.number)) for digest in sorted(digests)))


async def runs_with(sql: Sql, tenant: str, id: str, fields: Sequence[str]) -> set[int]:
    """Those that had the id in one of `fields`, or by default in any."""
    digests = [key_of(tenant, field, id) for field in fields] or [key_of(tenant, _ANY_FIELD, id)]
    query = f"SELECT run FROM pruned_ids WHERE tenant = ? AND digest IN ({slots(digests)})"
    return {run for (run,) in await sql.read(query, (tenant, *digests))}


async def forget(sql: Sql, runs: Sequence[int]) -> None:
    if runs:
        await sql.transact(*(("DELETE FROM pruned_ids WHERE run = ?", (run,)) for run in runs))
