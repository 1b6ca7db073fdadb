"""Records from JSON Lines or CSV. A bad row is named, and costs no other row."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

_DELIMITERS = ",;\t|"
Row = tuple[int, dict[str, Any] | str]  # the line that it starts on, and its fields or what is wrong with it


def json_rows(text: str, record: Callable[[list[tuple[str, Any]]], dict[str, Any]]) -> Iterator[Row]:
    """One object a line, but also indented objects, and one array of them."""
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=record)
    between = re.compile(r"(?:[\s\ufeff,\]]|\[(?=\s*\{)|(?:#|//).*)*")
    position, line = 0, 1
    while (start := _end_of(between, text, position)) < len(text):
        line += text.count("\n", position, start)
        try:
            value, position = decoder.raw_decode(text, start)
            yield line, value if isinstance(value, dict) else "this is no JSON object"
        except (ValueError, RecursionError) as error:
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else getattr(error, "msg", error)
            yield line, f"this is not JSON that can be used ({cause})"
            # Skip the rest of this record, which may be indented over several lines.
            position = _end_of(re.compile(r'.*(?:\n(?:[ \t]+"|[ \t]*}).*)*'), text, start)
        line += text.count("\n", start, position)


def _end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def csv_rows(
    text: str, column: Callable[[str], str], is_header: Callable[[list[str]], bool], matters: Callable[[str], bool]
) -> Iterator[Row] | None:
    """The rows below the header, or None if there is none. Titles, notes and blank rows may stand above it.

    `column` gives the name that a heading stands for. A column that `matters` may be there only once.
    """
    lines = text.split("\n")  # not `splitlines`, which also breaks at characters that a cell may hold
    for index, line in enumerate(lines[:100]):
        if line.lstrip().startswith("{"):
            return None
        for delimiter in _DELIMITERS:
            header = [column(cell.strip().strip('"')) for cell in line.split(delimiter)]
            if not is_header(header):
                continue
            if repeated := [name for name in header if matters(name) and header.count(name) > 1]:
                return iter([(index + 1, f"the header has the column {repeated[0]} twice, so no row can be read")])
            return _rows_from(lines, index + 1, header, delimiter, column)
    return None


def _rows_from(
    lines: list[str], index: int, header: list[str], delimiter: str, column: Callable[[str], str]
) -> Iterator[Row]:
    while index < len(lines):
        # A reader for each row: after a quote that never closes, the next line gets a fresh start. Otherwise one
        # row would swallow all those below.
        rest = (f"{lines[number].rstrip(' ')}\n" for number in range(index, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells = next(reader)
        except csv.Error as error:
            yield index + 1, f"a quote is unclosed or misplaced, or a cell is too long ({error})"
            index += 1
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            yield index + 1, f"it has more cells than the header. Put quotes around text that holds {delimiter!r}"
        elif any(cell.strip() for cell in cells) and [column(cell) for cell in cells] != header:
            yield index + 1, dict(zip(header, cells, strict=False))
        index += reader.line_num
