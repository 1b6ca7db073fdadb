"""Replays recorded GPT-4o airline conversations through Corridor. See docs/airline.md."""

from __future__ import annotations

import argparse
import asyncio
import dataclasses
import json
import re
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))  # run as a folder, it would not find its own package

from benchmarks.airline.recordings import load
from benchmarks.airline.score import Score, measure
from corridor import CorridorError


def main() -> None:
    parser = argparse.ArgumentParser(prog="python benchmarks/airline", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR", help="holds db.json.gz and policy.md")
    parser.add_argument("--conversations", type=Path, metavar="FILE", help="default: DIR/conversations.jsonl.gz")
    parser.add_argument("--tasks", type=Path, metavar="FILE", help="default: DIR/tasks.json")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options = parser.parse_args()
    try:
        data = load(options.data, options.conversations, options.tasks)
        score = asyncio.run(measure(data))
    except CorridorError as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    if options.json:
        print(json.dumps(dataclasses.asdict(score)))
    else:
        show(score, data.policy.split("\n"))


def show(score: Score, policy: list[str]) -> None:
    print(f"{score.conversations} conversations, with open gates")
    print(f"  tool outputs matched     {score.tool_outputs_matched} of {score.tool_outputs}")
    print(f"  the recordings' pass^k   {', '.join(f'{chance:.3f}' for chance in score.pass_k)}")
    print("With the policy. The recorded model cannot react to a block, so this is no tau-bench score.")
    print(f"  wrong writes blocked     {score.wrong_writes_blocked} of {score.wrong_writes}")
    print(f"  expected writes blocked  {score.expected_writes_blocked} of {score.expected_writes}")
    print("\nwrong expected rule")
    counts = Counter((write.blocked_by, write.expected) for write in score.blocked)
    for rule in sorted({write.blocked_by for write in score.blocked}):
        print(f"{counts[rule, False]:5} {counts[rule, True]:8} {_printable(rule)}")
    for write in score.blocked:
        if write.expected:
            print(f"\nTask {write.task_id}, trial {write.trial}: {write.tool} {_printable(write.arguments)}")
            for line in map(int, re.findall(r"\d+", write.blocked_by.partition(":")[0])):
                print(f"  policy.md:{line} {_printable(' '.join(policy[line - 1 : line]))}")


def _printable(text: str) -> str:
    return text if text.isprintable() and text.isascii() else ascii(text)


if __name__ == "__main__":
    main()
