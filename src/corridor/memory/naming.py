"""Which entities a run's context names, and which runs name an entity."""

from __future__ import annotations

import itertools
from collections.abc import AsyncIterator, Iterator, Sequence
from typing import Any
from uuid import UUID

from corridor.errors import UsageError
from corridor.kernel.run import Run, scope_of
from corridor.memory.tables import entities, pruned
from corridor.store import retention, starts
from corridor.store.protocol import RunRow, Sql
from corridor.values.labels import is_label
from corridor.values.packing import Json, unpack

_MOST_ENTITIES = 500
_SAY_WHICH = "say which fields hold this entity's id, with fields=[...] or --field"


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


async def runs_naming(sql: Sql, tenant: str, entity: str, fields: Sequence[str]) -> list[int]:
    """The runs whose context has the id: in one of `fields`, or by default in any.

    A bare number may as well be a count, or the id of another kind of thing. Erasing cannot be undone, so that is
    never guessed at.
    """
    found: dict[int, set[str]] = {}
    others: dict[int, set[str]] = {}  # the fields in which those runs have some other id
    async for number, context in _contexts(sql, tenant):
        ids = list(ids_in(context))
        if where := {field for field, id in ids if id == entity and (field in fields or not fields)}:
            found[number] = where
            others[number] = {field for field, _ in ids} - where
    if fields or not entity.isdecimal():
        return [*found, *await pruned.runs_with(sql, tenant, entity, fields)]
    linked = await entities.linked_to(sql, tenant, entity)
    if not found:
        if await pruned.runs_with(sql, tenant, entity, ()) - linked:
            raise UsageError(f"nothing was erased, as only pruned runs had the number {entity}: {_SAY_WHICH}")
        return []
    # The runs that used the entity's memory show which field holds its id. Another id there is another entity.
    certain = [found[number] for number in found.keys() & linked]
    known = set.intersection(*certain) if certain else set()
    found = {number: where for number, where in found.items() if where & known or not others[number] & known}
    if not (shared := set.intersection(*found.values())):
        everywhere = ", ".join(sorted(set().union(*found.values())))
        raise UsageError(
            f"nothing was erased, as runs have the number {entity} in different fields of their context "
            f"({everywhere}): {_SAY_WHICH}"
        )
    return [*found, *await pruned.runs_with(sql, tenant, entity, sorted(shared))]


async def remember_ids(sql: Sql, run: RunRow, context: Json) -> None:
    """Call this before a run is pruned."""
    await pruned.remember(sql, run, itertools.islice(ids_in(context), _MOST_ENTITIES))


async def _contexts(sql: Sql, tenant: str) -> AsyncIterator[tuple[int, Json]]:
    after = 0
    while page := await retention.first_events(sql, tenant, after):
        after = page[-1][0]
        for number, payload, is_large in page:
            started = await starts.started_from(sql, number, payload, is_large)
            if "context" in started:  # or else it is erased or damaged
                yield number, started["context"]
