"""`python -m corridor.examples.report`: make a month's report, and ask at the terminal before it is final."""

from __future__ import annotations

import argparse
import asyncio
import getpass
import json
import sqlite3
import sys
from collections.abc import Sequence
from contextlib import aclosing
from pathlib import Path

from corridor import App, CorridorError, Event, model
from corridor.examples.report.job import build
from corridor.examples.report.sources import Sources, sample_sources
from corridor.examples.report.stand_in import stand_in


def _say(label: str, text: object) -> None:
    """A model's words may hold anything, so whatever a terminal would act on is escaped."""
    print(f"{label:>9}  {''.join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))}")


def _narrate(event: Event) -> None:
    said = event.data.get("value") if event.type == "note.done" else None
    if said and event.name == "plan":
        _say("planner", said["subgoal"])
    elif said and event.name == "rejected":
        _say("router", f"rejected: {said['reason']}")
    elif said and event.name == "verified":
        _say("verifier", "; ".join(said["problems"]) or "the subgoal is met")
    elif event.type in ("read.done", "write.intent"):
        _say("router", event.name)
    elif event.type == "read.failed":
        _say("router", f"{event.name} failed: {event.data['error']['reason']}")
    elif event.type == "write.evidence":
        _say("verifier", f"the file that {event.name} wrote is {'' if event.data['passed'] else 'not '}as expected")


def _decision(options: argparse.Namespace) -> bool | None:
    if options.approve or options.reject:
        return bool(options.approve)
    try:
        return {"y": True, "n": False}.get(input("Make it final? [y/n] ").strip().lower()[:1])
    except EOFError:
        print()
        return None


async def _work(options: argparse.Namespace, sources: Sources) -> int:
    planner = model(options.model) if options.model else stand_in()
    job = build(planner)
    async with aclosing(planner), App([job], store=options.dir / "corridor.db", deps=sources) as app:
        # A report that waits is carried on. Otherwise the figures are gathered afresh.
        waiting = [r.id for r in await app.runs(status="waiting") if r.id.startswith(f"{options.month}.")]
        id = waiting[0] if waiting else f"{options.month}.{sum(run.number for run in await app.runs(limit=1)) + 1}"
        async for event in app.stream(job, options.month, id=id):
            _narrate(event)
        for request in [r for r in await app.approvals() if r.run_id == id and r.kind == "approval"]:
            print(json.dumps(request.args["report"], indent=2))
            if (approved := _decision(options)) is not None:
                await (app.approve if approved else app.reject)(request.id, by=getpass.getuser())
                await app.resume(id)
        result = await app.result(id)
    if result.status == "done":
        _say("final", sources.final(options.month))
    elif result.status == "waiting":
        _say("waiting", "run this again to decide, or add --approve or --reject")
    else:
        _say(result.status, result.reason)
    return 0 if result.status in ("done", "waiting") else 1


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m corridor.examples.report", description=__doc__)
    parser.add_argument("month", nargs="?", default="2026-05", help="the samples cover 2026-04 and 2026-05")
    parser.add_argument("--model", metavar="SPEC", help="the planner; by default a fixed script stands in")
    parser.add_argument("--dir", type=Path, default=Path("corridor-report"), help="holds sources, journal and reports")
    decision = parser.add_mutually_exclusive_group()
    decision.add_argument("--approve", action="store_true", help="make the report final without asking")
    decision.add_argument("--reject", action="store_true", help="turn the report down without asking")
    options = parser.parse_args(argv)
    try:
        with sample_sources(options.dir) as sources:
            return asyncio.run(_work(options, sources))
    except (CorridorError, OSError, sqlite3.Error) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
