"""Large tool results are kept as evidence, and the model gets a reference that it can read from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from corridor.agent.long_results import clip
from corridor.kernel.run import Run
from corridor.memory.conversations import READER, READERS, keep_result
from corridor.models.base import Model
from corridor.models.estimate import message_tokens, text_tokens
from corridor.models.messages import Message, Prompt, Reply, ToolResult
from corridor.models.wrapper import Wrapper

_REFERENCE_TOKENS = 60  # a result no longer than this is no longer than a reference to it


class Offloading(Wrapper):
    """One turn's model. Before each call it shortens the turn's results, which start at `first` in `messages`."""

    def __init__(self, inner: Model, field: str, messages: list[Message], first: int, large: int, window: int) -> None:
        super().__init__(inner)
        self._field = field
        self._messages = messages
        self._first = self._seen = first
        self._large = large
        self._window = window
        self._ids: dict[int, tuple[str, int]] = {}  # of the results offloaded, by position, with their lengths

    async def invoke(self, run: Run, prompt: str | Sequence[Message] | Prompt, /) -> Reply:
        messages, new = self._messages, self._seen
        for position in range(new, len(messages)):
            result = messages[position]
            if isinstance(result, ToolResult) and result.name not in READERS and text_tokens(result.text) > self._large:
                await self._offload(run, position, result, self._large // 2)
        self._seen = len(messages)
        # Many small results can overflow the window too. The oldest go, and never one that the model has yet to see.
        excess = sum(map(message_tokens, messages[self._first :])) - self._window
        for position in range(self._first, new):
            result = messages[position]
            if excess > 0 and isinstance(result, ToolResult) and text_tokens(result.text) > _REFERENCE_TOKENS:
                await self._offload(run, position, result, 0)
                excess -= message_tokens(result) - message_tokens(messages[position])
        return await run.call(self.inner, prompt)

    async def _offload(self, run: Run, position: int, result: ToolResult, shown: int) -> None:
        if position not in self._ids:
            self._ids[position] = await keep_result(run, self._field, result), len(result.text)
        id, length = self._ids[position]
        start = clip(result.text, shown)
        reference = f"[Kept as {id}, {length} characters; {len(start)} shown. {READER} gives the rest.]"
        self._messages[position] = replace(result, text=f"{start}\n{reference}".lstrip("\n"))
