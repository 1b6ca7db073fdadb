"""`corridor history`."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

import typer

from corridor.cli import options, output, wording
from corridor.cli.checkpoint_units import Units
from corridor.cli.output import Styled
from corridor.cli.target import Target, open_target
from corridor.values import packing
from corridor.values.money import Unit, with_money
from corridor.views import amounts
from corridor.views.timeline import Checkpoint, Timeline


def register(cli: typer.Typer) -> None:
    cli.command()(history)


def history(
    id: options.RunArgument,
    at: options.AtOption = None,
    tenant: options.TenantOption = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """List a run's checkpoints. With --at, show one in full, and a graph's state there."""
    target = open_target(app, store, demo)
    timeline = target.perform(lambda: timeline_of(target, id, tenant))
    units = target.perform(lambda: Units.of(target.app, timeline))
    if at is None and as_json:
        output.print_json(timeline.checkpoints)
    elif at is None:
        rows: list[list[str | Styled]] = [
            [str(p.at), p.kind, p.path or p.name, Styled(origin(p), "dim"), outcome(p, units, 80)]
            for p in timeline.checkpoints
        ]
        output.table(["at", "kind", "path", "", "result"], rows)
    else:
        point = timeline.checkpoint(checkpoint_from(at))
        with output.prints_aside():
            state = timeline.state_at(point.at)
        if as_json:
            output.print_json({"checkpoint": point, "state": state})
        else:
            _print_one(point, units, state, target.has_code)
    if not as_json:
        say_if_amounts_are_bare(target, units)


async def timeline_of(target: Target, id: str, tenant: str | None) -> Timeline:
    return await Timeline.of(target.app, id, tenant=await target.tenant_of("run", id, tenant))


def checkpoint_from(text: str) -> int | str:
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 19 else text


def origin(point: Checkpoint) -> str:
    if point.changed:
        return "changed"
    return "inherited" if point.inherited else ""


def outcome(point: Checkpoint, units: Units, width: int | None) -> str:
    args = ""
    if point.args:
        args = f"({wording.arguments(packing.as_json(point.args), width, units.of_args(point))}) "
    if point.error is not None:
        return f"{args}error: {output.tame(point.error, width)}"
    return args + shown(point.value, units.of_value(point, point.value), "value", width)


def shown(value: Any, units: Mapping[str, Unit], name: str, width: int | None) -> str:
    """`name` is where `units` have the value. An amount has no quotes, so no text can pass for one."""
    if name in units and type(value) is int:
        return units[name].show(value)
    return output.tame(wording.literal(with_money(packing.as_json(value), units, f".{name}")), width)


def say_if_amounts_are_bare(target: Target, units: Units) -> None:
    if units.are_recorded and not target.has_code:
        advice = "Amounts in results are in their smallest unit: to see them as money, add --app MODULE:APP."
        output.say(Styled(advice, "dim"))


def _print_one(point: Checkpoint, units: Units, state: Any, has_code: bool) -> None:
    output.say(Styled(f"{point.at} {point.kind} {point.path or point.name}", "bold"), f"  {wording.moment(point.time)}")
    output.say(Styled("result: ", "dim"), outcome(point, units, None))
    if state is not None:
        output.say(Styled("state:", "dim"))
        output.say_text(json.dumps(amounts.shown(state, amounts.amounts_in(type(state))), indent=2, ensure_ascii=False))
    elif not has_code:
        output.say(Styled("A graph's state is rebuilt by its code: to see it, add --app MODULE:APP.", "dim"))
