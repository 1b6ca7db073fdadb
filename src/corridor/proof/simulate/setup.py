"""What is simulated, and the fresh world that each schedule gets."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from corridor.app import App
from corridor.errors import UsageError
from corridor.kernel.budget import Budget
from corridor.kernel.failures import describe
from corridor.models.base import Model
from corridor.proof.simulate.report import Aftermath
from corridor.proof.simulate.servers import Servers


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
    servers: Servers = field(default_factory=Servers)

    async def open_world(self, folder: Path, stack: contextlib.AsyncExitStack) -> tuple[App, Any]:
        """The app whose flows run, and their `deps`."""
        if self.world is None:
            return self.app, self.app._services.deps
        folder.mkdir()
        try:
            made = await _entered(self.world(folder) if _needs_argument(self.world) else self.world(), stack)
        except Exception as error:
            raise UsageError(f"world= failed: {describe(error)}") from error
        return (made, made._services.deps) if isinstance(made, App) else (self.app, made)


def _needs_argument(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind()
    except TypeError:
        return True
    except ValueError:  # a built-in, such as dict
        pass
    return False


async def _entered(made: Any, stack: contextlib.AsyncExitStack) -> Any:
    """A world is returned, or yielded as a fixture is, by a function that is sync or async."""
    if inspect.isgenerator(made):
        return stack.enter_context(contextlib.contextmanager(lambda: made)())
    if inspect.isasyncgen(made):
        return await stack.enter_async_context(contextlib.asynccontextmanager(lambda: made)())
    if isinstance(made, contextlib.ContextDecorator):
        return stack.enter_context(made)  # type: ignore[arg-type]
    if isinstance(made, contextlib.AsyncContextDecorator):
        return await stack.enter_async_context(made)  # type: ignore[arg-type]
    return await made if inspect.isawaitable(made) else made
