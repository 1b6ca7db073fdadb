"""Amounts of money. Code and models count in a currency's smallest unit; people see and type `$70.00`."""

from __future__ import annotations

import dataclasses
import functools
import re
import typing
from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from decimal import Decimal
from string import ascii_letters
from typing import Any, NamedTuple

from corridor.errors import InvalidValue, UsageError
from corridor.values.packing import Json

# Babel's English has only these currencies' codes.
_SYMBOLS = {"BHD": "BD", "JOD": "JD", "KWD": "KD", "OMR": "RO", "TND": "DT"}
_SCHEMA_KEYWORD = "x-money"
_TYPED = re.compile(
    r"(?P<sign>-?)\s*(?P<before>[^\d.,\s-]*)\s*(?P<sign2>-?)(?P<number>[0-9.,]{1,40})\s*(?P<after>[^\d\s]*)"
)
_LONGEST = 100  # characters of a typed amount
_MOST_DIGITS = 18
_BARE = re.compile(r"\s*-?\s*[0-9]{1,40}\s*")
_NUMBER = re.compile(r"(?P<whole>[0-9]+|[1-9][0-9]{0,2}(,[0-9]{3})+)(\.(?P<fraction>[0-9]+))?")


class Unit(NamedTuple):
    """A currency, and how many of an amount's digits come after the point."""

    currency: str
    digits: int

    @property
    def symbol(self) -> str:
        return _symbol_of(self.currency)

    def show(self, amount: int) -> str:
        whole, fraction = divmod(abs(amount), 10**self.digits)
        number = f"{whole:,}.{fraction:0{self.digits}}" if self.digits else f"{whole:,}"
        gap = " " if self.symbol[-1:].isalpha() else ""
        return f"{'-' if amount < 0 else ''}{self.symbol}{gap}{number}"

    def read(self, text: str) -> int:
        """An amount as a person types it, with or without a symbol. Raises `InvalidValue` unless it has one reading."""
        text = text.strip()
        typed = _TYPED.fullmatch(text.replace(self.symbol, self.currency)) if len(text) <= _LONGEST else None
        number = _NUMBER.fullmatch(typed["number"]) if typed else None
        how = f"write it as {self.show(1234 * 10**self.digits + 10**self.digits // 2)}"
        if typed is None or number is None or (typed["sign"] and typed["sign2"]):
            raise InvalidValue(f"{text[:60]!r} is not an amount: {how}", code="not_money")
        for mark in filter(None, (typed["before"], typed["after"])):
            if mark.upper() not in (self.currency, self.symbol.upper(), self.symbol[-1:].strip(ascii_letters)):
                raise InvalidValue(f"{text[:60]!r} is not in {self.currency}: {how}", code="not_money")
        fraction = number["fraction"] or ""
        if len(fraction) > self.digits:
            raise InvalidValue(
                f"{self.currency} has {self.digits} decimals, and {text!r} more: {how}", code="not_money"
            )
        if self.digits == 3 and number["whole"].count(",") == 1 and not fraction:
            raise InvalidValue(f"the comma in {text!r} could be a decimal one: {how}", code="not_money")
        amount = int(number["whole"].replace(",", "") + fraction.ljust(self.digits, "0"))
        return -amount if typed["sign"] or typed["sign2"] else amount


