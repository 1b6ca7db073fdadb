"""All that one principal can read. Routes have no other way to the store, so none can forget whose runs these are."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from corridor.errors import NotFound, StoreError, UsageError
from corridor.events import NOTE_DONE, SCOPE_STARTED, STEP_DONE, Event
from corridor.kernel.budget import Usage
from corridor.kernel.history import UNDO
from corridor.memory import Archive
from corridor.memory.levels import TrustLevel
from corridor.memory.records import Fact, Lesson
from corridor.memory.tables import memory_sql
from corridor.memory.transcript import Turn
from corridor.runtime.cap_use import CapUse
from corridor.runtime.ownership import ending_of
from corridor.runtime.requests import Request, request_from
from corridor.runtime.results import info_from
from corridor.runtime.scheduling import ScheduleInfo
from corridor.server import redaction
from corridor.server.cap_totals import Fullest
from corridor.server.refusals import Refusal
from corridor.server.scoping import digests_in, digests_of
from corridor.server.service import Service
from corridor.server.settings import Principal
from corridor.server.tables import server_sql
from corridor.store import starts
from corridor.store.outside_events import Unclaimed
from corridor.store.pauses import Pause
from corridor.store.portable import as_bytes
from corridor.store.protocol import RequestRow, RunRow, Sql
from corridor.store.reader import event_from, read_events
from corridor.values.labels import is_label
from corridor.values.packing import loads
from corridor.views import listings
from corridor.views.contexts import RunSet
from corridor.views.details import Request as RequestDetail
from corridor.views.details import RunDetail, detail_of, ends_undone, request_details
from corridor.views.index import lookup
from corridor.views.inherited import inherited_usage, without
from corridor.views.insights import Trends, trends
from corridor.views.ledger import Ledger, Write, WriteFilter
from corridor.views.listings import RunFilter
from corridor.views.search import Found, find_runs
from corridor.views.shadows import Trial, trial_of
from corridor.views.timeline import Timeline

_REST = 100  # totals are kept this many times as long as they took, so charts use a hundredth of the server at most
_FACTS = 500
_REQUESTS = 200


@dataclass(frozen=True, slots=True)
class Reader:
    """A method that takes a run or a request relies on its having been found here.

    Args:
        scope: The digests of the principal's context. If it is empty, the whole tenant is theirs to read.
        redacts: What is read goes to an end user.
        decides: They may approve, so a flow's own review may be addressed to them.
    """

    service: Service
    tenant: str
    scope: frozenset[str]
    redacts: bool
    decides: bool

    def for_end_user(self) -> Reader:
        """For a protocol that a chat or a model reads, whoever's key it is relayed with."""
        return replace(self, redacts=True)

    def require_whole_tenant(self, what: str) -> None:
        if self.scope:
            raise Refusal(403, "forbidden", f"{what} is for the tenant's operators, and your credential has a context")

    # Finding. An id of another tenant or context is unknown in exactly the way that a made-up one is.

    async def find_run(self, id: str) -> RunRow | None:
        row = await self.service.store.run(self.tenant, id) if is_label(id) else None
        return self._row(row) if row and await self._owns(row.number) else None

    async def run(self, id: str) -> RunRow:
        if row := await self.find_run(id):
            return row
        raise NotFound(f"there is no run {id[:200]!r}")

    async def request(self, id: str) -> RequestDetail:
        row = await self.service.store.request(self.tenant, id) if is_label(id) else None
        if row is None or not await self._owns(row.run):
            raise NotFound(f"there is no request {id[:200]!r}")
        [request] = await self.details([row])
        return request

    def admits(self, started: dict[str, Any]) -> bool:
        """Whether a run with this `run.started` is theirs."""
        return self.scope <= digests_in(self.tenant, started)

    # Lists and totals

    async def runs(self, wanted: RunFilter, before: int | None, limit: int) -> Found:
        names = [name for name in (wanted.flow, wanted.session) if name]
        if not (all(map(is_label, names)) and wanted.text.isprintable()):
            return Found([], None)
        wanted = replace(wanted, in_reason=not self.redacts)  # or a search would spell out what is withheld
        if wanted.needs_index and not await self.index_is_current():
            wanted = replace(wanted, scan=True)
        found = await find_runs(self._sql, await self._runs(), wanted, before, limit)
        return found._replace(runs=[self._row(row) for row in found.runs])

    async def own_usage(self, run: RunRow) -> Usage:
        usage = info_from(run).usage
        return without(usage, await inherited_usage(self._sql, run.number)) if run.parent else usage

    async def index_is_current(self, *, wait: bool = False) -> bool:
        """It is not while many runs are still to be indexed, as after an upgrade."""
        return await self.service.indexes.catch_up(self._sql, self.tenant, fully=wait)

    def ledger(self, text: str = "", context: Mapping[str, Any] | None = None) -> Ledger:
        """Of their runs that have every word of `text`, and these fields in their context. See `index_is_current`."""
        fields = RunSet(self.tenant, tuple(self.scope | digests_of(self.tenant, context or {})))
        words = lookup.with_words(self.tenant, text, withheld_too=not self.redacts)
        if text.strip() and not words:
            raise UsageError("a search needs a word or a number, such as a customer's or a charge's id")
        return Ledger(self._sql, self.tenant, words + lookup.in_set(fields), self.redacts)

    async def recent_writes(self, context: Mapping[str, Any], limit: int, outcomes: Sequence[str] = ()) -> list[Write]:
        """Those of the runs whose context has these fields, such as one customer's, newest first."""
        if not context:
            return []
        await self.index_is_current()
        return await self.ledger(context=context).of_newest_runs(WriteFilter(outcomes=outcomes), limit)

    async def first_events(self, runs: Sequence[RunRow]) -> dict[int, dict[str, Any]]:
        return await listings.first_events(self._sql, [run.number for run in runs])

    async def forks(self, run: RunRow) -> list[RunRow]:
        """A fork has its parent's context, unless it has been erased."""
        return [self._row(row) for row in await listings.forks_of(self._sql, run) if await self._owns(row.number)]

    async def open_requests(self, after: tuple[float, str], limit: int) -> list[RequestDetail]:
        rows = await listings.open_requests(self._sql, await self._runs(), self.service.clock(), after, limit)
        return await self.details(rows)

    async def requests_for(self, person: Principal, after: tuple[float, str], limit: int) -> list[RequestDetail]:
        """The open requests on which this person's decision would count."""
        runs, now = await self._runs(), self.service.clock()
        found: list[RequestRow] = []
        while self.decides and len(found) < limit:
            rows = await listings.open_requests(self._sql, runs, now, after, _REQUESTS)
            if not rows:
                break
            found += [row for row in rows if await self._is_for(person, row)]
            after = rows[-1].created_at, rows[-1].id
            await asyncio.sleep(0)
        return await self.details(found[:limit])

    async def count_open_requests(self, limit: int) -> int:
        count, _ = await listings.count_open_requests(self._sql, await self._runs(), self.service.clock(), limit)
        return count

    async def trends(self, seconds: int, count: int) -> Trends:
        """Over the last `count` periods. Only a whole tenant's are slow enough to keep."""
        since = float((self.service.clock() // seconds - count + 1) * seconds)
        if self.scope:
            return await trends(self._sql, await self._runs(), since, seconds, count)
        key, began = (self.tenant, seconds, count), time.monotonic()
        fresh_until, found = self.service.trends.get(key, (0.0, None))
        if found is None or began > fresh_until:
            found = await trends(self._sql, await self._runs(), since, seconds, count)
            self.service.trends[key] = began + min((time.monotonic() - began) * _REST, 300), found
        return found

    async def caps(self, name: str | None, limit: int) -> list[CapUse]:
        self.require_whole_tenant("reading caps")
        if name is not None and not is_label(name):
            return []
        return await self.service.app.caps(tenant=self.tenant, name=name, limit=limit)

    async def fullest_caps(self) -> Fullest:
        self.require_whole_tenant("reading caps")
        return await self.service.cap_totals.of(self.tenant)

    async def pauses(self, *, history: bool = False) -> list[Pause]:
        self.require_whole_tenant("reading pauses")
        return await self.service.app.pauses(tenant=self.tenant, history=history)

    async def schedules(self) -> list[ScheduleInfo]:
        self.require_whole_tenant("reading schedules")
        return await self.service.app.schedules(tenant=self.tenant)

    async def trial(self, tool: str, shadow_gate: str) -> Trial:
        """See `index_is_current`."""
        self.require_whole_tenant("reading shadow gates' verdicts")
        return await trial_of(self._sql, self.tenant, tool, shadow_gate)

    async def unclaimed(self, limit: int) -> list[Unclaimed]:
        self.require_whole_tenant("reading outside events")
        return await self.service.app.unclaimed(tenant=self.tenant, limit=limit)

    async def metrics(self) -> bytes:
        self.require_whole_tenant("reading metrics")
        return await self.service.metrics.render(self._sql, self.tenant, self.service.clock())

    # One run

    async def detail(self, run: RunRow) -> RunDetail:
        detail = await detail_of(self.service.store, run)
        if not self.redacts:
            return detail
        return redaction.redact_detail(detail, [await self._request(each, run.number) for each in detail.requests])

    async def events(self, run: RunRow, after: int, limit: int) -> list[Event]:
        rows = await self.service.store.events(run.number, after, limit)
        return [self._event(run, event_from(run.id, row)) for row in rows]

    async def journal(self, run: RunRow) -> AsyncIterator[Event]:
        async for event in read_events(self.service.store, run):
            yield self._event(run, event)

    async def follow(self, run: RunRow, after: int, *, text: bool = False) -> AsyncGenerator[Event | RunRow, None]:
        """As `Feed.follow`."""
        async with contextlib.aclosing(self.service.feed.follow(self.service.store, run, after, text=text)) as feed:
            async for item in feed:
                yield self._event(run, item) if isinstance(item, Event) else self._row(item)

    async def timeline(self, run: RunRow) -> Timeline:
        self.require_whole_tenant("reading a run's checkpoints")
        return await timeline_of(self.service, run)

    async def spent_limit(self, run: RunRow) -> tuple[str, float] | None:
        """The name and size of the limit that it gave up at. None if a saga was undone then: that is never resumed."""
        ending = (await ending_of(self.service.store, run)).data
        if "limit" not in ending or await ends_undone(self.service.store, run):
            return None
        return ending.get("code", ""), ending["limit"]

    async def last_wait(self, run: RunRow, requests: Sequence[Request]) -> int:
        """The number of the event at which the run last stopped with all these requests open."""
        return await listings.last_wait_for(self._sql, run, [request.id for request in requests])

    # One request

    async def details(self, rows: Sequence[RequestRow]) -> list[RequestDetail]:
        requests = await request_details(self._sql, rows)
        return [await self._request(request, row.run) for request, row in zip(requests, rows, strict=True)]

    async def decision(self, request: Request) -> dict[str, Any] | None:
        """None while it is open. From the store and not the journal, which a decision reaches a moment later."""
        row = await self.service.store.request(self.tenant, request.id)
        if row and row.state == "open":
            has_expired = request.expires_at is not None and request.expires_at <= self.service.clock()
            return {"verdict": "expired"} if has_expired else None
        decision = {"verdict": "withdrawn"} | (loads(as_bytes(row.decision)) if row and row.decision else {})
        return redaction.redact_decision(decision) if self.redacts else decision

    async def open_in_place_of(self, request: Request) -> RequestDetail | None:
        """The request as it stands now; or the one that an edit has replaced it with; or None, if neither is open."""
        run = await self.run(request.run_id)
        rows = await self.service.store.requests(self.tenant, run=run.number, limit=None)
        return next(iter(await self.details([row for row in rows if row.path == request.path])), None)

    async def is_for_operators(self, request: Request, run: int) -> bool:
        """Whether it holds a value that a check has not passed, or quotes the error of an undo that failed.

        A check is a step beside the review that it opens. A supervisor's may be a flow, so its review is known by
        its place: in the scope of a team's lead, beside the team's note of its `owner`.
        """
        if not _is_review(request):
            return False
        scope = request.path.rpartition("/")[0]
        if scope.endswith(UNDO):
            return True
        owner = f"{scope.rpartition('/')[0]}/owner#0"
        checks = [f"{scope}/{name}#0" for name in redaction.CHECK_STEPS]
        found = await listings.events_at(self._sql, run, [*checks, scope, owner])
        if {(SCOPE_STARTED, scope), (NOTE_DONE, owner)} <= found:
            return True
        return any((STEP_DONE, path) in found for path in checks)

    # Memory. With a scope, it is what their own runs stored about an entity.

    async def entities(self, after: str, limit: int) -> list[str]:
        if not self.scope:
            return await self._archive.entities(tenant=self.tenant, after=after, limit=limit)
        if after and not is_label(after):
            return []
        return await listings.entities_of(memory_sql(self.service.store), await self._runs(), after, limit)

    async def facts(self, entity: str | None, offset: int, limit: int) -> list[Fact]:
        if not self.scope:
            return await self._archive.facts(entity, tenant=self.tenant, offset=offset, limit=limit)
        own: list[Fact] = []
        read = 0
        while entity and len(own) < offset + limit:
            page = await self._archive.facts(entity, tenant=self.tenant, offset=read, limit=_FACTS)
            if not page:
                break
            ids = await listings.ids_among(self._sql, await self._runs(), [fact.run_id for fact in page])
            own += [fact for fact in page if fact.run_id in ids]
            read += len(page)
        return own[offset : offset + limit]

    async def turns(self, entity: str, limit: int) -> list[Turn]:
        """An end user gets their own message of each. The rest has the model's drafts, and the run has its answer."""
        turns = await self._archive.turns(entity, tenant=self.tenant, limit=limit)
        if not self.scope:
            return turns
        ids = await listings.ids_among(self._sql, await self._runs(), [turn.run_id for turn in turns])
        return [replace(turn, messages=turn.messages[:1]) for turn in turns if turn.run_id in ids]

    async def lessons(self, entity: str | None, limit: int) -> list[Lesson]:
        """None for an end user: lessons quote denials and errors, and add up many runs."""
        return [] if self.scope else await self._archive.lessons(entity, tenant=self.tenant, limit=limit)

    async def trust(self, limit: int) -> list[tuple[TrustLevel, list[TrustLevel]]]:
        """Each level with its history. They count the whole tenant's decisions."""
        if self.scope:
            return []
        archive, tenant = self._archive, self.tenant
        levels = await archive.trust(tenant=tenant)
        return [(level, await archive.trust_history(level.name, tenant=tenant, limit=limit)) for level in levels]

    @property
    def _sql(self) -> Sql:
        return server_sql(self.service.store)

    @property
    def _archive(self) -> Archive:
        return Archive(self.service.app)

    async def _runs(self) -> RunSet:
        return await self.service.indexes.runs(self._sql, self.tenant, self.scope)

    async def _owns(self, run: int) -> bool:
        return not self.scope or self.admits(await starts.started_of(self._sql, run))

    async def _is_for(self, person: Principal, row: RequestRow) -> bool:
        request = request_from(row)
        if self.scope and await self.is_for_operators(request, row.run):
            return False
        return request.is_for(person.name, person.groups)

    def _row(self, row: RunRow) -> RunRow:
        return replace(row, reason=redaction.redact_reason(row.status, row.reason)) if self.redacts else row

    def _event(self, run: RunRow, event: Event) -> Event:
        return redaction.redact_event(event, self.service.flows.get(run.flow)) if self.redacts else event

    async def _request(self, request: RequestDetail, run: int) -> RequestDetail:
        if not self.redacts:
            return request
        is_held = _is_review(request) and (not self.decides or await self.is_for_operators(request, run))
        return redaction.redact_request(request, is_held=is_held)


def _is_review(request: Request) -> bool:
    return request.kind == "approval" and not request.tool


async def timeline_of(service: Service, run: RunRow) -> Timeline:
    try:
        return await Timeline.of(service.app, run.id, tenant=run.tenant)
    except StoreError as error:
        if error.code not in ("damaged", "erased"):
            raise
        raise Refusal(409, error.code, error.reason) from None
