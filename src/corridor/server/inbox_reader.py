"""What one principal can read for the inbox. Like `Reader`, which it goes through, it keeps to their runs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

from corridor.events import Event
from corridor.runtime.requests import Request, request_from
from corridor.server.reader import Reader
from corridor.server.settings import Principal
from corridor.server.summaries import Kept
from corridor.server.tables import server_sql
from corridor.store import starts
from corridor.store.portable import as_bytes, slots
from corridor.store.protocol import RequestRow, RunRow, Sql, matching
from corridor.values.packing import Json, unpack
from corridor.views.cap_room import CapRoom, rooms_for
from corridor.views.details import Request as RequestDetail
from corridor.views.inbox import Summary, summary_of

_COLUMNS = ", ".join(f"q.{field.name}" for field in fields(RequestRow))
_RECENT_EVENTS = 300
_SESSION_CALLS = 20


@dataclass(frozen=True, slots=True)
class InboxReader:
    reader: Reader

    async def summaries(self, person: Principal | None = None) -> list[Summary]:
        """Of every open request; or of those on which this person's decision would count."""
        reader, service = self.reader, self.reader.service
        runs = await service.indexes.runs(self._sql, reader.tenant, reader.scope)
        given: dict[str, object] = {"tenant = ? AND state = 'open'": reader.tenant}
        given["(expires_at IS NULL OR expires_at > ?)"] = service.clock()
        where, values = matching(given | runs.includes("requests.run"))
        votes = dict(await self._sql.read(f"SELECT id, votes FROM requests WHERE {where}", values))
        whose = reader.tenant, reader.scope, reader.redacts and reader.decides
        kept = await service.summaries.of(whose, votes, self._load)
        if person is None:
            return [each.summary for each in kept]
        policies = {each.policy_key: each.policy for each in kept} if reader.decides else {}
        theirs = {key for key, policy in policies.items() if policy and policy.is_for(person.name, person.groups)}
        return [each.summary for each in kept if each.policy_key in theirs]

    async def summary(self, request: Request) -> list[Summary]:
        """Of one that may have been decided. It is a list, as the request may have just been erased."""
        return [kept.summary for kept in await self._load([request.id])]

    async def requests(self, summaries: Sequence[Summary]) -> list[RequestDetail]:
        """As they stand now, in the same order."""
        rows = {row.id: row for row in await self._rows([each.id for each in summaries])}
        return await self.reader.details([rows[each.id] for each in summaries if each.id in rows])

    async def journal_around(self, run: RunRow, request: Request) -> list[Event]:
        """The run's first event, and those that led up to the request and its outcome. A long run opens as quickly."""
        first = run.number << 32
        query = "SELECT position FROM events WHERE position > ? AND position < ? AND path = ?"
        rows = await self._sql.read(f"{query} ORDER BY position DESC LIMIT 1", (first, first + 2**32, request.path))
        last = int(rows[0][0]) - first if rows else 1
        skipped = max(last - _RECENT_EVENTS, 1)
        later = await self.reader.events(run, skipped, last - skipped + _RECENT_EVENTS)
        return [*await self.reader.events(run, 0, 1), *later]

    async def earlier_calls(self, run: RunRow, started: dict[str, Json]) -> list[Event]:
        """The events of the calls that came just before it in its session, oldest first."""
        if not started.get("session"):
            return []
        app, found = self.reader.service.app, []
        calls = await app.runs(tenant=run.tenant, session=started["session"], before=run.number, limit=_SESSION_CALLS)
        for call in reversed(calls):
            if earlier := await self.reader.find_run(call.id):
                journal = await self.reader.events(earlier, 0, _RECENT_EVENTS)
                found += journal if journal and journal[0].data.get("context") == started.get("context") else []
        return found

    async def cap_rooms(self, request: Request, context: Json) -> list[CapRoom]:
        """None for an end user: a total adds up other people's writes."""
        service = self.reader.service
        tool = service.registry.tools.get(request.tool or "")
        if self.reader.scope or tool is None or request.kind != "approval":
            return []
        return await rooms_for(self._sql, tool, request, context, service.clock())

    async def _rows(self, ids: Sequence[str]) -> list[RequestRow]:
        if not ids:
            return []
        found = await self._sql.read(f"SELECT {_COLUMNS} FROM requests q WHERE q.id IN ({slots(ids)})", ids)
        rows = [RequestRow(*row) for row in found]
        return [replace(row, subject=as_bytes(row.subject)) for row in rows if row.tenant == self.reader.tenant]

    async def _load(self, ids: Sequence[str]) -> list[Kept]:
        """An end user's are made from what they are shown, or a search would spell out what is withheld."""
        reader, rows = self.reader, await self._rows(ids)
        requests: Sequence[Request] = await reader.details(rows) if reader.redacts else list(map(request_from, rows))
        started = await self._starts([row.run for row in rows])
        found = []
        for row, request in zip(rows, requests, strict=True):
            start = started.get(row.run, {})
            if reader.redacts:
                start = {name: value for name, value in start.items() if name != "by"}
            summary = summary_of(request, start, unpack(start.get("context")))
            if reader.scope and await reader.is_for_operators(request, row.run):
                found.append(Kept(summary, row.votes, None, "operators"))
                continue
            key = repr((request.needs, request.needs and request.starters, [(v.by, v.groups) for v in request.votes]))
            found.append(Kept(summary, row.votes, replace(request, args={}, reason="", schema=None), key))
        return found

    async def _starts(self, runs: Sequence[int]) -> dict[int, dict[str, Json]]:
        if not runs:
            return {}
        query = f"""SELECT r.number, {starts.SMALL_PAYLOAD} FROM runs r
            JOIN events e ON e.position = {starts.event_position(self._sql, "1")} WHERE r.number IN ({slots(runs)})"""
        found = {}
        for run, payload, is_large in await self._sql.read(query, runs):
            found[run] = await starts.started_from(self._sql, run, payload, is_large)
        return found

    @property
    def _sql(self) -> Sql:
        return server_sql(self.reader.service.store)
