"""Corridor's tools for the OpenAI Agents SDK. A held call is one of the run's `interruptions`."""

from __future__ import annotations

import copy
import json
import uuid
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from corridor.adapters.binding import NOT_AN_OBJECT, Binding, Caller, Name, Settings, bind
from corridor.app import App
from corridor.errors import UsageError
from corridor.extras import how_to_install
from corridor.runtime.calls import CallResult
from corridor.tools.declare import Tool
from corridor.values.canonical import canonical
from corridor.values.context import encode_context

try:
    from agents import FunctionTool, ItemHelpers, RunContextWrapper, RunState, ToolApprovalItem, UserError
    from agents.strict_schema import ensure_strict_json_schema
    from agents.tool_context import ToolContext
except ModuleNotFoundError as error:
    raise UsageError(f"this adapter needs {error.name}. {how_to_install('openai-agents')}") from None

__all__ = ["corridor_tools", "release_decided"]


def corridor_tools(
    app: App,
    tools: Sequence[Tool[Any, Any]] | None = None,
    *,
    tenant: Name[RunContextWrapper[Any]] = None,
    context: Callable[[RunContextWrapper[Any]], Any] | Mapping[str, Any] | None = None,
    session: Name[RunContextWrapper[Any]] = None,
    by: Name[RunContextWrapper[Any]] = None,
) -> list[FunctionTool]:
    """The app's tools as the SDK's. Each option is a value, or a function of the run's `RunContextWrapper`.

    `session` must name the conversation, as the SDK tells a tool of none.
    """
    if session is None:
        raise UsageError(
            "without a session, a model that repeated a call could pay twice. Name the conversation, as in "
            "corridor_tools(app, session=lambda run: run.context.conversation_id)",
            code="no_session",
        )
    settings = Settings(tenant, context, session, by)
    return [_Gated(binding, settings).function_tool for binding in bind(app, tools)]


async def release_decided(state: RunState[Any, Any], context: Any = None) -> None:
    """Carry on a paused run's calls that Corridor no longer holds, so that `Runner.run` pauses only for the rest.

    `context` is the run's own, as given to `Runner.run`. Interruptions of other tools are left alone. Calls that
    `state.reject` has turned down are withdrawn.
    """
    saved = state.to_json(context_serializer=lambda _: {})
    undecided = []
    for item in state.get_interruptions():
        for tool in item.agent.tools:
            gated = getattr(tool, "on_invoke_tool", None)
            if isinstance(gated, _Gated) and tool.name == item.tool_name:
                behind = list(_runs_behind(item, saved))
                inputs = [ItemHelpers.input_to_new_input_list(each["original_input"]) for each in behind]
                runs = [RunContextWrapper(context, turn_input=said) for said in inputs]
                rejected = [run for run, each in zip(runs, behind, strict=True) if _is_rejected(item, each)]
                for run in rejected:
                    if too_late := await gated.withdraw(item, run):
                        state.reject(item, rejection_message=too_late)
                if not rejected:
                    undecided.append((gated, item, runs))
    for gated, item, runs in undecided:  # last, as one may be the same call as one that was rejected
        if not await gated.is_still_held(item, runs):
            state.approve(item)


def _is_rejected(item: ToolApprovalItem, saved: Mapping[str, Any]) -> bool:
    for entry in saved["context"].get("function_tool_approvals", ()):
        decision = entry["decision"]
        is_for_its_tool = (entry["agent"]["name"], entry["tool_key"]) == (item.agent.name, item.qualified_name)
        always = is_for_its_tool and decision.get("default_decision") is False
        if item.call_id in decision["rejected"] or (always and item.call_id not in decision["approved"]):
            return True
    return False


