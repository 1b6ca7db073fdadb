"""The `world=` and `state=` that `simulate` and `evaluate` both take."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from corridor.errors import CorridorError, UsageError
from corridor.flows.flow import Flow
from corridor.kernel.failures import describe
from corridor.tools.declare import Tool


def check_world(world: object, state: object) -> None:
    if world is not None and (not callable(world) or isinstance(world, Flow | Tool)):
        raise UsageError("world must be a function that makes the deps, since each run needs fresh ones")
    if state is not None and not callable(state):
        raise UsageError("state must be a function of the world, as in state=lambda world: world.payments")


async def make_world(make: Callable[..., Any], offered: Sequence[object], stack: contextlib.AsyncExitStack) -> Any:
    """Call `make` with as many of `offered` as it needs. What it has opened is closed with `stack`."""
    try:
        return await _entered(make(*offered[: _arguments_needed(make)]), stack)
    except CorridorError:
        raise
    except Exception as error:
        raise UsageError(f"world= failed: {describe(error)}") from error


def _arguments_needed(function: Callable[..., Any]) -> int:
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # a built-in, such as dict
        return 0
    positional = [each for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]
    return sum(each.default is each.empty for each in positional)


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
