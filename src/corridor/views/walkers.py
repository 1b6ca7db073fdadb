"""How each shape leaves its path in a journal. A walker takes a `Walk` from the start to where the run has got."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any

from corridor.agent.long_results import READER
from corridor.flows.flow import Flow
from corridor.flows.structure import END, START, Structure
from corridor.shapes.control_loop.loop import ControlLoop
from corridor.shapes.graph.engine import Graph
from corridor.shapes.planner.planner import Planner
from corridor.shapes.sequential import Sequential
from corridor.shapes.supervisor import Supervisor
from corridor.views.trace import Span
from corridor.views.walk import Walk, calls_in, note_in, steps_in


def walker_for(flow: Flow[Any, Any], structure: Structure) -> Callable[[Walk], None]:
    walkers = {
        Graph: _graph,
        Supervisor: _supervisor,
        Planner: _planner,
        ControlLoop: _control_loop,
        Sequential: _pipeline,
    }
    for shape, walker in walkers.items():
        if isinstance(flow, shape):
            return walker
    if any(edge.kind == "fan_out" for edge in structure.edges):
        return _fan_out
    return _caller if any((edge.source, edge.target) == (START, flow.name) for edge in structure.edges) else _relay


def _caller(walk: Walk) -> None:
    """An agent, or plain code."""
    name = walk.route.flow.name
    walk.go(name)
    for span in calls_in(walk.execution):
        if span.name != name:
            walk.call(name, span)
    walk.end()


def _relay(walk: Walk) -> None:
    """One node has the task at a time, as in a handoff, a swarm, a conversation or a saga."""
    callers = {edge.target: edge.source for edge in walk.route.structure.edges if edge.kind == "call"}
    for span in _visits(walk.execution, walk.names):
        if span.name in callers:
            walk.call(callers[span.name], span)
            continue
        walk.go(span.name, span)
        for inner in calls_in(span):
            if callers.get(inner.name) == span.name:
                walk.call(span.name, inner)
    walk.end()


def _visits(span: Span, names: set[str]) -> list[Span]:
    found = []
    for step in steps_in(span):
        if step.name in names and step.kind not in ("model", "note", "ask"):
            found.append(step)
        elif step.kind == "scope":
            found += _visits(step, names)
    return found


def _pipeline(walk: Walk) -> None:
    """One flow may be several stages, which its spans tell apart only by their order."""
    stages = [span for span in steps_in(walk.execution) if span.kind == "flow"]
    for node, span in zip(walk.route.structure.nodes, stages, strict=False):
        walk.go(node.name, span)
    walk.end()


def _fan_out(walk: Walk) -> None:
    """Each member has a branch of its name, and what merges their answers comes after the group."""
    children = walk.execution.children
    branches = [each for group in children if group.kind == "group" for each in group.children]
    merging = [span for span in children if span.kind in ("flow", "step", "scope")]
    reached = {span.name: span for span in (*branches, *merging) if span.name in walk.names}
    for name, span in reached.items():
        walk.arrive(name, span)
    finished = {START, *(name for name, span in reached.items() if span.status == "done")}
    arrived = {*reached, *([END] if walk.is_done else [])}
    for edge in walk.route.structure.edges:
        if walk.is_done and edge.target == END and edge.source not in arrived and not walk.has_edge(START, edge.source):
            walk.arrive(edge.source, None)  # a council's count of votes leaves no span
            arrived.add(edge.source)
            finished.add(edge.source)
    for edge in walk.route.structure.edges:
        if edge.source in finished and edge.target in arrived:
            walk.take(edge.source, edge.target)


def _graph(walk: Walk) -> None:
    """A choice leaves a note, and so does an error. Any other edge is taken whenever its node finishes."""
    assert isinstance(walk.route.flow, Graph)
    fixed, steps = walk.route.flow.wiring.fixed, list(steps_in(walk.execution))
    visits = [span for span in steps if span.kind == "scope" and span.name in walk.names]
    notes = [note_in(span) for span in steps if (span.kind, span.name) == ("note", "transition")]
    for span in visits:
        walk.arrive(span.name, span)
    for source in [START, *(span.name for span in visits if span.status == "done")]:
        for target in fixed.get(source, ()):
            walk.take(source, target)
    for note in filter(None, notes):
        walk.take(note["source"], note["target"], note.get("reason", ""))
    if not all(notes):  # they were erased, and only the order of the visits is left
        names = [START, *(span.name for span in visits), *([END] if walk.is_done else [])]
        for source, target in itertools.pairwise(names):
            if target not in fixed.get(source, ()) and walk.has_edge(source, target):
                walk.take(source, target)


def _supervisor(walk: Walk) -> None:
    """All of it happens in the scope of its lead."""
    team = walk.route.flow
    assert isinstance(team, Supervisor)
    lead, check = team.lead.name, walk.route.structure.nodes[-1].name
    scope = next((span for span in steps_in(walk.execution) if (span.kind, span.name) == ("scope", lead)), None)
    if scope is None:
        return
    walk.go(lead)
    for span in steps_in(scope):
        worker = team.workers.get(span.name) if span.kind in ("scope", "flow") else None
        if worker and worker.handoff:
            walk.be_at(lead)
            walk.go(span.name, span)
        elif worker:
            walk.call(lead, span)
        elif span.kind in ("step", "flow") and span.name == check:
            walk.go(check, span)
        elif (span.kind, span.name) == ("note", "unfinished"):
            walk.be_at(check)  # a missing worker is found with no step
            walk.go(lead)
        elif span.kind == "model":
            walk.be_at(lead)
    if walk.is_done:
        walk.be_at(check)
    walk.end()


def _planner(walk: Walk) -> None:
    """Each plan leaves a note. What comes after the last one's steps is the ending, if that plan was final."""
    spans = [span for span in walk.execution.children if span.name not in (READER, "instructions")]
    last = max((place for place, span in enumerate(spans) if _is_note(span, "plan")), default=-1)
    ending = _ending_of(spans, last, walk.is_done)
    for span in spans[:ending]:
        if span.kind == "model":
            walk.be_at("(plan)")
        elif span.name in ("validate", "plan") and walk.at == "(plan)":
            walk.go("(validate)")
        elif span.kind == "ask":
            walk.be_at("(review)")
        elif span.kind == "group":
            walk.go("(execute)")
            _calls_from(walk, "(execute)", span)
    if ending < len(spans) or walk.is_done:
        walk.be_at("(execute)")
        _finish(walk, spans[ending:])
    walk.end()


