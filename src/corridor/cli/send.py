"""`corridor send`. With the app's code at hand, it also carries on the runs that wait for the event."""

from __future__ import annotations

import functools
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated

import typer

from corridor.cli import exits, options, output, values
from corridor.cli.progress import drive
from corridor.cli.standing import Standing
from corridor.cli.target import Target, open_target
from corridor.kernel.receiving import address_of
from corridor.store import outside_events
from corridor.store.outside_events import Address


def register(cli: typer.Typer) -> None:
    cli.command()(send)


@dataclass(frozen=True, slots=True)
class _Delivery:
    to: Address
    is_new: bool
    waiting: list[str]  # the ids of the runs that were waiting for it
    carried_on: list[Standing]
    problem: str | None  # why one of those set it aside


def send(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The event's name, as in run.receive.")],
    key: Annotated[str, typer.Argument(metavar="KEY", help="What it is about, such as an order's id.")],
    value: Annotated[str | None, typer.Argument(metavar="VALUE", help="JSON, or else text. - reads stdin.")] = None,
    id: Annotated[
        str | None, typer.Option("--id", metavar="ID", help="The event's id. A repeat of it is dropped.")
    ] = None,
    by: options.ByOption = None,
    tenant: options.TenantOption = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Send an outside event. It is kept until a run receives it."""
    given = None if value is None else values.read_event(value)
    # An event may come before the first run. One for a mistyped tenant would never be received, so that is checked.
    target = open_target(app, store, demo, create=app is not None and tenant is None)
    to, sender = address_of(target.app.runtime.tenant(tenant), name, key), values.starter(by)
    sending = functools.partial(target.app.send, name, key, given, tenant=tenant, id=id, by=sender)
    delivery = target.perform(lambda: _deliver(target, to, sending, quiet=as_json))
    if as_json:
        runs = [standing.as_object() for standing in delivery.carried_on]
        facts = {"id": id, "repeat": not delivery.is_new, "problem": delivery.problem, "waiting": delivery.waiting}
        output.print_json(to._asdict() | facts | {"runs": runs})
    else:
        _print(target, delivery)
    if delivery.problem:
        raise typer.Exit(exits.FINDINGS)
    raise typer.Exit(max((standing.exit_code for standing in delivery.carried_on), default=exits.OK))


async def _deliver(target: Target, to: Address, sending: Callable[[], Awaitable[bool]], *, quiet: bool) -> _Delivery:
    """A repeat carries runs on too, so that typing the command again finishes what a crash cut short."""
    app, began = target.app, target.app.runtime.now()
    waiting = await outside_events.receivers(app.runtime.store.sql, to)
    is_new = await sending()
    carried_on = []
    for run_id in waiting:
        run = await app.runtime.find(run_id, to.tenant)
        if target.carries_runs_on and run.flow in app.runtime.registry.flows:
            standing = await drive(target, to.tenant, run_id, functools.partial(target.carry_on, run), quiet)
            carried_on.append(standing)
            if standing.exit_code == exits.INTERRUPTED:
                break
    since = (event for event in await app.unclaimed(tenant=to.tenant) if event.sent_at >= began)
    problem = next((event.problem for event in since if (event.tenant, event.name, event.key) == to), None)
    return _Delivery(to, is_new, waiting, carried_on, problem)


def _print(target: Target, delivery: _Delivery) -> None:
    to = delivery.to
    event = f"{to.name!r} for {to.key!r}, in tenant {to.tenant}"
    if delivery.is_new:
        output.say(f"Sent {event}.")
    else:
        output.say(f"Nothing was sent: an event with this id has been sent before, as {event}.")
    if delivery.problem:
        output.say(f"It was set aside: {output.tame(delivery.problem, 2000)}")
    if delivery.is_new and not delivery.waiting:
        output.say(f"No run is waiting for it yet. It is kept for {outside_events.KEPT_FOR / 86_400:g} days.")
    for standing in delivery.carried_on:
        standing.print()
    carried_on = {standing.result.id for standing in delivery.carried_on}
    if delivery.is_new and (left := [id for id in delivery.waiting if id not in carried_on]):
        output.say("A worker will carry the run on. With no worker:")
        output.say("  ", target.command("resume", left[0], to.tenant))
