"""The results of an evaluation, and their totals."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from corridor.kernel.budget import Usage
from corridor.proof.evals.coverage import Coverage, Transition
from corridor.proof.evals.scores import interval, pass_k


@dataclass(frozen=True, slots=True)
class Trial:
    """One run of one scenario. `store` holds its journal, if that was kept; `earlier` says it was not run just now."""

    scenario: str
    flow: str
    number: int
    status: str
    failures: list[str]
    breaches: list[str]
    escalated: bool
    usage: Usage
    transitions: list[Transition]
    run_id: str
    store: str | None = None
    earlier: bool = False

    @property
    def passed(self) -> bool:
        return not self.problems

    @property
    def problems(self) -> list[str]:
        return [*(f"breach: {breach}" for breach in self.breaches), *self.failures]


@dataclass(frozen=True, slots=True)
class Tally:
    """How many of a scenario's trials passed, and how many had a breach."""

    name: str
    passed: int
    trials: int
    breaches: int


@dataclass(frozen=True, slots=True)
class Rate:
    """pass^k, with its 95% interval."""

    k: int
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.0%} ({self.low:.0%} to {self.high:.0%})"


@dataclass(frozen=True, slots=True)
class Totals:
    """The first four count trials. Calls, tokens and dollars are means for a trial; `usd` is None with no price."""

    trials: int
    passed: int
    breaches: int
    escalations: int
    model_calls: float
    tokens: float
    usd: float | None
    median_seconds: float
    p95_seconds: float


@dataclass(frozen=True, slots=True)
class Evaluation:
    """`ok` says that every trial passed."""

    ok: bool
    totals: Totals
    pass_k: list[Rate]
    scenarios: list[Tally]
    coverage: list[Coverage]
    trials: list[Trial]

    def trials_of(self, scenario: str) -> list[Trial]:
        """The trials of the scenario with this name."""
        return [trial for trial in self.trials if trial.scenario == scenario]

    def problems_of(self, scenario: str) -> list[str]:
        """What went wrong in them, each said once."""
        return list(dict.fromkeys(problem for trial in self.trials_of(scenario) for problem in trial.problems))

    def __repr__(self) -> str:
        """What a failed `assert evaluation.ok, evaluation` shows."""
        problems = [f"{tally.name}: {problem}" for tally in self.scenarios for problem in self.problems_of(tally.name)]
        return "; ".join([f"{self.totals.passed} of {self.totals.trials} trials passed", *problems])


def summarise(trials: Sequence[Trial], coverage: list[Coverage]) -> Evaluation:
    groups: dict[str, list[Trial]] = {}
    for trial in trials:
        groups.setdefault(trial.scenario, []).append(trial)
    tallies = [
        Tally(name, sum(trial.passed for trial in group), len(group), sum(bool(trial.breaches) for trial in group))
        for name, group in groups.items()
    ]
    values = pass_k([[trial.passed for trial in group] for group in groups.values()])
    rates = [Rate(k, value, *interval(value, len(groups))) for k, value in enumerate(values, 1)]
    usages = [trial.usage for trial in trials]
    seconds = sorted(usage.seconds for usage in usages)
    totals = Totals(
        trials=len(trials),
        passed=sum(tally.passed for tally in tallies),
        breaches=sum(tally.breaches for tally in tallies),
        escalations=sum(trial.escalated for trial in trials),
        model_calls=statistics.fmean(usage.steps for usage in usages),
        tokens=statistics.fmean(usage.tokens for usage in usages),
        usd=None if any(usage.unpriced for usage in usages) else statistics.fmean(usage.usd for usage in usages),
        median_seconds=statistics.median(seconds),
        p95_seconds=seconds[math.ceil(0.95 * len(seconds)) - 1],
    )
    return Evaluation(totals.passed == totals.trials, totals, rates, tallies, coverage, list(trials))
