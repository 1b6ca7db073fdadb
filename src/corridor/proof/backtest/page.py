"""A backtest as one HTML file, with no script and nothing to fetch. All text is escaped as it goes in."""

from __future__ import annotations

import math
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from html import escape

from corridor.proof.backtest.report import Backtest, Day, shift_rows, shown, spell_shift, verdict_rows
from corridor.proof.pages import page, table

MAX_LISTED = 1000
_MAX_BARS = 90
_HEIGHT = 180
_STYLE = """
figure { margin-top: 1.5rem; } figure p { min-height: 0; }
.plot { display: grid; grid-template-columns: auto 1fr; gap: .2rem .5rem; color: var(--soft); font-size: .85rem; }
.plot svg { height: 180px; background: none; border-bottom: 1px solid var(--line); }
.scale, .dates { display: flex; justify-content: space-between; }
.scale { flex-direction: column; text-align: right; } .dates { grid-column: 2; }
i { display: inline-block; width: .8em; height: .8em; margin: 0 .3em 0 .8em; } i:first-child { margin-left: 0; }
.allowed { fill: var(--bar); background: var(--bar); } .asked { fill: #e0a526; background: #e0a526; }
.denied { fill: var(--alarm); background: var(--alarm); } .unknown { fill: #98a2b0; background: #98a2b0; }
.changed { fill: #8a63c9; background: #8a63c9; }
.calls td:last-child, .calls th:last-child { min-width: 18rem; white-space: normal; text-align: left; }
"""


def html_report(found: Backtest) -> str:
    """A page with the tables and plots, which loads nothing from elsewhere."""
    period = "All recorded calls" if found.since is None else f"Calls since {_moment(found.since)} UTC"
    parts = [
        f"<p><b>{escape(found.summary)}.</b> {period}, of the tenant {escape(found.tenant)}. "
        f"Gates: {escape(', '.join(found.gates))}.</p>",
        _table(["Verdict", "Then", "With these gates"], verdict_rows(found)),
    ]
    if found.shifts:
        parts += ["<h2>What would change</h2>", _table(["Change", "Calls", "Runs", "Amount"], shift_rows(found))]
    if found.days:
        parts.append(_plot("Verdicts with these gates", found.days, ("allowed", "asked", "denied", "unknown")))
    if found.changed:
        parts.append(_plot("Calls that would change", found.days, ("changed",)))
    if found.notes:
        parts += ["<h2>Notes</h2><ul>", *(f"<li>{escape(note)}</li>" for note in found.notes), "</ul>"]
    if found.changed:
        parts += ["<h2>The calls</h2>", _calls(found)]
    return page(f"Backtest of {found.tool}", "\n".join(parts), _STYLE)


def _table(headings: list[str], rows: Sequence[Sequence[str]]) -> str:
    return table(headings, [(first, [f"<td>{escape(cell)}</td>" for cell in rest]) for first, *rest in rows])


def _calls(found: Backtest) -> str:
    listed = found.changed[:MAX_LISTED]
    rows = [[each.run_id, _moment(each.at), spell_shift(each), shown(each.amounts), each.reason] for each in listed]
    html = f'<div class="calls">{_table(["Run", "Time (UTC)", "Change", "Amount", "Reason"], rows)}</div>'
    if len(listed) < len(found.changed):
        return f"<p>The first {len(listed):,} of {len(found.changed):,}. <code>--json</code> lists them all.</p>{html}"
    return html


def _plot(title: str, days: Sequence[Day], kinds: Sequence[str]) -> str:
    """Stacked bars: one for each day, or for several days if the period is long."""
    first, last = date.fromisoformat(days[0].date), date.fromisoformat(days[-1].date)
    span = (last - first).days + 1
    each = math.ceil(span / _MAX_BARS)
    bars = [dict.fromkeys(kinds, 0) for _ in range(math.ceil(span / each))]
    for day in days:
        for kind in kinds:
            bars[(date.fromisoformat(day.date) - first).days // each][kind] += getattr(day, kind)
    top, width = max(sum(bar.values()) for bar in bars), 100 / len(bars)
    marks = []
    for number, bar in enumerate(bars):
        y = float(_HEIGHT)
        for kind, count in bar.items():
            height = count / top * _HEIGHT
            y -= height
            place = f'x="{(number + 0.1) * width:.2f}%" width="{width * 0.8:.2f}%" y="{y:.1f}" height="{height:.1f}"'
            if count:
                tip = f"{first + timedelta(days=number * each)}: {count:,} {kind}"
                marks.append(f'<rect class="{kind}" {place}><title>{tip}</title></rect>')
    unit = "day" if each == 1 else f"{each} days"
    legend = "".join(f'<i class="{kind}"></i>{kind}' for kind in kinds if any(bar[kind] for bar in bars))
    return (
        f"<figure><figcaption><h3>{title}, by {unit}</h3><p>{legend}</p></figcaption>"
        f'<div class="plot"><div class="scale"><span>{top:,}</span><span>0</span></div>'
        f'<svg role="img" aria-label="{title}">{"".join(marks)}</svg>'
        f'<div class="dates"><span>{first}</span><span>{last}</span></div></div></figure>'
    )


def _moment(at: float) -> str:
    return datetime.fromtimestamp(min(max(at, 0), 2.5e11), UTC).strftime("%Y-%m-%d %H:%M:%S")
