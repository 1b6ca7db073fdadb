"""The writes that a run's forks have made, or the run that it is a fork of: a person could approve one again."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

from corridor import events
from corridor.events import Event
from corridor.kernel.history import UNDO
from corridor.kernel.report import describe_call
from corridor.runtime.requests import Request
from corridor.store import starts
from corridor.store.portable import slots
from corridor.store.protocol import Sql
from corridor.store.retention import with_forks

_BATCH = 500
_NOT_SENT = (events.WRITE_MISSED, events.WRITE_FAILED)
_TYPES = (events.WRITE_STARTED, *events.ATTEMPTS, events.WRITE_DONE, *_NOT_SENT, events.UNDO_DONE)


@dataclass(frozen=True, slots=True)
class ForkWrite:
    """A write by another copy of the same run. Unless it `is_certain`, it was sent and its outcome is not known."""

    run_id: str
    tool: str
    call: str
    is_certain: bool

    def __str__(self) -> str:
        made = "has already made" if self.is_certain else "may have made"
        return f"{self.run_id}, a fork or the original of this run, {made} {self.call}"


async def fork_writes(sql: Sql, requests: Sequence[Request]) -> dict[str, list[ForkWrite]]:
    """By the id of each request that has any. Those of its own tool come first."""
    found: dict[str, list[ForkWrite]] = {}
    journals: dict[tuple[str, str], list[Event]] = {}

    async def journal_of(tenant: str, id: str) -> list[Event]:
        if (tenant, id) not in journals:
            journals[tenant, id] = await _write_events(sql, tenant, id)
        return journals[tenant, id]

    related = await _with_relatives(sql, requests)
    for request in (each for each in requests if (each.tenant, each.run_id) in related):
        own = await journal_of(request.tenant, request.run_id)
        known = {event.data.get("key") for event in own if event.type == events.WRITE_DONE} - {None}
        writes = [
            ForkWrite(id, event.name, _described(event), event.type == events.WRITE_DONE)
            for id in await _family(sql, request.tenant, request.run_id)
            if id != request.run_id
            for event, is_notice in _standing(await journal_of(request.tenant, id), known)
            if event.data.get("key") not in known and (event.name == request.tool or not is_notice)
        ]
        if writes:
            found[request.id] = sorted(writes, key=lambda write: write.tool != request.tool)
    return found


async def _with_relatives(sql: Sql, requests: Sequence[Request]) -> set[tuple[str, str]]:
    """The tenants and ids of those of their runs that are forks, or have been forked. Few are."""
    found: set[tuple[str, str]] = set()
    for tenant in {request.tenant for request in requests}:
        ids = list({request.run_id for request in requests if request.tenant == tenant})
        for start in range(0, len(ids), _BATCH):
            some = ids[start : start + _BATCH]
            query = f"""SELECT parent, id FROM runs WHERE tenant = ? AND id IN ({slots(some)})
                UNION ALL SELECT parent, parent FROM runs WHERE tenant = ? AND parent IN ({slots(some)})"""
            found |= {(tenant, id) for parent, id in await sql.read(query, (tenant, *some) * 2) if parent}
    return found


async def _family(sql: Sql, tenant: str, id: str) -> list[str]:
    """The first run, and every fork that descends from it."""
    numbers: list[int] = []
    above: str | None = id
    while above:
        rows = await sql.read("SELECT number, parent FROM runs WHERE tenant = ? AND id = ?", (tenant, above))
        if not rows or rows[0][0] in numbers:
            break
        numbers.append(rows[0][0])
        above = rows[0][1]
    return await with_forks(sql, tenant, numbers[-1:])


async def _write_events(sql: Sql, tenant: str, id: str) -> list[Event]:
    found: list[Event] = []
    for (run,) in await sql.read("SELECT number FROM runs WHERE tenant = ? AND id = ?", (tenant, id)):
        query = f"""SELECT type, path, payload FROM events WHERE position > ? AND position < ?
            AND type IN ({slots(_TYPES)}) ORDER BY position"""
        rows = await sql.read(query, (run << 32, (run + 1) << 32, *_TYPES))
        found += [Event(id, 0, 0.0, type, path, starts.decode(payload)) for type, path, payload in rows]
    return found


def _standing(journal: Sequence[Event], relied_on: Container[object]) -> Iterator[tuple[Event, bool]]:
    """The last event of each write that the run itself sent and did not undo, and whether the write is a notice.

    One that was inherited, or that its key turned into a repeat, has no attempt.
    An undo counts only if the key of the write that it undid is among those `relied_on`.
    """
    sent: dict[str, Event] = {}
    notices = {event.path for event in journal if event.type == events.WRITE_STARTED and event.data.get("notice")}
    for event in journal:
        if event.type in events.ATTEMPTS or (event.type == events.WRITE_DONE and event.path in sent):
            sent[event.path] = event
        elif event.type in _NOT_SENT:
            sent.pop(event.path, None)
        elif event.type == events.UNDO_DONE and event.data.get("undone"):
            sent.pop(event.path.removesuffix(UNDO), None)
    shared = {event.path for event in journal if event.type == events.WRITE_DONE and event.data.get("key") in relied_on}
    for path, event in sent.items():
        if UNDO not in path or path.partition(UNDO)[0] in shared:
            yield event, path in notices


def _described(event: Event) -> str:
    return describe_call(event.name, event.data) if "args" in event.data else event.name
