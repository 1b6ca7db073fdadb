"""Dicts that are valid as they stand, as most tools' arguments and most graphs' updates are."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

_SHORT_TEXT = 2**16  # characters: far from the limit on size, however they are escaped
_TYPES = {"str": str, "int": int, "bool": bool}
_JSON_TYPES = {str: "string", int: "integer", bool: "boolean"}
_BARE_FIELD = {"type", "schema", "required", "metadata"}
_HARMLESS_SETTINGS = {"title", "extra_fields_behavior"}


def is_simple(value: Any, kind: type) -> bool:
    if kind is str:
        return len(value) < _SHORT_TEXT
    return value is None or kind is bool or (kind is int and value.bit_length() < 64)


def are_plain(fields: Mapping[str, Any]) -> bool:
    """Whether each is simply `str`, `int` or `bool`. Then pydantic is needed only to say what is wrong with a value."""
    return bool(fields) and all(kind in (str, int, bool) and name[:1] != "$" for name, kind in fields.items())


def plain_schema(fields: Mapping[str, type]) -> dict[str, Any]:
    """The JSON schema of plain fields, all required and no others allowed."""
    properties = {name: {"type": _JSON_TYPES[kind]} for name, kind in fields.items()}
    return {"additionalProperties": False, "properties": properties, "required": list(fields), "type": "object"}


class FlatFields:
    """The fields of a TypedDict that take text, a whole number or a boolean, with no rule of their own."""

    def __init__(self, types: dict[str, type], needed: set[str]) -> None:
        self._types = types
        self._needed = needed  # to leave one out is an error, or brings in its default

    @classmethod
    def of(cls, schema: Mapping[str, Any]) -> FlatFields:
        """From pydantic's core schema of any type."""
        types: dict[str, type] = {}
        needed: set[str] = set()
        if schema["type"] != "typed-dict" or schema.get("config", {}).keys() - _HARMLESS_SETTINGS:
            return cls(types, needed)
        for name, field in schema["fields"].items():
            inner = field["schema"]
            if field.get("required", True) or inner["type"] == "default":
                needed.add(name)
            while inner["type"] in ("default", "nullable"):
                inner = inner["schema"]
            is_bare = inner.keys() <= {"type", "metadata"} and field.keys() <= _BARE_FIELD
            if is_bare and inner["type"] in _TYPES and not name.startswith("$"):
                types[name] = _TYPES[inner["type"]]
        return cls(types, needed)

    def copy_of(self, value: Any) -> dict[str, Any] | None:
        """What validating and packing `value` would give, if that is sure to be what it is now. Otherwise None."""
        types = self._types
        if type(value) is not dict or not value or len(value) > 64:
            return None
        for name in self._needed:
            if name not in value:
                return None
        for name in value:
            item = value[name]
            kind = type(item)
            if kind is not types.get(name) or (len(item) >= _SHORT_TEXT if kind is str else item.bit_length() >= 64):
                return None
        return value.copy() if len(value) == 1 else {name: value[name] for name in types if name in value}
