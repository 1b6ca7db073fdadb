"""Feeding runs to three workers, deciding their approvals, and breaking things meanwhile."""

from __future__ import annotations

import asyncio
import dataclasses
import itertools
import json
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.cluster import payments
from benchmarks.cluster.count import Fault, Ticket
from benchmarks.cluster.workers import Worker
from benchmarks.servers import Postgres, Temporal
from corridor import App
from corridor.tools.attempt import START_WINDOW
from corridor.tools.evidence import CLOCK_SKEW

# A long freeze outlasts the deadline of a write in flight, so a successor sends it while its first sender still lives.
KINDS = ("sigkill", "sigstop", "postgres_restart", "temporal_restart", "sigkill", "sigstop_long", "sigkill", "sigstop")
LONG_FREEZE = START_WINDOW + payments.TIMEOUT + CLOCK_SKEW + 3
PATIENCE = 180.0  # with no run ending, after which those that remain are stuck


class Storm:
    def __init__(self, folder: Path, postgres: Postgres, temporal: Temporal, seed: int) -> None:
        self._folder = folder
        self._postgres = postgres
        self._temporal = temporal
        self._random = random.Random(seed)
        self._app = App([payments.ticket], postgres.url(), temporal=temporal.address)
        self._workers: list[Worker] = []
        self._faults: list[Fault] = []

    async def run(self, runs: int, faults: int) -> None:
        tickets = [self._ticket(n) for n in range(runs)]
        kinds = list(itertools.islice(itertools.cycle(KINDS), faults))
        self._random.shuffle(kinds)
        self._save("tickets.jsonl", tickets)
        try:
            async with self._app, asyncio.TaskGroup() as group:
                await self._app.runs()
                for _ in range(3):
                    place = self._folder, self._postgres.url(), self._temporal.address
                    self._workers.append(Worker(*place, lease=payments.LEASE, delay=0.5))
                deciding = group.create_task(self._decide({ticket.id: ticket for ticket in tickets}))
                for n, kind in enumerate(kinds or [None]):
                    share = tickets[n :: max(faults, 1)]
                    await asyncio.gather(*(self._app.start(payments.ticket, t.cents, id=t.id) for t in share))
                    if kind:
                        await self._inject(kind, group)
                    await self._until_fewer_than(2 * len(share))  # or most runs would come after the last fault
                await self._until_fewer_than(1)
                deciding.cancel()
        finally:
            for worker in self._workers:
                worker.kill()
            self._save("faults.jsonl", self._faults)

    def _ticket(self, n: int) -> Ticket:
        """One in five needs approval, and a quarter of those are to be rejected."""
        if self._random.random() < 0.8:
            return Ticket(f"ticket-{n}", self._random.randint(1, payments.LIMIT), True)
        return Ticket(f"ticket-{n}", payments.LIMIT + self._random.randint(1, 9999), self._random.random() < 0.75)

    def _save(self, name: str, rows: list[Ticket] | list[Fault]) -> None:
        (self._folder / name).write_text("".join(json.dumps(dataclasses.asdict(row)) + "\n" for row in rows))

    async def _decide(self, tickets: dict[str, Ticket]) -> None:
        """Nobody resolves a write in doubt: its run is left, and counted as stuck."""
        while True:
            for request in await self._app.approvals():
                if request.kind == "approval":
                    decide = self._app.approve if tickets[request.run_id].payable else self._app.reject
                    await decide(request.id, by="finance")
            await asyncio.sleep(0.3)

    async def _inject(self, kind: str, group: asyncio.TaskGroup) -> None:
        delay, freeze, choice = self._random.uniform(0, 0.8), self._random.uniform(1.5, 2.5), self._random.random()
        await asyncio.sleep(delay)
        busy = await self._busy_workers()
        victim = busy[int(choice * len(busy))]
        running = await self._read("SELECT number, owner FROM runs WHERE status = 'running'")
        if not kind.endswith("_restart"):
            running = [(number, owner) for number, owner in running if owner and victim.holds(owner)]
        self._faults.append(Fault(kind, time.time(), [number for number, _ in running]))
        print(f"fault {len(self._faults)}: {kind}, with {len(running)} runs in progress", file=sys.stderr)
        if kind == "sigkill":
            victim.kill()
            victim.start()
        elif kind == "postgres_restart":
            await self._restart(self._postgres.crash, self._postgres.start)
        elif kind == "temporal_restart":
            await self._restart(self._temporal.stop, self._temporal.start)
        else:
            victim.freeze()
            group.create_task(self._thaw(victim, LONG_FREEZE if kind == "sigstop_long" else payments.LEASE * freeze))

    async def _restart(self, stop: Callable[[], None], start: Callable[[], None]) -> None:
        await asyncio.to_thread(stop)
        await asyncio.sleep(1)
        await asyncio.to_thread(start)

    async def _thaw(self, worker: Worker, seconds: float) -> None:
        await asyncio.sleep(seconds)
        worker.thaw()
        await asyncio.sleep(3)  # time to do harm, even if the runs have all ended meanwhile

    async def _busy_workers(self) -> list[Worker]:
        """Each worker once for every run that it holds. If the work is done first, any that is not frozen."""
        began = time.monotonic()
        while True:
            self._replace_exited()
            running = await self._read("SELECT number, owner FROM runs WHERE status = 'running'")
            awake = [worker for worker in self._workers if not worker.frozen]
            if busy := [worker for worker in awake for _, owner in running if owner and worker.holds(owner)]:
                return busy
            if awake and (not running or time.monotonic() - began > PATIENCE):
                return awake
            await asyncio.sleep(0.1)

    async def _until_fewer_than(self, limit: int) -> None:
        fewest, since = sys.maxsize, time.monotonic()
        while time.monotonic() - since < PATIENCE:
            self._replace_exited()
            unfinished = len(await self._read("SELECT number, owner FROM runs WHERE NOT has_ended(status)"))
            if unfinished < max(limit, 1):
                return
            if unfinished < fewest:
                fewest, since = unfinished, time.monotonic()
            await asyncio.sleep(0.25)

    def _replace_exited(self) -> None:
        """As a supervisor would. A worker exits if a server is down at the moment when it starts."""
        for worker in self._workers:
            if worker.process.poll() is not None:
                print(f"a worker exited with code {worker.process.returncode}: see workers.log", file=sys.stderr)
                worker.start()

    async def _read(self, sql: str) -> list[tuple[int, str | None]]:
        return await self._app.runtime.store.sql.read(sql)
