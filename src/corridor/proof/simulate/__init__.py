"""Deterministic simulation of a flow under crashes, lost confirmations, races and an unruly model."""

from corridor.proof.simulate.api import simulate
from corridor.proof.simulate.report import Aftermath, Finding, Simulation, SimulationFailed, Written

__all__ = ["Aftermath", "Finding", "Simulation", "SimulationFailed", "Written", "simulate"]
