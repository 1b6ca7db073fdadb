"""Corridor: a durable runtime for LLM agents that touch money and customer data."""

from typing import TYPE_CHECKING

from corridor.agent.agent import Agent
from corridor.agent.breakers import Limits
from corridor.app import App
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
from corridor.events import Event
from corridor.flows.flow import Flow, flow
from corridor.flows.saga import Saga
from corridor.kernel.branches import Outcome
from corridor.kernel.budget import Budget, Usage
from corridor.kernel.run import Run
from corridor.lazy import lister, loader
from corridor.runtime.calls import CallResult
from corridor.runtime.requests import Request
from corridor.runtime.results import Result
from corridor.tools.call import Call
from corridor.tools.caps import cap
from corridor.tools.decisions import Decision, allow, ask, deny
from corridor.tools.declare import Tool, tool
from corridor.tools.gates import after, allow_all, require, shadow, up_to
from corridor.tools.rates import Rate, RetryAfter
from corridor.tools.sourced import sourced
from corridor.values.money import Money

__all__ = [
    "Agent",
    "App",
    "Budget",
    "Call",
    "CallResult",
    "Concurrent",
    "ControlLoop",
    "Conversation",
    "CorridorError",
    "Council",
    "Decision",
    "Denied",
    "Event",
    "Failed",
    "Flow",
    "GaveUp",
    "Graph",
    "Handoff",
    "InvalidValue",
    "Limits",
    "ModelError",
    "Money",
    "NotFound",
    "Outcome",
    "Planner",
    "Rate",
    "Report",
    "Request",
    "Result",
    "RetryAfter",
    "Run",
    "Saga",
    "Schedule",
    "Sequential",
    "StateMachine",
    "StoreError",
    "Supervisor",
    "Swarm",
    "Temporal",
    "Timeline",
    "Tool",
    "ToolError",
    "Usage",
    "UsageError",
    "after",
    "allow",
    "allow_all",
    "ask",
    "cap",
    "deny",
    "flow",
    "majority",
    "model",
    "require",
    "shadow",
    "sourced",
    "tool",
    "up_to",
]

_HOMES = {
    "Concurrent": "shapes.concurrent",
    "ControlLoop": "shapes.control_loop",
    "Conversation": "shapes.conversation",
    "Council": "shapes.council",
    "Graph": "shapes.graph",
    "Handoff": "shapes.handoff",
    "Planner": "shapes.planner",
    "Schedule": "runtime.schedule",
    "Sequential": "shapes.sequential",
    "StateMachine": "shapes.machine",
    "Supervisor": "shapes.supervisor",
    "Swarm": "shapes.swarm",
    "Temporal": "runtime.temporal.settings",
    "Timeline": "views.timeline",
    "majority": "shapes.concurrent",
    "model": "providers.spec",
}

if TYPE_CHECKING:
    from corridor.providers.spec import model
    from corridor.runtime.schedule import Schedule
    from corridor.runtime.temporal.settings import Temporal
    from corridor.shapes.concurrent import Concurrent, majority
    from corridor.shapes.control_loop import ControlLoop
    from corridor.shapes.conversation import Conversation
    from corridor.shapes.council import Council
    from corridor.shapes.graph import Graph
    from corridor.shapes.handoff import Handoff
    from corridor.shapes.machine import StateMachine
    from corridor.shapes.planner import Planner
    from corridor.shapes.sequential import Sequential
    from corridor.shapes.supervisor import Supervisor
    from corridor.shapes.swarm import Swarm
    from corridor.views.timeline import Timeline
else:
    __getattr__, __dir__ = loader(__name__, _HOMES), lister(__all__, globals())
