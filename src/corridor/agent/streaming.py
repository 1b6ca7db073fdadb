"""Holding back what models say until a shape has accepted its answer."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from corridor.events import MODEL_TEXT
from corridor.kernel.run import Run, scope_of
from corridor.values.packing import as_text


class Draft:
    """An answer in the making. Nothing is streamed unless the shape accepts one."""

    def __init__(self) -> None:
        self.accepted: list[Any] = []

    def accept(self, answer: Any) -> None:
        self.accepted = [answer]


@contextlib.contextmanager
def withholding(run: Run, *, when: bool = True) -> Iterator[Draft]:
    """Stream no model's text from this scope, or from any within it. The accepted answer follows, in one piece."""
    draft = Draft()
    if not when:
        yield draft
        return
    scope = scope_of(run)
    entered = scope.execution.journal.seq
    with scope.execution.withheld.under(scope.path):
        yield draft
    for answer in draft.accepted:
        _release(run, answer, entered)


def _release(run: Run, answer: Any, entered: int) -> None:
    scope = scope_of(run)
    execution = scope.execution
    if not execution.listeners:
        return
    records = execution.history.records
    effects = records[scope.path].children if scope.path in records else []
    if not any(effect.outcome and effect.outcome.seq > entered for effect in effects):
        return  # a replay: the answer was streamed when it was first accepted
    if not any(record.kind == "model" for effect in effects for record in effect.walk()):
        return
    calls = [effect.path for effect in effects if effect.kind == "model"]
    execution.announce(MODEL_TEXT, calls[-1] if calls else scope.path, {"text": as_text(answer)})
