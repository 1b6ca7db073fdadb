"""Forms made from a JSON Schema or from a value, and read back."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from corridor.errors import InvalidValue
from corridor.server.console import wording
from corridor.server.schemas import allows_null
from corridor.values.money import Amounts, Money, Unit, with_money
from corridor.values.packing import as_json

Schema: TypeAlias = Mapping[str, Any]
Kind: TypeAlias = Literal["line", "text", "integer", "number", "money", "json", "loose", "choice"]
# Gives the unit of each amount in some values, by its dotted path. One of the values may name the currency.
UnitsOf: TypeAlias = Callable[[dict[str, Any]], Mapping[str, Unit]]

_KINDS: dict[str, Kind] = {"string": "line", "integer": "integer", "number": "number", "None": "loose"}
_HINTS = {"json": "As JSON.", "loose": "Text, or JSON."}
_PROSE = (None, "text", "message", "body", "description")


@dataclass(frozen=True, slots=True)
class Field:
    """`loose` takes JSON, or else text. A field with no `key` is the whole value."""

    name: str
    key: str | None
    label: str
    kind: Kind
    initial: str = ""
    required: bool = False
    hint: str = ""
    choices: tuple[Any, ...] = ()
    unit: Unit | None = None

    @property
    def options(self) -> list[tuple[str, str]]:
        words = {"true": "Yes", "false": "No"}
        return [(json.dumps(it), words.get(json.dumps(it)) or wording.text(it, None)) for it in self.choices]

    def parse(self, given: str) -> Any:
        """An amount stays text, until its currency is known."""
        if self.kind in ("line", "text"):
            return given
        if self.kind == "money":
            return given.strip() or None
        try:
            value = json.loads(given)
        except (ValueError, RecursionError):
            if self.kind == "loose":
                return given
            wanted = {"number": "a number", "integer": "a whole number"}.get(self.kind)
            raise InvalidValue(f"{self.label} must be {wanted or 'valid JSON, with text in double quotes'}") from None
        if self.kind == "integer" and isinstance(value, float):
            raise _takes_no_point(self.label)
        return value


def from_schema(prefix: str, schema: Schema, label: str) -> list[Field]:
    """One field for each property of an object; or else one for the whole."""
    top, places = _resolved(schema, schema), Amounts.in_schema(schema).places
    if top.get("type") == "null":
        return []
    if not top.get("properties"):
        is_optional = not top or allows_null(schema)
        return [_field(prefix, None, label, top, not is_optional, places.get(("value",)))]
    fields = []
    for key, part in top["properties"].items():
        required, money = key in top.get("required", ()), places.get(("value", key))
        fields.append(_field(f"{prefix}.{key}", key, wording.label(key), _resolved(part, schema), required, money))
    return fields


def read(fields: list[Field], form: Mapping[str, str], schema: Schema | None = None) -> Any:
    """The value that `from_schema` made these fields for. An empty optional field is left to its default."""
    values = {f.key: f.parse(form.get(f.name, "")) for f in fields if f.required or form.get(f.name)}
    value = values if fields and fields[0].key is not None else values.get(None)
    schema = schema or {}
    known = value
    if isinstance(value, dict):  # a currency that was left empty has its default
        properties = _resolved(schema, schema).get("properties", {})
        known = {key: part["default"] for key, part in properties.items() if "default" in part} | value
    units = Amounts.in_schema(schema).units({"value": known})
    for field in fields:
        if field.kind == "money" and field.key and field.key in values and f"value.{field.key}" not in units:
            raise _needs_currency(field.label)
    return _read_amounts(value, units, "value")


def from_values(prefix: str, values: Mapping[str, Any], units_of: UnitsOf) -> list[Field]:
    """Fields to edit these values in."""
    data = as_json(dict(values))
    units, fields = units_of(data), []
    for index, (key, value) in enumerate(with_money(data, units).items()):
        name, label, shown = f"{prefix}.{index}", wording.label(key), wording.visible(wording.text(value))
        if unit := units.get(key):
            initial = "" if value is None else shown
            fields.append(Field(name, key, label, "money", initial, hint=_how_to_type(unit), unit=unit))
        elif isinstance(value, str):
            shown = shown.replace("\r\n", "\n").replace("\r", "\n")  # as a browser will send it back
            fields.append(Field(name, key, label, "text" if "\n" in shown or len(shown) > 60 else "line", shown))
        elif type(value) in (int, float):
            fields.append(Field(name, key, label, "number", shown))
        else:
            fields.append(Field(name, key, label, "loose" if value is None else "json", shown))
    return fields


def edits(fields: list[Field], form: Mapping[str, str], values: Mapping[str, Any], units_of: UnitsOf) -> dict[str, Any]:
    """Only what was changed in `values`. One that merely passed through the form must stay exactly what it was."""
    before, typed = as_json(dict(values)), {f.key or "": form.get(f.name, f.initial) for f in fields}
    by_key = {f.key or "": f for f in fields}
    changed = {key: f.parse(typed[key]) for key, f in by_key.items() if typed[key] != f.initial}
    units = units_of(before | changed)
    for path, unit in units_of(before).items():
        key = path if path in by_key else path.partition(".")[0]
        if units.get(path) != unit and key in by_key:  # $70.00 must not turn into ¥7,000 with its currency
            changed[key] = by_key[key].parse(typed[key])
    for key, value in changed.items():
        if by_key[key].kind == "money" and key not in units:
            raise _needs_currency(by_key[key].label)
        changed[key] = _read_amounts(value, units, key)
        if _has_new_point(before[key], changed[key]):
            raise _takes_no_point(by_key[key].label)
    return {key: value for key, value in changed.items() if by_key[key].kind != "money" or value != before[key]}


def _read_amounts(value: Any, units: Mapping[str, Unit], path: str) -> Any:
    if value is not None and (unit := units.get(path)):
        if not isinstance(value, str):  # within JSON, 70 could be either
            example = unit.show(70 * 10**unit.digits)
            raise InvalidValue(f'write the amount {value!r} as money in quotes, as in "{example}"', code="not_money")
        return unit.read(value)
    if isinstance(value, dict):
        return {key: _read_amounts(item, units, f"{path}.{key}") for key, item in value.items()}
    if isinstance(value, list):
        return [_read_amounts(item, units, f"{path}.{index}") for index, item in enumerate(value)]
    return value


def _has_new_point(before: Any, after: Any) -> bool:
    """An int's type refuses 70.5, but takes 70.00 for 70: a hundredth of what was meant, if it counts cents."""
    if isinstance(after, dict) and isinstance(before, dict):
        return any(_has_new_point(before.get(key), item) for key, item in after.items())
    if isinstance(after, list) and isinstance(before, list) and before:
        return any(_has_new_point(before[min(index, len(before) - 1)], item) for index, item in enumerate(after))
    return isinstance(after, float) and after.is_integer() and not isinstance(before, float)


