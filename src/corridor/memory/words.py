"""The words that text search goes by. They hold only letters, marks and digits, so none can be query syntax."""

from __future__ import annotations

import itertools
import re
import unicodedata

_MAX_LENGTH = 64
_ACCENTS = re.compile("[\u0300-\u036f]")
# Thai, Lao, Burmese, Khmer, kana and Han are written without spaces, so they are indexed in overlapping pairs.
_UNSPACED = re.compile("([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]+)")
_HANGUL = re.compile("[\uac00-\ud7a3]{2,}")
_ARABIC_ARTICLE = re.compile("^[\u0648\u0628\u0641\u0643]?\u0627\u0644(?=...)")
_TOO_COMMON = """a about am an and any are as at be been but by can could did do does for from had has have he her him
    his how i if in is it its me my of on or our s she should so t than that the their them then there they this to
    us was we were what when where which who whom why will with would you your"""
_COMMON = frozenset(_TOO_COMMON.split())


def words_of(text: str) -> list[str]:
    folded = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()))
    words: list[str] = []
    for in_word, characters in itertools.groupby(folded, lambda char: unicodedata.category(char)[0] in "LMN"):
        if in_word:
            for index, piece in enumerate(_UNSPACED.split("".join(characters))):
                words += [*piece, *map("".join, itertools.pairwise(piece))] if index % 2 else [piece[:_MAX_LENGTH]]
    return [word for word in words if word and word not in _COMMON]


def query_words(text: str) -> list[str]:
    return list(dict.fromkeys(words_of(text)))


def stems_of(words: list[str]) -> list[str]:
    """The starts of words. In most languages it is the end that changes with a word's place in its sentence."""
    stems = []
    for word in words:
        if _HANGUL.fullmatch(word):
            stems.append(word[:2])
        elif _ARABIC_ARTICLE.match(word):
            stems += [word[:6], _ARABIC_ARTICLE.sub("", word)[:4]]
        elif len(word) >= 4 and not any(map(str.isdigit, word)):
            stems.append(word[:5] if len(word) > 6 else word[:4])
    return list(dict.fromkeys(stems))


def is_latin(text: str) -> bool:
    """Whether most of its letters are."""
    letters = [char for char in text if char.isalpha()]
    return 2 * sum(char < "\u0250" for char in letters) >= len(letters)
