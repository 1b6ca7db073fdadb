"""Replaying turns from before a deploy took one of the agent's reads away. The model keeps what it was told."""

from __future__ import annotations

import functools
from typing import Any

from corridor.errors import ToolError
from corridor.events import MODEL_DONE, READ_DONE
from corridor.kernel.scope import Scope
from corridor.tools.declare import Tool, tool

UNKNOWN_TOOL = "unknown_tool"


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
