"""The values of numpy and of libraries like it, as Python's own. Their methods show them: none is imported."""

from __future__ import annotations

import copy
import functools
import operator
import types
import typing
from typing import Any

from corridor.values.comparing import COLLECTIONS, fields_of, is_record


def is_array_type(kind: Any) -> bool:
    return isinstance(kind, type) and (hasattr(kind, "tolist") or hasattr(kind, "__array__"))


def without_array_types(annotation: Any) -> Any:
    """`annotation` with `Any` for each array type, since an array is recorded as the lists and numbers in it."""
    origin, given = typing.get_origin(annotation), typing.get_args(annotation)
    if is_array_type(origin or annotation) or is_array_type(typing.get_origin(getattr(origin, "__value__", None))):
        return Any
    if origin not in (list, dict, tuple, typing.Union, types.UnionType):
        return annotation
    inner = tuple(map(without_array_types, given))
    if inner == given:
        return annotation
    return origin[inner] if origin in (list, dict, tuple) else functools.reduce(operator.or_, inner)


def without_arrays(value: Any) -> Any:
    """`value` with lists for its arrays, and numbers for their scalars. If it has none, `value` itself."""
    if is_array_type(type(value)):
        native = _native(value)
        return value if type(native) is type(value) else without_arrays(native)
    if type(value) in COLLECTIONS:
        items = [without_arrays(item) for item in value]
        return value if all(map(operator.is_, items, value)) else type(value)(items)
    if isinstance(value, dict):
        pairs = list(value.items())
        changed = without_arrays(pairs)
        return value if changed is pairs else dict(changed)
    if is_record(value):
        fields = fields_of(value)
        if (changed := without_arrays(fields)) is not fields:
            value = copy.copy(value)
            for name in fields:
                if changed[name] is not fields[name]:
                    object.__setattr__(value, name, changed[name])
    return value


def _native(array: Any) -> Any:
    if hasattr(array, "columns") and hasattr(array, "to_dict"):  # a table: its rows
        return array.to_dicts() if hasattr(array, "to_dicts") else array.to_dict(orient="records")
    if hasattr(array, "to_dict"):  # a column with labels
        return array.to_dict()
    kind = str(getattr(array, "dtype", ""))
    if kind.endswith("64[ns]"):  # as they are, these times would become bare counts of nanoseconds
        array = array.astype(kind.replace("[ns]", "[us]"))
    return array.tolist() if hasattr(array, "tolist") else array
