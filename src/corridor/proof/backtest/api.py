"""`backtest`."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any

from corridor.app import App
from corridor.errors import NotFound, UsageError
from corridor.proof.backtest.candidate import Candidate
from corridor.proof.backtest.collecting import Collector
from corridor.proof.backtest.recorded import journals, runs_that_called
from corridor.proof.backtest.replaying import Replay
from corridor.proof.backtest.report import Backtest
from corridor.proof.backtest.rewind import Rewinder
from corridor.proof.backtest.summing import report_of
from corridor.runtime.registry import Registry
from corridor.store.caps import window_start
from corridor.tools.decisions import Gate
from corridor.tools.declare import Tool

_LONGEST_AGE = 1e9  # seconds. As a moment that is in 2001, before any journal that was kept by a real clock
_STEPS_AT_ONCE = 500


async def backtest(
    app: App,
    tool: Tool[Any, Any] | str,
    *,
    gates: Sequence[Gate] | None = None,
    tenant: str | None = None,
    since: datetime | timedelta | float | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Backtest:
    """What `gates` would have said to a write tool's recorded calls. It calls no tool, and stores nothing.

    Args:
        gates: In place of all the tool's own. By default, those that it is declared with today.
        since: A moment, or how long ago. Earlier calls are not judged, though they use room in caps.
        progress: Is told how many runs have been read, and of how many.
    """
    runtime = app.runtime
    candidate = Candidate(_write_tool(runtime.registry, tool), gates)
    whose, moment = runtime.tenant(tenant), _moment(since, runtime.now())
    start = -math.inf if moment is None else moment
    horizon = min((window_start(start, cap.window) for cap in candidate.caps), default=start)
    sources = candidate.sources(runtime.registry.tools)
    collector = Collector(candidate, sources, Rewinder(runtime), start)
    ids = await runs_that_called(runtime.store, whose, sources, horizon)
    read = 0
    async for run, journal in journals(runtime.store, whose, ids):
        await collector.add(run, journal)
        read += 1
        if progress:
            progress(read, len(ids))
    await _replay(candidate, collector)
    return report_of(candidate, whose, moment, collector.cases)


async def _replay(candidate: Candidate, collector: Collector) -> None:
    replay, steps = Replay(candidate), collector.steps
    steps.sort(key=lambda step: step[:3], reverse=True)
    while steps:  # each is let go once it is taken
        await replay.take(steps.pop())
        if len(steps) % _STEPS_AT_ONCE == 0:
            await asyncio.sleep(0)  # the app's own runs may share this loop


def _write_tool(registry: Registry, tool: Tool[Any, Any] | str) -> Tool[Any, Any]:
    found = registry.tools.get(tool) if isinstance(tool, str) else tool
    if found is None:
        writes = sorted(name for name, each in registry.tools.items() if each.write)
        raise NotFound(f"this app has no write tool {tool!r}. It has {writes}")
    if not isinstance(found, Tool) or found.write is None:
        raise UsageError(f"backtest takes a write tool, or its name; got {tool!r}")
    return found


def _moment(since: datetime | timedelta | float | None, now: float) -> float | None:
    if since is None:
        return None
    if isinstance(since, datetime):
        return since.timestamp()
    if isinstance(since, timedelta) and since >= timedelta(0):
        return now - since.total_seconds()
    if isinstance(since, bool) or not isinstance(since, int | float) or not 0 <= since < math.inf:
        raise UsageError(f"since= takes a datetime, or how long ago as in timedelta(days=30); got {since!r}")
    return now - since if 0 < since < _LONGEST_AGE <= now else float(since)
