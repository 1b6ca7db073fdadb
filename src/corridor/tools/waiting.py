"""Waiting for something that needs no person: loaded while it should come soon, and unloaded after that."""

from __future__ import annotations

import asyncio

from corridor.events import QUEUE_WAITING
from corridor.kernel.execution import CALLERS_PATIENCE
from corridor.kernel.scope import Effect

LOOK_AGAIN = 60.0  # at the least, for an unloaded run. It is woken in time; this is in case it is not
FIRST_LOOKS = 3.0  # seconds for which a long wait stays loaded, as news most often comes early


class Waits:
    """One write's waits for a time to pass. It looks again after each."""

    def __init__(self, effect: Effect) -> None:
        self._effect = effect
        self._until: float | None = None
        self._loaded_until = 0.0
        self._seconds = 0.0

    async def before(self, until: float, what: str) -> None:
        effect, execution = self._effect, self._effect.execution
        now, left = asyncio.get_running_loop().time(), until - execution.clock()
        soon = left < CALLERS_PATIENCE
        if self._until is None or abs(until - self._until) > 0.5:
            self._until, self._seconds = until, 0.005
            self._loaded_until = now + min(execution.patience, left + 0.5 if soon else FIRST_LOOKS)
        if now < self._loaded_until:
            await execution.linger(effect.scope.fiber, effect.path, self._seconds)
            self._seconds = min(self._seconds * 2, 0.25)
        else:
            await park(effect, execution.clock() + min(left, max(left / 4, 5.0)), what, soon=soon)


async def park(effect: Effect, until: float, what: str, *, soon: bool) -> None:
    """Wait, unloaded if nothing else in the run works. The run's report says `what` it waits for."""
    said = effect.marks(QUEUE_WAITING)
    if not said or said[-1].data["for"] != what:
        effect.note(QUEUE_WAITING, {"for": what})
    await effect.execution.wait(effect.scope.fiber, effect.path, until, soon=soon)


def stop_waiting(effect: Effect) -> None:
    said = effect.marks(QUEUE_WAITING)
    if said and said[-1].data["for"]:
        effect.note(QUEUE_WAITING, {"for": None})
