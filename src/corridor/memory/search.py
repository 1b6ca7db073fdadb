"""Storing facts and finding them again, by their words and by their meaning."""

from __future__ import annotations

import logging
import time
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING

from corridor.errors import ModelError
from corridor.memory.embedding import Embedder, embedder, has_local, require
from corridor.memory.words import query_words, words_of
from corridor.models.log import name_the_caller
from corridor.store import facts
from corridor.store.facts import Addition, FactRow, Shelf, Vector
from corridor.store.portable import to_text
from corridor.store.protocol import Sql

if TYPE_CHECKING:
    from corridor.memory.vectors import Floats, VectorIndex

log = logging.getLogger("corridor.memory")
log.addFilter(name_the_caller)

CANDIDATES = 50
WORD_WEIGHT = 0.2  # of the best match by words, beside a cosine
BACKFILL = 256  # facts without a vector that one recall embeds
RETRY_SECONDS = 300.0
MAX_QUERY = 4000


class Search:
    """With "auto", a model that is not installed or cannot be fetched leaves text search. One named must work."""

    def __init__(self, embeddings: Embedder | str | None) -> None:
        self._optional = embeddings == "auto"
        if self._optional:
            embeddings = embedder() if has_local() else None
        self._embedder = embeddings if isinstance(embeddings, Embedder | None) else embedder(embeddings)
        if self._embedder:
            require(self._embedder.name, "numpy")
        self._retry_at = 0.0
        self._indexes: weakref.WeakKeyDictionary[Sql, VectorIndex] = weakref.WeakKeyDictionary()

    async def additions(self, sql: Sql, rows: Sequence[FactRow]) -> list[Addition]:
        vectors: list[Vector | None] = [*await self._vectors(sql, rows)] or [None] * len(rows)
        words = [" ".join(words_of(f"{row.key} {to_text(row.text)}")) for row in rows]
        return list(map(Addition, rows, words, vectors))

    async def find(self, sql: Sql, shelf: Shelf, query: str, limit: int) -> list[tuple[FactRow, float]]:
        """The best facts first, with their scores."""
        query, wide = query[:MAX_QUERY], max(CANDIDATES, limit)
        if not query.strip():
            return []
        by_words = await facts.match_words(sql, shelf, query_words(query), wide)
        cosines = await self._by_meaning(sql, shelf, query, wide)
        floor = self._embedder.floor if self._embedder and cosines else 0.0
        scores = {number: cosine for number, cosine in cosines.items() if cosine >= floor}
        # A fact found only by its words is no closer in meaning than the furthest one that was measured.
        furthest, best = min(cosines.values(), default=0.0), max(by_words.values(), default=0.0)
        for number, score in by_words.items():
            scores[number] = cosines.get(number, furthest) + (WORD_WEIGHT if cosines else 1.0) * score / best
        ranked = sorted(scores, key=lambda number: (-scores[number], -number))[:limit]
        rows = {row.number: row for row in await facts.by_number(sql, shelf, ranked)}
        return [(rows[number], scores[number]) for number in ranked if number in rows]

    async def _by_meaning(self, sql: Sql, shelf: Shelf, query: str, limit: int) -> dict[int, float]:
        embedded = await self._embed([query])
        if embedded is None or self._embedder is None:
            return {}
        index = await self._index(sql)
        behind = await facts.unembedded(sql, shelf, index.stored(self._embedder, embedded[0]).model, BACKFILL)
        if vectors := await self._vectors(sql, behind):
            await facts.put_vectors(sql, shelf, {row.number: v for row, v in zip(behind, vectors, strict=True)})
        while True:
            cosines = await index.nearest(sql, shelf, self._embedder, embedded[0], limit)
            gone = cosines.keys() - {row.number for row in await facts.by_number(sql, shelf, list(cosines))}
            if not gone:
                return cosines
            index.drop(shelf, gone)

    async def _vectors(self, sql: Sql, rows: Sequence[FactRow]) -> list[Vector]:
        embedded = await self._embed([to_text(row.text) for row in rows])
        if embedded is None or self._embedder is None:
            return []
        index = await self._index(sql)
        return [index.stored(self._embedder, vector) for vector in embedded]

    async def _embed(self, texts: Sequence[str]) -> Floats | None:
        if self._embedder is None or not texts or time.monotonic() < self._retry_at:
            return None
        from corridor.memory.vectors import embed

        try:
            return await embed(self._embedder, texts)
        except ModelError as error:
            if not self._optional:
                raise
            log.warning("recall goes by text alone for now: %s", error)
            self._retry_at = time.monotonic() + RETRY_SECONDS
            return None

    async def _index(self, sql: Sql) -> VectorIndex:
        from corridor.memory.vectors import VectorIndex

        if sql not in self._indexes:
            self._indexes.setdefault(sql, VectorIndex(await facts.has_pgvector(sql)))
        return self._indexes[sql]
