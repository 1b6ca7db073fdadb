"""Keeping a fact that was deleted or corrected out of what a model is shown of earlier turns.

Users, tools and models all repeat a fact in their own words, so it is found by its words and not by its id. In a
sentence that repeats it, the words that no longer hold are masked, and the rest of the sentence stays.
"""

from __future__ import annotations

import dataclasses
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from corridor.memory.tables import removals
from corridor.memory.tables.facts import FactRow
from corridor.memory.tables.removals import Removal
from corridor.memory.words import words_of
from corridor.models.messages import Message, Reply
from corridor.store.portable import key_of, to_text
from corridor.store.protocol import Sql
from corridor.values.packing import as_text

MASK = "[removed]"
_SENTENCE = re.compile(r"(?<=[.!?])(?=\s)|(?<=[\n\u3002\uff01\uff1f])")
_CHUNK = re.compile(r"""[^\s"'.,;:!?()\[\]{}\u3001\u3002\uff01\uff0c\uff1a\uff1b\uff1f]+""")
_STEM = 5  # letters, so that "allergy" repeats "allergic"


@dataclass(frozen=True, slots=True)
class Trace:
    """Digests of words: all that the fact had, those that no longer hold, and those that give it away by themselves.

    A sentence repeats the fact if it has a telling word, or `needs` of its words.
    """

    words: list[str]
    gone: list[str]
    telling: list[str]
    needs: int

    def masks(self, sentence: set[str]) -> set[str]:
        if sentence.intersection(self.telling) or len(sentence.intersection(self.words)) >= self.needs:
            return sentence.intersection(self.gone)
        return set()


def removals_of(facts: Iterable[FactRow], new_text: str = "") -> list[Removal]:
    """What to record when facts are deleted, or replaced by `new_text`."""
    traces = [(fact.entity, _trace(to_text(fact.text), new_text, shared=not fact.entity)) for fact in facts]
    return [Removal(entity, json.dumps(dataclasses.asdict(trace))) for entity, trace in traces if trace.gone]


def _trace(text: str, new_text: str, *, shared: bool) -> Trace:
    words = _digests(text)
    gone = words - _digests(new_text)
    if shared:  # it is held against every entity's history, so a chance likeness must not be enough
        return Trace(sorted(words), sorted(gone), [], max(min(2, len(words)), (len(words) + 1) // 2))
    telling = gone & _digests(" ".join(_telling_chunks(text)))
    return Trace(sorted(words), sorted(gone), sorted(telling), min(2, len(words)))


def _telling_chunks(text: str) -> list[str]:
    """Names, numbers and ids; and the last word, where a statement most often has its point."""
    chunks = _CHUNK.findall(text)
    names = [chunk for chunk in chunks[1:] if chunk[0].isupper()]
    numbers = [chunk for chunk in chunks if any(map(str.isdigit, chunk))]
    words = words_of(" ".join([*names, *numbers])) + words_of(text)[-1:]
    return [word for word in words if len(word) > 2 or not word.isascii()]


def _digests(text: str) -> set[str]:
    words = words_of(text)
    # Unspaced scripts come as characters and as pairs. One character alone says too little.
    words = [word for word in words if len(word) > 1 or word.isdigit()] or words
    return {key_of(word[:_STEM] if word.isalpha() else word)[:6] for word in words}


class Redactor:
    """Masks the facts that were removed after a text was written. `since` is the last removal before that."""

    def __init__(self, traces: Sequence[tuple[int, Trace]]) -> None:
        self._by_word: dict[str, list[tuple[int, Trace]]] = defaultdict(list)
        self._latest = max((number for number, _ in traces), default=0)
        for number, trace in traces:
            for word in trace.gone:
                self._by_word[word].append((number, trace))

    @classmethod
    async def load(cls, sql: Sql, tenant: str, entities: Sequence[str], since: int) -> Redactor:
        rows = await removals.since(sql, tenant, entities, since)
        return cls([(number, Trace(**json.loads(trace))) for number, trace in rows])

    def text(self, text: str, since: int) -> str:
        if since >= self._latest:
            return text
        try:
            data = json.loads(text)
        except (ValueError, RecursionError):
            return self._prose(text, since)
        masked = self._data(data, since)
        return text if masked == data else as_text(masked)

    def message(self, message: Message, since: int) -> Message:
        if since >= self._latest:
            return message
        if not isinstance(message, Reply):
            return replace(message, text=self.text(message.text, since))
        calls = [
            replace(
                call,
                arguments=self._data(call.arguments, since),
                malformed=call.malformed and self._prose(call.malformed, since),
            )
            for call in message.tool_calls
        ]
        # A provider's own blocks are signed, so one that holds the fact can only be left out.
        native = message.native if self._data(message.native, since) == message.native else None
        return replace(message, text=self.text(message.text, since), tool_calls=calls, native=native)

    def _data(self, data: Any, since: int) -> Any:
        if isinstance(data, dict):
            return {key: self._data(item, since) for key, item in data.items()}
        if isinstance(data, list):
            return [self._data(item, since) for item in data]
        if isinstance(data, str):
            return self._prose(data, since)
        if type(data) is int and self._prose(str(data), since) != str(data):
            return MASK
        return data

    def _prose(self, text: str, since: int) -> str:
        return "".join(self._sentence(sentence, since) for sentence in _SENTENCE.split(text))

    def _sentence(self, sentence: str, since: int) -> str:
        words = _digests(sentence)
        masked: set[str] = set()
        for word in words & self._by_word.keys():
            for number, trace in self._by_word[word]:
                if number > since:
                    masked |= trace.masks(words)
        if not masked:
            return sentence
        return _CHUNK.sub(lambda chunk: MASK if _digests(chunk[0]) & masked else chunk[0], sentence)
