"""Variants of a type's validator, so that no value is converted twice.

A validator that turns dollars into cents must see dollars once. It must not see the cents that come back from the
journal, that sit in an instance, or that an edit left as they were.
"""

from __future__ import annotations

import contextlib
import contextvars
import copy
import functools
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import GetCoreSchemaHandler
from pydantic_core import SchemaValidator, core_schema

from corridor.values.comparing import copy_containers, difference, fields_of
from corridor.values.schemas import (
    Schema,
    beneath_validators,
    compiled,
    declared_on,
    function_of,
    has_validator,
    is_class,
    rewrite,
)

_SCALARS = ("int", "float", "decimal", "str", "bytes", "bool", "date", "time", "datetime", "timedelta", "uuid")
_CLASSES = ("model", "dataclass")


@dataclass(slots=True)
class _Revision:
    held: Mapping[str, Any]  # these fields keep these values
    typed: Collection[str] = ()  # these have passed their type, and have only `@field_validator`s to come
    probing: bool = False
    altered: set[str] = field(default_factory=set)
    refused: set[str] = field(default_factory=set)


_revision: contextvars.ContextVar[_Revision] = contextvars.ContextVar("revision")


class Validators:
    """For a type that runs code of the user's own. Each variant is built when it is first needed."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema

    @functools.cached_property
    def checking(self) -> SchemaValidator:
        """Takes an instance as it is. Pydantic would run the class's model validators on it again."""
        return compiled(rewrite(self._schema, _sparing_instances))

    @functools.cached_property
    def restoring(self) -> SchemaValidator:
        """Rebuilds a value from its recorded data, with none of the user's validators."""
        return compiled(rewrite(self._schema, _restoring))

    @functools.cached_property
    def vetting(self) -> SchemaValidator:
        """Fails for an instance that was made invalid after it was built. Its result is of no use."""
        return compiled(rewrite(self._schema, _vetting))

    def revise(self, old: Any, values: dict[str, Any], held: Collection[str], typed: Collection[str]) -> Any:
        """Validate `values`, which replace some or all of the fields of `old`, a record or None."""
        before = {} if old is None else fields_of(old)
        kept = {name: values[name] for name in held}
        untouched = before.keys() - values.keys()
        if untouched:
            altered, refused = self.probe(before)
            kept |= {name: before[name] for name in (altered | refused) & untouched}
        new = self._validate(before | values, _Revision(kept, typed))
        if not isinstance(new, dict):
            for name, value in kept.items():  # a model validator may have converted it again
                object.__setattr__(new, name, value)
        return new

    def probe(self, fields: dict[str, Any]) -> tuple[set[str], set[str]]:
        """The fields of a record that its validators would alter if they saw them again, and those refused."""
        probe = _Revision(fields, probing=True)
        with contextlib.suppress(Exception):
            again = fields_of(self._validate(fields, probe))
            probe.altered |= {name for name in fields if difference(fields[name], again.get(name)) is not None}
        return probe.altered, probe.refused

    def _validate(self, values: dict[str, Any], revision: _Revision) -> Any:
        token = _revision.set(revision)
        try:
            return self._revising.validate_python(copy_containers(values), by_name=True, strict=False)
        finally:
            _revision.reset(token)

    @functools.cached_property
    def _revising(self) -> SchemaValidator:
        schema = rewrite(self._schema, _sparing_instances)
        if schema["type"] != "definitions":
            return compiled(_with_held_fields(schema))
        root = schema["schema"]
        if root["type"] == "definition-ref":  # it holds others of its own type, whose fields are not the held ones
            [found] = [each for each in schema["definitions"] if each["ref"] == root["schema_ref"]]
            root = {key: value for key, value in found.items() if key != "ref"}
        return compiled(schema | {"schema": _with_held_fields(root)})


class AsHeld:
    """In `Annotated`, marks a value that was validated before: its type rebuilds it, and no validator converts it."""

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Schema:
        entered: list[str] = []

        def held(node: Schema) -> Schema:
            """A TypedDict or an alias is defined once and referred to, so this type gets a copy of its own."""
            if node["type"] != "definition-ref" or node["schema_ref"] in entered:
                return _restoring(node)
            try:
                defined = handler.resolve_ref_schema(node)
            except LookupError:  # a class that is still being defined
                return node
            if is_class(defined):  # an instance is not validated again in any case
                return node
            entered.append(node["schema_ref"])
            own = rewrite({key: value for key, value in defined.items() if key != "ref"}, held, classes=False)
            entered.pop()
            return own

        return rewrite(handler(source), held, classes=False)


