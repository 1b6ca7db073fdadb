"""Where each argument of a held call came from, as far as the journal can tell.

It looks for the value in what the run had been given and had read. `sourced` judges by the same sources, and a value
is called trusted here only if that gate would take it too.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from corridor import events
from corridor.events import Event
from corridor.tools.sources import is_written_in, trusted_part, values_in
from corridor.values.money import Unit
from corridor.values.packing import Json, as_json, tag_of, unpack

# From the most to the least to be relied on. `passage` is within some longer text that a tool returned.
Source: TypeAlias = Literal["edit", "context", "answer", "trusted", "result", "event", "input", "passage", "unknown"]

_ORDER: Sequence[Source] = ("edit", "context", "answer", "trusted", "result", "event", "input", "passage")
_RESULTS = (events.READ_DONE, events.WRITE_DONE, events.STEP_DONE)
_MOST_ARGUMENTS = 40
_MOST_VALUES = 20_000
_LONGEST = 200  # prose is written, and not copied
_SHORT = 4  # anything shorter is in most texts
_AROUND = 60


@dataclass(frozen=True, slots=True)
class Origin:
    """`name` is the tool, step, event or person. `quote` is the value, between the text before and after it."""

    source: Source
    name: str = ""
    field: str = ""
    quote: tuple[str, str, str] | None = None


@dataclass(frozen=True, slots=True)
class _Seen:
    """Some data that came into the run. `given` is what the run had itself put in, which may only be coming back."""

    source: Source
    name: str
    values: list[tuple[str, str]]
    given: Sequence[str] = ()
    trusted: frozenset[str] = frozenset()


def origins_of(args: Mapping[str, Any], money: Mapping[str, Unit], journal: Sequence[Event]) -> dict[str, Origin]:
    """By each value's dotted path. `journal` is what came before the request, oldest first.

    A value that could be anything's, such as `true`, has no entry.
    """
    seen = _seen_in(journal)
    origins = {}
    for path, value in list(_leaves(as_json(dict(args)), ""))[:_MOST_ARGUMENTS]:
        if len(value) <= _LONGEST and value not in ("True", "False"):
            spellings = _as_money(value, money[path]) if path in money else [value]
            found = (origin for each in seen for origin in _origins_in(each, value, spellings))
            origins[path] = min(found, key=lambda origin: _ORDER.index(origin.source), default=Origin("unknown"))
    return origins


def _seen_in(journal: Sequence[Event]) -> list[_Seen]:
    """Newest first, and no more than a page can wait for."""
    written: list[str] = []
    found: list[tuple[Source, str, Json, list[str], Event]] = []
    for event in journal:
        data = event.data
        if event.type == events.RUN_STARTED:
            found.append(("context", "", data.get("context"), [], event))
            if not data.get("flow", "").startswith("call:"):  # the input of a lone call is its arguments
                found.append(("input", "", data.get("input"), [], event))
        elif event.type in _RESULTS and not data.get("changed"):
            found.append(("result", event.name, data.get("value"), [*_given(data), *written], event))
        elif event.type == events.ASK_DONE:
            found.append(("answer", "", data.get("value"), [], event))
        elif event.type == events.RECEIVE_DONE:
            found.append(("event", event.name, data.get("value"), [], event))
        elif event.type == events.REQUEST_DECIDED and data.get("verdict") == "revised":
            found.append(("edit", data.get("by", ""), _edited(event, journal), [], event))
        if event.type in events.ATTEMPTS:
            written += _given(data)
    seen, room = [], _MOST_VALUES
    for source, name, value, given, event in reversed(found):
        if room > 0 or source in ("context", "input"):
            values = list(_leaves(value, ""))
            trusted = values_in(trusted_part(value, event.data["trusted"])) if event.data.get("trusted") else ()
            seen.append(_Seen(source, name, values, given, frozenset(trusted)))
            room -= len(values)
    return seen


def _edited(decided: Event, journal: Sequence[Event]) -> Json:
    """A decision holds every argument, changed or not."""
    opened = (each.data for each in journal if each.type == events.REQUEST_OPENED)
    before: Json = next((data.get("args", {}) for data in opened if data.get("id") == decided.data["id"]), {})
    return {name: value for name, value in decided.data.get("args", {}).items() if before.get(name, value) != value}


def _origins_in(seen: _Seen, value: str, spellings: Sequence[str]) -> Iterator[Origin]:
    folded = _folded(value)
    if any(folded == text or (len(folded) >= _SHORT and folded in text) for text in seen.given):
        return
    for field, text in seen.values:
        if text == value:
            yield Origin("trusted" if value in seen.trusted else seen.source, seen.name, field)
        elif seen.source in ("result", "event", "input"):
            for spelling in spellings:
                if len(spelling) >= _SHORT - 1 and is_written_in(spelling, text):
                    source = "passage" if seen.source == "result" else seen.source
                    yield Origin(source, seen.name, field, _quote(spelling, text))


def _as_money(value: str, unit: Unit) -> list[str]:
    """As it would stand in a text. There, 7000 is not $70.00."""
    if not value.removeprefix("-").isdecimal():
        return [value]
    shown = unit.show(int(value))
    number = shown.replace(unit.symbol, "").strip()
    return [shown, shown.removesuffix("." + "0" * unit.digits), number, number.replace(",", "")]


def _quote(value: str, text: str) -> tuple[str, str, str]:
    before, _, after = text.partition(value)
    start = "…" if len(before) > _AROUND else ""
    return start + before[-_AROUND:], value, after[:_AROUND] + ("…" if len(after) > _AROUND else "")


def _leaves(data: Json, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(data, dict) and isinstance(data.get(tag_of(data) or ""), list | dict):
        yield from _leaves(as_json(unpack(data)), path)
    elif isinstance(data, list) or (isinstance(data, dict) and not tag_of(data)):
        for key, item in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _leaves(item, f"{path}.{key}" if path else str(key))
    else:
        yield from ((path, text) for text in values_in(data))


def _given(call: Mapping[str, Json]) -> list[str]:
    return [_folded(text) for text in values_in(call.get("args"))]


def _folded(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold())) or text
