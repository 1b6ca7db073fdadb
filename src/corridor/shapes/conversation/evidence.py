"""Large tool results are kept as evidence, and the model gets a reference that it can read from."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from corridor.agent import long_results
from corridor.agent.long_results import clip, page_of
from corridor.errors import NotFound, ToolError
from corridor.kernel.run import Run
from corridor.memory import evidence
from corridor.memory.naming import entities_around
from corridor.memory.place import place_of, visit
from corridor.memory.redaction import Redactor
from corridor.memory.tables import entities
from corridor.models.base import Model
from corridor.models.estimate import message_tokens, text_tokens
from corridor.models.messages import Message, Prompt, Reply, ToolResult
from corridor.models.wrapper import Wrapper
from corridor.tools.call import Call, run_of
from corridor.tools.declare import Tool, tool

READER = "read_evidence"
_READERS = (READER, long_results.READER)
_REFERENCE_TOKENS = 60  # a result no longer than this is no longer than a reference to it


class Shelving(Wrapper):
    """One turn's model. Before each call it shortens the turn's results, which start at `first` in `messages`."""

    def __init__(self, inner: Model, field: str, messages: list[Message], first: int, large: int, window: int) -> None:
        super().__init__(inner)
        self._field = field
        self._messages = messages
        self._first = self._seen = first
        self._large = large
        self._window = window
        self._ids: dict[int, tuple[str, int]] = {}  # of the results shelved, by position, with their lengths

    async def invoke(self, run: Run, prompt: str | Sequence[Message] | Prompt, /) -> Reply:
        messages, new = self._messages, self._seen
        for position in range(new, len(messages)):
            result = messages[position]
            if (
                isinstance(result, ToolResult)
                and result.name not in _READERS
                and text_tokens(result.text) > self._large
            ):
                await self._shelve(run, position, result, self._large // 2)
        self._seen = len(messages)
        # Many small results can overflow the window too. The oldest go, and never one that the model has yet to see.
        excess = sum(map(message_tokens, messages[self._first :])) - self._window
        for position in range(self._first, new):
            result = messages[position]
            if excess > 0 and isinstance(result, ToolResult) and text_tokens(result.text) > _REFERENCE_TOKENS:
                await self._shelve(run, position, result, 0)
                excess -= message_tokens(result) - message_tokens(messages[position])
        return await run.call(self.inner, prompt)

    async def _shelve(self, run: Run, position: int, result: ToolResult, shown: int) -> None:
        if position not in self._ids:
            # The name is the model's own when it called a tool that does not exist.
            keep = functools.partial(evidence.keep, label=ascii(result.name)[1:-1][:64], text=result.text)
            self._ids[position] = await visit(run, self._field, "evidence", str, keep), len(result.text)
        id, length = self._ids[position]
        start = clip(result.text, shown)
        reference = f"[Kept as {id}, {length} characters; {len(start)} shown. {READER} gives the rest.]"
        self._messages[position] = replace(result, text=f"{start}\n{reference}".lstrip("\n"))


def reader(field: str, page: int) -> Tool[Any, Any]:
    @tool.read(name=READER)
    async def read_evidence(call: Call, id: str, offset: int = 0, find: str = "") -> str:
        """Read part of a long tool result that was kept as evidence.

        Args:
            id: Its id, which starts with ev_.
            offset: The character to start from.
            find: Skip to the next place where this text occurs.
        """
        place = await place_of(run_of(call), field, call.key)
        try:
            kept = await evidence.fetch(place.sql, call.tenant, place.entity, id)
        except NotFound as error:
            raise ToolError(error.reason, code="invalid_arguments") from None
        since = await entities.removals_before(place.sql, kept.run_id, call.tenant, place.entity)
        redactor = await Redactor.load(place.sql, call.tenant, entities_around(run_of(call), place.entity), since)
        return page_of(redactor.text(kept.text, since), offset, find, page)

    return read_evidence
