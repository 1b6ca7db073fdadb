"""`corridor worker` processes."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Worker:
    def __init__(self, folder: Path, store: str, temporal: str | None) -> None:
        command = [sys.executable, "-m", "corridor", "worker", "benchmarks.cluster.payments:worker_app"]
        command += ["--drain", "0", *(["--temporal", temporal] if temporal else [])]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("CORRIDOR_")}
        environment.update(
            CORRIDOR_STORE=store,
            BENCHMARK_LEDGER=str(folder / "ledger.jsonl"),
        )
        with (folder / "workers.log").open("ab") as log:
            self.process = subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.DEVNULL, stderr=log)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
