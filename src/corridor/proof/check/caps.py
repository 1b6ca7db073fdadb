"""cap-context: a cap that is per a field which the app's declared context does not have."""

from __future__ import annotations

import typing
from collections.abc import Iterator
from types import NoneType, UnionType
from typing import Any

from corridor.proof.check.findings import Finding, finding
from corridor.proof.check.survey import Survey
from corridor.proof.check.turns import gates_of, shadows_of
from corridor.proof.check.writes import declared_writes
from corridor.tools.caps import Cap
from corridor.tools.fields import CONTEXT
from corridor.values.money import fields_of


def missing_context_fields(survey: Survey) -> Iterator[Finding]:
    declared = survey.app.runtime.services.context_type
    for unit, name, rules in declared_writes(survey):
        caps = [gate for gate in (*gates_of(rules), *shadows_of(rules)) if isinstance(gate, Cap)]
        wanted = [(each, field) for each in caps for field in each.per if field.startswith(CONTEXT)]
        for cap, field in wanted:
            if not _may_have(declared, field.removeprefix(CONTEXT).split(".")):
                message = f"the cap {cap.name!r} of {name} is per {field}, which the app's context does not have"
                fix = (
                    f"add that field to the context's class, or name one that it has: {', '.join(fields_of(declared))}"
                )
                yield finding("cap-context", survey.place(unit), message, survey.paths[unit], fix)


def _may_have(kind: Any, path: list[str]) -> bool:
    """A type that does not list its fields, such as a dict, may have any."""
    if not path:
        return True
    origin, inner = typing.get_origin(kind), typing.get_args(kind)
    if origin is typing.Annotated:
        return _may_have(inner[0], path)
    if origin in (typing.Union, UnionType):
        return any(_may_have(option, path) for option in inner)
    if kind in (NoneType, str, int, float, bool):
        return False
    fields = fields_of(kind)
    if path[0] in fields:
        return _may_have(fields[path[0]], path[1:])
    return not fields or getattr(kind, "model_config", {}).get("extra") == "allow"
