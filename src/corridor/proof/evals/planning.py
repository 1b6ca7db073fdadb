"""Fitting scenarios to an app before any of them runs, so that a slip costs no model call."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from corridor.app import App
from corridor.errors import InvalidValue, UsageError
from corridor.flows.flow import Flow
from corridor.proof.check.survey import Survey, sources_of
from corridor.proof.evals.names import Names
from corridor.proof.evals.scenario import Scenario, says
from corridor.tools.declare import Tool


@dataclass(frozen=True, slots=True)
class Case:
    """A scenario, with the flow that it runs and its input as that flow takes it."""

    scenario: Scenario
    flow: Flow[Any, Any]
    input: Any


def plan(app: App, scenarios: Sequence[Scenario], flow: Flow[Any, Any] | str | None, *, has_state: bool) -> list[Case]:
    if not scenarios or not all(isinstance(scenario, Scenario) for scenario in scenarios):
        raise UsageError("give one Scenario or more, as load_scenarios(path) returns them")
    for name, count in Counter(scenario.name for scenario in scenarios).items():
        if count > 1:
            raise UsageError(f"{count} scenarios are named {name!r}: give each a name of its own")
    cases, names = [], Names(app)
    for scenario in scenarios:
        try:
            if says(scenario.expect, "world") and not has_state:
                raise UsageError("it expects a world, so give --state (state=), a function that reads the world")
            chosen = _flow(app, flow or scenario.flow)
            cases.append(Case(scenario, chosen, _input(chosen, scenario.input)))
            app.runtime.prepare(chosen, cases[-1].input, scenario.tenant, scenario.context, None, None)
            names.check(scenario.expect, chosen)
        except UsageError as error:
            raise UsageError(f"cannot run the scenario {scenario.name!r}: {error.reason}") from error
    return cases


def check_escalations(app: App, escalations: Sequence[str]) -> None:
    if isinstance(escalations, str):
        raise UsageError(f"escalations must be a list of tools' names, as in [{escalations!r}]")
    Names(app).check_escalations(escalations)


def refuse_real_writes(app: App, cases: Sequence[Case]) -> None:
    survey = Survey(app)
    parts = {unit for case in cases for unit in survey.reach(case.flow)}
    writes = sorted({part.name for part in parts if isinstance(part, Tool) and part.write})
    writes += sorted({f"the tools of {name}" for part in parts for name in sources_of(part)})
    if writes:
        raise real_writes_refused(writes)


def real_writes_refused(writes: Sequence[str]) -> UsageError:
    return UsageError(
        f"every trial would really call {', '.join(writes)}. Give --world (world=), a function that makes fresh "
        "deps for a trial; or --real-writes (real_writes=True), if the app already points at test systems"
    )


def _flow(app: App, named: Flow[Any, Any] | str | None) -> Flow[Any, Any]:
    roots = [root for root in app.runtime.registry.roots if isinstance(root, Flow)]
    if named is None and len(roots) != 1:
        raise UsageError(f"it names no flow: add `flow`, or give --flow, with one of {[root.name for root in roots]}")
    return app.runtime.registry.flow(named or roots[0])


def _input(flow: Flow[Any, Any], written: Any) -> Any:
    """A file cannot always say which was meant: `4711` may be text, and a cell's text may be JSON."""
    if getattr(flow, "tool_input", flow.input.annotation) is str and isinstance(written, int | float | None):
        if type(written) is not int:
            raise UsageError(
                f"{flow.name!r} takes text: give an input, in quotes if it looks like {json.dumps(written)}"
            )
        return str(written)
    try:
        flow.encode_input(written)
    except InvalidValue as unfit:
        try:
            return flow.input.adapter.validate_json(written if isinstance(written, str) else json.dumps(written))
        except (ValueError, TypeError):
            raise unfit from None
    return written
