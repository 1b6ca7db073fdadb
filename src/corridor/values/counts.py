"""Whole numbers that callers give: limits, sizes, tries."""

from __future__ import annotations

from corridor.errors import UsageError


def check_count(value: object, least: int, where: str) -> int:
    if type(value) is not int or value < least:
        raise UsageError(f"{where} must be a whole number of {least} or more; got {value!r}")
    return value
