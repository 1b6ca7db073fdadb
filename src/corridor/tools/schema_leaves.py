"""The plain values that a JSON schema describes, each with the names that lead to it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeAlias

Leaf: TypeAlias = tuple[tuple[str, ...], dict[str, Any]]


def leaves_of(schema: dict[str, Any]) -> Iterator[Leaf]:
    """A path reaches through lists, and has `*` for any key."""
    return _leaves(schema, schema, (), ())


def _leaves(schema: Any, root: dict[str, Any], path: tuple[str, ...], within: tuple[str, ...]) -> Iterator[Leaf]:
    """`within` has the references that led here, so that a recursive type ends."""
    if not isinstance(schema, dict):
        yield from [(path, {})] if schema else []
    elif reference := schema.get("$ref"):
        found = root
        for part in reference.split("/")[1:]:
            found = found.get(part, {})
        if reference not in within:
            yield from _leaves(found, root, path, (*within, reference))
    elif options := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf") or schema.get("prefixItems"):
        for option in options:
            yield from _leaves(option, root, path, within)
    elif schema.get("type") == "array":
        yield from _leaves(schema.get("items", {}), root, path, within)
    elif "properties" in schema:
        for name, inner in schema["properties"].items():
            yield from _leaves(inner, root, (*path, name), within)
    elif schema.get("type") == "object":
        yield from _leaves(schema.get("additionalProperties", {}), root, (*path, "*"), within)
    else:
        yield path, schema
