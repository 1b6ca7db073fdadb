"""pass^k, and how far a measured rate can be trusted."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence

_Z = statistics.NormalDist().inv_cdf(0.975)


def pass_k(trials: Sequence[Sequence[bool]]) -> list[float]:
    """For each k, the chance that k of a task's trials, drawn without replacement, all succeed: the mean by task."""
    return [
        statistics.fmean(math.comb(sum(task), k) / math.comb(len(task), k) for task in trials)
        for k in range(1, min(map(len, trials)) + 1)
    ]


def interval(rate: float, scenarios: int) -> tuple[float, float]:
    """Wilson's 95% interval. It counts scenarios, not trials: repeats of one scenario say little about the next."""
    pull = _Z**2 / scenarios
    centre = (rate + pull / 2) / (1 + pull)
    reach = _Z * math.sqrt((rate * (1 - rate) + pull / 4) / scenarios) / (1 + pull)
    return round(max(centre - reach, 0.0), 6), round(min(centre + reach, 1.0), 6)


def chance_of_drop(passed_before: int, trials_before: int, passed: int, trials: int) -> float:
    """Fisher's exact test: how often so few of all the passes would fall in the new trials, had nothing changed."""
    passes, total = passed_before + passed, trials_before + trials
    ways = sum(math.comb(passes, n) * math.comb(total - passes, trials - n) for n in range(passed + 1))
    return ways / math.comb(total, trials)
