"""What the journal says of sagas: which have stopped short, and what is left to undo. `tools/undo.py` does that.

It is all read from the journal, so a saga is undone without running its code: after a cancel, or a deploy.
"""

from __future__ import annotations

from collections.abc import Iterator

from corridor.events import SAGA_ENDED, SAGA_UNDOING, WRITE_DONE, Event
from corridor.kernel.choices import is_within
from corridor.kernel.history import UNDO, History, Record


def to_undo(history: History, path: str) -> list[Record]:
    """The sagas at or under `path` that have not ended, and that have something to undo."""
    unfinished = (saga for saga in history.sagas if is_within(saga.path, path) and not saga.marked(SAGA_ENDED))
    return [saga for saga in unfinished if saga.marked(SAGA_UNDOING) or any(map(_has_undo, writes_of(saga)))]


def writes_of(saga: Record) -> Iterator[Record]:
    """Its own, and not its undos."""
    return (record for record in saga.walk() if record.kind == "write" and UNDO not in record.path[len(saga.path) :])


def was_made(write: Record) -> bool:
    """By this run. A repeat is another's write, and so is what a fork inherits."""
    done = write.outcome and WRITE_DONE.of(write.outcome)
    return bool(done and done["how"] != "repeat" and not done.get("inherited"))


def undo_of(write: Record) -> Event | None:
    """How the undoing of a write ended, if it has."""
    return write.children[0].outcome if write.children else None


def is_undone(write: Record) -> bool:
    ended = undo_of(write)
    return bool(ended and ended.data["undone"])


def _has_undo(write: Record) -> bool:
    return "undo" in write.first.data and (was_made(write) or bool(write.open_attempt())) and not undo_of(write)
