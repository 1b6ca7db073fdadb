"""Which values in a run have a source that no outsider can write, read from its journal as it grows."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from corridor.events import ASK_DONE, READ_DONE, WRITE_DONE, Event
from corridor.kernel.execution import Execution
from corridor.kernel.run import Run, scope_of
from corridor.tools.earlier import Carried, Past
from corridor.tools.echoes import Given, Written, forms_of
from corridor.values.packing import Json, tag_of, unpack


class _Values:
    """The values that are trusted, and those that were given to writes."""

    def __init__(self) -> None:
        self.trusted: set[str] = set()
        self._written = Written()

    def was_stored(self, form: str) -> bool:
        return any(self._written.paths_of(form))

    def _add_write(self, path: str, args: Json) -> None:
        self._written.add(path, _texts_in(args))

    def _add_result(self, call: Mapping[str, Json]) -> None:
        """What the run gave to this call, or stored earlier, is only coming back to it."""
        given = Given(_texts_in(call["args"]))
        for value in set(values_in(trusted_part(call["value"], call["trusted"]))) - self.trusted:
            if not any(given.holds(form) or self.was_stored(form) for form in forms_of(value)):
                self.trusted.add(value)


class _CarriedValues(_Values):
    def __init__(self) -> None:
        super().__init__()
        self.inputs: list[Json] = []
        self._seen = 0

    @classmethod
    def of(cls, carried: Carried) -> _CarriedValues:
        values: _CarriedValues = carried.indexes.get(cls) or carried.indexes.setdefault(cls, cls())
        values.catch_up(carried.items)
        return values

    def catch_up(self, items: Sequence[Mapping[str, Json]]) -> None:
        for data in items[self._seen :]:
            if "input" in data:
                self.inputs.append(data["input"])
            elif "question" in data:
                self.trusted.update(values_in(data["value"]))
            elif "trusted" in data:
                self._add_result(data)
            elif data.get("wrote"):
                self._add_write("an earlier run", data["args"])
        self._seen = len(items)


class Sources(_Values):
    """There is one for each loaded run that has a `sourced` gate. Each event is read once."""

    def __init__(self, execution: Execution) -> None:
        super().__init__()
        self._history = history = execution.history
        self._before = _CarriedValues()
        self._seen: dict[object, int] = {}
        self.own_input = [] if history.is_a_call else [history.root.first.data["input"]]  # a model wrote that
        self.trusted.update(values_in(history.context))

    @classmethod
    def of(cls, run: Run) -> Sources:
        execution = scope_of(run).execution
        sources: Sources = execution.indexes.get(cls) or execution.indexes.setdefault(cls, cls(execution))
        sources.catch_up(Past.of(run).carried)
        return sources

    @property
    def earlier_inputs(self) -> list[Json]:
        return self._before.inputs

    def trusts(self, value: str) -> bool:
        return value in self.trusted or value in self._before.trusted

    def catch_up(self, carried: Carried) -> None:
        history, self._before = self._history, _CarriedValues.of(carried)
        new = [event for name, events in history.calls.items() for event in self._unseen(("call", name), events)]
        new += [event for name, events in history.proposals.items() for event in self._unseen(("write", name), events)]
        new += [record.outcome for record in self._unseen("answers", history.answers) if record.outcome]
        for event in sorted(new, key=lambda event: event.seq):
            self._add(event)

    def _unseen(self, key: object, items: list[Any]) -> list[Any]:
        start, self._seen[key] = self._seen.get(key, 0), len(items)
        return items[start:]

    def _add(self, event: Event) -> None:
        if event.type == ASK_DONE:
            self.trusted.update(values_in(event.data["value"]))
        elif event.type == READ_DONE and "trusted" in event.data:
            self._add_result(event.data)
        elif event.type not in (READ_DONE, WRITE_DONE):
            self._add_write(event.path, event.data["args"])

    def was_stored(self, form: str) -> bool:
        return self._before.was_stored(form) or any(map(self._was_sent, self._written.paths_of(form)))

    def _was_sent(self, path: str) -> bool:
        write = self._history.records.get(path)
        if write is None:
            return False
        return write.outcome.type == WRITE_DONE if write.outcome else bool(write.open_attempt())


def values_in(data: Json, fields: Collection[str] | None = None) -> Iterator[str]:
    """Each single value in packed data, as text. With `fields`, a mapping's other keys are values too."""
    if isinstance(data, list):
        for item in data:
            yield from values_in(item, fields)
    elif isinstance(data, dict) and isinstance(data.get(tag_of(data) or ""), list | dict):
        yield from values_in(data[tag_of(data) or ""], fields)
    elif isinstance(data, dict) and not tag_of(data):
        for key, item in data.items():
            if fields is not None and key not in fields:
                yield key
            yield from values_in(item, fields)
    elif data is not None and data != "":
        yield _as_text(unpack(data))


def trusted_part(result: Json, trusted: bool | Sequence[str]) -> Json:
    """A field's name reaches through lists, and no deeper: an outsider may choose the names inside another field."""
    if isinstance(trusted, bool):
        return result
    return [list(_at(result, field.split("."))) for field in trusted]


def is_written_in(value: str, text: str) -> bool:
    """Whole: not as a part of a longer address, number or id."""
    before = r"(?<![\w@])(?<!\w[./+'@=-])(?<!\d,(?=\d))" + (r"(?<![.-])" if value[0].isdigit() else "")
    after = r"(?![\w@])(?![./+?:&=-]\w)(?!(?<=\d),\d)"
    return value in text and re.search(before + re.escape(value) + after, text) is not None


def _texts_in(args: Mapping[str, Json]) -> list[str]:
    """A mapping's keys too, and last, so that a model's field names do not come between its values."""
    arguments = list(args.values())
    return list(dict.fromkeys([*values_in(arguments), *values_in(arguments, fields=())]))


def _at(data: Json, path: Sequence[str]) -> Iterator[Json]:
    if not path:
        yield data
    elif isinstance(data, list):
        for item in data:
            yield from _at(item, path)
    elif isinstance(data, dict):
        if tag := tag_of(data):
            yield from _at(data[tag], path)
        for key, item in data.items():
            if path[0] in (key, "*") and not tag:
                yield from _at(item, path[1:])


def _as_text(value: object) -> str:
    """An id is the same as a number, a UUID or text, and 10.0 is 10."""
    if isinstance(value, float | Decimal) and abs(Decimal(str(value)).adjusted()) < 40:
        text = f"{Decimal(str(value)):f}"
        return text.rstrip("0").rstrip(".") if "." in text else text
    return value.isoformat() if hasattr(value, "isoformat") else str(value)
