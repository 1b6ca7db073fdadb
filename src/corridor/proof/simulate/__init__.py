"""Deterministic simulation of a flow under crashes, lost confirmations, races and an unruly model."""

from corridor.proof.simulate.api import simulate
from corridor.proof.simulate.report import Aftermath, Simulation, SimulationFailed

__all__ = ["Aftermath", "Simulation", "SimulationFailed", "simulate"]