@dataclass(frozen=True, eq=False)
class Money:
    """Marks an amount in a currency's smallest unit: `Annotated[int, Money("usd")]`.

    Args:
        currency_from: The argument or field beside it that holds the currency's code.
        digits: For a provider that counts some currencies in its own way, as in `{"isk": 2}`.
    """

    currency: str | None = None
    _: KW_ONLY
    currency_from: str | None = None
    digits: Mapping[str, int] | None = None

    def __post_init__(self) -> None:
        if (self.currency is None) == (self.currency_from is None):
            raise UsageError('Money takes a currency, as in Money("usd"), or else Money(currency_from="currency")')
        if self.digits is not None and not _is_table_of_digits(self.digits):
            raise UsageError(
                f'Money takes digits from 0 to {_MOST_DIGITS}, as in {{"isk": 2}}; got {self.digits!r:.80}'
            )
        if self.currency is not None and self.unit({}) is None:
            raise UsageError(f"Money({self.currency!r}) needs a currency's three-letter code, such as 'usd'")

    def unit(self, beside: Mapping[str, Json]) -> Unit | None:
        """None if what stands for its currency is not one."""
        code = self.currency or beside.get(self.currency_from or "")
        if not isinstance(code, str) or (usual := _usual_unit(code.strip().upper())) is None:
            return None
        own = {currency.upper(): digits for currency, digits in (self.digits or {}).items()}
        return Unit(usual.currency, own.get(usual.currency, usual.digits))

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> Any:
        described = handler(schema)
        described["description"] = f"{described.get('description', '')} {self.for_a_model()}".strip()
        return described

    def for_a_model(self) -> str:
        if unit := self.unit({}):
            return f"A whole number in the smallest unit of {unit.currency}: 7000 is {unit.show(7000)}."
        return f"A whole number in the smallest unit of `{self.currency_from}`: 7000 is $70.00, or ¥7,000."


@dataclass(frozen=True, slots=True)
class Amounts:
    """Where the amounts are in a value of some type. Each place is a path of fields, in which `*` is a list's items."""

    places: Mapping[tuple[str, ...], Money]

    @classmethod
    def of(cls, fields: Mapping[str, Any], owner: str) -> Amounts:
        return cls(dict(_places(fields, (), owner)))

    @classmethod
    def within(cls, kind: Any) -> Amounts:
        """In a value of any type, which may itself be an amount. It is taken to be the field `value`."""
        return cls.of({"value": kind}, getattr(kind, "__name__", "this type"))

    @classmethod
    def in_schema(cls, schema: Mapping[str, Json]) -> Amounts:
        """What `mark` recorded."""
        marks = schema.get(_SCHEMA_KEYWORD, ())
        return cls({tuple(mark["place"]): Money(**mark["money"]) for mark in marks})

    def mark(self, schema: dict[str, Json]) -> dict[str, Json]:
        """A JSON Schema that says where these are, so that a form can be made without the type."""
        marks = [{"place": list(place), "money": dataclasses.asdict(money)} for place, money in self.places.items()]
        return schema | {_SCHEMA_KEYWORD: marks} if marks else schema

    def units(self, data: Json) -> dict[str, Unit]:
        """The unit of each amount in packed data, by its dotted path, such as `lines.0.cents`."""
        found = {}
        for place, money in self.places.items():
            for path, beside in _found_at(data, place, (), {}):
                if unit := money.unit(beside):
                    found[".".join(path)] = unit
        return found


def units_from(data: Mapping[str, Json]) -> dict[str, Unit]:
    """The units in the data of an event or a request."""
    return {path: Unit(*unit) for path, unit in data.get("money", {}).items()}


def with_money(value: Any, units: Mapping[str, Unit], path: str = "") -> Any:
    """`value` with each amount as a person reads it."""
    if not units:
        return value
    if type(value) is int and path[1:] in units:
        return units[path[1:]].show(value)
    if isinstance(value, dict):
        return {key: with_money(item, units, f"{path}.{key}") for key, item in value.items()}
    if isinstance(value, list):
        return [with_money(item, units, f"{path}.{index}") for index, item in enumerate(value)]
    return value


