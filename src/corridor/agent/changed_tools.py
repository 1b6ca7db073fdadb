"""Replaying turns from before a deploy gave the agent a tool, or took a read away. The model keeps what it was told."""

from __future__ import annotations

import functools
from typing import Any

from corridor.errors import ToolError
from corridor.events import MODEL_DONE, NOTE_DONE, READ_DONE
from corridor.kernel.scope import Scope
from corridor.tools.declare import Tool, tool

DECLINED = "declined"  # the note for a call that was not made
UNKNOWN_TOOL = "unknown_tool"


def told_unknown(scope: Scope, name: str) -> str | None:
    """What the model was told in the turn that is being replayed, if the agent had no such tool then."""
    note = scope.next_outcome(DECLINED, NOTE_DONE)
    said = note.data["value"] if note else {}
    if note is None or (said.get("tool"), said.get("code")) != (name, UNKNOWN_TOOL):
        return None
    following = scope.next_outcome("model", MODEL_DONE)
    return str(said["reason"]) if following is None or note.seq < following.seq else None


def was_read(scope: Scope, name: str) -> bool:
    """Whether the turn that is being replayed made its call to a read which the agent no longer has."""
    calls = scope.execution.history.calls.get(name)
    if not calls or calls[-1].type != READ_DONE:
        return False
    return scope.next_outcome("model", MODEL_DONE) is not None or calls[-1].seq > scope.latest("model")


@functools.lru_cache(maxsize=256)
def removed_read(name: str) -> Tool[Any, Any]:
    """It only gives back recorded results."""

    async def gone() -> Any:
        raise ToolError(f"there is no tool named {name!r}", code=UNKNOWN_TOOL)

    return tool.read(name=name)(gone)
