"""Strict modes accept only part of JSON Schema. A schema is converted if its meaning survives, and never bent."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any

from corridor.providers.wire import Json

_SHAPE = {"type", "properties", "required", "additionalProperties", "items", "anyOf", "enum", "const", "$ref", "$defs"}
_COMMON = frozenset({*_SHAPE, "title", "description", "format"})
_BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minItems", "maxItems"}
_FORMATS = {None, "date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
_NOTES = ("title", "description", "default")
_MAX_DEPTH = 10
_MAX_CHOICES = 250


@dataclass(frozen=True, slots=True)
class Dialect:
    """What one provider's strict mode can say."""

    keywords: frozenset[str]
    optional_fields: bool
    recursion: bool


OPENAI = Dialect(_COMMON | _BOUNDS, optional_fields=False, recursion=True)
ANTHROPIC = Dialect(_COMMON | {"default"}, optional_fields=True, recursion=False)


class _Inexpressible(Exception):
    pass


def strict_form(schema: Json, dialect: Dialect) -> Json | None:
    """`schema` for a strict mode, or None if that would drop a rule, require an optional field or close a mapping."""
    if schema.get("type") != "object" or "anyOf" in schema:
        return None
    try:
        converted = _convert(schema, dialect, 0)
    except _Inexpressible:
        return None
    return converted if dialect.recursion or not _recursive(converted) else None


def with_schema(instructions: str, schema: Json) -> str:
    """For a provider that cannot enforce `schema`: ask for it in words."""
    ask = "Give your final answer as one JSON object that fits this JSON Schema, with no other text:"
    return f"{instructions}\n\n{ask}\n{json.dumps(schema, ensure_ascii=False)}".lstrip()


def _convert(node: Any, dialect: Dialect, depth: int) -> Json:
    if not isinstance(node, dict) or depth > _MAX_DEPTH:
        raise _Inexpressible
    if "examples" in node:  # they are no rule, so they can be told in words
        told = f"{node.get('description', '')} Examples: {json.dumps(node['examples'], ensure_ascii=False)}".lstrip()
        node = {keyword: value for keyword, value in node.items() if keyword != "examples"} | {"description": told}
    if not _expressible(node, dialect):
        raise _Inexpressible
    result = dict(node)
    if "$ref" in node and len(node) > 1:  # a reference may have no siblings
        result["anyOf"] = [{"$ref": result.pop("$ref")}]
    for keyword in node.keys() & {"properties", "$defs"}:
        result[keyword] = {name: _convert(child, dialect, depth + 1) for name, child in node[keyword].items()}
    if "anyOf" in node:
        result["anyOf"] = [_convert(child, dialect, depth + 1) for child in node["anyOf"]]
    if "items" in node:
        result["items"] = _convert(node["items"], dialect, depth + 1)
    if "properties" in node:
        result.update(additionalProperties=False, required=node.get("required", []))
    return result


def _expressible(node: Json, dialect: Dialect) -> bool:
    if node.keys() - dialect.keywords or not node.keys() & {"type", "anyOf", "$ref"}:
        return False
    if node.get("format") not in _FORMATS or len(node.get("enum", ())) > _MAX_CHOICES:
        return False
    if any(isinstance(choice, dict | list) for choice in [*node.get("enum", ()), node.get("const")]):
        return False
    if "anyOf" in node:
        return node.keys() <= {"anyOf", *_NOTES}
    if "$ref" in node:
        return str(node["$ref"]).startswith("#/$defs/") and node.keys() <= {"$ref", *_NOTES}
    kinds = node["type"] if isinstance(node.get("type"), list) else [node.get("type")]
    if "array" in kinds and "items" not in node:
        return False
    if "object" not in kinds:
        return True
    if "properties" not in node or node.get("additionalProperties", False) is not False:
        return False
    fields, required = set(node["properties"]), set(node.get("required", ()))
    return required <= fields if dialect.optional_fields else required == fields


def _recursive(schema: Json) -> bool:
    """Definitions that refer to no remaining one are struck off. What cannot be struck off is a cycle."""
    remaining = {
        f'"#/$defs/{name}"': json.dumps(body, ensure_ascii=False) for name, body in schema.get("$defs", {}).items()
    }
    while leaves := [name for name, body in remaining.items() if not any(other in body for other in remaining)]:
        for name in leaves:
            del remaining[name]
    return bool(remaining)
