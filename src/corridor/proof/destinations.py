"""Which arguments say where money or data goes, and which results an outsider may write. For `check` and `simulate`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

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


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name).lower()


def fields_in(schema: dict[str, Any]) -> list[Field]:
    return list(_fields(schema, schema, (), ()))


def _fields(schema: Any, root: dict[str, Any], path: tuple[str, ...], within: tuple[str, ...]) -> Iterator[Field]:
    """`within` has the references that led here, so that a recursive type ends."""
    if not isinstance(schema, dict):
        yield from [Field(path, {})] if schema else []
    elif reference := schema.get("$ref"):
        found = root
        for part in reference.split("/")[1:]:
            found = found.get(part, {})
        if reference not in within:
            yield from _fields(found, root, path, (*within, reference))
    elif options := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf") or schema.get("prefixItems"):
        for option in options:
            yield from _fields(option, root, path, within)
    elif schema.get("type") == "array":
        yield from _fields(schema.get("items", {}), root, path, within)
    elif "properties" in schema:
        for name, inner in schema["properties"].items():
            yield from _fields(inner, root, (*path, name), within)
    elif schema.get("type") == "object":
        yield from _fields(schema.get("additionalProperties", {}), root, (*path, "*"), within)
    else:
        yield Field(path, schema)


def is_trusted(path: Sequence[str], trusted: bool | Sequence[str]) -> bool:
    """Whether a read's `trusted=` covers the field of its result at `path`."""
    if isinstance(trusted, bool):
        return trusted
    for names in (field.split(".") for field in trusted):
        if len(names) <= len(path) and all(name in (key, "*") for name, key in zip(names, path, strict=False)):
            return True
    return False
