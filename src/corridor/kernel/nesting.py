"""Running code in a scope of its own, under its own budget."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TypeVar

from corridor.errors import Denied, GaveUp, ToolError
from corridor.events import SCOPE_RETRIED
from corridor.kernel.budget import Meter
from corridor.kernel.execution import Execution
from corridor.kernel.failures import describe, encode_error, trail_of
from corridor.kernel.fibers import Fiber
from corridor.kernel.report import report_on, writes_done
from corridor.kernel.retrying import retryable
from corridor.kernel.scope import Effect, Scope
from corridor.kernel.timer import Timer
from corridor.values.codec import Codec

T = TypeVar("T")
Body = Callable[[Scope], Awaitable[T]]


def open_scope(
    execution: Execution, path: str, fiber: Fiber, parent: Meter | None, limits: dict[str, float]
) -> tuple[Scope, float | None]:
    """The scope at `path`, its meter rebuilt from the journal; and its limit in seconds."""
    if parent and not limits:
        return Scope(execution, path, fiber, parent), None
    for name, limit in execution.history.raised.get(path, {}).items():
        if parent is None or name in limits:
            limits = limits | {name: limit if parent is None else max(limit, limits[name])}
    meter = Meter(limits, execution.history.records[path].usage(), parent)
    return Scope(execution, path, fiber, meter), limits.get("seconds")


async def run_body(scope: Scope, body: Body[T], seconds: float | None = None) -> T:
    """Run `body` as the whole of `scope`, and hold it to the journal and to its time."""
    fiber = scope.fiber
    fiber.active = scope
    timer = None
    if seconds is not None:
        timer = Timer(scope.execution, scope.path, seconds, idle=fiber.idle, expire=fiber.stop)
    try:
        try:
            value = await body(scope)
        except Exception as error:
            scope.check_open()  # what stopped code raises while it unwinds is not its result
            scope.check_reached(f"fails ({describe(error)})")
            raise
        scope.check_caller()
        scope.check_reached("ends")
        return value
    except asyncio.CancelledError:
        if timer is None or not timer.expired:
            raise
        fiber.withdraw_stop()
        scope.check_open()
        scope.execution.withdraw_requests(scope.path)
        raise GaveUp(f"the budget of {seconds:g} seconds is spent", code="seconds", limit=seconds) from None
    finally:
        if timer:
            timer.close()


async def run_child(
    effect: Effect, body: Body[T], codec: Codec[T], limits: dict[str, float], retries: int = 0, backoff: float = 0.0
) -> T:
    """Run `body` in the scope at the effect's path, and record how it ends. A finished child replays from that."""
    execution, parent = effect.execution, effect.scope
    while True:
        scope, seconds = open_scope(execution, effect.path, parent.fiber, parent.meter, limits)
        try:
            data, value = codec.encode(await run_body(scope, body, seconds), f"the result of {effect.path}")
        except Exception as error:
            if execution.history.sagas:
                await execution.services.undo_sagas(execution, parent.fiber, effect.path, error)
            retried = len(effect.marks(SCOPE_RETRIED))
            if retried >= retries or _is_final(error):
                await effect.fail(with_report(error, execution, effect.path))
            # The retry enters the same scope, so all that it has finished, every write above all, is replayed.
            effect.note(
                "retried", {"error": encode_error(error), "reopen": retryable(execution.history, trail_of(error))}
            )
            await execution.journal.commit()
            await asyncio.sleep(backoff * 2**retried)
        else:
            await effect.done({"value": data})
            return value


async def run_leaf(effect: Effect, work: Awaitable[T], codec: Codec[T]) -> T:
    """Record how `work` ends. It can make no effect and has no limits, so it needs no scope of its own."""
    try:
        try:
            result = await work
        finally:
            effect.scope.check_open()  # what stopped code gives while it unwinds is not its result
        data, value = codec.encode(result, f"the result of {effect.path}")
    except Exception as error:
        await effect.fail(with_report(error, effect.execution, effect.path))
    await effect.done({"value": data})
    return value


def _is_final(error: Exception) -> bool:
    return isinstance(error, Denied) or (isinstance(error, GaveUp) and error.code not in ("seconds", "timeout"))


def with_report(error: Exception, execution: Execution, path: str) -> Exception:
    if isinstance(error, GaveUp):
        given = (
            error.report if error.report.remaining else replace(error.report, remaining=[unfinished(execution, path)])
        )
        error.report = report_on(execution.history, path, given)
    elif isinstance(error, ToolError | Denied):
        error.done = writes_done(execution.history, path)
    return error


def unfinished(execution: Execution, path: str) -> str:
    return f"finish {execution.history.records[path].first.name or execution.row.flow}"
