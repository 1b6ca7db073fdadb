"""Calling a tool's function, and taking what it returns or raises into the journal's terms."""

from __future__ import annotations

from collections.abc import Coroutine, Mapping
from typing import TYPE_CHECKING, Any

from corridor.errors import ToolError
from corridor.kernel.failures import describe
from corridor.kernel.plain import Json
from corridor.kernel.strand import call_off_loop
from corridor.tools.call import Call, scrub

if TYPE_CHECKING:
    from corridor.tools.declare import Tool


def call_body(tool: Tool[Any, Any], call: Call | None, args: dict[str, Json]) -> Coroutine[Any, Any, Any]:
    values = tool.parameters.decode(args)
    return call_off_loop(tool.function, call, **values) if tool.takes_call else call_off_loop(tool.function, **values)


def encode_result(tool: Tool[Any, Any], value: Any, secrets: Mapping[str, str]) -> tuple[Json, Any]:
    label = f"the result of {tool.name}"
    data, value = tool.result.encode(value, label)
    if secrets and (clean := scrub(data, secrets)) != data:
        return clean, tool.result.decode(clean, label)
    return data, value


def tool_error(error: BaseException, secrets: Mapping[str, str], code: str = "failed") -> ToolError:
    return ToolError(scrub(describe(error), secrets), code=error.code if isinstance(error, ToolError) else code)
