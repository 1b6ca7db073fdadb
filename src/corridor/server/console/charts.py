"""The geometry of charts, in percentages, so that they stretch and their text does not."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from corridor.memory import TrustLevel
from corridor.memory.levels import LEVELS


@dataclass(frozen=True, slots=True)
class Column:
    """`blocks` holds each series' name, top and height."""

    label: str
    x: float
    values: list[str]
    blocks: list[tuple[str, float, float]]


@dataclass(frozen=True, slots=True)
class Bars:
    series: list[str]
    columns: list[Column]
    width: float
    ticks: list[str]  # from the top
    empty: bool


def bars(labels: Sequence[str], series: Mapping[str, Sequence[float]], spell: Callable[[float], str]) -> Bars:
    """Stacked, in the order given. A series that is all zeros is left out."""
    series = {name: values for name, values in series.items() if any(values)}
    stacks = [[values[index] for values in series.values()] for index in range(len(labels))]
    whole = all(isinstance(value, int) for stack in stacks for value in stack)
    half = _round_up(max(map(sum, stacks)) / 2, whole)
    slot, columns = 100 / len(labels), []
    for index, (label, stack) in enumerate(zip(labels, stacks, strict=True)):
        top, blocks = 100.0, []
        for name, value in zip(series, stack, strict=True):
            top -= (height := value / half * 50)
            blocks += [(name, round(top, 2), round(height, 2))] if value else []
        columns.append(Column(label, round(slot * (index + 0.16), 2), list(map(spell, stack)), blocks))
    return Bars(list(series), columns, round(slot * 0.68, 2), [spell(half * n) for n in (2, 1, 0)], not series)


def _round_up(value: float, whole: bool) -> float:
    if value <= 0 or (whole and value < 10):
        return max(math.ceil(value), 1)
    size = 10.0 ** math.floor(math.log10(value))
    return next(step * size for step in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10) if step * size >= value)


def steps(history: Sequence[TrustLevel], since: float, until: float) -> str:
    """A path through a level's history, oldest first, in a square of 100. It rises with the level."""
    path, height = "", None
    for entry in history:
        x = round(min(max((entry.at - since) / (until - since), 0), 1) * 100, 2)
        if height != (y := 100 - 50 * LEVELS.index(entry.level)):
            path = f"M{x},{y}" if not path or x == 0 else f"{path} H{x} V{y}"
            height = y
    return f"{path} H100" if path else ""
