"""Printing a trace as a tree. A long one is folded, and what went wrong, was decided or was written is kept."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

from corridor.cli import output, wording
from corridor.cli.output import Styled
from corridor.kernel.budget import Usage
from corridor.views.trace import Span

FOLD_ABOVE = 120  # spans
_KEPT = 16  # of each kind of span that matters
_WIDTH = 60


def print_tree(root: Span, *, whole: bool) -> bool:
    """Print what lies below `root`. Returns whether anything was folded."""
    spans = list(root.walk())
    shown = {id(span) for span in spans} if whole or len(spans) <= FOLD_ABOVE else _choose(root, spans)
    _print_below(root, "", shown, None if whole else _WIDTH)
    return len(shown) < len(spans)


def _choose(root: Span, spans: list[Span]) -> set[int]:
    troubled = [span for span in spans if span.status != "done" or span.undo == "still_stands"]
    unfinished = [span for span in troubled if span.seconds is None]
    decided = [span for span in spans if span.requests or span.remarks]
    writes = [span for span in spans if span.kind == "write"]
    chosen = [span for group in (troubled, unfinished, decided, writes) for span in _ends(group, _KEPT // 2)]
    level = [root]
    for _ in range(3):
        level = _ends([child for span in level for child in _ends(span.children, 4)], _KEPT // 2)
        chosen += level
    parents = {id(child): span for span in spans for child in span.children}
    shown = {id(root)}
    for span in chosen:
        while id(span) not in shown:
            shown.add(id(span))
            span = parents[id(span)]
    return shown


def _ends(spans: Sequence[Span], each: int) -> list[Span]:
    return [*spans[:each], *spans[max(each, len(spans) - each) :]]


def _print_below(span: Span, indent: str, shown: set[int], width: int | None) -> None:
    for detail in _details(span, width):
        output.say(Styled(indent + ("│  " if span.children else "   "), "dim"), *detail)
    rows: list[Span | list[Span]] = []
    for visible, group in itertools.groupby(span.children, lambda child: id(child) in shown):
        siblings = list(group)
        rows += siblings if visible else [siblings]
    for row in rows:
        twig, below = ("└─ ", "   ") if row is rows[-1] else ("├─ ", "│  ")
        if isinstance(row, list):
            output.say(Styled(indent + twig + _folded(row), "dim"))
            continue
        # A branch of one effect is that effect.
        row = row.children[0] if row.kind == "branch" and row.name.isdecimal() and len(row.children) == 1 else row
        output.say(Styled(indent + twig, "dim"), *wording.span_line(row, width))
        _print_below(row, indent + below, shown, width)


def _details(span: Span, width: int | None) -> Iterator[list[str | Styled]]:
    lines = [(said.at, wording.gate_line(said, width)) for said in span.gates]
    lines += [(said.at, wording.gate_line(said, width, "shadow gate")) for said in span.shadows]
    for asked in span.requests:
        lines.append((asked.at, wording.request_line(asked, width, span.money)))
        lines += [(asked.at, wording.vote_line(vote, width)) for vote in asked.votes]
    for _, line in sorted(lines, key=lambda pair: pair[0]):
        yield line
    for remark, times in Counter(span.remarks).items():
        yield [output.tame(remark, width and 3 * width), f" ({times} times)" if times > 1 else ""]


def _folded(spans: list[Span]) -> str:
    inside = [span for top in spans for span in top.walk() if span.kind != "branch"]
    kinds = Counter(span.kind if span.kind == "model" else f"{span.kind} {span.name}" for span in inside)
    listed = [f"{times:,} {kind}" for kind, times in kinds.most_common(3)] + (["others"] if len(kinds) > 3 else [])
    statuses = Counter(span.status for span in inside if span.status != "done")
    usage = Usage(
        steps=sum(span.usage.steps for span in spans),
        input_tokens=sum(span.usage.tokens for span in spans),
        usd=sum(span.usage.usd for span in spans),
        estimated=any(span.usage.estimated for span in spans),
        unpriced=any(span.usage.unpriced for span in spans),
    )
    notes = [f"{times:,} {status}" for status, times in statuses.items()] + wording.spend(usage, calls=False)
    return f"... {len(inside):,} more: {', '.join(listed)}" + (f"  ({', '.join(notes)})" if notes else "")
