"""What a trace says of the events that neither open nor close a span."""

from __future__ import annotations

from datetime import UTC, datetime

from corridor import events
from corridor.events import Event

NOT_SENT = "already done before, so nothing was sent"
_HOW = {
    "repeat": NOT_SENT,
    "recovered": "an interrupted attempt had landed",
    "reconciled": "reconcile found that it had happened",
    "resolved": "a person confirmed that it happened",
}
_FIXED: dict[str, str] = {
    events.WRITE_REFUSED: "an attempt was held back by its key, a cap or a pause, and nothing was sent",
    events.READ_THROTTLED: "waited for room in its tool's rate",
    events.WRITE_THROTTLED: "waited for room in its tool's rate",
    events.RECEIVE_REFUSED: "another run took an event first",
    events.RECEIVE_RETURNED: "its branch was dropped, so the event is kept for another",
    events.STORE_RESTORED: "the store was restored from a backup",
    events.CODE_DRIFTED: "the code now asks for this with other input, and was given the recorded result",
    events.MODEL_INTERRUPTED: "a call was interrupted, and its cost is estimated",
}


def remarks_on(event: Event) -> list[str]:
    if event.type in _FIXED:
        return [_FIXED[event.type]]
    if event.type in events.OUTCOMES:
        return _on_outcome(event)
    data = event.data  # a field may have been erased, or withheld from an end user
    match event.type:
        case events.QUEUE_WAITING if data.get("for"):
            return [f"waited for {data['for']}"]
        case events.WRITE_PAUSED:
            who = f" by {data['by']}" if "by" in data else ""
            return [_because(f"its tool was paused{who}", data.get("reason"))]
        case events.TURN_CLEARED if "happened" in data:
            happened = "happened" if data["happened"] else "did not happen"
            return [f"a person found that the write ahead, of the run {data['run']}, {happened}"]
        case events.WRITE_MISSED:
            return [_because("an attempt did not happen", data.get("reason"))]
        case events.WRITE_UNKNOWN:
            return [_because("an attempt's outcome was unknown", data.get("reason"))]
        case events.SCOPE_RETRIED:
            return [_because("retried after", data.get("error", {}).get("reason"))]
        case events.READ_POSTPONED | events.WRITE_POSTPONED:
            when = f"at {_moment(data['until'])}" if "until" in data else "later"
            return [_because(f"its tool asked to be called again {when}", data.get("reason"))]
        case events.RECEIVE_STARTED if data.get("until"):
            return [f"its time limit is {_moment(data['until'])}"]
        case events.RECEIVE_TOOK if "sent_at" in data:
            return [f"sent{_sender(event)} at {_moment(data['sent_at'])}"]
        case events.RECEIVE_SET_ASIDE:
            return [_because(f"set aside an event{_sender(event, 'from')}", data.get("reason"))]
        case events.SAGA_UNDOING:
            return [_because("its saga stopped short, and began to undo", data.get("error", {}).get("reason"))]
        case events.GROUP_CUT:
            return [_because("stopped early", ", ".join(data.get("keys", ())))]
    return []


def _sender(event: Event, word: str = "by") -> str:
    return f" {word} {event.data['by']}" if event.data.get("by") else ""


def _moment(at: float) -> str:
    return datetime.fromtimestamp(min(at, 2.5e11), UTC).strftime("%Y-%m-%d %H:%M:%SZ")


def _because(remark: str, reason: str | None) -> str:
    return f"{remark}: {reason}" if reason else remark


def _on_outcome(event: Event) -> list[str]:
    marks = [mark for mark in ("inherited", "changed", "erased") if event.data.get(mark)]
    if how := _HOW.get(event.data.get("how", "")):
        return [how, *marks]
    return marks
