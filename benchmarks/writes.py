"""What gates and turns cost a write.

python -m benchmarks.writes [--store postgresql://...] [--json]
"""

import argparse
import asyncio
import json
import statistics
import tempfile
import time
import uuid

from corridor import App, after, allow, allow_all, flow, tool, up_to


async def own_gate(n: int):
    return allow()


CASES = {
    "allow_all": {"gates": [allow_all]},
    "built_in": {"gates": [up_to(cents=5000)]},
    "distinct_turns": {"gates": [own_gate], "turns": ["n"]},
}


async def concurrent(store, options, runs=1000):
    """Seconds for that many runs at once, each of one 50 ms write."""

    @tool.write(key=["n"], **options)
    async def pay(n: int, cents: int) -> None:
        await asyncio.sleep(0.05)

    @flow
    async def one(run, n: int) -> None:
        await run.call(pay, n, 100)

    async with App([one], store=store) as app:
        await app.run(one, -1)
        began = time.perf_counter()
        results = await asyncio.gather(*(app.run(one, n) for n in range(runs)))
        took = time.perf_counter() - began
    assert {result.status for result in results} == {"done"}
    return took


async def intents(store, writes=10_000):
    @tool.write(gates=[allow_all], key=["n"])
    async def pay(n: int) -> None:
        await asyncio.sleep(0.05)

    @flow
    async def batch(run) -> None:
        await run.parallel([lambda run, n=n: run.call(pay, n) for n in range(writes)])

    async with App([batch], store=store) as app:
        began = time.perf_counter()
        result = await app.run(batch)
        took = time.perf_counter() - began
        assert result.status == "done"
        count = sum([event.type == "write.intent" async for event in app.events(result.id)])
    return {"writes": writes, "intents": count, "seconds": round(took, 2)}


async def ordering(store, calls=5025):
    """Median microseconds in the gate `after`, over the 50 calls around the 50th and the 5,000th."""
    spent = []

    @tool.read
    async def look(n: int) -> bool:
        return True

    gate = after(look, match=["n"])

    async def timed(call, n: int):
        began = time.perf_counter()
        decision = await gate(call, n=n)
        spent.append(time.perf_counter() - began)
        return decision

    @tool.write(gates=[timed], turns=False)
    async def pay(n: int) -> None: ...

    @flow
    async def batch(run) -> None:
        for n in range(calls):
            await run.call(look, n)
            await run.call(pay, n)

    async with App([batch], store=store) as app:
        assert (await app.run(batch)).status == "done"
    return {f"us_at_{at}": round(statistics.median(spent[at - 25 : at + 25]) * 1e6, 1) for at in (50, 5000)}


async def measure(new_store):
    seconds = {name: [] for name in CASES}
    for _ in range(5):
        for name, options in CASES.items():
            seconds[name].append(await concurrent(new_store(), options))
    medians = {name: statistics.median(each) for name, each in seconds.items()}
    return {
        "seconds_for_1000": {name: round(each, 3) for name, each in medians.items()},
        "over_allow_all": {name: round(each / medians["allow_all"], 2) for name, each in medians.items()},
        "one_parallel": await intents(new_store()),
        "after": await ordering(new_store()),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", help="A PostgreSQL database to make schemas in. By default, SQLite files are used.")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix=".bench-", dir=".") as folder:

        def new_store():
            name = f"bench_{uuid.uuid4().hex[:12]}"
            return f"{options.store}?schema={name}" if options.store else f"{folder}/{name}.db"

        figures = asyncio.run(measure(new_store))
    print(json.dumps(figures) if options.json else "\n".join(f"{name}: {each}" for name, each in figures.items()))


if __name__ == "__main__":
    main()
