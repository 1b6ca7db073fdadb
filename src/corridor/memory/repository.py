"""One memory's facts and lessons, for whichever entity a `Place` names. Nothing here is journaled: its callers are."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from corridor.errors import NotFound, UsageError
from corridor.kernel.history import Record
from corridor.memory import lessons
from corridor.memory.place import Place, label
from corridor.memory.records import Fact, FactKind, Lesson, fact_from, lesson_from
from corridor.memory.redaction import removals_of
from corridor.memory.search import Search
from corridor.memory.tables import facts, memory, removals
from corridor.models.estimate import text_tokens
from corridor.models.log import calling
from corridor.store.portable import key_of, to_bytes, to_text
from corridor.values.labels import is_label

Item = TypeVar("Item", Fact, Lesson)

MAX_FACT = 2000
MAX_LESSONS = 200  # the latest, among which a recall chooses
MAX_PREFERENCES = 20
LINE_TOKENS = 20  # an item's id, source and date, when it is shown to a model


@dataclass(frozen=True, slots=True)
class Draft:
    """A fact that is about to be stored."""

    text: str
    kind: FactKind
    key: str | None
    source: str
    until: float = math.inf

    def __post_init__(self) -> None:
        if not isinstance(self.text, str) or not self.text.strip() or len(self.text) > MAX_FACT:
            raise UsageError(f"a fact must be a text of 1 to {MAX_FACT} characters: store one statement at a time")
        if self.kind not in ("fact", "preference"):
            raise UsageError(f"kind must be 'fact' or 'preference'; got {self.kind!r}")
        label(self.source, "a fact's source")
        if self.key is not None:
            label(self.key, "a fact's key")


@dataclass(frozen=True, slots=True)
class Repository:
    name: str
    search: Search
    repeats: int
    lesson_seconds: float

    def namespace(self, place: Place) -> facts.Namespace:
        return facts.Namespace(place.run.tenant, self.name, place.entity)

    def row(self, place: Place, draft: Draft) -> facts.FactRow:
        """The id follows from the key, or else from the text, so that saying a thing again replaces it."""
        identity = key_of(self.namespace(place).key, draft.key, None if draft.key else " ".join(draft.text.split()))
        content = (draft.key or "", draft.kind, to_bytes(draft.text), draft.source)
        origin = (place.run.number, place.run.id, place.now, draft.until)
        return facts.FactRow(0, place.entity, self.name, f"fact_{identity[:16]}", *content, *origin)

    async def remember(self, place: Place, draft: Draft) -> Fact:
        row, namespace = self.row(place, draft), self.namespace(place)
        # An updated fact keeps the id that its first text gave it. Saying that text again must not overwrite it.
        while not draft.key and (held := await facts.by_id(place.sql, namespace, row.id)):
            if to_text(held.text).split() == draft.text.split():
                break
            row = row._replace(id=f"fact_{key_of(row.id)[:16]}")
        return await self._put(place, row)

    async def update(self, place: Place, id: str, text: str, source: str) -> Fact:
        """The fact keeps its id, its key, its kind and its expiry."""
        old = await self._existing(place, id)
        draft = Draft(text, fact_from(old).kind, old.key or None, source, old.until)
        return await self._put(place, self.row(place, draft)._replace(id=id))

    async def _put(self, place: Place, row: facts.FactRow) -> Fact:
        if not place.forked:
            with calling(place.run.id, place.run.tenant):
                added = await self.search.additions(place.sql, [row])
            effect = place.run.number, place.path
            old = await facts.by_id(place.sql, self.namespace(place), row.id)
            traces = removals_of([old] if old else [], to_text(row.text))
            if traces and await facts.changed_by(place.sql, effect):  # a repeat after a crash replaces nothing
                traces = []
            also = removals.additions(place.sql, place.run.tenant, traces)
            await facts.change(place.sql, self.namespace(place), effect, [], added, *also)
        return fact_from(row)

    async def forget(self, place: Place, id: str) -> None:
        effect = place.run.number, place.path
        if not await facts.changed_by(place.sql, effect):
            old = await self._existing(place, id)
            if not place.forked:
                also = removals.additions(place.sql, place.run.tenant, removals_of([old]))
                await facts.change(place.sql, self.namespace(place), effect, [id], [], *also)

    async def _existing(self, place: Place, id: str) -> facts.FactRow:
        row = await facts.by_id(place.sql, self.namespace(place), id) if is_label(id) else None
        if row is None or row.until <= place.now:
            raise NotFound(f"there is no fact {repr(id)[:80]}: recall it first, to get its id")
        return row

    async def recall(self, place: Place, query: str, limit: int, tokens: int) -> list[Fact]:
        await facts.drop_expired(place.sql, self.namespace(place), place.now)
        with calling(place.run.id, place.run.tenant):
            found = await self.search.find(place.sql, self.namespace(place), query, limit)
        return within(tokens, (fact_from(row, round(score, 4)) for row, score in found))

    async def preferences(self, place: Place, tokens: int) -> list[Fact]:
        rows = await facts.preferences(place.sql, self.namespace(place), MAX_PREFERENCES)
        return within(tokens, (fact_from(row) for row in rows if row.until > place.now))

    async def learn(self, place: Place, root: Record) -> int:
        namespace, run = self.namespace(place), place.run
        origin = (run.number, run.id, place.now, place.now + self.lesson_seconds)
        rows: dict[str, memory.Sighting] = {}
        for kind, pattern, text in lessons.observe(root):
            id, needs = f"lesson_{key_of(namespace.key, pattern)[:16]}", self.repeats if kind == "failure" else 1
            rows[id] = memory.Sighting(run.tenant, place.entity, self.name, id, kind, to_bytes(text), *origin, needs)
        if rows and not place.forked:
            await memory.put_sightings(place.sql, namespace, place.now, list(rows.values()))
        return len(rows)

    async def lessons(self, place: Place, query: str, tokens: int) -> list[Lesson]:
        rows = await memory.lessons(place.sql, place.run.tenant, place.entity, self.name, place.now, MAX_LESSONS)
        return within(tokens, lessons.rank([lesson_from(*row) for row in rows], query))


def tokens_of(item: Fact | Lesson) -> int:
    return LINE_TOKENS + text_tokens(item.text)


def within(tokens: int, items: Iterable[Item]) -> list[Item]:
    """Whole items, in order. One that does not fit is passed over: half a fact can mean its opposite."""
    kept = []
    for item in items:
        if tokens_of(item) <= tokens:
            tokens -= tokens_of(item)
            kept.append(item)
    return kept
