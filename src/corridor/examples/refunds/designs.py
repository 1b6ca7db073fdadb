"""The designs that `corridor demo --design` offers. Each takes a ticket's text, and its flow has the design's name."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from corridor import Flow
from corridor.examples.refunds import graph, hybrid, loop, multi_agent, planner
from corridor.examples.refunds.outcomes import Resolution
from corridor.models import Model

DESIGNS: Mapping[str, Callable[[Model], Flow[str, Resolution]]] = {
    "hybrid": hybrid.build,
    "loop": loop.build,
    "graph": graph.build,
    "planner": planner.build,
    "multi-agent": multi_agent.build,
}
