"""Walking and rewriting pydantic's core schemas."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

from pydantic_core import SchemaValidator

Schema: TypeAlias = Any  # a core schema: a dict whose "type" decides its other keys

_CHILDREN = (
    "schema",
    "items_schema",
    "keys_schema",
    "values_schema",
    "extras_schema",
    "lax_schema",
    "strict_schema",
    "json_schema",
    "python_schema",
    "arguments_schema",
    "choices",
    "steps",
    "fields",
    "definitions",
)


def rewrite(schema: Schema, change: Callable[[Schema], Schema], *, classes: bool = True) -> Schema:
    """A copy of `schema` in which `change` has replaced each node, from the leaves up; those of `classes` too."""
    if isinstance(schema, list | tuple):
        return type(schema)(rewrite(item, change, classes=classes) for item in schema)
    if not isinstance(schema, dict):
        return schema
    if not _is_node(schema):
        return {name: rewrite(item, change, classes=classes) for name, item in schema.items()}
    if not classes and is_class(schema):
        return schema
    node = schema | {key: rewrite(schema[key], change, classes=classes) for key in _CHILDREN if key in schema}
    reference = node.pop("ref", None)
    changed = change(node)
    return changed if reference is None else changed | {"ref": reference}


def nodes_in(schema: Schema, *, classes: bool = True) -> list[Schema]:
    found = []

    def note(node: Schema) -> Schema:
        found.append(node)
        return node

    rewrite(schema, note, classes=classes)
    return found


def is_class(node: Schema) -> bool:
    """Whether it is a model or a dataclass, or one of the validators that such a class has for itself."""
    inner = beneath_validators(node)
    if inner["type"] not in ("model", "dataclass"):
        return False
    return inner is node or function_of(node) in declared_on(inner["cls"], "model_validators")


def declared_on(kind: Any, group: str) -> list[Any]:
    """The functions of a class's "model_validators" or "field_validators"."""
    return [each.func for each in getattr(getattr(kind, "__pydantic_decorators__", None), group, {}).values()]


def _is_node(schema: dict[Any, Any]) -> bool:
    """The other dicts hold nodes by name: the fields of a model, or the cases of a tagged union."""
    return isinstance(schema.get("type"), str)


def compiled(schema: Schema) -> SchemaValidator:
    # Otherwise each model in the schema would be validated as its class says, and not as it was rewritten.
    return SchemaValidator(schema, _use_prebuilt=False)


def function_of(node: Schema) -> Any:
    """The function that a validator's node calls, or None for any other node."""
    return node["function"]["function"] if node["type"].startswith("function-") else None


def is_pydantics(function: Any) -> bool:
    """Whether it is part of a standard type, such as a path or a URL, and no validator that a user wrote."""
    while isinstance(function, functools.partial):
        function = function.func
    module = getattr(function, "__module__", None) or ""
    return module.startswith("pydantic") and not module.endswith("_v1")  # those wrap a user's `@validator`


def has_validator(node: Schema) -> bool:
    """Whether this node runs a user's code, which may convert a value as well as check it."""
    if function := function_of(node):
        return not isinstance(function, type) and not is_pydantics(function)
    return bool(node.get("post_init") or node.get("custom_init"))


def beneath_validators(node: Schema) -> Schema:
    while function_of(node) and "schema" in node:
        node = node["schema"]
    return node
