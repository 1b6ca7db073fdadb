"""Starts and stops the process that holds a model.

llama.cpp runs in a process of its own because it cannot be interrupted, logs to the terminal, and aborts on some
damaged files. There, none of that reaches the application, and stopping it is instant.
"""

from __future__ import annotations

import contextlib
import importlib.util
import json
import math
import os
import secrets
import subprocess
import sys
import threading
import weakref
from concurrent.futures import Future
from dataclasses import asdict, dataclass, field
from pathlib import Path

from corridor.errors import ModelError
from corridor.extras import how_to_install

_NEEDED = ("xllamacpp", "huggingface_hub", "gguf", "numpy")
_ENVIRONMENT = {
    "OMP_WAIT_POLICY": "PASSIVE",  # threads that spin while they wait collapse when another program takes a core
    "OPENBLAS_NUM_THREADS": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_UPDATE_CHECK": "1",
    "HF_HUB_VERBOSITY": "error",
}


@dataclass(frozen=True, slots=True)
class Endpoint:
    """A model's server on loopback. Under `url` are `/v1/chat/completions`, `/v1/responses` and `/v1/messages`."""

    url: str
    api_key: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class Settings:
    name: str
    context: int
    threads: int


class Engine:
    """One engine process. `ready` resolves when it serves. It belongs to no event loop, so any loop can use it."""

    def __init__(self, settings: Settings) -> None:
        missing = [module for module in _NEEDED if importlib.util.find_spec(module) is None]
        if missing:
            raise ModelError(f"the embedded model needs {missing[0]}. {how_to_install('local')}")
        self.ready: Future[Endpoint] = Future()
        self.ready.set_running_or_notify_cancel()  # one caller's cancellation must not cancel the load for the rest
        self.users: weakref.WeakSet[object] = weakref.WeakSet()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "corridor.providers.local.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**_ENVIRONMENT, **os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,  # Ctrl-C is the application's to handle; the engine ends when that does
        )
        self.stop = weakref.finalize(self, _stop, self._process)
        threading.Thread(target=_greet, args=(self._process, settings, self.ready), daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def await_exit(self) -> None:
        """A dying process drops its connections before it can be seen to have ended."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(5)


def _greet(process: subprocess.Popen[bytes], settings: Settings, ready: Future[Endpoint]) -> None:
    assert process.stdin and process.stdout
    key = secrets.token_urlsafe(24)
    try:
        with process.stdout:
            process.stdin.write(json.dumps({**asdict(settings), "key": key}).encode() + b"\n")
            process.stdin.flush()
            importlib.import_module("httpx2")  # here, so that the first call does not import it on the event loop
            outcome = json.loads(process.stdout.readline())
    except (OSError, ValueError, ImportError):
        outcome = {}
    if "url" in outcome:
        ready.set_result(Endpoint(outcome["url"], key))
        return
    _stop(process)
    died = (
        f"the engine stopped while loading local:{settings.name} (exit code {process.returncode}). "
        "The model file may be damaged, or too large for the free memory"
    )
    ready.set_exception(ModelError(outcome.get("error", died)))


def _stop(process: subprocess.Popen[bytes]) -> None:
    assert process.stdin
    process.kill()
    process.wait()
    with contextlib.suppress(OSError):
        process.stdin.close()


def usable_cores() -> int:
    """The cores that this process may use, a container's quota included. Past eight, memory is the limit."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, math.ceil(int(quota) / int(period)))
    return min(cores, 8)
