"""Which runs belong to a principal that has a context: those whose own context has each of its fields."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Mapping
from typing import Any

from corridor.errors import InvalidValue
from corridor.server.settings import Principal
from corridor.store.portable import key_of
from corridor.values.context import encode_context
from corridor.values.packing import as_json, unpack


def scope_of(principal: Principal, context_type: Any) -> frozenset[str]:
    """A digest of each field, as a run would record it: the app's type may turn "7" into 7. Empty for an operator."""
    fields = dict(principal.context)
    if fields and context_type is not None:
        with contextlib.suppress(InvalidValue):  # it is only part of a context, and requests vouch for the rest
            recorded = unpack(encode_context(fields, context_type))
            fields = {name: recorded.get(name, value) for name, value in fields.items()}
    return digests_of(principal.tenant, fields)


def digests_in(tenant: str, started: Mapping[str, Any]) -> frozenset[str]:
    """Of the context in a `run.started`. An erased or damaged run has none, and so is only for operators."""
    try:
        context = unpack(started.get("context"))
    except InvalidValue:
        return frozenset()
    return digests_of(tenant, context) if isinstance(context, dict) else frozenset()


def digests_of(tenant: str, fields: Mapping[str, Any]) -> frozenset[str]:
    values = {name: json.dumps(as_json(value), sort_keys=True) for name, value in fields.items()}
    return frozenset(key_of(tenant, str(name), value) for name, value in values.items())
