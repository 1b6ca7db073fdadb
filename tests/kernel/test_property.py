"""Random nested, parallel flows: no kill and no timing changes a recorded decision, the spend, or a count of writes."""

import asyncio
import itertools
import random
from collections import Counter

import pytest

from corridor import Agent, App, Budget, Call, Denied, GaveUp, ToolError, allow, ask, deny, flow, tool
from corridor.testing import ScriptedModel, use
from tests.support import Ledger, events_of, finish, kill_everywhere, store_in

LEAVES = ["step", "fail", "write", "write", "agent", "agent_at_limit"]
NESTS = ["sequence", "parallel", "parallel", "child", "order"]


def generate(rng, numbers, depth):
    if depth == 0 or (depth < 3 and rng.random() < 0.4):
        return rng.choice(LEAVES), next(numbers), []
    return rng.choice(NESTS), next(numbers), [generate(rng, numbers, depth - 1) for _ in range(2)]


def build(folder, seed, timing):
    ledger, jitter = Ledger(folder), random.Random(timing)

    async def pause():
        await asyncio.sleep(jitter.choice([0, 0, 0.001, 0.003]))

    async def gate(call: Call, n: int):
        await pause()
        return [allow(), ask("large"), deny("never")][n % 3]

    async def find(n: int):
        return n if f"paid {n}" in ledger.lines else None

    @tool.write(gates=[gate], reconcile=find)
    async def pay(n: int) -> int:
        await pause()
        ledger.add("paid", n)
        await pause()
        return n

    async def step(n, fails) -> int:
        await pause()
        if fails:
            raise ToolError(f"step {n}")
        return n

    async def execute(run, node):
        kind, n, below = node
        branches = [lambda r, child=child: execute(r, child) for child in below]
        try:
            if kind in ("step", "fail"):
                return await run.step("step", step, n, kind == "fail")
            if kind == "write":
                return await run.call(pay, n=n)
            if kind.startswith("agent"):
                model = ScriptedModel([use("pay", n=n), "ok"], jitter.choice([0, 0.002]), price=(3, 15))
                budget = Budget(steps=1 if kind == "agent_at_limit" else 2)
                return await run.call(Agent("agent", model=model, tools=[pay], budget=budget), "go")
        except (Denied, GaveUp, ToolError) as error:
            return error.code
        if kind == "parallel":
            return await run.parallel(branches)
        if kind == "child":
            return await run.scope("child", lambda r: execute(r, ("sequence", n, below)))
        if kind == "sequence":
            return [await branch(run) for branch in branches]
        async with run.branches() as group:  # the order of ending is timing's to decide, but only once
            group.spawn({str(i): branch for i, branch in enumerate(branches)})
            ended = [await group.next() for _ in branches]
        await run.step("order", ledger.add, "order", n, *(outcome.key for outcome in ended))
        return [outcome.unwrap() for outcome in sorted(ended, key=lambda outcome: outcome.key)]

    @flow
    async def main(run):
        return await execute(run, generate(random.Random(seed), itertools.count(), 3))

    return App([main], store=store_in(folder))


async def scenario(folder, seed, timing=None):
    async with build(folder, seed, timing or folder.name) as app:
        result = await finish(app, await app.run("main", id="r"))
        assert (await app.verify("r")).ok
        events = await events_of(app, "r")
    ends = [event for event in events if event.path and event.type.endswith((".done", ".failed"))]
    assert max(Counter(event.path for event in ends).values()) == 1
    decisions = {e.path: (e.type, e.data.get("value"), e.data.get("spend")) for e in ends if e.type != "next.done"}
    lines = Ledger(folder).lines
    orders = {line for line in lines if line.startswith("order")}
    assert len(orders) == len({line.split()[1] for line in orders})
    usage = result.usage
    paid = Counter(line for line in lines if line.startswith("paid"))
    return result.status, result.output, decisions, (usage.steps, usage.tokens, usage.usd), paid


@pytest.mark.parametrize("seed", range(6))
async def test_a_kill_at_every_boundary_changes_nothing(tmp_path, seed):
    expected = await scenario(tmp_path, seed)
    assert expected[0] == "done"
    assert set(expected[-1].values()) <= {1}
    async for folder in kill_everywhere(scenario, tmp_path, seed):
        assert await scenario(folder, seed, "after the kill") == expected, folder.name


@pytest.mark.parametrize("seed", range(100, 120))
async def test_shuffled_timing_changes_nothing(tmp_path, seed):
    outcomes = []
    for timing in "abc":
        (tmp_path / timing).mkdir()
        outcomes.append(await scenario(tmp_path / timing, seed))
    assert outcomes[0][0] == "done"
    assert outcomes[0] == outcomes[1] == outcomes[2]
