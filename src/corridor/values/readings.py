"""What a model may send for a number, a boolean or a time: a value converts only if it has one reading."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Callable
from typing import Any

from pydantic_core import PydanticCustomError, SchemaValidator, ValidationError, core_schema

from corridor.values.comparing import copy_containers
from corridor.values.schemas import Schema, beneath_validators, compiled, has_validator, rewrite

_UNCLEAR = "unclear"
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_DAY = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
_CLOCK = re.compile(r"\d\d:\d\d", re.ASCII)
_TWO_PARTS = re.compile(r"[+-]?\d+:\d+", re.ASCII)  # hours and minutes, or minutes and seconds

HOW_TO_WRITE = {
    "int": "write a whole number in digits alone, such as 1000",
    "float": "write a finite JSON number, with no quotes and no separator for thousands, such as 1000 or 1.5",
    "bool": "write true or false",
    "date": 'write a date as "YYYY-MM-DD"',
    "datetime": 'write a date and time as "YYYY-MM-DDTHH:MM:SS", with Z or an offset if it has one',
    "time": 'write a time of day as "HH:MM:SS"',
    "timedelta": 'write a duration with its unit, in ISO 8601: "PT30S", "PT30M" or "P30D"',
}
HOW_TO_WRITE["decimal"] = HOW_TO_WRITE["float"]
_NAMES = {"int": "integer", "float": "number", "bool": "boolean", "timedelta": "duration"}
_NUMBERS = ("int", "float", "decimal")


class Exact(str):
    """A decimal that code wrote as text, so that its point is known to be a decimal point."""


def without_marks(value: Any) -> Any:
    """`value` with ordinary text for each `Exact`, once it has been read."""
    if type(value) is list:
        return [without_marks(item) for item in value]
    if type(value) is dict:
        return {key: without_marks(item) for key, item in value.items()}
    return str(value) if type(value) is Exact else value


def is_clear(kind: str, value: Any) -> bool:
    """Whether `value` has a single reading as a `kind`: "int", "date" and so on. Only JSON's scalars may lack one."""
    return type(value) not in (str, int, float, bool) or _has_one_reading(kind, value)


def _has_one_reading(kind: str, value: str | float) -> bool:
    if not isinstance(value, str):
        if isinstance(value, bool):
            return kind == "bool"
        return kind in _NUMBERS and (isinstance(value, int) or math.isfinite(value))
    text = value.strip()
    if kind in _NUMBERS:
        return bool(_NUMBER.fullmatch(text)) and not _THOUSANDS.fullmatch(text) and math.isfinite(float(text))
    if kind == "bool":
        return text.lower() in ("true", "false")
    if kind == "timedelta":
        return not (_NUMBER.fullmatch(text) or _TWO_PARTS.fullmatch(text))
    return bool((_CLOCK if kind == "time" else _DAY).match(text))


class Readings:
    """Finds, at any depth of a model's JSON, the values that pydantic would convert by a guess."""

    def __init__(self, schema: Schema) -> None:
        self._validator: SchemaValidator = compiled(rewrite(schema, _guarded))

    def objections(self, value: Any) -> list[tuple[tuple[object, ...], str]]:
        """Where each such value is, and how to write it. Other faults are left for validation to report."""
        try:
            self._validator.validate_python(copy_containers(value), strict=False, by_name=True)
        except ValidationError as error:
            faults = error.errors(include_url=False, include_input=False)
            found = {_place(value, fault["loc"]): fault["msg"] for fault in faults[::-1] if fault["type"] == _UNCLEAR}
            return list(found.items())[::-1]
        except Exception:  # a validator's own bug: it is raised again when the value is validated
            return []
        return []


def _place(value: Any, location: tuple[int | str, ...]) -> tuple[object, ...]:
    """`location` without the labels that pydantic gives to the members of a union."""
    place = []
    for part in location:
        if (isinstance(value, dict) and part in value) or (isinstance(value, list) and part in range(len(value))):
            value = value[part]  # type: ignore[index]
            place.append(part)
    return tuple(place)


def _guarded(node: Schema) -> Schema:
    guard: Callable[[Any], Any]
    if node["type"] in HOW_TO_WRITE:
        guard = functools.partial(_guard, node["type"])
    elif node["type"] in ("literal", "enum"):
        choices = node.get("expected") or node["members"]
        kinds = {type(getattr(choice, "value", choice)).__name__ for choice in choices} - {"NoneType"}
        if len(kinds) > 1 or not kinds & HOW_TO_WRITE.keys():
            return node
        guard = functools.partial(_guard, kinds.pop())
    elif node["type"] == "function-before" and has_validator(node) and _takes_number(node):
        guard = _guard_parser
    else:
        return node
    return core_schema.no_info_before_validator_function(guard, node)


def _takes_number(node: Schema) -> bool:
    if node.get("json_schema_input_schema", {"type": "any"})["type"] != "any":
        return False
    inner = beneath_validators(node)
    return (beneath_validators(inner["schema"]) if inner["type"] == "nullable" else inner)["type"] in _NUMBERS


def _guard(kind: str, value: Any) -> Any:
    if not is_clear(kind, value):
        name = _NAMES.get(kind, kind)
        raise PydanticCustomError(_UNCLEAR, f"Input should be a valid {name}, with one reading: {HOW_TO_WRITE[kind]}")
    return value


def _guard_parser(value: Any) -> Any:
    """A validator in front of a number may read text of its own, such as "$12". It gets none that has two readings."""
    if isinstance(value, bool) or (type(value) is str and _THOUSANDS.fullmatch(value.strip())):
        return _guard("float", value)
    return value
