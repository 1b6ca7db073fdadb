"""Slips in what someone enters that its type would let through: a field that it drops, and 70.00 for an integer.

Pydantic ignores a field that it does not know, so a misspelt `limit` would leave the default in force. It also takes
70.00 for the integer 70, which is a hundredth of what was meant if that counts cents.
"""

from __future__ import annotations

import contextlib
import difflib
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from pydantic import PydanticUserError

from corridor.errors import InvalidValue
from corridor.values.codec import Codec
from corridor.values.comparing import check_size, copy_containers
from corridor.values.packing import Json

Schema: TypeAlias = Mapping[str, Any]
Place: TypeAlias = tuple[str | int, ...]

_POINTED = re.compile(r"\s*[+-]?\d[\d_]*\.\d*\s*")
_MOST_TRIED = 50


@dataclass(frozen=True, slots=True)
class _Slip:
    """With `known`, the field is not among those. Without, it is an integer that has a decimal point."""

    place: Place
    known: tuple[str, ...] | None = None

    def error(self, label: str) -> InvalidValue:
        path = ".".join(map(str, self.place))[:200]
        if self.known is None:
            return takes_no_point(path or label)
        return no_such_field(label, path, str(self.place[-1]), self.known)


def takes_no_point(name: str) -> InvalidValue:
    return InvalidValue(f"{name} takes a whole number, written with no decimal point", code="decimal_point")


def no_such_field(label: str, path: str, name: str, known: tuple[str, ...]) -> InvalidValue:
    near = difflib.get_close_matches(name[:200], known, 1)
    help = f"Did you mean {near[0]!r}?" if near else f"The fields there are: {', '.join(known[:30]) or 'none'}"
    return InvalidValue(f"{label} has no field {path!r}. {help}", code="unknown_field")


def check_typed(value: Json, codec: Codec[Any], label: str, before: Json = None) -> None:
    with contextlib.suppress(PydanticUserError):  # a type that validates, but that JSON Schema cannot describe
        check_entered(value, codec.adapter.json_schema(), label, codec, before)


def check_entered(
    value: Json, schema: Schema, label: str, codec: Codec[Any] | None = None, before: Json = None
) -> None:
    """Raises `InvalidValue` for the first slip. Whether the value fits in other ways is for its type to say.

    With `codec`, a field that the schema lacks is let through if the type reads it, by another alias or a validator.
    So is one that the value had `before` it was edited, such as a computed field: the person did not write it.
    """
    check_size(value, label)
    is_dropped = _dropping(codec, value) if codec else lambda _: True
    for slip in _slips(value, schema, schema, ()):
        if slip.known is None or (not _has(before, slip.place) and is_dropped(slip.place)):
            raise slip.error(label)


def dropped_field(value: Json, schema: Schema, label: str, codec: Codec[Any]) -> InvalidValue | None:
    """The error for the first field that the type would drop. Decimal points are left to the type."""
    is_dropped = _dropping(codec, value)
    slips = (slip for slip in _slips(value, schema, schema, ()) if slip.known is not None and is_dropped(slip.place))
    return next((slip.error(label) for slip in slips), None)


def schema_like(value: Json) -> Schema:
    """What a recorded value says of its type, for when that is not at hand: its fields, and which are integers."""
    if isinstance(value, dict):
        return {"properties": {key: schema_like(item) for key, item in value.items()}, "additionalProperties": True}
    if isinstance(value, list) and value:
        return {"items": {"anyOf": [schema_like(item) for item in value[:20]]}}
    return {"type": "integer", "x-guessed": True} if type(value) is int else {}


def _slips(value: Json, schema: Any, root: Schema, place: Place) -> Iterator[_Slip]:
    if not isinstance(schema, Mapping):
        return
    schema = {**root.get("$defs", {}).get(schema.get("$ref", "").rpartition("/")[2], {}), **schema}
    if options := schema.get("anyOf") or schema.get("oneOf"):
        fitting = [option for option in options if _may_be(value, option)]
        yield from min((list(_slips(value, option, root, place)) for option in fitting), key=len, default=[])
    elif schema.get("type") == "integer":
        if _has_point(value) and (not schema.get("x-guessed") or float(value).is_integer()):
            yield _Slip(place)
    elif isinstance(value, dict):
        named, others = schema.get("properties"), schema.get("additionalProperties")
        for key, item in value.items():
            if named is not None and key not in named and others in (None, False):
                yield _Slip((*place, key), tuple(named))
            else:
                yield from _slips(item, (named or {}).get(key, others), root, (*place, key))
    elif isinstance(value, list):
        first = schema.get("prefixItems", ())
        for index, item in enumerate(value):
            yield from _slips(item, first[index] if index < len(first) else schema.get("items"), root, (*place, index))


def _may_be(value: Json, option: Any) -> bool:
    """Whether it is worth reading as this member of a union."""
    kind = option.get("type") if isinstance(option, Mapping) else None
    if kind is None:
        return True
    if isinstance(value, dict | list):
        return bool(kind == ("object" if isinstance(value, dict) else "array"))
    return kind in ("integer", "number") or (kind == "string" and isinstance(value, str))


def _has(value: Json, place: Place) -> bool:
    """In any row of a list, as rows may have been added and removed."""
    if not place:
        return True
    if isinstance(value, list):
        return any(_has(item, place[1:]) for item in value)
    return isinstance(value, dict) and place[0] in value and _has(value[place[0]], place[1:])


def _has_point(value: Json) -> bool:
    return isinstance(value, float) or (isinstance(value, str) and bool(_POINTED.fullmatch(value)))


def _dropping(codec: Codec[Any], value: Json) -> Callable[[Place], bool]:
    """A field is dropped if nonsense in its place is neither refused nor kept."""
    tried: dict[Place, bool] = {}

    def is_dropped(place: Place) -> bool:
        names = tuple(step for step in place if isinstance(step, str))
        if names not in tried and len(tried) < _MOST_TRIED:
            tried[names] = _outcome(codec, value) == _outcome(codec, _spoiled(value, place))
        return tried.get(names, False)

    return is_dropped


def _spoiled(value: Json, place: Place) -> Json:
    copy = inner = copy_containers(value)
    for step in place[:-1]:
        inner = inner[step]
    inner[place[-1]] = [{"spoiled": []}]
    return copy


def _outcome(codec: Codec[Any], value: Json) -> object:
    """Results are not compared whole, as a default may differ each time."""
    try:
        checked = codec.check(copy_containers(value), "")
    except Exception as error:  # a validator may fail in any way on nonsense
        return repr(error)
    return "spoiled" in repr(checked)
