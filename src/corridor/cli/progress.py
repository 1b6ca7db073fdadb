"""Driving a run in this process, with live progress, until it stops or is interrupted."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable

from corridor import events
from corridor.cli import output, wording
from corridor.cli.output import Styled
from corridor.cli.signals import on_stop
from corridor.cli.standing import Standing, standing_of
from corridor.cli.target import Target
from corridor.errors import NotFound
from corridor.events import Event
from corridor.store.protocol import RunRow
from corridor.views.remarks import NOT_SENT
from corridor.views.trace import TraceBuilder

# Their spans are only structure, or are told of when the run stops.
_QUIET_KINDS = ("run", "group", "scope", "now", "flow", "ask")


async def drive(target: Target, tenant: str, id: str, work: Callable[[], Awaitable[object]], quiet: bool) -> Standing:
    """Do `work`, which drives the run. If a signal stops it, the run is left ready to resume."""

    async def main() -> None:
        await work()

    task = asyncio.create_task(main())
    progress = _Progress(tenant, id)
    if not quiet:
        target.app.runtime.services.listeners.append(progress.hear)
    with output.prints_aside(), on_stop(task.cancel):
        await asyncio.wait([task])
    if not task.cancelled():
        task.result()
    try:
        return await standing_of(target, await target.app.runtime.find(id, tenant))
    except NotFound:  # it was stopped before anything was stored
        raise KeyboardInterrupt from None


class _Progress:
    """A line on stderr for each effect, as it ends."""

    def __init__(self, tenant: str, id: str) -> None:
        self._run = tenant, id
        self._trace = TraceBuilder()

    def hear(self, row: RunRow, event: Event) -> None:
        if (row.tenant, row.id) != self._run:
            return
        span = self._trace.add(event)
        indent = "  " * event.path.count("#")
        if event.type == events.RUN_STARTED:
            output.say(Styled(f"{row.id} started: {row.flow}", "dim"), err=True)
        elif event.type == events.RUN_RESUMED:
            output.say(Styled(f"{row.id} resumed: {row.flow}", "dim"), err=True)
        elif span is None:
            return
        elif event.type == events.FLOW_STARTED:
            output.say(indent, Styled("flow ", "dim"), Styled(span.name, "bold"), err=True)
        elif event.type in (
            events.SAGA_UNDOING,
            events.RECEIVE_SET_ASIDE,
            events.READ_POSTPONED,
            events.WRITE_POSTPONED,
        ):
            output.say(indent, output.tame(span.remarks[-1], 180), err=True)
        elif gates := events.WRITE_GATES.of(event):
            for said in span.gates[-len(gates["verdicts"]) :]:
                output.say(indent, f"{span.name}: ", *wording.gate_line(said, 60), err=True)
        elif event.type in events.OUTCOMES and span.kind not in _QUIET_KINDS:
            output.say(indent, *wording.span_line(span, 60), err=True)
            if span.is_repeat:
                output.say(indent, f"{span.name}: {NOT_SENT}", err=True)
