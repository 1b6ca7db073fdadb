"""`corridor worker`."""

from __future__ import annotations

import asyncio
from typing import Annotated

import typer

from corridor.app import App
from corridor.cli import options, output, temporal, wording
from corridor.cli.signals import on_stop
from corridor.cli.target import open_target
from corridor.errors import UsageError
from corridor.events import RUN_STOPS, Event
from corridor.store.protocol import RunRow


def register(cli: typer.Typer) -> None:
    cli.command()(worker)


def worker(
    where: options.ServedAppArgument = None,
    until_idle: Annotated[bool, typer.Option("--until-idle", help="Exit once no run is due.")] = False,
    concurrency: Annotated[int, typer.Option(min=1, max=10**6, metavar="N", help="Runs at a time.")] = 100,
    drain: options.DrainOption = 20.0,
    address: temporal.AddressOption = None,
    namespace: temporal.NamespaceOption = None,
    task_queue: temporal.TaskQueueOption = None,
    routes: temporal.RoutesOption = None,
    tls: temporal.TlsOption = None,
    ca: temporal.CaOption = None,
    cert: temporal.CertOption = None,
    key: temporal.KeyOption = None,
    store: options.StoreOption = None,
    app: options.AppOption = None,
    demo: options.DemoOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Carry on abandoned, woken and due runs, and start scheduled ones, for every tenant.

    On SIGTERM or Ctrl-C it takes no more runs. Those that outlast --drain are left for the next worker.
    """
    if not (where or app or demo):
        raise UsageError("a worker needs the code of its runs: corridor worker MODULE:APP")
    target = open_target(where or app, store, demo, create=True)
    if target.is_proxy:
        raise UsageError(f"a proxy works its own runs: {output.command_line('proxy', *target.flags[1:])}")
    temporal.configure(target.app, address, namespace, task_queue, routes, tls, ca, cert, key)
    target.app.runtime.services.listeners.append(lambda row, event: _report(row, event, as_json))
    output.show_logged_warnings()
    with output.prints_aside():
        asyncio.run(_work(target.app, concurrency, until_idle, drain))


async def _work(app: App, concurrency: int, until_idle: bool, drain: float) -> None:
    async with app:
        dispatcher = app.runtime.dispatcher
        await app.runs(all_tenants=True, limit=1)  # a store that cannot be opened is reported before anything else
        if not until_idle:
            output.warn(f"working on {temporal.describe(app)}. Ctrl-C stops it")
        working = asyncio.create_task(app.work(concurrency=concurrency, until_idle=until_idle))
        told = asyncio.get_running_loop().create_future()
        with on_stop(told.cancel):
            await asyncio.wait([working, told], return_when=asyncio.FIRST_COMPLETED)
            if working.done():
                working.result()
                return
            output.warn(f"stopping: runs in progress get {drain:g} seconds. Another signal stops it now")
            await dispatcher.drain(drain)
            working.cancel()  # what is left is suspended, for the next worker
            await asyncio.wait([working])


def _report(row: RunRow, event: Event, as_json: bool) -> None:
    if event.type not in RUN_STOPS:
        return
    status, reason = event.type.removeprefix("run."), event.data.get("reason", "")
    if as_json:
        output.print_json({"id": row.id, "tenant": row.tenant, "flow": row.flow, "status": status, "reason": reason})
    else:
        because = f": {output.tame(reason, 300)}" if reason and reason != status else ""
        which = f"{wording.moment(event.at)}  {row.id}  {row.tenant}  {row.flow}  "
        output.say(which, wording.coloured(status), because)
