"""Planner-router-verifier: a model says what is needed, code picks the tool, and evidence says whether it worked."""

from corridor.shapes.control_loop.intent import Condition, Intent, Need
from corridor.shapes.control_loop.loop import ControlLoop
from corridor.shapes.control_loop.router import Route
from corridor.shapes.planner.plan import Observation

__all__ = ["Condition", "ControlLoop", "Intent", "Need", "Observation", "Route"]
