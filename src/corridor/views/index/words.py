"""The words that find a run: those of its id, flow, input, context and reason, and of its tools' arguments."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import Any

from corridor import events
from corridor.events import Event
from corridor.values.money import units_from
from corridor.values.packing import tag_of
from corridor.views.amounts import numbers_in

_WORD = re.compile(r"\w+(?:-\w+)*")
MOST_CHARACTERS = 10_000  # of an input, a context, a reason or one call's arguments
WITH_ARGUMENTS = (
    events.READ_DONE,
    events.READ_FAILED,
    events.WRITE_STARTED,
    events.WRITE_INTENT,
    events.WRITE_DONE,
    events.WRITE_FAILED,
    events.REQUEST_OPENED,  # all that there is of a read that is held
)


def words_in(text: str) -> list[str]:
    """In any case. `INV-7201` is one word."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def digest_of(tenant: str, word: str) -> int:
    """The index holds no text."""
    digest = blake2b(f"{tenant}\n{word}".encode("utf-8", "surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest) >> 2


def flow_word(flow: str) -> str:
    """Each run of the flow has it, and no text does."""
    return f"flow {flow}"


def words_of(id: str, flow: str, journal: Sequence[Event]) -> dict[str, bool]:
    """With whether each is withheld from an end user, as one that only the reason has must be."""
    values: list[Any] = [id, flow]
    reason = ""
    for event in journal:
        if event.type == events.RUN_STARTED:
            values += [event.data.get("input"), event.data.get("context"), event.data.get("session")]
        elif event.type in WITH_ARGUMENTS and (event.type != events.REQUEST_OPENED or "tool" in event.data):
            values += [event.data.get("args"), _amounts_in(event)]
        elif event.type in events.RUN_STOPS:
            reason = event.data.get("reason", "")
    withheld = dict.fromkeys(_with_parts([reason]), True)
    return withheld | dict.fromkeys([flow_word(flow), *_with_parts(values)], False)


def _amounts_in(event: Event) -> list[str]:
    """As people read and type them: `$1,600.00`, and `1600.00`."""
    units = units_from(event.data)
    if not units:
        return []
    shown = [units[path].show(number) for path, number in numbers_in(event.data.get("args")) if path in units]
    return [text for amount in shown for text in (amount, amount.replace(",", ""))]


def _with_parts(values: Iterable[Any]) -> Iterator[str]:
    """`7201` finds `INV-7201` too."""
    for text in dict.fromkeys(map(_text_of, values)):
        for word in words_in(text):
            yield word
            if "-" in word:
                yield from word.split("-")


def _text_of(value: Any) -> str:
    texts, room = [], MOST_CHARACTERS
    for text in _leaves(value):
        texts.append(text[:room])
        room -= len(text) + 1
        if room <= 0:
            break
    return " ".join(texts)


def _leaves(data: Any) -> Iterator[str]:
    if isinstance(data, dict) and tag_of(data) != "$bytes":
        for item in data.values():
            yield from _leaves(item)
    elif isinstance(data, list):
        for item in data:
            yield from _leaves(item)
    elif type(data) in (str, int, float):
        yield str(data)
