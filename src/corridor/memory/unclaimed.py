"""Which outside events an erasure reaches. One that a run has received is in that run's journal, and goes with it."""

from __future__ import annotations

from collections.abc import Sequence

from corridor.errors import UsageError
from corridor.events import RECEIVE_STARTED
from corridor.memory.naming import ids_in
from corridor.store import outside_events, retention
from corridor.store.outside_events import Address
from corridor.store.protocol import RunRow, Sql
from corridor.values.packing import loads

_KEY = "key"  # stands for an event's own key, among the fields of its value


async def awaited_by(sql: Sql, runs: Sequence[RunRow]) -> set[int]:
    """The numbers of the events for each name and key that these runs waited for."""
    addresses: set[Address] = set()
    for run in runs:
        for name, started in await retention.data_of(sql, run, RECEIVE_STARTED):
            if isinstance(key := started.get("key"), str):
                addresses.add(Address(run.tenant, name, key))
    return {number for address in addresses for number in await outside_events.numbers_at(sql, address)}


async def of_tenant(sql: Sql, tenant: str) -> set[int]:
    return {number async for number, _, _ in outside_events.contents(sql, tenant)}


async def naming(sql: Sql, tenant: str, entity: str, fields: Sequence[str]) -> set[int]:
    """Those that have the id as their key, or as a whole value. As in a context, a bare number is never guessed at."""
    found: dict[int, set[str]] = {}
    async for number, key, value in outside_events.contents(sql, tenant):
        if where := {field for field, id in [(_KEY, key), *ids_in(loads(value))] if id == entity}:
            found[number] = where
    if not entity.isdecimal() or not found:
        return set(found)
    if fields:
        return {number for number, where in found.items() if not where.isdisjoint(fields)}
    if not set.intersection(*found.values()):
        everywhere = ", ".join(sorted(field or "the whole value" for field in set().union(*found.values())))
        raise UsageError(
            f"nothing was erased, as unclaimed events have the number {entity} in different fields ({everywhere}): "
            "say which of those hold this entity's id, with fields=[...] or --field"
        )
    return set(found)
