"""Recognising a value that the run itself gave out, when a system hands it back tidied, joined up or completed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import TypeAlias

_WORD = re.compile(r"[^\s\"'<>()\[\],;:=]+")
_PART = re.compile(r"[^\W_]{4,}")
_LINK_START = re.compile(r"(\w+://|mailto:)?(www\.)?", re.IGNORECASE)
_PHONE = re.compile(r"\+[\d\s().-]{9,}")
_PHONE_END = 8  # digits that stay the same with a country's code and without
_SHORT = 4  # anything shorter is in most texts
_PIECE = 6
_JOINED = 5  # of one call's values, how many are tried as the parts of another
_PART_LENGTH = 64
_LONG = 4096  # characters: an index of a longer text would take too much memory
_SLOTS = 1 << 20
_Text: TypeAlias = tuple[str, str]  # a write's path, and something that it was given, folded


class Given:
    """What one read was given."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = [folded(text) for text in texts]
        self._whole = {*self._texts, *_joinings(self._texts)}

    def holds(self, form: str) -> bool:
        return form in self._whole or (len(form) >= _SHORT and any(form in text for text in self._texts))


class Written:
    """What writes were given. A look-up costs the same however many there have been."""

    def __init__(self) -> None:
        self._whole: dict[str, list[str]] = {}  # the paths of the writes that each value or word was given to
        self._pieces: dict[str, list[_Text]] = {}  # the texts that have each run of `_PIECE` characters
        self._long: list[_Text] = []
        self._in_long = bytearray()  # a mark for each piece of a long text, so that few look-ups search them

    def add(self, path: str, texts: Sequence[str]) -> None:
        wholes = [folded(text) for text in texts]
        words = {*wholes, *_joinings(wholes)}
        for text in texts:
            words.update(map(folded, set(_WORD.findall(text))), _PART.findall(text.casefold()))
        for word in words:
            self._whole.setdefault(word, []).append(path)
        for whole in wholes:
            self._add_pieces(path, whole)

    def _add_pieces(self, path: str, whole: str) -> None:
        entry = path, whole
        if len(whole) <= _LONG:
            for piece in set(_pieces_of(whole)):
                self._pieces.setdefault(piece, []).append(entry)
            return
        self._long.append(entry)
        marks = self._in_long = self._in_long or bytearray(_SLOTS)
        for piece in _pieces_of(whole):
            marks[hash(piece) % _SLOTS] = 1

    def paths_of(self, form: str) -> Iterator[str]:
        """Of the writes that were given this value: whole, or if it is long enough, anywhere in a text."""
        yield from self._whole.get(form, ())
        if len(form) < _PIECE or not self._whole:
            return
        pieces = list(_pieces_of(form[:_PART_LENGTH]))
        rarest = min([self._pieces.get(piece, ()) for piece in pieces], key=len)
        yield from (path for path, text in rarest if form in text)
        if self._long and all(self._in_long[hash(piece) % _SLOTS] for piece in pieces):
            yield from (path for path, text in self._long if form in text)


def forms_of(value: str) -> set[str]:
    """What a system may have been given, to make this value: it may add a link's scheme, or a country's code."""
    whole = folded(value)
    if _PHONE.fullmatch(value):
        return {whole, whole[-_PHONE_END:]}
    start = _LINK_START.match(value)
    return {whole, folded(value[start.end() :]) or whole} if start and start.end() else {whole}


def folded(text: str) -> str:
    """A system may tidy what it echoes: its case, its spaces, its dashes."""
    return "".join(filter(str.isalnum, text.casefold())) or text


def find_loosely(value: str, text: str) -> tuple[int, int] | None:
    """Where a person would say that it is written: a model closes up an account's spaces, and lowers an address."""
    form = min(forms_of(value), key=len)
    if len(form) < _PIECE or not form.isalnum():
        found = re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text)
    elif (at := text.find(value)) >= 0:
        return at, at + len(value)
    else:
        found = re.search(r"[\W_]{0,3}".join(map(re.escape, form[:200])), text, re.IGNORECASE)
    return found.span() if found else None


def _joinings(texts: Sequence[str]) -> list[str]:
    """As of a bank's code and a number, or a name and a domain."""
    parts = [text for text in texts if len(text) <= _PART_LENGTH][:_JOINED]
    joined = ["".join(chosen) for count in (2, 3) for chosen in permutations(parts, count)]
    return [text for text in joined if len(text) >= _PIECE]


def _pieces_of(form: str) -> Iterator[str]:
    return (form[at : at + _PIECE] for at in range(len(form) - _PIECE + 1))
