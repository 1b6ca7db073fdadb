"""An agent's tools: making the calls of one turn, and giving every call a result that the model can act on."""

from __future__ import annotations

import contextlib
import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any, Protocol, TypeAlias, TypeVar, runtime_checkable

from corridor.agent.attaching import split_files
from corridor.agent.breakers import Breakers
from corridor.agent.changed_tools import UNKNOWN_TOOL, offered_then, removed_read, was_read
from corridor.errors import Denied, ToolError, UsageError
from corridor.flows.as_tool import FlowTool
from corridor.flows.flow import Flow
from corridor.kernel.report import describe_notes
from corridor.kernel.run import Choosing, Run, scope_of
from corridor.models.messages import File, Reply, ToolCall, ToolResult, ToolSpec
from corridor.tools.declare import Tool
from corridor.values.packing import as_text

T = TypeVar("T")
_NO_CHOICE = contextlib.nullcontext()
AnyTool: TypeAlias = Tool[Any, Any] | FlowTool


@runtime_checkable
class ToolSource(Protocol):
    """Tools that are known only once a run asks for them, such as an MCP server's."""

    name: str

    async def tools(self, run: Run) -> Mapping[str, Tool[..., Any]]: ...


class LentTool(ABC):
    """A tool that a team lends to an agent for one conversation. Calling one that `leaves` ends the agent's part."""

    name: str
    description: str
    schema: dict[str, Any]
    leaves = False

    def admit(self, arguments: dict[str, Any]) -> tuple[str, str] | None:
        """Why it must not be called now. Asked in the order of a turn's calls, before any runs, so a replay agrees."""
        return None

    @abstractmethod
    async def invoke(self, run: Run, /, **arguments: Any) -> Any: ...


class Left(Exception):
    """The agent called a tool that `leaves`. Every call of that turn has its result."""

    def __init__(self, call: ToolCall) -> None:
        self.call = call


@dataclass(slots=True)
class Answer:
    text: str
    error: ToolError | Denied | None = None
    files: tuple[File, ...] = ()

    def result_of(self, call: ToolCall) -> ToolResult:
        return ToolResult(call.id, call.name, self.text, self.error is not None, self.files)


def listed(owner: str, tools: Sequence[T]) -> Sequence[T]:
    if not isinstance(tools, list | tuple):
        raise UsageError(f"tools= of {owner!r} must be a list; got {tools!r}")
    return tools


