"""Calling a tool's function, and taking what it returns or raises into the journal's terms."""

from __future__ import annotations

from collections.abc import Coroutine, Mapping
from typing import Any

from corridor.errors import ToolError
from corridor.kernel.failures import describe
from corridor.threads import call_off_loop
from corridor.tools.call import Call
from corridor.tools.declared import Declared
from corridor.tools.secrets import scrub, what_went_wrong
from corridor.values.packing import Json


def call_body(tool: Declared[Any], call: Call | None, args: dict[str, Json]) -> Coroutine[Any, Any, Any]:
    values = tool.parameters.decode(args)
    return call_off_loop(tool.function, call, **values) if tool.takes_call else call_off_loop(tool.function, **values)


def encode_result(tool: Declared[Any], value: Any, secrets: Mapping[str, str]) -> tuple[Json, Any]:
    label = f"the result of {tool.name}"
    data, value = tool.result.encode(value, label)
    if secrets and (clean := scrub(data, secrets)) != data:
        return clean, tool.result.decode(clean, label)
    return data, value


def tool_error(name: str, error: BaseException, secrets: Mapping[str, str], code: str = "failed") -> ToolError:
    """Only a `ToolError`'s own text is meant for a model. Any other could hold a credential, so it goes in `detail`."""
    if isinstance(error, ToolError):
        return ToolError(scrub(describe(error), secrets), code=error.code)
    problem = "returned a result that does not fit its type" if code == "invalid_result" else "failed unexpectedly"
    failure = ToolError(f"{name} {problem}", code=code)
    failure.detail = what_went_wrong(error, secrets)
    return failure
