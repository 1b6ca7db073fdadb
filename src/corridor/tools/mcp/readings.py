"""Reading a model's values against a server's JSON schema, by the rule that holds for a function's arguments."""

from __future__ import annotations

from decimal import Decimal
from typing import Any

from corridor.errors import InvalidValue
from corridor.values.packing import Json
from corridor.values.readings import HOW_TO_WRITE, Exact, is_clear, without_marks

_KINDS = {"integer": "int", "number": "float", "boolean": "bool"}
_FORMATS = {"date": "date", "date-time": "datetime", "time": "time", "duration": "timedelta"}
_NAMES = {kind: name for name, kind in (_KINDS | _FORMATS).items()}
_MOST_OPTIONS = 256  # a server's `$ref`s may go round in a circle


def read_as(value: Json, schema: dict[str, Any]) -> Json:
    """`value`, with "42" as 42 wherever only a number fits. Raises `InvalidValue` for what could be misread."""
    return _read(value, [schema], schema, ())


def _read(value: Json, schemas: list[Any], root: dict[str, Any], place: tuple[object, ...]) -> Json:
    options = _options(schemas, root)
    if isinstance(value, dict):
        return {name: _read(item, _of_field(options, name), root, (*place, name)) for name, item in value.items()}
    if isinstance(value, list):
        return [_read(item, _of_item(options, at), root, (*place, at)) for at, item in enumerate(value)]
    kinds = [kind for option in options for kind in _kinds(option)]
    scalars = [kind for kind in kinds if kind not in ("null", "object", "array")]
    if not scalars or not set(scalars) <= _NAMES.keys():
        return value  # text fits as it is, or the schema does not say
    if type(value) is Exact and "float" in scalars:
        return float(value)
    value = without_marks(value)
    clear = [kind for kind in scalars if is_clear(kind, value)]
    if not clear:
        where, wanted = ".".join(map(str, ("$", *place))), _NAMES[scalars[0]]
        raise InvalidValue(f"{where}: {repr(value)[:100]} is not of type {wanted!r}: {HOW_TO_WRITE[scalars[0]]}")
    if not isinstance(value, str) or clear[0] in _FORMATS.values():
        return value
    if clear[0] == "bool":
        return value.strip().lower() == "true"
    number = Decimal(value)
    return int(number) if number == number.to_integral_value() else float(number)


def _options(schemas: list[Any], root: dict[str, Any]) -> list[dict[str, Any]]:
    """`schemas`, and all that they refer to or are made of."""
    options = [schema for schema in schemas if isinstance(schema, dict)]
    for option in options:
        if len(options) > _MOST_OPTIONS:
            return []
        inner = [_target(option.get("$ref"), root)]
        for key in ("anyOf", "oneOf", "allOf"):
            inner += _listed(option.get(key))
        options += [schema for schema in inner if isinstance(schema, dict)]
    return options


def _target(reference: Any, root: dict[str, Any]) -> Any:
    if not isinstance(reference, str) or not reference.startswith("#"):
        return None
    found: Any = root
    for part in reference.split("/")[1:]:
        found = found.get(part) if isinstance(found, dict) else None
    return found


def _kinds(option: dict[str, Any]) -> list[str]:
    if "type" not in option:
        if "enum" in option or "const" in option:
            return [type(choice).__name__ for choice in _listed(option.get("enum", [option.get("const")]))]
        return [] if option.keys() & {"$ref", "anyOf", "oneOf", "allOf"} else ["any"]
    names = _KINDS | {"string": _FORMATS.get(str(option.get("format")), "str")}
    return [names.get(str(name), str(name)) for name in _listed(option["type"])]


def _of_field(options: list[dict[str, Any]], name: str) -> list[Any]:
    named = [option["properties"] for option in options if isinstance(option.get("properties"), dict)]
    return [fields[name] for fields in named if name in fields] or [o.get("additionalProperties") for o in options]


def _of_item(options: list[dict[str, Any]], position: int) -> list[Any]:
    found = []
    for option in options:
        leading = _listed(option.get("prefixItems", option.get("items")))
        found.append(leading[position] if position < len(leading) else option.get("items"))
    return found


def _listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]
