"""The messages that wait behind a request in its conversation. One may take back what a person is asked to approve."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from corridor.memory.tables import MEMORY
from corridor.runtime.requests import Request
from corridor.store import starts
from corridor.store.portable import slots
from corridor.store.protocol import Sql
from corridor.values.packing import as_text, unpack

_BATCH = 500
_MOST_SHOWN = 500  # characters


@dataclass(frozen=True, slots=True)
class LaterMessage:
    """The start of a queued run's input."""

    run_id: str
    text: str

    def __str__(self) -> str:
        return f"a later message waits in its conversation, as the run {self.run_id}: {self.text}"


async def later_messages(sql: Sql, requests: Sequence[Request]) -> dict[str, list[LaterMessage]]:
    """By the id of each request that has any, oldest first. It makes no table in a store that has no conversation."""
    found: dict[str, list[LaterMessage]] = {}
    if not requests or not await sql.read("SELECT 1 FROM features WHERE name = ?", (MEMORY.name,)):
        return found
    for start in range(0, len(requests), _BATCH):
        ids = [request.id for request in requests[start : start + _BATCH]]
        query = f"""SELECT q.id, r.number, r.id FROM requests q
            JOIN entity_tickets own ON own.run = q.run AND own.held = 1
            JOIN entity_tickets later ON later.thread = own.thread AND later.run <> own.run
            JOIN runs r ON r.number = later.run WHERE q.id IN ({slots(ids)}) ORDER BY later.place, later.number"""
        for request, number, run_id in await sql.read(query, ids):
            given = unpack((await starts.started_of(sql, number)).get("input"))
            text = given["text"] if isinstance(given, dict) and given.keys() == {"text", "files"} else as_text(given)
            found.setdefault(request, []).append(LaterMessage(run_id, str(text)[:_MOST_SHOWN]))
    return found
