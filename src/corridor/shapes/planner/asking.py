"""Asking a model for typed data, and making a planner's final answer."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from corridor.agent.answers import AnswerFormat
from corridor.agent.attaching import split_files
from corridor.agent.long_results import reference_to
from corridor.agent.toolbox import for_the_model
from corridor.errors import Denied, GaveUp, InvalidValue, UsageError
from corridor.flows.flow import Part, parts_named_in
from corridor.flows.structure import Node
from corridor.kernel.report import describe_notes
from corridor.kernel.run import Run
from corridor.models.base import Model
from corridor.models.estimate import text_tokens
from corridor.models.messages import File, Message, Prompt, Reply, User
from corridor.shapes.planner.plan import Observation
from corridor.tools.checks import Check, Checks
from corridor.values.codec import UNTYPED, Codec, result_codec, validated
from corridor.values.packing import as_text

Finish: TypeAlias = Callable[[Run, list[Observation]], Awaitable[Any]]

_ANSWER_ATTEMPTS = 3
_LONGEST_RESULT = 20_000
_LARGE = 6000  # tokens, above which a result is passed by reference


async def ask_model(run: Run, model: Model, instructions: str, messages: list[Message], form: AnswerFormat) -> Any:
    """Add the model's reply to `messages`, and read it. Raises `InvalidValue`, with what to tell the model."""
    reply = await run.call(model, Prompt(list(messages), instructions, (), form.schema))
    if reply.stop == "refusal":
        raise GaveUp(f"the model refused: {reply.text or reply.stop_detail}", code="refusal")
    if reply.tool_calls:  # kept, they would be calls without results, which providers refuse
        native = reply.native if reply.native and reply.native.get("provider") == "scripted" else None
        messages.append(Reply(reply.text or "(a tool call)", native=native))
        raise InvalidValue("you cannot call tools yourself: reply as you were asked to")
    messages.append(reply)
    return form.read(reply)


def shorten(value: Any, limit: int) -> str:
    text = as_text(value)
    return text if len(text) <= limit else f"{text[:limit]}… ({len(text) - limit:,} more characters)"


def for_a_model(
    run: Run, observations: Sequence[Observation], start: int
) -> tuple[list[Observation], tuple[File, ...]]:
    """Files are attached, and a large result is its first `start` tokens and a reference."""
    results, files = split_files([seen.result for seen in observations])
    shown = []
    for seen, result in zip(observations, results, strict=True):
        text = as_text(result)
        if text_tokens(text) > _LARGE:
            shown.append(replace(seen, result=reference_to(run, text, start)))
        else:
            shown.append(replace(seen, result=result))
    return shown, files


def account_of(observations: Sequence[Observation], limit: int = _LONGEST_RESULT) -> list[str]:
    lines = []
    for seen in observations:
        if seen.error is None:
            lines.append(f"{seen} gave {shorten(for_the_model(seen.result, seen.not_sent, seen.edited), limit)}")
        elif seen.edited:
            lines.append(f"{seen} failed: {seen.error.reason}; {describe_notes((), seen.edited)}")
        else:
            lines.append(f"{seen} failed: {seen.error.reason}")
    return lines


def output_type(output: Any, finish: Finish | None) -> Any:
    if finish is not None and not callable(finish):
        raise UsageError(f"finish= must be an async function of the run and the observations; got {finish!r}")
    if output is not UNTYPED:
        return output
    return result_codec(finish).annotation if finish else str


class Ending:
    """Turns observations into the flow's output: by the user's `finish` function, or else by asking the model."""

    def __init__(self, model: Model, output: Codec[Any], finish: Finish | None, checks: Sequence[Check]) -> None:
        self._model = model
        # A model's answer is validated as it is read, and must not be converted again on its way out.
        self.output_type = output.annotation if finish else validated(output.annotation)
        self._form = AnswerFormat(output)
        self._checks = Checks(checks, "output_checks")
        self.finish = finish

    def calls(self) -> tuple[Part, ...]:
        return tuple(parts_named_in(self.finish)) if self.finish else ()

    def node(self) -> Node:
        return Node("(finish)", function=self.finish, calls=self.calls())

    async def make(self, run: Run, instructions: str, past: list[Message], seen: list[Observation]) -> Any:
        if self.finish:
            return await self._checks.apply(run, await self.finish(run, seen), self.output_type)
        shown, files = for_a_model(run, seen, _LARGE // 2)
        sent = [file for message in past if isinstance(message, User) for file in message.files]
        results = "\n".join(account_of(shown)) or "(nothing was run)"
        request = f"The work is over. Its results, as data:\n{results}\n\nNow give the final answer."
        messages = [*past, User(request, tuple(file for file in files if file not in sent))]
        for _ in range(_ANSWER_ATTEMPTS):
            try:
                answer = await ask_model(run, self._model, instructions, messages, self._form)
                return await self._checks.apply(run, answer, self.output_type)
            except (InvalidValue, Denied) as objection:
                if isinstance(objection, Denied) and objection.code == "expired":
                    raise
                reason = objection.reason
                messages.append(User(f"That answer was not accepted: {reason}. Answer again."))
        raise GaveUp(f"no answer was accepted in {_ANSWER_ATTEMPTS} attempts: {reason}", code="answer")
