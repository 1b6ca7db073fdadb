"""The gateway's tools, made from a proxy's file and the server's definitions."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NoReturn, TypeAlias

from corridor.errors import UsageError
from corridor.proxy.config import Config
from corridor.proxy.entries import BadFile
from corridor.proxy.gates import Earlier
from corridor.proxy.rules import require_tool
from corridor.proxy.upstream import Definition, Unreachable, Upstream
from corridor.tools.call import Call
from corridor.tools.caps import caps_of, check_shared
from corridor.tools.declare import Tool
from corridor.tools.gates import after
from corridor.tools.mcp.schema import RemoteParameters
from corridor.tools.mcp.server import McpRead, McpWrite, remote_tool
from corridor.values.money import Amounts
from corridor.values.packing import Json

Send: TypeAlias = Callable[[Call, Definition, McpRead | McpWrite, dict[str, Any]], Awaitable[Json]]


@dataclass(frozen=True, slots=True)
class Toolset:
    """By the server's names. A tool whose rules do not fit it is among `misfits`, and cannot be called."""

    tools: dict[str, Tool[..., Any]]
    misfits: dict[str, BadFile]


def toolset_of(config: Config, definitions: Mapping[str, Definition], send: Send) -> Toolset:
    made = Toolset({}, {})
    for name in dict.fromkeys([*config.rules, *(name for name in definitions if name not in config.hidden)]):
        rule = config.rules.get(name)
        try:
            with (rule.entry if rule else config.entries["upstream"]).blamed():
                tool = _with_rule(config, definitions, name, send)
                writes = [each for each in (*made.tools.values(), tool) if each.write]
                check_shared((each, cap) for each in writes for cap in caps_of(each))
        except BadFile as misfit:
            made.misfits[name] = misfit
        else:
            made.tools[name] = tool
    return made


def check_file(config: Config, offered: Mapping[str, Definition], accepted: Mapping[str, Definition]) -> None:
    """Raises `BadFile`. While a change waits, a rule may fit either the old definition or the new."""
    for entry in config.hidden.values():
        require_tool(entry, {**accepted, **offered})
    old = toolset_of(config, {**offered, **accepted}, _never)
    for name, misfit in toolset_of(config, {**accepted, **offered}, _never).misfits.items():
        if name in old.misfits:
            raise misfit


async def first_look(config: Config, upstream: Upstream) -> dict[str, Definition]:
    try:
        return await upstream.definitions()
    except Unreachable as error:
        problem = f"the server gave no tools ({error}): check its command or URL"
        raise config.entries["upstream"].error(problem) from None


async def checked_tools(config: Config) -> dict[str, Tool[..., Any]]:
    """What the file makes of the server's tools as they are now. None of them can be called."""
    upstream = Upstream(config.endpoint, config.secrets)
    try:
        offered = await first_look(config, upstream)
    finally:
        await upstream.close()
    check_file(config, offered, {})
    return toolset_of(config, offered, _never).tools


def _never(*call: object) -> NoReturn:
    raise AssertionError("a tool that was made only to be checked has been called")


def _with_rule(config: Config, definitions: Mapping[str, Definition], name: str, send: Send) -> Tool[..., Any]:
    rule = config.rules.get(name)
    if rule is None:  # whatever hints the server gives
        return _declare(config, send, definitions[name], McpWrite())
    rule.check(definitions)
    gates = []
    for gate in rule.gates:
        if isinstance(gate, Earlier):
            gate = after(_declare(config, _never, definitions[gate.tool.key], McpRead()), match=gate.match)
        gates.append(gate)
    return _declare(config, send, definitions[name], replace(rule.options, gates=gates) if gates else rule.options)


def _declare(config: Config, send: Send, definition: Definition, options: McpRead | McpWrite) -> Tool[..., Any]:
    name = definition["name"]
    try:
        parameters = RemoteParameters(definition["inputSchema"])
    except (AttributeError, TypeError, ValueError):
        raise UsageError(f"the server's schema for {name!r} cannot be used: list that tool under `hide:`") from None
    if rule := config.rules.get(name):
        parameters.amounts = Amounts({(argument,): money for argument, money in rule.money.items()})

    async def function(call: Call, /, **arguments: Any) -> Json:
        return await send(call, definition, options, parameters.to_send(arguments))

    if isinstance(options, McpWrite):
        options = replace(options, formerly=[config.name_of(old) for old in options.formerly])
    description = definition.get("description", "")
    return remote_tool(config.name_of(name), function, parameters, description, options, config.timeout)
