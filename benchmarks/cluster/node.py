"""One process of the app: a worker that also serves clients, as a web process would. So faults hit both."""

from __future__ import annotations

import asyncio
import gc
import logging
import os
import signal
import socket
import sys
import traceback
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.cluster import ledger, shop, wire
from corridor import App, CorridorError, StoreError

DRAIN = 0.1  # so short that a deploy suspends runs, too
CANNOT_START = 3  # the exit code when a server is down at that moment, as `corridor worker` would end


@dataclass(frozen=True)
class Settings:
    store: str
    temporal: str | None
    ledger: int  # its port
    log: Path
    bug: str | None
    one_host: bool


def main(settings: Settings, release: int, connection: socket.socket) -> None:
    gc.freeze()  # or each collection would copy the pages that this fork shares
    with settings.log.open("ab") as log:
        os.dup2(log.fileno(), sys.stderr.fileno())
        os.dup2(log.fileno(), sys.stdout.fileno())
    logging.basicConfig(format="%(asctime)s %(process)d %(message)s")
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if settings.bug:
        from benchmarks.cluster.bugs import BUGS

        BUGS[settings.bug]()
    try:
        asyncio.run(_serve(settings, release, connection))
    except CorridorError as error:
        if "cannot be reached" not in str(error):
            raise
        sys.exit(CANNOT_START)


async def _serve(settings: Settings, release: int, connection: socket.socket) -> None:
    deps = await ledger.connect(settings.ledger)
    app = App(shop.RELEASES[release], settings.store, deps, shop.LEASE, temporal=settings.temporal, multi_tenant=True)
    if not settings.one_host:  # a worker cannot then tell whether another is dead or only frozen, which is harder
        app.runtime.services.life_of = lambda _: "elsewhere"
    async with app:
        await app.runs(all_tenants=True, limit=1)
        streams = await asyncio.open_connection(sock=connection)
        serving = asyncio.create_task(wire.serve(partial(_handle, app, release), *streams))
        working = asyncio.create_task(app.work())
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, serving.cancel)
        await asyncio.wait([serving, working], return_when=asyncio.FIRST_COMPLETED)
        if working.done():
            working.result()
        await app.runtime.dispatcher.drain(DRAIN)
        for task in asyncio.all_tasks():
            if task is working or task.get_name() == "client":
                task.cancel()
        await asyncio.wait([working])


async def _handle(app: App, release: int, method: str, given: list[Any], options: dict[str, Any]) -> dict[str, Any]:
    """Call a method of the app. A client tries again after a fault of the store. No other error should happen."""
    if method == "ready":
        return {}
    if task := asyncio.current_task():
        task.set_name("client")
    if method == "call":
        given = [shop.name_in(release, given[0]), *given[1:]]
    try:
        result = await getattr(app, method)(*given, **options)
    except StoreError:
        return {"store_error": True}
    except Exception as error:
        if method == "call" and given[0] in shop.RENAMED and getattr(error, "code", "") == "id_taken":
            return {}  # a client has tried again after a rollback, and this release does not know its tool's new name
        traceback.print_exc()
        return {"error": f"{method}: {error!r}"}
    return {"result": getattr(result, "status", result)}
