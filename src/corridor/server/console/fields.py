"""Forms made from a JSON Schema or from a value, and read back."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from corridor.errors import InvalidValue
from corridor.server.console import wording
from corridor.server.schemas import allows_null
from corridor.values.packing import as_json

Schema = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Field:
    """`loose` takes JSON, or else text. A field with no `key` is the whole value."""

    name: str
    key: str | None
    label: str
    kind: Literal["line", "text", "number", "json", "loose", "choice"]
    initial: str = ""
    required: bool = False
    hint: str = ""
    choices: tuple[Any, ...] = ()

    @property
    def options(self) -> list[tuple[str, str]]:
        words = {"true": "Yes", "false": "No"}
        return [(json.dumps(it), words.get(json.dumps(it)) or wording.text(it, None)) for it in self.choices]

    def parse(self, given: str) -> Any:
        if self.kind in ("line", "text"):
            return given
        try:
            return json.loads(given)
        except (ValueError, RecursionError):
            if self.kind == "loose":
                return given
            wanted = "a number" if self.kind == "number" else "valid JSON, with text in double quotes"
            raise InvalidValue(f"{self.label} must be {wanted}") from None


def from_schema(prefix: str, schema: Schema, label: str) -> list[Field]:
    """One field for each property of an object; or else one for the whole."""
    top = _resolved(schema, schema)
    if top.get("type") == "null":
        return []
    if not top.get("properties"):
        optional = not top or allows_null(schema)
        return [_field(prefix, None, label, top, not optional)]
    return [
        _field(f"{prefix}.{key}", key, wording.label(key), _resolved(part, schema), key in top.get("required", ()))
        for key, part in top["properties"].items()
    ]


def read(fields: list[Field], form: Mapping[str, str]) -> Any:
    """The value that `from_schema`'s fields describe. An empty optional field is left to its default."""
    values = {f.key: f.parse(form.get(f.name, "")) for f in fields if f.required or form.get(f.name)}
    return values if fields and fields[0].key is not None else values.get(None)


def from_values(prefix: str, values: Mapping[str, Any]) -> list[Field]:
    """Fields to edit these values in."""
    fields = []
    for index, (key, value) in enumerate(values.items()):
        name, shown = f"{prefix}.{index}", wording.visible(wording.text(value))
        data = as_json(value)
        kind: Any = "json"
        if type(data) in (int, float):
            kind = "number"
        elif data is None:
            kind = "loose"
        elif isinstance(data, str):
            shown = shown.replace("\r\n", "\n").replace("\r", "\n")  # as a browser will send it back
            kind = "text" if "\n" in shown or len(shown) > 60 else "line"
        fields.append(Field(name, key, wording.label(key), kind, shown))
    return fields


def edits(fields: list[Field], form: Mapping[str, str]) -> dict[str, Any]:
    """Only what was changed. A value that merely passed through the form must stay exactly what it was."""
    return {f.key or "": f.parse(form[f.name]) for f in fields if form.get(f.name, f.initial) != f.initial}


def _field(name: str, key: str | None, label: str, schema: Schema, required: bool) -> Field:
    choices = (True, False) if schema.get("type") == "boolean" else tuple(schema.get("enum", ()))
    prose = key is None or key in ("text", "message", "body", "description")
    kinds = {"string": "text" if prose else "line", "integer": "number", "number": "number", "None": "loose"}
    kind: Any = "choice" if choices else kinds.get(str(schema.get("type")), "json")
    hint = schema.get("description") or {"json": "As JSON.", "loose": "Text, or JSON."}.get(kind, "")
    return Field(name, key, label, kind, "", required, hint or schema.get("format", ""), choices)


def _resolved(schema: Any, root: Schema) -> Schema:
    """Without its reference, and without the null of an optional value."""
    if not isinstance(schema, Mapping):
        return {}
    others = [each for each in schema.get("anyOf", ()) if each.get("type") != "null"]
    if len(others) == 1:
        schema = {**schema, **others[0]}
    return {**root.get("$defs", {}).get(schema.get("$ref", "").rpartition("/")[2], {}), **schema}
