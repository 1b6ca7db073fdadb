"""The floor: for each event one JSON row, one SHA-256 and one synced commit, with no framework at all."""

from __future__ import annotations

import asyncio
import json
from hashlib import sha256
from typing import Any

from benchmarks.speed.work import DONE, PAUSED, Bench, Conversation, Job


class Log:
    def __init__(self, bench: Bench) -> None:
        self._db = bench.connect()
        self._db.execute("CREATE TABLE IF NOT EXISTS log (run, seq, body, hash, PRIMARY KEY (run, seq))")
        self._ends: dict[str, tuple[int, bytes]] = {}

    def add(self, run: str, event: dict[str, Any]) -> None:
        count, head = self._ends.get(run, (0, b""))
        body = json.dumps(event)
        head = sha256(head + body.encode()).digest()
        with self._db:
            self._db.execute("INSERT INTO log VALUES (?, ?, ?, ?)", (run, count, body, head))
        self._ends[run] = count + 1, head

    def read(self, run: str) -> list[dict[str, Any]]:
        head, events = b"", []
        for body, stored in self._db.execute("SELECT body, hash FROM log WHERE run = ? ORDER BY seq", (run,)):
            head = sha256(head + body.encode()).digest()
            assert head == stored
            events.append(json.loads(body))
        self._ends[run] = len(events), head
        return events


async def steps(bench: Bench) -> Job:
    log = Log(bench)

    async def job(run: str, size: int) -> int:
        for count in range(1, size + 1):
            log.add(run, {"count": count})
            await asyncio.sleep(0)
        return count

    return job


nodes = steps


async def writes(bench: Bench) -> Job:
    log = Log(bench)

    async def job(run: str, size: int) -> int:
        for number in range(size):
            for event in ({"intent": number}, {"done": number}):
                log.add(run, event)
                await asyncio.sleep(0)
        return size

    return job


async def fan_out(bench: Bench) -> Job:
    log = Log(bench)

    async def branch(run: str, number: int) -> int:
        log.add(run, {"branch": number})
        return 1

    async def job(run: str, size: int) -> int:
        return sum(await asyncio.gather(*(branch(run, number) for number in range(size))))

    return job


async def agent(bench: Bench) -> Conversation:
    log, script = Log(bench), bench.script

    async def carry_on(run: str, history: list[dict[str, Any]], approved: bool) -> str:
        while True:
            last = history[-1]
            if "call" not in last:
                event: dict[str, Any] = {"call": await script.think(len(history), last.get("result"))}
            elif last["call"] is None:
                return DONE
            elif last["call"][0] == "deploy" and not approved:
                return PAUSED
            else:
                event = {"result": script.page(last["call"][1])}
            log.add(run, event)
            history.append(event)
            await asyncio.sleep(0)

    async def start(run: str) -> str:
        log.add(run, {"user": "go"})
        return await carry_on(run, [{"user": "go"}], False)

    return Conversation(start, lambda run: carry_on(run, log.read(run), True))
