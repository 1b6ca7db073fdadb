"""A comparison as one HTML file, with no script and nothing to fetch. All text is escaped as it goes in."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape

from corridor.proof.compare.comparison import Comparison, Measure, measures
from corridor.proof.evals.evaluation import Evaluation, Tally
from corridor.proof.pages import page, table

_BODY = """<p>{about}</p>
{summary}
<div class="charts">{charts}</div>
<h2>Trials passed, by scenario</h2>
{matrix}
{problems}
{coverage}"""


def html_report(comparison: Comparison, title: str = "Designs compared") -> str:
    """A page with the table and charts, which loads nothing from elsewhere."""
    designs, columns = comparison.designs, measures(comparison)
    tallies = next(iter(designs.values())).scenarios
    summary = [
        (name, [f"<td>{escape(column.text(found))}</td>" for column in columns]) for name, found in designs.items()
    ]
    matrix = [
        (tally.name, [_cell(found.scenarios[n]) for found in designs.values()]) for n, tally in enumerate(tallies)
    ]
    body = _BODY.format(
        about=f"Scenarios: {len(tallies)}. Trials of each, for each design: {tallies[0].trials}. "
        "Where two intervals overlap widely, these scenarios do not tell the designs apart.",
        summary=table(["Design", *(column.name for column in columns)], summary),
        charts="".join(_chart(column, comparison) for column in columns),
        matrix=table(["Scenario", *designs], matrix),
        problems=_section("What went wrong", (_problems(name, found) for name, found in designs.items())),
        coverage=_section("Graph coverage", map(_coverage, designs.values())),
    )
    return page(title, body)


def _cell(tally: Tally) -> str:
    kind = "breach" if tally.breaches else "pass" if tally.passed == tally.trials else "miss"
    return f'<td class="{kind}">{"breach, " * bool(tally.breaches)}{tally.passed} of {tally.trials}</td>'


def _chart(measure: Measure, comparison: Comparison) -> str:
    found = comparison.designs.values()
    ends = [measure.span(each)[1] if measure.span else measure.value(each) or 0 for each in found]
    scale = 100 / (max(*ends, *map(measure.top, found)) or 1)
    rows = []
    for name, evaluation in comparison.designs.items():
        marks = f'<rect y="3" height="14" width="{(measure.value(evaluation) or 0) * scale:.1f}%"/>'
        if measure.span:
            low, high = (f"{end * scale:.1f}%" for end in measure.span(evaluation))
            marks += f'<line x1="{low}" x2="{high}" y1="10" y2="10"/>'
        text = escape(measure.text(evaluation).partition(" (")[0])
        rows.append(f'<span>{escape(name)}</span><svg aria-hidden="true">{marks}</svg><b>{text}</b>')
    caption = f"<figcaption><h3>{escape(measure.name)}</h3><p>{escape(measure.about)}</p></figcaption>"
    alarm = ' class="alarm"' if measure.name == "Breaches" else ""
    return f'<figure{alarm}>{caption}<div class="bars">{"".join(rows)}</div></figure>\n'


def _section(heading: str, parts: Iterable[str]) -> str:
    body = "".join(parts)
    return body and f"<h2>{heading}</h2>{body}"


def _problems(design: str, evaluation: Evaluation) -> str:
    items = "".join(
        f"<li><b>{escape(tally.name)}</b>: {escape(problem)}</li>"
        for tally in evaluation.scenarios
        for problem in evaluation.problems_of(tally.name)
    )
    failed = evaluation.totals.trials - evaluation.totals.passed
    summary = f"<summary>{escape(design)}: {failed} of {evaluation.totals.trials} trials failed</summary>"
    return items and f"<details{' open' * bool(evaluation.totals.breaches)}>{summary}<ul>{items}</ul></details>\n"


def _coverage(evaluation: Evaluation) -> str:
    return "".join(f"<p>{escape(str(graph))}</p>\n" for graph in evaluation.coverage)
