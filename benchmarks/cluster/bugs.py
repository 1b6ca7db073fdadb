"""Bugs to plant in the workers' copy of Corridor. Each makes the count that it is named for rise."""

from __future__ import annotations

from dataclasses import replace
from typing import Any
from unittest.mock import AsyncMock, patch

from corridor.kernel import waits
from corridor.runtime import voting
from corridor.store import outside_events
from corridor.tools import evidence, room, undo


def send_again_without_looking() -> None:
    patch.object(evidence, "reconcile", AsyncMock(return_value=None)).start()
    facts_of = evidence.facts_of
    patch.object(evidence, "facts_of", lambda *given: replace(facts_of(*given), deadline=0.0, over=True)).start()


def take_unknown_for_done() -> None:
    patch.object(evidence, "reconcile", AsyncMock(return_value=evidence.Found("posted"))).start()


def drop_outside_events() -> None:
    patch.object(outside_events, "send", AsyncMock(return_value=True)).start()


def reserve_nothing() -> None:
    patch.object(room.Room, "reservations", lambda *_: []).start()


def take_one_vote_for_two() -> None:
    for module in (voting, waits):  # the run counts the votes again
        patch.object(module, "are_met", lambda *_: True).start()


def forget_the_oldest_undo() -> None:
    undo_one = undo._undo

    async def all_but_the_oldest(execution: Any, fiber: Any, write: Any) -> None:
        if "/reserve#" not in write.path:
            await undo_one(execution, fiber, write)

    patch.object(undo, "_undo", all_but_the_oldest).start()


BUGS = {
    "duplicated": send_again_without_looking,
    "lost": take_unknown_for_done,
    "stuck": drop_outside_events,
    "over_cap": reserve_nothing,
    "unapproved": take_one_vote_for_two,
    "half_undone": forget_the_oldest_undo,
}
