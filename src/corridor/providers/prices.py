"""What tokens cost: the user's own price, or the list that ships inside genai-prices. Nothing is fetched."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from corridor.errors import UsageError
from corridor.models.base import Model, OnText
from corridor.models.messages import Prompt, Reply, Tokens
from corridor.models.wrapper import Wrapper


@dataclass(frozen=True, slots=True)
class Price:
    """US dollars for a million tokens. Cached tokens cost the same as other input unless they have a price here."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            rate = getattr(self, field.name)
            if rate is None and field.default is None:
                continue
            if not isinstance(rate, int | float) or not 0 <= rate < math.inf:
                raise UsageError(f"Price({field.name}={rate!r}) must be dollars for a million tokens: 0 or more")

    def of(self, usage: Tokens) -> float:
        read, written = _cached(usage)
        total = (usage.input_tokens - read - written) * self.input + usage.output_tokens * self.output
        total += read * (self.input if self.cache_read is None else self.cache_read)
        total += written * (self.input if self.cache_write is None else self.cache_write)
        return total / 1_000_000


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


def list_price(usage: Tokens, model_id: str, url: str, maker: str, options: Mapping[str, Any]) -> float | None:
    """The price at the provider that `url` belongs to. An unknown host is taken for a proxy of `maker`.

    `options` are the request's, which can choose a dearer tier or a longer-lived cache.
    """
    import genai_prices

    read, written = _cached(usage)
    tier = {name: options[name] for name in ("service_tier", "speed") if isinstance(options.get(name), str)}
    for_an_hour = (options.get("cache_control") or {}).get("ttl") == "1h"
    counts = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=read,
        cache_write_tokens=written,
        cache_write_1h_tokens=written if for_an_hour else None,
    )
    try:
        found = genai_prices.calc_price(counts, model_id, provider_api_url=url, price_context=tier)
    except LookupError:
        try:
            found = genai_prices.calc_price(counts, model_id, provider_id=maker, price_context=tier)
        except LookupError:
            return None
    return float(found.total_price)


def _cached(usage: Tokens) -> tuple[int, int]:
    """Cache reads and writes, held within the input count so that a server's bad sums cannot lower a price."""
    read = min(usage.cache_read_tokens, usage.input_tokens)
    return read, min(usage.cache_write_tokens, usage.input_tokens - read)
