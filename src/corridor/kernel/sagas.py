"""What the journal says of sagas: which have stopped short, and what is left to undo. `tools/undo.py` does that.

It is all read from the journal, so a saga is undone without running its code: after a cancel, or a deploy.
"""

from __future__ import annotations

from collections.abc import Iterator

from corridor.events import SAGA_ENDED, SAGA_UNDOING, WRITE_DONE, Event, name_in
from corridor.kernel.choices import is_within
from corridor.kernel.execution import Execution
from corridor.kernel.history import UNDO, Record


def to_undo(execution: Execution, path: str) -> list[Record]:
    """The sagas at or under `path` that have not ended, and that have something to undo."""
    within = (saga for saga in execution.history.sagas if is_within(saga.path, path))
    return [
        saga
        for saga in within
        if not saga.marked(SAGA_ENDED)
        and (saga.marked(SAGA_UNDOING) or any(_has_undo(execution, write) for write in writes_of(saga)))
    ]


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


def _has_undo(execution: Execution, write: Record) -> bool:
    """It had one when it was made, or its tool has one now."""
    tools = (tool for tool in execution.services.tools if tool.name == name_in(write.path))
    has_one = "undo" in write.first.data or any(tool.write and tool.write.undo for tool in tools)
    return has_one and (was_made(write) or execution.history.may_have_landed(write)) and not undo_of(write)
