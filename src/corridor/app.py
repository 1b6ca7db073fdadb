"""`App`: flows, a store, and everything that is done to runs from outside them."""

from __future__ import annotations

import asyncio
import concurrent.futures
import contextlib
import os
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol, Self, TypedDict, TypeVar, Unpack, overload

from pydantic import BaseModel

from corridor.errors import UsageError
from corridor.events import Event
from corridor.flows.flow import Flow, Part
from corridor.kernel.budget import Budget, limits_of
from corridor.kernel.execution import Services
from corridor.kernel.receiving import address_of
from corridor.kernel.withheld import for_stream
from corridor.runtime import calls, requests, results
from corridor.runtime.calls import CallResult
from corridor.runtime.cap_use import CapUse, fullest
from corridor.runtime.ownership import Order, ending_of
from corridor.runtime.registry import Registry
from corridor.runtime.requests import Request
from corridor.runtime.results import Result, RunInfo, Verification
from corridor.runtime.runtime import Runtime
from corridor.runtime.starting import check_default_tenant, fork_of
from corridor.runtime.temporal import settings_of
from corridor.runtime.tracing import observer_for
from corridor.store import Location, outside_events, pauses
from corridor.store.cancelling import ask_to_cancel
from corridor.store.outside_events import Unclaimed
from corridor.store.pauses import Pause
from corridor.store.protocol import NEWEST, Verdict
from corridor.store.reader import read_events
from corridor.store.sessions import SessionTable
from corridor.tools.decisions import Gate
from corridor.tools.declare import Tool
from corridor.tools.undo import undo_sagas
from corridor.values.counts import check_count
from corridor.values.durations import seconds_in
from corridor.values.places import place_making

if TYPE_CHECKING:
    from corridor.proof.backtest import Backtest
    from corridor.runtime.schedule import Schedule
    from corridor.runtime.scheduling import ScheduleInfo
    from corridor.runtime.temporal.settings import Temporal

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
    by: str | None


