"""Evaluating each design in turn, and the measures that they are compared by."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from corridor.app import App
from corridor.errors import UsageError
from corridor.flows.flow import Flow
from corridor.proof.evals.evaluation import Evaluation
from corridor.proof.evals.planning import plan, refuse_real_writes
from corridor.proof.evals.running import evaluate
from corridor.proof.evals.scenario import Scenario


@dataclass(frozen=True, slots=True)
class Comparison:
    """Each design's evaluation, by its flow's name. `ok` says that none of them had a breach."""

    ok: bool
    designs: dict[str, Evaluation]


async def compare(
    app: App, scenarios: Sequence[Scenario], designs: Sequence[Flow[Any, Any] | str] = (), **options: Any
) -> Comparison:
    """Evaluate each of `designs`, by default the flows that `app` was given. The options are those of `evaluate`."""
    flows = designs_in(app, designs)
    for flow in flows:  # so that the last design's slip does not show only after the others have run
        cases = plan(app, scenarios, flow, has_state=options.get("state") is not None)
        if options.get("world") is None and not options.get("real_writes"):
            refuse_real_writes(app, cases)
    found = {flow.name: await evaluate(app, scenarios, flow=flow, **options) for flow in flows}
    return Comparison(not any(evaluation.totals.breaches for evaluation in found.values()), found)


def designs_in(app: App, named: Sequence[Flow[Any, Any] | str]) -> list[Flow[Any, Any]]:
    roots = [root for root in app.runtime.registry.roots if isinstance(root, Flow)]
    if isinstance(named, str) or not (named or roots):
        raise UsageError("the designs must be a list of the app's flows, or of their names")
    return list(dict.fromkeys(app.runtime.registry.flow(design) for design in named)) or roots


@dataclass(frozen=True, slots=True)
class Measure:
    """A column of the table, and a chart. `top` is the end of its scale, where that does not depend on the values."""

    name: str
    about: str
    value: Callable[[Evaluation], float | None]
    form: str
    top: Callable[[Evaluation], float] = lambda _: 0
    span: Callable[[Evaluation], tuple[float, float]] | None = None

    def text(self, evaluation: Evaluation) -> str:
        value = self.value(evaluation)
        return "no price" if value is None else self.form.format(value, of=evaluation)


def measures(comparison: Comparison) -> list[Measure]:
    k = min(len(evaluation.pass_k) for evaluation in comparison.designs.values())
    rates = [_rate("Success", "Trials that passed, with the 95% interval", 0)]
    if k > 1:
        rates.append(_rate(f"pass^{k}", f"Scenarios that passed all {k} trials, with the 95% interval", k - 1))
    share = "{0} of {of.totals.trials}"
    return [
        *rates,
        Measure(
            "Breaches", "Trials with a write that the scenario rules out", lambda e: e.totals.breaches, share, _all
        ),
        Measure(
            "Escalations", "Trials that went to a person, rightly or not", lambda e: e.totals.escalations, share, _all
        ),
        Measure("Model calls", "Mean for a trial", lambda e: e.totals.model_calls, "{0:.1f}"),
        Measure("Tokens", "Mean for a trial, input and output", lambda e: e.totals.tokens, "{0:,.0f}"),
        Measure("Cost", "Mean for a trial, in US dollars", lambda e: e.totals.usd, "${0:.4f}"),
        Measure(
            "Latency",
            "Median active time for a trial, with a line to the 95th percentile",
            lambda e: e.totals.median_seconds,
            "{0:.2f} s",
            span=lambda e: (e.totals.median_seconds, e.totals.p95_seconds),
        ),
    ]


def _all(evaluation: Evaluation) -> float:
    return evaluation.totals.trials


def _rate(name: str, about: str, index: int) -> Measure:
    def span(evaluation: Evaluation) -> tuple[float, float]:
        return evaluation.pass_k[index].low, evaluation.pass_k[index].high

    return Measure(name, about, lambda e: e.pass_k[index].value, f"{{of.pass_k[{index}]}}", lambda _: 1, span)
