"""The ticks of a scheduled flow: runs with one input, one after another, each at its time."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Sequence

from corridor.proof.simulate.stage import Stage
from corridor.values.cron import Cron


async def wait_for_tick(stage: Stage) -> None:
    schedule = stage.setup.started_by
    assert schedule is not None
    tick = Cron(schedule.cron, schedule.zone).after(stage.clock())
    if tick < math.inf:
        await asyncio.sleep(tick - stage.clock() + 0.001)
    stage.log(f"the schedule {schedule.name} ticks")


def note_writes_made_once(stage: Stage, run_ids: Sequence[str]) -> None:
    """A key with no date in it turns a nightly write into one that is made once. That may be meant, so it is a note."""
    schedule = stage.setup.started_by
    assert schedule is not None
    first = [delivery.tool for delivery in stage.deliveries if delivery.run_id == run_ids[0]]
    later = {delivery.tool for delivery in stage.deliveries if delivery.run_id != run_ids[0]}
    for name in first if len(run_ids) > 1 else ():
        rules = stage.tools[name].write
        if name not in later and rules and rules.key:
            stage.note(
                f"{name} was sent at the first tick of {schedule.name} and at no later one. If every tick should "
                f"send it, add the period to its key={list(rules.key)}"
            )
