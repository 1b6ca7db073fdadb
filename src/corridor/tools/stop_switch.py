"""Holding a write while its tool is paused. The store refuses its intent, so no worker has to be told."""

from __future__ import annotations

from collections.abc import Awaitable, Callable

from corridor import events
from corridor.store import pauses
from corridor.tools.proposed import Proposed
from corridor.tools.waiting import LOOK_AGAIN, park


async def wait_while_paused(write: Proposed, step_aside: Callable[[], Awaitable[None]]) -> bool:
    """Returns whether it had to."""
    effect, execution = write.effect, write.effect.execution
    waited = False
    while effect.marks(events.WRITE_REFUSED):
        pause = await pauses.hold(execution.store.sql, execution.row, effect.path, write.names)
        if pause is None:
            break
        if not any(mark.data["since"] == pause.at for mark in effect.marks(events.WRITE_PAUSED)):
            effect.note(events.WRITE_PAUSED, {"by": pause.by, "reason": pause.reason, "since": pause.at})
        await step_aside()
        now, waited = execution.clock(), True
        await park(effect, now + max(LOOK_AGAIN, now - pause.at), f"{write.tool.name} to be unpaused", soon=False)
    return waited
