"""Records from JSON Lines or CSV. A bad row is named, and costs no other row."""

from __future__ import annotations

import contextlib
import csv
import functools
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

_DELIMITERS = ",;\t|"
_MAX_TITLE_LINES = 100
Row = tuple[int, dict[str, Any] | str]  # the line that it starts on, and its fields or what is wrong with it


def unfenced(text: str) -> str:
    """Without the fence around text that was pasted from Markdown. Its lines keep their numbers."""
    return re.sub(r"\A(\s*)```\w*$(.*)^```\s*\Z", r"\1\2", text, flags=re.DOTALL | re.MULTILINE)


def json_rows(text: str, record: Callable[[list[tuple[str, Any]]], dict[str, Any]]) -> Iterator[Row]:
    """One object a line, but also indented objects, and one array of them."""
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=record)
    between = re.compile(r"(?:[\s\ufeff,\]]|\[(?=\s*\{)|(?:#|//).*)*")
    position, line = 0, 1
    while (start := _end_of(between, text, position)) < len(text):
        line += text.count("\n", position, start)
        try:
            value, position = decoder.raw_decode(text, start)
            if isinstance(value, str):  # a stray quote, whose string may have run on into the next record
                position = min(position, _end_of(re.compile(".*"), text, start))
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
    One with no heading is called `column N`.
    """
    lines = text.split("\n")  # not `splitlines`, which also breaks at characters that a cell may hold
    for index, delimiter, headings in _possible_headers(lines):
        header = _names(headings, column)
        if not is_header(header):
            continue
        if repeated := [name for name, count in Counter(header).items() if count > 1 and matters(name)]:
            return iter([(index + 1, f"the header has the column {repeated[0]} twice, so no row can be read")])
        return _rows_from(lines, index + 1, header, delimiter, column)
    return None


def csv_headings(text: str) -> list[str]:
    """For an error about a missing column: the headings, as written, of the row that looks most like a header."""
    rows = _possible_headers(text.split("\n", _MAX_TITLE_LINES))
    filled = [[cell.strip() for cell in cells if cell.strip()] for _, _, cells in rows]
    widest = max(map(len, filled), default=0)
    # A title fills few cells, and a row of data may fill more than the header.
    return next((cells for cells in filled if len(cells) > max(1, widest // 2)), [])


def _possible_headers(lines: list[str]) -> Iterator[tuple[int, str, list[str]]]:
    for index, line in enumerate(lines[:_MAX_TITLE_LINES]):
        if line.lstrip().startswith("{"):
            return
        for delimiter in _DELIMITERS:
            with contextlib.suppress(csv.Error):  # a cell that is too long for a heading
                yield index, delimiter, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def _names(headings: list[str], column: Callable[[str], str]) -> list[str]:
    return [column(heading.strip()) or f"column {number}" for number, heading in enumerate(headings, 1)]


def _rows_from(
    lines: list[str], index: int, header: list[str], delimiter: str, column: Callable[[str], str]
) -> Iterator[Row]:
    while index < len(lines):
        # A reader for each row: after a quote that never closes, the next line gets a fresh start. Otherwise one
        # row would swallow all those below.
        try:
            cells, length = _cells_at(lines, index, delimiter)
        except csv.Error as error:
            yield index + 1, f"a quote is unclosed or misplaced, or a cell is too long ({error})"
            index += 1
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            yield index + 1, f"it has more cells than the header. Put quotes around text that holds {delimiter!r}"
        elif any(cell.strip() for cell in cells) and _names(cells, column) != header:
            yield index + 1, dict(zip(header, cells, strict=False))
        index += length


def _cells_at(lines: list[str], index: int, delimiter: str) -> tuple[list[str], int]:
    """A row's cells, and how many lines it takes. Spaces at the row's end are dropped, but not those within a cell."""
    read = functools.partial(csv.reader, delimiter=delimiter, skipinitialspace=True, strict=True)
    reader = read(f"{lines[number].rstrip(' ')}\n" for number in range(index, len(lines)))
    cells = next(reader)
    if reader.line_num > 1:
        cells = next(read(["\n".join(lines[index : index + reader.line_num]).rstrip(" ")]))
    return cells, reader.line_num
