"""Forms made from a JSON Schema or from a value, and read back."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from corridor.errors import InvalidValue
from corridor.server.console import wording
from corridor.server.console.field import REMOVED, Field, Kind, Posted, slot_in
from corridor.server.schemas import allows_null
from corridor.values.entered import no_such_field, takes_no_point
from corridor.values.money import Amounts, Money, Unit, with_money
from corridor.values.packing import as_json

Schema: TypeAlias = Mapping[str, Any]
# Gives the unit of each amount in some values, by its dotted path. One of the values may name the currency.
UnitsOf: TypeAlias = Callable[[dict[str, Any]], Mapping[str, Unit]]

_KINDS: dict[str, Kind] = {"string": "line", "integer": "integer", "number": "number", "None": "loose"}
_HINTS = {"json": "As JSON.", "loose": "Text, or JSON.", "date": "As 2030-12-31.", "date-time": "As 2030-12-31T09:00Z."}
_PROSE = (None, "text", "message", "body", "description")
# Past these, a part is edited as JSON. A type may hold itself.
_DEEPEST = 5
_MOST_VALUES = 200


# From a schema


def from_schema(prefix: str, schema: Schema, label: str) -> list[Field]:
    """One field for each property of an object; or else one for the whole."""
    top = _resolved(schema, schema)
    if top.get("type") == "null":
        return []
    maker = _Maker(schema, Amounts.in_schema(schema).places)
    whole = maker.field(prefix, None, label, schema, bool(top) and not allows_null(schema), ("value",), ())
    return list(whole.parts) if whole.kind == "group" else [whole]


@dataclass(frozen=True, slots=True)
class _Maker:
    root: Schema
    amounts: Mapping[tuple[str, ...], Money]

    def field(
        self,
        name: str,
        key: str | None,
        label: str,
        given: Any,
        required: bool,
        place: tuple[str, ...],
        outer: tuple[str, ...],
    ) -> Field:
        """`outer` are the types that it is within."""
        schema = _resolved(given, self.root)
        nullable = required and bool(schema) and allows_null(given)
        description = schema.get("description", "")
        made = Field(name, key, label, "json", "", required and not nullable, description, nullable=nullable)
        if money := self.amounts.get(place):
            unit = money.unit({})
            how = _how_to_type(unit) if unit else "As money: 70 is $70.00, or ¥70."
            hint = description.replace(money.for_a_model(), "") + how
            return replace(made, label=wording.amount_label(label), kind="money", unit=unit, hint=hint)
        reference = schema.get("$ref")
        has_room = len(place) <= _DEEPEST and reference not in outer
        outer = (*outer, reference) if reference else outer
        if has_room and schema.get("properties"):
            needed = schema.get("required", ())
            parts = (
                self.field(f"{name}.{each}", each, wording.label(each), part, each in needed, (*place, each), outer)
                for each, part in schema["properties"].items()
            )
            return replace(made, kind="group", parts=tuple(parts))
        if has_room and schema.get("type") == "array" and schema.get("items") and "prefixItems" not in schema:
            row = self.field(f"{name}.{slot_in(name)}", "", label, schema["items"], True, (*place, "*"), outer)
            return replace(made, kind="list", blank=row)
        return _leaf(made, schema)


def _leaf(field: Field, schema: Schema) -> Field:
    choices = (True, False) if schema.get("type") == "boolean" else tuple(schema.get("enum", ()))
    if "const" in schema:
        choices = (schema["const"],)
    kind = _KINDS.get(str(schema.get("type")), "json")
    if choices:
        kind = "choice"
    elif kind == "line" and field.key in _PROSE:
        kind = "text"
    form = str(schema.get("format", ""))
    hint = field.hint or _HINTS.get(kind) or _HINTS.get(form, form)
    if schema.get("default") not in (None, "", [], {}):
        hint = f"{hint} If empty, {wording.line(schema['default'], 60)}.".strip()
    return replace(field, kind=kind, hint=hint, choices=choices)


def _resolved(schema: Any, root: Schema) -> Schema:
    """Without its reference, and without the null of an optional value."""
    if not isinstance(schema, Mapping):
        return {}
    others = [each for each in schema.get("anyOf", ()) if each.get("type") != "null"]
    if len(others) == 1:
        schema = {**schema, **others[0]}
    return {**root.get("$defs", {}).get(schema.get("$ref", "").rpartition("/")[2], {}), **schema}


def read(fields: list[Field], form: Posted, schema: Schema | None = None) -> Any:
    """The value that `from_schema` made these fields for. An empty optional field is left to its default."""
    values = _filled(fields, form)
    value = values if fields and fields[0].key is not None else values.get(None)
    schema = schema or {}
    amounts = Amounts.in_schema(schema)
    units = amounts.units({"value": _with_defaults(value, schema, schema)})
    # With a stand-in for every currency, this finds the amounts that have none.
    for path in Amounts(dict.fromkeys(amounts.places, Money("usd"))).units({"value": value}).keys() - units.keys():
        raise _needs_currency(wording.label(path.rpartition(".")[2]))
    return _read_amounts(value, units, "value")


def refuse_others(fields: list[Field], form: Posted, prefix: str) -> None:
    """A link or a script may name a field that the form does not have."""
    known = tuple(each.name for field in fields for each in field.walk(form))
    for name in form:
        if name.startswith(f"{prefix}.") and name.removesuffix(REMOVED) not in known:
            raise no_such_field("this form", name[:200], name, known)


def _filled(fields: list[Field], form: Posted) -> dict[str | None, Any]:
    values: dict[str | None, Any] = {}
    for field in fields:
        if field.required or field.is_changed(form):
            values[field.key] = _entered(field, form)
        elif field.nullable:
            values[field.key] = None
    return values


def _entered(field: Field, form: Posted) -> Any:
    if field.kind == "group" and not form.get(field.name):
        return _filled(list(field.parts), form)
    if field.kind == "list" and not form.get(field.name):
        return [_entered(row, form) for row in field.kept_rows(form)]
    return field.parse(form.get(field.name, ""))


def _with_defaults(value: Any, schema: Any, root: Schema) -> Any:
    """A currency that was left empty has its default."""
    schema = _resolved(schema, root)
    if isinstance(value, list):
        return [_with_defaults(item, schema.get("items"), root) for item in value]
    if not isinstance(value, dict):
        return value
    named, others = schema.get("properties", {}), schema.get("additionalProperties")
    defaults = {key: part["default"] for key, part in named.items() if "default" in part}
    return defaults | {key: _with_defaults(item, named.get(key, others), root) for key, item in value.items()}


# From a value


def from_values(prefix: str, values: Mapping[str, Any], units_of: UnitsOf) -> list[Field]:
    """Fields to edit these values in. They are named by position, as a key may be any text."""
    data = as_json(dict(values))
    units = units_of(data)
    return [_holding(f"{prefix}.{at}", key, wording.label(key), data[key], units, key) for at, key in enumerate(data)]


def _holding(name: str, key: str, label: str, value: Any, units: Mapping[str, Unit], path: str) -> Field:
    shown = wording.visible(wording.text(with_money(value, units, f".{path}")))
    made = Field(name, key, label, "json", shown, held=value)
    if unit := units.get(path):
        made = replace(made, label=wording.amount_label(label), initial="" if value is None else shown)
        return replace(made, kind="money", hint=_how_to_type(unit), unit=unit)
    if isinstance(value, str):
        shown = shown.replace("\r\n", "\n").replace("\r", "\n")  # as a browser will send it back
        return replace(made, kind="text" if "\n" in shown or len(shown) > 60 else "line", initial=shown)
    if isinstance(value, bool):
        return replace(made, kind="choice", choices=(True, False), required=True)
    if isinstance(value, int | float):
        return replace(made, kind="number")
    if value is None:
        return replace(made, kind="loose")
    if not value or name.count(".") > _DEEPEST or shown.count("\n") > _MOST_VALUES:
        return replace(made, hint=_HINTS["json"])
    if isinstance(value, dict):
        parts = [
            _holding(f"{name}.{at}", each, wording.label(each), value[each], units, f"{path}.{each}")
            for at, each in enumerate(value)
        ]
        return replace(made, kind="group", initial="", parts=tuple(parts))
    rows = [_holding(f"{name}.{at}", "", label, item, units, f"{path}.{at}") for at, item in enumerate(value)]
    blank = _emptied(_holding(f"{name}.{slot_in(name)}", "", label, value[0], units, f"{path}.0"))
    return replace(made, kind="list", initial="", parts=tuple(rows), blank=blank)


def _emptied(field: Field) -> Field:
    """A new row keeps the currency of the row that it is made from, as its amounts are shown in that."""
    within = field.parts if field.kind == "group" else ()
    currencies = {part.unit.currency for part in within if part.unit}
    parts = tuple(part if part.initial.upper() in currencies else _emptied(part) for part in within)
    return replace(field, initial="", held=None, required=False, parts=parts, is_new=True)


def edits(fields: list[Field], form: Posted, values: Mapping[str, Any], units_of: UnitsOf) -> dict[str, Any]:
    """Only what was changed in `values`. One that merely passed through the form must stay exactly what it was."""
    before, by_key = as_json(dict(values)), {field.key or "": field for field in fields}
    changed = {key: _edited(field, form) for key, field in by_key.items() if field.is_changed(form)}
    units = units_of(before | changed)
    for path, unit in units_of(before).items():
        key = path if path in by_key else path.partition(".")[0]
        if units.get(path) != unit and key in by_key:  # $70.00 must not turn into ¥7,000 with its currency
            changed[key] = _edited(by_key[key], form)
    for key, value in changed.items():
        if by_key[key].kind == "money" and key not in units:
            raise _needs_currency(by_key[key].label)
        changed[key] = _read_amounts(value, units, key)
        if _has_new_point(before[key], changed[key]):
            raise takes_no_point(by_key[key].label)
    return {key: value for key, value in changed.items() if by_key[key].kind != "money" or value != before[key]}


def _edited(field: Field, form: Posted) -> Any:
    """Every amount comes back as text, to be read in the currency that the edits leave it in."""
    if field.kind == "group" and not form.get(field.name):
        # What is left empty in a new row gets its default. A list that is left empty is an empty list.
        filled = [part for part in field.parts if not part.is_new or part.kind == "list" or part.is_changed(form)]
        return {part.key: _edited(part, form) for part in filled}
    if field.kind == "list" and not form.get(field.name):
        return [_edited(row, form) for row in field.kept_rows(form)]
    if field.is_changed(form) or field.kind == "money" or (field.kind == "json" and field.initial):
        return field.parse(form.get(field.name, field.initial))
    return field.held


def _read_amounts(value: Any, units: Mapping[str, Unit], path: str) -> Any:
    if value is not None and (unit := units.get(path)):
        return _read_amount(value, unit, path)
    if isinstance(value, dict):
        return {key: _read_amounts(item, units, f"{path}.{key}") for key, item in value.items()}
    if isinstance(value, list):
        return [_read_amounts(item, units, f"{path}.{index}") for index, item in enumerate(value)]
    return value


def _read_amount(value: Any, unit: Unit, path: str) -> int:
    if not isinstance(value, str):  # within JSON, 70 could be either
        example = unit.show(70 * 10**unit.digits)
        raise InvalidValue(f'write the amount {value!r} as money in quotes, as in "{example}"', code="not_money")
    try:
        return unit.read(value)
    except InvalidValue as error:
        if path == "value":  # the form's only field
            raise
        raise InvalidValue(f"{wording.place(path.removeprefix('value.'))}: {error.reason}", code=error.code) from None


def _has_new_point(before: Any, after: Any) -> bool:
    """An int's type refuses 70.5, but takes 70.00 for 70: a hundredth of what was meant, if it counts cents."""
    if isinstance(after, dict) and isinstance(before, dict):
        return any(_has_new_point(before.get(key), item) for key, item in after.items())
    if isinstance(after, list) and isinstance(before, list) and before:
        return any(_has_new_point(before[min(index, len(before) - 1)], item) for index, item in enumerate(after))
    return isinstance(after, float) and after.is_integer() and not isinstance(before, float)


def _needs_currency(label: str) -> InvalidValue:
    return InvalidValue(f"{label} needs a currency's three-letter code beside it", code="not_money")


def _how_to_type(unit: Unit) -> str:
    return f"In {unit.currency}: 70 is {unit.show(70 * 10**unit.digits)}."
