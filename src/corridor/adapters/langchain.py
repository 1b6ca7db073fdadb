"""Corridor's tools for LangChain's `create_agent` and for any LangGraph graph. A held call is an `interrupt`."""

from __future__ import annotations

import asyncio
import contextlib
import copy
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn

from corridor.adapters.binding import WITHDRAWN, Binding, Caller, Name, Settings, bind
from corridor.app import App
from corridor.errors import UsageError
from corridor.extras import how_to_install
from corridor.runtime.calls import CallResult
from corridor.tools.declare import Tool

try:
    from langchain_core.messages import AIMessage
    from langchain_core.tools import BaseTool, ToolException
    from langgraph.config import get_config
    from langgraph.errors import GraphInterrupt
    from langgraph.prebuilt import ToolRuntime
    from langgraph.runtime import get_runtime
    from langgraph.types import interrupt
except ModuleNotFoundError as error:
    raise UsageError(f"this adapter needs {error.name}. {how_to_install('langchain')}") from None

__all__ = ["corridor_tools"]

_OUTSIDE_A_GRAPH = "Corridor's tools run inside an agent or a LangGraph graph. Elsewhere, use app.call"
_NO = {"no", "n", "false", "reject", "rejected", "deny", "denied", "decline", "declined", "cancel", "cancelled"}
_VERDICT_FIELDS = ("decisions", "decision", "type", "action", "approve", "approved")


def corridor_tools(
    app: App,
    tools: Sequence[Tool[Any, Any]] | None = None,
    *,
    tenant: Name[ToolRuntime[Any, Any]] = None,
    context: Callable[[ToolRuntime[Any, Any]], Any] | Mapping[str, Any] | None = None,
    session: Name[ToolRuntime[Any, Any]] = None,
    by: Name[ToolRuntime[Any, Any]] = None,
) -> list[BaseTool]:
    """The app's tools as LangChain's. Each option is a value, or a function of the call's `ToolRuntime`.

    The session is the run's `thread_id`, unless `session` names another.
    """
    settings = Settings(tenant, context, session, by)
    return [
        _GatedTool(
            name=binding.tool.name,
            description=binding.tool.description,
            args_schema=copy.deepcopy(binding.tool.parameters.schema),
            handle_tool_error=True,
            binding=binding,
            settings=settings,
        )
        for binding in bind(app, tools)
    ]


@dataclass
class _Task:
    """What the calls that run at once in one of the graph's tasks share. It pauses once for all of them."""

    calls: int = 0
    in_flight: set[asyncio.Future[None]] = field(default_factory=set)
    _said_no: bool = False

    def said_no(self) -> bool:
        """Reads the values that the task was resumed with, as far as the first no."""
        with _lock, contextlib.suppress(GraphInterrupt):
            while not self._said_no:
                self._said_no = _is_no(interrupt(None))
        return self._said_no


_tasks: dict[str, _Task] = {}
_lock = threading.Lock()


