"""Runs each measurement in a fresh process, on every side, and prints a Markdown table with the ratios."""

from __future__ import annotations

import argparse
import compileall
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PEERS = {"lang": "LangChain", "burr_side": "Burr", "pydantic_side": "Pydantic AI with DBOS"}
QUIET = {
    "DO_NOT_TRACK": "1",
    "OTEL_SDK_DISABLED": "true",
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "BURR_TELEMETRY_ENABLED": "false",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
    "PYDANTIC_AI_NO_BANNER": "1",
}
_MODEL = "import asyncio, sqlite3\nfrom pydantic import BaseModel\nclass Answer(BaseModel): n: int"
_TIMED = """import time
started = time.process_time()
IMPORTS
print('{"cpu": %f}' % (time.process_time() - started))"""
IMPORTS = {
    "floor": _MODEL,
    "ours": f"{_MODEL}\nfrom corridor import Agent, App, tool",
    "lang": "from langchain.agents import create_agent",
    "pydantic_side": "from pydantic_ai import Agent",
}


@dataclass(frozen=True)
class Row:
    title: str
    work: str
    size: int
    peer: str
    key: str = "cpu"
    scale: float = 1000
    unit: str = "ms"

    @property
    def peer_name(self) -> str:
        names = {("lang", "nodes"): "LangGraph", ("lang", "fan_out"): "LangGraph"}
        names["pydantic_side", "writes"] = "A bare DBOS step"
        return (names | {("pydantic_side", "import"): "Pydantic AI"}).get((self.peer, self.work), PEERS[self.peer])


ROWS = [
    Row("Agent turn in a {}-turn run, CPU", "turns", 200, "lang"),
    Row("Disk for a turn in a {}-turn run", "turns", 200, "pydantic_side", "disk", 0.001, "KB"),
    Row("Step, one of {}, CPU", "steps", 1000, "burr_side"),
    Row("Graph node, one of {}, CPU", "nodes", 1000, "burr_side"),
    Row("Graph node, one of {}, CPU", "nodes", 1000, "lang"),
    Row("Write with a gate, a key and a cap, one of {}, CPU", "writes", 500, "pydantic_side"),
    Row("Branch in a fan-out of {}, CPU", "fan_out", 1000, "lang"),
    Row("{} runs at once, wall time for each", "many", 500, "lang", "wall"),
    Row("{} runs at once, peak memory", "many", 500, "lang", "peak_mb", 1, "MB"),
    Row("Resume after {} turns, wall time", "resume", 200, "lang", "wall"),
    Row("Import for a first agent, CPU", "import", 1, "pydantic_side"),
]
# Sides whose ratio is as near to its target as one process is to the next.
CLOSE = {
    "turns": ["ours", "floor"],
    "steps": ["ours", "floor", "burr_side"],
    "nodes": ["ours", "floor", "burr_side"],
    "writes": ["ours", "floor", "pydantic_side"],
    "resume": ["ours", "floor", "lang"],
}


class Suite:
    def __init__(self, peers_python: str) -> None:
        self._peers_python = peers_python
        self.samples: dict[str, dict[str, float]] = {}

    def get(self, work: str, side: str, size: int) -> dict[str, float]:
        self.measure(work, [side], size)
        return self.samples[f"{work} {side} {size}"]

    def measure(self, work: str, sides: list[str], size: int, rounds: int = 1) -> None:
        """The sides take turns, so that a slow spell of the machine falls on them all."""
        found: dict[str, list[dict[str, float]]] = {
            side: [] for side in sides if f"{work} {side} {size}" not in self.samples
        }
        for side in [*found] * rounds:
            print(f"measuring {work} {side} {size}", file=sys.stderr)
            with tempfile.TemporaryDirectory(dir=ROOT, prefix=".bench-") as folder:  # a real disk, as /tmp may not be
                found[side] += self._take(work, side, size, Path(folder))
        for side, samples in found.items():
            medians = {key: statistics.median(sample[key] for sample in samples) for key in samples[0]}
            self.samples[f"{work} {side} {size}"] = medians

    def _take(self, work: str, side: str, size: int, folder: Path) -> Iterator[dict[str, float]]:
        if work == "import":
            timed = _TIMED.replace("IMPORTS", IMPORTS[side])
            yield from (self._python(side, "-c", timed) for _ in range(9))
        elif work in ("resume", "load"):
            (paused := folder / "paused").mkdir()
            self._case("pause", "ours" if work == "load" else side, size, paused)
            for n in range(5):
                for file in shutil.copytree(paused, folder / str(n)).iterdir():
                    with file.open("rb") as copied:  # or the run's first commit would pay for the copy
                        os.fsync(copied)
                yield self._case(work, side, size, folder / str(n))
        else:
            yield self._case(work, side, size, folder)

    def _case(self, work: str, side: str, size: int, folder: Path) -> dict[str, float]:
        return self._python(side, "-m", "benchmarks.speed.case", work, side, str(size), str(folder))

    def _python(self, side: str, *arguments: str) -> dict[str, float]:
        command = [self._peers_python if side in PEERS else sys.executable, *arguments]
        ran = subprocess.run(command, cwd=ROOT, env=os.environ | QUIET, stdout=subprocess.PIPE, check=True)
        return dict(json.loads(ran.stdout.splitlines()[-1]))


