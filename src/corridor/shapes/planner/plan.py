"""A plan as data, and what came of its steps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from corridor.errors import Denied, GaveUp, ToolError
from corridor.shapes.planner.references import references_in
from corridor.values.packing import as_text


class Step(BaseModel):
    """One call. `expect` maps fields of its result to the values that later steps count on."""

    model_config = ConfigDict(extra="forbid")

    id: str
    tool: str
    args: dict[str, Any] = Field(default_factory=dict)
    after: list[str] = Field(default_factory=list)
    expect: dict[str, Any] = Field(default_factory=dict)

    @property
    def needs(self) -> list[str]:
        """The steps that it waits for: those in `after`, and those whose results it uses."""
        return list(dict.fromkeys([*self.after, *(reference.source for reference in references_in(self.args))]))

    def __str__(self) -> str:
        return _describe(self.id, self.tool, self.args)


class Plan(BaseModel):
    """With `final` false, the planner sees the results and plans further."""

    model_config = ConfigDict(extra="forbid")

    steps: list[Step]
    final: bool = True


@dataclass(frozen=True, slots=True)
class Observation:
    """A call that was made, with its references filled in: its `result`, or else its `error`."""

    id: str
    tool: str
    args: dict[str, Any]
    result: Any = None
    error: ToolError | Denied | GaveUp | None = None
    not_sent: Sequence[str] = ()  # its writes that had been made before
    edited: Sequence[str] = ()  # the arguments of its writes that an approver changed

    def __str__(self) -> str:
        return _describe(self.id, self.tool, self.args)


def _describe(id: str, tool: str, args: dict[str, Any]) -> str:
    inside = ", ".join(f"{name}={as_text(value)}" for name, value in args.items())
    return f"{id}: {tool}({inside if len(inside) <= 300 else inside[:300] + '…'})"
