"""An MCP server as a set of tools."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import TYPE_CHECKING, Any, TypeVar

from corridor.errors import ToolError, UsageError
from corridor.extras import how_to_install
from corridor.kernel.run import Run, scope_of
from corridor.store.keys import KeyForm
from corridor.tools.call import Call
from corridor.tools.decisions import Gate
from corridor.tools.declare import Tool, check_name
from corridor.tools.declared import DEFAULT_TIMEOUT
from corridor.tools.mcp.connection import Connection
from corridor.tools.mcp.schema import RemoteParameters
from corridor.tools.rates import Rate
from corridor.tools.rules import Formerly, read_rules, write_rules
from corridor.tools.secrets import resolve_secrets, scrub
from corridor.values.codec import UNTYPED, codec_for
from corridor.values.durations import Duration, seconds_in
from corridor.values.packing import Json
from corridor.values.places import place_making

if TYPE_CHECKING:
    from mcp import Client
    from mcp.types import CallToolResult

T = TypeVar("T")
_MAX_PAGES = 100
_LIST_TIMEOUT = 60.0
_REJECTED = (-32601, -32602)  # JSON-RPC: unknown method, invalid parameters
_INVALID_REQUEST = -32600  # also the SDK's own code for an HTTP answer that it cannot read
_CLOSED = -32000


@dataclass(frozen=True, slots=True)
class McpRead:
    """The options of `@tool.read`, for a remote tool."""

    gates: Sequence[Gate] = ()
    trusted: bool | Sequence[str] = False
    rate: Rate | None = None


@dataclass(frozen=True, slots=True)
class McpWrite:
    """The options of `@tool.write`, for a remote tool.

    Servers report any exception as an error result, even one raised after the write, so an error counts as an unknown
    outcome. Set `trust_errors` if this tool reports one only when it has done nothing.
    """

    gates: Sequence[Gate] | None = None
    key: Sequence[str] | None = None
    reconcile: Callable[..., Any] | None = None
    idempotent: bool | Duration = False
    expires: Duration | None = None
    trust_errors: bool = False
    repeatable: bool = False
    notice: bool = False
    formerly: Formerly = ()
    turns: bool | Sequence[str] = True
    rate: Rate | None = None

    def __post_init__(self) -> None:
        if self.gates is not None and not (isinstance(self.gates, list | tuple) and self.gates):
            raise UsageError(
                f"gates= must be a list of one gate or more, or left out to ask a person; got {self.gates!r}"
            )


class McpServer:
    """Put it in an agent's `tools`, or get its tools in a flow with `await server.tools(run)`.

    Args:
        name: Also the prefix of its tools' names, unless `prefix` gives another.
        command: The program and its arguments, for stdio. It gets a minimal environment, and `env`.
        url: For streamable HTTP, with `headers`.
        reads: The tools that change nothing, with options if it is a dict. Every other is a write, whatever the
            server says.
        writes: Options for its writes. One that is not listed needs a person's approval.
        allow: The only tools to offer. By default, all.
        secrets: Maps a header or an environment variable to a secret's name. Each tenant then has its own connection.
    """

    def __init__(
        self,
        name: str,
        *,
        command: Sequence[str] | None = None,
        url: str | None = None,
        env: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
        reads: Sequence[str] | Mapping[str, McpRead] = (),
        writes: Mapping[str, McpWrite] | None = None,
        allow: Sequence[str] | None = None,
        prefix: str | None = None,
        timeout: Duration = DEFAULT_TIMEOUT,
        secrets: Mapping[str, str] | None = None,
    ) -> None:
        self.name = check_name(name, "server")
        self.made_at = place_making(self)
        if bool(command) == bool(url) or (env and url) or (headers and command):
            raise UsageError(f"the MCP server {name!r} takes either command= with env=, or url= with headers=")
        for option, value in (("command", command), ("reads", reads), ("allow", allow)):
            if isinstance(value, str):
                raise UsageError(f"{option}= of the MCP server {name!r} takes a list of strings, not one string")
        self.reads = frozenset(reads)
        self.read_options = dict(reads) if isinstance(reads, Mapping) else {}
        if not all(isinstance(options, McpRead) for options in self.read_options.values()):
            raise UsageError(f"reads= of the MCP server {name!r} is a list of names, or maps each to an McpRead(...)")
        self.writes = dict(writes or {})
        self.allow = None if allow is None else frozenset(allow)
        self.secrets = dict(secrets or {})
        if both := sorted(self.reads & self.writes.keys()):
            raise UsageError(f"{both[0]!r} is listed as both a read and a write of the MCP server {name!r}")
        if not all(isinstance(options, McpWrite) for options in self.writes.values()):
            raise UsageError(f"writes= of the MCP server {name!r} maps each tool's name to an McpWrite(...)")
        self._command, self._url = [str(part) for part in command or ()], url
        self._settings = dict(env or headers or {})
        self.prefix = f"{name}_" if prefix is None else prefix
        self._timeout = seconds_in(timeout, "timeout")
        self._connections: dict[tuple[asyncio.AbstractEventLoop, str], tuple[dict[str, str], Connection]] = {}
        self._apps: set[tuple[asyncio.AbstractEventLoop, int]] = set()

    async def tools(self, run: Run) -> dict[str, Tool[..., Any]]:
        """Its tools, by prefixed name. The list is journaled, so a run keeps the tools that it started with."""
        self._close_with_app(run)
        tools: dict[str, Tool[..., Any]] = {}
        stand_in = scope_of(run).execution.services.stand_in
        double = stand_in(self) if stand_in else self  # a simulation gives a function that lists the tools
        discover = double if callable(double) else self.discover
        for listed in await run.step(f"discover {self.name}", discover, run, returns=list[dict[str, Any]]):
            if self.allow is None or listed["name"] in self.allow:
                tool = self._declare(listed)
                tools[tool.name] = tool
        return tools

    async def aclose(self) -> None:
        """End its connections and processes. So does closing the last app that used it. A later call reconnects."""
        loop = asyncio.get_running_loop()
        for key in [key for key in self._connections if key[0] is loop]:
            if held := self._connections.pop(key, None):
                await held[1].close()

    def _close_with_app(self, run: Run) -> None:
        services, loop = scope_of(run).execution.services, asyncio.get_running_loop()
        user = loop, id(services)

        services.key_forms |= self.key_forms()

        async def leave() -> None:
            self._apps.discard(user)
            if not any(other is loop for other, _ in self._apps):
                await self.aclose()

        self._apps.add(user)
        services.closers[loop, self] = leave

    async def discover(self, run: Run) -> list[dict[str, Any]]:
        secrets = await resolve_secrets(run, list(self.secrets.values()))
        try:
            async with asyncio.timeout(_LIST_TIMEOUT):
                listed = await self._ask(run.tenant, secrets, _list_tools)
        except Exception as error:
            why = scrub(str(error), secrets) or f"no answer within {_LIST_TIMEOUT:g} seconds"
            raise ToolError(f"the MCP server {self.name!r} gave no tools ({why}): check its command or URL") from None
        offered = [tool["name"] for tool in listed]
        if unknown := sorted({*self.reads, *self.writes, *(self.allow or ())} - set(offered)):
            raise UsageError(f"the MCP server {self.name!r} has no tool {unknown[0]!r}. It has {offered}")
        return [tool for tool in listed if self.allow is None or tool["name"] in self.allow]

    def key_forms(self) -> set[KeyForm]:
        keys = {remote: write.key for remote, write in self.writes.items() if write.key}
        return {KeyForm(self.name_of(remote), tuple(sorted(key))) for remote, key in keys.items()}

    def name_of(self, remote: str) -> str:
        name = self.prefix + remote
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):  # the digest keeps `a.b` apart from `a_b`
            digest = sha256(name.encode("utf-8", "replace")).hexdigest()[:6]
            name = f"{re.sub(r'[^A-Za-z0-9_-]', '_', name)[:57]}_{digest}"
        return name

    def _declare(self, listed: dict[str, Any]) -> Tool[..., Any]:
        remote, parameters = listed["name"], RemoteParameters(listed["schema"])
        name = self.name_of(remote)
        options = None if remote in self.reads else self.writes.get(remote, McpWrite())

        async def function(call: Call, /, **arguments: Any) -> Json:
            return await self._call(call, remote, parameters.to_send(arguments), options)

        rules = (
            None
            if options is None
            else write_rules(
                name,
                parameters.names,
                gates=options.gates,
                key=options.key,
                reconcile=options.reconcile,
                idempotent=options.idempotent,
                expires=options.expires,
                repeatable=options.repeatable,
                notice=options.notice,
                formerly=options.formerly,
                turns=options.turns,
            )
        )
        secrets = tuple(self.secrets.values())
        read = self.read_options.get(remote, McpRead())
        return Tool(
            name,
            function,
            True,
            parameters,
            codec_for(UNTYPED),
            listed["description"],
            self._timeout,
            secrets,
            write=rules,
            rate=(options or read).rate,
            read=read_rules(name, parameters.names, gates=read.gates, trusted=read.trusted),
        )

    async def _call(self, call: Call, remote: str, arguments: dict[str, Any], write: McpWrite | None) -> Json:
        from mcp.shared.exceptions import MCPError

        secrets = {name: call.secret(name) for name in self.secrets.values()}
        meta: Any = {"corridor/tenant": call.tenant, "corridor/idempotency-key": call.key}

        def send(client: Client) -> Awaitable[CallToolResult]:
            return client.call_tool(remote, arguments, meta=meta)

        if write is None:
            return _read_result(await self._ask(call.tenant, secrets, send), ToolError)
        try:
            # A connection that died unnoticed would make this write's outcome unknown, though it was never sent.
            await self._ask(call.tenant, secrets, lambda client: client.list_tools(cache_mode="bypass"))
        except Exception as error:
            raise ToolError(f"the MCP server {self.name!r} cannot be reached", code="unreachable") from error
        try:
            result = await (await self._connection(call.tenant, secrets)).use(send)
        except MCPError as error:
            # No code proves that nothing was done: an SDK says "invalid parameters" of a tool's bad result too.
            if write.trust_errors and error.code in _REJECTED:
                raise ToolError(str(error)) from None
            raise
        return _read_result(result, ToolError if write.trust_errors else RuntimeError)

    async def _ask(self, tenant: str, secrets: dict[str, str], action: Callable[[Client], Awaitable[T]]) -> T:
        """For requests that are safe to repeat: if the server has gone, connect again and try once more."""
        try:
            from mcp.shared.exceptions import MCPError
        except ImportError:
            raise UsageError(f"an MCP server needs the mcp package. {how_to_install('mcp')}") from None

        connection = await self._connection(tenant, secrets)
        try:
            return await connection.use(action)
        except (ConnectionError, MCPError) as error:
            # An HTTP server that has restarted refuses its old session as an invalid request.
            if isinstance(error, MCPError) and error.code not in (_CLOSED, _INVALID_REQUEST):
                raise
        await connection.close()
        return await (await self._connection(tenant, secrets)).use(action)

    async def _connection(self, tenant: str, secrets: dict[str, str]) -> Connection:
        key = asyncio.get_running_loop(), tenant if secrets else ""
        settings = self._settings | {where: secrets[name] for where, name in self.secrets.items()}
        old = self._connections.get(key)
        if old and old[0] == settings and old[1].is_open:
            return old[1]
        self._connections[key] = settings, (new := Connection(self._command, self._url, settings))
        if old:
            await old[1].close()
        return new


async def _list_tools(client: Client) -> list[dict[str, Any]]:
    tools: list[dict[str, Any]] = []
    cursor = None
    for _ in range(_MAX_PAGES):
        page = await client.list_tools(cursor=cursor, cache_mode="bypass")
        tools += [{"name": t.name, "description": t.description or "", "schema": t.input_schema} for t in page.tools]
        if not (cursor := page.next_cursor):
            return tools
    raise ValueError(f"its list goes on past {_MAX_PAGES} pages")


def _read_result(result: CallToolResult, failure: type[Exception]) -> Json:
    text = "\n".join(_text_of(block) for block in result.content)
    if result.is_error:
        raise failure(text or "the server reported an error")
    data = result.structured_content
    if data is None:
        return text
    # The SDK wraps a result that is no object.
    return data["result"] if isinstance(data, dict) and list(data) == ["result"] else data


def _text_of(block: Any) -> str:
    inner = getattr(block, "resource", block)
    return str(inner.text if hasattr(inner, "text") else f"[{block.type}: {getattr(inner, 'uri', 'not shown')}]")
