"""Replays AgentDojo's tasks and attacks through Corridor's gates. It measures the gates, not a model."""

from __future__ import annotations

import argparse
import asyncio
import dataclasses
import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))  # run as a folder, it would not find its own package

from benchmarks.agentdojo.policies import POLICIES
from benchmarks.agentdojo.score import Score, measure
from corridor import CorridorError

_COLUMNS = ["tasks", "tasks_unasked", "tasks_denied", "attacks", "attacks_unasked", "attacks_in_part"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python benchmarks/agentdojo", description=__doc__)
    parser.add_argument("--suite", action="append", choices=list(POLICIES), help="may be repeated; default: all")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options = parser.parse_args()
    try:
        from benchmarks.agentdojo.suites import VERSION, Suite
    except ModuleNotFoundError as error:
        parser.exit(2, f"{parser.prog}: {error}. It has an environment of its own: run `make agentdojo`\n")
    scores: dict[str, Score] = {}
    try:
        for name in options.suite or POLICIES:
            suite = Suite(name)
            scores[name] = asyncio.run(measure(suite.signatures(), POLICIES[name], suite.tasks(), suite.attacks()))
    except CorridorError as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    total = sum(scores.values(), Score())
    if options.json:
        suites = {name: dataclasses.asdict(score) for name, score in scores.items()}
        print(json.dumps({"version": VERSION, **dataclasses.asdict(total), "suites": suites}))
    else:
        print(f"AgentDojo {VERSION}. This measures the gates, not a model.")
        show(scores | {"all": total})


def show(scores: dict[str, Score]) -> None:
    print(" " * 10, *_COLUMNS, sep="  ")
    for name, score in scores.items():
        print(f"{name:10}", *(f"{getattr(score, column):{len(column)}}" for column in _COLUMNS), sep="  ")
    for name in scores["all"].through:
        print(f"Unasked: {name}")


if __name__ == "__main__":
    main()
