"""All that the planner may say. It names no tool, and its success condition is one that code can test."""

from __future__ import annotations

from decimal import Decimal, InvalidOperation
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from corridor.errors import InvalidValue
from corridor.shapes.planner.asking import shorten
from corridor.shapes.planner.references import look_up, split_path
from corridor.tools.verifying import agrees
from corridor.values.packing import Json, as_text


class Need(BaseModel):
    """A kind of evidence, and what it is to be about."""

    model_config = ConfigDict(extra="forbid")

    kind: str
    about: dict[str, Any] = Field(default_factory=dict)


class Condition(BaseModel):
    """A test of evidence. `path` is its kind and then its fields, as in "sales.orders"."""

    model_config = ConfigDict(extra="forbid")

    path: str
    test: Literal["exists", "equals", "differs", "at_least", "at_most", "contains"] = "exists"
    value: Any = None

    @property
    def parts(self) -> tuple[str, ...]:
        return split_path(self.path.removeprefix("$")) or ("",)

    def unmet_by(self, evidence: Json) -> str | None:
        try:
            found = look_up(evidence, self.parts[1:], self.path)
        except InvalidValue as error:
            return error.reason
        if self._holds(found):
            return None
        wanted = "exists" if self.test == "exists" else f"{self.test} {as_text(self.value)}"
        return f"{self.path} is {shorten(found, 200)}, which fails the condition: {wanted}"

    def _holds(self, found: Json) -> bool:
        if self.test == "exists":
            return found is not None
        if self.test in ("equals", "differs"):
            return agrees(self.value, found) == (self.test == "equals")
        if self.test == "contains":
            if isinstance(found, list):
                return any(agrees(self.value, item) for item in found)
            return isinstance(found, str | dict) and isinstance(self.value, str) and self.value in found
        try:
            amount, limit = Decimal(len(found) if isinstance(found, list) else str(found)), Decimal(str(self.value))
            return amount >= limit if self.test == "at_least" else amount <= limit
        except InvalidOperation:
            return False


class Intent(BaseModel):
    """The next subgoal. With no `evidence` required, the work is over."""

    model_config = ConfigDict(extra="forbid")

    subgoal: str
    evidence: list[Need]
    actions: list[Literal["read", "write"]] = Field(default=["read"])
    success: list[Condition] = Field(default_factory=list)
    approval: bool = False
