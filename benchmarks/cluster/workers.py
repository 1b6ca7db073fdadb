"""`corridor worker` processes."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Worker:
    def __init__(self, folder: Path, store: str, temporal: str | None, *, lease: float, delay: float) -> None:
        self._log = folder / "workers.log"
        self._command = [sys.executable, "-m", "corridor", "worker", "benchmarks.cluster.payments:worker_app"]
        self._command += ["--drain", "0", *(["--temporal", temporal] if temporal else [])]
        self._environment = {name: value for name, value in os.environ.items() if not name.startswith("CORRIDOR_")}
        self._environment.update(
            CORRIDOR_STORE=store,
            BENCHMARK_LEDGER=str(folder / "ledger.jsonl"),
            BENCHMARK_LEASE=str(lease),
            BENCHMARK_DELAY=str(delay),
        )
        self.frozen = False
        self.start()

    def start(self) -> None:
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                self._command, cwd=ROOT, env=self._environment, stdout=subprocess.DEVNULL, stderr=log
            )

    def holds(self, owner: str) -> bool:
        return owner.split(":")[1] == str(self.process.pid)

    def freeze(self) -> None:
        self.frozen = True
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self) -> None:
        self.frozen = False
        self.process.send_signal(signal.SIGCONT)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
