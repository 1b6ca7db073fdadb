"""Which arguments say where money or data goes, and which results an outsider may write. For `check` and `simulate`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from corridor.tools.schema_leaves import leaves_of
from corridor.tools.signature import Parameters

_PLACES = (
    "to|cc|bcc|recipient|receiver|participant|attendee|invitee|payee|beneficiary|vendor|supplier|destination|dest|"
    "account|acct|iban|wallet|routing|address|addr|phone|mobile|channel|url|uri|host|domain|endpoint|webhook|bucket"
)
# An e-mail's id names a message, and not an address.
_DESTINATION = re.compile(rf"(\w+_)?(({_PLACES})(e?s)?(_(ids?|numbers?|no))?|e_?mails?)|to_(user|customer|card)(_id)?")
_NOT_A_DESTINATION = re.compile(r"(from|source|sender)_\w+|(\w+_)?(up|date|time|valid|period|range)_to")
_ADDRESS_FORMATS = ("email", "uri", "ipv4", "ipv6", "hostname")
_FIXED_FORMATS = ("date", "date-time", "time", "duration", "uuid")


class Field(NamedTuple):
    """One plain value in a schema. `path` has the names that lead to it, through lists; `*` is any key."""

    path: tuple[str, ...]
    schema: dict[str, Any]

    @property
    def is_open(self) -> bool:
        """Whether its type leaves the value to whoever fills it in."""
        return not {"enum", "const"} & self.schema.keys() and self.schema.get("type") not in ("boolean", "null")

    @property
    def is_text(self) -> bool:
        is_fixed = self.schema.get("format") in _FIXED_FORMATS
        return self.is_open and self.schema.get("type", "string") == "string" and not is_fixed

    @property
    def is_destination(self) -> bool:
        is_address = self.schema.get("format") in _ADDRESS_FORMATS
        is_time = self.schema.get("format") in ("date", "date-time", "time")
        return self.is_open and not is_time and (is_address or any(map(is_destination_name, self.path)))


def is_destination_name(name: str) -> bool:
    name = snake_case(name)
    return bool(_DESTINATION.fullmatch(name)) and not _NOT_A_DESTINATION.fullmatch(name)


def name_to_source(path: Sequence[str]) -> str:
    """What `sourced` should name to hold the field at `path`. Inside a mapping, that is the mapping with its keys."""
    return ".".join(path[: path.index("*")] if "*" in path else path)


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name).lower()


def fields_in(schema: dict[str, Any]) -> list[Field]:
    return [Field(*leaf) for leaf in leaves_of(schema)]


def arguments_in(parameters: Parameters) -> list[tuple[Field, Field]]:
    """Each field as a model is shown it, and as `sourced` names it. They differ where it has an alias."""
    return list(zip(fields_in(parameters.schema), fields_in(parameters.recorded_schema), strict=False))


def is_trusted(path: Sequence[str], trusted: bool | Sequence[str]) -> bool:
    """Whether a read's `trusted=` covers the field of its result at `path`."""
    return trusted if isinstance(trusted, bool) else is_covered(path, trusted)


def is_covered(path: Sequence[str], named: Sequence[str]) -> bool:
    """Whether one of the dotted names is the field at `path`, or holds it."""
    for names in (field.split(".") for field in named):
        if len(names) <= len(path) and all(name in (key, "*") for name, key in zip(names, path, strict=False)):
            return True
    return False
