"""`corridor compare`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from corridor.cli import exits, options, output, values
from corridor.cli import trials as shared
from corridor.cli.loading import load_app, load_flow, load_named

if TYPE_CHECKING:
    from corridor.proof.compare import Comparison


def register(cli: typer.Typer) -> None:
    cli.command()(compare)


def compare(
    app: options.AppArgument,
    files: shared.FilesArgument,
    designs: shared.DesignsOption = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a report with charts.")] = None,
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
    concurrency: shared.ConcurrencyOption = 1,
    dir: shared.DirOption = None,
    quiet: options.QuietOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Run the same scenarios over several of an app's flows. The exit code is 1 if any of them has a breach."""
    from corridor.proof.compare.comparison import compare as run_comparison
    from corridor.proof.compare.comparison import designs_in

    scenarios = shared.read_scenarios(files, only)
    shared.check_outputs([html], files)
    loaded = load_app(app)
    flows = designs_in(loaded, [load_flow(loaded, name) for name in shared.names_in(designs)])
    reader = shared.stand_in(model, base_url)
    comparing = run_comparison(
        loaded,
        scenarios,
        flows,
        trials=trials,
        world=load_named(world, "--world"),
        state=load_named(state, "--state"),
        real_writes=real_writes,
        model=reader,
        budget=values.budget_from(steps, tokens, usd, seconds),
        escalations=escalation or ["escalate"],
        concurrency=concurrency,
        folder=dir,
        progress=shared.Progress(len(flows) * len(scenarios) * trials, quiet),
    )
    report(shared.finish(comparing, reader), html, as_json)


def report(comparison: Comparison, html: Path | None, as_json: bool, title: str = "Designs compared") -> NoReturn:
    from corridor.proof.compare.comparison import measures
    from corridor.proof.compare.page import html_report

    if as_json:
        output.print_json(comparison)
    else:
        columns = measures(comparison)
        rows = [[name, *(column.text(found) for column in columns)] for name, found in comparison.designs.items()]
        output.table(["design", *(column.name for column in columns)], rows)
        output.say("In brackets: the 95% interval. Calls, tokens and cost are a trial's mean, and latency its median.")
        for name, found in comparison.designs.items():
            for scenario, breach in dict.fromkeys((t.scenario, b) for t in found.trials for b in t.breaches):
                output.say(output.Styled("breach: ", "red"), f"{name}, in {scenario}, {breach}")
    every = [trial for found in comparison.designs.values() for trial in found.trials]
    if failed := [trial for trial in every if trial.status == "failed" and trial.failures]:
        output.warn(f"{len(failed)} of {len(every)} runs failed. In the first, {failed[0].failures[0]}")
    shared.note_earlier(every)
    if html:
        shared.write(html, html_report(comparison, title))
        output.say(f"The report is {html}", err=as_json)
    raise typer.Exit(exits.OK if comparison.ok else exits.FINDINGS)
