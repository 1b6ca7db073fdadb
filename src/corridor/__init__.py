"""Corridor: a durable runtime for LLM agents that touch money and customer data."""

import importlib
from typing import TYPE_CHECKING

from corridor.app import App
from corridor.dispatch.desk import Request
from corridor.dispatch.records import Result
from corridor.errors import (
    CorridorError,
    Denied,
    Failed,
    GaveUp,
    InvalidValue,
    ModelError,
    NotFound,
    Report,
    StoreError,
    ToolError,
    UsageError,
)
from corridor.kernel.branches import Outcome
from corridor.kernel.budget import Budget, Usage
from corridor.kernel.journal import Event
from corridor.kernel.run import Run
from corridor.models.spec import model
from corridor.shapes.agent import Agent
from corridor.shapes.breakers import Limits
from corridor.shapes.flow import Flow, flow
from corridor.tools.call import Call
from corridor.tools.declare import Tool, tool
from corridor.tools.gates import Decision, after, allow, allow_all, ask, deny

__all__ = [
    "Agent",
    "App",
    "Budget",
    "Call",
    "CorridorError",
    "Decision",
    "Denied",
    "Event",
    "Failed",
    "Flow",
    "GaveUp",
    "InvalidValue",
    "Limits",
    "ModelError",
    "NotFound",
    "Outcome",
    "Report",
    "Request",
    "Result",
    "Run",
    "StoreError",
    "Tool",
    "ToolError",
    "Usage",
    "UsageError",
    "after",
    "allow",
    "allow_all",
    "ask",
    "deny",
    "flow",
    "model",
    "tool",
]

# Loaded on first use, so that a program pays only for the shapes that it has.
_SHAPES = {
    "Concurrent": "concurrent",
    "ControlLoop": "control_loop",
    "Conversation": "conversation",
    "Council": "council",
    "Graph": "graph",
    "Handoff": "handoff",
    "Planner": "planner",
    "Sequential": "sequential",
    "StateMachine": "machine",
    "Supervisor": "supervisor",
    "Swarm": "swarm",
    "majority": "concurrent",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _SHAPES:
            raise AttributeError(f"module 'corridor' has no attribute {name!r}")
        return getattr(importlib.import_module(f"corridor.shapes.{_SHAPES[name]}"), name)
