"""`Runtime`: all that the server, the commands, the proof tools and memory may use of an app."""

from __future__ import annotations

import asyncio
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from corridor.errors import InvalidValue, NotFound, UsageError
from corridor.flows.flow import Flow
from corridor.kernel.budget import Budget
from corridor.kernel.execution import Listener, Services
from corridor.runtime import requests
from corridor.runtime.dispatcher import LocalDispatcher
from corridor.runtime.ownership import Ending, Order, Site
from corridor.runtime.registry import Registry
from corridor.runtime.results import Result, result_from
from corridor.runtime.starting import Start
from corridor.runtime.temporal import dispatcher_for
from corridor.store import Location, outside_events, pauses
from corridor.store.outside_events import Address
from corridor.store.protocol import RunRow, Store, Verdict
from corridor.tools.declare import Tool
from corridor.values.labels import check_label, is_label
from corridor.values.packing import dumps

if TYPE_CHECKING:
    from corridor.runtime.schedule import Declared
    from corridor.runtime.temporal.settings import Temporal

DEFAULT_TENANT = "default"
MAX_EVENT = 2**20


@dataclass(eq=False)
class Runtime:
    """An app's code, store and settings. It opens the store once for each event loop that uses it.

    Change a field only before the store is opened. `dataclasses.replace` gives a runtime that has opened nothing.
    """

    registry: Registry
    location: Location
    services: Services
    lease: float
    multi_tenant: bool = False
    temporal: Temporal | None = None
    schedules: Sequence[Declared] = ()
    dispatchers: dict[asyncio.AbstractEventLoop, LocalDispatcher] = field(default_factory=dict, init=False)

    @property
    def dispatcher(self) -> LocalDispatcher:
        loop = asyncio.get_running_loop()
        if loop not in self.dispatchers:
            for closed in [other for other in list(self.dispatchers) if other.is_closed()]:
                self.dispatchers.pop(closed, None)
            owner = f"{self.services.process()}:{uuid.uuid4().hex[:8]}"
            store = self.location.open(self.services.clock)
            site = Site(store, self.services, self.registry.program, owner, self.lease)
            self.dispatchers[loop] = dispatcher_for(site, self.temporal, self.registry.flows)
        return self.dispatchers[loop]

    @property
    def store(self) -> Store:
        return self.dispatcher.store

    def now(self) -> float:
        return self.services.clock()

    async def close(self) -> None:
        loop = asyncio.get_running_loop()
        if dispatcher := self.dispatchers.pop(loop, None):
            await dispatcher.close()
        closers = self.services.closers
        for key in [key for key in list(closers) if key[0] is loop]:
            await closers.pop(key)()

    def tenant(self, tenant: str | None) -> str:
        if tenant is not None:
            return check_label(tenant, "tenant")
        if self.multi_tenant:
            raise UsageError("this app is multi-tenant: pass tenant=", code="no_tenant")
        return DEFAULT_TENANT

    def whose(self, tenant: str | None, all_tenants: bool) -> str | None:
        """None for every tenant."""
        if all_tenants and tenant is not None:
            raise UsageError("give tenant= or all_tenants=True, not both")
        return None if all_tenants else self.tenant(tenant)

    async def find(self, id: str, tenant: str | None) -> RunRow:
        if not is_label(id):
            raise NotFound(f"there is no run {id!r}")
        return await self.dispatcher.find(self.tenant(tenant), id)

    def prepare(
        self,
        flow: Flow[Any, Any] | str,
        input: Any,
        tenant: str | None,
        context: Any,
        id: str | None,
        budget: Budget | None,
        by: str | None = None,
        session: str | None = None,
    ) -> Start:
        """Check all that a new run is given. Nothing is stored yet."""
        found, whose = self.registry.flow(flow), self.tenant(tenant)
        start = Start.new(self.services, found, input, whose, context, id, budget, by, session)
        return replace(start, tenant_given=False) if tenant is None else start

    async def run(self, start: Start, listener: Listener | None = None) -> Result[Any]:
        """Until it ends or waits. If its id is taken by the same run, that one is carried on."""
        dispatcher = self.dispatcher
        await start.check_tenant(dispatcher)
        ending = await dispatcher.create(start.row, start.make_events(), listener)
        if ending is None:
            await start.check_same(dispatcher)
            ending = await dispatcher.advance(start.row.tenant, start.row.id, Order(), listener)
        return self.result(ending)

    def result(self, ending: Ending) -> Result[Any]:
        flow = self.registry.flows.get(ending.flow)
        return result_from(ending, flow.output if flow else None)

    async def switch(self, tool: Tool[Any, Any] | str, tenant: str | None, paused: bool, by: str, reason: str) -> None:
        """Throw the stop switch."""
        name = self.registry.write_named(tool)
        whose = None if tenant is None else check_label(tenant, "tenant")
        if not isinstance(by, str) or not by.strip():
            raise UsageError("by= must name who does this: it goes on the audit trail")
        # Under its former names too, as older workers have those, and so would a rollback.
        for each in self.services.names_of(name) if paused else await self._paused_as(name, whose):
            await pauses.switch(self.store.sql, pauses.Pause(each, whose, paused, by, str(reason), self.now()))
        self.dispatcher.nudge.set()

    async def _paused_as(self, tool: str, tenant: str | None) -> list[str]:
        """The names of a tool that are paused for just this tenant. Raises if it is only held by other pauses."""
        names = self.services.names_of(tool)
        holding = [pause for pause in await pauses.listed(self.store.sql, tenant, history=False) if pause.tool in names]
        found = [pause.tool for pause in holding if pause.tenant == tenant]
        if holding and not found:
            whom = f"the tenant {holding[0].tenant!r}: name it" if tenant is None else "every tenant: name no tenant"
            raise UsageError(f"{tool} is paused for {whom} to end that pause")
        return found

    async def send(self, to: Address, value: Any, id: str | None, by: str | None) -> bool:
        packed = dumps(requests.pack_given(value, "the event's value"))
        if len(packed) > MAX_EVENT:
            reason = f"an event's value is at most {MAX_EVENT:,} bytes: send a reference to it"
            raise InvalidValue(reason, code="too_large")
        id = None if id is None else check_label(id, "id of an event")
        by = None if by is None else check_label(by, "sender's name")
        is_new = await outside_events.send(self.store.sql, to, packed, id, by, self.now())
        self.dispatcher.nudge.set()
        return is_new

    async def decide(self, id: str, tenant: str | None, by: str, **decision: Any) -> Verdict:
        if not is_label(id):
            raise NotFound(f"there is no request {id!r}")
        return await requests.decide(self.dispatcher, self.registry.tools, self.tenant(tenant), id, by, **decision)
