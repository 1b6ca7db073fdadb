"""What a run had found out when it asked a person."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from corridor.events import Event
from corridor.runtime.requests import Request
from corridor.values.packing import unpack
from corridor.views.amounts import AppAmounts
from corridor.views.trace import GateVerdict, Span, build_trace

_MOST_FINDINGS = 12


@dataclass(frozen=True, slots=True)
class Evidence:
    """`words` are the last that a model said. With `is_partial`, the run found more than `findings`."""

    input: Any
    context: Any
    gates: list[GateVerdict]
    shadows: list[GateVerdict]
    findings: list[Span]
    is_partial: bool
    words: str


def evidence_for(request: Request, journal: Sequence[Event], amounts: AppAmounts) -> Evidence:
    """`journal` is the run's first event, and then its latest ones."""
    started = journal[0].data if journal else {}
    root = build_trace(journal)
    amounts.show_in(root)
    spans = list(root.walk())
    held = next((span for span in reversed(spans) if span.path == request.path), None)
    earlier = [span for span in spans if span is not held and span.started_at <= request.created_at]
    findings = [span for span in earlier if span.kind in ("read", "write", "step") and span.seconds is not None]
    has_gap = len(journal) > 1 and journal[1].seq > 2
    return Evidence(
        root.input,
        unpack(started.get("context")),
        _round_for(request, held, held.gates) if held else [],
        _round_for(request, held, held.shadows) if held else [],
        findings[-_MOST_FINDINGS:],
        has_gap or len(findings) > _MOST_FINDINGS,
        _last_words(earlier),
    )


def _round_for(request: Request, write: Span, verdicts: list[GateVerdict]) -> list[GateVerdict]:
    """The round of verdicts that led to this request. An edit or an approval makes the gates run again."""
    asked_at = next((asked.at for asked in write.requests if asked.id == request.id), request.created_at)
    latest = max((gate.at for gate in verdicts if gate.at <= asked_at), default=None)
    return [gate for gate in verdicts if gate.at == latest]


def _last_words(spans: Sequence[Span]) -> str:
    said: list[str] = [span.output["text"] for span in spans if span.kind == "model" and span.output]
    if not said or said[-1].lstrip().startswith("{"):  # a typed answer is not prose
        return ""
    return said[-1]
