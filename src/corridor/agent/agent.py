"""`Agent`: the bounded tool loop."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Sequence
from typing import Any, Generic

from typing_extensions import TypeVar

from corridor import models
from corridor.agent.answers import AnswerFormat
from corridor.agent.attaching import as_message
from corridor.agent.breakers import Breakers, Limits
from corridor.agent.catching_up import recorded_turns
from corridor.agent.instructions import Instructions, check_instructions, instructions_for
from corridor.agent.long_results import LARGE_RESULT, READER, Shortened, reader
from corridor.agent.streaming import withholding
from corridor.agent.toolbox import AnyTool, LentTool, Toolbox, ToolSource, listed, make_ids_unique
from corridor.errors import Denied, GaveUp, InvalidValue, Report, UsageError
from corridor.events import MODEL_DONE
from corridor.flows.as_tool import FlowTool
from corridor.flows.flow import Flow, Part
from corridor.flows.input_type import InputType
from corridor.kernel.budget import Budget
from corridor.kernel.run import Run, scope_of
from corridor.models.base import Model
from corridor.models.messages import Message, Prompt, Reply, ToolResult, User
from corridor.tools.checks import Check, Checks
from corridor.values.codec import codec_for, validated
from corridor.values.counts import check_count
from corridor.values.packing import Json

Out = TypeVar("Out", default=str)
In = TypeVar("In", default=Any)

DEFAULT_STEPS = 25  # when no budget, of the agent or above it, limits steps
_TEXT_OR_FILES: Any = str | User


class Agent(Flow[In, Out], Generic[Out, In]):
    """A model that calls tools until it can answer, or until it meets a limit.

    Args:
        model: A `Model`, or a spec such as "anthropic:claude-sonnet-5-5".
        instructions: Text, or a function of the run's context that returns it. What it returns is journaled.
        output: The type of the answer. An answer that does not fit goes back to the model.
        input: The type of the input, which the model gets as JSON. By default it is text, or a `User` with files.
        description: What it does, for another agent that has it as a tool.
        input_checks: A denial here raises `Denied`, before the model is called.
        output_checks: A denial here goes back to the model, which tries again. No text is streamed until they pass.
        large_result: A tool result of more tokens than this is passed by reference.
    """

    def __init__(
        self,
        name: str,
        *,
        model: Model | str,
        instructions: Instructions = "",
        tools: Sequence[AnyTool | Flow[Any, Any] | ToolSource] = (),
        output: type[Out] = str,  # type: ignore[assignment]
        budget: Budget | None = None,
        input: InputType[In] = None,
        description: str = "",
        input_checks: Sequence[Check] = (),
        output_checks: Sequence[Check] = (),
        limits: Limits | None = None,
        large_result: int = LARGE_RESULT,
    ) -> None:
        super().__init__(
            name, input=input or _TEXT_OR_FILES, output=output or str, description=description, budget=budget
        )
        if not isinstance(limits, Limits | None):
            raise UsageError(f"limits= of {name!r} must be a Limits, such as Limits(repeats=2); got {limits!r}")
        self.model = model if isinstance(model, Model) else models.model(model)
        self.instructions = check_instructions(instructions, name)
        self.sources = [tool for tool in listed(name, tools) if isinstance(tool, ToolSource)]
        self.toolbox = Toolbox(name, [tool for tool in tools if not isinstance(tool, ToolSource)])
        self.limits = limits or Limits()
        self.large_result = check_count(large_result, 100, f"large_result= of {name!r}")
        self.shortens_results = True  # not in a conversation, which keeps them for later turns too
        self.input_checks = Checks(input_checks, "input_checks")
        self.output_checks = Checks(output_checks, "output_checks")
        self.tool_input = input or str
        self._format = AnswerFormat(self.output)
        self.output = codec_for(validated(self.output.annotation))  # reading an answer has converted it

    def parts(self) -> Sequence[Part]:
        return [tool.flow if isinstance(tool, FlowTool) else tool for tool in self.toolbox.tools.values()]

    def encode_input(self, input: Any) -> tuple[Json, Any]:
        if self.input.annotation == _TEXT_OR_FILES and not isinstance(input, User):
            message = as_message(input)
            input = message if message.files else message.text
        return super().encode_input(input)

    async def run(self, run: Run, input: Any, /) -> Out:
        input = await self.input_checks.apply(run, input, self.input.annotation)
        return await self.converse(run, [as_message(input)])

    async def converse(self, run: Run, messages: list[Message], lent: Sequence[LentTool] = ()) -> Out:
        """Carry a conversation on to the agent's next answer, adding to `messages`. Every call there has its result.

        `lent` are further tools, from a team. If the agent hands off with one of them, this raises `Left`.
        """
        found = [tool for source in self.sources for tool in (await source.tools(run)).values()]
        toolbox = self.toolbox.lend(lent, found) if lent or found else self.toolbox
        checked = bool(self.output_checks.checks)
        try:
            with withholding(run, when=checked) as draft:
                answer = await self._loop(run, messages, toolbox)
                draft.accept(answer)
            return answer
        except GaveUp as limit:
            last = next((m for m in reversed(messages) if isinstance(m, Reply)), Reply())
            notes = "" if checked else last.text  # what no check has passed must not reach the user by this way
            remaining = [*limit.report.remaining, f"{self.name} has not given its answer"]
            limit.report = Report([], remaining, _gathered(messages, notes) or limit.report.partial)
            raise

    async def _loop(self, run: Run, messages: list[Message], toolbox: Toolbox) -> Out:
        instructions = await instructions_for(run, self.instructions)
        shortened = Shortened(messages, self.large_result if self.shortens_results else None)
        breakers = Breakers(self.limits)
        ids = {call.id for message in messages if isinstance(message, Reply) for call in message.tool_calls}
        scope, steps = scope_of(run), DEFAULT_STEPS if run.budget.steps is None else sys.maxsize
        # A model that a conversation wraps, or that a simulation stands in for, sees every turn.
        is_wrapped = type(self.model).invoke is not Model.invoke or scope.execution.services.stand_in
        while steps:
            shown = shortened.update(run)
            if shortened.has_reference and READER not in toolbox.tools:
                toolbox = toolbox.with_tool(reader(self.large_result))
            prompt = Prompt(shown, instructions, toolbox.specs, self._format.schema)
            if scope.has_past and not is_wrapped and scope.next_outcome("model", MODEL_DONE):
                recorded = recorded_turns(scope, prompt, toolbox, breakers, shortened, ids)
                if turns := list(itertools.islice(recorded, steps)):
                    shortened.add_whole(list(itertools.chain.from_iterable(turns)))
                    steps -= len(turns)
                    continue
            steps -= 1
            reply = await self.model.invoke(run, prompt)
            if reply.stop == "refusal":
                raise GaveUp(f"the model refused: {reply.text or reply.stop_detail}", code="refusal")
            if reply.tool_calls:
                make_ids_unique(reply, ids)
                results = await toolbox.answer(run, reply, breakers)
                messages += [reply, *results]
                if toolbox.left:
                    raise toolbox.left
                all_failed = results[-1].error and all(result.error for result in results)
                breakers.end_turn(results[-1].text if all_failed else None)
                continue
            messages.append(reply)
            try:
                return await self._answer(run, reply)
            except _TryAgain as objection:
                messages.append(User(f"That answer was not accepted: {objection}. Answer again."))
                breakers.end_turn(str(objection))
        reason = f"the default budget of {DEFAULT_STEPS} steps is spent: give a Budget(steps=)"
        raise GaveUp(reason, code="steps", limit=DEFAULT_STEPS)

    async def _answer(self, run: Run, reply: Reply) -> Out:
        try:
            value = self._format.read(reply)
        except InvalidValue as error:
            raise _TryAgain(error.reason) from None
        try:
            return await self.output_checks.apply(run, value, self.output.annotation)  # type: ignore[no-any-return]
        except Denied as denial:
            if denial.code == "expired":
                raise
            raise _TryAgain(denial.reason) from None


class _TryAgain(Exception):
    """The answer goes back to the model."""


def _gathered(messages: list[Message], notes: str) -> dict[str, Any] | None:
    """The partial output: what the model last said, and the latest results that its tools gave."""
    results = [{"tool": m.name, "result": m.text[:2000]} for m in messages if isinstance(m, ToolResult) and not m.error]
    return {"text": notes, "results": results[-50:]} if notes or results else None
