"""Money in the values that the journal records no units for: inputs, outputs and results. It needs the app's types."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from corridor.errors import UsageError
from corridor.runtime.registry import Registry
from corridor.values.money import Amounts, Unit, with_money
from corridor.values.packing import as_json
from corridor.views.trace import Span

NO_AMOUNTS = Amounts({})


def amounts_in(kind: Any) -> Amounts:
    try:
        return Amounts.within(kind)
    except UsageError:  # a misplaced `Money` must not keep anyone from reading a run
        return NO_AMOUNTS


def shown(value: Any, amounts: Amounts) -> Any:
    """`value` as JSON, with each amount as people read it."""
    data = as_json(value)
    return with_money({"value": data}, amounts.units({"value": data}))["value"]


def amounts_at(value: Any, units: Mapping[str, Unit]) -> dict[str, str]:
    """Each amount in `value` as people read it, by its dotted path."""
    numbers = numbers_in(as_json(value))
    return {path: units[path].show(number) for path, number in numbers if path in units}


def numbers_in(data: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, int]]:
    """Each integer, with its dotted path."""
    if type(data) is int:
        yield ".".join(path), data
    elif isinstance(data, dict | list):
        for key, item in data.items() if isinstance(data, dict) else enumerate(data):
            yield from numbers_in(item, (*path, str(key)))


def units_of_fields(amounts: Amounts, values: dict[str, Any]) -> dict[str, Unit]:
    """By their paths within the value, which has fields."""
    return {path.removeprefix("value."): unit for path, unit in amounts.units({"value": values}).items()}


class AppAmounts:
    """Where the amounts are in what an app's flows and tools take and give. Each is within a field `value`."""

    def __init__(self, registry: Registry) -> None:
        self._inputs: dict[tuple[str, str], Amounts] = {}
        self._outputs: dict[tuple[str, str], Amounts] = {}
        for flow in registry.flows.values():
            self._inputs["flow", flow.name] = amounts_in(flow.input.annotation)
            self._outputs["flow", flow.name] = amounts_in(flow.output.annotation)
        for tool in registry.tools.values():
            key = "write" if tool.write else "read", tool.name
            places = tool.parameters.amounts.places
            self._inputs[key] = Amounts({("value", *place): money for place, money in places.items()})
            self._outputs[key] = amounts_in(tool.result.annotation)
        for name, call in registry.calls.items():  # its input is its tool's arguments
            self._inputs["flow", call.name] = self.of_input("write" if call.tool.write else "read", name)

    def of_input(self, kind: str, name: str) -> Amounts:
        """`kind` is that of a span: flow, read or write."""
        return self._inputs.get((kind, name), NO_AMOUNTS)

    def of_output(self, kind: str, name: str) -> Amounts:
        return self._outputs.get((kind, name), NO_AMOUNTS)

    def of_write(self, tool: str, args: dict[str, Any]) -> dict[str, Unit]:
        return units_of_fields(self.of_input("write", tool), args)

    def show_in(self, root: Span) -> None:
        """Put the amounts of a trace as people read them. Units that the journal has win over today's types."""
        for span in root.walk():
            key = "flow" if span.kind == "run" else span.kind, span.name
            if span.money:
                span.input = span.shown_input
            elif (taken := self.of_input(*key)).places:
                span.input = shown(span.input, taken)
            given = self.of_output(*key)
            if span.kind == "ask" and span.requests:
                given = Amounts.in_schema(span.requests[-1].schema)
            if given.places:
                span.output = shown(span.output, given)
