"""The most that a run can spend. Every figure is an upper bound: where none can be shown, there is none."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from corridor.models.base import Model
from corridor.proof.check.findings import Ceiling
from corridor.proof.check.reading import Unit
from corridor.proof.check.survey import AnyFlow, Survey, units_of
from corridor.shapes.agent import DEFAULT_STEPS, Agent
from corridor.shapes.concurrent import Concurrent
from corridor.shapes.council import Council
from corridor.shapes.flow import Flow
from corridor.shapes.graph import Graph
from corridor.shapes.handoff import Handoff
from corridor.shapes.sequential import Sequential
from corridor.shapes.supervisor import Supervisor
from corridor.shapes.swarm import Swarm


def ceilings(survey: Survey) -> Iterator[Ceiling]:
    for root in survey.roots:
        steps, tokens, usd = (_Bound(survey, name).of(root, False) for name in ("steps", "tokens", "usd"))
        whole = [None if amount == math.inf else int(amount) for amount in (steps, tokens)]
        yield Ceiling(root.name, whole[0], whole[1], None if usd == math.inf else round(usd, 6), root.budget.seconds)


class _Bound:
    def __init__(self, survey: Survey, measure: str) -> None:
        self._survey = survey
        self._measure = measure
        self._known: dict[tuple[Unit, bool], float] = {}

    def of(self, unit: Unit, budgeted: bool) -> float:
        """`budgeted`: a flow above limits steps, which lifts an agent's default limit."""
        if isinstance(unit, Model):
            return 1 if self._measure == "steps" else math.inf
        if not self._survey.may_use_a_model(unit):
            return 0
        if (unit, budgeted) not in self._known:
            self._known[unit, budgeted] = math.inf  # for a unit that leads back to itself
            budgets = [unit.budget] if isinstance(unit, Flow) else []
            budgets += [unit.lead.budget] if isinstance(unit, Supervisor) else []  # it covers all that the lead starts
            below = budgeted or any(budget.steps is not None for budget in budgets)
            spends = [(self.of(callee, below), times) for callee, times in self._calls(unit, below)]
            most = math.inf if self._survey.is_blind(unit) else sum(each * times for each, times in spends if each)
            self._known[unit, budgeted] = min([most, *(b.limits().get(self._measure, math.inf) for b in budgets)])
        return self._known[unit, budgeted]

    def _calls(self, unit: Unit, budgeted: bool) -> list[tuple[Unit, float]]:
        """Each callee, and the most times that it is called."""
        callees = self._survey.callees(unit)
        if (code := self._survey.code_of(unit)) is not None:
            named = [(m.target, 1 if m.call and not m.in_loop else math.inf) for m in code.mentions if m.target]
            seen = {reached for target, _ in named for reached in self._survey.reach(target)}
            return [*named, *((callee, math.inf) for callee in callees if callee not in seen)]
        if isinstance(unit, Agent) and not budgeted:
            most = DEFAULT_STEPS * unit.limits.calls_per_turn
            return [(callee, DEFAULT_STEPS if isinstance(callee, Model) else most) for callee in callees]
        if not isinstance(unit, Sequential | Concurrent | Council | Handoff | Swarm | Graph):
            return [(callee, math.inf) for callee in callees]
        calls: list[tuple[Unit, float]] = []
        for node in self._survey.structure(unit).nodes:
            seen = set(self._survey.reach(node.function)) - {node.function} if node.function else set()
            times = _visits(self._survey, unit, node.name)
            for callee in (each for each in units_of(node) if each not in seen):
                calls.append((callee, times if callee is node.part or callee is node.function else math.inf))
        return calls


def _visits(survey: Survey, flow: AnyFlow, node: str) -> float:
    if isinstance(flow, Handoff):
        return flow.max_returns + 1 if node == getattr(flow.router, "name", "router") else 1
    if isinstance(flow, Swarm):
        return 2 if node == flow.first.name == flow.fallback.name else 1
    return _node_visits(survey, flow, node) if isinstance(flow, Graph) else 1


def _node_visits(survey: Survey, graph: Graph[Any, Any], name: str) -> float:
    node, edges = graph.runners[name].node, survey.structure(graph).edges
    onward = [edge.target for edge in edges if edge.source == name]
    for reached in onward:
        onward += {edge.target for edge in edges if edge.source == reached} - set(onward)
    in_cycle = name in onward or (any(edge.kind == "fan_out" for edge in edges) and _has_cycle(survey, graph))
    visits = min(node.visits or math.inf, graph.max_transitions) if in_cycle else 1
    return math.inf if node.each else visits * (node.retries + 1)


def _has_cycle(survey: Survey, graph: Graph[Any, Any]) -> bool:
    """A fan-out within a cycle can start a node again that is itself outside the cycle."""
    edges = list(survey.structure(graph).edges)
    while (left := [edge for edge in edges if any(other.target == edge.source for other in edges)]) != edges:
        edges = left
    return bool(edges)
