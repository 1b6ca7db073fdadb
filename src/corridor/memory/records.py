"""What memory gives back. Times are seconds since the epoch."""

from __future__ import annotations

import math
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, TypeAlias, cast

from corridor.memory.tables.facts import FactRow
from corridor.memory.tables.memory import Sighting
from corridor.store.portable import to_text

FactKind: TypeAlias = Literal["fact", "preference"]
LessonKind: TypeAlias = Literal["failure", "correction"]


@dataclass(frozen=True, slots=True)
class Fact:
    """Something to recall. `source` is "model", or whatever the code that stored it said. `score` ranks a recall."""

    id: str
    text: str
    kind: FactKind
    key: str | None
    source: str
    run_id: str
    at: float
    expires_at: float | None
    memory: str
    score: float | None = None


@dataclass(frozen=True, slots=True)
class Lesson:
    """A failure that recurred, or a reviewer's correction. `run_id` is the latest of the `runs` that met it."""

    id: str
    text: str
    kind: LessonKind
    runs: int
    run_id: str
    at: float
    memory: str


@dataclass(frozen=True, slots=True)
class Evidence:
    """What a tool returned or code observed. Its id is a digest of its text and of the run that recorded it."""

    id: str
    label: str
    text: str
    run_id: str
    at: float


def day_of(fact: Fact) -> str:
    """When it was stored or last changed, in UTC. A model needs it to tell which of two facts is the newer."""
    return datetime.fromtimestamp(fact.at, UTC).date().isoformat()


def fact_from(row: FactRow, score: float | None = None) -> Fact:
    expires_at = None if math.isinf(row.until) else row.until
    kind, text = cast(FactKind, row.kind), to_text(row.text)
    return Fact(row.id, text, kind, row.key or None, row.source, row.run_id, row.at, expires_at, row.memory, score)


def lesson_from(row: Sighting, runs: int) -> Lesson:
    return Lesson(row.lesson, to_text(row.text), cast(LessonKind, row.kind), runs, row.run_id, row.at, row.memory)
