"""Execution evidence: written by code, never changed, and read by its id."""

from __future__ import annotations

from corridor.errors import InvalidValue, NotFound
from corridor.memory.place import Place
from corridor.memory.records import Evidence
from corridor.memory.tables import memory
from corridor.store.portable import key_of, to_bytes, to_text
from corridor.store.protocol import Sql
from corridor.values.labels import is_label


async def keep(place: Place, label: str, text: str) -> str:
    """Returns its id. A fork may add evidence too: it has ids of its own, which its parent never meets."""
    run = place.run
    id = _id_of(run.id, label, text)
    row = memory.EvidenceRow(run.tenant, place.entity, id, label, to_bytes(text), run.number, run.id, place.now)
    await memory.put_evidence(place.sql, row)
    return id


async def fetch(sql: Sql, tenant: str, entity: str, id: str) -> Evidence:
    """Another entity's id is unknown in just the same way as one that was made up."""
    row = await memory.evidence(sql, tenant, entity, id) if is_label(id) else None
    if row is None:
        raise NotFound(f"there is no evidence {repr(id)[:80]}")
    text = to_text(row.text)
    if _id_of(row.run_id, row.label, text) != id:
        raise InvalidValue(
            f"the evidence {id} was altered in the store. The journal of run {row.run_id} has the original"
        )
    return Evidence(id, row.label, text, row.run_id, row.at)


def _id_of(run_id: str, label: str, text: str) -> str:
    return f"ev_{key_of(run_id, label, text)[:24]}"