class _GatedTool(BaseTool):
    """Not a `StructuredTool`, which keeps for itself any argument named `config` or `run_manager`."""

    binding: Any
    settings: Any

    @property
    def func(self) -> Callable[..., str]:
        """`ToolNode` reads what to inject from this signature, and drops a model's argument of the same name."""
        return self._run

    def run(self, tool_input: Any, *args: Any, tool_call_id: str | None = None, **options: Any) -> Any:
        return super().run(_with_runtime(tool_input, tool_call_id), *args, tool_call_id=tool_call_id, **options)

    async def arun(self, tool_input: Any, *args: Any, tool_call_id: str | None = None, **options: Any) -> Any:
        return await super().arun(_with_runtime(tool_input, tool_call_id), *args, tool_call_id=tool_call_id, **options)

    def _run(self, /, corridor_runtime: ToolRuntime, **args: Any) -> str:
        binding: Binding = self.binding
        at = self._caller(corridor_runtime), self._place(corridor_runtime, args)
        with _task(corridor_runtime) as task:
            if binding.can_wait and binding.blocking(lambda: binding.awaits_answer(*at)) and task.said_no():
                return _after_a_no(binding.blocking(lambda: binding.withdraw(*at)))
        return _answer(binding, binding.blocking(lambda: binding.call(args, *at)))

    async def _arun(self, /, corridor_runtime: ToolRuntime, **args: Any) -> str:
        binding: Binding = self.binding
        at = self._caller(corridor_runtime), self._place(corridor_runtime, args)
        with _task(corridor_runtime) as task:
            siblings, returned = task.in_flight, asyncio.get_running_loop().create_future()
            siblings.add(returned)
            try:
                if await binding.awaits_answer(*at) and task.said_no():
                    return _after_a_no(await binding.withdraw(*at))
                result = await binding.call(args, *at)
            finally:
                returned.set_result(None)
                siblings.remove(returned)
        # A ToolNode abandons its other calls at the first interrupt. A write cut off there would be left in doubt.
        while result.status == "waiting" and siblings:
            await asyncio.wait(siblings)
        return _answer(binding, result)

    def _caller(self, runtime: ToolRuntime) -> Caller:
        thread = runtime.config.get("configurable", {}).get("thread_id")
        settings: Settings[ToolRuntime] = self.settings
        return settings.caller(runtime, session=None if thread is None else str(thread))

    def _place(self, runtime: ToolRuntime, args: dict[str, Any]) -> list[object]:
        """A call's own id is not enough: some models name the first call of every reply "call_0"."""
        if reply := _reply_of(runtime):
            return [reply, runtime.tool_call_id, args]
        if self.binding.can_wait:
            return [_task_of(runtime), runtime.tool_call_id, args]
        return [uuid.uuid4().hex]


def _with_runtime(args: Any, call_id: str | None) -> dict[str, Any]:
    """A node that invokes its tools itself injects nothing, and there the argument could be a model's."""
    if not isinstance(args, dict):
        raise UsageError(f"Corridor's tools take a tool call, or a dict of arguments; got {type(args).__name__}")
    if isinstance(args.get("corridor_runtime"), ToolRuntime):
        return args
    try:
        run = get_runtime()
    except (RuntimeError, KeyError):
        raise UsageError(_OUTSIDE_A_GRAPH) from None
    if run is None:
        raise UsageError(_OUTSIDE_A_GRAPH)
    runtime: ToolRuntime = ToolRuntime(
        state={},
        context=run.context,
        config=get_config(),
        stream_writer=run.stream_writer,
        tool_call_id=call_id,
        store=run.store,
        execution_info=run.execution_info,
        server_info=run.server_info,
    )
    return {**args, "corridor_runtime": runtime}


def _task_of(runtime: ToolRuntime) -> str:
    if runtime.execution_info is None:
        raise UsageError(_OUTSIDE_A_GRAPH)
    return runtime.execution_info.task_id


@contextlib.contextmanager
def _task(runtime: ToolRuntime) -> Iterator[_Task]:
    id = _task_of(runtime)
    with _lock:
        task = _tasks.setdefault(id, _Task())
        task.calls += 1
    try:
        yield task
    finally:
        with _lock:
            task.calls -= 1
            if not task.calls:
                del _tasks[id]


def _is_no(value: object) -> bool:
    if isinstance(value, Mapping):
        return any(_is_no(value.get(name)) for name in _VERDICT_FIELDS)
    if isinstance(value, list):
        return any(map(_is_no, value))
    return value is False or (isinstance(value, str) and value.strip(" .!\n").lower() in _NO)


def _after_a_no(too_late: str | None) -> str:
    if too_late is None:
        raise ToolException(WITHDRAWN)
    return too_late


def _reply_of(runtime: ToolRuntime) -> str | None:
    """The id of the message that made the call. Unlike the task's, it survives `update_state` and time travel."""
    state: Any = runtime.state
    messages = state.get("messages", ()) if isinstance(state, Mapping) else getattr(state, "messages", ())
    reply = next((message for message in reversed(messages) if isinstance(message, AIMessage)), None)
    if reply and any(call["id"] == runtime.tool_call_id for call in reply.tool_calls):
        return reply.id
    return None


def _answer(binding: Binding, result: CallResult[Any]) -> str:
    if result.status == "waiting":
        _pause(binding, result)
    if result.status != "done":
        raise ToolException(result.for_model())
    return result.for_model()


def _pause(binding: Binding, result: CallResult[Any]) -> NoReturn:
    """`interrupt` returns each value that the graph was ever resumed with, and then raises. None is an approval."""
    while True:
        interrupt({"corridor": binding.held(result)})
