"""Storing facts and finding them again, by their words and by their meaning."""

from __future__ import annotations

import logging
import re
import textwrap
import time
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING

from corridor.errors import ModelError
from corridor.memory.embedding import Embedder
from corridor.memory.embedding_spec import MINILM, embedder, has_local, require
from corridor.memory.tables import facts
from corridor.memory.tables.facts import Addition, FactRow, Namespace, Vector
from corridor.memory.words import is_latin, query_words, stems_of, words_of
from corridor.models.log import name_the_caller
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
MAX_QUERY = 64_000  # characters. Of a longer query, the start and the end count
WORDS_AT_ONCE = 256
STEM_WEIGHT = 0.25  # of the best match by the starts of words, beside the best by whole words
PASSAGE = 400  # characters. A model reads only the start of a long text, and blurs what it does read
MAX_PASSAGES = 32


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

    async def find(self, sql: Sql, namespace: Namespace, query: str, limit: int) -> list[tuple[FactRow, float]]:
        """The best facts first, with their scores."""
        wide = max(CANDIDATES, limit)
        if len(query) > MAX_QUERY:
            query = f"{query[: MAX_QUERY // 2]} {query[-MAX_QUERY // 2 :]}"
        if not query.strip():
            return []
        by_words = await _by_words(sql, namespace, query, wide)
        cosines = await self._by_meaning(sql, namespace, query, wide) if self._can_read(query) else {}
        floor = self._embedder.floor if self._embedder and cosines else 0.0
        scores = {number: cosine for number, cosine in cosines.items() if cosine >= floor}
        # A fact found only by its words is no closer in meaning than the furthest one that was measured.
        furthest, best = min(cosines.values(), default=0.0), max(by_words.values(), default=0.0)
        for number, score in by_words.items():
            scores[number] = cosines.get(number, furthest) + (WORD_WEIGHT if cosines else 1.0) * score / best
        ranked = sorted(scores, key=lambda number: (-scores[number], -number))[:limit]
        rows = {row.number: row for row in await facts.by_number(sql, namespace, ranked)}
        return [(rows[number], scores[number]) for number in ranked if number in rows]

    def _can_read(self, query: str) -> bool:
        """MiniLM finds all text in another script alike, which would drown the match by words."""
        return self._embedder is not None and (self._embedder.name != f"local:{MINILM}" or is_latin(query))

    async def _by_meaning(self, sql: Sql, namespace: Namespace, query: str, limit: int) -> dict[int, float]:
        """Each fact's cosine with the passage of the query that it is closest to."""
        embedded = await self._embed(_passages(query))
        if embedded is None or self._embedder is None:
            return {}
        index = await self._index(sql)
        behind = await facts.unembedded(sql, namespace, index.stored(self._embedder, embedded[0]).model, BACKFILL)
        if vectors := await self._vectors(sql, behind):
            await facts.put_vectors(sql, namespace, {row.number: v for row, v in zip(behind, vectors, strict=True)})
        while True:
            cosines: dict[int, float] = {}
            for passage in embedded:
                for number, cosine in (await index.nearest(sql, namespace, self._embedder, passage, limit)).items():
                    cosines[number] = max(cosine, cosines.get(number, cosine))
            gone = cosines.keys() - {row.number for row in await facts.by_number(sql, namespace, list(cosines))}
            if not gone:
                return cosines
            index.drop(namespace, gone)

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


async def _by_words(sql: Sql, namespace: Namespace, query: str, limit: int) -> dict[int, float]:
    """Whole words count first. While those find few facts, the starts of words find their inflected forms."""
    words = query_words(query)
    scores = await _match(sql, namespace, words, limit, as_prefixes=False)
    if len(scores) >= limit:
        return scores
    by_stems = await _match(sql, namespace, stems_of(words), limit, as_prefixes=True)
    scale = STEM_WEIGHT * max(scores.values(), default=1.0) / max(by_stems.values(), default=1.0)
    for number, score in by_stems.items():
        scores[number] = scores.get(number, 0.0) + scale * score
    return scores


async def _match(
    sql: Sql, namespace: Namespace, words: list[str], limit: int, *, as_prefixes: bool
) -> dict[int, float]:
    scores: dict[int, float] = {}
    for start in range(0, len(words), WORDS_AT_ONCE):
        some = words[start : start + WORDS_AT_ONCE]
        for number, score in (await facts.match_words(sql, namespace, some, limit, as_prefixes=as_prefixes)).items():
            scores[number] = scores.get(number, 0.0) + score
    return scores


def _passages(query: str) -> list[str]:
    """A short query whole, and a long one by sentences. Of very many, those at its start and its end."""
    if len(query) <= PASSAGE:
        return [query]
    sentences = re.split(r"(?<=[.!?])\s|(?<=[\n\u3002\uff01\uff1f])", query)
    passages = list(dict.fromkeys(part for sentence in sentences for part in textwrap.wrap(sentence, PASSAGE)))
    if len(passages) <= MAX_PASSAGES:
        return passages
    return [*passages[: MAX_PASSAGES // 2], *passages[-MAX_PASSAGES // 2 :]]
