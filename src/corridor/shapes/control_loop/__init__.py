"""Planner-router-verifier: a model says what is needed, code picks the tool, and evidence says whether it worked."""

from corridor.shapes.control_loop.loop import ControlLoop
from corridor.shapes.control_loop.router import Source

__all__ = ["ControlLoop", "Source"]
