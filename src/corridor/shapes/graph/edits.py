"""Taking an approver's edit to a tool's argument back to the place in the state that the argument came from."""

from __future__ import annotations

import contextlib
import copy
import dataclasses
import itertools
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

from pydantic import BaseModel

from corridor.errors import InvalidValue
from corridor.tools.declare import Tool
from corridor.values.packing import unpack

Place: TypeAlias = tuple[Any, ...]  # a field of the state, and then fields, keys and indexes within it
Arguments: TypeAlias = Callable[[Any], Mapping[str, Any]]

_MOST_TRIED = 1000


def edited_fields(state: Any, arguments: Arguments, edits: Mapping[str, Any]) -> tuple[dict[str, Any], bool]:
    """The fields that the edits change, and whether all had a place. `arguments` makes the tool's from a state."""
    given, changed, fields = arguments(state), state, []
    names = sorted(edits.keys() & given.keys())
    for name in names:
        for place in itertools.islice(_places_of(given[name], state), _MOST_TRIED):
            # Only a whole field is validated, as a dict must be to become a model.
            fits = len(place) == 1 or not isinstance(edits[name], dict | list)
            # Nothing can be worked out from a bare object, so that comes through only if it is just passed on.
            probe = edits[name] if place[-1] == name else object()
            if fits and _is_passed_on(arguments, _with(state, place, probe), name, probe):
                changed = _with(changed, place, edits[name])
                fields.append(place[0])
                break
    return {field: getattr(changed, field) for field in fields}, len(fields) == len(names)


def is_converted(tool: Tool[Any, Any], given: Mapping[str, Any], name: str, edit: Any) -> bool:
    """Whether the tool's validators would make something else of `edit`, which is then not in the state's terms."""
    try:
        return (
            tool.parameters.codec.has_validators and unpack(tool.parameters.encode({**given, name: edit}))[name] != edit
        )
    except (InvalidValue, TypeError, AttributeError):  # they take another type than they give
        return True


def _is_passed_on(arguments: Arguments, state: Any, name: str, value: Any) -> bool:
    with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
        return bool(arguments(state)[name] == value)
    return False


def _places_of(wanted: Any, within: Any) -> Iterator[Place]:
    for step, part in _parts_of(within):
        if type(part) is type(wanted) and part == wanted:
            yield (step,)
        else:
            yield from ((step, *place) for place in _places_of(wanted, part))


def _parts_of(value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, BaseModel):
        yield from value
    elif isinstance(value, dict):
        yield from value.items()
    elif isinstance(value, list):
        yield from enumerate(value)
    elif dataclasses.is_dataclass(value):
        yield from ((field.name, getattr(value, field.name)) for field in dataclasses.fields(value))


def _with(within: Any, place: Place, value: Any) -> Any:
    """A copy. Other branches still hold the original."""
    if not place:
        return value
    step, changed = place[0], copy.copy(within)
    if isinstance(within, dict | list):
        changed[step] = _with(within[step], place[1:], value)
    else:
        object.__setattr__(changed, step, _with(getattr(within, step), place[1:], value))
    return changed
