"""The app's processes: starting them, harming them, and sending each client's call to one that answers."""

from __future__ import annotations

import asyncio
import contextlib
import multiprocessing
import os
import random
import resource
import signal
import socket
from collections import Counter
from typing import Any

from benchmarks.cluster import node, wire

CLIENT_TIMEOUT = 6.0
FORKS = multiprocessing.get_context("forkserver")


class Node:
    def __init__(self, settings: node.Settings, release: int) -> None:
        self.release = release
        self.frozen = self.ended = False
        self.client: wire.Client | None = None
        self._socket, theirs = socket.socketpair()
        with theirs:
            self.process = FORKS.Process(target=node.main, args=(settings, release, theirs), daemon=True)
            self.process.start()
        self.pid = self.process.pid or 0

    async def connect(self) -> None:
        client = wire.Client(*await asyncio.open_connection(sock=self._socket))
        with contextlib.suppress(ConnectionError):
            await client.ask("ready", given=[], options={})
            self.client = client

    @property
    def is_serving(self) -> bool:
        return self.client is not None and not self.frozen and not self.ended

    def holds(self, owner: str | None) -> bool:
        return owner is not None and owner.split(":")[1] == str(self.pid)

    def freeze(self) -> None:
        self.frozen = True
        self._signal(signal.SIGSTOP)

    def thaw(self) -> None:
        self.frozen = False
        self._signal(signal.SIGCONT)

    def end(self, how: signal.Signals) -> None:
        self.ended = True
        self._signal(how)

    def limit_files(self, size: int = resource.RLIM_INFINITY) -> None:
        """Make its writes fail beyond this offset of any file, as on a full disk. No real space is used."""
        if self.process.is_alive():
            with contextlib.suppress(ProcessLookupError):
                resource.prlimit(self.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    def _signal(self, which: signal.Signals) -> None:
        if self.process.is_alive():
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, which)


class Fleet:
    def __init__(self, settings: node.Settings, size: int) -> None:
        self.settings = settings
        self.size = size
        self.release = 1
        self.nodes: list[Node] = []
        self.crashed = self.store_errors = 0
        self.errors: Counter[str] = Counter()

    async def supervise(self) -> None:
        """Keep one process running, of the current release."""
        while True:
            self.nodes.append(started := Node(self.settings, self.release))
            await started.connect()
            while started.process.is_alive():
                await asyncio.sleep(0.05)
            self.nodes.remove(started)
            self.crashed += started.process.exitcode not in (0, node.CANNOT_START) and not started.ended
            if not started.ended:
                await asyncio.sleep(0.5)

    async def serving(self, *, settled: bool = False) -> list[Node]:
        """Those that take calls. With `settled`, it waits until none is starting or ending."""
        while True:
            serving = [each for each in self.nodes if each.is_serving]
            if serving and not (settled and len(serving) + sum(each.frozen for each in self.nodes) < self.size):
                return serving
            await asyncio.sleep(0.03)

    async def deploy(self, release: int) -> None:
        """Replace them one by one. One that is frozen wakes with the old code, and ends when it has drained."""
        self.release = release
        for old in list(self.nodes):
            await self.serving(settled=True)
            old.end(signal.SIGTERM)

    async def ask(self, method: str, /, *given: Any, **options: Any) -> Any:
        """Call a method of the app until it answers, as a client or a webhook's sender would."""
        while True:
            client = random.choice(await self.serving()).client
            assert client is not None
            with contextlib.suppress(ConnectionError, TimeoutError):
                async with asyncio.timeout(CLIENT_TIMEOUT):
                    answer = await client.ask(method, given=given, options=options)
                if "error" in answer:
                    self.errors[answer["error"]] += 1
                if "store_error" not in answer:
                    return answer.get("result")
                self.store_errors += 1
            await asyncio.sleep(random.uniform(0.1, 0.6))

    def kill(self) -> None:
        for each in self.nodes:
            each.end(signal.SIGKILL)
            each.process.join()
