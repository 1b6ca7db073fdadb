"""A flow that stands in front of another, as a saga and a team do."""

from __future__ import annotations

from collections.abc import Coroutine
from typing import Any

from corridor.flows.flow import Flow, In, Out
from corridor.kernel.budget import Budget
from corridor.kernel.run import Run
from corridor.values.packing import Json


class Front(Flow[In, Out]):
    """It takes the input that its `entry` takes, and lets a model set no more of that than the entry does."""

    def __init__(self, name: str, entry: Flow[In, Any], output: Any, description: str, budget: Budget | None) -> None:
        super().__init__(name, input=entry.input.annotation, output=output, description=description, budget=budget)
        self.tool_input = getattr(entry, "tool_input", entry.input.annotation)
        self.tool_fields = getattr(entry, "tool_fields", None)
        self.takes_input = getattr(entry, "takes_input", True)
        self._entry = entry

    def invoke(self, run: Run, input: In = None, /) -> Coroutine[Any, Any, Out]:  # type: ignore[assignment]
        return super().invoke(run, input)

    def encode_input(self, input: Any) -> tuple[Json, In]:
        return self._entry.encode_input(input)