def _ending_of(spans: Sequence[Span], last_plan: int, is_done: bool) -> int:
    """Where a planner's ending starts among its spans. With none, their number."""
    executed = [place for place, span in enumerate(spans) if place > last_plan >= 0 and span.name == "steps"]
    if not executed:
        return last_plan + 1 if is_done else len(spans)
    place, plan = executed[0], note_in(spans[last_plan])
    went_well = all(call.status == "done" for call in calls_in(spans[place]))
    is_final = went_well and bool(plan.get("final", True) or not plan.get("steps"))
    return place + 1 if is_done or is_final else len(spans)


def _control_loop(walk: Walk) -> None:
    """Each stage leaves a note. It ends with a plan that is neither routed nor rejected."""
    spans = [span for span in walk.execution.children if span.name not in (READER, "instructions")]
    notes = [place for place, span in enumerate(spans) if _is_note(span, "plan", "routed", "rejected")]
    ending = notes[-1] + 1 if notes and spans[notes[-1]].name == "plan" else len(spans)
    for place, span in enumerate(spans[:ending]):
        if span.kind == "model":
            walk.be_at("(plan)")
        elif _is_note(span, "routed"):
            walk.go("(route)")
        elif _is_note(span, "rejected"):
            was_routed = _is_note(spans[place - 1], "plan") and note_in(spans[place - 1]).get("evidence", True)
            walk.go("(route)" if was_routed else "(plan)")
        elif span.kind == "group":
            _calls_from(walk, "(route)", span)
        elif _is_note(span, "verified"):
            walk.go("(verify)")
        elif (span.kind, span.name) == ("ask", "question"):
            walk.go("(escalate)", span)
    if ending < len(spans) or walk.is_done:
        _finish(walk, spans[ending:])
        if "(review)" in walk.names and (spans[-1].kind, spans[-1].name) == ("ask", "approval"):
            walk.go("(review)", spans[-1])
    walk.end()


def _finish(walk: Walk, spans: Sequence[Span]) -> None:
    walk.go("(finish)")
    for span in spans:
        if span.kind in ("read", "write", "flow"):
            walk.call("(finish)", span)
        else:
            _calls_from(walk, "(finish)", span)


def _calls_from(walk: Walk, stage: str, span: Span) -> None:
    for call in calls_in(span):
        walk.call(stage, call)


def _is_note(span: Span, *names: str) -> bool:
    return span.kind == "note" and span.name in names
