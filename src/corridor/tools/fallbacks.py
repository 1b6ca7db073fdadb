"""Writes that may be a fallback for one which did not go as its code believes. A person must hear of that one."""

from __future__ import annotations

from collections.abc import Set
from typing import Any

from corridor.events import STORE_RESTORED, WRITE_APPROVED, WRITE_FAILED, name_in
from corridor.kernel.choices import is_within
from corridor.kernel.history import Record
from corridor.kernel.report import edits_under, writes_edited
from corridor.tools.proposed import Proposed
from corridor.tools.sources import values_in
from corridor.values.packing import pack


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
    restored = history.root.marked(STORE_RESTORED)
    for wait in history.waits if restored and not history.cancellation else ():
        since = _given_up_at(wait, write.record)
        if since and since > restored[0].seq and _is_unheard_of(write, since):
            return f"the event {name_in(wait.path)!r}" if wait.kind == "receive" else "a person's answer"
    return ""


def _given_up_at(wait: Record, write: Record) -> int | None:
    """The number of the event by which the write's code had stopped waiting: it timed out, or lost a race."""
    if wait.outcome:
        error = wait.outcome.data.get("error")
        return wait.outcome.seq if error and error.get("code") != "rejected" else None
    around, ended = wait, None
    while around.parent and not is_within(write.path, around.parent.path):
        around = around.parent
        ended = ended or around.outcome
    if around.kind == "branch":  # it goes on beside the write's own
        return None
    return ended.seq if ended else write.first.seq - 1


def _landed_in_what_was_stopped(write: Proposed) -> str:
    record = write.record
    for stop in write.effect.execution.history.stopped_after_landing:
        if not is_within(record.path, stop.path) and _is_unheard_of(write, stop.seq):
            return ", ".join(map(name_in, stop.data["landed"]))
    return ""


def _edits_that_failed(write: Proposed) -> str:
    """The code still has the old values, and so may a model. An undo takes what was sent."""
    history = write.effect.execution.history
    for edited in () if write.undoes else history.edited:
        failure = edited.outcome
        if failure is None or failure.type != WRITE_FAILED:
            continue
        edits = [(_values(old), _values(new)) for *_, old, new in edits_under(history, [edited.path])]
        given = set(values_in(write.args))
        kept = {value for old, new in edits for value in (old - new) & given}
        is_heeded = not kept and (_is_a_new_choice(write, edited.path) or all(new <= given for _, new in edits))
        if not is_heeded and _is_unheard_of(write, failure.seq, having=kept):
            return ", and ".join(writes_edited(history, [edited.path]))
    return ""


def _values(argument: Any) -> set[str]:
    return set(values_in(pack(argument, "an argument")))


def _is_a_new_choice(write: Proposed, path: str) -> bool:
    """Whether a model chose this write, or the flow that makes it, after its call that led to `path` had ended."""
    choices = [choice for choice in write.effect.scope.fiber.choices if choice.by == "model"]
    return bool(choices) and not choices[-1].covers(path)


def _is_unheard_of(write: Proposed, seq: int, having: Set[str] = frozenset()) -> bool:
    """Whether that event came before this write, and no person has approved another since, and so learnt of it.

    Only the approval of a write `having` all these values counts.
    """
    history, record = write.effect.execution.history, write.record
    approvals = (event for events in history.proposals.values() for event in events if event.type == WRITE_APPROVED)
    approved = (event.data["args"] for event in approvals if seq < event.seq and event.path != record.path)
    return seq < record.first.seq and not any(having <= set(values_in(args)) for args in approved)
