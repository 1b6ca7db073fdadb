"""Naming a value of a call, in `turns=` and `per=`: an argument, or "context.<field>"."""

from __future__ import annotations

from collections.abc import Mapping

from corridor.values.packing import Json

CONTEXT = "context."


def value_of(name: str, args: Mapping[str, Json], context: Json) -> Json:
    """None if there is no such value."""
    if not name.startswith(CONTEXT):
        return args.get(name)
    value = context
    for field in name.removeprefix(CONTEXT).split("."):
        value = value.get(field) if isinstance(value, dict) else None
    return value