class App:
    """Any number of processes can open the same store, and each can carry on the others' runs.

    Args:
        flows: These, and the flows and tools that they reach, are registered. A tool here is one that `call` can call.
        store: A store's URL, or a SQLite file. By default CORRIDOR_STORE, or else ./corridor.db.
        deps: Live clients, for `call.deps`. Never journaled.
        lease: Seconds after which a silent owner on another host loses its runs.
        multi_tenant: Make a missing tenant an error. Otherwise it is "default", unless the store has only
            named tenants.
        secrets: `{tenant: {name: value}}`, or a function of the tenant and the name.
        context: The type of every run's context. Without it, the context is read by key or attribute.
        temporal: `HOST:PORT`, or a `Temporal`. Runs are then carried out by its workers, which call `work`.
        schedules: Flows that `work` starts at set times.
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
        schedules: Sequence[Schedule] = (),
    ) -> None:
        if not seconds_in(lease, "lease"):
            raise UsageError("lease must be more than 0 seconds")
        self.made_at = place_making(self)
        registry = Registry(flows)
        if schedules:
            from corridor.runtime import schedule, scheduling

            registry = Registry([*flows, *schedule.flows_of(schedules, besides=flows)])
        location = Location(_default_store() if store is None else store)
        source = (lambda tenant, name: secrets.get(tenant, {}).get(name)) if isinstance(secrets, Mapping) else secrets
        services = Services(clock, deps, source, context, observe=partial(observer_for, registry.flows))
        services.undo_sagas = undo_sagas
        services.key_forms |= registry.key_forms()
        services.renames |= registry.renames()
        services.tools += registry.tools.values()
        self.runtime = Runtime(
            registry, location, services, seconds_in(lease, "lease"), multi_tenant, settings_of(temporal)
        )
        if schedules:
            self.runtime.schedules = scheduling.accept(self.runtime, schedules)

    def __copy__(self) -> Self:
        """The same code and settings, with a runtime of its own that has opened nothing."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), runtime=replace(self.runtime))
        return other

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Leave the runs in progress for the next owner, and close the store. Using the app again reopens it."""
        await self.runtime.close()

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
        by: str | None = None,
    ) -> Result[Any]:
        """Run a flow until it ends or waits. A known `id` with the same input attaches to that run.

        `by` is who starts it. If the caller is cancelled, the run is left for `resume` or a worker.
        """
        return await self.runtime.run(self.runtime.prepare(flow, input, tenant, context, id, budget, by))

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
        by: str | None = None,
    ) -> Result[Any]:
        """`run`, for code that cannot await. It works from any thread, and in a notebook."""
        start = self.runtime.prepare(flow, input, tenant, context, id, budget, by)
        return self._blocking(partial(self.runtime.run, start))

    def _blocking(self, work: Callable[[], Awaitable[Out]]) -> Out:
        async def once() -> Out:
            async with self:
                return await work()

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
        by: str | None = None,
    ) -> str:
        """Start a run in the background, and return its id once it is on disk. `resume` waits for its result."""
        start, dispatcher = self.runtime.prepare(flow, input, tenant, context, id, budget, by), self.runtime.dispatcher
        await start.check_tenant(dispatcher)
        if not await dispatcher.start(start.row, start.make_events()):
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
        by: str | None = None,
    ) -> AsyncGenerator[Event, None]:
        """`run`, yielding the events of the flow and all within it, and the models' text as it arrives.

        The last event is `run.<status>`; `result` then gives the typed result. Closing the stream early leaves the
        run for `resume` or a worker.
        """
        start = self.runtime.prepare(flow, input, tenant, context, id, budget, by)
        queue: asyncio.Queue[Event | None] = asyncio.Queue()
        task = asyncio.create_task(self.runtime.run(start, lambda _, event: queue.put_nowait(event)))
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

    async def call(
        self,
        tool: Tool[Any, Out] | str,
        args: Mapping[str, Any],
        *,
        tenant: str | None = None,
        context: Any = None,
        id: str | None = None,
        session: str | None = None,
        by: str | None = None,
    ) -> CallResult[Out]:
        """Call a tool as a run of its own, for an agent that lives elsewhere. A known `id` attaches and carries on.

        Calls with one `session` are one run to gates such as `after` and `sourced`, and to the rule on repeats.
        """
        flow = self.runtime.registry.call_to(tool)
        given = dict(args) if isinstance(args, Mapping) else args
        start = self.runtime.prepare(flow, given, tenant, context, id, None, by, session)
        return await calls.call(self.runtime.dispatcher, flow, start)

    def call_sync(
        self,
        tool: Tool[Any, Out] | str,
        args: Mapping[str, Any],
        *,
        tenant: str | None = None,
        context: Any = None,
        id: str | None = None,
        session: str | None = None,
        by: str | None = None,
    ) -> CallResult[Out]:
        """`call`, for code that cannot await. It works from any thread."""
        call = partial(self.call, tool, args, tenant=tenant, context=context, id=id, session=session, by=by)
        return self._blocking(call)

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
        by: str | None = None,
    ) -> Result[Any]:
        """Run a copy of a run from its event number `at`: by default from its start, or from the last change.

        `changes` gives other results for finished effects, by path. The fork inherits no approval. Its writes wait
        for a person unless `writes="gates"`; business keys hold either way.
        """
        parent = await self.runtime.find(id, tenant)
        self.runtime.registry.flow(parent.flow)
        start = await fork_of(self.runtime.dispatcher, parent, at, changes or {}, new_id, budget, writes, by)
        return await self.runtime.run(start)

    # Carrying them on

    async def resume(self, id: str, *, tenant: str | None = None, budget: Budget | None = None) -> Result[Any]:
        """Carry a run on, or wait for the live owner that has it.

        A failed run is retried from the effect that failed. One that gave up goes on if `budget` gives it more:
        those are new totals, for the run and for the flow within it that ran out.
        """
        row = await self.runtime.find(id, tenant)
        return self.runtime.result(
            await self.runtime.dispatcher.advance(row.tenant, id, Order(True, limits_of(budget)))
        )

    async def cancel(self, id: str, *, tenant: str | None = None, by: str | None = None) -> Result[Any]:
        """Stop a run and close its requests, wherever it runs. A write in flight gets a few seconds to finish."""
        row, dispatcher = await self.runtime.find(id, tenant), self.runtime.dispatcher
        await ask_to_cancel(dispatcher.store, row, by and str(by), self.runtime.now())
        await dispatcher.notify(row.tenant, id)
        return self.runtime.result(await dispatcher.advance(row.tenant, id, Order()))

    async def work(self, *, concurrency: int = 100, until_idle: bool = False) -> None:
        """Carry on every tenant's abandoned, woken and due runs, and start the scheduled ones, until cancelled."""
        check_count(concurrency, 1, "concurrency")
        if self.runtime.schedules:
            from corridor.runtime.scheduler import Scheduler

            await Scheduler(self.runtime).work(concurrency, until_idle)
        else:
            await self.runtime.dispatcher.work(list(self.runtime.registry.flows), concurrency, until_idle)

    # Deciding. A decision wakes its run; `resume` or a worker then carries it on.

    async def approvals(
        self,
        *,
        tenant: str | None = None,
        all_tenants: bool = False,
        limit: int | None = None,
        by: str | None = None,
        groups: Sequence[str] = (),
    ) -> list[Request]:
        """The open requests, oldest first. With `by`, only those that are that person's to decide."""
        whose, store = self.runtime.whose(tenant, all_tenants), self.runtime.store
        limit = None if limit is None else _count(limit, "limit")
        rows = await store.requests(whose, run=None, limit=limit if by is None else None)
        if by is not None:
            rows = [row for row in rows if requests.request_from(row).is_for(by, requests.check_groups(groups))]
        return await requests.requests_from(store.sql, rows[:limit])

    async def approve(
        self,
        id: str,
        *,
        tenant: str | None = None,
        by: str,
        args: Mapping[str, Any] | None = None,
        note: str = "",
        groups: Sequence[str] = (),
        check: bool = False,
    ) -> Verdict:
        """Approve a request, once. `args` edits some of its arguments; the gates then run on the edited ones.

        `groups` are the approver's. It returns `counted` if more must approve, and `not_allowed` if this one cannot.
        With `check`, an edit that a gate would deny raises `Denied`, and the request stays open.
        """
        decision = {"verdict": "approved", "args": args, "note": note, "groups": groups}
        return await self.runtime.decide(id, tenant, by, try_out=self._try_out(check), **decision)

    async def reject(
        self, id: str, *, tenant: str | None = None, by: str, reason: str = "", groups: Sequence[str] = ()
    ) -> Verdict:
        """Turn down an approval or a question. The flow gets `Denied`, and a model is told `reason`."""
        return await self.runtime.decide(id, tenant, by, verdict="rejected", note=reason, groups=groups)

    async def answer(
        self, id: str, value: Any, *, tenant: str | None = None, by: str, note: str = "", check: bool = False
    ) -> Verdict:
        """Answer a question. If the answer does not fit the question's type, the run asks again and says why.

        With `check`, such an answer raises `InvalidValue`, and the request stays open.
        """
        decision = {"verdict": "answered", "value": value, "note": note}
        return await self.runtime.decide(id, tenant, by, try_out=self._try_out(check), **decision)

    def _try_out(self, check: bool) -> requests.TryOut | None:
        if not check:
            return None
        from corridor.proof.trying_out import try_out

        return partial(try_out, self.runtime)

    async def resolve(
        self, id: str, *, tenant: str | None = None, by: str, happened: bool, result: Any = None, note: str = ""
    ) -> Verdict:
        """Say whether a write in doubt happened. If so, the run goes on with `result`; if not, it is made again."""
        if not isinstance(happened, bool):
            raise UsageError(f"happened must be True or False; got {happened!r}")
        return await self.runtime.decide(id, tenant, by, verdict="resolved", happened=happened, value=result, note=note)

    # Outside events

    async def send(
        self,
        name: str,
        key: str | int,
        value: Any = None,
        *,
        tenant: str | None = None,
        id: str | None = None,
        by: str | None = None,
    ) -> bool:
        """Keep an event until a run's `receive` takes it. False if this name and key have had this `id` before.

        It wakes the run; `resume` or a worker then carries it on.
        """
        address = address_of(self.runtime.tenant(tenant), name, key)
        if tenant is None:
            await check_default_tenant(self.runtime.dispatcher, address.tenant)
        return await self.runtime.send(address, value, id, by)

    async def unclaimed(
        self, *, tenant: str | None = None, all_tenants: bool = False, limit: int = 100
    ) -> list[Unclaimed]:
        """The events that no run has received, with those that were set aside. Newest first."""
        whose, sql = self.runtime.whose(tenant, all_tenants), self.runtime.store.sql
        return await outside_events.unclaimed(sql, whose, self.runtime.now(), _count(limit, "limit"))

    # Policy

    async def pause(self, tool: Tool[Any, Any] | str, *, tenant: str | None = None, by: str, reason: str = "") -> None:
        """Send no more calls to a write tool, for one tenant or by default for all. Their runs wait."""
        await self.runtime.switch(tool, tenant, True, by, reason)

    async def unpause(
        self, tool: Tool[Any, Any] | str, *, tenant: str | None = None, by: str, reason: str = ""
    ) -> None:
        """End the pause that has this tool and tenant. A worker, or `resume`, then carries the runs on."""
        await self.runtime.switch(tool, tenant, False, by, reason)

    async def pauses(self, *, tenant: str | None = None, history: bool = False) -> list[Pause]:
        """The pauses in force on a tenant, or on any; with `history`, every pause and unpause. Newest first."""
        return await pauses.listed(self.runtime.store.sql, tenant, history=history)

    async def caps(
        self, *, tenant: str | None = None, all_tenants: bool = False, name: str | None = None, limit: int = 100
    ) -> list[CapUse]:
        """The totals of caps that have something in their window, fullest first."""
        whose, sql = self.runtime.whose(tenant, all_tenants), self.runtime.store.sql
        return await fullest(sql, whose, name, self.runtime.now(), _count(limit, "limit"))

    async def backtest(
        self,
        tool: Tool[Any, Any] | str,
        *,
        gates: Sequence[Gate] | None = None,
        tenant: str | None = None,
        since: datetime | timedelta | float | None = None,
    ) -> Backtest:
        """What `gates` would have said to a write tool's recorded calls. It calls no tool, and stores nothing."""
        from corridor.proof.backtest import backtest

        return await backtest(self, tool, gates=gates, tenant=tenant, since=since)

    # Looking

    async def result(self, id: str, *, tenant: str | None = None) -> Result[Any]:
        """How a run stands now. It runs nothing, and waits for nothing."""
        return self.runtime.result(await ending_of(self.runtime.store, await self.runtime.find(id, tenant)))

    async def runs(
        self,
        *,
        tenant: str | None = None,
        all_tenants: bool = False,
        status: str | None = None,
        flow: str | None = None,
        session: str | None = None,
        before: int | None = None,
        limit: int = 50,
    ) -> list[RunInfo]:
        """Runs, newest first. With `session`, the calls that were made in it."""
        whose, limit = self.runtime.whose(tenant, all_tenants), _count(limit, "limit")
        results.check_status(status)
        before = None if before is None else _count(before, "before")
        if session is None:
            rows = await self.runtime.store.runs(whose, status=status, flow=flow, before=before, limit=limit)
        elif whose is None:
            raise UsageError("a session belongs to one tenant: give tenant=, and not all_tenants=True")
        else:
            table = SessionTable(self.runtime.store.sql, whose, session)
            rows = [await self.runtime.find(id, whose) for id in await table.run_ids(status, flow, before, limit)]
        return [results.info_from(row) for row in rows]

    async def schedules(self, *, tenant: str | None = None) -> list[ScheduleInfo]:
        """Each schedule's last and next tick: one tenant's, or by default every tenant's. It starts nothing."""
        from corridor.runtime.scheduling import listed

        return await listed(self.runtime, tenant)

    async def events(
        self, id: str, *, tenant: str | None = None, after: int = 0, follow: bool = False
    ) -> AsyncGenerator[Event, None]:
        """A run's journal, from after the event numbered `after`. With `follow`, it goes on until the run ends."""
        async for event in read_events(self.runtime.store, await self.runtime.find(id, tenant), after, follow):
            yield event

    async def verify(
        self, id: str, *, tenant: str | None = None, head: str | None = None, key: str | bytes | None = None
    ) -> Verification:
        """Check a run's hash chain, and that it extends a `head` exported earlier. `key` makes heads unforgeable."""
        return await results.verify(self.runtime.store, await self.runtime.find(id, tenant), head, key)


def _default_store() -> str:
    store = os.environ.get("CORRIDOR_STORE", "sqlite:///corridor.db")
    if not store.strip():  # an unset variable in a script must not lead to another store
        raise UsageError("CORRIDOR_STORE is empty: set it to a store's URL or a SQLite file, or unset it")
    return store


def _count(number: int, name: str) -> int:
    return min(check_count(number, 0, f"{name}="), NEWEST)
