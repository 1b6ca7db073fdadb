"""A run's spans as rows on one time axis."""

from __future__ import annotations

import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from corridor.events import RUN_RESUMED, RUN_STOPS, Event
from corridor.server.console import wording
from corridor.views.trace import Span

_SHARE_OF_WAITS = 0.12
_QUIET = ("now", "owner")  # the clock, and a note that repeats its handoff


class Axis:
    """Time, as a percentage. Waits are squeezed, or three days in an inbox would leave the work a sliver."""

    def __init__(self, events: Sequence[Event], first: float, last: float) -> None:
        starts = [event.at for event in events if event.type in RUN_STOPS]
        resumes = sorted([last, *(event.at for event in events if event.type == RUN_RESUMED)])
        waits = [(at, resumes[bisect.bisect_left(resumes, at)]) for at in starts if at < last]
        active = max(last - first - sum(end - start for start, end in waits), 0.001)
        squeezed = active * _SHARE_OF_WAITS / max(len(waits), 1)
        self._times, self._places = [first], [0.0]
        for start, end in waits:
            self._extend(start, start - self._times[-1])
            self._extend(end, squeezed)
        self._extend(last, last - self._times[-1])
        self.waits = [(self.at(start), self.at(end) - self.at(start)) for start, end in waits[:20]]

    def _extend(self, time: float, width: float) -> None:
        if time > self._times[-1]:
            self._times.append(time)
            self._places.append(self._places[-1] + width)

    def at(self, time: float) -> float:
        index = bisect.bisect_left(self._times, time)
        if index == 0 or index == len(self._times):
            return 100.0 if index else 0.0
        (before, after), (left, right) = self._times[index - 1 : index + 1], self._places[index - 1 : index + 1]
        return round((left + (right - left) * (time - before) / (after - before)) / self._places[-1] * 100, 2)


@dataclass(frozen=True, slots=True)
class Row:
    span: Span
    depth: int
    kind: str
    title: str
    gist: str
    left: float
    width: float


def spans_of(root: Span, wanted: str) -> list[tuple[Span, int]]:
    """With their depths. A filtered list is flat."""
    return [(span, depth if wanted == "all" else 0) for span, depth in _descend(root, 0) if _matches(span, wanted)]


def row_of(span: Span, depth: int, axis: Axis) -> Row:
    left = axis.at(span.started_at)
    right = 100.0 if span.seconds is None else axis.at(span.started_at + span.seconds)
    width = max(right - left, 0.6)
    kind, title, gist = _words(span)
    return Row(span, min(depth, 8), kind, title, gist, min(left, 100 - width), round(width, 2))


def _descend(span: Span, depth: int) -> Iterator[tuple[Span, int]]:
    for child in span.children:
        if child.kind == "group" or (child.kind == "branch" and len(child.children) == 1):
            yield from _descend(child, depth)  # it would only repeat its children
        elif not (child.kind in ("now", "note") and child.name in _QUIET):
            yield child, depth
            yield from _descend(child, depth + 1)


def _matches(span: Span, wanted: str) -> bool:
    return {
        "all": True,
        "models": span.kind == "model",
        "tools": span.kind in ("read", "write", "undo"),
        "decisions": span.kind in ("note", "patch") or bool(span.gates or span.shadows or span.requests),
        "problems": span.status not in ("done", "running", "waiting") or span.undo is not None,
    }[wanted]


def _words(span: Span) -> tuple[str, str, str]:
    """Its kind, its title, and what came of it."""
    said: dict[str, Any] = span.output if isinstance(span.output, dict) else {}
    if span.kind == "model":
        calls = ", ".join(call["name"] for call in said.get("calls", ()))
        return "model", span.name, span.reason or (f"calls {calls}" if calls else wording.line(said.get("text")))
    if span.kind == "note" and "source" in said and "target" in said:
        kind = "handoff" if span.name == "handoff" else "route"
        return kind, f"{said['source']} → {said['target']}", wording.line(said.get("reason"))
    if span.kind == "note" and span.name == "plan":
        steps = [str(step.get("tool")) for step in said.get("steps") or () if isinstance(step, dict)]
        gist = "; ".join(map(str, said.get("problems") or ())) or said.get("subgoal") or " → ".join(steps)
        return "plan", f"Revision {said.get('revision', '')}", wording.line(gist)
    if span.kind == "scope" and span.children:  # they say what it did, and its own result is mostly plumbing
        return "scope", span.name, wording.line(span.reason)
    if span.kind == "ask" and span.requests:
        return "ask", span.name, wording.line(span.requests[0].reason)
    if span.kind == "receive" and span.status != "done":
        return "receive", span.name, wording.line(span.reason or span.input)
    shown = span.input if span.kind in ("read", "write") else span.output
    return span.kind, span.name, wording.line(span.reason or shown)
