"""A model that adds one behaviour to another."""

from __future__ import annotations

from dataclasses import replace

from corridor.models.base import Model, OnText, discard
from corridor.models.messages import Prompt, Reply, Tokens
from corridor.models.prices import Price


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


class Priced(Wrapper):
    """The user's price, in place of the listed or billed one."""

    def __init__(self, inner: Model, price: Price) -> None:
        super().__init__(inner)
        self._price = price

    async def generate(self, prompt: Prompt, on_text: OnText | None = None) -> Reply:
        reply = await self.inner.generate(prompt, on_text)
        return replace(reply, usage=replace(reply.usage, usd=None))

    def cost(self, usage: Tokens) -> float:
        return self._price.of(usage)


class Shown:
    """Notes whether text has reached the caller. After that, a second attempt would show two replies as one."""

    def __init__(self, on_text: OnText | None) -> None:
        self.anything = False
        self._target = on_text or discard
        self.on_text = on_text if self._target is discard else self._pass_on

    def _pass_on(self, text: str) -> None:
        self.anything = True
        self._target(text)
