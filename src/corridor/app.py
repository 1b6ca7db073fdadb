"""`App`: flows, a store, and everything that is done to runs from outside them."""

from __future__ import annotations

import asyncio
import concurrent.futures
import contextlib
import os
import time
import uuid
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol, Self, TypedDict, TypeVar, Unpack, overload

from pydantic import BaseModel

from corridor.dispatch import desk, records
from corridor.dispatch.desk import Request
from corridor.dispatch.holder import Ending, Order, Site, ending_of
from corridor.dispatch.local import LocalDispatcher
from corridor.dispatch.records import Result, RunInfo, Verification
from corridor.dispatch.registry import Registry
from corridor.dispatch.starting import Start, check_label, fork_of
from corridor.dispatch.temporal import dispatcher_for, settings_of
from corridor.dispatch.tracing import observer_for
from corridor.errors import NotFound, UsageError
from corridor.kernel.budget import Budget, limits_of
from corridor.kernel.counts import check_count
from corridor.kernel.execution import Listener, Services
from corridor.kernel.journal import Event
from corridor.kernel.labels import is_label
from corridor.kernel.plain import dumps
from corridor.kernel.waits import seconds_in
from corridor.kernel.withheld import for_stream
from corridor.shapes.flow import Flow, Part
from corridor.store import Location
from corridor.store.protocol import NEWEST, RunRow, Verdict

if TYPE_CHECKING:
    from corridor.dispatch.temporal.settings import Temporal

In = TypeVar("In")
Out = TypeVar("Out")
Record = TypeVar("Record", bound="BaseModel | _Dataclass | Mapping[str, object]")  # a dict can stand for these
Secrets = Mapping[str, Mapping[str, str]] | Callable[[str, str], Any]


class _Dataclass(Protocol):
    __dataclass_fields__: ClassVar[dict[str, Any]]


class RunOptions(TypedDict, total=False):
    tenant: str | None
    context: Any
    id: str | None
    budget: Budget | None


