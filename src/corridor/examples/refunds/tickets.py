"""Tickets, from JSON Lines or CSV. A bad row is named, and costs no other row."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from corridor import UsageError
from corridor.files import Row, csv_rows, first_problem, json_record, json_rows, read_text

MAX_TEXT = 100_000
_COLUMNS = ("id", "tenant", "customer", "text")
_ALIASES = {"ticket_id": "id", "tenant_id": "tenant", "customer_id": "customer"}


def _printable(name: str) -> str:
    if not name.isprintable():
        raise ValueError("must hold only printable characters")
    return name


Name = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_printable)]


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
    if rows := csv_rows(text, _column, lambda header: set(header).issuperset(_COLUMNS), _COLUMNS.__contains__):
        return rows
    if re.search(r"^[\s\ufeff\[]*\{", text, re.MULTILINE):
        return json_rows(text, json_record)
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