def _runs_behind(item: ToolApprovalItem, saved: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """The state of the run that made this call. An agent that is used as a tool has a run, and an input, of its own."""
    wanted = item.agent.name, item.tool_name, item.call_id, item.arguments
    for action in saved["last_processed_response"]["functions"]:
        call = action["tool_call"]
        if "agent_run_state" in action:
            yield from _runs_behind(item, action["agent_run_state"])
        elif (saved["current_agent"]["name"], call["name"], call["call_id"], call["arguments"]) == wanted:
            yield saved


class _Gated:
    """The SDK can pause only before it invokes a tool, and only making a call shows whether it is held or in doubt.

    So `needs_approval` makes the call, and invoking the tool hands over its result.
    """

    def __init__(self, binding: Binding, settings: Settings[RunContextWrapper[Any]]) -> None:
        self._binding = binding
        self._settings = settings
        self._made: dict[tuple[int, str, str], CallResult[Any]] = {}
        tool = binding.tool
        self.function_tool = FunctionTool(
            tool.name,
            tool.description,
            copy.deepcopy(tool.parameters.schema),
            on_invoke_tool=self,
            strict_json_schema=_can_be_strict(tool.parameters.schema),
            needs_approval=self.is_held if binding.can_wait else False,
            is_enabled=self._withdraw_the_rejected if binding.can_wait else True,
        )

    async def is_held(self, run: RunContextWrapper[Any], args: dict[str, Any], call_id: str) -> bool:
        if self.function_tool.tool_input_guardrails:
            raise UsageError(
                f"the input guardrails of {self.function_tool.name!r} would run after the call was made: "
                "make them gates"
            )
        result = await self._call(run, args, call_id)
        if result.status == "waiting":
            if invocation := run._tool_invocations.get(call_id):  # noqa: SLF001 - for `_withdraw_the_rejected`
                await self._binding.also_at(*self._at(run, call_id, invocation.fingerprint), result)
            return True
        # Calling again to invoke it would be a second write, if the run's context had changed in between.
        key = _key(run, args, call_id)
        self._made[key] = result
        weakref.finalize(run.usage, self._made.pop, key, None)
        return False

    async def is_still_held(self, item: ToolApprovalItem, runs: Sequence[RunContextWrapper[Any]]) -> bool:
        """There are several `runs` only if an agent, used as a tool more than once, made the same call in each."""
        args = _parse(item.arguments or "")
        if args is None:
            return False
        for run in runs:
            if await self.is_held(run, args, item.call_id or ""):
                return True
        return False

    async def withdraw(self, item: ToolApprovalItem, run: RunContextWrapper[Any]) -> str | None:
        return await self._binding.withdraw(*self._at(run, item.call_id or "", _parse(item.arguments or "")))

    async def _withdraw_the_rejected(self, run: RunContextWrapper[Any], agent: object) -> bool:
        """`is_enabled` is all of a tool that runs on a resume which rejects its call.

        No public name there lists the run's calls, and of their arguments only a fingerprint is kept.
        """
        decisions = list(run._approvals.values())  # noqa: SLF001
        for call_id, invocation in list(run._tool_invocations.items()):  # noqa: SLF001
            if invocation.completed or not run.turn_input:  # a state that is only being loaded has no input
                continue
            by_default = run.is_tool_approved(self.function_tool.qualified_name, call_id) is False
            if by_default or any(call_id in decision.rejected for decision in decisions):
                too_late = await self._binding.withdraw(*self._at(run, call_id, invocation.fingerprint))
                if too_late:
                    for decision in decisions:
                        decision.rejection_messages[call_id] = too_late
        return True

    async def __call__(self, run: ToolContext[Any], arguments: str) -> str:
        args = _parse(arguments)
        if args is None:
            return NOT_AN_OBJECT
        result = self._made.pop(_key(run, args, run.tool_call_id), None)
        if result is None:
            result = await self._call(run, args, run.tool_call_id)
        return result.for_model()

    async def _call(self, run: RunContextWrapper[Any], args: dict[str, Any], call_id: str) -> CallResult[Any]:
        if not self._binding.can_wait:
            return await self._binding.call(args, self._settings.caller(run), [uuid.uuid4().hex])
        return await self._binding.call(args, *self._at(run, call_id, args))

    def _at(self, run: RunContextWrapper[Any], call_id: str, args: object) -> tuple[Caller, list[object]]:
        """A call's id is unique only within a run, and a run has no id. What was said, and to whom, stands for one."""
        caller = self._settings.caller(run)
        items: Sequence[Mapping[str, Any]] = run.turn_input
        said = [item.get("content") for item in items if item.get("role") == "user"]
        context = encode_context(caller.context, self._binding.app.runtime.services.context_type)
        return caller, [said, canonical(context), call_id, args]


def _key(run: RunContextWrapper[Any], args: dict[str, Any], call_id: str) -> tuple[int, str, str]:
    """The SDK wraps the context anew for each tool. The wrappers of one run share its `usage`."""
    return id(run.usage), call_id, json.dumps(args)


def _parse(arguments: str) -> dict[str, Any] | None:
    try:
        args = json.loads(arguments.strip() or "{}")
    except (ValueError, RecursionError):
        return None
    return args if isinstance(args, dict) else None


def _can_be_strict(schema: dict[str, Any]) -> bool:
    """Strict mode cannot describe some types, such as a dict with any keys."""
    try:
        ensure_strict_json_schema(copy.deepcopy(schema))
    except UserError:
        return False
    return True
