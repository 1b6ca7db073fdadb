"""Writes that may be a fallback for one which did not go as its code believes. A person must hear of that one."""

from __future__ import annotations

from corridor.events import RECEIVE_FAILED, STORE_RESTORED, WRITE_APPROVED, WRITE_FAILED, name_in
from corridor.kernel.choices import is_within
from corridor.kernel.report import edits_under, writes_edited
from corridor.kernel.run import is_for_a_model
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
    """The code still has the old values. A model is told the new ones, and an undo takes what was sent."""
    history = write.effect.execution.history
    for edited in history.edited:
        failure = edited.outcome
        if failure is None or failure.type != WRITE_FAILED or not _is_unheard_of(write, failure.seq):
            continue
        given = unpack(write.args).values()
        is_heeded = all(new in given for *_, new in edits_under(history, [edited.path]))
        if not (is_heeded or write.undoes or is_for_a_model(write.run)):
            return ", and ".join(writes_edited(history, [edited.path]))
    return ""


def _is_unheard_of(write: Proposed, seq: int) -> bool:
    """Whether that event came before this write, and no person has approved another since, and so learnt of it."""
    history, record = write.effect.execution.history, write.record
    proposals = (event for events in history.proposals.values() for event in events)
    return seq < record.first.seq and not any(
        event.type == WRITE_APPROVED and seq < event.seq and event.path != record.path for event in proposals
    )
