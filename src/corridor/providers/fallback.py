"""Several models, tried in order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from corridor.errors import ModelError
from corridor.models.base import Model, OnText
from corridor.models.estimate import fill_usage
from corridor.models.log import log
from corridor.models.messages import Prompt, Reply, Tokens
from corridor.models.wrapper import Wrapper
from corridor.providers.streaming import Shown


class Fallback(Wrapper):
    """Moves on after a `ModelError`. A refusal is an answer, and is not shopped around."""

    def __init__(self, models: Sequence[Model]) -> None:
        super().__init__(models[0])
        self._models = models
        self.writes_cache = any(model.writes_cache for model in models)

    async def generate(self, prompt: Prompt, on_text: OnText | None = None) -> Reply:
        shown = Shown(on_text)
        errors: list[ModelError] = []
        for model in self._models:
            if errors:
                log.warning("%s Falling back to %s.", errors[-1].reason, model.name)
            try:
                reply = fill_usage(prompt, await model.generate(prompt, shown.on_text))
            except ModelError as error:
                if shown.anything:
                    raise
                errors.append(error)
            else:
                usage = replace(reply.usage, usd=model.cost(reply.usage))
                return replace(reply, usage=usage, model=reply.model or model.name)
        reason = "every model failed. " + " ".join(f"({n}) {error.reason}" for n, error in enumerate(errors, 1))
        retryable = any(error.retryable for error in errors)
        raise ModelError(reason, status=errors[-1].status, retryable=retryable) from errors[-1]

    def cost(self, usage: Tokens) -> float | None:
        """A reply costs what its own model charges. Before there is one, a budget must cover the dearest."""
        if usage.usd is not None:
            return usage.usd
        known = [cost for model in self._models if (cost := model.cost(usage)) is not None]
        return max(known) if len(known) == len(self._models) else None

    async def aclose(self) -> None:
        for model in self._models:
            await model.aclose()
