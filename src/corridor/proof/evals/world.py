"""A trial's own app: the user's flows over a scratch store, in a world that no other trial has touched."""

from __future__ import annotations

import contextlib
import copy
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from corridor.agent.toolbox import ToolSource
from corridor.app import App
from corridor.errors import UsageError
from corridor.flows.flow import flow
from corridor.kernel.failures import describe
from corridor.kernel.run import Run
from corridor.models.base import Model
from corridor.proof.evals.planning import real_writes_refused
from corridor.proof.evals.scenario import Scenario
from corridor.proof.worlds import make_world
from corridor.runtime.registry import Registry
from corridor.store import Location
from corridor.tools.declare import Tool
from corridor.values.packing import as_json

STORE = "trial.db"


@dataclass(frozen=True, slots=True)
class World:
    app: App
    make: Callable[..., Any] | None
    state: Callable[[Any], Any] | None
    model: Model | None
    may_write: bool

    async def open(self, folder: Path, scenario: Scenario, stack: contextlib.AsyncExitStack) -> App:
        offered = [folder, scenario.model_copy(deep=True)]
        made = self.app if self.make is None else await make_world(self.make, offered, stack)
        app = copy.copy(made if isinstance(made, App) else self.app)
        deps = made.runtime.services.deps if isinstance(made, App) else made
        # Neither the app's own store, its workers nor its listeners may hear of a trial.
        services = replace(app.runtime.services, deps=deps, listeners=[], closers={}, background=set())
        if self.model is not None or not self.may_write:
            services.stand_in = self._stand_in
        app.runtime = replace(app.runtime, location=Location(folder / STORE), services=services, temporal=None)
        return await stack.enter_async_context(app)

    def _stand_in(self, part: Any) -> Any:
        # A write that is chosen at run time could not be refused in advance.
        if isinstance(part, Tool) and part.write and not self.may_write:
            raise real_writes_refused([part.name])
        return self.model if self.model is not None and isinstance(part, Model) else part

    async def read(self, app: App) -> Any:
        if self.state is None:
            return None
        try:
            found = self.state(app.runtime.services.deps)
            return as_json(await found if inspect.isawaitable(found) else found)
        except Exception as error:
            raise UsageError(f"state= failed: {describe(error)}") from error


async def remote_tools(app: App, sources: Sequence[ToolSource], scenario: Scenario) -> dict[str, Tool[Any, Any]]:
    """The tools that `sources` would offer to the scenario's run. They are asked in a run that is not kept."""
    tools: dict[str, Tool[Any, Any]] = {}

    @flow
    async def list_tools(run: Run) -> None:
        for source in sources:
            tools.update(await source.tools(run))

    asking = copy.copy(app)
    services = replace(app.runtime.services, closers={})
    asking.runtime = replace(
        app.runtime, registry=Registry([list_tools]), location=Location("sqlite://"), services=services
    )
    async with asking:
        result = await asking.run(list_tools, tenant=scenario.tenant, context=scenario.context)
    if result.status != "done":
        raise UsageError(f"the tools that it names cannot be looked up: {result.reason}")
    return tools
