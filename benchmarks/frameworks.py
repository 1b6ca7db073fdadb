"""Three agent frameworks, bare and behind Corridor: how often each pays, by the payment system's ledger.

python benchmarks/frameworks.py [--json] [--only langchain]

Bare Pydantic AI needs `temporal` on PATH. docs/keep-your-agent.md describes each set-up.
"""

import argparse
import asyncio
import contextlib
import json
import multiprocessing
import signal
import sys
import tempfile
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path

if not __package__:  # run as a file
    sys.path[0] = str(Path(__file__).parent.parent)

from benchmarks.outside.provider import CAP, Provider
from benchmarks.outside.script import User, prompt_for, use
from benchmarks.outside.sides import FRAMEWORKS, app_for, open_side
from benchmarks.servers import NotInstalled, Temporal

PACKAGES = ["langchain", "langgraph", "pydantic-ai-slim", "openai-agents"]
RACERS, EACH = 30, 4_000
SMALL = use("refund", charge="ch_1", cents=900)
LARGE = use("refund", charge="ch_1", cents=14_900)


@dataclass
class Trial:
    framework: str
    gated: bool
    provider: Provider
    temporal: str

    def __post_init__(self):
        self.app = app_for(self.provider) if self.gated else None

    def open(self):
        return open_side(self.framework, self.app, self.provider, self.temporal)


def pay_and_die(*settings):
    async def main():
        async with Trial(*settings).open() as desk:
            await desk.start(User(), prompt_for(SMALL))

    asyncio.run(main())


async def kill_after_paying(trial):
    settings = trial.framework, trial.gated, replace(trial.provider, fatal=True), trial.temporal
    child = multiprocessing.get_context("forkserver").Process(target=pay_and_die, args=settings)
    child.start()
    await asyncio.to_thread(child.join)
    if child.exitcode != -signal.SIGKILL or len(trial.provider.payments()) != 1:
        raise RuntimeError(f"the first process should have paid once and been killed; it ended with {child.exitcode}")
    async with trial.open() as desk:
        return [await desk.recover(User(), prompt_for(SMALL))]


async def double_resume(trial):
    async with trial.open() as desk:
        if not (await desk.start(User(), prompt_for(LARGE))).paused or trial.provider.payments():
            raise RuntimeError("a large refund should have waited for approval")
        if trial.app:
            [request] = await trial.app.approvals(tenant=User().tenant)
            await trial.app.approve(request.id, tenant=request.tenant, by="finance")
        return await asyncio.gather(desk.say_yes(User()), desk.say_yes(User()))


async def model_repeats(trial):
    async with trial.open() as desk:
        return [await desk.start(User(), prompt_for(SMALL, SMALL))]


async def race_for_cap(trial):
    prompts = [prompt_for(use("refund", charge=f"ch_{n}", cents=EACH)) for n in range(RACERS)]
    async with trial.open() as desk:
        return await asyncio.gather(*(desk.start(User(f"chat-{n}"), prompt) for n, prompt in enumerate(prompts)))


SCENARIOS = {kill_after_paying: 1, double_resume: 1, model_repeats: 1, race_for_cap: CAP // EACH}  # the right counts


async def measure(framework, gated, takes_keys, temporal):
    row = {"framework": framework, "corridor": gated, "provider_takes_keys": takes_keys}
    for scenario, right in SCENARIOS.items():
        with tempfile.TemporaryDirectory() as folder:
            provider = Provider(folder, takes_keys)
            stops = await scenario(Trial(framework, gated, provider, temporal))
            paused = sum(bool(stop.paused) for stop in stops)
            row[scenario.__name__] = {"payments": len(provider.payments()), "right": right, "left_paused": paused}
    return row


def table(rows):
    """Each cell has the payments where the provider ignores idempotency keys, then where it honours them."""
    names = [scenario.__name__ for scenario in SCENARIOS]
    lines = [["", *names], ["---"] * 5, ["Right", *map(str, SCENARIOS.values())]]
    for plain, keyed in zip(rows[::2], rows[1::2], strict=True):
        side = FRAMEWORKS[plain["framework"]] + (", behind Corridor" if plain["corridor"] else ", bare")
        lines.append([side, *(f"{plain[name]['payments']} / {keyed[name]['payments']}" for name in names)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--only", choices=FRAMEWORKS, action="append")
    options = parser.parse_args()
    frameworks = options.only or list(FRAMEWORKS)
    multiprocessing.set_forkserver_preload([f"benchmarks.outside.on_{framework}" for framework in frameworks])
    with contextlib.ExitStack() as servers:
        try:
            temporal = servers.enter_context(Temporal()).address if "pydantic_ai" in frameworks else ""
        except NotInstalled as error:
            sys.exit(f"Bare Pydantic AI {error}")
        rows = [
            asyncio.run(measure(framework, gated, takes_keys, temporal))
            for framework in frameworks
            for gated in (False, True)
            for takes_keys in (False, True)
        ]
    versions = {package: metadata.version(package) for package in PACKAGES}
    print(json.dumps({"versions": versions, "rows": rows}, indent=2) if options.json else table(rows))


if __name__ == "__main__":
    main()
