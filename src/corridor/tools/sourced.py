"""`sourced`: a gate on where an argument's value came from. `sources.py` knows, and `passages.py` explains."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from corridor.errors import UsageError
from corridor.kernel.run import Run, scope_of
from corridor.tools.binding import require_names
from corridor.tools.call import Call
from corridor.tools.decisions import Decision, allow, ask, deny
from corridor.tools.declared import Declared
from corridor.tools.gates import BuiltIn
from corridor.tools.passages import where_from
from corridor.tools.schema_leaves import leaves_of
from corridor.tools.sources import Sources, is_written_in, values_in
from corridor.values.packing import Json, tag_of

_VALUES_SHOWN = 3
_BARE_HOST = re.compile(r"\w+://[^/?#]+/")  # a URL type adds that last slash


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
        named = [_path_of(name, arguments)[0] for name in self.arguments]
        require_names(named, arguments, f"the gate {self.__name__} of {tool!r}")

    async def __call__(self, call: Call, /, **arguments: Any) -> Decision:
        raise UsageError(f"{self.__name__} goes straight into a tool's gates=, and is not called")

    def judge(self, tool: Declared[Any], run: Run, args: Mapping[str, Json]) -> Decision:
        sources = Sources.of(run)
        values = ((name, value) for name in self.arguments for value in _values_of(tool, args, name))
        lacking = [(name, value) for name, value in dict.fromkeys(values) if not self._has_source(value, sources)]
        if not lacking:
            return allow()
        names = " and ".join(dict.fromkeys(name for name, _ in lacking))
        if self.otherwise == "deny":  # the model reads this, so it is not shown the outsider's words again
            return deny(f"{names} must come from a trusted source, and {lacking[0][1][:200]!r} does not")
        said = [
            f"{name} {value[:200]!r} has no trusted source: {where_from(value, run)}"
            for name, value in lacking[:_VALUES_SHOWN]
        ]
        if len(lacking) > _VALUES_SHOWN:
            said.append(f"nor have {len(lacking) - _VALUES_SHOWN} more values of {names}")
        return ask("; ".join(said), topic=f"the source of {names}")

    def _has_source(self, value: str, sources: Sources) -> bool:
        spellings = [value, value[:-1]] if _BARE_HOST.fullmatch(value) else [value]
        if any(map(sources.trusts, spellings)):
            return True
        texts = values_in([sources.own_input, sources.earlier_inputs]) if self.input else ()
        return any(is_written_in(spelling, text) for text in texts for spelling in spellings)


def sourced(*arguments: str, input: bool = False, otherwise: Literal["ask", "deny"] = "ask") -> Sourced:
    """The gate on a destination: each value must equal one from the context, a trusted result or a person's answer.

    With `input=True`, one that is written whole in the run's input will do too. `"lines.account"` names a nested field.
    """
    if not arguments or not all(isinstance(name, str) for name in arguments):
        raise UsageError(f'sourced takes the names of arguments, as in sourced("account"); got {arguments!r}')
    if not isinstance(input, bool):
        raise UsageError(f"input= of sourced must be True or False; got {input!r}")
    if otherwise not in ("ask", "deny"):
        raise UsageError(f"otherwise= of sourced must be 'ask' or 'deny'; got {otherwise!r}")
    return Sourced(arguments, input, otherwise)


def require_fields(gate: Sourced, tool: Declared[Any]) -> None:
    """Raise `UsageError` if the gate names a nested field that the argument's type rules out."""
    for name in gate.arguments:
        path = _path_of(name, tool.parameters.names)
        if len(path) == 1:
            continue
        leaves = [leaf for leaf in leaves_of(tool.parameters.recorded_schema) if leaf[0][:1] == (path[0],)]
        if not any(_may_lead_to(path, *leaf) for leaf in leaves):
            known = list(dict.fromkeys(".".join(names) for names, _ in leaves))
            raise UsageError(f"the gate {gate.__name__} of {tool.name!r} names {name!r}, but it has only {known}")


def input_to_carry(run: Run) -> list[Json]:
    """The run's input, for the later turns of its conversation, if a gate could trust it or quote it."""
    execution = scope_of(run).execution
    rules = (tool.write or tool.read for tool in (*execution.services.tools, *execution.tools_called.values()))
    gates = (gate.function for each in rules if each for gate in (*each.gates, *each.shadows))
    if not any(isinstance(gate, Sourced) and (gate.input or gate.otherwise == "ask") for gate in gates):
        return []
    return [{"run": run.id, "path": "", "input": execution.history.root.first.data["input"]}]


def _path_of(name: str, arguments: Collection[str]) -> list[str]:
    """An MCP server's argument may have a dot in its own name."""
    return [name] if name in arguments else name.split(".")


def _may_lead_to(path: Sequence[str], names: Sequence[str], schema: Mapping[str, Any]) -> bool:
    """A name stands for "any key" only in a mapping of plain values: in one of models, it is meant as their field."""
    keys = [*names[:-1], path[len(names) - 1]] if names[-1] == "*" and len(names) <= len(path) else names
    agrees = all(ours in (theirs, "*") for ours, theirs in zip(path, keys, strict=False))
    return agrees and (len(path) <= len(names) or "type" not in schema)


def _values_of(tool: Declared[Any], args: Mapping[str, Json], name: str) -> Iterator[str]:
    """The keys of a mapping are values too, as in `{account: cents}`, unless its type names them."""
    argument, *path = _path_of(name, tool.parameters.names)
    data = args.get(argument)
    fields = set(_field_names(tool.parameters.recorded_schema)) if isinstance(data, dict | list) else ()
    return values_in(list(_parts_at(data, path, fields)), fields)


def _parts_at(data: Json, path: Sequence[str], fields: Collection[str]) -> Iterator[Json]:
    """Data that is not laid out as the path expects is given whole, so that no other layout gets round the gate."""
    if not path or not isinstance(data, dict | list):
        yield data
    elif isinstance(data, list):
        for item in data:
            yield from _parts_at(item, path, fields)
    elif tag := tag_of(data):
        yield from _parts_at(data[tag], path, fields) if isinstance(data[tag], dict | list) else [data]
    elif path[0] == "*":
        yield from _parts_at(list(data.values()), path[1:], fields)
    elif path[0] in data:
        yield from _parts_at(data[path[0]], path[1:], fields)
    elif not all(key in fields for key in (path[0], *data)):  # or else a field of its type was left out
        yield data


def _field_names(schema: Json) -> Iterator[str]:
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
    for inner in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from _field_names(inner)
