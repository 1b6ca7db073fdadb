"""Search by meaning: in the database with pgvector, and otherwise with numpy. Both are exact."""

from __future__ import annotations

import asyncio
from collections.abc import Collection, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from corridor.errors import ModelError
from corridor.memory.embedding import Embedder
from corridor.memory.tables import facts
from corridor.memory.tables.facts import Namespace, Vector
from corridor.store.protocol import Sql

Floats: TypeAlias = NDArray[np.float32]

CACHE_BYTES = 512 * 2**20
CACHE_NAMESPACES = 10_000
_PAGE = 2000  # vectors read between two turns of the event loop


async def embed(embedder: Embedder, texts: Sequence[str]) -> Floats:
    """Unit vectors, so that a dot product is a cosine."""
    given = await embedder.embed(texts)
    try:
        matrix = np.array(given, dtype="<f4")
    except (TypeError, ValueError):
        matrix = np.zeros(0, "<f4")
    if matrix.ndim != 2 or len(matrix) != len(texts) or not matrix.size or not np.isfinite(matrix).all():
        raise ModelError(f"the embeddings {embedder.name} must give one vector of finite numbers for each text")
    unit: Floats = matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), np.float32(1e-12))
    return unit


class _Matrix:
    """One namespace's vectors. It doubles as it fills, so adding a fact does not copy the rest."""

    def __init__(self, width: int) -> None:
        self.rows: Floats = np.zeros((0, width), np.float32)
        self.facts: NDArray[np.int64] = np.zeros(0, np.int64)
        self.size = 0
        self.last = 0  # the number of the last vector read
        self.turn = asyncio.Lock()

    def extend(self, page: list[tuple[int, int, bytes]]) -> None:
        end, width = self.size + len(page), self.rows.shape[1]
        if end > len(self.rows):
            room = max(end, 2 * len(self.rows))
            rows, numbers = np.zeros((room, width), np.float32), np.zeros(room, np.int64)
            rows[: self.size], numbers[: self.size] = self.rows[: self.size], self.facts[: self.size]
            self.rows, self.facts = rows, numbers
        self.rows[self.size : end] = np.frombuffer(b"".join(data for *_, data in page), "<f4").reshape(-1, width)
        self.facts[self.size : end] = [fact for _, fact, _ in page]
        self.size, self.last = end, page[-1][0]


class VectorIndex:
    """Belongs to one store. Every search first reads what any process has added since the last."""

    def __init__(self, in_database: bool) -> None:
        self._in_database = in_database
        self._matrices: dict[tuple[Namespace, str], _Matrix] = {}  # the least recently used first

    def stored(self, embedder: Embedder, vector: Floats) -> Vector:
        """The name holds the width, so that a model which changed under its name cannot mix two kinds of vector."""
        model = f"{embedder.name}/{len(vector)}"
        return Vector(model, str(vector.tolist()) if self._in_database else vector.astype("<f4").tobytes())

    async def nearest(
        self, sql: Sql, namespace: Namespace, embedder: Embedder, query: Floats, limit: int
    ) -> dict[int, float]:
        """The closest facts by number, with their cosines. Some may have been deleted since: see `drop`."""
        if self._in_database:
            return await facts.nearest(sql, namespace, self.stored(embedder, query), limit)
        model = self.stored(embedder, query).model
        matrix = self._matrices.pop((namespace, model), _Matrix(len(query)))
        self._matrices[namespace, model] = matrix
        async with matrix.turn:
            while page := await facts.vectors(sql, namespace, model, matrix.last, _PAGE):
                matrix.extend(page)
                await asyncio.sleep(0)
                self._evict()
        # Not `@`: BLAS would start a thread for each core, to compete with the runs.
        cosines = np.einsum("ij,j->i", matrix.rows[: matrix.size], query)
        best = np.argpartition(-cosines, limit)[:limit] if matrix.size > limit else np.arange(matrix.size)
        return {int(matrix.facts[i]): float(cosines[i]) for i in best if matrix.facts[i]}

    def drop(self, namespace: Namespace, gone: Collection[int]) -> None:
        """Forget facts that turned out to be deleted, so that they do not crowd out the living."""
        for (key, _), matrix in self._matrices.items():
            if key == namespace:
                kept = ~np.isin(matrix.facts[: matrix.size], list(gone))
                matrix.rows[: matrix.size][~kept] = 0
                matrix.facts[: matrix.size][~kept] = 0

    def _evict(self) -> None:
        held = sum(matrix.rows.nbytes for matrix in self._matrices.values())
        while len(self._matrices) > CACHE_NAMESPACES or (held > CACHE_BYTES and len(self._matrices) > 1):
            held -= self._matrices.pop(next(iter(self._matrices))).rows.nbytes
