"""`corridor backtest`."""

from __future__ import annotations

import contextlib
import re
import sys
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from corridor.cli import exits, options, output, wording
from corridor.cli import trials as files
from corridor.cli.loading import load_named
from corridor.cli.output import Styled
from corridor.cli.target import open_target
from corridor.errors import UsageError

if TYPE_CHECKING:
    from corridor.proof.backtest import Backtest

_MAX_LISTED = 20
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def register(cli: typer.Typer) -> None:
    cli.command()(backtest)


def backtest(
    app: Annotated[str, typer.Argument(metavar="[MODULE:APP]", help="Where the App is, unless --app or --demo says.")],
    tool: Annotated[str | None, typer.Argument(metavar="TOOL", help="The write tool's name.")] = None,
    gates: Annotated[
        str | None,
        typer.Option(metavar="MODULE:NAME", help="A gate, or a list of gates. By default, the tool's own of today."),
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="WHEN", help="An age such as 30d or 12h, or a date such as 2026-03-01.")
    ] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a report with plots.")] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Exit with 1 if any call would change, or none was found.")
    ] = False,
    tenant: options.TenantOption = None,
    store: options.StoreOption = None,
    app_option: options.AppOption = None,
    demo: options.DemoOption = None,
    quiet: options.QuietOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Say what other gates would have done to a tool's recorded calls. No tool is called, and nothing is stored."""
    from corridor.proof.backtest import backtest as run_backtest
    from corridor.proof.backtest.page import html_report

    spec, name = (app_option, app) if tool is None else (app, tool)
    if spec is None and demo is None:
        raise UsageError("say which app and which tool: corridor backtest MODULE:APP TOOL")
    moment = _since(since)
    files.check_outputs([html], [])
    with output.prints_aside():
        target = open_target(spec, store, demo)
        if path := target.app.runtime.location.path:
            files.check_outputs([html], [path])
        candidates = load_named(gates, "--gates")
        if callable(candidates):
            candidates = [candidates]
        with _progress_bar(quiet) as progress:
            found = target.perform(
                lambda: run_backtest(target.app, name, gates=candidates, tenant=tenant, since=moment, progress=progress)
            )
    if as_json:
        output.print_json(found)
    else:
        _print(found)
    if html:
        files.write(html, html_report(found))
        output.say(f"The report is {html}", err=as_json)
    raise typer.Exit(exits.FINDINGS if check and (found.changed or not found.calls) else exits.OK)


def _since(text: str | None) -> datetime | timedelta | None:
    if text is None:
        return None
    if age := re.fullmatch(r"([0-9]{1,8}(?:\.[0-9]+)?) ?([smhdw])", text.strip()):
        return timedelta(**{_UNITS[age[2]]: float(age[1])})
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise UsageError(f"--since {text!r} needs an age, as in 30d or 12h, or a date, as in 2026-03-01") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


@contextlib.contextmanager
def _progress_bar(quiet: bool) -> Iterator[Callable[[int, int], None] | None]:
    if quiet or not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Reading runs", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _print(found: Backtest) -> None:
    from corridor.proof.backtest.report import shift_rows, shown, spell_shift, verdict_rows

    output.table(["verdict", "then", "with these gates"], verdict_rows(found))
    output.say()
    if found.changed:
        output.table(["change", "calls", "runs", "amount"], shift_rows(found))
        output.say()
        rows = [
            [
                each.run_id,
                wording.moment(each.at),
                spell_shift(each),
                shown(each.amounts),
                output.tame(each.reason, 160),
            ]
            for each in found.changed[:_MAX_LISTED]
        ]
        output.table(["run", "time", "change", "amount", "reason"], rows)
        if len(found.changed) > _MAX_LISTED:
            output.say(f"and {len(found.changed) - _MAX_LISTED:,} more; --json lists them")
        output.say()
    for note in found.notes:
        output.say(Styled("note: ", "yellow"), note)
    output.say(Styled(found.summary, "yellow" if found.changed else "green"))
