"""Which values in a run have a source that no outsider can write, read from its journal as it grows."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any, TypeAlias

from corridor.events import ASK_DONE, READ_DONE, WRITE_DONE, Event
from corridor.kernel.execution import Execution
from corridor.kernel.run import Run, scope_of
from corridor.tools.earlier import Carried, Past
from corridor.values.packing import Json, tag_of, unpack

_WORD = re.compile(r"[^\s\"'<>()\[\],;:=]+")
_SHORT = 4  # anything shorter is in most texts
_PART = re.compile(r"[^\W_]{4,}")
_PIECE = 6
_LONG = 4096  # characters: a longer text is searched, and not indexed
_Text: TypeAlias = tuple[str, str]  # a write's path, and something that it was given, folded


class _Values:
    """The values that are trusted, and those that were given to writes."""

    def __init__(self) -> None:
        self.trusted: set[str] = set()
        self._written: dict[str, list[str]] = {}  # the paths of the writes that each value or word was given to
        self._pieces: dict[str, list[_Text]] = {}  # the texts that have each run of `_PIECE` characters
        self._long: list[_Text] = []

    def was_stored(self, folded: str) -> bool:
        return any(self._writes_of(folded))

    def _writes_of(self, folded: str) -> Iterator[str]:
        """The paths of the writes that were given this value: whole, or if it is long enough, anywhere in a text."""
        yield from self._written.get(folded, ())
        if len(folded) >= _PIECE:
            rarest = min((self._pieces.get(piece, ()) for piece in _pieces_of(folded[:64])), key=len)
            yield from (path for path, text in (*rarest, *self._long) if folded in text)

    def _add_write(self, path: str, args: Json) -> None:
        for text in values_in(args):
            whole = _folded(text)
            for word in {whole, *map(_folded, _WORD.findall(text)), *_PART.findall(text.casefold())}:
                self._written.setdefault(word, []).append(path)
            if len(whole) > _LONG:
                self._long.append((path, whole))
                continue
            for piece in set(_pieces_of(whole)):
                self._pieces.setdefault(piece, []).append((path, whole))

    def _add_result(self, call: Mapping[str, Json]) -> None:
        """What the run gave to this call, or stored earlier, is only coming back to it."""
        given = [_folded(text) for argument in call["args"].values() for text in values_in(argument)]
        for value in values_in(trusted_part(call["value"], call["trusted"])):
            folded = _folded(value)
            is_echo = any(folded == text or (len(folded) >= _SHORT and folded in text) for text in given)
            if not is_echo and not self.was_stored(folded):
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
        self._own_input = [] if history.is_a_call else [history.root.first.data["input"]]  # a model wrote that
        self.trusted.update(values_in(history.context))

    @classmethod
    def of(cls, run: Run) -> Sources:
        execution = scope_of(run).execution
        sources: Sources = execution.indexes.get(cls) or execution.indexes.setdefault(cls, cls(execution))
        sources.catch_up(Past.of(run).carried)
        return sources

    @property
    def inputs(self) -> list[Json]:
        return [*self._own_input, *self._before.inputs]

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

    def was_stored(self, folded: str) -> bool:
        return self._before.was_stored(folded) or any(map(self._was_sent, self._writes_of(folded)))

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


def _pieces_of(folded: str) -> Iterator[str]:
    return (folded[at : at + _PIECE] for at in range(len(folded) - _PIECE + 1))


def _folded(text: str) -> str:
    """A system may tidy what it echoes: its case, its spaces, its dashes."""
    return "".join(filter(str.isalnum, text.casefold())) or text
