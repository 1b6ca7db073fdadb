"""One measurement, in a process of its own: `python -m benchmarks.speed.case WORK SIDE SIZE FOLDER` prints JSON."""

from __future__ import annotations

import asyncio
import importlib
import json
import resource
import statistics
import sys
import uuid
from collections.abc import Awaitable, Callable
from pathlib import Path
from types import ModuleType

from benchmarks.speed.work import DONE, PAUSED, Bench

Sample = dict[str, float]
REPEATS = 7
PATIENCE = 8.0  # seconds of samples, after which no more are taken


async def _median(bench: Bench, once: Callable[[int], Awaitable[None]], size: int) -> Sample:
    await once(5)
    samples: list[Sample] = []
    while len(samples) < REPEATS and sum(sample["wall"] for sample in samples) < PATIENCE:
        with bench.measure() as sample:
            await once(size)
        samples.append(sample)
    return {key: statistics.median(sample[key] for sample in samples) / size for key in samples[0]}


async def _jobs(bench: Bench, side: ModuleType, size: int, work: str) -> Sample:
    job = await getattr(side, work)(bench)

    async def once(size: int) -> None:
        assert await job(uuid.uuid4().hex, size) == size

    return await _median(bench, once, size)


async def _turns(bench: Bench, side: ModuleType, size: int, work: str) -> Sample:
    """One run of `size` turns; or, for "many", `size` runs at once, each of five turns with a 50 ms model."""
    script, many = bench.script, work == "many"
    bench.overlapping, script.latency = many, 0.05 if many else 0
    agent = await side.agent(bench)

    async def once(size: int) -> None:
        runs, script.turns = (size, 5) if many else (1, size)
        script.decisions = script.pages = 0
        assert set(await asyncio.gather(*(agent.start(uuid.uuid4().hex) for _ in range(runs)))) == {DONE}
        assert (script.decisions, script.pages) == (runs * (script.turns + 1), runs * script.turns)

    return await _median(bench, once, size)


async def _resume(bench: Bench, side: ModuleType, size: int, work: str) -> Sample:
    """Cold, in a new process: from the end of the imports, through the approval, to the answer."""
    bench.script.turns, bench.script.approval = size, True
    with bench.measure() as sample:
        agent = await side.agent(bench)
        answer = await (agent.start if work == "pause" else agent.approve)("run")
    assert (answer, bench.script.pages) == ((PAUSED, size) if work == "pause" else (DONE, 1))
    return sample


async def _alone(bench: Bench, side: ModuleType, size: int, work: str) -> Sample:
    sample: Sample = await getattr(side, work)(bench, size)
    return sample


async def main(work: str, side: str, size: str, folder: str) -> None:
    kinds = {"turns": _turns, "many": _turns, "pause": _resume, "resume": _resume}
    kinds |= dict.fromkeys(["load", "http", "waiting"], _alone)
    bench, module = Bench(Path(folder)), importlib.import_module(f"benchmarks.speed.{side}")
    async with bench.cleanup:
        sample = await kinds.get(work, _jobs)(bench, module, int(size), work)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps(sample | {"peak_mb": peak}))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
