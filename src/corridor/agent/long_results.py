"""A result too long for a model is passed by reference: it gets the start, and a tool that reads the rest.

The journal holds each result already, so nothing more is stored. A replay passes the same results, and so keeps them
again under the same ids.
"""

from __future__ import annotations

import functools
import operator
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from corridor.errors import ToolError
from corridor.kernel.run import Run, scope_of
from corridor.models.estimate import text_tokens
from corridor.models.messages import Message, ToolResult
from corridor.store.portable import key_of
from corridor.tools.call import Call, run_of
from corridor.tools.declare import Tool, tool
from corridor.values.packing import as_text

LARGE_RESULT = 10_000  # tokens
READER = "read_long_result"
_TOGETHER = 4  # results that are shown at once may add up to this many large ones
_LEAST = 100  # tokens: a shorter result is hardly longer than a reference to it
_TEXT = operator.attrgetter("text")
_REFERENCE = re.compile(r"\[Kept as res_[0-9a-f]{16}, ")


class _Kept(dict[str, str]):
    """The long results of one loaded run, by id."""

    @classmethod
    def of(cls, run: Run) -> _Kept:
        kept: _Kept = scope_of(run).execution.indexes.setdefault(cls, cls())
        return kept


def clip(text: str, tokens: int) -> str:
    """The longest start of `text` that `text_tokens` counts as `tokens` or fewer."""
    end = min(len(text), tokens * 3)
    while (over := text_tokens(text[:end]) - tokens) > 0:
        end -= (over + 1) // 2
    return text[:end]


def page_of(text: str, offset: int, find: str, tokens: int) -> str:
    """Up to `tokens` of `text`: from `offset`, or from just before the next place after it that has `find`."""
    start = min(max(offset, 0), len(text))
    if find:
        found = re.compile(re.escape(find), re.IGNORECASE).search(text, start)
        if found is None:
            return f"[That text does not occur after character {start}.]"
        start = max(start, found.start() - tokens // 4)
    part = clip(text[start : start + 3 * tokens], tokens)
    return f"{part}\n[Characters {start} to {start + len(part)}, of {len(text)}.]"


def reference_to(run: Run, text: str, shown: int) -> str:
    """The first `shown` tokens of `text`, and how to read the rest."""
    id = f"res_{key_of(text)[:16]}"
    _Kept.of(run)[id] = text
    start = clip(text, shown)
    return f"{start}\n[Kept as {id}, {len(text)} characters; {len(start)} shown. {READER} gives the rest.]"


def fitted(run: Run, results: Sequence[Any], large: int = LARGE_RESULT) -> list[Any]:
    """Results that a model is shown at once. Each is as it was, or else text that refers to it."""
    texts = [as_text(result) for result in results]
    sizes = [text_tokens(text) for text in texts]
    if sum(min(size, large) for size in sizes) > _TOGETHER * large:
        large = max(_TOGETHER * large // len(texts), _LEAST)
    shown = list(results)
    for index, size in enumerate(sizes):
        if size > large:
            shown[index] = reference_to(run, texts[index], large // 2)
    return shown


def has_reference(messages: Sequence[Message]) -> bool:
    return any(_REFERENCE.search(message.text) for message in messages)


@functools.cache
def reader(page: int) -> Tool[Any, Any]:
    @tool.read(name=READER)
    async def read_long_result(call: Call, id: str, offset: int = 0, find: str = "") -> str:
        """Read part of a long result, of which you were shown only the start.

        Args:
            id: Its id, which starts with res_.
            offset: The character to start from.
            find: Skip to the next place where this text occurs.
        """
        text = _Kept.of(run_of(call)).get(id)
        if text is None:
            raise ToolError(f"there is no long result {repr(id)[:80]} in this run", code="invalid_arguments")
        return page_of(text, offset, find, page)

    return read_long_result


class Shortened:
    """An agent's messages as its model is shown them. The messages themselves keep their results whole.

    With no limit, the model shortens them itself, as a conversation's does.
    """

    def __init__(self, messages: list[Message], large: int | None) -> None:
        self.has_reference = False
        self._messages = messages
        self._large = large
        self._shown: list[Message] = []

    def update(self, run: Run) -> list[Message]:
        new = self._messages[len(self._shown) :]
        words = "".join(map(_TEXT, new))
        if self._large is not None and len(words) > self._large // 2:  # else none can have that many tokens
            places = [i for i, message in enumerate(new) if isinstance(message, ToolResult) and message.name != READER]
            texts = fitted(run, [new[place].text for place in places], self._large)
            for place, text in zip(places, texts, strict=True):
                new[place] = replace(new[place], text=text)
            words = "".join(texts) + words
        self._shown += new
        self.has_reference = self.has_reference or ("[Kept as" in words and has_reference(new))
        return self._messages if self._large is None else self._shown

    def leaves_whole(self, result: str) -> bool:
        """Whether `update` would have nothing to do for a turn with only this result."""
        is_short = self._large is None or len(result) <= self._large // 2 or text_tokens(result) <= self._large
        return is_short and "[Kept as" not in result

    def add_whole(self, turns: list[Message]) -> None:
        self._messages += turns
        self._shown += turns