def _needs_currency(label: str) -> InvalidValue:
    return InvalidValue(f"{label} needs a currency's three-letter code beside it", code="not_money")


def _takes_no_point(label: str) -> InvalidValue:
    return InvalidValue(f"{label} takes a whole number, written with no decimal point")


def _how_to_type(unit: Unit) -> str:
    return f"In {unit.currency}: 70 is {unit.show(70 * 10**unit.digits)}."


def _field(name: str, key: str | None, label: str, schema: Schema, required: bool, money: Money | None) -> Field:
    if money:
        unit = money.unit({})
        hint = _how_to_type(unit) if unit else "As money: 70 is $70.00, or ¥70."
        description = schema.get("description", "").replace(money.for_a_model(), "")
        return Field(name, key, label, "money", "", required, f"{description} {hint}".strip(), unit=unit)
    choices = (True, False) if schema.get("type") == "boolean" else tuple(schema.get("enum", ()))
    kind = _KINDS.get(str(schema.get("type")), "json")
    if choices:
        kind = "choice"
    elif kind == "line" and key in _PROSE:
        kind = "text"
    hint = schema.get("description") or _HINTS.get(kind) or schema.get("format", "")
    return Field(name, key, label, kind, "", required, hint, choices)


def _resolved(schema: Any, root: Schema) -> Schema:
    """Without its reference, and without the null of an optional value."""
    if not isinstance(schema, Mapping):
        return {}
    others = [each for each in schema.get("anyOf", ()) if each.get("type") != "null"]
    if len(others) == 1:
        schema = {**schema, **others[0]}
    return {**root.get("$defs", {}).get(schema.get("$ref", "").rpartition("/")[2], {}), **schema}
