"""Finding a tool's calls in the journals: when each was put to its gates, sent, and found not to have happened."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Collection, Sequence
from dataclasses import dataclass, field

from corridor import events
from corridor.events import Event, segment
from corridor.store.portable import slots
from corridor.store.protocol import ENDED, RunRow, Store
from corridor.store.reader import event_from
from corridor.store.starts import event_position
from corridor.values.packing import Json

_PAGE = 1000
_AT_ONCE = 16
_KEY_TAKEN = ("conflict", "already_done")


@dataclass(slots=True)
class Pass:
    """One pass of a call through its gates."""

    event: Event
    args: dict[str, Json]
    decisive: bool = False  # a person was asked, or it was sent
    sent: bool = False


@dataclass(slots=True)
class RecordedCall:
    """A pass that was overtaken, as when another run took the last room in a cap, is left out."""

    started: Event
    args: dict[str, Json]
    passes: list[Pass] = field(default_factory=list)
    attempts: list[Event] = field(default_factory=list)
    releases: list[Event] = field(default_factory=list)
    is_repeat: bool = False  # another call had its key
    holds_room: bool = False  # in the end

    def add(self, event: Event) -> None:
        last = self.passes[-1] if self.passes else None
        if event.type == events.WRITE_GATES:
            if last and not last.decisive:
                self.passes.pop()
            self.passes.append(Pass(event, self.args))
        elif last and event.type == events.REQUEST_OPENED:
            last.decisive = True
        elif approved := events.WRITE_APPROVED.of(event):
            self.args = approved["args"]
        elif event.type in events.ATTEMPTS:
            self.attempts.append(event)
            self.holds_room = True
            if last:
                last.decisive = last.sent = True
        elif done := events.WRITE_DONE.of(event):
            self.is_repeat = done.get("how") == "repeat" and not self.attempts
        elif event.type in (events.WRITE_MISSED, events.WRITE_FAILED):
            code = event.data.get("error", {}).get("code")
            self.is_repeat = code in _KEY_TAKEN and not self.attempts
            if self.holds_room:
                self.releases.append(event)
            self.holds_room = False


def calls_in(journal: Sequence[Event], names: Collection[str]) -> list[RecordedCall]:
    """Those that reached their gates. What a fork inherited did not, nor did a model's repeat of a finished write."""
    calls: list[RecordedCall] = []
    latest: dict[str, RecordedCall] = {}  # a retry starts a new call at the same path
    for event in journal:
        if event.type == events.WRITE_STARTED and event.name in names:
            latest[event.path] = RecordedCall(event, event.data.get("args", {}))
            calls.append(latest[event.path])
        elif call := latest.get(event.path):
            call.add(event)
    return [call for call in calls if call.passes]


async def runs_that_called(store: Store, tenant: str, names: Collection[str], since: float) -> list[str]:
    """Oldest first. It may list a run too many, as a name can hold what LIKE takes for a wildcard."""
    sql, ids, after = store.sql, list[str](), 0
    paths = " OR ".join(["e.path LIKE ?"] * len(names))
    query = f"""SELECT r.number, r.id FROM runs r WHERE r.tenant = ? AND r.number > ?
        AND (r.updated_at >= ? OR r.status NOT IN ({slots(ENDED)})) AND EXISTS (
            SELECT 1 FROM events e WHERE e.position > {event_position(sql, "0")}
            AND e.position < {event_position(sql, "4294967296")} AND e.type = ? AND ({paths}))
        ORDER BY r.number LIMIT {_PAGE}"""
    filters = (max(since, 0.0), *ENDED, str(events.WRITE_GATES), *(f"%/{segment(name)}#%" for name in names))
    while page := await sql.read(query, (tenant, after, *filters)):
        after = page[-1][0]
        ids += [id for _, id in page]
    return ids


async def journals(store: Store, tenant: str, ids: Sequence[str]) -> AsyncIterator[tuple[RunRow, list[Event]]]:
    async def load(id: str) -> tuple[RunRow, list[Event]] | None:
        run = await store.run(tenant, id)
        if run is None:
            return None
        return run, [event_from(id, row) for row in await store.events(run.number)]

    for start in range(0, len(ids), _AT_ONCE):
        batch = ids[start : start + _AT_ONCE]
        if store.sql.dialect == "sqlite":  # it reads without waiting, so tasks would only cost time
            loaded = [await load(id) for id in batch]
            await asyncio.sleep(0)
        else:
            loaded = await asyncio.gather(*map(load, batch))
        for each in filter(None, loaded):
            yield each
