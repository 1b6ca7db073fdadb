"""Tickets, from JSON Lines or CSV. A bad row is named, and costs no other row."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from corridor import UsageError
from corridor.examples.refunds.files import first_problem, json_record, read_text

MAX_TEXT = 100_000
_COLUMNS = ("id", "tenant", "customer", "text")
_ALIASES = {"ticket_id": "id", "tenant_id": "tenant", "customer_id": "customer"}
_DELIMITERS = ",;\t|"


def _printable(name: str) -> str:
    if not name.isprintable():
        raise ValueError("must hold only printable characters")
    return name


Name = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_printable)]
Row = tuple[int, dict[str, Any] | str]  # the line that it starts on, and its fields or what is wrong with it


class Ticket(BaseModel):
    """`tenant` and `customer` stand for the signed-in session. `text` is untrusted."""

    model_config = ConfigDict(frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True)

    id: Name
    tenant: Name
    customer: Name
    text: Annotated[str, Field(min_length=1, max_length=MAX_TEXT)]


@dataclass(slots=True)
class TicketFile:
    """A file's good tickets, and one message for each bad row."""

    tickets: list[Ticket] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def load_tickets(path: Path) -> TicketFile:
    """Read tickets. The content tells the format, whatever the file is called. Other fields are ignored."""
    text = read_text(path, "tickets")
    loaded = TicketFile()
    first_lines: dict[tuple[str, str], int] = {}
    for line, row in _rows(text, path):
        ticket = row if isinstance(row, str) else _ticket(row)
        if isinstance(ticket, str):
            loaded.problems.append(f"{path}, line {line}: {ticket}")
        elif (identity := (ticket.tenant, ticket.id)) in first_lines:
            loaded.problems.append(f"{path}, line {line}: {ticket.id} is already on line {first_lines[identity]}")
        else:
            first_lines[identity] = line
            loaded.tickets.append(ticket)
    if not loaded.tickets and not loaded.problems:
        raise UsageError(f"the tickets file {path} holds no tickets")
    return loaded


def _rows(text: str, path: Path) -> Iterator[Row]:
    lines = text.split("\n")  # not `splitlines`, which also breaks at characters that JSON allows inside a string
    if header := _find_header(lines):
        return _csv_rows(lines, *header)
    if re.search(r"^[\s\ufeff\[]*\{", text, re.MULTILINE):
        return _json_rows(text)
    if not text.strip(" \t\n[]"):
        return iter(())
    raise UsageError(
        f"cannot use the tickets file {path}: it is neither JSON Lines, "
        f"nor CSV with a header row that has the columns {', '.join(_COLUMNS)}"
    )


def _column(written: str) -> str:
    name = re.sub(r"[\s_-]+", "_", written.strip("\ufeff").strip().lower())
    return _ALIASES.get(name, name)


def _ticket(row: dict[str, Any]) -> Ticket | str:
    fields = {_column(name): value for name, value in row.items()}
    fields |= {name: row[name] for name in _COLUMNS if name in row}  # `id` wins over `ticket_id`
    if isinstance(fields.get("text"), str):  # half an emoji, left by an export that cut the text short
        fields["text"] = re.sub("[\ud800-\udfff]", "\ufffd", fields["text"])
    try:
        return Ticket.model_validate({name: value for name, value in fields.items() if value not in (None, "")})
    except ValidationError as error:
        return first_problem(error)


def _json_rows(text: str) -> Iterator[Row]:
    """One object a line, but also indented objects, and one array of them."""
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=json_record)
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


def _find_header(lines: list[str]) -> tuple[int, str] | None:
    """The header's index and its delimiter. Titles, notes and blank rows may stand above it."""
    for index, line in enumerate(lines[:100]):
        if line.lstrip().startswith("{"):
            return None
        for delimiter in _DELIMITERS:
            if {_column(cell.strip().strip('"')) for cell in line.split(delimiter)}.issuperset(_COLUMNS):
                return index, delimiter
    return None


def _csv_rows(lines: list[str], index: int, delimiter: str) -> Iterator[Row]:
    header = [_column(cell.strip().strip('"')) for cell in lines[index].split(delimiter)]
    if repeated := [name for name in _COLUMNS if header.count(name) > 1]:
        yield index + 1, f"the header has the column {repeated[0]} twice, so no row can be read"
        return
    index += 1
    while index < len(lines):
        # A reader for each row: after a quote that never closes, the next line gets a fresh start. Otherwise one
        # customer's ticket would swallow the tickets of those below.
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
        elif any(cell.strip() for cell in cells) and [_column(cell) for cell in cells] != header:
            yield index + 1, dict(zip(header, cells, strict=False))
        index += reader.line_num
