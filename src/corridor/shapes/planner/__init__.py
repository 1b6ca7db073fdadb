"""Planner-executor: a model writes a plan, and code checks it and carries it out."""

from corridor.shapes.planner.plan import Observation, Plan, Step
from corridor.shapes.planner.planner import Planner

__all__ = ["Observation", "Plan", "Planner", "Step"]
