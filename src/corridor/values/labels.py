"""Names that callers choose: tenants, run ids, entities."""

from __future__ import annotations

from corridor.errors import UsageError

MAX_LABEL = 200


def is_label(value: object) -> bool:
    return isinstance(value, str) and 0 < len(value) <= MAX_LABEL and value.isprintable() and not value.isspace()


def check_label(value: str, what: str) -> str:
    if not is_label(value):
        raise UsageError(f"a {what} must be 1 to {MAX_LABEL} printable characters; got {repr(value)[:80]}")
    return value
