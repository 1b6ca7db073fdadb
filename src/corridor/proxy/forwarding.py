"""The body of every proxied tool: send the call that the gateway has let through, and say what came of it."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Any

from mcp.shared.exceptions import MCPError
from mcp.types import CallToolResult

from corridor.errors import ToolError
from corridor.kernel.execution import CALLERS_PATIENCE
from corridor.proxy.definitions import is_same
from corridor.proxy.rules import DATA
from corridor.proxy.upstream import Definition, Unreachable, Upstream, as_sent
from corridor.tools.call import Call
from corridor.tools.mcp.connection import REJECTED
from corridor.tools.mcp.server import McpRead, McpWrite, parsed, read_result
from corridor.tools.rates import RetryAfter
from corridor.values.packing import Json

UPSTREAM_ERROR = "upstream_error"
TRY_AGAIN_IN = CALLERS_PATIENCE + 5  # a client would be kept waiting through any shorter time, again and again
_ERRORS_KEPT = 256


class Forwarder:
    """The journal keeps only an error's text, so `errors` has the latest ones whole, by run."""

    def __init__(self, upstream: Upstream, timeout: float, on_change: Callable[[], object]) -> None:
        self.errors: dict[str, CallToolResult | MCPError] = {}
        self._upstream = upstream
        self._timeout = timeout
        self._on_change = on_change

    async def send(
        self, call: Call, definition: Definition, options: McpRead | McpWrite, arguments: dict[str, Any]
    ) -> Json:
        is_write = isinstance(options, McpWrite)
        # An error from a write may have come after it was made, unless the file says otherwise.
        is_certain = isinstance(options, McpRead) or options.trust_errors
        if is_write or options.gates:
            await self._require(definition)
        self.errors.pop(call.run_id, None)
        try:
            result = await self._upstream.call(call, definition["name"], arguments, is_write=is_write)
        except MCPError as error:
            self._keep(call, error)
            if is_certain and (not is_write or error.code in REJECTED):
                raise ToolError(error.message, code=UPSTREAM_ERROR) from None
            raise
        if result.is_error:
            self._keep(call, result)
        try:
            data = read_result(result, RuntimeError, {})
        except RuntimeError as error:
            if is_certain:
                raise ToolError(str(error), code=UPSTREAM_ERROR) from None
            raise
        if isinstance(options, McpRead) and options.trusted:
            return as_sent(result) | {DATA: parsed(data)}
        return as_sent(result)

    async def _require(self, definition: Definition) -> None:
        """The call may have waited for days. It waits on, with its approval, unless its tool is there as it was."""
        try:
            async with asyncio.timeout(self._timeout / 2):  # past the tool's timeout, it would count as sent
                offered = await self._upstream.definitions()
        except (Unreachable, TimeoutError):
            raise RetryAfter(TRY_AGAIN_IN, "the server cannot be reached") from None
        if not is_same(offered.get(definition["name"]), definition):
            self._on_change()
            raise RetryAfter(TRY_AGAIN_IN, "its tool has changed on the server")

    def _keep(self, call: Call, error: CallToolResult | MCPError) -> None:
        self.errors[call.run_id] = error
        if len(self.errors) > _ERRORS_KEPT:
            del self.errors[next(iter(self.errors))]
