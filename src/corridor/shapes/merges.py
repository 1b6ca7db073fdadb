"""Ways to make one answer of several. None of them settles a tie by the order of the branches."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from corridor.errors import GaveUp, UsageError
from corridor.shapes.fanout import Branch
from corridor.values.packing import as_text

T = TypeVar("T")


class Answers(list[T]):
    """What a merge is given: the usable values, in declared order. `branches` has the failed ones too."""

    def __init__(self, branches: Sequence[Branch[Any]]) -> None:
        super().__init__(branch.value for branch in branches if branch.ok)  # type: ignore[misc]
        self.names = [branch.name for branch in branches if branch.ok]
        self.branches = list(branches)


class Tie(GaveUp):
    """Raised by a merge when `values` are level."""

    def __init__(self, values: Sequence[Any]) -> None:
        super().__init__(f"a tie between {' and '.join(as_text(value)[:100] for value in values)}", code="tie")
        self.values = list(values)


def majority(answers: Sequence[T], by: Callable[[T], object] | None = None) -> T:
    """The answer that more branches gave than any other. `by` picks the part of an answer that is voted on."""
    return _vote(answers, [1.0] * len(answers), by)


@dataclass(frozen=True, slots=True)
class Weighted:
    weights: Mapping[str, float]
    by: Callable[[Any], object] | None

    def __call__(self, answers: Answers[T]) -> T:
        return _vote(answers, [self.weights.get(name, 1.0) for name in answers.names], self.by)


def weighted(weights: Mapping[str, float], by: Callable[[Any], object] | None = None) -> Weighted:
    """A vote in which each branch counts for its weight, by name. One that is left out counts for 1."""
    if not isinstance(weights, Mapping) or not all(_is_number(w) and w > 0 for w in weights.values()):
        raise UsageError(f"weighted() takes a dict from a branch's name to a number above 0; got {weights!r}")
    return Weighted(dict(weights), by)


def is_vote(merge: object) -> bool:
    counted = merge.func if isinstance(merge, functools.partial) else merge
    return counted is majority or isinstance(counted, Weighted)


@dataclass(frozen=True, slots=True)
class BestOf:
    score: Callable[[Any], float]

    def __call__(self, answers: Sequence[T]) -> T:
        scored: list[tuple[T, float]] = []
        for answer in answers:
            if all(answer != seen for seen, _ in scored):
                score = self.score(answer)
                if not _is_number(score):
                    raise UsageError(f"the function given to best_of() must return a finite number; got {score!r}")
                scored.append((answer, score))
        return _highest(scored)


def best_of(score: Callable[[Any], float]) -> BestOf:
    """The answer with the highest `score`. To have a model judge, give `merge=` an Agent."""
    if not callable(score) or hasattr(score, "invoke"):
        raise UsageError(f"best_of() takes a function from an answer to a number; got {score!r}")
    return BestOf(score)


def _vote(answers: Sequence[T], weights: Sequence[float], by: Callable[[T], object] | None) -> T:
    keys = [by(answer) if by else answer for answer in answers]
    camps: dict[int, list[float]] = {}  # by the position of the first equal answer, as answers need not be hashable
    for key, weight in zip(keys, weights, strict=True):
        camps.setdefault(keys.index(key), []).append(weight)
    return _highest([(answers[first], math.fsum(votes)) for first, votes in camps.items()])


def _highest(scored: Sequence[tuple[T, float]]) -> T:
    if not scored:
        raise GaveUp("there is no answer to choose from", code="quorum")
    top = max(score for _, score in scored)
    level = [answer for answer, score in scored if math.isclose(score, top, rel_tol=1e-12)]  # 0.1 + 0.2 ties with 0.3
    if len(level) > 1:
        raise Tie(level)
    return level[0]


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)
