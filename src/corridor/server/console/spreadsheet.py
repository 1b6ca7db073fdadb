"""The ledger as a CSV file, streamed. Amounts are exact, and a spreadsheet takes the rest for text."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from typing import Any

from corridor.server.console import wording
from corridor.views.index.entries import Amount
from corridor.views.ledger import END, Ledger, Write, WriteFilter

PAGE = 200
_COLUMNS = (
    *("time_utc", "tool", "outcome", "amount", "currency", "amount_of", "decided_by"),
    *("reason", "run", "step", "key", "context", "arguments"),
)
# A spreadsheet that splits at semicolons, or ignores quotes, starts a cell at any of these places.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])""")
_CONVERTED = re.compile(r"(?i)\s*(true|false|[$(.]*\d[\d\s.,:/%e+)-]*)\s*")  # as `007` would be, to the number 7


async def csv_of(ledger: Ledger, wanted: WriteFilter, arguments: Sequence[str]) -> AsyncIterator[str]:
    """Each of `arguments` gets a column of its own. A write has a row for each of its amounts."""
    heading = [*_COLUMNS, *(f"arguments.{name}" for name in arguments)]
    yield "\ufeff" + _lines([heading])  # without the mark, Excel guesses the encoding
    before = END
    while writes := await ledger.writes(wanted, before, PAGE):
        yield _lines(row for write in writes for row in _rows(write, arguments))
        before = writes[-1].place


def _rows(write: Write, arguments: Sequence[str]) -> Iterator[list[str]]:
    shown = write.shown if isinstance(write.shown, dict) else {}
    reason = "its content was erased" if write.is_erased else write.reason
    texts = [", ".join(write.approvers), reason, write.run_id, write.path, write.key, write.context, write.args]
    rest = [as_text(value) for value in (*texts, *(shown.get(name) for name in arguments))]
    start = [f"{wording.utc(write.at):%Y-%m-%d %H:%M:%S}", as_text(write.tool), write.outcome]
    for each in write.amounts:
        yield [*start, _decimal(each), each.unit.currency, as_text(each.field), *rest]
    if not write.amounts:
        yield [*start, "", "", "", *rest]


def _decimal(money: Amount) -> str:
    whole, fraction = divmod(abs(money.amount), 10**money.unit.digits)
    point = f".{fraction:0{money.unit.digits}}" if money.unit.digits else ""
    return f"{'-' if money.amount < 0 else ''}{whole}{point}"


def as_text(value: Any) -> str:
    """With an apostrophe before whatever a spreadsheet would run, or turn into a number or a date."""
    if value is None:
        return ""
    if type(value) in (int, float) and abs(value) < 10**15:
        return str(value)
    text = _FORMULA.sub("'", wording.visible(wording.text(value, None)))
    return f"'{text}" if _CONVERTED.fullmatch(text) else text


def _lines(rows: Iterable[Sequence[str]]) -> str:
    lines = io.StringIO()
    csv.writer(lines, quoting=csv.QUOTE_ALL).writerows(rows)
    return lines.getvalue()
