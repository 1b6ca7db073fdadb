"""Writes that may be a fallback for one which did not go as its code believes. A person must hear of that one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from corridor.events import RECEIVE_FAILED, STORE_RESTORED, WRITE_APPROVED, WRITE_FAILED, name_in
from corridor.kernel.choices import is_within
from corridor.kernel.report import edits_under, writes_edited
from corridor.tools.proposed import Proposed
from corridor.values.packing import unpack


def why_it_may_be_one(write: Proposed) -> str | None:
    if write.rules.notice:
        return None
    if landed := _landed_in_what_was_stopped(write):
        return f"this may be a fallback for code that was stopped for being slow, but whose {landed} did happen"
    if edits := _edits_that_failed(write):
        return f"this may be a fallback for a write that failed, after an approver had changed {edits}"
    if awaited := _may_have_come_unseen(write):
        return f"this may be a fallback for lack of {awaited}, which may have come in the time that a restore has lost"
    return None


def _may_have_come_unseen(write: Proposed) -> str:
    history = write.effect.execution.history
    for restored in history.root.marked(STORE_RESTORED)[:1]:
        for lapse in history.lapsed:
            if lapse.seq > restored.seq and _is_unheard_of(write, lapse.seq):
                return f"the event {lapse.name!r}" if lapse.type == RECEIVE_FAILED else "a person's answer"
    return ""


def _landed_in_what_was_stopped(write: Proposed) -> str:
    record = write.record
    for stop in write.effect.execution.history.stopped_after_landing:
        if not is_within(record.path, stop.path) and _is_unheard_of(write, stop.seq):
            return ", ".join(map(name_in, stop.data["landed"]))
    return ""


def _edits_that_failed(write: Proposed) -> str:
    """The code still has the old values. An undo takes what was sent."""
    history = write.effect.execution.history
    for edited in () if write.undoes else history.edited:
        failure = edited.outcome
        if failure is None or failure.type != WRITE_FAILED or _model_was_told(write, edited.path):
            continue
        edits, given = list(edits_under(history, [edited.path])), unpack(write.args).values()
        kept = [old for _, _, old, _ in edits if old in given]
        is_heeded = not kept and all(new in given for *_, new in edits)
        if not is_heeded and _is_unheard_of(write, failure.seq, having=kept):
            return ", and ".join(writes_edited(history, [edited.path]))
    return ""


def _model_was_told(write: Proposed, path: str) -> bool:
    """Whether a model chose this write, or the flow that makes it, after its call that led to `path` had ended."""
    choices = [choice for choice in write.effect.scope.fiber.choices if choice.by == "model"]
    return bool(choices) and not choices[-1].covers(path)


def _is_unheard_of(write: Proposed, seq: int, having: Sequence[Any] = ()) -> bool:
    """Whether that event came before this write, and no person has approved another since, and so learnt of it.

    Only the approval of a write `having` all these values counts.
    """
    history, record = write.effect.execution.history, write.record
    approvals = (event for events in history.proposals.values() for event in events if event.type == WRITE_APPROVED)
    approved = (unpack(event.data["args"]) for event in approvals if seq < event.seq and event.path != record.path)
    return seq < record.first.seq and not any(all(value in args.values() for value in having) for args in approved)
