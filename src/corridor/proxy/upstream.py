"""The server behind the proxy. Whatever comes from it has its secrets taken out here."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Mapping
from typing import Any, TypeAlias

from mcp import Client
from mcp.types import CallToolResult

from corridor.errors import ToolError
from corridor.tools.call import Call
from corridor.tools.mcp.connection import LIST_TIMEOUT, Endpoint, Link, list_tools
from corridor.tools.mcp.credentials import struck
from corridor.tools.mcp.server import meta_of
from corridor.tools.secrets import scrub
from corridor.values.packing import Json

Definition: TypeAlias = dict[str, Json]  # a tool, as MCP lists it
_DEFINING = {"name", "title", "description", "input_schema", "output_schema", "annotations", "icons"}


class Unreachable(ToolError):
    """The server did not list its tools."""


class Upstream:
    def __init__(self, endpoint: Endpoint, secrets: Mapping[str, str]) -> None:
        self._link = Link(endpoint)
        self._secrets = secrets

    async def definitions(self) -> dict[str, Definition]:
        """Its tools as they are now, with all of each that a client could show to a model."""
        try:
            async with asyncio.timeout(LIST_TIMEOUT):
                tools = await self._link.ask(list_tools)
        except Exception as error:
            why = str(struck(error, self._secrets)) or f"no answer within {LIST_TIMEOUT:g} seconds"
        else:
            listed = [
                tool.model_dump(mode="json", by_alias=True, exclude_none=True, include=_DEFINING) for tool in tools
            ]
            return {definition["name"]: definition for definition in self._clean(listed)}
        raise Unreachable(why, code="unreachable")

    async def call(self, call: Call, tool: str, arguments: dict[str, Any], *, is_write: bool) -> CallToolResult:
        """Raises `MCPError` if the server answers with one, and `ConnectionError` if it does not answer."""

        def send(client: Client) -> Awaitable[CallToolResult]:
            return client.call_tool(tool, arguments, meta=meta_of(call))

        try:
            result = await (self._link.send(send) if is_write else self._link.ask(send))
        except Exception as error:
            failure = struck(error, self._secrets)
        else:
            return CallToolResult.model_validate(self._clean(as_sent(result)))
        raise failure  # out here, so that the first error is not chained to it

    async def close(self) -> None:
        await self._link.close()

    def _clean(self, data: Json) -> Json:
        return scrub(data, self._secrets)


def as_sent(result: CallToolResult) -> dict[str, Json]:
    """Less what the protocol says of the upstream's own connection."""
    sent = result.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude={"result_type", "meta"})
    meta = {key: value for key, value in (result.meta or {}).items() if not key.startswith("io.modelcontextprotocol/")}
    return sent | {"_meta": meta} if meta else sent
