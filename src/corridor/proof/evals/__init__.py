"""Scenarios, run several times each and graded by what happened in the world."""

from corridor.proof.evals.evaluation import Evaluation, Trial
from corridor.proof.evals.reading import load_scenarios
from corridor.proof.evals.recorded import scenario_from
from corridor.proof.evals.running import evaluate
from corridor.proof.evals.scenario import Scenario

__all__ = ["Evaluation", "Scenario", "Trial", "evaluate", "load_scenarios", "scenario_from"]
