"""Flows as MCP tools, over Streamable HTTP.

It keeps no sessions, so every call is authenticated by itself and any server process can take it. The client is a
model, so there is no tool that decides a request, and no argument that sets a context.
"""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import json
import re
import time
from collections.abc import Iterable
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from corridor.errors import CorridorError, InvalidValue, NotFound
from corridor.flows.flow import Flow
from corridor.server.bodies import jsonable
from corridor.server.caller import Caller
from corridor.server.guard import replaying
from corridor.server.refusals import refusal_for
from corridor.server.schemas import input_schema
from corridor.server.service import Service
from corridor.store.protocol import RunRow

PATIENCE = 45.0  # under most clients' timeout; after it, the answer is the run's id
PROGRESS_EVERY = 1.0
_GET_RUN = types.Tool(
    name="get_run",
    description="See how a run stands that was still running, or waiting for a person. Never start it again.",
    input_schema={"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]},
    annotations=types.ToolAnnotations(read_only_hint=True),
)


class McpEndpoint:
    def __init__(self, flows: Iterable[Flow[Any, Any]]) -> None:
        self._flows: dict[str, Flow[Any, Any]] = {}
        for flow in flows:
            name = re.sub(r"[^A-Za-z0-9_-]", "_", flow.name)[:56]
            while name in self._flows or name == _GET_RUN.name:
                name += "_"
            self._flows[name] = flow

    async def start(self, service: Service) -> None:
        """Returns once it can take a request."""
        ready: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        task = service.spawn(self._work(ready))
        service.loops.append(task)
        await asyncio.wait([ready, task], return_when=asyncio.FIRST_COMPLETED)
        if task.done():
            task.result()

    async def _work(self, ready: asyncio.Future[None]) -> None:
        """It has a task to itself, or its task group would wrap the errors of whatever app we are mounted in."""
        self._json, self._streaming = self._manager(json_response=True), self._manager(json_response=False)
        async with self._json.run(), self._streaming.run():
            ready.set_result(None)
            await asyncio.Event().wait()

    def _manager(self, *, json_response: bool) -> StreamableHTTPSessionManager:
        server: Server[Any] = Server("corridor", on_list_tools=self._list, on_call_tool=self._call)
        # The guard has held the body to its tenant's limit already.
        return StreamableHTTPSessionManager(
            server, json_response=json_response, stateless=True, max_request_body_size=2**40
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        caller: Caller = request.state.caller
        caller.require("runner")
        manager = self._streaming if await _wants_progress(request) else self._json
        with caller.service.quotas.stream(caller.tenant):
            await manager.handle_request(scope, replaying(await request.body(), receive), send)

    async def _list(self, context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        tools = [
            types.Tool(name=name, description=flow.description or None, input_schema=_arguments_schema(flow))
            for name, flow in self._flows.items()
        ]
        return types.ListToolsResult(tools=[*tools, _GET_RUN])

    async def _call(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        assert context.request is not None
        caller: Caller = context.request.state.caller
        try:
            run = await self._run_for(caller, params.name, params.arguments or {})
            detail = await caller.reader.for_end_user().detail(await _settled(caller, run, context))
        except CorridorError as error:
            refusal = refusal_for(error)
            content: list[types.ContentBlock] = [types.TextContent(text=refusal.reason)]
            return types.CallToolResult(content=content, structured_content=refusal.body(), is_error=True)
        shown = {name: jsonable(getattr(detail, name)) for name in ("id", "status", "output", "reason", "report")}
        text = json.dumps(shown, ensure_ascii=False).encode(errors="replace").decode()
        return types.CallToolResult(
            content=[types.TextContent(text=text)],
            structured_content=json.loads(text),
            is_error=detail.status not in ("done", "waiting", "running"),
        )

    async def _run_for(self, caller: Caller, name: str, arguments: dict[str, Any]) -> RunRow:
        if name == _GET_RUN.name:
            return await caller.reader.run(str(arguments.get("id", "")))
        if name not in self._flows:
            raise NotFound(f"there is no tool {name!r}. The tools are: {', '.join([*self._flows, _GET_RUN.name])}")
        flow = self._flows[name]
        if "properties" in input_schema(flow):
            return await caller.start(flow.name, arguments)
        if set(arguments) - {"input"}:
            raise InvalidValue(f"{name} takes no argument but `input`")
        return await caller.start(flow.name, arguments.get("input"))


def _arguments_schema(flow: Flow[Any, Any]) -> dict[str, Any]:
    """The fields of the flow's input; or, if that has none, the one argument `input`."""
    schema = input_schema(flow)
    if "properties" in schema:
        return schema
    if schema == {"type": "null"}:
        return {"type": "object", "properties": {}}
    shared = {"$defs": schema.pop("$defs")} if "$defs" in schema else {}
    return {"type": "object", "properties": {"input": schema}, "required": ["input"], **shared}


async def _wants_progress(request: Request) -> bool:
    """Progress needs an event stream. Any other request is answered in JSON, which every client can read."""
    try:
        token = (await request.json())["params"]["_meta"]["progressToken"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return False
    return token is not None and "text/event-stream" in request.headers.get("accept", "")


async def _settled(caller: Caller, run: RunRow, context: ServerRequestContext[Any]) -> RunRow:
    """The run once it has ended or waits, or as it stands when patience runs out."""
    ticks, next_tick = itertools.count(1), time.monotonic()
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(PATIENCE), contextlib.aclosing(caller.reader.follow(run, 2**31)) as feed:
            async for item in feed:
                if isinstance(item, RunRow) and caller.service.is_at_rest(item):
                    return item
                if time.monotonic() >= next_tick:
                    # With the id, a client that loses the call can use `get_run` and need not start it again.
                    await context.session.report_progress(next(ticks), message=f"the run {run.id} is running")
                    next_tick = time.monotonic() + PROGRESS_EVERY
    return await caller.reader.run(run.id)
