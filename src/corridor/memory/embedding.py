"""The one interface of everything that turns text into vectors."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence


class Embedder(ABC):
    """Subclass it for another source of vectors.

    `name` is stored with each vector, so change it when the vectors change. A fact whose cosine with the query is
    below `floor` is not recalled by meaning.
    """

    name: str
    floor: float = 0.15

    @abstractmethod
    async def embed(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        """One vector for each text, in order. Raises `ModelError`."""