def compared(suite: Suite, rows: list[Row], rounds: int) -> Iterator[str]:
    yield "| Work | Corridor | Floor | Corridor ÷ floor | Peer | Peer ÷ Corridor |"
    yield "|---|---|---|---|---|---|"
    for row in rows:
        if row.work in CLOSE:
            suite.measure(row.work, CLOSE[row.work], row.size, rounds)
        ours, floor, peer = (suite.get(row.work, side, row.size)[row.key] for side in ("ours", "floor", row.peer))
        shown = [f"{_round(value * row.scale)} {row.unit}" for value in (ours, floor, peer)]
        cells = [shown[0], shown[1], f"{ours / floor:.2f}", f"{row.peer_name}: {shown[2]}", f"{peer / ours:.3g}"]
        yield f"| {row.title.format(f'{row.size:,}')} | {' | '.join(cells)} |"


def alone(suite: Suite, rows: list[Row], waiting: int) -> Iterator[str]:
    yield "| Corridor alone | |"
    yield "|---|---|"
    short, long = (suite.get("turns", "ours", size)["cpu"] for size in (100, 1000))
    yield f"| Turn at 1,000 turns ÷ turn at 100 | {long / short:.2f} |"
    for row in {row.title: row for row in rows}.values():
        if row.work != "import":
            value = suite.get(row.work, "ours", row.size * 10)[row.key] * row.scale
            yield f"| {row.title.format(f'{row.size * 10:,}')} | {_round(value)} {row.unit} |"
    for side, name in (("ours", "Corridor"), ("floor", "the floor")):
        short, long = (suite.get("resume", side, size)["wall"] for size in (200, 2000))
        yield f"| Resume after 2,000 turns ÷ after 200, for {name} | {long / short:.1f} |"
    yield f"| Resume after 1 turn | {_round(suite.get('resume', 'ours', 1)['wall'] * 1000)} ms |"
    for size in (200, 2000):
        wall = suite.get("load", "alone", size)["wall"]
        yield f"| Reading and verifying {size:,} turns, and making their messages | {_round(wall * 1000)} ms |"
    for work, title in (("calls", "`app.call` of that write"), ("session_calls", "The same, in a session")):
        yield f"| {title}, CPU | {_round(suite.get(work, 'ours', 500)['cpu'] * 1000)} ms |"
    for size in (10, 400):
        cpu = suite.get("http", "alone", size)["cpu"]
        yield f"| Model call over HTTP with {size} messages, CPU | {_round(cpu * 1000)} ms |"
    idle = suite.get("waiting", "alone", waiting)
    yield f"| Idle worker beside {waiting:,} waiting runs, share of a core | {idle['idle']:.2%} |"
    yield f"| Memory blocks held for each waiting run | {idle['blocks']:.3f} |"


def _round(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--peers-python", default=str(ROOT / ".venv-peers/bin/python"))
    parser.add_argument("--only", nargs="+", choices=sorted({row.work for row in ROWS}), help="just these comparisons")
    parser.add_argument("--rounds", type=int, default=7, help="processes for each side of a close comparison")
    parser.add_argument("--waiting", type=int, default=100_000, help="how many waiting runs; more than 1,000")
    parser.add_argument("--json", action="store_true", help="print every sample, in seconds and bytes")
    options = parser.parse_args()
    compileall.compile_dir(ROOT / "src", quiet=1)  # as pip has done for every other side
    suite, load = Suite(options.peers_python), os.getloadavg()[0]
    rows = [row for row in ROWS if not options.only or row.work in options.only]
    lines = list(compared(suite, rows, options.rounds))
    if not options.only:
        lines += ["", *alone(suite, ROWS, options.waiting)]
    lines += ["", f"Python {sys.version.split()[0]}, {os.cpu_count()} cores, load average {load:.1f} at the start."]
    print(json.dumps(suite.samples) if options.json else "\n".join(lines))


main()
