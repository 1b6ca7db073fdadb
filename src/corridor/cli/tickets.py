"""The demo's tickets, from JSON Lines or CSV. A bad row is named, and costs no other row."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, Protocol, Self, TypeVar

from pydantic import ValidationError

from corridor import UsageError
from corridor.files import Row, csv_headings, csv_rows, first_problem, json_record, json_rows, read_text, unfenced

_FIELDS = ("id", "tenant", "customer", "text")
_MOST_HEADINGS = 40


class _Ticket(Protocol):
    """The example's pydantic model of a ticket."""

    @property
    def id(self) -> str: ...

    @property
    def tenant(self) -> str: ...

    @classmethod
    def model_validate(cls, obj: Any) -> Self: ...


T = TypeVar("T", bound=_Ticket)


@dataclass(slots=True)
class TicketFile(Generic[T]):
    """A file's good tickets, and one message for each bad row."""

    tickets: list[T] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def load_tickets(
    kind: type[T], path: Path, columns: Mapping[str, str | None] | None = None, tenant: str | None = None
) -> TicketFile[T]:
    """Read tickets. The content tells the format, whatever the file is called. Other fields are ignored.

    `columns` gives the file's own heading for a ticket's field. `tenant` is every ticket's, so it needs no column.
    """
    given = {name: heading for name, heading in (columns or {}).items() if heading is not None}
    headings = {name: given.get(name, name) for name in _FIELDS}
    needed = dict(headings)
    if tenant is not None and "tenant" not in given:
        del needed["tenant"]
    loaded = TicketFile[T]()
    first_lines: dict[tuple[str, str], int] = {}
    for line, row in _rows(path, headings, needed):
        ticket = row if isinstance(row, str) else _ticket(kind, row, headings, tenant)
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


def _rows(path: Path, headings: Mapping[str, str], needed: Mapping[str, str]) -> Iterable[Row]:
    text = unfenced(read_text(path, "tickets"))
    wanted = {_column(heading) for heading in needed.values()}
    used = {_column(heading) for heading in headings.values()}
    if rows := csv_rows(text, _column, wanted.issubset, used.__contains__):
        return rows
    if not text.strip(" \t\n[]"):
        return []
    if not re.search(r"^[\s\ufeff\[]*\{", text, re.MULTILINE):
        raise _missing_columns(path, needed, csv_headings(text))
    records = list(json_rows(text, _record))
    found = list(dict.fromkeys(name for _, row in records if isinstance(row, dict) for name in row))
    if found and not wanted.issubset(found):
        raise _missing_columns(path, needed, found)
    return records


def _missing_columns(path: Path, needed: Mapping[str, str], found: list[str]) -> UsageError:
    present = {_column(heading) for heading in found}
    lines = [f"cannot use the tickets file {path}: it needs the columns {', '.join(needed.values())}"]
    if found:
        lines.append(f"It has: {', '.join(f'{heading!r:.60}' for heading in found[:_MOST_HEADINGS])}")
    else:
        lines.append("It is neither JSON Lines, nor CSV with a header row")
    for name, heading in needed.items():
        if _column(heading) not in present:
            other_way = ", or give every ticket's with --tenant NAME" if name == "tenant" else ""
            lines.append(f"Name the column for the {name} with --{name}-column HEADING{other_way}")
    return UsageError("\n".join(lines))


def _column(written: str) -> str:
    return re.sub(r"[\s_-]+", "_", written.strip("\ufeff").strip().lower())


def _record(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return json_record([(_column(name), value) for name, value in pairs])


def _ticket(kind: type[T], row: dict[str, Any], headings: Mapping[str, str], tenant: str | None) -> T | str:
    cells = {name: row.get(_column(heading)) for name, heading in headings.items()}
    fields = {name: value for name, value in cells.items() if value not in (None, "")}
    if tenant is not None:
        fields.setdefault("tenant", tenant)
    if isinstance(text := fields.get("text"), str):  # half an emoji, left by an export that cut the text short
        fields["text"] = re.sub("[\ud800-\udfff]", "\ufffd", text)
    try:
        ticket = kind.model_validate(fields)
    except ValidationError as error:
        return first_problem(error)
    if tenant not in (None, ticket.tenant):
        return f"its tenant is {ticket.tenant!r}, and --tenant says {tenant!r}"
    return ticket
