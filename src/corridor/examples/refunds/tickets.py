"""A ticket, as a help desk gives it."""

from __future__ import annotations

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

MAX_TEXT = 100_000


def _printable(name: str) -> str:
    if not name.isprintable():
        raise ValueError("must hold only printable characters")
    return name


def _as_first_written(id: str) -> str:
    """A spreadsheet makes a number of an id. Under a second spelling, a ticket would be answered a second time."""
    if re.fullmatch(r"\d(\.\d+)?E\+\d+", id, re.IGNORECASE):
        raise ValueError("has lost digits in a spreadsheet: export it again, with this column as text")
    return re.sub(r"\A(\d+)\.0+\Z", r"\1", id)


Name = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_printable)]


class Ticket(BaseModel):
    """`tenant` and `customer` stand for the signed-in session. `text` is untrusted."""

    model_config = ConfigDict(frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True)

    id: Annotated[Name, AfterValidator(_as_first_written)]
    tenant: Name
    customer: Name
    text: Annotated[str, Field(min_length=1, max_length=MAX_TEXT)]
