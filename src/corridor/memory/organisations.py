"""An entity belongs to the organisation that first used its id, so that an equal id in another opens nothing."""

from __future__ import annotations

import re

from corridor.errors import UsageError
from corridor.kernel.execution import Execution
from corridor.memory.naming import ids_in
from corridor.memory.tables import entities, memory_sql
from corridor.store import starts
from corridor.store.portable import key_of
from corridor.store.protocol import Sql
from corridor.values.packing import Json

_FIELD = re.compile(r"(?:.+\.)?(?:org|organi[sz]ation|company|tenant)(?:[_.-]?id)?", re.IGNORECASE)


def organisation_in(context: Json) -> str:
    """A digest of the one that a recorded context names, or else empty."""
    ids = sorted({id for field, id in ids_in(context) if _FIELD.fullmatch(field)})
    return key_of(*ids) if ids else ""


async def link_for(sql: Sql, tenant: str, entity: str, run: int, context: Json) -> entities.Link:
    """Also fills in the organisations that the entity's earlier links lack, against which this one will be held."""
    organisation = organisation_in(context)
    if organisation and (unknown := await entities.without_organisation(sql, tenant, entity)):
        found = {number: organisation_in((await starts.started_of(sql, number)).get("context")) for number in unknown}
        await entities.set_organisations(sql, entity, found)
    return entities.Link(run, tenant, entity, organisation)


async def own_link(execution: Execution, entity: str) -> entities.Link:
    row, context = execution.row, execution.history.root.first.data["context"]
    return await link_for(memory_sql(execution.store), row.tenant, entity, row.number, context)


async def admit(execution: Execution, entity: str) -> None:
    """Record that a run belongs to the entity, or raise if the entity is another organisation's."""
    sql = memory_sql(execution.store)
    if await entities.is_linked(sql, execution.row.number, entity):
        return
    if not await entities.put_link(sql, await own_link(execution, entity)):
        raise refusal(entity)


def refusal(entity: str) -> UsageError:
    return UsageError(
        f"the entity {entity!r} has a history or memory in another organisation of this tenant, which this run may not "
        f"be shown: give each organisation its own tenant=, or use an id that includes it, such as 'ORG/{entity}'"
    )
