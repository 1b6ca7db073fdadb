"""Who chose to make an effect. Code that repeats a write means to; a model or a cycle in a graph may not."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal


@dataclass(slots=True)
class Choice:
    """One tool call by a model, or one visit to a node. `paths` are the effects that it has started in its scope."""

    by: Literal["model", "graph"]
    scope: str
    area: str  # the writes below this path are those that it could repeat
    paths: list[str] = field(default_factory=list)

    def covers(self, path: str) -> bool:
        return any(is_within(path, own) for own in self.paths)


def is_within(path: str, above: str) -> bool:
    return path == above or path.startswith(f"{above}/")
