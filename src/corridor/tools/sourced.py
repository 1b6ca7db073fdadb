"""`sourced`: a gate on where an argument's value came from. `sources.py` knows; this file judges and explains."""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from corridor.errors import UsageError
from corridor.kernel.report import describe_call
from corridor.kernel.run import Run, scope_of
from corridor.tools.binding import require_names
from corridor.tools.call import Call
from corridor.tools.decisions import Decision, allow, ask, deny
from corridor.tools.declared import Declared
from corridor.tools.earlier import Past
from corridor.tools.echoes import find_loosely
from corridor.tools.gates import BuiltIn
from corridor.tools.sources import Sources, is_written_in, values_in
from corridor.values.packing import Json

_CALLS_SEARCHED = 100  # for the passage that an approver is shown
_VALUES_SHOWN = 3
_AROUND = 80


@dataclass(frozen=True)
class Sourced(BuiltIn):
    """The gate that `sourced` makes."""

    arguments: tuple[str, ...]
    input: bool
    otherwise: Literal["ask", "deny"]

    @property
    def __name__(self) -> str:
        return f"sourced({', '.join(self.arguments)})"

    def fit(self, tool: str, arguments: Sequence[str]) -> None:
        require_names(self.arguments, arguments, f"the gate {self.__name__} of {tool!r}")

    async def __call__(self, call: Call, /, **arguments: Any) -> Decision:
        raise UsageError(f"{self.__name__} goes straight into a tool's gates=, and is not called")

    def judge(self, tool: Declared[Any], run: Run, args: Mapping[str, Json]) -> Decision:
        sources = Sources.of(run)
        values = ((name, value) for name in self.arguments for value in _values_of(tool, args.get(name)))
        lacking = [(name, value) for name, value in dict.fromkeys(values) if not self._has_source(value, sources)]
        if not lacking:
            return allow()
        names = " and ".join(dict.fromkeys(name for name, _ in lacking))
        if self.otherwise == "deny":  # the model reads this, so it is not shown the outsider's words again
            return deny(f"{names} must come from a trusted source, and {lacking[0][1][:200]!r} does not")
        said = [
            f"{name} {value[:200]!r} has no trusted source: {_where(value, run, sources)}"
            for name, value in lacking[:_VALUES_SHOWN]
        ]
        if len(lacking) > _VALUES_SHOWN:
            said.append(f"nor have {len(lacking) - _VALUES_SHOWN} more values of {names}")
        return ask("; ".join(said), topic=f"the source of {names}")

    def _has_source(self, value: str, sources: Sources) -> bool:
        if sources.trusts(value):
            return True
        return self.input and any(is_written_in(value, text) for text in values_in(sources.inputs))


def sourced(*arguments: str, input: bool = False, otherwise: Literal["ask", "deny"] = "ask") -> Sourced:
    """The gate on a destination: each value must equal one from the context, a trusted result or a person's answer.

    With `input=True`, one that is written whole in the run's input will do too.
    """
    if not arguments or not all(isinstance(name, str) for name in arguments):
        raise UsageError(f'sourced takes the names of arguments, as in sourced("account"); got {arguments!r}')
    if not isinstance(input, bool):
        raise UsageError(f"input= of sourced must be True or False; got {input!r}")
    if otherwise not in ("ask", "deny"):
        raise UsageError(f"otherwise= of sourced must be 'ask' or 'deny'; got {otherwise!r}")
    return Sourced(arguments, input, otherwise)


def input_to_carry(run: Run) -> list[Json]:
    """The run's input, for the later turns of its conversation, if a gate could want it."""
    execution = scope_of(run).execution
    rules = (tool.write or tool.read for tool in (*execution.services.tools, *execution.tools_called.values()))
    gates = (gate.function for each in rules if each for gate in (*each.gates, *each.shadows))
    if not any(isinstance(gate, Sourced) and gate.input for gate in gates):
        return []
    return [{"run": run.id, "path": "", "input": execution.history.root.first.data["input"]}]


def _values_of(tool: Declared[Any], argument: Json) -> Iterator[str]:
    """The keys of a mapping are values too, as in `{account: cents}`, unless its type names them."""
    fields = set(_field_names(tool.parameters.schema)) if isinstance(argument, dict | list) else ()
    return values_in(argument, fields)


def _field_names(schema: Json) -> Iterator[str]:
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
    for inner in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from _field_names(inner)


def _where(value: str, run: Run, sources: Sources) -> str:
    """The first of the latest calls that brought it into the run."""
    history = scope_of(run).execution.history
    latest = heapq.merge(*map(reversed, history.calls.values()), key=lambda event: -event.seq)
    own = ((event.name, event.data) for event in latest)
    carried = ((data["tool"], data) for data in reversed(Past.of(run).carried.items) if "tool" in data)
    for name, call in reversed(list(itertools.islice(itertools.chain(own, carried), _CALLS_SEARCHED))):
        for field, passage in _passages(value, call["value"], ""):
            if not any(_passages(value, list(call["args"].values()), "")):
                return f"it appears in {field or 'the result'} of {describe_call(name, call)}: {passage!r}"
    for _, passage in _passages(value, sources.inputs, ""):
        return f"it appears in the run's input: {passage!r}"
    return "it does not appear in what the run has lately read"


def _passages(value: str, data: Json, field: str) -> Iterator[tuple[str, str]]:
    if isinstance(data, dict | list):
        for key, item in data.items() if isinstance(data, dict) else enumerate(data):
            if isinstance(key, str):
                yield from _passages(value, key, field)
            yield from _passages(value, item, f"{field}.{key}" if field else str(key))
    elif data is not None and (found := find_loosely(value, text := str(data))):
        start, end = max(found[0] - _AROUND, 0), min(found[1], found[0] + 200) + _AROUND
        yield field, f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"
