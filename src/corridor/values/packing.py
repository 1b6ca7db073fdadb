"""Plain JSON, as the journal stores it, and the tags that carry the values which JSON lacks.

A tag is an object with one key that starts with `$`, such as `{"$decimal": "1.50"}`. The set of tags is fixed, and
none names code to import.
"""

from __future__ import annotations

import base64
import json
import math
from collections import deque
from collections.abc import Callable, Iterable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Any, TypeAlias
from uuid import UUID

from pydantic_core import PydanticSerializationError, from_json, to_json, to_jsonable_python

from corridor.errors import InvalidValue

Json: TypeAlias = Any  # None, bool, int, float, str, and lists and string-keyed dicts of these

MAX_BYTES = 16 * 2**20
MAX_DEPTH = 100
_MOST_BYTES_PER_COUNT = 16  # a float counts for 2 and may take 25; an escaped character counts for 1 and takes 6
_INT64 = 2**63
_ATOMS = (bool, type(None))
_FLAT = frozenset({str, int, *_ATOMS})

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode
_encode_sorted = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), sort_keys=True).encode
_decode = json.JSONDecoder().decode


def dumps(data: Json, *, sort: bool = False) -> bytes:
    return (_encode_sorted(data) if sort else _encode(data)).encode("utf-8", "surrogatepass")


def dumps_sorted(data: Json) -> bytes:
    """`dumps(data, sort=True)`. JSON has one shortest spelling of a flat dict, so the quicker library can give it."""
    if type(data) is dict and _FLAT.issuperset(map(type, data.values())):
        return dumps_quickly(data if len(data) < 2 else dict(sorted(data.items())))
    return dumps(data, sort=True)


def dumps_quickly(data: Json) -> bytes:
    """Its bytes may differ between versions of pydantic, so they can be stored but never derived again."""
    try:
        return to_json(data)
    except ValueError:  # a lone surrogate
        return dumps(data)


def loads(payload: bytes) -> Json:
    try:
        return from_json(payload, cache_strings="keys")
    except ValueError:  # a lone surrogate, or deeper nesting than it allows
        return _decode(payload.decode("utf-8", "surrogatepass"))


def pack(value: Any, label: str, *, only_json: bool = False) -> Json:
    """One value, as a `Packer` of its own would give it."""
    return flat_copy(value) or Packer(label, only_json=only_json).pack(value)


def flat_copy(value: Any) -> Json:
    """The packed form of a small dict of short, simple values, as most arguments and notes are. Otherwise None."""
    if type(value) is not dict or len(value) > 64:
        return None
    for key, item in value.items():
        kind = type(item)
        if type(key) is not str or len(key) > 256 or key[:1] == "$":
            return None
        if not (len(item) <= 4096 if kind is str else -_INT64 <= item < _INT64 if kind is int else kind in _ATOMS):
            return None
    return dict(value)


class Packer:
    """Turns one value into plain JSON, and refuses it as soon as it passes a limit.

    With `only_json`, anything that would need a type to come back is refused too.
    """

    def __init__(self, label: str, *, only_json: bool = False) -> None:
        self._trail: list[object] = [label]
        self._only_json = only_json
        self._room = MAX_BYTES

    def pack(self, value: Any) -> Json:
        """Packing counts the fewest bytes that each part can take. Data that could be near the limit is measured."""
        room = self._room
        data = self._pack(value)
        if (MAX_BYTES - self._room) * _MOST_BYTES_PER_COUNT > MAX_BYTES:
            self._room = room - len(dumps_quickly(data))
        if self._room < 0:
            raise too_large(str(self._trail[0]))
        return data

    def _pack(self, value: Any) -> Json:
        kind = type(value)
        self._room -= len(value) + 2 if kind is str or kind is bytes else 2
        if self._room < 0:
            raise too_large(str(self._trail[0]))
        if kind is str:
            if not value.isascii():
                self._room -= len(value.encode("utf-8", "surrogatepass")) - len(value)
            return value
        if kind is bool or value is None:
            return value
        if kind is int:
            return value if -_INT64 <= value < _INT64 else {"$int": self._pack(hex(value))}
        if kind is float:
            return value if math.isfinite(value) else {"$float": repr(value)}
        if kind is list:
            return self._items(enumerate(value))
        if kind is dict and all(type(key) is str for key in value):
            self._room -= sum(map(len, value))
            packed = dict(zip(value, self._items(value.items()), strict=True))
            return {"$map": [list(pair) for pair in packed.items()]} if tag_of(packed) else packed
        if self._only_json:
            raise self._refuse(f"is of type {kind.__name__}, which is not plain JSON: declare its type")
        return self._typed(value)

    def _items(self, items: Iterable[tuple[object, Any]]) -> list[Json]:
        if len(self._trail) > MAX_DEPTH:
            raise too_deep(str(self._trail[0]))
        packed = []
        for key, item in items:
            self._trail.append(key)
            packed.append(self._pack(item))
            self._trail.pop()
        return packed

    def _typed(self, value: Any) -> Json:
        match value:
            case Enum():
                return self._pack(value.value)
            case dict() if type(value) is not dict:
                return self._pack(dict(value))
            case dict():
                pairs = zip(self._items(enumerate(value)), self._items(value.items()), strict=True)
                return {"$map": [list(pair) for pair in pairs]}
            case tuple():
                return {"$tuple": self._items(enumerate(value))}
            case deque() | list():
                return self._items(enumerate(value))
            case set() | frozenset():
                # Sorted, because digests must not depend on one process's hash seed.
                items = sorted(self._items(enumerate(value)), key=dumps)
                return {"$set" if isinstance(value, set) else "$frozenset": items}
            case bytes():
                return {"$bytes": base64.b64encode(value).decode()}
            case PurePath():
                return self._pack(str(value))
            case Decimal():
                return {"$decimal": self._pack(str(value))}
            case UUID():
                return {"$uuid": self._pack(str(value))}
            case datetime():
                zone = getattr(value.tzinfo, "key", None)
                return {"$datetime": self._pack(value.isoformat() + (f"[{zone}]" if zone else ""))}
            case date() | time():
                return {"$date" if isinstance(value, date) else "$time": self._pack(value.isoformat())}
            case timedelta():
                return {"$timedelta": self._pack([value.days, value.seconds, value.microseconds])}
        try:
            return self._pack(to_jsonable_python(value))
        except (PydanticSerializationError, ValueError):
            raise self._refuse(f"is of type {type(value).__name__}, which cannot be stored: pass its data") from None

    def _refuse(self, problem: str) -> InvalidValue:
        return InvalidValue(f"{field_name(self._trail)} {problem}")


