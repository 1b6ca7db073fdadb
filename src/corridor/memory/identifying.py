"""Which runs are an entity's own. An id may also be a referrer's or an order's, and an erasure never guesses."""

from __future__ import annotations

from collections.abc import AsyncIterator, Collection, Iterable, Sequence
from typing import NamedTuple

from corridor.errors import UsageError
from corridor.memory.naming import ids_in
from corridor.memory.organisations import organisation_in
from corridor.memory.tables import entities, pruned
from corridor.store import retention, starts
from corridor.store.protocol import Sql
from corridor.values.packing import Json

USUAL_FIELDS = frozenset(name + end for name in ("customer", "user", "entity") for end in ("", "_id", "Id", ".id"))
_UNKNOWN = "another field of a pruned run"


class Mention(NamedTuple):
    """The fields of a run's context or of an event that have the id, and those that have some other."""

    fields: set[str]
    others: set[str]

    @classmethod
    def among(cls, ids: Sequence[tuple[str, str]], entity: str) -> Mention:
        return cls({field for field, id in ids if id == entity}, {field for field, id in ids if id != entity})


async def runs_naming(sql: Sql, tenant: str, entity: str, fields: Sequence[str]) -> set[int]:
    """Those that used the entity's memory, and those whose context has its id in `fields`, or else leaves no doubt."""
    linked = await entities.linked_to(sql, tenant, entity)
    found: dict[int, Mention] = {}
    organisations: set[str] = set()
    async for number, context in _contexts(sql, tenant):
        if (mention := Mention.among(list(ids_in(context)), entity)).fields:
            found[number] = mention
            organisations.add(organisation_in(context))
    identifying = set(fields) or USUAL_FIELDS.union(*(found[number].fields for number in found.keys() & linked))
    found |= await _pruned(sql, tenant, entity, identifying)
    if fields:
        named = {number for number, mention in found.items() if not mention.fields.isdisjoint(fields)}
        if others := [found[number] for number in found.keys() & linked - named]:
            raise UsageError(
                f"nothing was erased, as {entity!r} also has a conversation or memory under {_listed(others)}: if that "
                "is the same entity, name that field too; if not, erase this one's runs singly, with run= or --run"
            )
        return linked | named
    if len(organisations - {""}) > 1:
        raise UsageError(
            f"nothing was erased, as runs of several organisations have {entity!r}: erase one person's runs singly, "
            "with run= or --run; or, if all are one person's, name the id's fields, with fields=[...] or --field"
        )
    in_one_field = not found or set.intersection(*(mention.fields for mention in found.values()))
    if not in_one_field or not all(is_clear(found[number], identifying) for number in found.keys() - linked):
        raise unclear("runs", entity, found.values())
    return linked | set(found)


def is_clear(mention: Mention, identifying: Collection[str]) -> bool:
    """Whether the fields that say whose it is have the id, and no other."""
    return not mention.fields.isdisjoint(identifying) and mention.others.isdisjoint(identifying)


def unclear(what: str, entity: str, mentions: Iterable[Mention]) -> UsageError:
    return UsageError(
        f"nothing was erased, as some of the {what} that have {entity!r} may be another's. It is in: "
        f"{_listed(mentions)}. Say which fields hold this entity's own id, with "
        "fields=[...] or --field"
    )


def _listed(mentions: Iterable[Mention]) -> str:
    return ", ".join(sorted({field or "the whole value" for mention in mentions for field in mention.fields}))


async def _pruned(sql: Sql, tenant: str, entity: str, fields: Iterable[str]) -> dict[int, Mention]:
    """Only digests are left of their contexts, so a field can be asked for but not read."""
    runs = await pruned.runs_with(sql, tenant, entity, ())
    having = {field: await pruned.runs_with(sql, tenant, entity, [field]) for field in fields} if runs else {}
    return {run: Mention({field for field in having if run in having[field]} or {_UNKNOWN}, set()) for run in runs}


async def _contexts(sql: Sql, tenant: str) -> AsyncIterator[tuple[int, Json]]:
    after = 0
    while page := await retention.first_events(sql, tenant, after):
        after = page[-1][0]
        for number, payload, is_large in page:
            started = await starts.started_from(sql, number, payload, is_large)
            if "context" in started:  # or else it is erased or damaged
                yield number, started["context"]
