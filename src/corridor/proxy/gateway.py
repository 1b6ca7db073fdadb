"""`Proxy`: one MCP server's tools behind the gateway, whatever the transport that its clients come by."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Any

from mcp import types

from corridor.errors import InvalidValue, StoreError
from corridor.proxy import replies
from corridor.proxy.calls import Calls, Client, cancel_misfits
from corridor.proxy.config import Config
from corridor.proxy.definitions import Definitions, FormerSchema
from corridor.proxy.forwarding import UPSTREAM_ERROR, Forwarder
from corridor.proxy.serving import Serving, end_tasks
from corridor.proxy.toolset import check_file, first_look, toolset_of
from corridor.proxy.upstream import Definition, Unreachable, Upstream
from corridor.runtime.runtime import Runtime

log = logging.getLogger("corridor")
HELD_POLL = 1.0  # how soon a decision on a changed tool is seen, with no client asking


class Proxy:
    """Each of `listeners` is called when the list of tools has changed."""

    def __init__(self, config: Config, store: str) -> None:
        self.config = config
        self.listeners: list[Callable[[], Awaitable[None]]] = []
        self._store = store
        self._upstream = Upstream(config.endpoint, config.secrets)
        self._definitions = Definitions(config, store)
        self._suspect = asyncio.Event()  # that a tool has changed
        self._forwarder = Forwarder(self._upstream, config.timeout, self._suspect.set)
        self._offered: dict[str, Definition] = {}
        self._shown: dict[str, Definition] = {}
        self._held: set[str] = set()
        self._former: dict[str, list[FormerSchema]] = {}
        self._serving: Serving | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._looking = asyncio.Lock()
        self._looks = 0
        self._is_reachable = True

    @property
    def runtime(self) -> Runtime:
        """For its store and its clock."""
        return self._definitions.app.runtime

    @contextlib.asynccontextmanager
    async def running(self, drain: float) -> AsyncIterator[None]:
        """Raises `BadFile` if the server does not start, or the file does not fit its tools."""
        async with self._definitions.app:
            watcher = None
            try:
                await self._start()
                watcher = asyncio.create_task(self._watch())
                yield
            finally:
                await end_tasks({watcher} if watcher else set())
                if self._serving:
                    self._retire(self._serving, drain)
                    await asyncio.wait(self._tasks, timeout=drain + 1)
                await end_tasks(self._tasks)
                await self._upstream.close()

    async def tools(self) -> list[types.Tool]:
        """A tool that has changed is listed as it was accepted, and one that is new is not listed."""
        await self._look()
        return [self._listed(definition) for definition in self._shown.values()]

    async def call(self, client: Client, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        await self._look()
        serving = self._serving
        assert serving is not None
        if name in self._shown and name not in serving.tools:
            return replies.notice("held")
        if name not in serving.tools:
            return replies.notice(
                "unknown_tool", f"there is no tool {name!r:.100}. There are: {', '.join(self._shown)}"
            )
        definition, calls = self._shown[name], Calls(self.config, serving, client)
        former = self._former.get(name, [])
        try:
            with serving.in_use():
                result = await calls.make(serving.tools[name], arguments, former, may_begin=self._is_reachable)
        except InvalidValue as error:
            return replies.notice("invalid_arguments", error.reason)
        if result is None:
            return replies.notice("unreachable")
        if result.status in ("failed", "blocked"):
            log.warning("run %s is %s: `corridor show` says why", result.id, result.status)
        if result.code != UPSTREAM_ERROR:
            result = replace(result, reason=self._in_its_names(result.reason))
        return replies.reply_to(result, definition, self._forwarder.errors.get(result.id))

    async def _start(self) -> None:
        config, definitions = self.config, self._definitions
        is_new = await definitions.is_new()
        offered = await first_look(config, self._upstream)
        accepted = {tool: each.definition for tool, each in (await definitions.tables.accepted()).items()}
        check_file(config, offered, accepted)
        self._offered = self._unhidden(offered)
        if is_new:
            await definitions.accept_first(self._offered)
        await self._settle()

    async def _look(self) -> None:
        """See what the server offers now. Those who wait for their turn share one look."""
        seen = self._looks
        async with self._looking:
            if self._looks > seen + 1:  # the first to end may have begun before this caller came
                return
            try:
                self._offered = self._unhidden(await self._upstream.definitions())
                self._is_reachable = True
            except Unreachable as error:
                log.warning("the server gave no tools (%s)", error)
                self._is_reachable = False
            await self._settle()
            self._looks += 1

    async def _settle(self) -> None:
        """Serve just those tools that are offered as they were accepted."""
        offered, definitions = self._offered, self._definitions
        await definitions.compare(offered)
        shown = {tool: definitions.accepted[tool] for tool in offered if tool in definitions.accepted}
        if self._serving and (shown, definitions.held) == (self._shown, self._held):
            return
        self._former = await definitions.former_schemas()
        toolset = toolset_of(self.config, offered | definitions.accepted, self._forwarder.send)
        usable = [tool for tool in shown if tool not in definitions.held]
        for tool in toolset.misfits.keys() & usable:
            log.warning("%r is held until the proxy starts with a file that fits it: %s", tool, toolset.misfits[tool])
        old, was_shown = self._serving, self._shown
        self._serving = Serving({tool: toolset.tools[tool] for tool in usable if tool in toolset.tools}, self._store)
        self._shown, self._held = shown, definitions.held
        if old:
            self._retire(old, 2 * self.config.timeout)
        for name, usable_tool in self._serving.tools.items():
            if self._former.get(name):
                await cancel_misfits(self._serving.app, usable_tool, self.config.tenant)
        for listener in self.listeners if shown != was_shown else ():
            await listener()

    async def _watch(self) -> None:
        while True:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(HELD_POLL):
                    await self._suspect.wait()
            try:
                if self._suspect.is_set():
                    self._suspect.clear()
                    await self._look()
                elif self._held:
                    async with self._looking:
                        await self._settle()
            except StoreError as error:
                log.warning("changes to tools could not be looked up: %s", error)

    def _retire(self, serving: Serving, seconds: float) -> None:
        task = asyncio.create_task(serving.close(seconds))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _unhidden(self, offered: Mapping[str, Definition]) -> dict[str, Definition]:
        return {tool: definition for tool, definition in offered.items() if tool not in self.config.hidden}

    def _listed(self, definition: Definition) -> types.Tool:
        """A client may skip its own confirmation for a read, so that hint is the file's and not the server's."""
        rule = self.config.rules.get(definition["name"])
        hints = definition.get("annotations", {}) | {"readOnlyHint": bool(rule and rule.is_read)}
        return types.Tool.model_validate(definition | {"annotations": hints})

    def _in_its_names(self, message: str) -> str:
        """The gateway speaks of tools by their names in the store, which the client does not know."""
        names = {self.config.name_of(tool): tool for tool in self._shown}
        return re.sub(r"[\w-]+", lambda word: names.get(word[0], word[0]), message)