class Toolbox:
    def __init__(self, owner: str, tools: Sequence[AnyTool | Flow[Any, Any]]) -> None:
        self._owner = owner
        self.left: Left | None = None  # only ever set in a toolbox from `lend`
        self.tools: dict[str, AnyTool] = {}
        for given in listed(owner, tools):
            tool = given.as_tool() if isinstance(given, Flow) else given
            if isinstance(tool, ToolSource):
                raise UsageError(f"{owner!r} needs its tools in advance: give the server {tool.name!r} to an Agent")
            if not isinstance(tool, Tool | FlowTool):
                raise UsageError(f"{tool!r}, in the tools of {owner!r}, needs @tool.read or @tool.write")
            if self.tools.setdefault(tool.name, tool) is not tool:
                raise UsageError(f"{owner!r} has two tools named {tool.name!r}: give one of them another name=")
        self._offered: dict[str, AnyTool | LentTool] = {**self.tools}
        declared = [tool for tool in self.tools.values() if isinstance(tool, Tool)]
        self._renamed = {old: tool.name for tool in declared for old in tool.names if old not in self.tools}

    def lend(self, lent: Sequence[LentTool], found: Sequence[AnyTool] = ()) -> Toolbox:
        """A toolbox for one conversation, with a team's tools and those `found` at sources beside the agent's own."""
        toolbox = Toolbox(self._owner, [*self.tools.values(), *found])
        for tool in lent:
            if toolbox._offered.setdefault(tool.name, tool) is not tool:
                raise UsageError(f"in this team, {self._owner!r} would have two tools named {tool.name!r}: rename one")
            toolbox._renamed.pop(tool.name, None)
        return toolbox

    def with_tool(self, tool: AnyTool) -> Toolbox:
        """This toolbox and one more tool, for the rest of one conversation."""
        return self.lend([lent for lent in self._offered.values() if isinstance(lent, LentTool)], [tool])

    @functools.cached_property
    def specs(self) -> list[ToolSpec]:
        return [
            ToolSpec(tool.name, tool.description, tool.parameters.schema if isinstance(tool, Tool) else tool.schema)
            for tool in self._offered.values()
        ]

    async def answer(self, run: Run, reply: Reply, breakers: Breakers) -> list[ToolResult]:
        """One result for each call of `reply`, in order."""
        calls = reply.tool_calls
        if self._renamed:
            calls = [self._as_named_now(call, run) for call in calls]
        if len(calls) == 1:  # as most turns are
            answer = self._decline(run, reply, calls[0], 0, breakers)
            if answer is None:
                answer = await self._call(calls[0], run)
                self._count(calls[0], answer, breakers)
            return [answer.result_of(reply.tool_calls[0])]
        declined = (self._decline(run, reply, call, position, breakers) for position, call in enumerate(calls))
        answers = {position: answer for position, answer in enumerate(declined) if answer}
        for batch in self._batches([i for i in range(len(calls)) if i not in answers], calls):
            if len(batch) == 1:
                made = [await self._call(calls[batch[0]], run)]
            else:
                made = await run.parallel([functools.partial(self._call, calls[i]) for i in batch])
            for position, answer in zip(batch, made, strict=True):
                answers[position] = answer
                self._count(calls[position], answer, breakers)
        return [answers[position].result_of(call) for position, call in enumerate(reply.tool_calls)]

    def _decline(self, run: Run, reply: Reply, call: ToolCall, position: int, breakers: Breakers) -> Answer | None:
        writes = self._writes(call)
        objection = self._objection(run, call, reply, writes) or breakers.objection(call, position, writes=writes)
        if not (objection := objection or (None if call.name in self.tools else self._admit(call))):
            return None
        code, reason = objection
        run.note("declined", tool=call.name, code=code, reason=reason)
        return _failure(ToolError(reason, code=code))

    def _as_named_now(self, call: ToolCall, run: Run) -> ToolCall:
        """The run may have begun before a write was renamed."""
        if call.name in self._renamed and call.name in scope_of(run).execution.history.proposals:
            return replace(call, name=self._renamed[call.name])
        return call

    def _objection(self, run: Run, call: ToolCall, reply: Reply, writes: bool) -> tuple[str, str] | None:
        if reply.stop == "length":
            return "truncated", "your reply hit the token limit, so its calls were not made. Make fewer or shorter ones"
        scope = scope_of(run)
        if (offered := offered_then(scope, call)) is not None and call.name not in offered:
            return _unknown(call, offered)
        if call.name not in self._offered and not was_read(scope, call.name):
            return _unknown(call, list(self._offered))
        if call.malformed is not None:
            return "invalid_arguments", f"the arguments must be one valid JSON object, and were: {call.malformed[:300]}"
        if writes and any(type(v) is float and not math.isfinite(v) for v in call.arguments.values()):
            return "invalid_arguments", "every number must be finite"  # a NaN passes any test of the form `x > limit`
        return None

    def _tool(self, call: ToolCall) -> AnyTool | LentTool:
        return self._offered.get(call.name) or removed_read(call.name)

    def _writes(self, call: ToolCall) -> bool:
        tool = self._offered.get(call.name)
        return isinstance(tool, Tool) and tool.write is not None

    def _admit(self, call: ToolCall) -> tuple[str, str] | None:
        tool = self._offered.get(call.name)
        if not isinstance(tool, LentTool):
            return None
        if tool.leaves and self.left:
            return "declined", f"a task has one owner, and {self.left.call.name} came first in this turn"
        objection = tool.admit(call.arguments)
        if tool.leaves and not objection:
            self.left = Left(call)
        return objection

    def _batches(self, positions: list[int], calls: list[ToolCall]) -> list[list[int]]:
        """Calls run at once, except that leading reads end before any write starts: its gates may depend on them."""
        if len(positions) < 2:
            return [positions] if positions else []
        tools = [self._tool(calls[position]) for position in positions]
        reads = next((i for i, tool in enumerate(tools) if not isinstance(tool, Tool) or tool.write), 0)
        if reads and any(isinstance(tool, Tool) and tool.write for tool in tools):
            return [positions[:reads], positions[reads:]]
        return [positions]

    async def _call(self, call: ToolCall, run: Run) -> Answer:
        tool = self._tool(call)
        arguments = tool.parameters.as_written(call.arguments) if isinstance(tool, Tool) else call.arguments
        choice = None if isinstance(tool, Tool) and not tool.write else Choosing(run, "model")  # a read repeats nothing
        try:
            if isinstance(tool, FlowTool):
                await _refuse_misspelt(tool, arguments, run)
            with choice or _NO_CHOICE:
                result = await tool.invoke(run, **arguments)
        except (ToolError, Denied) as error:
            return _failure(error, choice.edited() if choice else ())
        if choice:
            result = for_the_model(result, choice.not_sent(), choice.edited())
        return answer_from(result)

    def _count(self, call: ToolCall, answer: Answer, breakers: Breakers) -> None:
        error = answer.error
        if error is None:
            seen = answer.text
            for file in answer.files:
                seen += sha256(file.data).hexdigest()
            breakers.saw(call, seen, failed=False, wrote=self._writes(call))
        else:
            refused = isinstance(error, Denied) or error.code in ("invalid_arguments", "conflict", "already_done")
            breakers.saw(call, answer.text, failed=None if refused else True, wrote=bool(error.done))


def _unknown(call: ToolCall, tools: list[str]) -> tuple[str, str]:
    return UNKNOWN_TOOL, f"there is no tool named {call.name!r}. The tools are: {tools}"


def answer_from(result: Any) -> Answer:
    if type(result) is str:
        return Answer(result)
    data, files = split_files(result)
    return Answer(as_text(data), files=files)


def make_ids_unique(reply: Reply, seen: set[str]) -> None:
    """Providers send blank ids and repeat them, yet refuse a history in which results cannot be paired with calls."""
    for call in reply.tool_calls:
        number = len(seen)
        while not call.id or call.id in seen:
            call.id, number = f"call{number:05d}", number + 1
        seen.add(call.id)


async def _refuse_misspelt(tool: FlowTool, arguments: dict[str, Any], run: Run) -> None:
    """Unless the run has made this call already, as when the flow's input had that field."""
    if (problem := tool.misspelling(arguments)) and await run.patched("misspelt"):
        raise ToolError(f"{tool.name} was not called, as {problem}", code="invalid_arguments")


def for_the_model(result: Any, not_sent: Sequence[str], edited: Sequence[str]) -> Any:
    """What a model is told of a call. It must not take a repeat for a new write, or an edited one for its own."""
    if not (not_sent or edited):
        return result
    status = "already_done" if not_sent else "edited"
    return {"status": status, "message": describe_notes(not_sent, edited), "result": result}


def _failure(error: ToolError | Denied, edited: Sequence[str] = ()) -> Answer:
    told: dict[str, Any] = {"error": error.code, "message": error.reason}
    if error.done:
        told["already_done"] = list(error.done)
    if edited:
        told["edited"] = describe_notes((), edited)
    return Answer(as_text(told), error)