def too_large(label: str) -> InvalidValue:
    return InvalidValue(f"{label} is larger than {MAX_BYTES // 2**20} MiB: store it elsewhere and pass a reference")


def too_deep(label: str) -> InvalidValue:
    return InvalidValue(f"{label} is nested over {MAX_DEPTH} levels deep, or holds itself: flatten it")


def field_name(trail: Iterable[object]) -> str:
    label, *fields = trail
    return f"{label}, at {'.'.join(map(str, fields))}," if fields else str(label)


def _datetime(text: str) -> datetime:
    moment, _, zone = text.removesuffix("]").partition("[")
    if not zone:
        return datetime.fromisoformat(moment)
    from zoneinfo import ZoneInfo

    parsed = datetime.fromisoformat(moment)
    local = parsed.replace(tzinfo=ZoneInfo(zone))
    return local if local.utcoffset() == parsed.utcoffset() else local.replace(fold=1)


_TAGS: dict[str, Callable[[Any], Any]] = {
    "$int": lambda text: int(text, 16),
    "$float": float,
    "$map": dict,
    "$tuple": tuple,
    "$set": set,
    "$frozenset": frozenset,
    "$bytes": base64.b64decode,
    "$decimal": Decimal,
    "$uuid": UUID,
    "$datetime": _datetime,
    "$date": date.fromisoformat,
    "$time": time.fromisoformat,
    "$timedelta": lambda parts: timedelta(*parts),
}


def tag_of(data: dict[str, Json]) -> str | None:
    # Every lone `$` key is reserved, so that a later format can add tags without misreading old data.
    if len(data) == 1:
        for key in data:
            if key[:1] == "$":
                return key
    return None


def unpack(data: Json) -> Any:
    """The value behind packed data. It shares no list or dict with `data`."""
    kind = type(data)
    if kind is list:
        return [unpack(item) for item in data]
    if kind is not dict:
        return data
    if len(data) == 1 and (tag := tag_of(data)):
        try:
            return _TAGS[tag](unpack(data[tag]))
        except (LookupError, ValueError, TypeError, ArithmeticError, AttributeError, OSError) as error:
            raise InvalidValue(
                f"a stored {tag[:40]!r} value cannot be read ({type(error).__name__}): it is damaged, is from a newer "
                "version of Corridor, or names a time zone that this machine lacks"
            ) from error
    copy = dict(data)
    for key, item in data.items():
        if type(item) is dict or type(item) is list:
            copy[key] = unpack(item)
    return copy


def as_json(value: Any) -> Json:
    """Any value as ordinary JSON, with no tags, for models and people to read. It does not round-trip."""
    if type(value) is int and value.bit_length() > 4000:  # Python refuses to print far longer ones in decimal
        return hex(value)
    if value is None or type(value) in (str, bool, int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else repr(value)
    if isinstance(value, dict):
        return {str(as_json(key)): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [as_json(item) for item in value]
    try:
        return to_jsonable_python(value, bytes_mode="base64", inf_nan_mode="strings", fallback=repr)
    except ValueError:  # pydantic's serialiser stops at lone surrogates
        return as_json(dict(vars(value))) if hasattr(value, "__dict__") else repr(value)


def as_text(value: Any) -> str:
    """A string as it is, and anything else as JSON."""
    if type(value) is str:
        return value
    if type(value) is int and value.bit_length() < 64:
        return str(value)
    data = as_json(value)
    return str(data) if type(value) is int else _encode(data)
