"""Whether any value of a type could be as a scenario expects it. What cannot be told is taken to be possible."""

from __future__ import annotations

from decimal import Decimal, InvalidOperation
from typing import Any

from corridor.proof.evals.matching import difference, shown
from corridor.proof.evals.scenario import suggestion

Schema = dict[str, Any]


def misfit(expected: Any, schema: Schema, where: str) -> str | None:
    """Why nothing that fits the JSON schema can match `expected`, or None if something can."""
    return _misfit(expected, schema, where, schema.get("$defs", {}))


def _misfit(expected: Any, schema: Schema | bool, where: str, definitions: dict[str, Schema]) -> str | None:
    if not isinstance(schema, dict):
        return None
    if "$ref" in schema:
        return _misfit(expected, definitions.get(schema["$ref"].rpartition("/")[2], {}), where, definitions)
    if options := _options(schema):
        problems = [_misfit(expected, option, where, definitions) for option in options]
        return problems[0] if all(problems) else None
    choices = [schema["const"]] if "const" in schema else schema.get("enum")
    if choices and all(difference(expected, choice, where) for choice in choices):
        return f"{where} is one of {shown(choices)}, and never {shown(expected)}"
    if not _has_type(expected, schema.get("type")):
        return f"{where} has the type {schema['type']}, and is never {shown(expected)}"
    parts: list[tuple[Any, Schema | bool, str]] = []
    if isinstance(expected, list):
        parts = [(item, schema.get("items", {}), f"{where}[{index}]") for index, item in enumerate(expected)]
    if isinstance(expected, dict):
        fields, others = schema.get("properties", {}), schema.get("additionalProperties", False)
        for name, value in expected.items():
            if fields and name not in fields and others is False:
                return f"{where} has no {name!r}. {suggestion(name, fields)}"
            parts.append((value, fields.get(name, others), f"{where}.{name}"))
    return next(filter(None, (_misfit(*part, definitions) for part in parts)), None)


def _options(schema: Schema) -> list[Schema]:
    if isinstance(schema.get("type"), list):
        return [schema | {"type": name} for name in schema["type"]]
    return list(schema.get("anyOf") or schema.get("oneOf") or ())


def _has_type(expected: Any, name: str | None) -> bool:
    """As loosely as values are matched: text may stand for a number or a boolean, and a number for text."""
    match name:
        case "object":
            return isinstance(expected, dict)
        case "array":
            return isinstance(expected, list | tuple)
        case "null":
            return expected is None
        case "boolean":
            return not all(difference(expected, truth, "") for truth in (True, False))
        case "string":
            return isinstance(expected, str | int | float) and not isinstance(expected, bool)
        case "integer" | "number":
            try:
                number = Decimal(str(expected))
                return name == "number" or number == number.to_integral_value()
            except InvalidOperation:
                return False
    return True
