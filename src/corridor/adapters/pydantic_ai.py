"""Corridor's tools for a Pydantic AI agent. A held call is an approval in `DeferredToolRequests`."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from corridor.adapters.binding import Binding, Name, Settings, bind
from corridor.app import App
from corridor.errors import UsageError
from corridor.extras import how_to_install
from corridor.tools.declare import Tool

try:
    import pydantic_ai
    from pydantic_ai import ApprovalRequired, ModelResponse, RunContext, ToolDefinition, ToolFailed, UserError
except ModuleNotFoundError as error:
    raise UsageError(f"this adapter needs {error.name}. {how_to_install('pydantic-ai')}") from None

__all__ = ["corridor_tools"]


def corridor_tools(
    app: App,
    tools: Sequence[Tool[Any, Any]] | None = None,
    *,
    tenant: Name[RunContext[Any]] = None,
    context: Callable[[RunContext[Any]], Any] | Mapping[str, Any] | None = None,
    session: Name[RunContext[Any]] = None,
    by: Name[RunContext[Any]] = None,
) -> list[pydantic_ai.Tool[Any]]:
    """The app's tools as Pydantic AI's. Each option is a value, or a function of the call's `RunContext`.

    The session is the run's `conversation_id`, and `by` its `user_id`, unless the options name others.
    """
    settings = Settings(tenant, context, session, by)
    return [_gated(binding, settings) for binding in bind(app, tools)]


def _gated(binding: Binding, settings: Settings[RunContext[Any]]) -> pydantic_ai.Tool[Any]:
    async def call(run: RunContext[Any], /, **args: Any) -> str:
        caller = settings.caller(run, session=run.conversation_id, by=run.user_id)
        result = await binding.call(args, caller, _place(run))
        if result.status == "waiting":  # whatever `run.tool_call_approved` says
            raise ApprovalRequired({"corridor": binding.held(result)})
        if result.status != "done":
            raise ToolFailed(result.for_model())  # a `ModelRetry` would end the run at the second denial
        return result.for_model()

    async def with_schema(run: RunContext[Any], definition: ToolDefinition) -> ToolDefinition:
        return replace(definition, parameters_json_schema=copy.deepcopy(tool.parameters.schema))

    # Not `Tool.from_schema`, which ends the run if a model's arguments are not an object.
    tool = binding.tool
    return pydantic_ai.Tool(call, takes_ctx=True, name=tool.name, description=tool.description, prepare=with_schema)


def _place(run: RunContext[Any]) -> list[object]:
    """The reply that made the call, and the call's id, which is unique only within that reply.

    The arguments are left out, so that `override_args` is refused, and does not make a second write beside a held one.
    """
    try:
        reply = next(message for message in reversed(run.messages) if isinstance(message, ModelResponse))
    except (UserError, StopIteration):  # a Temporal activity is not sent the messages
        return [run.run_id, run.run_step, run.tool_call_id]
    return [reply.run_id, reply.timestamp.timestamp(), run.tool_call_id]
