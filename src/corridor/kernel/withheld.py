"""Text that a check may still deny. It goes into the journal, and into no end user's stream."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import replace

from corridor.events import (
    ASK_DONE,
    FLOW_DONE,
    FLOW_FAILED,
    FLOW_STARTED,
    MODEL_DONE,
    MODEL_FAILED,
    REQUEST_OPENED,
    RUN_GAVE_UP,
    SAGA_HOLDING,
    SAGA_UNDOING,
    SCOPE_DONE,
    SCOPE_FAILED,
    STEP_DONE,
    Event,
)
from corridor.values.packing import Json

# The fields of each type of event that can hold a draft, or quote one.
_DRAFTS: dict[str, tuple[str, ...]] = {
    MODEL_DONE: ("text", "native", "user"),
    MODEL_FAILED: ("user",),
    FLOW_STARTED: ("input",),
    FLOW_DONE: ("value",),
    FLOW_FAILED: ("error",),
    SCOPE_DONE: ("value",),
    SCOPE_FAILED: ("error",),
    STEP_DONE: ("value",),
    ASK_DONE: ("value",),
    REQUEST_OPENED: ("args",),
    SAGA_UNDOING: ("error",),
    SAGA_HOLDING: ("ending",),
}


class Withheld:
    """The scopes of one execution whose answers have yet to be accepted."""

    def __init__(self) -> None:
        self._scopes: list[str] = []
        self.ever = False

    @contextlib.contextmanager
    def under(self, scope: str) -> Iterator[None]:
        self._scopes.append(scope)
        self.ever = True
        try:
            yield
        finally:
            self._scopes.remove(scope)

    def covers(self, path: str) -> bool:
        return any(f"{path}/".startswith(f"{scope}/") for scope in self._scopes)

    def mark(self, type: str, path: str, data: dict[str, Json]) -> None:
        """The mark is journaled, so a stream that attaches later, in any process, knows too."""
        is_draft = type in _DRAFTS and "tool" not in data and self.covers(path.rpartition("/")[0])
        if is_draft or type in (RUN_GAVE_UP, SAGA_UNDOING, SAGA_HOLDING):
            data["withheld"] = True


def for_stream(event: Event) -> Event:
    """The event without what a check had yet to pass when it was recorded."""
    if not event.data.get("withheld"):
        return event
    data = {name: value for name, value in event.data.items() if name not in _DRAFTS.get(event.type, ())}
    if "report" in data:
        data["report"] = data["report"] | {"partial": None}
    return replace(event, data=data)
