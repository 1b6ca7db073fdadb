"""A run's spans as rows on one time axis."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from corridor.events import RUN_RESUMED, RUN_STOPS, Event
from corridor.server.console import wording
from corridor.views.trace import Asked, GateVerdict, Span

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

    @property
    def id(self) -> str:
        return anchor_of(self.span)


@dataclass(frozen=True, slots=True)
class Round:
    """What a call's gates said at one time. They are asked again after an approval or a wait."""

    seq: int
    gates: list[GateVerdict]
    shadows: list[GateVerdict]
    is_first: bool
    is_same: bool  # as the round before


def anchor_of(span: Span) -> str:
    return f"step-{span.seq}-{span.path.count('/')}"


def hearings_of(span: Span) -> list[Round | Asked]:
    """Its gates' verdicts and its requests, in order. Rounds in a row that add nothing are left out."""
    rounds: list[Round] = []
    for seq in sorted({said.seq for said in (*span.gates, *span.shadows)}):
        gates, shadows = ([said for said in each if said.seq == seq] for each in (span.gates, span.shadows))
        is_same = bool(rounds) and _said(gates) == _said(rounds[-1].gates)
        rounds.append(Round(seq, gates, shadows, not rounds, is_same))
    both: list[Round | Asked] = sorted([*rounds, *span.requests], key=lambda each: each.seq)
    pairs = itertools.pairwise(both)
    return both[:1] + [now for before, now in pairs if isinstance(before, Asked) or not getattr(now, "is_same", False)]


def _said(gates: Sequence[GateVerdict]) -> list[tuple[str, str, str]]:
    return [(said.gate, said.verdict, said.reason) for said in gates]


def outcome_of(write: Span) -> str:
    """In the ledger's words."""
    if write.inherited:
        return "inherited"
    if write.is_repeat:
        return "repeat"
    if write.status == "done":
        return "undone" if write.undo == "undone" else "sent"
    if write.status == "denied" and write.requests and write.requests[-1].verdict in ("rejected", "expired"):
        return write.requests[-1].verdict
    return "in_doubt" if write.status == "unknown" else write.status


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
        elif (span.kind, child.kind, child.name) == ("undo", "step", "doubt"):
            continue  # every undo checks this first, and asks a person if there is any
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
    if span.waits and span.waits[-1].until is None and span.status == "waiting":
        return span.kind, span.name, wording.line(f"waits for {span.waits[-1].what}")
    shown = span.input if span.kind in ("read", "write") else span.output
    return span.kind, span.name, wording.line(span.reason or shown)
