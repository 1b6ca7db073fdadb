"""Keeping a fact that was deleted or corrected out of what a model is shown of earlier turns.

In a sentence that repeats it, the terms that no longer hold are masked, and the rest of the sentence stays.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from corridor.memory.phrases import Term, sentences_of, terms_of
from corridor.memory.tables import removals
from corridor.memory.traces import Trace
from corridor.models.messages import Message, Reply
from corridor.store.protocol import Sql
from corridor.values.packing import as_text

MASK = "[removed]"


@dataclass(frozen=True, slots=True)
class _Origin:
    """Of a text: the last removal before it, the run that wrote it, and in data, its key and the id beside it."""

    since: int
    run: int | None = None
    key: str = ""
    id: object = None


class Redactor:
    """Masks the facts that were removed after a text was written. `since` is the last removal before that."""

    def __init__(self, traces: Sequence[tuple[int, Trace]]) -> None:
        self._traces = dict(traces)
        self._by_term: dict[str, list[int]] = defaultdict(list)
        self._latest = max(self._traces, default=0)
        for number, trace in traces:
            for digest in trace.gone:
                self._by_term[digest].append(number)

    @classmethod
    async def load(cls, sql: Sql, tenant: str, entities: Sequence[str], since: int) -> Redactor:
        rows = await removals.since(sql, tenant, entities, since)
        return cls([(number, Trace(**json.loads(trace))) for number, trace in rows])

    def text(self, text: str, since: int) -> str:
        return text if since >= self._latest else self._text(text, _Origin(since))

    def message(self, message: Message, since: int, run: int) -> Message:
        if since >= self._latest:
            return message
        origin = _Origin(since, run)
        if not isinstance(message, Reply):
            return replace(message, text=self._text(message.text, origin))
        calls = [
            replace(
                call,
                arguments=self._data(call.arguments, origin),
                malformed=call.malformed and self._prose(call.malformed, origin),
            )
            for call in message.tool_calls
        ]
        # A provider's own blocks are signed, so one that holds the fact can only be left out.
        native = message.native if self._data(message.native, origin) == message.native else None
        return replace(message, text=self._text(message.text, origin), tool_calls=calls, native=native)

    def _text(self, text: str, origin: _Origin) -> str:
        try:
            data = json.loads(text)
        except (ValueError, RecursionError):
            return self._prose(text, origin)
        masked = self._data(data, origin)
        return text if masked == data else as_text(masked)

    def _data(self, data: Any, origin: _Origin) -> Any:
        if isinstance(data, dict):
            return {key: self._data(item, replace(origin, key=key, id=data.get("id"))) for key, item in data.items()}
        if isinstance(data, list):
            return [self._data(item, origin) for item in data]
        if isinstance(data, str):
            return self._prose(data, origin)
        if type(data) in (int, float) and self._prose(str(data), origin) != str(data):
            return MASK
        return data

    def _prose(self, text: str, origin: _Origin) -> str:
        return "".join(self._sentence(sentence, origin) for sentence in sentences_of(text))

    def _sentence(self, sentence: str, origin: _Origin) -> str:
        terms = terms_of(sentence)
        numbers = {number for term in terms for number in self._by_term.get(term.digest, ()) if number > origin.since}
        masked: set[Term] = set()
        for trace in (self._traces[number] for number in numbers):
            # A key says what its value is, so it counts towards a repetition. It is never masked.
            key = [term._replace(start=0, end=0) for term in terms_of(origin.key)]
            is_about_it = origin.run == trace.run or origin.id == trace.fact
            masked.update(term for term in trace.masks([*key, *terms], is_about_it=is_about_it) if term.end)
        parts, end = [], 0
        for term in sorted(masked):
            if term.start >= end:  # pairs of characters overlap
                parts += [sentence[end : term.start], MASK]
            end = term.end
        return "".join([*parts, sentence[end:]])
