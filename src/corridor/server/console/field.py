"""One field of a form, which may hold others, and how to read what a browser sent for it."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from corridor.errors import InvalidValue
from corridor.server.console import wording
from corridor.values.entered import takes_no_point
from corridor.values.money import Unit

Kind: TypeAlias = Literal["line", "text", "integer", "number", "money", "json", "loose", "choice", "group", "list"]
Posted: TypeAlias = Mapping[str, str]

REMOVED = "~removed"  # ends the name of a row's checkbox
_NUMBERS = {"number": "a number", "integer": "a whole number"}


@dataclass(frozen=True, slots=True)
class Field:
    """`loose` takes JSON, or else text. A field with no `key` is the whole value.

    The `parts` of a group are its fields, and those of a list are the rows that it starts with. `blank` is a list's
    new row, with a slot in its names for the row's number. `held` is the value that the field was made from.
    """

    name: str
    key: str | None
    label: str
    kind: Kind
    initial: str = ""
    required: bool = False
    hint: str = ""
    choices: tuple[Any, ...] = ()
    unit: Unit | None = None
    parts: tuple[Field, ...] = ()
    blank: Field | None = None
    nullable: bool = False
    held: Any = None
    is_new: bool = False  # in a row that is being added to a value

    @property
    def options(self) -> list[tuple[str, str]]:
        words = {"true": "Yes", "false": "No"}
        return [(json.dumps(it), words.get(json.dumps(it)) or wording.text(it, None)) for it in self.choices]

    @property
    def slot(self) -> str:
        return slot_in(self.name)

    def rows(self, form: Posted) -> list[Field]:
        """A list's own rows, and then those that were added."""
        start = f"{self.name}."
        inner = (name.removeprefix(start) for name in form if name.startswith(start))
        steps = {name.partition(".")[0].removesuffix(REMOVED) for name in inner}
        numbers = sorted({int(step) for step in steps if step.isascii() and step.isdecimal() and len(step) < 6})
        return [*self.parts, *(self.new_row(number) for number in numbers if number >= len(self.parts))]

    def new_row(self, number: int) -> Field:
        assert self.blank is not None
        return self.blank.numbered(self.slot, number)

    def numbered(self, slot: str, number: int) -> Field:
        parts = tuple(part.numbered(slot, number) for part in self.parts)
        blank = self.blank and self.blank.numbered(slot, number)
        return replace(self, name=self.name.replace(slot, str(number)), parts=parts, blank=blank)

    def within(self, form: Posted) -> list[Field]:
        return self.rows(form) if self.kind == "list" else list(self.parts)

    def walk(self, form: Posted) -> Iterator[Field]:
        yield self
        for part in self.within(form):
            yield from part.walk(form)

    def is_removed(self, form: Posted) -> bool:
        return self.name + REMOVED in form

    def is_changed(self, form: Posted) -> bool:
        if form.get(self.name, self.initial) != self.initial:
            return True
        return any(part.is_removed(form) or part.is_changed(form) for part in self.within(form))

    def kept_rows(self, form: Posted) -> list[Field]:
        """A new row that was left empty is no row."""
        rows = enumerate(self.rows(form))
        return [row for at, row in rows if not row.is_removed(form) and (at < len(self.parts) or row.is_changed(form))]

    def parse(self, given: str) -> Any:
        """An amount stays text, until its currency is known. A script may send a whole group or list as JSON."""
        if self.kind in ("line", "text"):
            return given
        if self.kind == "money":
            return given.strip() or None
        try:
            value = json.loads(given)
        except (ValueError, RecursionError):
            if self.kind == "loose":
                return given
            raise self._misfit(given) from None
        if self.kind in _NUMBERS and type(value) not in (int, float) and value is not None:
            raise self._misfit(given)
        if self.kind == "integer" and isinstance(value, float):
            raise takes_no_point(self.label)
        return value

    def _misfit(self, given: str) -> InvalidValue:
        if not given.strip():
            return InvalidValue(f"{self.label} needs a value")
        if self.kind in _NUMBERS:
            return InvalidValue(f"{self.label} must be {_NUMBERS[self.kind]}, with no symbol or comma")
        return InvalidValue(f"{self.label} must be valid JSON, with text in double quotes")


def slot_in(name: str) -> str:
    """Lists within lists each have their own."""
    return f"~row{name.count('.')}~"
