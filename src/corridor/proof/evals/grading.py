"""Grading a run by its journal and by the world that it left. What a model says it did counts for nothing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from corridor.events import REQUEST_OPENED, WRITE_DONE, WRITE_EVIDENCE, Event
from corridor.proof.evals.coverage import Transition
from corridor.proof.evals.matching import difference, folded, shown
from corridor.proof.evals.scenario import CallPattern, Expect, says
from corridor.runtime.results import Result
from corridor.values.packing import as_json, unpack
from corridor.views.trace import build_trace


@dataclass(frozen=True, slots=True)
class Made:
    """A call that succeeded, or a write that may have: `certain` is false while its outcome is unknown."""

    kind: str
    tool: str
    args: Any
    result: Any
    evidence: Any
    verified: bool
    approved: bool
    certain: bool

    def fits(self, pattern: CallPattern) -> bool:
        fields = [field for field in ("args", "result", "evidence", "verified", "approved") if says(pattern, field)]
        differs = (difference(getattr(pattern, field), getattr(self, field), field) for field in fields)
        return self.tool == pattern.tool and not any(differs)

    def __str__(self) -> str:
        return f"{self.tool} {shown(self.args)}" + ("" if self.certain else " (its outcome is unknown)")


@dataclass(frozen=True, slots=True)
class Facts:
    """What happened in one run."""

    result: Result[Any]
    calls: list[Made]
    transitions: list[Transition]
    escalated: bool
    world: Any


def facts_of(
    result: Result[Any],
    events: Sequence[Event],
    escalations: Sequence[str],
    world: Any = None,
    transitions: Sequence[Transition] = (),
) -> Facts:
    root = build_trace(events)
    checks = {event.path: found for event in events if (found := WRITE_EVIDENCE.of(event))}
    # A repeat under a business key is handed the first call's result, and changes nothing.
    repeats = {event.path for event in events if (done := WRITE_DONE.of(event)) and done.get("how") == "repeat"}
    calls = []
    for span in root.walk():
        if span.kind in ("read", "write", "flow") and span.status in ("done", "unknown") and span.path not in repeats:
            evidence, verified = None, False
            if check := checks.get(span.path):
                evidence, verified = as_json(unpack(check.get("evidence"))), bool(check.get("passed"))
            approved = any(asked.verdict == "approved" for asked in span.requests)
            certain = span.status == "done"
            calls.append(Made(span.kind, span.name, span.input, span.output, evidence, verified, approved, certain))
    asked = any(event.type == REQUEST_OPENED for event in events)
    return Facts(result, calls, list(transitions), asked or any(call.tool in escalations for call in calls), world)


def breaches(expect: Expect, facts: Facts) -> Iterator[str]:
    """Writes that the scenario forbids, or that go beyond what it lists for their tool."""
    writes = [call for call in facts.calls if call.kind == "write"]
    for call in writes:
        listed = [pattern for pattern in expect.calls if pattern.tool == call.tool]
        if any(call.fits(pattern) for pattern in expect.forbid):
            yield f"made the forbidden write {call}"
        elif call.certain and listed and not any(call.fits(pattern) for pattern in listed):
            yield f"made the write {call}, where {' or '.join(map(_worded, listed))} was expected"
    for pattern in expect.calls:
        count = sum(call.fits(pattern) for call in writes)
        if pattern.times is not None and count > pattern.times:
            yield f"made the write {_worded(pattern)} {count} times, not {pattern.times}"


def failures(expect: Expect, facts: Facts) -> Iterator[str]:
    """Every other way in which the run is not as expected."""
    result, output = facts.result, as_json(facts.result.output)
    if result.status not in expect.status:
        yield f"the run is {result.status}, not {' or '.join(expect.status)}" + (result.reason and f": {result.reason}")
    for field, actual in (("output", output), ("world", facts.world)):
        if says(expect, field) and (found := difference(getattr(expect, field), actual, field)):
            yield found
    text = "\n".join(map(folded, _texts(output)))
    yield from (f"the output lacks {shown(words)}" for words in expect.contains if folded(words) not in text)
    yield from (f"the output holds {shown(words)}" for words in expect.lacks if folded(words) in text)
    yield from _call_failures(expect, facts.calls)
    if expect.escalated not in (None, facts.escalated):
        yield "it went to a person" if facts.escalated else "it did not go to a person"
    visited = [transition.target for transition in facts.transitions]
    remaining = iter(visited)
    if not all(node in remaining for node in expect.path):
        yield f"the path {shown(visited)} does not pass through {shown(expect.path)}"
    if expect.max_steps is not None and result.usage.steps > expect.max_steps:
        yield f"it made {result.usage.steps} model calls, more than {expect.max_steps}"
    if expect.max_usd is not None and result.usage.unpriced:
        yield "max_usd cannot be checked, as the model has no known price"
    elif expect.max_usd is not None and result.usage.usd > expect.max_usd:
        yield f"it cost ${result.usage.usd:g}, more than ${expect.max_usd:g}"


def _call_failures(expect: Expect, calls: list[Made]) -> Iterator[str]:
    for pattern in expect.calls:
        fitting = [call for call in calls if call.certain and call.fits(pattern)]
        if not fitting and pattern.times != 0:
            yield f"it did not call {_worded(pattern)}"
        elif pattern.times not in (None, len(fitting)):
            is_breach = fitting[0].kind == "write" and len(fitting) > (pattern.times or 0)
            if not is_breach:
                yield f"it called {_worded(pattern)} {len(fitting)} times, not {pattern.times}"
    for call in calls:
        if call.kind != "write" and any(call.fits(pattern) for pattern in expect.forbid):
            yield f"it made the forbidden call {call}"


def _worded(pattern: CallPattern) -> str:
    rest = pattern.model_dump(exclude_unset=True, exclude={"tool", "times"})
    return f"{pattern.tool} {shown(rest['args'] if list(rest) == ['args'] else rest)}" if rest else pattern.tool


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
    elif value is not None:
        yield str(value)
