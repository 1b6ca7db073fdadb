"""Which outside events an erasure reaches. One that a run has received is in that run's journal, and goes with it."""

from __future__ import annotations

from collections.abc import Sequence

from corridor.events import RECEIVE_STARTED
from corridor.memory.identifying import USUAL_FIELDS, Mention, is_clear, unclear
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
    """Those that have the id in one of `fields`, or else leave no doubt whose they are."""
    found: dict[int, Mention] = {}
    async for number, key, value in outside_events.contents(sql, tenant):
        if (mention := Mention.among([(_KEY, key), *ids_in(loads(value))], entity)).fields:
            found[number] = mention
    if fields:
        return {number for number, mention in found.items() if not mention.fields.isdisjoint(fields)}
    for mention in found.values():
        is_keyed = _KEY in mention.fields and not entity.isdecimal()  # a bare number is as likely an order's
        if not is_clear(mention, USUAL_FIELDS | {_KEY} if is_keyed else USUAL_FIELDS):
            raise unclear("unclaimed events", entity, found.values())
    return set(found)
