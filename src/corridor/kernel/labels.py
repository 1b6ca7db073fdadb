"""Names that callers choose: tenants, run ids, entities."""

from __future__ import annotations

MAX_LABEL = 200


def is_label(value: object) -> bool:
    return isinstance(value, str) and 0 < len(value) <= MAX_LABEL and value.isprintable() and not value.isspace()
