"""Replaying turns from before a deploy gave the agent a tool, or took a read away. The model keeps what it was told."""

from __future__ import annotations

import functools
from typing import Any

from corridor.errors import ToolError
from corridor.events import MODEL_DONE, READ_DONE
from corridor.kernel.scope import Scope
from corridor.models.journaled import tools_offered
from corridor.models.messages import ToolCall
from corridor.tools.declare import Tool, tool

UNKNOWN_TOOL = "unknown_tool"


def offered_then(scope: Scope, call: ToolCall) -> list[str] | None:
    """The tools that the model had when it made this call, if the journal has that. Any other stays unknown to it."""
    asked = scope.latest("model") if scope.has_past else None
    said = asked and asked.outcome
    if not said or all(made["name"] != call.name for made in said.data.get("calls", ())):
        return None
    return tools_offered(scope.execution.history, said)


def was_read(scope: Scope, name: str) -> bool:
    """Whether the turn that is being replayed made its call to a read which the agent no longer has."""
    calls = scope.execution.history.calls.get(name)
    if not calls or calls[-1].type != READ_DONE:
        return False
    asked = scope.latest("model")
    return scope.next_outcome("model", MODEL_DONE) is not None or bool(asked and calls[-1].seq > asked.first.seq)


@functools.lru_cache(maxsize=256)
def removed_read(name: str) -> Tool[Any, Any]:
    """It only gives back recorded results."""

    async def gone() -> Any:
        raise ToolError(f"there is no tool named {name!r}", code=UNKNOWN_TOOL)

    return tool.read(name=name)(gone)
