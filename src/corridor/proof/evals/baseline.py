"""A saved evaluation, and what has changed since."""

from __future__ import annotations

import dataclasses
import json
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from corridor.errors import UsageError
from corridor.files import first_problem, read_text
from corridor.proof.evals.evaluation import Evaluation, Tally, Totals
from corridor.proof.evals.scores import chance_of_drop

_SIGNIFICANT = 0.05


class Baseline(BaseModel):
    """It holds counts and no run's content, so it can be committed."""

    totals: Totals
    scenarios: list[Tally]


@dataclasses.dataclass(frozen=True, slots=True)
class Change:
    scenario: str
    kind: Literal["worse", "within noise", "better", "new", "not run"]
    before: Tally | None
    now: Tally | None

    @property
    def is_regression(self) -> bool:
        is_failing = self.now is not None and self.now.passed < self.now.trials
        return self.kind == "worse" or (self.kind == "new" and is_failing)


def baseline_text(evaluation: Evaluation) -> str:
    baseline = Baseline(totals=evaluation.totals, scenarios=evaluation.scenarios)
    return json.dumps(baseline.model_dump(), indent=1) + "\n"


def load_baseline(path: Path) -> Baseline:
    try:
        baseline = Baseline.model_validate_json(read_text(path, "baseline"))
        wrong = [tally for tally in baseline.scenarios if not 0 <= tally.passed <= tally.trials or not tally.trials]
        if not wrong:
            return baseline
        problem = f"{wrong[0].name!r} cannot have passed {wrong[0].passed} of {wrong[0].trials} trials"
    except ValidationError as error:
        problem = first_problem(error)
    raise UsageError(f"{path} is no baseline ({problem}). Make one with --save-baseline")


def changes_since(baseline: Baseline, evaluation: Evaluation) -> list[Change]:
    earlier = {tally.name: tally for tally in baseline.scenarios}
    changes = []
    for now in evaluation.scenarios:
        before = earlier.pop(now.name, None)
        if before is None:
            changes.append(Change(now.name, "new", None, now))
        elif _is_worse(before, now):
            changes.append(Change(now.name, "worse", before, now))
        elif gain := now.passed * before.trials - before.passed * now.trials:
            changes.append(Change(now.name, "better" if gain > 0 else "within noise", before, now))
    return changes + [Change(name, "not run", before, None) for name, before in earlier.items()]


def _is_worse(before: Tally, now: Tally) -> bool:
    """A scenario that was flaky already must fall further than chance explains, or every other build would fail."""
    if now.breaches and not before.breaches:
        return True
    if before.passed == before.trials or (before.passed and not now.passed):
        return now.passed < now.trials
    return chance_of_drop(before.passed, before.trials, now.passed, now.trials) < _SIGNIFICANT
