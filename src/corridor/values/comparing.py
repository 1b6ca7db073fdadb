"""Looking inside typed values: where two of them differ, and whether one is too large to be worth copying."""

from __future__ import annotations

import dataclasses
import math
from collections import deque
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from corridor.values.packing import MAX_BYTES, MAX_DEPTH, too_deep, too_large

_ATOMS = frozenset({str, int, bool, type(None)})
_SEQUENCES = (list, tuple, deque)
COLLECTIONS = (*_SEQUENCES, set, frozenset)


def is_record(value: Any) -> bool:
    """Whether it is an instance of a pydantic model or of a dataclass."""
    kind = type(value)
    return hasattr(kind, "__pydantic_fields__") or hasattr(kind, "__dataclass_fields__")


def fields_of(record: Any) -> dict[str, Any]:
    """The fields that a model, a dataclass or a dict is built from."""
    if isinstance(record, dict):
        return record
    if isinstance(record, BaseModel):
        return {name: getattr(record, name) for name in type(record).model_fields} | (record.model_extra or {})
    return {field.name: getattr(record, field.name) for field in dataclasses.fields(record) if field.init}


def holds_record(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(holds_record, value.values()))
    return any(map(holds_record, value)) if isinstance(value, COLLECTIONS) else is_record(value)


def copy_containers(value: Any) -> Any:
    """A copy of the dicts, lists and sets in `value`, for code that may change them. Other objects are shared."""
    kind = type(value)
    if kind is list:
        return [copy_containers(item) for item in value]
    if kind is dict:
        return {key: copy_containers(item) for key, item in value.items()}
    return set(value) if kind is set else value


def check_size(value: Any, label: str) -> None:
    """Refuse a value that is sure to pass a limit, before any copy of it is made. Packing has the last word."""
    _room_after((value,), MAX_BYTES, 0, label)


def _room_after(items: Iterable[Any], room: int, depth: int, label: str) -> int:
    if depth > MAX_DEPTH:
        raise too_deep(label)
    for item in items:
        kind = type(item)
        room -= 2
        if kind is str or kind is bytes:
            room -= len(item)
        elif kind is int:
            room -= item.bit_length() // 4
        elif kind is dict:
            room = _room_after(item.values(), _room_after(item, room, depth, label), depth + 1, label)
        elif kind is float or kind is bool or item is None:
            room -= 1
        elif getattr(kind, "__pydantic_root_model__", None) is False:  # any other model
            room = _room_after(item.__dict__.values(), room - len('"":'.join(item.__dict__)), depth + 1, label)
        elif isinstance(item, COLLECTIONS):
            room = _room_after(item, room, depth + 1, label)
        elif is_record(item) or isinstance(item, dict):
            room = _room_after(fields_of(item).values(), room, depth + 1, label)
        elif hasattr(kind, "__array__"):
            room -= 2 * math.prod(getattr(item, "shape", ()))
        if room < 0:
            raise too_large(label)
    return room


def difference(a: Any, b: Any, widen: bool = False) -> list[object] | None:
    """The path to the first place where two values differ, in type or in content; None if they are the same.

    With `widen`, an int in `a` may be the equal float in `b`, as the default of `seconds: float = 60` becomes.
    """
    if a is b:
        return None
    kind = type(a)
    if kind is not type(b):
        is_widened = widen and kind is int and type(b) is float and a == b
        return None if is_widened else []
    if kind in _ATOMS:
        return None if a == b else []
    if kind is not dict:
        if isinstance(a, _SEQUENCES):
            return _difference_in_items(a, b, widen)
        if hasattr(kind, "__pydantic_root_model__"):
            a, b = _contents(a), _contents(b)
            if len(a) > len(b):
                a = {key: item for key, item in a.items() if key in b}  # all but cached properties
        elif dataclasses.is_dataclass(a):
            a, b = ({f.name: getattr(d, f.name, None) for f in dataclasses.fields(d)} for d in (a, b))
    if not isinstance(a, dict):
        return None if _equal(a, b) else []
    for key in a:
        trail = difference(a[key], b[key], widen) if key in b else []
        if trail is not None:
            return [key, *trail]
    return None if len(a) == len(b) else []


def _difference_in_items(a: Sequence[Any], b: Sequence[Any], widen: bool) -> list[object] | None:
    for index, (ours, theirs) in enumerate(zip(a, b, strict=False)):
        if (trail := difference(ours, theirs, widen)) is not None:
            return [index, *trail]
    return None if len(a) == len(b) else []


def _contents(model: BaseModel) -> dict[str, Any]:
    extra, private = model.__pydantic_extra__, model.__pydantic_private__
    return {**model.__dict__, **(extra or {}), **(private or {})} if extra or private else model.__dict__


def _equal(a: Any, b: Any) -> bool:
    if isinstance(a, float):
        return a == b or (math.isnan(a) and math.isnan(b))
    if isinstance(a, datetime):
        return bool(a.isoformat() == b.isoformat())
    return str(a) == str(b) if hasattr(a, "is_nan") else bool(a == b)
