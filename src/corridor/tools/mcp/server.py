"""An MCP server as a set of tools."""

from __future__ import annotations

import asyncio
import contextlib
import json
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import TYPE_CHECKING, Any, TypeVar

from corridor.errors import ToolError, UsageError
from corridor.kernel.run import Run, scope_of
from corridor.store.keys import KeyForm
from corridor.tools.call import Call
from corridor.tools.decisions import Gate
from corridor.tools.declare import Tool, check_name
from corridor.tools.declared import DEFAULT_TIMEOUT
from corridor.tools.mcp.connection import LIST_TIMEOUT, REJECTED, Endpoint, Link, list_tools
from corridor.tools.mcp.credentials import credentials_of, struck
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
        self._links: dict[tuple[asyncio.AbstractEventLoop, str], Link] = {}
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
        for key in [key for key in self._links if key[0] is loop]:
            if link := self._links.pop(key, None):
                await link.close()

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
        link = await self._link(run.tenant, secrets)
        credentials = credentials_of(link.endpoint, secrets)
        try:
            async with asyncio.timeout(LIST_TIMEOUT):
                tools = await link.ask(list_tools)
        except Exception as error:
            why = scrub(str(error), credentials) or f"no answer within {LIST_TIMEOUT:g} seconds"
            raise ToolError(f"the MCP server {self.name!r} gave no tools ({why}): check its command or URL") from None
        offered = [tool.name for tool in tools]
        if unknown := sorted({*self.reads, *self.writes, *(self.allow or ())} - set(offered)):
            raise UsageError(f"the MCP server {self.name!r} has no tool {unknown[0]!r}. It has {offered}")
        listed: list[dict[str, Any]] = [
            {
                "name": tool.name,
                "description": scrub(tool.description or "", credentials),
                "schema": tool.input_schema,
            }
            for tool in tools
        ]
        return [tool for tool in listed if self.allow is None or tool["name"] in self.allow]

    def key_forms(self) -> set[KeyForm]:
        keys = {remote: write.key for remote, write in self.writes.items() if write.key}
        return {KeyForm(self.name_of(remote), tuple(sorted(key))) for remote, key in keys.items()}

    def name_of(self, remote: str) -> str:
        return tool_name(self.prefix + remote)

    def _declare(self, listed: dict[str, Any]) -> Tool[..., Any]:
        remote, parameters = listed["name"], RemoteParameters(listed["schema"])
        write = None if remote in self.reads else self.writes.get(remote, McpWrite())

        async def function(call: Call, /, **arguments: Any) -> Json:
            return await self._call(call, remote, parameters.to_send(arguments), write)

        options = write or self.read_options.get(remote, McpRead())
        name, secrets = self.name_of(remote), tuple(self.secrets.values())
        return remote_tool(name, function, parameters, listed["description"], options, self._timeout, secrets)

    async def _call(self, call: Call, remote: str, arguments: dict[str, Any], write: McpWrite | None) -> Json:
        from mcp.shared.exceptions import MCPError

        secrets = {name: call.secret(name) for name in self.secrets.values()}
        link = await self._link(call.tenant, secrets)
        credentials = credentials_of(link.endpoint, secrets)

        def send(client: Client) -> Awaitable[CallToolResult]:
            return client.call_tool(remote, arguments, meta=meta_of(call))

        if write is None:
            data = read_result(await _answer(link.ask(send), credentials), ToolError, credentials)
            return parsed(data) if self.read_options.get(remote, McpRead()).trusted else data
        try:
            # A connection that died unnoticed would make this write's outcome unknown, though it was never sent.
            await _answer(link.ask(lambda client: client.list_tools(cache_mode="bypass")), credentials)
        except Exception as error:
            raise ToolError(f"the MCP server {self.name!r} cannot be reached", code="unreachable") from error
        try:
            result = await _answer(link.send(send), credentials)
        except MCPError as error:
            # No code proves that nothing was done: an SDK says "invalid parameters" of a tool's bad result too.
            if write.trust_errors and error.code in REJECTED:
                raise ToolError(str(error)) from None
            raise
        return read_result(result, ToolError if write.trust_errors else RuntimeError, credentials)

    async def _link(self, tenant: str, secrets: dict[str, str]) -> Link:
        key = asyncio.get_running_loop(), tenant if secrets else ""
        settings = self._settings | {where: secrets[name] for where, name in self.secrets.items()}
        old = self._links.get(key)
        if old and old.endpoint.settings == settings:
            return old
        new = self._links[key] = Link(Endpoint(self._command, self._url, settings))
        if old:
            await old.close()
        return new


async def _answer(request: Awaitable[T], credentials: Mapping[str, str]) -> T:
    try:
        return await request
    except Exception as error:
        failure = struck(error, credentials)
    raise failure


def tool_name(wanted: str) -> str:
    """A name that every provider takes. The digest keeps `a.b` apart from `a_b`."""
    if re.fullmatch(r"[A-Za-z0-9_-]{1,64}", wanted):
        return wanted
    digest = sha256(wanted.encode("utf-8", "replace")).hexdigest()[:6]
    return f"{re.sub(r'[^A-Za-z0-9_-]', '_', wanted)[:57]}_{digest}"


def remote_tool(
    name: str,
    function: Callable[..., Awaitable[Json]],
    parameters: RemoteParameters,
    description: str,
    options: McpRead | McpWrite,
    timeout: float,
    secrets: tuple[str, ...] = (),
) -> Tool[..., Any]:
    """`function` takes a `Call`, then the arguments by name."""
    read = write = None
    if isinstance(options, McpRead):
        read = read_rules(name, parameters.names, gates=options.gates, trusted=options.trusted)
    else:
        write = write_rules(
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
    result = codec_for(UNTYPED)
    return Tool(name, function, True, parameters, result, description, timeout, secrets, write, options.rate, read)


def meta_of(call: Call) -> Any:
    return {"corridor/tenant": call.tenant, "corridor/idempotency-key": call.key}


def read_result(result: CallToolResult, failure: type[Exception], credentials: Mapping[str, str]) -> Json:
    """Its data, or else its text. An error is raised as `failure`."""
    text = scrub("\n".join(_text_of(block) for block in result.content), credentials)
    if result.is_error:
        raise failure(text or "the server reported an error")
    data = scrub(result.structured_content, credentials)
    if data is None:
        return text
    # The SDK wraps a result that is no object.
    return data["result"] if isinstance(data, dict) and list(data) == ["result"] else data


def parsed(data: Json) -> Json:
    """Many servers send their data as JSON in a text."""
    if isinstance(data, str) and data.lstrip().startswith(("{", "[")):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(data)
    return data


def _text_of(block: Any) -> str:
    inner = getattr(block, "resource", block)
    return str(inner.text if hasattr(inner, "text") else f"[{block.type}: {getattr(inner, 'uri', 'not shown')}]")
