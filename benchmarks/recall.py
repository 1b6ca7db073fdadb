"""Recall@5 and latency of `Memory.recall`, with every fact about one entity.

python benchmarks/recall.py [--facts 10000 100000] [--cache DIR] [--store URL] [--json]

Every vector is MiniLM's own. They take minutes to make, so they are kept in --cache. The facts are loaded in bulk;
each question is then a whole run: its start, the question's embedding, the search, and the journal's synced commits.
"""

import argparse
import asyncio
import hashlib
import json
import os
import statistics
import tempfile
import time
import uuid
from pathlib import Path

import numpy as np
from recall_facts import corpus

from corridor import App, Run, flow
from corridor.memory import Archive, Embedder, Memory, embedder
from corridor.memory.place import Place
from corridor.memory.repository import Draft
from corridor.memory.tables import facts, memory_sql
from corridor.store.protocol import RunRow

CHUNK = 1000


class Cached(Embedder):
    """MiniLM, with each chunk of facts embedded only once."""

    def __init__(self, folder):
        self.model, self.folder = embedder(), folder
        self.name = self.model.name

    async def embed(self, texts):
        if len(texts) == 1:
            return await self.model.embed(texts)
        file = self.folder / f"{hashlib.sha256(json.dumps([self.name, texts]).encode()).hexdigest()[:20]}.npy"
        if not file.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            np.save(file.with_suffix(".part.npy"), np.array(await self.model.embed(texts), np.float32))
            file.with_suffix(".part.npy").replace(file)
        return np.load(file)


async def load(app, memory, tenant, texts):
    repository, sql = memory._repository, memory_sql(app.runtime.store)
    place = Place(sql, RunRow(tenant, "load", "load", 0, 0), "", "one", time.time())
    for start in range(0, len(texts), CHUNK):
        rows = [repository.row(place, Draft(text, "fact", None, "benchmark")) for text in texts[start : start + CHUNK]]
        await facts.change(
            sql, repository.namespace(place), (0, f"{tenant}{start}"), [], await repository.search.additions(sql, rows)
        )
    if sql.dialect == "postgres":
        await sql.transact(("ANALYZE", ()))


def asking(name, memory):
    @flow(name=name)
    async def ask(run: Run, question: str) -> list[str]:
        return [fact.text for fact in await memory.recall(run, question, limit=5)]

    return ask


async def measure(app, ask, tenant, texts, questions):
    row, seconds, cpu = {"search": ask.name}, [], []
    for kind, asked in questions.items():
        found = 0
        for question, answer in asked:
            started, used = time.perf_counter(), time.process_time()
            result = await app.run(ask, question, tenant=tenant, context={"entity": "one"})
            seconds.append(time.perf_counter() - started)
            cpu.append(time.process_time() - used)
            assert result.status == "done", result.reason
            found += texts[answer] in result.output
        row[kind] = f"{found}/{len(asked)}"
    timings = {"first": seconds[0], "median": statistics.median(seconds[1:]), "cpu_median": statistics.median(cpu[1:])}
    timings["p95"] = statistics.quantiles(seconds[1:], n=20)[-1]
    return row | {f"{name}_ms": round(value * 1000, 1) for name, value in timings.items()}


async def benchmark(size, cache, store):
    texts, questions = corpus(size)
    hybrid, tenant = Memory(embeddings=Cached(cache)), f"benchmark-{uuid.uuid4().hex[:8]}"
    flows = [asking("words and meaning", hybrid), asking("words alone", Memory(embeddings=None))]
    with tempfile.TemporaryDirectory() as folder:
        async with App(flows, store or Path(folder, "recall.db")) as app:
            await load(app, hybrid, tenant, texts)
            for ask in flows:
                row = await measure(app, ask, tenant, texts, questions)
                yield {"facts": len(texts), **row, "load_average": round(os.getloadavg()[0], 1)}
            await Archive(app).erase_tenant(tenant)


async def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--facts", type=int, nargs="+", default=[10_000, 100_000], help="from 1,000 to 100,000")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache" / "corridor" / "recall")
    parser.add_argument("--store", help="a store's URL; by default a temporary SQLite file")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if not all(1000 <= size <= 100_000 for size in options.facts):
        parser.error("--facts must be from 1000 to 100000")
    for size in options.facts:
        async for row in benchmark(size, options.cache, options.store):
            print(json.dumps(row) if options.json else "  ".join(f"{k}={v}" for k, v in row.items()), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
