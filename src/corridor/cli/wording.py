"""How spans, amounts and times are put in words, the same in every command."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from corridor.cli.output import Styled, tame
from corridor.kernel.budget import Usage
from corridor.kernel.votes import Vote
from corridor.values.money import Unit, with_money
from corridor.values.packing import as_text
from corridor.views.trace import Asked, GateVerdict, Span

_COLOURS = {
    "green": ("done", "allow", "approved", "answered", "resolved"),
    "yellow": ("waiting", "ask", "running", "unknown", "open", "undone"),
    "red": ("failed", "denied", "deny", "rejected", "expired", "gave_up", "blocked", "still stands"),
}


def coloured(word: str) -> Styled:
    return Styled(word, next((colour for colour, words in _COLOURS.items() if word in words), "dim"))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60), ("s", 1)):
        if seconds >= size:
            return f"{seconds / size:.1f} {unit}"
    return f"{max(seconds, 0) * 1000:.0f} ms"


def moment(at: float) -> str:
    return datetime.fromtimestamp(min(at, 2.5e11), UTC).strftime("%Y-%m-%d %H:%M:%SZ")


def cost(usage: Usage) -> str:
    """A model with no known price is never shown as free."""
    if usage.unpriced:
        return f"over ${usage.usd:.4f}" if usage.usd else "unpriced"
    return "under $0.0001" if 0 < usage.usd < 0.00005 else f"${usage.usd:.4f}"


def spend(usage: Usage, calls: bool = True) -> list[str]:
    if not (usage.steps or usage.tokens):
        return []
    tokens = ("about " if usage.estimated else "") + count(usage.tokens, "token")
    return [count(usage.steps, "model call"), tokens, cost(usage)][0 if calls else 1 :]


def arguments(args: Any, width: int | None, units: Mapping[str, Unit] | None = None) -> str:
    if not isinstance(args, dict):
        return "" if args is None else tame(literal(args), width)
    pieces, units = [], units or {}
    for name, shown in with_money(args, units).items():
        is_amount = name in units and isinstance(shown, str)  # it has no quotes, so no text can pass for one
        # Each value is cut by itself, so that a long one cannot push an amount out of sight.
        pieces.append(f"{name}={shown if is_amount else tame(literal(shown), width)}")
    return ", ".join(pieces)


def span_line(span: Span, width: int | None) -> list[str | Styled]:
    """What a span was, how it ended, and what it took."""
    line: list[str | Styled] = [Styled(f"{span.kind} ", "dim"), Styled(_title(span, width), "bold")]
    if span.status != "done":
        line += ["  ", coloured(span.status), f": {tame(span.reason, width and 3 * width)}" if span.reason else ""]
    elif result := _result(span, width):
        line.append(f" -> {result}")
    if span.undo:
        line += ["  ", coloured(span.undo.replace("_", " "))]
    took = [] if span.seconds is None or span.kind in ("note", "now", "patch") else [duration(span.seconds)]
    if costs := took + spend(span.usage, calls=span.kind != "model"):
        line.append(Styled(f"  ({', '.join(costs)})", "dim"))
    return line


def gate_line(said: GateVerdict, width: int | None, kind: str = "gate") -> list[str | Styled]:
    why = f" ({tame(said.reason, width and 3 * width)})" if said.reason else ""
    return [f"{kind} {said.gate}: ", coloured(said.verdict), why]


def request_line(asked: Asked, width: int | None, units: Mapping[str, Unit]) -> list[str | Styled]:
    line: list[str | Styled] = [f"{asked.kind} {asked.id}: ", coloured(asked.verdict or "open")]
    if asked.happened is not None:
        line.append(" as happened" if asked.happened else " as not happened")
    if asked.by:
        line.append(f" by {asked.by}")
    if asked.decided_at is not None:
        line.append(f" at {moment(asked.decided_at)}")
    if asked.edits:
        line.append(f", with {arguments(asked.edits, width, units)}")
    if asked.note:
        line.append(f" ({tame(asked.note, width and 3 * width)})")
    return line


def vote_line(vote: Vote, width: int | None) -> list[str | Styled]:
    groups = f" of {', '.join(vote.groups)}" if vote.groups else ""
    note = f" ({tame(vote.note, width and 3 * width)})" if vote.note else ""
    return [f"  counted: approved by {vote.by}{groups} at {moment(vote.at)}{note}"]


def _title(span: Span, width: int | None) -> str:
    if span.kind in ("read", "write", "receive"):
        return f"{span.name}({arguments(span.input, width, span.money)})"
    if span.kind == "ask" and span.requests:
        return tame(literal(span.requests[0].reason), width and 3 * width)
    if span.kind == "sleep" and isinstance(span.output, float):
        return f"until {moment(span.output)}"
    return "call" if span.name == span.kind == "model" else span.name


def _result(span: Span, width: int | None) -> str:
    if span.kind == "model":
        calls = ", ".join(call["name"] for call in span.output["calls"])
        return tame(f"calls {calls}" if calls else literal(span.output["text"]), width)
    if span.kind == "note":
        return arguments(span.output, width)
    if span.kind == "now" and isinstance(span.output, float):
        return moment(span.output)
    return "" if span.output is None else tame(literal(span.output), width)


def literal(value: Any) -> str:
    """JSON, so that text is in quotes and cannot pass for another argument."""
    return as_text([value])[1:-1]
