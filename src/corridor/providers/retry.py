"""The one retry layer. The SDKs' own retries are off, so `retries=2` means at most three requests."""

from __future__ import annotations

import asyncio
import itertools
import random

from corridor.errors import ModelError
from corridor.models.base import Model, OnText
from corridor.models.log import log
from corridor.models.messages import Prompt, Reply
from corridor.models.wrapper import Wrapper
from corridor.providers.streaming import Shown

FIRST_WAIT = 0.5
LONGEST_WAIT = 30.0


class Retrying(Wrapper):
    """`timeout` bounds the whole call: every attempt, and the waits between them."""

    def __init__(self, inner: Model, retries: int, timeout: float) -> None:
        super().__init__(inner)
        self._retries = retries
        self._timeout = timeout

    async def generate(self, prompt: Prompt, on_text: OnText | None = None) -> Reply:
        deadline = asyncio.get_running_loop().time() + self._timeout
        try:
            async with asyncio.timeout_at(deadline) as limit:
                return await self._attempts(prompt, Shown(on_text), deadline)
        except TimeoutError:
            if not limit.expired():
                raise
            reason = f"{self.name}: no reply within {self._timeout:g} seconds. model(timeout=) allows longer."
            raise ModelError(reason, retryable=True) from None

    async def _attempts(self, prompt: Prompt, shown: Shown, deadline: float) -> Reply:
        attempts = itertools.count()
        while True:
            try:
                return await self.inner.generate(prompt, shown.on_text)
            except ModelError as error:
                attempt = next(attempts)
                if attempt >= self._retries or not error.retryable or shown.anything:
                    raise
                wait = _backoff(attempt) if error.retry_after is None else error.retry_after
                if asyncio.get_running_loop().time() + wait >= deadline:
                    reason = f"{error.reason} The next try is due in {wait:.3g} seconds, past this call's timeout."
                    raise ModelError(reason, status=error.status, retryable=True, retry_after=wait) from error
                log.info("%s Trying again in %.1f seconds.", error.reason, wait)
            await pause(wait)


async def pause(seconds: float) -> None:
    await asyncio.sleep(seconds)


def _backoff(attempt: int) -> float:
    """Doubles each time. The jitter keeps calls that failed together from coming back together."""
    return min(LONGEST_WAIT, FIRST_WAIT * 2.0 ** min(attempt, 16)) * random.uniform(0.5, 1.0)
