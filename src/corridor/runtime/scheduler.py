"""Making the runs of an app's schedules, in every worker at once.

A tick is first claimed in its schedule's row, which names the run's id, and then that run is stored. Only one worker
wins the claim. Any worker stores a claimed run that is missing, so a kill in between neither loses nor repeats it.
"""

from __future__ import annotations

import asyncio
import logging
import math
import uuid
from dataclasses import replace
from datetime import UTC, datetime

from corridor.errors import CorridorError
from corridor.runtime.dispatcher import POLL
from corridor.runtime.runtime import Runtime
from corridor.runtime.schedule import Declared
from corridor.runtime.scheduling import as_declared, left_over, lost_until, stored_row
from corridor.runtime.starting import Start
from corridor.store.protocol import ENDED
from corridor.store.schedules import ScheduleRow, ScheduleTable
from corridor.values.cron import Cron

HELD_POLL = 1.0  # how soon the end of the run that holds a tick is seen
RETRY = 5.0
log = logging.getLogger("corridor")


class Scheduler:
    """A worker's schedules. Between ticks it reads only the clock."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._dispatcher = runtime.dispatcher
        self._tickers = [_Ticker(runtime, declared) for declared in runtime.schedules]

    async def work(self, concurrency: int, until_idle: bool) -> None:
        """The dispatcher's work, with ticks made meanwhile."""
        flows = list(self._runtime.registry.flows)
        if until_idle:
            await self._work_until_idle(flows, concurrency)
            return
        ticking = asyncio.create_task(self._keep_ticking())
        try:
            await self._dispatcher.work(flows, concurrency, False)
        finally:
            ticking.cancel()
            await asyncio.wait([ticking])

    @property
    def _stopping(self) -> bool:
        return self._dispatcher.closed or self._dispatcher.draining

    async def _work_until_idle(self, flows: list[str], concurrency: int) -> None:
        """Each schedule gets at most one new tick, so that this ends even if a run outlasts the time between two."""
        errors: list[CorridorError] = []
        tickers = self._tickers
        for _ in range(2):  # the work may end a run that held a tick
            for ticker in tickers:
                try:
                    if not self._stopping:
                        await ticker.tick()
                except CorridorError as error:  # the other schedules and runs go on
                    errors.append(type(error)(f"the {ticker} cannot start its run: {error}", code=error.code))
            await self._dispatcher.work(flows, concurrency, True)
            tickers = [ticker for ticker in tickers if ticker.held is not None]
            if not tickers or self._stopping:
                break
        if errors:
            raise errors[0]

    async def _keep_ticking(self) -> None:
        loop = asyncio.get_running_loop()
        rest_until = dict.fromkeys(self._tickers, 0.0)
        while not self._stopping:
            for ticker in self._tickers:
                if self._stopping or self._runtime.now() < ticker.next or loop.time() < rest_until[ticker]:
                    continue
                try:
                    await ticker.tick()
                    if ticker.held is not None:
                        rest_until[ticker] = loop.time() + HELD_POLL
                except Exception as error:  # an input's validator may raise anything, and the others must go on
                    rest_until[ticker] = loop.time() + RETRY
                    if not self._stopping:
                        log.error("the %s cannot start its run, and will try again: %s", ticker, error)
            await asyncio.sleep(POLL)


class _Ticker:
    """One schedule, in one worker."""

    def __init__(self, runtime: Runtime, declared: Declared) -> None:
        self._runtime = runtime
        self._declared = declared
        self._schedule = declared.schedule
        self._dispatcher = runtime.dispatcher
        self._store = runtime.store
        self._table = ScheduleTable(self._store.sql)
        self._cron = Cron(self._schedule.cron, self._schedule.zone)
        self._recorded = False
        self.next = -math.inf  # there is nothing to do before this time
        self.held: float | None = None  # the tick that waits for the last one's run to end

    def __str__(self) -> str:
        return f"schedule {self._schedule.name!r} of tenant {self._declared.tenant!r}"

    async def tick(self) -> None:
        """Make the run that is due, if there is one."""
        while not await self._try_tick():
            pass

    async def _taken_over(self, stored: ScheduleRow | None) -> tuple[ScheduleRow, float | None]:
        """The row with this code's terms in it, and the tick that the earlier terms have left to run."""
        row = as_declared(self._declared, stored)
        lost = await lost_until(self._store.sql, self._runtime.now())
        left = left_over(self._declared, stored, lost)
        if (stored or row).through < lost:
            tick = self._cron.latest(row.through, lost) or (None if left else left_over(self._declared, stored))
            if tick is not None:
                message = "the %s leaves out its tick of %s, which may have run before the store was restored"
                log.warning(message, self, _stamp(tick))
            row = row._replace(through=max(row.through, lost))
            if row.run_id is not None and not await self._store.run(row.tenant, row.run_id):
                row = row._replace(tick=None, run_id=None)  # the backup was taken between a claim and its run
        return row, left

    async def _replace(self, stored: ScheduleRow | None, row: ScheduleRow) -> bool:
        replaced = await self._table.replace(stored, row, self._declared.work)
        self._recorded |= replaced
        return replaced

    async def _try_tick(self) -> bool:
        """False if the row has changed, and must be read again.

        This code's terms go in the row once, so that old and new workers do not take turns to change them. While the
        earlier terms have a tick left to run, they are its only record, so they stay until a tick is claimed.
        """
        row = stored = await stored_row(self._table, self._declared)
        left = None
        if row is None or not self._recorded:
            row, left = await self._taken_over(stored)
            if left is None:
                await self._replace(stored, row)
                return False
        open_run = await self._open_run(row)
        tick = self._cron.latest(row.through, self._runtime.now()) or left
        if tick is None:
            self.next, self.held = self._cron.after(row.through), None
            return True
        if open_run is not None:
            if tick != self.held:
                message = "the %s holds its tick of %s until run %s ends"
                log.warning(message, self, _stamp(tick), open_run, extra={"run_id": open_run})
            self.held = tick
            return True
        self.held = None
        start = self._start(await self._free_id(tick))
        await start.check_tenant(self._dispatcher)
        claimed = row._replace(through=max(row.through, tick), tick=tick, run_id=start.row.id)
        if not await self._replace(stored, claimed):
            return False
        await self._enqueue(start)
        self.next = self._cron.after(claimed.through)
        return True

    async def _open_run(self, row: ScheduleRow) -> str | None:
        """The id of the last tick's run, unless that has ended. If it was claimed and never stored, it is now."""
        if row.run_id is None:
            return None
        run = await self._store.run(row.tenant, row.run_id)
        if run is None:
            await self._enqueue(self._start(row.run_id))
        elif run.status in ENDED:
            return None
        return row.run_id

    async def _free_id(self, tick: float) -> str:
        """Callers choose ids too, and one of their runs must not pass for a tick's."""
        id = f"{self._schedule.name}@{_stamp(tick)}"
        if await self._store.run(self._declared.tenant, id):
            return f"{id}-{uuid.uuid4().hex[:8]}"
        return id

    def _start(self, id: str) -> Start:
        each = self._schedule
        return self._runtime.prepare(
            each.flow, each.input, each.tenant, each.context, id, None, f"schedule {each.name}"
        )

    async def _enqueue(self, start: Start) -> None:
        """Due and with no owner, so that it goes to a worker that has room, on its flow's task queue."""
        events = start.make_events()
        last = events[-1]
        await self._store.create(replace(start.row, wake_at=start.row.created_at, seq=last.seq, head=last.hash), events)
        self._dispatcher.nudge.set()


def _stamp(tick: float) -> str:
    return datetime.fromtimestamp(tick, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
