"""Which entities a run's context names."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any
from uuid import UUID

from corridor.kernel.run import Run, scope_of
from corridor.memory.tables import pruned
from corridor.store.protocol import RunRow, Sql
from corridor.values.labels import is_label
from corridor.values.packing import Json, unpack

_MOST_ENTITIES = 500


def ids_in(context: Json) -> Iterator[tuple[str, str]]:
    """Each value of a recorded context that could be an entity's id, after its field, such as `user.id`."""
    return _ids_under("", unpack(context))


def _ids_under(field: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _ids_under(f"{field}.{key}".removeprefix("."), item)
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from _ids_under(field, item)
    elif is_label(value) or isinstance(value, UUID) or (type(value) is int and value.bit_length() < 512):
        yield field, str(value)


def entities_around(run: Run, entity: str) -> list[str]:
    """Whose memories a run can read: the tenant's own, the entity's, and those of any other that its context names."""
    context = scope_of(run).execution.history.root.first.data["context"]
    named = [id for field, id in ids_in(context) if "." not in field]
    return list(dict.fromkeys(["", entity, *named]))[:_MOST_ENTITIES]


async def remember_ids(sql: Sql, run: RunRow, context: Json) -> None:
    """Call this before a run is pruned."""
    await pruned.remember(sql, run, itertools.islice(ids_in(context), _MOST_ENTITIES))
