"""A model that adds one behaviour to another."""

from __future__ import annotations

from corridor.models.base import Model, OnText
from corridor.models.messages import Prompt, Reply, Tokens


class Wrapper(Model):
    """Passes everything on to `inner`. Subclasses override what they change."""

    def __init__(self, inner: Model) -> None:
        self.inner = inner
        self.name = inner.name
        self.writes_cache = inner.writes_cache
        self.max_tokens: int | None = getattr(inner, "max_tokens", None)

    def __repr__(self) -> str:
        return f"model({self.name!r})"

    async def generate(self, prompt: Prompt, on_text: OnText | None = None) -> Reply:
        return await self.inner.generate(prompt, on_text)

    def cost(self, usage: Tokens) -> float | None:
        return self.inner.cost(usage)

    async def aclose(self) -> None:
        await self.inner.aclose()
