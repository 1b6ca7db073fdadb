"""The words that text search goes by. They hold only letters, marks and digits, so none can be query syntax."""

from __future__ import annotations

import itertools
import re
import unicodedata

MAX_QUERY_WORDS = 64
_MAX_LENGTH = 64
_ACCENTS = re.compile("[\u0300-\u036f]")
# Thai, Lao, Khmer, kana and Han are written without spaces, so they are indexed in overlapping pairs.
_UNSPACED = re.compile("([\u0e00-\u0eff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]+)")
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
    return list(dict.fromkeys(words_of(text)))[:MAX_QUERY_WORDS]
