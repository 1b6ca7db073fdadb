"""What a model is told to do: fixed text, or a function of the run's context."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable
from typing import Any, TypeAlias

from corridor.errors import UsageError
from corridor.kernel.run import Run
from corridor.threads import call_off_loop

Instructions: TypeAlias = str | Callable[[Any], str | Awaitable[str]]


def check_instructions(given: Instructions, owner: str) -> Instructions:
    if isinstance(given, str) or _takes_one_argument(given):
        return given
    raise UsageError(
        f"instructions= of {owner!r} must be a string, or a function that takes the run's context; got {given!r}"
    )


def _takes_one_argument(function: Callable[..., Any]) -> bool:
    if hasattr(function, "invoke"):  # a flow or a tool
        return False
    try:
        inspect.signature(function).bind(None)
    except (TypeError, ValueError):
        return False
    return True


async def instructions_for(run: Run, given: Instructions) -> str:
    """A function's result is journaled, so a resumed run keeps the instructions that it began with."""
    if isinstance(given, str):
        return given
    return await run.step("instructions", _call, given, run.context, returns=str)


async def _call(function: Callable[[Any], Any], context: Any) -> str:
    text = await call_off_loop(function, context)
    if not isinstance(text, str):
        raise UsageError(f"the function given as instructions= must return a string; got {type(text).__name__}")
    return text
