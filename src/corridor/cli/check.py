"""`corridor check`."""

from __future__ import annotations

import asyncio
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from corridor.cli import exits, options, output, wording
from corridor.cli.loading import ImportFailed, load_app
from corridor.cli.output import Styled
from corridor.cli.target import open_target
from corridor.errors import UsageError

if TYPE_CHECKING:
    from corridor.proof.check.findings import Access, Ceiling, CheckReport, Finding, Patch, SagaWrites

_MAX_WAYS = 8


def register(cli: typer.Typer) -> None:
    cli.command()(check)


def check(
    app: Annotated[
        str | None, typer.Argument(metavar="MODULE:APP", envvar="CORRIDOR_APP", help="Where the App is.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    store: Annotated[
        str | None, typer.Option(metavar="URL", help="Also replay this store's unfinished runs against this code.")
    ] = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Find faults in an app's structure, calling no model or tool.

    It also prints who can reach each write and secret, and the most that a run can spend.
    """
    with output.prints_aside():
        report = _report(app, store, demo, strict)
    if as_json:
        output.print_json({"ok": report.ok} | output.fields_of(report))
    else:
        _print(report, replayed=store is not None)
    raise typer.Exit(exits.OK if report.ok else exits.FINDINGS)


def _report(spec: str | None, store: str | None, demo: Path | None, strict: bool) -> CheckReport:
    from corridor.proof.check import CheckReport, check, check_deploy
    from corridor.proof.check.refusals import refusal

    if spec is None and demo is None:
        raise UsageError("say which app to check: corridor check MODULE:APP")
    try:
        app = load_app(spec) if spec and demo is None else open_target(spec, None, demo).app
    except ImportFailed as failure:
        if found := refusal(failure.cause, failure.file, failure.line):
            output.warn("the app cannot be built, so nothing else was checked")
            return CheckReport([found], strict=strict)
        raise
    return check(app, strict=strict) if store is None else asyncio.run(check_deploy(app, store, strict=strict))


def _print(report: CheckReport, replayed: bool) -> None:
    if report.access:
        output.say(Styled("Writes and secrets", "bold"))
        for access in report.access:
            _print_access(access)
        output.say()
    if any(access.turns for access in report.access):
        _print_turns(report.access)
    if report.sagas:
        _print_sagas(report.sagas)
    if report.schedules:
        output.say(Styled("Schedules", "bold"))
        rows = [[f"  {each.name}", each.tenant, each.flow, each.cron, each.zone] for each in report.schedules]
        output.table(["  name", "tenant", "flow", "cron", "zone"], rows)
        output.say()
    if report.ceilings:
        output.say(Styled("The most that one run can spend", "bold"))
        output.table(["  flow", "model calls", "tokens", "usd", "seconds"], [_row(each) for each in report.ceilings])
        output.say()
        output.say(Styled("Not seen", "bold"))
        for unseen in report.unseen:
            output.say(f"  {_place(unseen.file, unseen.line)}: {unseen.what}")
        output.say(
            "  Inside plain functions, only calls by name are seen: not values, nor what tools, gates and steps do."
        )
        output.say()
    if replayed and report.ceilings:
        _print_replays(report)
    if report.patches:
        _print_patches(report.patches)
    for found in report.findings:  # last, so that they are what stays on the screen
        _print_finding(found)
    errors = sum(found.severity == "error" for found in report.findings)
    warnings = len(report.findings) - errors
    verdict = Styled("Passed", "green") if report.ok else Styled("Failed", "red")
    hint = " Warnings fail only with --strict." if warnings and report.ok else ""
    output.say(verdict, f": {wording.count(errors, 'error')}, {wording.count(warnings, 'warning')}.{hint}")


def _print_access(access: Access) -> None:
    facts = [f"gates: {', '.join(access.gates)}", f"recovers by {access.recovery}"] if access.kind == "write" else []
    facts += [f"key: {', '.join(access.key)}"] if access.key else []
    facts += ["repeatable: every call is a new write"] if access.repeatable else []
    facts += [f"secrets: {', '.join(access.secrets)}"] if access.secrets else []
    output.say(f"  {access.kind} ", Styled(access.tool, "bold"), f"  ({'; '.join(facts)})" if facts else "")
    for line in access.policy:
        output.say(f"    policy      {line}")
    if access.rate:
        output.say(f"    rate        {access.rate}")
    if access.undo:
        output.say(f"    undo        {access.undo}")
    if access.undoes:
        output.say(f"    undoes      {', '.join(access.undoes)}")
    for way in sorted(access.ways, key=lambda way: way.by != "model")[:_MAX_WAYS]:
        who = Styled("by a model  ", "yellow") if way.by == "model" else "by code     "
        output.say("    ", who, " -> ".join(way.path))
    if len(access.ways) > _MAX_WAYS:
        output.say(f"    and {len(access.ways) - _MAX_WAYS} more ways; --json lists them")
    elif not access.ways and not access.undoes:
        output.say("    by no flow")


def _print_turns(writes: list[Access]) -> None:
    output.say(Styled("Writes that take turns", "bold"))
    for write in writes:
        if not (turns := write.turns):
            continue
        facts = [f"one at a time for each {' and '.join(turns.by or ['tenant'])}"]
        if turns.shared_with:
            facts.append(f"together with {', '.join(turns.shared_with)}")
        if turns.gates:
            facts.append(f"because of {', '.join(turns.gates)}")
        output.say("  ", Styled(write.tool, "bold"), f"  {', '.join(facts)}")
        if turns.narrow:
            output.say(f"    to narrow that: {turns.narrow}")
    output.say()


def _print_sagas(sagas: list[SagaWrites]) -> None:
    output.say(Styled("Sagas", "bold"))
    for saga in sagas:
        output.say("  ", Styled(saga.name, "bold"))
        for write, undo in saga.undos.items():
            output.say(f"    {write} is undone by {undo}")
        for write in saga.without_undo:
            output.say(f"    {write} has no undo")
    output.say()


def _print_patches(patches: list[Patch]) -> None:
    output.say(Styled("Patches", "bold"))
    for patch in patches:
        where = _place(patch.file, patch.line) if patch.file and patch.line else "not seen in the code"
        output.say("  ", Styled(patch.name, "bold"), f" ({where}): {_need_for(patch)}")
    output.say()


def _need_for(patch: Patch) -> str:
    facts = []
    if patch.old_runs:
        facts.append(f"the old branch is still needed by {wording.count(patch.old_runs, 'open run')}")
    if patch.unknown_runs:
        facts.append(f"{wording.count(patch.unknown_runs, 'open run')} could not be replayed far enough to tell")
    return "; ".join(facts) or "no open run needs the old branch, so the call can go"


def _row(ceiling: Ceiling) -> list[str]:
    amounts = (ceiling.steps, ceiling.tokens, ceiling.usd, ceiling.seconds)
    return [f"  {ceiling.flow}", *("no limit" if amount is None else f"{amount:,.12g}" for amount in amounts)]


def _print_replays(report: CheckReport) -> None:
    verdicts = [each.verdict for each in report.replays]
    output.say(Styled("Unfinished runs", "bold"))
    counts = (verdicts.count(verdict) for verdict in ("resumes", "blocked", "unknown"))
    output.say("  {:,} would resume, {:,} would be blocked, {:,} could not be told.".format(*counts))
    for each in report.replays:
        if each.verdict == "unknown":
            output.say(f"  {each.run_id} (tenant {each.tenant}): {each.reason}")
    output.say()


def _print_finding(found: Finding) -> None:
    severity = Styled(f"{found.severity} {found.code}", "red" if found.severity == "error" else "yellow")
    output.say(Styled(f"{_place(found.file, found.line)}: ", "bold"), severity, f": {found.message}")
    if found.path:
        output.say(f"  path: {' -> '.join(found.path)}")
    output.say(f"  fix:  {found.fix}")
    output.say()


def _place(file: str, line: int) -> str:
    near = os.path.relpath(file)
    return f"{file if near.startswith('..') else near}:{line}"
