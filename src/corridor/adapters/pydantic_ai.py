"""Corridor's tools for a Pydantic AI agent. A held call is an approval in `DeferredToolRequests`."""

from __future__ import annotations

import copy
import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from corridor.adapters.binding import Binding, Caller, Name, Settings, bind
from corridor.app import App
from corridor.errors import UsageError
from corridor.extras import how_to_install
from corridor.tools.declare import Tool

try:
    import pydantic_ai
    from pydantic_ai import ApprovalRequired, ModelResponse, RunContext, ToolDefinition, ToolFailed, UserError
    from pydantic_ai.messages import ToolReturnPart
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
    return [_Gated(binding, settings).tool for binding in bind(app, tools)]


class _Gated:
    """Pydantic AI tells a tool nothing of a denial, so one is looked for wherever the tool's code does run."""

    def __init__(self, binding: Binding, settings: Settings[RunContext[Any]]) -> None:
        self._binding = binding
        self._settings = settings
        # Not `Tool.from_schema`, which ends the run if a model's arguments are not an object.
        self.tool = pydantic_ai.Tool(
            self._call,
            takes_ctx=True,
            name=binding.tool.name,
            description=binding.tool.description,
            prepare=self._prepare,
            args_validator=_note_call,
        )

    async def _call(self, run: RunContext[Any], /, **args: Any) -> str:
        reply = _last_reply(run)
        if reply and reply.run_id != run.run_id and run.tool_call_approved:
            await _withdraw_the_denied(run, reply)
        result = await self._binding.call(args, self._caller(run), _place(run, reply, run.tool_call_id))
        if result.status == "waiting":  # whatever `run.tool_call_approved` says
            raise ApprovalRequired({"corridor": self._binding.held(result)})
        if result.status != "done":
            raise ToolFailed(result.for_model())  # a `ModelRetry` would end the run at the second denial
        return result.for_model()

    async def _prepare(self, run: RunContext[Any], definition: ToolDefinition) -> ToolDefinition:
        """It runs before each request to the model, which must not be told that a write which was sent is denied."""
        reply = _last_reply(run)
        if reply and self._binding.can_wait and not run.in_durable_context:  # a workflow may not reach the store
            _step_of(reply).tools.add(self)
            for answer in _answers_to(run, reply):
                if answer.outcome == "denied" and (too_late := await self.withdraw(run, reply, answer.tool_call_id)):
                    answer.content, answer.outcome = too_late, "success"
        return replace(definition, parameters_json_schema=copy.deepcopy(self._binding.tool.parameters.schema))

    async def withdraw(self, run: RunContext[Any], reply: ModelResponse, call_id: str) -> str | None:
        """Another tool's call is not found. Its name cannot tell, as a toolset may rename this one."""
        return await self._binding.withdraw(self._caller(run), _place(run, reply, call_id))

    def _caller(self, run: RunContext[Any]) -> Caller:
        return self._settings.caller(run, session=run.conversation_id, by=run.user_id)


@dataclass
class _Step:
    """Corridor's tools in the step that answers one reply, and the calls that it is about to run."""

    tools: set[_Gated] = field(default_factory=set)
    to_run: set[str | None] = field(default_factory=set)


_steps: dict[int, _Step] = {}


def _step_of(reply: ModelResponse) -> _Step:
    """Each resume has its own copy of the reply."""
    if id(reply) not in _steps:
        _steps[id(reply)] = _Step()
        weakref.finalize(reply, _steps.pop, id(reply), None)
    return _steps[id(reply)]


async def _note_call(run: RunContext[Any], /, **args: Any) -> None:
    if reply := _last_reply(run):
        _step_of(reply).to_run.add(run.tool_call_id)


async def _withdraw_the_denied(run: RunContext[Any], reply: ModelResponse) -> None:
    """A run that pauses again makes no request, so `_prepare` would see these denials only at some later resume.

    A resume decides every open call, and validates those that it approves before it runs any. The rest are denied.
    """
    step = _step_of(reply)
    others = step.to_run | {answer.tool_call_id for answer in _answers_to(run, reply)}
    for call in reply.tool_calls:
        for tool in step.tools if call.tool_call_id not in others else ():
            await tool.withdraw(run, reply, call.tool_call_id)


def _last_reply(run: RunContext[Any]) -> ModelResponse | None:
    try:
        return next((message for message in reversed(run.messages) if isinstance(message, ModelResponse)), None)
    except UserError:  # a Temporal activity is not sent the messages
        return None


def _answers_to(run: RunContext[Any], reply: ModelResponse) -> list[ToolReturnPart]:
    later = takewhile(lambda message: message is not reply, reversed(run.messages))
    return [part for message in later for part in message.parts if isinstance(part, ToolReturnPart)]


def _place(run: RunContext[Any], reply: ModelResponse | None, call_id: str | None) -> list[object]:
    """The reply that made the call, and the call's id, which is unique only within that reply.

    The arguments are left out, so that `override_args` is refused, and does not make a second write beside a held one.
    """
    if reply is None:
        return [run.run_id, run.run_step, call_id]
    return [reply.run_id, reply.timestamp.timestamp(), call_id]
