"""What a client is told of its call. The server's own answer passes as it is, and the proxy's words come after it."""

from __future__ import annotations

import contextlib
from typing import Any

from jsonschema import Draft202012Validator, validators
from mcp.shared.exceptions import MCPError
from mcp.types import CallToolResult, TextContent
from pydantic import ValidationError
from referencing import Registry

from corridor.proxy.forwarding import UPSTREAM_ERROR
from corridor.proxy.upstream import Definition
from corridor.runtime.calls import LATE_CANCEL, CallResult
from corridor.values.packing import as_json, as_text

_AGAIN = "Do not try another way: make the same call again later, with the same arguments"
_MESSAGES = {
    "pending": f"this call has not been sent, as it waits for a person's approval or for the server. {_AGAIN}",
    "in_doubt": f"it is not known whether this call took effect. A person will find out. {_AGAIN}",
    "failed": f"this call could not be completed for now. An operator can see why. {_AGAIN}",
    "cancelled": "this call was cancelled by an operator. Do not make it again",
    "held": f"this tool has changed on the server, and cannot be called until an operator has accepted that. {_AGAIN}",
    "unreachable": f"the server cannot be reached, so nothing was sent. {_AGAIN}",
}
_STOPPED = {"failed": "failed", "blocked": "failed", "cancelled": "cancelled"}


def notice(status: str, message: str = "", **more: Any) -> CallToolResult:
    """It is an error, as a client would otherwise hold it to the tool's output schema, and a model take it for done."""
    return _with_notice(CallToolResult(content=[], is_error=True), status, message or _MESSAGES[status], **more)


def reply_to(
    result: CallResult[Any], definition: Definition, error: CallToolResult | MCPError | None
) -> CallToolResult:
    """`error` is what the server answered, if it refused. Raises it again if it was an error of the protocol."""
    if result.status == "done":
        answer = _answer(result.output, definition)
        if answer is None:
            return notice("done", "this call took effect, but its result is not known", run=result.id)
        return _with_notice(answer, result.code, result.reason, run=result.id) if result.code else answer
    if result.status == "gave_up" and result.code == UPSTREAM_ERROR:
        if isinstance(error, MCPError):
            raise MCPError(error.code, error.message, error.data)
        return error or CallToolResult(content=[TextContent(text=result.reason)], is_error=True)
    if result.status == "gave_up":
        return notice(result.code, result.reason, run=result.id)
    if result.status == "cancelled" and result.code:
        return notice("cancelled", LATE_CANCEL[result.code], run=result.id)
    status = _STOPPED.get(result.status, "pending")
    if any(request.kind == "in_doubt" for request in result.requests):
        status = "in_doubt"
    if isinstance(error, MCPError):
        error = CallToolResult(content=[TextContent(text=error.message)], is_error=True)
    where = {"run": result.id, "requests": [request.id for request in result.requests]}
    if error and status == "in_doubt":
        return _with_notice(error, status, _MESSAGES[status], **where)
    return notice(status, "", **where)


def _with_notice(result: CallToolResult, status: str, message: str, **more: Any) -> CallToolResult:
    """In the text for a model, and in `_meta` for the code round it."""
    text = TextContent(text=as_text({"status": status, "message": message}))
    meta = {f"corridor/{name}": value for name, value in {"status": status, **more}.items()}
    return result.model_copy(update={"content": [*result.content, text], "meta": (result.meta or {}) | meta})


def _answer(output: Any, definition: Definition) -> CallToolResult | None:
    """What the server sent; or what a person gave for a write in doubt, if the tool could have returned that."""
    data = as_json(output)
    if isinstance(data, dict) and "content" in data:
        with contextlib.suppress(ValidationError):
            return CallToolResult.model_validate(data)
    text = "This call took effect." if data is None else as_text(data)
    if "outputSchema" not in definition:
        return CallToolResult(content=[TextContent(text=text)])
    for structured in (data, {"result": data}):
        if isinstance(structured, dict) and _fits(structured, definition["outputSchema"]):
            return CallToolResult(content=[TextContent(text=text)], structured_content=structured)
    return None


def _fits(value: Any, schema: dict[str, Any]) -> bool:
    try:
        return bool(validators.validator_for(schema, Draft202012Validator)(schema, registry=Registry()).is_valid(value))
    except Exception:  # the schema is the server's, and may be unusable
        return False