def _sparing_instances(node: Schema) -> Schema:
    inner = beneath_validators(node)
    if inner is node or not is_class(node) or inner.get("revalidate_instances") == "always":
        return node

    def spare(value: Any, validate: Callable[[Any], Any]) -> Any:
        return value if isinstance(value, inner["cls"]) else validate(value)

    return core_schema.no_info_wrap_validator_function(spare, node)


def _restoring(node: Schema) -> Schema:
    if not has_validator(node):
        return node
    if node["type"] in _CLASSES:
        skipped = ["custom_init"]
        if not getattr(node["cls"], "__private_attributes__", None):  # `post_init` gives those their defaults
            skipped.append("post_init")
        return {key: value for key, value in node.items() if key not in skipped}
    if _builds_its_type(node):
        return node
    if node["type"] == "function-plain":
        return core_schema.any_schema()
    return node["schema"] if node["type"] == "function-before" else _loosened(node["schema"])


def _builds_its_type(node: Schema) -> bool:
    """Whether the recorded data is this function's input: it undoes a serializer, or belongs to a custom type."""
    owner = getattr(function_of(node), "__self__", None)
    if hasattr(owner, "__get_pydantic_core_schema__") and not hasattr(owner, "__pydantic_decorators__"):
        return True
    for each in (node, node.get("schema", {})):
        serializer = each.get("serialization", {})
        if "function" in serializer and not serializer.get("when_used", "").startswith("json"):
            return not getattr(serializer["function"], "__module__", "").startswith("pydantic")
    return False


def _loosened(node: Schema) -> Schema:
    """A type and its bounds describe what goes into an after-validator. What came out of it may be anything."""
    if node["type"] in _SCALARS:
        return core_schema.any_schema()
    if node["type"] == "nullable":
        return node | {"schema": _loosened(node["schema"])}
    return {key: value for key, value in node.items() if key not in ("min_length", "max_length")}


def _vetting(node: Schema) -> Schema:
    if node["type"] != "function-after" or not has_validator(node) or _builds_its_type(node):
        return _restoring(node)
    function = function_of(node)

    def converts(value: Any, *info: Any) -> Any:
        """Only a value that was converted may lie outside its bounds."""
        try:
            again = function(copy.deepcopy(value), *info)
        except (TypeError, AttributeError):  # it takes another type than it gives
            return value
        if difference(value, again) is None:
            raise ValueError("out of bounds")
        return value

    def checks(value: Any, *info: Any) -> Any:
        function(copy.deepcopy(value), *info)
        return value

    within = node | {"function": node["function"] | {"function": checks}}
    converted = node | {"function": node["function"] | {"function": converts}, "schema": _loosened(node["schema"])}
    return core_schema.union_schema([within, converted], mode="left_to_right")


def _with_held_fields(node: Schema, kind: Any = None) -> Schema:
    fields = node.get("fields")
    if node["type"] in _CLASSES or fields is None:
        return node | {"schema": _with_held_fields(node["schema"], node.get("cls", kind))}
    if isinstance(fields, list):
        return node | {"fields": [_holdable(each, each["name"], kind) for each in fields]}
    return node | {"fields": {name: _holdable(each, name, kind) for name, each in fields.items()}}


def _holdable(node: Schema, name: str, kind: Any) -> Schema:
    if node["type"].endswith("-field") or node["type"] == "default":
        return node | {"schema": _holdable(node["schema"], name, kind)}

    def hold(value: Any, validate: Callable[[Any], Any]) -> Any:
        revision = _revision.get()
        if name not in revision.held:
            return validate(value)
        if revision.probing:
            try:  # `value` is the held one, after any model validator that comes before the fields
                if difference(revision.held[name], validate(copy_containers(value))) is not None:
                    revision.altered.add(name)
            except Exception:  # a validator that expects text may fail in any way on the number that it made
                revision.refused.add(name)
        return revision.held[name]

    decorated = declared_on(kind, "field_validators")
    return core_schema.no_info_wrap_validator_function(hold, _typable(node, name, decorated))


def _typable(node: Schema, name: str, decorated: list[Any]) -> Schema:
    if node["type"] == "function-after" and function_of(node) in decorated:
        return node | {"schema": _typable(node["schema"], name, decorated)}

    def skip(value: Any, validate: Callable[[Any], Any]) -> Any:
        return value if name in _revision.get().typed else validate(value)

    return core_schema.no_info_wrap_validator_function(skip, node)
