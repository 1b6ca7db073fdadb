"""References to earlier results, such as "$invoice.charges.0.id". With them, no value passes through the model."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from corridor.errors import InvalidValue
from corridor.values.comparing import COLLECTIONS, fields_of, is_record
from corridor.values.packing import Json, as_json
from corridor.values.readings import Exact

NAME = re.compile(r"[A-Za-z_][\w-]{0,63}", re.ASCII)
_REFERENCE = re.compile(rf"\$({NAME.pattern})((?:\.[\w-]+|\[\d+\])*)")


@dataclass(frozen=True, slots=True)
class Reference:
    source: str
    path: tuple[str, ...]

    def __str__(self) -> str:
        return ".".join([f"${self.source}", *self.path])


def split_path(path: str) -> tuple[str, ...]:
    return tuple(part for part in re.split(r"[.\[\]]", path) if part)


def as_reference(value: object) -> Reference | None:
    found = _REFERENCE.fullmatch(value) if isinstance(value, str) else None
    return Reference(found[1], split_path(found[2])) if found else None


def as_literal(value: object) -> str | None:
    """The text in `{"$text": ...}`, which is passed on as it is: a template, say, or code."""
    text = value.get("$text") if isinstance(value, dict) and len(value) == 1 else None
    return text if isinstance(text, str) else None


def referable(result: Any) -> Json:
    """A step's result as the JSON that references point into. A decimal such as 1.250 is marked as exact."""
    data, decimals = as_json(result), set(_decimals_in(result))
    return _marked(data, decimals) if decimals else data


def _decimals_in(value: Any) -> Iterator[str]:
    if isinstance(value, Decimal):
        yield str(value)
    elif isinstance(value, dict) or is_record(value):
        yield from _decimals_in(list(fields_of(value).values()))
    elif isinstance(value, COLLECTIONS):
        for item in value:
            yield from _decimals_in(item)


def _marked(data: Json, decimals: set[str]) -> Json:
    if isinstance(data, dict):
        return {name: _marked(item, decimals) for name, item in data.items()}
    if isinstance(data, list):
        return [_marked(item, decimals) for item in data]
    return Exact(data) if isinstance(data, str) and data in decimals else data


def references_in(value: Json) -> list[Reference]:
    return [reference for text in _texts_in(value) if (reference := as_reference(text))]


def buried_in(value: Json, sources: Sequence[str]) -> list[str]:
    """References inside longer text. They would not be filled in, and a customer might be sent them as they are."""
    texts = [text.removeprefix("$$") for text in _texts_in(value) if not as_reference(text)]
    return [found[0] for text in texts for found in _REFERENCE.finditer(text) if found[1] in sources]


def _texts_in(value: Json) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list) and as_literal(value) is None:
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)


def fill(value: Json, results: Mapping[str, Json]) -> Json:
    """`value` with its references replaced. What is put in is data: it is never searched for references itself."""
    if (literal := as_literal(value)) is not None:
        return literal
    if isinstance(value, dict):
        return {name: fill(item, results) for name, item in value.items()}
    if isinstance(value, list):
        return [fill(item, results) for item in value]
    if reference := as_reference(value):
        if reference.source not in results:
            raise InvalidValue(f"{reference} refers to no result. There are: {list(results)}")
        return look_up(results[reference.source], reference.path, str(reference))
    return value[1:] if isinstance(value, str) and value.startswith("$$") else value


def look_up(value: Json, path: Sequence[str], label: str) -> Json:
    for part in path:
        if isinstance(value, dict) and part in value:
            value = value[part]
        elif isinstance(value, list) and part in map(str, range(len(value))):
            value = value[int(part)]
        else:
            fields = f". Its fields are {list(value)[:20]}" if isinstance(value, dict) else ""
            raise InvalidValue(f"{label}: the result has no {part!r}{fields}")
    return value


def types_at(schema: dict[str, Any], path: Sequence[str]) -> set[str] | None:
    """The JSON types that `schema` allows at `path`: empty if it has no such place, and None if it cannot tell."""
    options = _options(schema, schema)
    for part in path:
        options = [option for outer in options for inner in _inside(outer, part) for option in _options(inner, schema)]
    if not all(isinstance(option.get("type"), str) for option in options):
        return None
    return {option["type"] for option in options}


def _options(schema: Any, root: dict[str, Any], depth: int = 0) -> list[dict[str, Any]]:
    if not isinstance(schema, dict) or depth > 16:
        return [{}]
    if "$ref" in schema:
        return _options(root.get("$defs", {}).get(schema["$ref"].rpartition("/")[2]), root, depth + 1)
    choices = schema.get("anyOf") or schema.get("oneOf")
    return [option for choice in choices for option in _options(choice, root, depth + 1)] if choices else [schema]


def _inside(schema: dict[str, Any], part: str) -> list[Any]:
    kind = schema.get("type")
    if kind == "object":
        if part in schema.get("properties", {}):
            return [schema["properties"][part]]
        others = schema.get("additionalProperties", "properties" not in schema)
        return [] if others is False else [others]
    if kind == "array":
        return [schema.get("items", {})] if part.isdecimal() else []
    return [] if isinstance(kind, str) else [{}]
