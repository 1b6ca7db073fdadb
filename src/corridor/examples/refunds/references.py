"""Which invoice a ticket names. A model's answer counts only as far as the ticket's own text bears it out."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

_GAP = r"[\s#:_./\u2010-\u2015-]{0,3}"


def references(text: str, own: Sequence[str]) -> list[str]:
    """The invoice ids in `text`: the customer's `own`, and others that are shaped like them."""
    text = unicodedata.normalize("NFKC", text)
    found: dict[str, str] = {}
    for invoice_id in own:
        spelling = _GAP.join(map(re.escape, re.findall(r"\d+|[^\W\d_]+", invoice_id)))
        if re.search(rf"(?<![^\W_]){spelling}(?![^\W_]|-\d)", text, re.IGNORECASE):
            found[_bare(invoice_id)] = invoice_id
    for prefix in sorted({match[0] for invoice_id in own if (match := re.match(r"[^\W\d_]+", invoice_id))}):
        for written in re.findall(rf"\b{prefix}(?:{_GAP}\d|[_-](?=\w*\d))[\w-]*(?<!-)", text, re.IGNORECASE):
            found.setdefault(_bare(written), written)
    return list(found.values()) or _bare_numbers(text, own)


def _bare_numbers(text: str, own: Sequence[str]) -> list[str]:
    """A number as long as an invoice's may be one. Ignoring it could refund an invoice that was not meant."""
    numbers = [(re.sub(r"\D", "", invoice_id), invoice_id) for invoice_id in own]
    found = []
    for written in dict.fromkeys(re.findall(r"(?<![\d$€£])\d{3,}(?![.,/-]?\d)", text)):
        if any(len(written) == len(number) for number, _ in numbers):
            found += [invoice_id for number, invoice_id in numbers if number == written] or [written]
    return found


def among(said: str | None, ids: Sequence[str]) -> str | None:
    """The one of `ids` that a model's answer stands for."""
    wanted = _bare(said or "")
    fitting = [name for name in ids if wanted and wanted in (_bare(name), re.sub(r"\D", "", name))]
    return fitting[0] if len(fitting) == 1 else None


def is_quoted(said: str | None, text: str) -> bool:
    """Whether `said` looks like an id, and stands in `text`."""
    return said is not None and re.search(r"\d{3}", said) is not None and _bare(said) in _bare(text)


def _bare(written: str) -> str:
    return re.sub(r"[\W_]", "", written).casefold()
