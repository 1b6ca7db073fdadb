"""The other system, in a process of its own. It commits late, loses messages, and pays as often as it is told to."""

from __future__ import annotations

import asyncio
import json
import multiprocessing
import random
import signal
import socket
import time
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from benchmarks.cluster import wire

LATEST = 1.5  # seconds from a request to its commit. The tools' timeout is longer, as the manual asks
PROMPT = 0.04  # the same, for most requests
DECLINED, OVERSIZED = 402, 413  # the amounts that a charge and a shipment are refused for
MISHAPS = {None: 88, "commits_late": 5, "answer_lost": 3, "request_lost": 2, "too_many_requests": 2}


class Entry(NamedTuple):
    tenant: str
    case: str
    action: str
    cents: int
    by: str  # a run, or a person
    key: str = ""  # kept for look-ups. A repeated key is paid like any other
    late: bool = False  # it came after its attempt's deadline, as its sender was stalled


def read_entries(file: Path) -> list[Entry]:
    return [Entry(**json.loads(line)) for line in file.read_text().splitlines()]


class Ledger:
    def __init__(self, file: TextIO, seed: int) -> None:
        self._file = file
        self._seed = seed
        self._entries: defaultdict[str, list[Entry]] = defaultdict(list)
        self._tries: Counter[str] = Counter()
        self._mishaps: Counter[str] = Counter()

    async def handle(self, method: str, **arguments: Any) -> Any:
        return await getattr(self, method)(**arguments)

    async def post(self, entry: list[Any], began: float, deadline: float) -> str:
        posted = Entry(*entry)._replace(late=time.time() > deadline)
        if (posted.action, posted.cents) in (("charge", DECLINED), ("ship", OVERSIZED)):
            return "refused"
        what = f"{posted.case} {posted.action}"
        self._tries[what] += 1
        pick = random.Random(f"{self._seed} {what} {self._tries[what]}")
        [mishap] = pick.choices(list(MISHAPS), list(MISHAPS.values()))
        if mishap:
            self._mishaps[mishap] += 1
        if mishap in ("too_many_requests", "request_lost"):
            return "busy" if mishap == "too_many_requests" else "no_answer"
        delay = pick.uniform(LATEST / 3, LATEST) if mishap == "commits_late" else pick.uniform(0, PROMPT)
        wait = began + delay - time.time()
        asyncio.get_running_loop().call_later(wait, self._commit, posted)
        if mishap == "commits_late":
            return "no_answer"
        await asyncio.sleep(max(wait, 0) + PROMPT / 2)  # it is paid, and the caller does not know yet
        return "no_answer" if mishap else "ok"

    async def note(self, entry: list[Any]) -> None:
        """What a person is about to do. A payment that rests on it comes later in the file."""
        self._commit(Entry(*entry))

    async def entries(self, case: str) -> list[Entry]:
        await asyncio.sleep(0.005)  # so that what is due is committed first, even if this process was held up
        return self._entries[case]

    async def mishaps(self) -> dict[str, int]:
        return self._mishaps

    def _commit(self, entry: Entry) -> None:
        self._entries[entry.case].append(entry)
        self._file.write(json.dumps(entry._asdict()) + "\n")


def main(listener: socket.socket, file: Path, seed: int) -> None:
    """Serve until the process that started this one ends."""

    async def serve(ledger: Ledger) -> None:
        orphaned, parent = asyncio.Event(), multiprocessing.parent_process()
        assert parent is not None
        asyncio.get_running_loop().add_reader(parent.sentinel, orphaned.set)
        await asyncio.start_server(partial(wire.serve, ledger.handle), sock=listener)
        await orphaned.wait()

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with file.open("a", buffering=1) as lines:
        asyncio.run(serve(Ledger(lines, seed)))


async def connect(port: int) -> wire.Client:
    return wire.Client(*await asyncio.open_connection("127.0.0.1", port))


async def entries_of(ledger: wire.Client, case: str) -> list[Entry]:
    return [Entry(*entry) for entry in await ledger.ask("entries", case=case)]
