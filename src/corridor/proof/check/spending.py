"""The most that a run can spend. Every figure is an upper bound: where none can be shown, there is none."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from corridor.agent.agent import DEFAULT_STEPS, Agent
from corridor.flows.flow import Flow
from corridor.flows.saga import Saga
from corridor.flows.structure import Edge
from corridor.models.base import Model
from corridor.proof.check.findings import Ceiling
from corridor.proof.check.reading import Unit
from corridor.proof.check.survey import AnyFlow, Survey, units_of
from corridor.shapes.concurrent import Concurrent
from corridor.shapes.council import Council
from corridor.shapes.graph import Graph
from corridor.shapes.handoff import Handoff
from corridor.shapes.sequential import Sequential
from corridor.shapes.supervisor import Supervisor
from corridor.shapes.swarm import Swarm


def ceilings(survey: Survey) -> Iterator[Ceiling]:
    for root in survey.roots:
        steps, tokens, usd = (_Bound(survey, name).of(root, False) for name in ("steps", "tokens", "usd"))
        whole = [None if amount == math.inf else int(amount) for amount in (steps, tokens)]
        seconds = root.budget.limits().get("seconds")
        yield Ceiling(root.name, whole[0], whole[1], None if usd == math.inf else round(usd, 6), seconds)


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
        if not isinstance(unit, Saga | Sequential | Concurrent | Council | Handoff | Swarm | Graph):
            return [(callee, math.inf) for callee in callees]
        calls: list[tuple[Unit, float]] = []
        visits = _visits(self._survey, unit)
        for node in self._survey.structure(unit).nodes:
            seen = set(self._survey.reach(node.function)) - {node.function} if node.function else set()
            times = visits.get(node.name, 1)
            for callee in (each for each in units_of(node) if each not in seen):
                calls.append((callee, times if callee is node.part or callee is node.function else math.inf))
        return calls


def _visits(survey: Survey, flow: AnyFlow) -> dict[str, float]:
    """The most times that each node runs, for those where that is not once."""
    if isinstance(flow, Handoff):
        return {getattr(flow.router, "name", "router"): flow.max_returns + 1}
    if isinstance(flow, Swarm):
        return {flow.first.name: 2} if flow.first is flow.fallback else {}
    if not isinstance(flow, Graph):
        return {}
    repeating, visits = _repeating(survey.structure(flow).edges), {}
    for name, runner in flow.runners.items():
        node = runner.node
        times = min(node.visits or math.inf, flow.max_transitions) if name in repeating else 1
        visits[name] = math.inf if node.each else times * (node.retries + 1)
    return visits


def _repeating(edges: Sequence[Edge]) -> set[str]:
    """The nodes in or between cycles. With a fan-out, a cycle can also start the nodes after it again and again."""
    pairs = _after_a_cycle([(edge.source, edge.target) for edge in edges])
    if not any(edge.kind == "fan_out" for edge in edges):
        pairs = _after_a_cycle([(target, source) for source, target in pairs])
    return {name for pair in pairs for name in pair}


def _after_a_cycle(pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """What is left once every edge from a node that nothing leads to has been removed, and so on."""
    incoming = Counter(target for _, target in pairs)
    onward: dict[str, list[str]] = {}
    for source, target in pairs:
        onward.setdefault(source, []).append(target)
    free = [source for source in onward if not incoming[source]]
    for source in free:
        for target in onward.get(source, ()):
            incoming[target] -= 1
            free += [] if incoming[target] else [target]
    return [pair for pair in pairs if incoming[pair[0]]]