def from_people(value: Any, units: Mapping[str, Unit], path: str = "") -> Any:
    """The reverse. An int is in the smallest unit already, and anything that could be either is refused."""
    unit = units.get(path[1:])
    if unit and isinstance(value, str | bytes | bool | float | Decimal):
        return _amount_from(value, unit, path[1:])
    if isinstance(value, dict):
        return {key: from_people(item, units, f"{path}.{key}") for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(from_people(item, units, f"{path}.{index}") for index, item in enumerate(value))
    return value


def _amount_from(value: str | bytes | float | Decimal, unit: Unit, name: str) -> int:
    if isinstance(value, str) and not (unit.digits and len(value) <= _LONGEST and _BARE.fullmatch(value)):
        return unit.read(value)
    number = None if isinstance(value, bool | bytes) else Decimal("".join(str(value).split()))
    if number is None or not number.is_finite() or number.adjusted() > _LONGEST:
        raise InvalidValue(f"{name}={value!r:.60} is not an amount", code="not_money")
    meant = round(number.scaleb(unit.digits))
    choices = f'{meant} or "{unit.show(meant)}"'
    raise InvalidValue(f"{name}={value!r:.60} could be read in two ways: give, say, {choices}", code="not_money")


def read_amounts(value: Any, amounts: Amounts) -> Any:
    """`from_people`, for a value whose type gave `Amounts.within`."""
    if not amounts.places:
        return value
    return from_people({"value": value}, amounts.units({"value": value}))["value"]


def fields_of(kind: Any) -> dict[str, Any]:
    """The fields of a pydantic model, a dataclass or a TypedDict, with their annotations whole."""
    if model_fields := getattr(kind, "model_fields", None):
        return {name: field.rebuild_annotation() for name, field in model_fields.items()}
    if not (isinstance(kind, type) and (dataclasses.is_dataclass(kind) or hasattr(kind, "__required_keys__"))):
        return {}
    try:
        return typing.get_type_hints(kind, include_extras=True)
    except NameError:  # a class that was made in a function, whose annotations are strings
        return {}


def _is_table_of_digits(table: object) -> bool:
    return isinstance(table, Mapping) and all(
        isinstance(currency, str) and type(digits) is int and 0 <= digits <= _MOST_DIGITS
        for currency, digits in table.items()
    )


@functools.lru_cache(maxsize=512)
def _symbol_of(currency: str) -> str:
    from babel.numbers import get_currency_symbol

    return _SYMBOLS.get(currency) or " ".join(get_currency_symbol(currency, "en_US").split())


@functools.lru_cache(maxsize=512)
def _usual_unit(code: str) -> Unit | None:
    from babel.numbers import get_currency_precision, is_currency

    return Unit(code, get_currency_precision(code)) if is_currency(code) else None


def _places(
    fields: Mapping[str, Any], path: tuple[str, ...], owner: str, within: tuple[Any, ...] = ()
) -> Iterator[tuple[tuple[str, ...], Money]]:
    for name, kind in fields.items():
        for place, money in _places_in(kind, (*path, name), owner, within):
            is_here = [step for step in place[len(path) :] if step != "*"] == [name]
            if is_here and money.currency_from and money.currency_from not in fields:
                raise UsageError(
                    f"Money(currency_from={money.currency_from!r}) in {owner!r} names nothing beside {name!r}: "
                    f"there are {list(fields)}"
                )
            yield place, money


def _places_in(
    kind: Any, path: tuple[str, ...], owner: str, within: tuple[Any, ...]
) -> Iterator[tuple[tuple[str, ...], Money]]:
    origin, inner = typing.get_origin(kind), typing.get_args(kind)
    if origin is typing.Annotated:
        for money in (extra for extra in inner[1:] if isinstance(extra, Money)):
            if inner[0] is not int and int not in typing.get_args(inner[0]):
                raise UsageError(f"Money, on {'.'.join(path)} of {owner!r}, counts in the smallest unit: use an int")
            yield path, money
        inner = inner[:1]
    elif origin is None and not any(kind is outer for outer in within):
        yield from _places(fields_of(kind), path, owner, (*within, kind))
    holds_items = isinstance(origin, type) and hasattr(origin, "__len__")
    for option in inner if origin is not typing.Literal else ():
        yield from _places_in(option, (*path, "*") if holds_items else path, owner, within)


def _found_at(
    data: Json, place: tuple[str, ...], path: tuple[str, ...], beside: Mapping[str, Json]
) -> Iterator[tuple[tuple[str, ...], Mapping[str, Json]]]:
    if not place:
        yield path, beside
    elif place[0] == "*" and isinstance(data, list | dict):
        for key, item in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _found_at(item, place[1:], (*path, str(key)), beside)
    elif isinstance(data, dict) and place[0] in data:
        yield from _found_at(data[place[0]], place[1:], (*path, place[0]), data)
