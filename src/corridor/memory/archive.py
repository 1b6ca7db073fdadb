"""`Archive`: reading, correcting and erasing what is remembered, from outside any run."""

from __future__ import annotations

from collections.abc import Sequence

from corridor.app import App
from corridor.errors import NotFound, UsageError
from corridor.memory import evidence, levels
from corridor.memory.erasure import Erased, Eraser, check_ended, check_name
from corridor.memory.levels import Level, TrustLevel, check_level, level_from
from corridor.memory.place import label
from corridor.memory.records import Evidence, Fact, Lesson, fact_from, lesson_from
from corridor.memory.redaction import removals_of
from corridor.memory.tables import entities, facts, memory, memory_sql, removals, trust
from corridor.memory.transcript import Turn, turn_from
from corridor.store.protocol import NEWEST, Sql
from corridor.values.counts import check_count
from corridor.values.labels import is_label


class Archive:
    """Memory from outside a run. As on the app, `tenant` may be left out unless the app is multi-tenant.

    An `entity` of None means what the whole tenant shares. Lists come newest first.
    """

    def __init__(self, app: App) -> None:
        if not isinstance(app, App):
            raise UsageError(f"Archive takes an App; got {type(app).__name__}")
        self._app = app

    # Entities

    async def entities(self, *, tenant: str | None = None, after: str = "", limit: int = 100) -> list[str]:
        """The ids that runs have named, in order, from after `after`."""
        after = after and label(after, "after")
        return await entities.entities_of(self._sql, self._tenant(tenant), after, check_count(limit, 1, "limit"))

    async def runs(self, entity: str, *, tenant: str | None = None) -> list[str]:
        """The ids of the runs that used this entity's conversations or memory, and of their forks. Oldest first."""
        return await entities.runs_of(self._sql, self._tenant(tenant), label(entity, "an entity"))

    async def turns(
        self, entity: str, *, tenant: str | None = None, before: int | None = None, limit: int = 50
    ) -> list[Turn]:
        """The turns of an entity's conversations. `before` is a turn's `number`."""
        whose = self._tenant(tenant), label(entity, "an entity")
        rows = await entities.turns_of(self._sql, *whose, _before(before), check_count(limit, 1, "limit"))
        return [turn_from(row) for row in rows]

    # Facts, lessons and evidence

    async def facts(
        self, entity: str | None, *, tenant: str | None = None, offset: int = 0, limit: int = 100
    ) -> list[Fact]:
        """What is remembered about an entity; with None, what the whole tenant shares."""
        page = check_count(offset, 0, "offset"), check_count(limit, 1, "limit")
        rows = await facts.listing(self._sql, self._tenant(tenant), _entity(entity), self._now, *page)
        return [fact_from(row) for row in rows]

    async def delete_fact(self, entity: str | None, id: str, *, tenant: str | None = None) -> None:
        """Conversations no longer show it to a model, wherever it was repeated. Raises `NotFound`."""
        tenant, whose = self._tenant(tenant), _entity(entity)
        found = await facts.named(self._sql, tenant, whose, id) if is_label(id) else []
        traces = removals.additions(self._sql, tenant, removals_of(found))
        if not (found and await facts.delete(self._sql, tenant, whose, id, *traces)):
            raise NotFound(f"there is no fact {repr(id)[:80]}")

    async def lessons(self, entity: str | None, *, tenant: str | None = None, limit: int = 100) -> list[Lesson]:
        """What an entity's runs have taught; with None, the tenant's."""
        whose = self._tenant(tenant), _entity(entity)
        rows = await memory.lessons(self._sql, *whose, None, self._now, check_count(limit, 1, "limit"))
        return [lesson_from(*row) for row in rows]

    async def delete_lesson(self, entity: str | None, id: str, *, tenant: str | None = None) -> None:
        """It comes back only if later runs teach it afresh."""
        if not (is_label(id) and await memory.delete_lesson(self._sql, self._tenant(tenant), _entity(entity), id)):
            raise NotFound(f"there is no lesson {repr(id)[:80]}")

    async def evidence(self, entity: str | None, id: str, *, tenant: str | None = None) -> Evidence:
        """Raises `NotFound`."""
        return await evidence.fetch(self._sql, self._tenant(tenant), _entity(entity), id)

    # Trust

    async def trust(self, *, tenant: str | None = None, all_tenants: bool = False) -> list[TrustLevel]:
        """Each level as it stands. This also counts new decisions, so call it before deleting runs' requests."""
        names = await trust.names(self._sql, self._app.runtime.whose(tenant, all_tenants))
        states = [await levels.settle(self._sql, *pair) for pair in names]
        return [level_from(state) for state in states if state]

    async def trust_history(
        self, name: str, *, tenant: str | None = None, before: int | None = None, limit: int = 100
    ) -> list[TrustLevel]:
        """Every decision and change, each with the level that it led to. `before` is an entry's `number`."""
        tenant = self._tenant(tenant)
        if not is_label(name) or await levels.settle(self._sql, tenant, name) is None:
            raise NotFound(f"tenant {tenant!r} has no trust named {repr(name)[:80]}")
        rows = await trust.log(self._sql, tenant, name, _before(before), check_count(limit, 1, "limit"))
        return [level_from(row) for row in rows]

    async def set_trust(
        self,
        name: str,
        *,
        tenant: str | None = None,
        by: str,
        level: Level | None = None,
        ceiling: Level | None = None,
        reason: str = "",
    ) -> TrustLevel:
        """Override a level, or its ceiling, or both. Neither can pass the ceiling that the code declares."""
        if level is None and ceiling is None:
            raise UsageError("give a level, a ceiling or both")
        level = None if level is None else check_level(level, "the level")
        ceiling = None if ceiling is None else check_level(ceiling, "the ceiling")
        audit = label(by, "by, who made the change,"), reason and label(reason, "the reason"), self._now
        name = label(name, "the name of a Trust")
        return level_from(await levels.override(self._sql, self._tenant(tenant), name, level, ceiling, *audit))

    # Erasure

    async def erase_entity(
        self,
        entity: str,
        *,
        tenant: str | None = None,
        by: str = "archive",
        cancel: bool = False,
        fields: Sequence[str] = (),
    ) -> Erased:
        """Erase a person: every run whose context names them, with its forks, and all that is remembered.

        It is `corridor.records.erase(entity=)`, and takes the same options.
        """
        check_name(by)
        eraser = Eraser(self._app, self._tenant(tenant))
        rows = await eraser.runs_of(label(entity, "an entity"), fields)
        check_ended(rows, cancel=cancel)
        removal, erased = await eraser.entity(entity, rows, by, fields)
        if removal.kept:
            raise UsageError(f"the runs {', '.join(list(removal.kept)[:5])} have not ended yet: erase once more")
        return erased

    async def erase_run(self, id: str, *, tenant: str | None = None) -> Erased:
        """What one run left in memory, with the summaries that drew on it. Its journal and its forks stay."""
        row = await self._app.runtime.find(id, tenant)
        return await Eraser(self._app, row.tenant).memory_of_run(row)

    async def erase_tenant(self, tenant: str) -> Erased:
        """All that a tenant has in memory, with its trust levels and their history. Its journals stay."""
        return await Eraser(self._app, label(tenant, "a tenant")).memory_of_tenant()

    @property
    def _sql(self) -> Sql:
        return memory_sql(self._app.runtime.store)

    @property
    def _now(self) -> float:
        return self._app.runtime.now()

    def _tenant(self, tenant: str | None) -> str:
        return self._app.runtime.tenant(tenant)


def _entity(entity: str | None) -> str:
    return "" if entity is None else label(entity, "an entity")


def _before(number: int | None) -> int:
    return NEWEST if number is None else check_count(number, 1, "before")
