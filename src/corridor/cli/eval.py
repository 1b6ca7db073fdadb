"""`corridor eval`."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from corridor.cli import exits, options, output, values
from corridor.cli import trials as shared
from corridor.cli.loading import load_app, load_flow, load_named
from corridor.cli.output import Styled

if TYPE_CHECKING:
    from corridor.proof.evals.baseline import Change
    from corridor.proof.evals.evaluation import Evaluation, Tally, Totals
    from corridor.proof.evals.scenario import Scenario


def register(cli: typer.Typer) -> None:
    cli.command("eval")(run_eval)


def run_eval(
    app: options.AppArgument,
    files: shared.FilesArgument,
    flow: Annotated[str | None, typer.Option(metavar="NAME", help="Run every scenario on this flow.")] = None,
    only: shared.OnlyOption = None,
    trials: shared.TrialsOption = 1,
    world: options.WorldOption = None,
    state: options.StateOption = None,
    real_writes: options.RealWritesOption = False,
    model: shared.ModelOption = None,
    base_url: shared.BaseUrlOption = None,
    escalation: shared.EscalationOption = None,
    steps: options.StepsOption = None,
    tokens: options.TokensOption = None,
    usd: options.UsdOption = None,
    seconds: options.SecondsOption = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Fail only on a regression or a breach.")
    ] = None,
    save_baseline: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the counts, for --baseline.")] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write JUnit XML.")] = None,
    concurrency: shared.ConcurrencyOption = 1,
    dir: shared.DirOption = None,
    quiet: options.QuietOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Run scenarios, and grade each by the calls that were made and the world that was left."""
    from corridor.proof.evals.baseline import baseline_text, changes_since, load_baseline
    from corridor.proof.evals.junit import junit_xml
    from corridor.proof.evals.running import evaluate

    scenarios = shared.read_scenarios(files, only)
    before = load_baseline(baseline.expanduser()) if baseline else None
    shared.check_outputs([save_baseline, junit], files)
    shared.check_outputs([junit], [baseline] if baseline else [])
    loaded = load_app(app)
    reader = shared.stand_in(model, base_url)
    evaluating = evaluate(
        loaded,
        scenarios,
        flow=load_flow(loaded, flow) if flow else None,
        trials=trials,
        world=load_named(world, "--world"),
        state=load_named(state, "--state"),
        real_writes=real_writes,
        model=reader,
        budget=values.budget_from(steps, tokens, usd, seconds),
        escalations=escalation or ["escalate"],
        concurrency=concurrency,
        folder=dir,
        progress=shared.Progress(len(scenarios) * trials, quiet),
    )
    evaluation = shared.finish(evaluating, reader)
    changes = changes_since(before, evaluation) if before else []
    held = not evaluation.totals.breaches and not any(change.is_regression for change in changes)
    ok = held if before else evaluation.ok
    if as_json:
        output.print_json({**dataclasses.asdict(evaluation), "ok": ok, "changes": changes})
    else:
        _print(evaluation, scenarios)
        if before:
            _print_changes(changes, before.totals)
    shared.note_earlier(evaluation.trials)
    if junit:
        shared.write(junit, junit_xml(evaluation))
    if save_baseline:
        shared.write(save_baseline, baseline_text(evaluation))
    raise typer.Exit(exits.OK if ok else exits.FINDINGS)


def _print(evaluation: Evaluation, scenarios: list[Scenario]) -> None:
    for scenario, tally in zip(scenarios, evaluation.scenarios, strict=True):
        if tally.passed == tally.trials:
            continue
        output.say(Styled(f"{tally.name}: {_passed(tally)} passed", "red"))
        for problem in evaluation.problems_of(tally.name):
            output.say(f"  {problem}")
        failed = next(trial for trial in evaluation.trials_of(tally.name) if not trial.passed)
        if failed.store:
            tenant = ["--tenant", scenario.tenant] if scenario.tenant else []
            output.say(
                Styled(f"  {output.command_line('show', failed.run_id, '--store', failed.store, *tenant)}", "dim")
            )
    for graph in evaluation.coverage:
        output.say(f"Coverage of {graph}")
    for rate in evaluation.pass_k:
        output.say(f"pass^{rate.k}: {rate}")
    output.say(_spending(evaluation.totals))
    totals = evaluation.totals
    counts = f"Breaches: {totals.breaches}. Escalations: {totals.escalations}."
    output.say(
        Styled(f"{totals.passed} of {totals.trials} trials passed. {counts}", "green" if evaluation.ok else "red")
    )


def _print_changes(changes: list[Change], before: Totals) -> None:
    output.say()
    output.say(f"In the baseline, {before.passed} of {before.trials} trials passed. {_spending(before)}")
    if changes:
        rows: list[list[str | Styled]] = [
            [c.scenario, _passed(c.before), _passed(c.now), Styled(c.kind, "red" * c.is_regression)] for c in changes
        ]
        output.table(["scenario", "baseline", "now", "change"], rows)
    output.say(f"Regressions: {sum(change.is_regression for change in changes)}.")


def _passed(tally: Tally | None) -> str:
    return f"{tally.passed} of {tally.trials}" if tally else "-"


def _spending(totals: Totals) -> str:
    cost = "no known price" if totals.usd is None else f"${totals.usd:.4f}"
    calls = f"{totals.model_calls:.1f} model calls"
    return f"A trial: {calls}, {totals.tokens:,.0f} tokens, {cost}, {totals.median_seconds:.2f} s."
