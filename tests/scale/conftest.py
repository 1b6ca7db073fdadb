import asyncio
import os
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from corridor import App
from corridor.runtime.temporal.settings import Temporal
from tests.scale.desk import FLOWS


@pytest.fixture
def settings(temporal):
    """Makes settings under which the flows have a task queue that no other test's workers serve."""
    queue = uuid.uuid4().hex

    def make(flows, **changes):
        routes = {flow.name: queue for flow in flows} | changes.pop("routes", {})
        return Temporal(**{"address": temporal.address, "task_queue": queue, "routes": routes} | changes)

    return make


@pytest.fixture
def start_worker(postgres_url, tmp_path):
    """Starts `corridor worker` in a process of its own. What it says goes to the file `log`."""
    processes = []

    def start(app, settings, *more):
        command = [sys.executable, "-m", "corridor", "worker", app, "--temporal", settings.address, *more]
        command += ["--task-queue", settings.task_queue, *(f"--route={f}={q}" for f, q in settings.routes.items())]
        log = tmp_path / f"worker-{len(processes)}.log"
        with log.open("w") as output:
            environment = os.environ | {"CORRIDOR_STORE": postgres_url}
            root = Path(__file__).parents[2]
            processes.append(subprocess.Popen(command, cwd=root, env=environment, stdout=output, stderr=output))
        processes[-1].log = log
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


@pytest.fixture
async def open_app(postgres_url, settings):
    """Makes an app that dispatches through Temporal. With `work=`, it is a worker with that many slots."""
    apps, working = [], []

    def make(flows=FLOWS, *, work=0, temporal=None):
        apps.append(App(flows, postgres_url, temporal=temporal or settings(flows)))
        if work:
            working.append(asyncio.create_task(apps[-1].work(concurrency=work)))
        return apps[-1]

    yield make
    for app in apps:
        await app.aclose()
    await asyncio.gather(*working)
