"""A graph as a node of another: what it is given, and how its result becomes an update."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from corridor.flows.saga import Saga
from corridor.shapes.graph.state import StateType, Update


@runtime_checkable
class Nestable(Protocol):
    """What a node needs to know of a graph."""

    state: StateType[Any]
    input_fields: Any  # as `input=` and `output=` gave them: None for the whole state
    output_field: Any

    def first_state(self, input: Any) -> Any: ...


def graph_in(part: object) -> Nestable | None:
    """A saga takes and returns just what its flow does."""
    while isinstance(part, Saga):
        part = part.flow
    return part if isinstance(part, Nestable) else None


@dataclass(frozen=True, slots=True)
class Subgraph:
    """`outer` is the state of the graph that it is a node of."""

    graph: Nestable
    outer: StateType[Any]

    @property
    def shared(self) -> list[str]:
        return [name for name in self.graph.state.fields if name in self.outer.fields]

    @property
    def gives_update(self) -> bool:
        return self.graph.output_field is None and bool(self.shared)

    def input_from(self, state: Any) -> Any:
        """One with a state class of its own starts from the fields that the two have in common."""
        if self.graph.input_fields is not None or isinstance(state, self.graph.state.kind):
            return state
        values = {name: getattr(state, name) for name in self.shared}
        converted = [name for name, value in values.items() if self.outer.converts(state, name, value)]
        return self.graph.state.holding(values, converted)

    def update_from(self, result: Any, input: Any, state: Any, into: str | None) -> Update | None:
        """The update to `state` that its result stands for; None if the result is a value like any other flow's.

        A field that it was handed comes back with all that it held, and a reducer must get only what was added.
        """
        field = self.graph.output_field
        if into is None and self.gives_update:
            pairs = {name: (name, getattr(result, name)) for name in self.shared}
        elif into is not None and isinstance(field, str):
            pairs = {into: (field, result)}
        else:
            return None
        start = self.graph.first_state(input)
        update: Update = {}
        for name, (own, value) in pairs.items():
            before, current = getattr(start, own), getattr(state, name)
            if name in self.outer.reducers:
                update |= self._for_reducer(name, before, current, value)
            elif into is not None or value != before:
                is_converted = self.graph.state.converts(start, own, value)
                update[self.outer.replacing(name) if is_converted else name] = value
        return update

    def _for_reducer(self, name: str, before: Any, current: Any, value: Any) -> Update:
        if before != current:  # it did not start from our value, so all of its own is new to us
            return {name: value}
        return {} if value == before else self.outer.addition(name, before, value)
