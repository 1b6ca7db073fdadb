"""Whether a value is as a scenario expects it."""

from __future__ import annotations

import json
import unicodedata
from decimal import Decimal, InvalidOperation
from typing import Any

_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
_TYPED = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2013\u2014", "''\"\"---")


def difference(expected: Any, actual: Any, where: str) -> str | None:
    """The first way in which `actual` differs.

    A mapping may have more keys than expected, unless an empty one is expected. A list may not be longer.
    """
    if expected and isinstance(expected, dict) and isinstance(actual, dict):
        for name, value in expected.items():
            if name not in actual:
                return f"{where} has no {name!r}; it has {shown(list(actual))}"
            if found := difference(value, actual[name], f"{where}.{name}"):
                return found
        return None
    if isinstance(expected, list | tuple) and isinstance(actual, list) and len(expected) == len(actual):
        pairs = enumerate(zip(expected, actual, strict=True))
        return next(filter(None, (difference(*pair, f"{where}[{index}]") for index, pair in pairs)), None)
    return None if _same(expected, actual) else f"{where} is {shown(actual)}, not {shown(expected)}"


def folded(text: str) -> str:
    """For finding a phrase, whatever its case, its spacing, and the form of its accents, quotes and dashes."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().translate(_TYPED).split())


def shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 200 else f"{text[:200]}…"


def _same(expected: Any, actual: Any) -> bool:
    """A spreadsheet has only text, so `2400` and `TRUE` there stand for the number and the boolean."""
    if isinstance(actual, bool):
        return actual is (_TRUTHS.get(expected.lower()) if isinstance(expected, str) else expected)
    if isinstance(expected, bool):
        return False
    if isinstance(actual, int | float) or isinstance(expected, int | float):
        try:
            return Decimal(str(expected)) == Decimal(str(actual))
        except InvalidOperation:
            return False
    if isinstance(expected, str) and isinstance(actual, str):
        return unicodedata.normalize("NFC", expected) == unicodedata.normalize("NFC", actual)
    return bool(expected == actual)
