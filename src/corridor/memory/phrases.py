"""A text's sentences and terms, with where each term stands, so that one can be masked without its neighbours."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from corridor.memory.words import UNSPACED, words_of
from corridor.store.portable import key_of

_SENTENCE = re.compile(r"(?<=[.!?])(?=\s)|(?<=[\n\u3002\uff01\uff1f])")
_PUNCTUATION = r"\x00-/:-@\[-`{-\xbf\u2000-\u2bff\u3000-\u303f\uff00-\uff0f\uff1a-\uff20"
_WORD = re.compile(rf"[^\s{_PUNCTUATION}{UNSPACED}]+")
_PIECE = re.compile(rf"(?P<unspaced>[{UNSPACED}]+)|{_WORD.pattern}(?:(?:[-_.@+]|(?<=\d)[,:](?=\d)){_WORD.pattern})*")
_CODE = re.compile(r"[\d@]")
_ENDING = re.compile(r"(?<=...)(?:ies|ied|ing|ic|ed|es|(?<!s)s|e|y)$")
_START = 5  # letters. Outside English, the rest of a word is taken for its ending


class Term(NamedTuple):
    """A word without its ending; a whole number, id or address; or two characters of a script without spaces."""

    start: int
    end: int
    text: str
    digest: str


def sentences_of(text: str) -> list[str]:
    """Joined, they are the text again."""
    return _SENTENCE.split(text)


def terms_of(text: str) -> list[Term]:
    """In order, and without the commonest English words."""
    return [Term(start, end, text[start:end], key_of(form)[:6]) for start, end, form in _forms(text)]


def _forms(text: str) -> Iterator[tuple[int, int, str]]:
    for piece in _PIECE.finditer(text):
        start, end = piece.span()
        if piece["unspaced"] and end - start > 1:
            yield from ((at, at + 2, text[at : at + 2]) for at in range(start, end - 1))
        elif piece["unspaced"] or _CODE.search(piece[0]):
            yield start, end, piece[0].casefold().replace("-", "")
        else:
            for word in _WORD.finditer(text, start, end):
                for form in words_of(word[0]):
                    yield *word.span(), _ENDING.sub("", form) if form.isascii() else form[:_START]
