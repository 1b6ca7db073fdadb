"""The one interface that every model implements."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, TypeAlias

from corridor.kernel.run import Run
from corridor.models.estimate import fill_usage
from corridor.models.journaled import call_model
from corridor.models.messages import Message, Prompt, Reply, Tokens, User

OnText: TypeAlias = Callable[[str], None]
PromptLike: TypeAlias = str | Sequence[Message | Mapping[str, Any]] | Prompt


class Model(ABC):
    """A language model. Subclasses implement `generate`. A model holds no per-run state, so agents can share one."""

    name: str = "model"
    writes_cache: bool = True  # whether a call may be billed for writing its prompt to the provider's cache

    @abstractmethod
    async def generate(self, prompt: Prompt, on_text: OnText | None = None) -> Reply:
        """Make one call, or raise `ModelError`. With `on_text`, stream, and pass it the text as it arrives."""

    def cost(self, usage: Tokens) -> float | None:
        """The price of `usage` in US dollars, or None if it is not known."""
        return None

    async def aclose(self) -> None:  # noqa: B027 - most models hold nothing
        """Close connections. The model opens new ones if it is used again."""

    def invoke(self, run: Run, prompt: str | Sequence[Message] | Prompt, /) -> Awaitable[Reply]:
        """What `run.call(model, prompt)` does: a journaled call, paid for from the run's budget."""
        return call_model(self, run, as_prompt(prompt))

    async def complete(self, prompt: PromptLike, stream: bool | OnText = False) -> Reply:
        """Call the model outside any run. `stream` may be a function, which is given the text as it arrives."""
        request = as_prompt(prompt)
        reply = await self.generate(request, stream if callable(stream) else discard if stream else None)
        # Outside a run there is no budget to protect, so a provider's own count stands even when it is zero.
        return reply if reply.usage.reported else fill_usage(request, reply)


def discard(text: str) -> None:
    """The `on_text` of a caller that streams and does not watch."""


def as_prompt(prompt: PromptLike) -> Prompt:
    if isinstance(prompt, Prompt):
        return prompt
    if isinstance(prompt, str):
        return Prompt([User(prompt)])
    from corridor.models.dicts import read_messages

    return read_messages(prompt)
