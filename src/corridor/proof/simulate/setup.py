"""What is simulated, and the fresh world that each schedule gets."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from corridor.app import App
from corridor.kernel.budget import Budget
from corridor.models.base import Model
from corridor.proof.simulate.report import Aftermath
from corridor.proof.simulate.servers import Servers
from corridor.proof.worlds import make_world
from corridor.runtime.schedule import Schedule


@dataclass(frozen=True, slots=True)
class Setup:
    """The arguments of `simulate`, where each is described."""

    app: App
    flow: str
    input: Any
    tenant: str | None
    context: Any
    budget: Budget | None
    world: Callable[..., Any] | None
    state: Callable[[Any], Any] | None
    invariants: Sequence[Callable[[Aftermath], Any]]
    model: Model | None
    fakes: Mapping[str, Callable[..., Any]]
    real_writes: bool
    seed: int
    start: float
    events: Mapping[str, Any] = field(default_factory=dict)
    servers: Servers = field(default_factory=Servers)

    @property
    def started_by(self) -> Schedule | None:
        """The app's schedule that starts this flow: for choice, one with this input."""
        schedules = [each.schedule for each in self.app.runtime.schedules if each.flow == self.flow]
        return min(schedules, key=lambda schedule: schedule.input != self.input, default=None)

    async def open_world(self, folder: Path, stack: contextlib.AsyncExitStack) -> tuple[App, Any]:
        """The app whose flows run, and their `deps`."""
        if self.world is None:
            return self.app, self.app.runtime.services.deps
        folder.mkdir()
        made = await make_world(self.world, [folder], stack)
        return (made, made.runtime.services.deps) if isinstance(made, App) else (self.app, made)
