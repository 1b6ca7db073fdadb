"""Runs tests that were written for one process on PostgreSQL and Temporal.

Their flows are closures, so each app's real Temporal worker lives in the test's process. They also assume that a
run moves only when asked to, and under the code of the app that asks. So wake-ups are relayed only during such a
call, and an idle app's worker stops when another app is called.
"""

import asyncio
import contextlib
import uuid
from dataclasses import fields

import pytest

from corridor import App
from corridor.runtime.runtime import Runtime
from corridor.runtime.temporal.settings import Temporal
from tests.names import names_in


def replace_app(on, request, monkeypatch):
    """A stand-in for `App`, under which each SQLite file that the test names is a PostgreSQL schema instead."""
    if on not in ("postgres", "temporal"):
        raise pytest.UsageError(f"CORRIDOR_TEST_ON must be postgres or temporal; got {on!r}")
    reaches_in = {"Child", "kill_everywhere", "sql", "SqliteFile"} & names_in(request.function.__code__)
    if reaches_in or request.node.get_closest_marker("sqlite_only"):
        pytest.skip("it reaches into SQLite's file or its commits")
    url = request.getfixturevalue("postgres_url")
    address = request.getfixturevalue("temporal").address if on == "temporal" else None
    clusters = {}

    def make(flows=(), store="", **options):
        schema = f"?schema=store_{len(clusters)}" if clusters else ""
        cluster = clusters.setdefault(str(store), Cluster(url + schema, address))
        return AppWithWorker(cluster, flows, **options) if address else App(flows, cluster.store, **options)

    monkeypatch.setattr(request.module, "App", make, raising=False)
    return make


class Cluster:
    def __init__(self, store, address):
        self.store, self.address, self.queue = store, address, uuid.uuid4().hex
        self.apps = []


class Attended(Runtime):
    @property
    def dispatcher(self):
        new = asyncio.get_running_loop() not in self.dispatchers
        dispatcher = super().dispatcher
        if new:
            take, app = dispatcher.outbox.take, self.app
            dispatcher.outbox.take = lambda flows, limit: take(flows if app.calls else [], limit)
            dispatcher.create, dispatcher.advance = map(app._attended, (dispatcher.create, dispatcher.advance))
        return dispatcher


class AppWithWorker(App):
    def __init__(self, cluster, flows, **options):
        super().__init__(flows, cluster.store, **options)
        cluster.apps.append(self)
        routes = dict.fromkeys(self.runtime.registry.flows, cluster.queue)
        temporal = Temporal(cluster.address, task_queue=cluster.queue, routes=routes)
        settings = {field.name: getattr(self.runtime, field.name) for field in fields(Runtime) if field.init}
        self.runtime = Attended(**settings | {"temporal": temporal})
        self.runtime.app = self
        self.cluster, self.worker, self.calls = cluster, None, 0

    def _attended(self, method):
        async def call(*args, **options):
            async with self._asked():
                self._start_worker()
                return await method(*args, **options)

        return call

    def _start_worker(self):
        if self.worker is None or self.worker.done():
            self.worker = asyncio.create_task(super().work())

    @contextlib.asynccontextmanager
    async def _asked(self):
        for other in self.cluster.apps:
            if other is not self and other.worker and not other.calls:
                other.worker.cancel()
                await asyncio.wait([other.worker])
        self.calls += 1
        try:
            yield
        finally:
            self.calls -= 1

    async def start(self, *args, **options):
        async with self._asked():
            self.calls += 1  # the run goes on with no caller
            self._start_worker()
            return await super().start(*args, **options)

    async def work(self, **options):
        async with self._asked():
            await super().work(**options)