class App:
    """Any number of processes can open the same store, and each can carry on the others' runs.

    Args:
        flows: These, and the flows and tools that they reach, are registered.
        store: A store's URL, or a SQLite file. By default CORRIDOR_STORE, or else ./corridor.db.
        deps: Live clients, for `call.deps`. Never journaled.
        lease: Seconds after which a silent owner on another host loses its runs.
        multi_tenant: Make a missing tenant an error. Otherwise it is "default", unless the store has only
            named tenants.
        secrets: `{tenant: {name: value}}`, or a function of the tenant and the name.
        context: The type of every run's context. Without it, the context is read by key or attribute.
        temporal: `HOST:PORT`, or a `Temporal`. Runs are then carried out by its workers, which call `work`.
        clock: The time in seconds since the epoch, for tests.
    """

    def __init__(
        self,
        flows: Sequence[Part] = (),
        store: str | Path | None = None,
        deps: Any = None,
        lease: float = 15.0,
        *,
        multi_tenant: bool = False,
        secrets: Secrets | None = None,
        context: Any = None,
        temporal: Temporal | str | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        if not seconds_in(lease, "lease"):
            raise UsageError("lease must be more than 0 seconds")
        self._registry = Registry(flows)
        self._location = Location(_default_store() if store is None else store)
        self._temporal = settings_of(temporal)
        self._lease = seconds_in(lease, "lease")
        self._multi_tenant = multi_tenant
        source = (lambda tenant, name: secrets.get(tenant, {}).get(name)) if isinstance(secrets, Mapping) else secrets
        self._services = Services(clock, deps, source, context, observe=partial(observer_for, self._registry.flows))
        self._services.key_forms |= self._registry.key_forms()
        self._dispatchers: dict[asyncio.AbstractEventLoop, LocalDispatcher] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Leave the runs in progress for the next owner, and close the store. Using the app again reopens it."""
        if dispatcher := self._dispatchers.pop(asyncio.get_running_loop(), None):
            await dispatcher.close()
        closers = self._services.closers
        for key in [key for key in list(closers) if key[0] is asyncio.get_running_loop()]:
            await closers.pop(key)()

    # Starting runs

    @overload
    async def run(self, flow: Flow[In, Out], input: In, **options: Unpack[RunOptions]) -> Result[Out]: ...
    @overload
    async def run(
        self, flow: Flow[Record, Out], input: Mapping[str, Any], **options: Unpack[RunOptions]
    ) -> Result[Out]: ...
    @overload
    async def run(
        self, flow: Flow[list[In], Out], input: Sequence[In], **options: Unpack[RunOptions]
    ) -> Result[Out]: ...
    @overload
    async def run(self, flow: Flow[None, Out], **options: Unpack[RunOptions]) -> Result[Out]: ...
    @overload
    async def run(self, flow: Flow[In | None, Out], **options: Unpack[RunOptions]) -> Result[Out]: ...
    @overload
    async def run(self, flow: str, input: Any = ..., **options: Unpack[RunOptions]) -> Result[Any]: ...
    async def run(
        self,
        flow: Flow[Any, Any] | str,
        input: Any = None,
        *,
        tenant: str | None = None,
        context: Any = None,
        id: str | None = None,
        budget: Budget | None = None,
    ) -> Result[Any]:
        """Run a flow until it ends or waits. A known `id` with the same input attaches to that run.

        If the caller is cancelled, the run is left for `resume` or a worker.
        """
        return await self._run(self._start(flow, input, tenant, context, id, budget), None)

    @overload
    def run_sync(self, flow: Flow[In, Out], input: In, **options: Unpack[RunOptions]) -> Result[Out]: ...
    @overload
    def run_sync(
        self, flow: Flow[Record, Out], input: Mapping[str, Any], **options: Unpack[RunOptions]
    ) -> Result[Out]: ...
    @overload
    def run_sync(
        self, flow: Flow[list[In], Out], input: Sequence[In], **options: Unpack[RunOptions]
    ) -> Result[Out]: ...
    @overload
    def run_sync(self, flow: Flow[None, Out], **options: Unpack[RunOptions]) -> Result[Out]: ...
    @overload
    def run_sync(self, flow: Flow[In | None, Out], **options: Unpack[RunOptions]) -> Result[Out]: ...
    @overload
    def run_sync(self, flow: str, input: Any = ..., **options: Unpack[RunOptions]) -> Result[Any]: ...
    def run_sync(
        self,
        flow: Flow[Any, Any] | str,
        input: Any = None,
        *,
        tenant: str | None = None,
        context: Any = None,
        id: str | None = None,
        budget: Budget | None = None,
    ) -> Result[Any]:
        """`run`, for code that cannot await. It works from any thread, and in a notebook."""
        start = self._start(flow, input, tenant, context, id, budget)

        async def once() -> Result[Any]:
            async with self:
                return await self._run(start, None)

        try:
            asyncio.get_running_loop()
        except RuntimeError:
            pass
        else:
            with concurrent.futures.ThreadPoolExecutor(1) as pool:
                return pool.submit(asyncio.run, once()).result()
        return asyncio.run(once())

    @overload
    async def start(self, flow: Flow[In, Out], input: In, **options: Unpack[RunOptions]) -> str: ...
    @overload
    async def start(self, flow: Flow[Record, Out], input: Mapping[str, Any], **options: Unpack[RunOptions]) -> str: ...
    @overload
    async def start(self, flow: Flow[list[In], Out], input: Sequence[In], **options: Unpack[RunOptions]) -> str: ...
    @overload
    async def start(self, flow: Flow[None, Out], **options: Unpack[RunOptions]) -> str: ...
    @overload
    async def start(self, flow: Flow[In | None, Out], **options: Unpack[RunOptions]) -> str: ...
    @overload
    async def start(self, flow: str, input: Any = ..., **options: Unpack[RunOptions]) -> str: ...
    async def start(
        self,
        flow: Flow[Any, Any] | str,
        input: Any = None,
        *,
        tenant: str | None = None,
        context: Any = None,
        id: str | None = None,
        budget: Budget | None = None,
    ) -> str:
        """Start a run in the background, and return its id once it is on disk. `resume` waits for its result."""
        start, dispatcher = self._start(flow, input, tenant, context, id, budget), self._dispatcher()
        await start.check_tenant(dispatcher)
        if not await dispatcher.start(start.row, start.events):
            await start.check_same(dispatcher)
        return start.row.id

    @overload
    def stream(self, flow: Flow[In, Out], input: In, **options: Unpack[RunOptions]) -> AsyncGenerator[Event, None]: ...
    @overload
    def stream(
        self, flow: Flow[Record, Out], input: Mapping[str, Any], **options: Unpack[RunOptions]
    ) -> AsyncGenerator[Event, None]: ...
    @overload
    def stream(
        self, flow: Flow[list[In], Out], input: Sequence[In], **options: Unpack[RunOptions]
    ) -> AsyncGenerator[Event, None]: ...
    @overload
    def stream(self, flow: Flow[None, Out], **options: Unpack[RunOptions]) -> AsyncGenerator[Event, None]: ...
    @overload
    def stream(self, flow: Flow[In | None, Out], **options: Unpack[RunOptions]) -> AsyncGenerator[Event, None]: ...
    @overload
    def stream(self, flow: str, input: Any = ..., **options: Unpack[RunOptions]) -> AsyncGenerator[Event, None]: ...
    async def stream(
        self,
        flow: Flow[Any, Any] | str,
        input: Any = None,
        *,
        tenant: str | None = None,
        context: Any = None,
        id: str | None = None,
        budget: Budget | None = None,
    ) -> AsyncGenerator[Event, None]:
        """`run`, yielding the events of the flow and all within it, and the models' text as it arrives.

        The last event is `run.<status>`; `result` then gives the typed result. Closing the stream early leaves the
        run for `resume` or a worker.
        """
        start = self._start(flow, input, tenant, context, id, budget)
        queue: asyncio.Queue[Event | None] = asyncio.Queue()
        task = asyncio.create_task(self._run(start, lambda _, event: queue.put_nowait(event)))
        task.add_done_callback(lambda _: queue.put_nowait(None))
        seen = 0
        try:
            while event := await queue.get():
                if event.seq > seen + 1:  # it attached to a run with a past
                    async with contextlib.aclosing(self.events(event.run_id, tenant=tenant, after=seen)) as past:
                        async for earlier in past:
                            seen = earlier.seq
                            yield for_stream(earlier)
                if event.seq > seen or not event.seq:
                    seen = event.seq or seen
                    yield for_stream(event)
            task.result()
            async for event in self.events(start.row.id, tenant=tenant, after=seen):
                yield for_stream(event)
        finally:
            task.cancel()
            await asyncio.wait([task])

    async def fork(
        self,
        id: str,
        *,
        tenant: str | None = None,
        at: int | None = None,
        changes: Mapping[str, Any] | None = None,
        new_id: str | None = None,
        budget: Budget | None = None,
        writes: Literal["ask", "gates"] = "ask",
    ) -> Result[Any]:
        """Run a copy of a run from its event number `at`: by default from its start, or from the last change.

        `changes` gives other results for finished effects, by path. The fork inherits no approval. Its writes wait
        for a person unless `writes="gates"`; business keys hold either way.
        """
        parent = await self._find(id, tenant)
        self._registry.flow(parent.flow)
        start = await fork_of(self._dispatcher(), parent, at, changes or {}, new_id, budget, writes)
        return await self._run(start, None)

    # Carrying them on

    async def resume(self, id: str, *, tenant: str | None = None, budget: Budget | None = None) -> Result[Any]:
        """Carry a run on, or wait for the live owner that has it.

        A failed run is retried from the effect that failed. One that gave up goes on if `budget` gives it more:
        those are new totals, for the run and for the flow within it that ran out.
        """
        row = await self._find(id, tenant)
        return self._result(await self._dispatcher().advance(row.tenant, id, Order(True, limits_of(budget))))

    async def cancel(self, id: str, *, tenant: str | None = None, by: str | None = None) -> Result[Any]:
        """Stop a run and close its requests, wherever it runs. A write in flight gets a few seconds to finish."""
        row, dispatcher = await self._find(id, tenant), self._dispatcher()
        await dispatcher.store.signal(row.number, "run.cancel_requested", "", dumps({"by": by and str(by)}))
        await dispatcher.notify(row.tenant, id)
        return self._result(await dispatcher.advance(row.tenant, id, Order()))

    async def work(self, *, concurrency: int = 100, until_idle: bool = False) -> None:
        """Carry on every tenant's abandoned, woken and due runs of this app's flows, until cancelled."""
        check_count(concurrency, 1, "concurrency")
        await self._dispatcher().work(list(self._registry.flows), concurrency, until_idle)

    # Deciding. A decision wakes its run; `resume` or a worker then carries it on.

    async def approvals(
        self, *, tenant: str | None = None, all_tenants: bool = False, limit: int | None = None
    ) -> list[Request]:
        """The open requests, oldest first."""
        whose = self._whose(tenant, all_tenants)
        limit = None if limit is None else _count(limit, "limit")
        store = self._dispatcher().store
        return await desk.requests_from(store.sql, await store.requests(whose, run=None, limit=limit))

    async def approve(
        self, id: str, *, tenant: str | None = None, by: str, args: Mapping[str, Any] | None = None, note: str = ""
    ) -> Verdict:
        """Approve a request, once. `args` edits some of its arguments; the gates then run on the edited ones."""
        return await self._decide(id, tenant, by, verdict="approved", args=args, note=note)

    async def reject(self, id: str, *, tenant: str | None = None, by: str, reason: str = "") -> Verdict:
        """Turn down an approval or a question. The flow gets `Denied`, and a model is told `reason`."""
        return await self._decide(id, tenant, by, verdict="rejected", note=reason)

    async def answer(self, id: str, value: Any, *, tenant: str | None = None, by: str) -> Verdict:
        """Answer a question. If the answer does not fit the question's type, the run asks again and says why."""
        return await self._decide(id, tenant, by, verdict="answered", value=value)

    async def resolve(
        self, id: str, *, tenant: str | None = None, by: str, happened: bool, result: Any = None, note: str = ""
    ) -> Verdict:
        """Say whether a write in doubt happened. If so, the run goes on with `result`; if not, it is made again."""
        if not isinstance(happened, bool):
            raise UsageError(f"happened must be True or False; got {happened!r}")
        return await self._decide(id, tenant, by, verdict="resolved", happened=happened, value=result, note=note)

    # Looking

    async def result(self, id: str, *, tenant: str | None = None) -> Result[Any]:
        """How a run stands now. It runs nothing, and waits for nothing."""
        return self._result(await ending_of(self._dispatcher().store, await self._find(id, tenant)))

    async def runs(
        self,
        *,
        tenant: str | None = None,
        all_tenants: bool = False,
        status: str | None = None,
        flow: str | None = None,
        before: int | None = None,
        limit: int = 50,
    ) -> list[RunInfo]:
        """Runs, newest first."""
        whose, limit = self._whose(tenant, all_tenants), _count(limit, "limit")
        records.check_status(status)
        before = None if before is None else _count(before, "before")
        rows = await self._dispatcher().store.runs(whose, status=status, flow=flow, before=before, limit=limit)
        return [records.info_from(row) for row in rows]

    async def events(
        self, id: str, *, tenant: str | None = None, after: int = 0, follow: bool = False
    ) -> AsyncGenerator[Event, None]:
        """A run's journal, from after the event numbered `after`. With `follow`, it goes on until the run ends."""
        async for event in records.read_events(self._dispatcher().store, await self._find(id, tenant), after, follow):
            yield event

    async def verify(
        self, id: str, *, tenant: str | None = None, head: str | None = None, key: str | bytes | None = None
    ) -> Verification:
        """Check a run's hash chain, and that it extends a `head` exported earlier. `key` makes heads unforgeable."""
        return await records.verify(self._dispatcher().store, await self._find(id, tenant), head, key)

    def _dispatcher(self) -> LocalDispatcher:
        loop = asyncio.get_running_loop()
        if loop not in self._dispatchers:
            for closed in [other for other in list(self._dispatchers) if other.is_closed()]:
                self._dispatchers.pop(closed, None)
            services = self._services
            owner = f"{services.process()}:{uuid.uuid4().hex[:8]}"
            site = Site(self._location.open(services.clock), services, self._registry.program, owner, self._lease)
            self._dispatchers[loop] = dispatcher_for(site, self._temporal, self._registry.flows)
        return self._dispatchers[loop]

    def _tenant(self, tenant: str | None) -> str:
        if tenant is None and self._multi_tenant:
            raise UsageError("this app is multi-tenant: pass tenant=")
        return "default" if tenant is None else check_label(tenant, "tenant")

    def _whose(self, tenant: str | None, all_tenants: bool) -> str | None:
        """None for every tenant."""
        if all_tenants and tenant is not None:
            raise UsageError("give tenant= or all_tenants=True, not both")
        return None if all_tenants else self._tenant(tenant)

    async def _find(self, id: str, tenant: str | None) -> RunRow:
        if not is_label(id):
            raise NotFound(f"there is no run {id!r}")
        return await self._dispatcher().find(self._tenant(tenant), id)

    def _start(
        self,
        flow: Flow[Any, Any] | str,
        input: Any,
        tenant: str | None,
        context: Any,
        id: str | None,
        budget: Budget | None,
    ) -> Start:
        start = Start.new(self._services, self._registry.flow(flow), input, self._tenant(tenant), context, id, budget)
        return replace(start, tenant_given=False) if tenant is None else start

    async def _run(self, start: Start, listener: Listener | None) -> Result[Any]:
        dispatcher = self._dispatcher()
        await start.check_tenant(dispatcher)
        ending = await dispatcher.create(start.row, start.events, listener)
        if ending is None:
            await start.check_same(dispatcher)
            ending = await dispatcher.advance(start.row.tenant, start.row.id, Order(), listener)
        return self._result(ending)

    def _result(self, ending: Ending) -> Result[Any]:
        flow = self._registry.flows.get(ending.flow)
        return records.result_from(ending, flow.output if flow else None)

    async def _decide(self, id: str, tenant: str | None, by: str, **decision: Any) -> Verdict:
        if not is_label(id):
            raise NotFound(f"there is no request {id!r}")
        return await desk.decide(self._dispatcher(), self._registry.tools, self._tenant(tenant), id, by, **decision)


def _default_store() -> str:
    store = os.environ.get("CORRIDOR_STORE", "sqlite:///corridor.db")
    if not store.strip():  # an unset variable in a script must not lead to another store
        raise UsageError("CORRIDOR_STORE is empty: set it to a store's URL or a SQLite file, or unset it")
    return store


def _count(number: int, name: str) -> int:
    return min(check_count(number, 0, f"{name}="), NEWEST)
