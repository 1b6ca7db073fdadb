"""`corridor fork`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any

import typer

from corridor.cli import options, output, values
from corridor.cli.checkpoint_units import Units, units_in_state
from corridor.cli.history import checkpoint_from
from corridor.cli.progress import drive
from corridor.cli.standing import Standing
from corridor.cli.target import open_target
from corridor.errors import InvalidValue
from corridor.values.money import from_people
from corridor.views.timeline import Checkpoint, Timeline


def register(cli: typer.Typer) -> None:
    cli.command()(fork)


def fork(
    id: options.RunArgument,
    at: options.AtOption = None,
    fields: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change the state there. JSON, or text.")
    ] = None,
    results: Annotated[
        list[str] | None, typer.Option("--change", metavar="CHECKPOINT=VALUE", help="Change a recorded result.")
    ] = None,
    new_id: Annotated[str | None, typer.Option("--id", metavar="ID", help="The fork's id.")] = None,
    repeat_writes: Annotated[
        bool, typer.Option("--repeat-writes", help="Leave writes to their gates and keys, and ask no one besides.")
    ] = False,
    by: options.StarterOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    tenant: options.TenantOption = None,
    steps: options.StepsOption = None,
    tokens: options.TokensOption = None,
    usd: options.UsdOption = None,
    seconds: options.SecondsOption = None,
    store: options.StoreOption = None,
    quiet: options.QuietOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Run a copy of a run from one of its checkpoints, which `corridor history` lists.

    By default it starts at the last --change, or else at the start. Its writes wait for a person.
    """
    target, budget = open_target(app, store, demo), values.budget_from(steps, tokens, usd, seconds)
    state, changes = values.parse_pairs(fields, "--set"), values.parse_pairs(results, "--change")
    fork_id, starter = values.run_id(new_id), values.starter(by)

    async def main() -> Standing:
        run = await target.find_run(id, tenant)
        target.require_flow(run)
        timeline = await Timeline.of(target.app, id, tenant=run.tenant)

        units = await Units.of(target.app, timeline)

        async def start() -> None:
            points = [(timeline.checkpoint(checkpoint_from(where)), text) for where, text in changes.items()]
            origin = max((point.at for point, _ in points), default=1) if at is None else checkpoint_from(at)
            await timeline.fork(
                origin,
                state=_fields(timeline.state_at(origin), state) if state else None,
                changes={point.at: _result(point, units, text) for point, text in points},
                new_id=fork_id,
                budget=budget,
                writes="gates" if repeat_writes else "ask",
                by=starter,
            )

        return await drive(target, run.tenant, fork_id, start, quiet or as_json)

    standing = target.perform(main)
    if as_json:
        output.print_json(standing.as_object() | {"parent": id})
    else:
        standing.print()
        output.say("To compare it with its parent:")
        output.say("  ", output.Styled(target.command("diff", fork_id, standing.tenant), "bold"))
    raise typer.Exit(standing.exit_code)


def _fields(state: Any, texts: Mapping[str, str]) -> dict[str, Any]:
    """An amount is read in the currency that the changes leave it in."""
    given = {name: _read(text, isinstance(getattr(state, name, None), str)) for name, text in texts.items()}
    units = units_in_state(state, given)
    return {
        name: values.read_amount(text, units[name], name)
        if name in units
        else from_people(given[name], units, f".{name}")
        for name, text in texts.items()
    }


def _result(point: Checkpoint, units: Units, text: str) -> Any:
    value = _read(text, point.kind == "model" or isinstance(point.value, str))
    found = units.of_value(point, value)
    if "value" in found:
        return values.read_amount(text, found["value"], f"the change at checkpoint {point.at}")
    return from_people(value, found, ".value")


def _read(text: str, was_text: bool) -> Any:
    """What replaces text stays text, as an invoice numbered 123 must."""
    if was_text and text != "null":
        return values.as_string(text)
    try:
        return values.parse_json(text, "the value")
    except InvalidValue:
        if text.lstrip().startswith(("{", "[")):
            raise
        return text
