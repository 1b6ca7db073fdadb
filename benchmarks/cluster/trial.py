"""One whole trial: servers, a ledger and workers are started, the storm is run, and the outcome is counted."""

from __future__ import annotations

import asyncio
import contextlib
import json
import math
import os
import shutil
import socket
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.cluster import fleet, ledger, node
from benchmarks.cluster.cases import KINDS, plan
from benchmarks.cluster.count import count
from benchmarks.cluster.storm import SetUp, Storm
from benchmarks.servers import Postgres, Temporal, cpu_seconds

ROOT = Path(__file__).resolve().parents[2]
FAULTS_IN_1000 = 32
PATIENCE = 180.0


def trial(
    folder: Path,
    on: str,
    runs: int,
    seed: int,
    *,
    kinds: Sequence[str] = tuple(KINDS),
    faults: int | None = None,
    workers: int = 3,
    bug: str | None = None,
    patience: float = PATIENCE,
    keep: bool = False,
) -> dict[str, Any]:
    """`folder` is empty. With `keep`, it is left with all that a recount needs."""
    began, cpu_before, cases = time.monotonic(), cpu_seconds(os.getpid()), plan(runs, seed, kinds)
    if faults is None:
        faults = math.ceil(runs * FAULTS_IN_1000 / 1000)
    _prepare_forks(on)
    with _servers_for(on, folder, keep=keep) as set_up, _ledger_in(folder, seed) as port:
        temporal = set_up.temporal.address if set_up.temporal else None
        settings = node.Settings(set_up.store, temporal, port, folder / "workers.log", bug, one_host=on == "sqlite")
        storm = Storm(set_up, fleet.Fleet(settings, workers), seed, patience)
        seen = asyncio.run(storm.run(cases, faults))
        saved = {"cases": cases, "faults": storm.faults, "seen": seen}
        (folder / "storm.json").write_text(json.dumps(saved, default=vars))
        figures = asyncio.run(count(folder, set_up.store))
        seconds, cpu = time.monotonic() - began, cpu_seconds(os.getpid()) - cpu_before
    return {"on": on, "seed": seed, **figures, "seconds": round(seconds), "cpu_seconds": round(cpu, 1)}


def recount(folder: Path) -> dict[str, Any]:
    if not (folder / "postgres").exists():
        return asyncio.run(count(folder, str(folder / "runs.db")))
    with Postgres(data=folder / "postgres") as postgres:
        return asyncio.run(count(folder, postgres.url()))


def _prepare_forks(on: str) -> None:
    """Workers are forks of a process that has the code loaded, as a storm starts thousands."""
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    for name in [name for name in os.environ if name.startswith("CORRIDOR_")]:
        del os.environ[name]
    modules = [__name__, "corridor.store.sqlite" if on == "sqlite" else "corridor.store.postgres.store"]
    if on == "temporal":
        modules += ["corridor.runtime.temporal.dispatcher", "corridor.runtime.temporal.worker"]
    fleet.FORKS.set_forkserver_preload(modules)


@contextlib.contextmanager
def _servers_for(on: str, folder: Path, *, keep: bool) -> Iterator[SetUp]:
    if on == "sqlite":
        yield SetUp(on, str(folder / "runs.db"))
        return
    with Postgres() as postgres, Temporal(durable=True) if on == "temporal" else contextlib.nullcontext() as temporal:
        yield SetUp(on, postgres.url(), postgres, temporal)
        postgres.stop()
        if keep:
            shutil.copytree(postgres.data, folder / "postgres")


@contextlib.contextmanager
def _ledger_in(folder: Path, seed: int) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        process = fleet.FORKS.Process(target=ledger.main, args=(listener, folder / "ledger.jsonl", seed), daemon=True)
        process.start()
        try:
            yield listener.getsockname()[1]
        finally:
            process.kill()
            process.join()
