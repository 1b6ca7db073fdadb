"""What a trace says of the events that neither open nor close a span."""

from __future__ import annotations

from corridor import events
from corridor.events import Event

_HOW = {
    "repeat": "already done before, so nothing was sent",
    "recovered": "an interrupted attempt had landed",
    "reconciled": "reconcile found that it had happened",
    "resolved": "a person confirmed that it happened",
}
_FIXED: dict[str, str] = {
    events.WRITE_REFUSED: "another call moved its key first, so this attempt was not made",
    events.STORE_RESTORED: "the store was restored from a backup",
    events.CODE_DRIFTED: "the code now asks for this with other input, and was given the recorded result",
    events.MODEL_INTERRUPTED: "a call was interrupted, and its cost is estimated",
}


def remarks_on(event: Event) -> list[str]:
    if event.type in _FIXED:
        return [_FIXED[event.type]]
    if event.type in events.OUTCOMES:
        return _on_outcome(event)
    if (waiting := events.QUEUE_WAITING.of(event)) and waiting["for"]:
        return [f"waited for {waiting['for']}"]
    if cleared := events.TURN_CLEARED.of(event):
        happened = "happened" if cleared["happened"] else "did not happen"
        return [f"a person found that the write ahead, of the run {cleared['run']}, {happened}"]
    if missed := events.WRITE_MISSED.of(event):
        return [f"an attempt did not happen: {missed['reason']}"]
    if unknown := events.WRITE_UNKNOWN.of(event):
        return [f"an attempt's outcome was unknown: {unknown['reason']}"]
    if retried := events.SCOPE_RETRIED.of(event):
        return [f"retried after: {retried['error']['reason']}"]
    if cut := events.GROUP_CUT.of(event):
        return [f"stopped early: {', '.join(cut['keys'])}"]
    return []


def _on_outcome(event: Event) -> list[str]:
    marks = [mark for mark in ("inherited", "changed", "erased") if event.data.get(mark)]
    if how := _HOW.get(event.data.get("how", "")):
        return [how, *marks]
    return marks
