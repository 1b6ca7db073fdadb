"""The flow of `app.call`: one call to one tool, chosen by a model that lives elsewhere."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from corridor.errors import GaveUp, InvalidValue, ToolError, UsageError
from corridor.flows.flow import Flow, Part
from corridor.kernel.history import CALL
from corridor.kernel.report import describe_notes
from corridor.kernel.run import Choosing, Run, scope_of
from corridor.tools.declare import Tool
from corridor.tools.results import result_codec_for
from corridor.tools.sessions import Session
from corridor.values.canonical import is_finite
from corridor.values.codec import UNTYPED
from corridor.values.packing import Json


class CallFlow(Flow[dict[str, Any], Any]):
    def __init__(self, tool: Tool[Any, Any], name: str) -> None:
        super().__init__(CALL + name)
        self.tool = tool
        self.input = result_codec_for(UNTYPED)  # as given: the gateway validates it, and journals a refusal
        self.output = tool.result

    def parts(self) -> Sequence[Part]:
        return [self.tool]

    def encode_input(self, input: Any) -> tuple[Json, dict[str, Any]]:
        if not isinstance(input, dict) or not all(isinstance(name, str) for name in input):
            raise UsageError(f"the arguments of {self.tool.name} must be a dict, by name; got {type(input).__name__}")
        return self.input.encode(input, f"the arguments of {self.tool.name}")

    async def main(self, run: Run, data: Json) -> Json:
        """The result is recorded as the gateway recorded it, so that no validator converts it a second time."""
        await self.run(run, self.input.decode(data, "the recorded arguments"))
        [[done]] = scope_of(run).execution.history.calls.values()
        return done.data["value"]

    async def run(self, run: Run, input: dict[str, Any], /) -> Any:
        execution, tool = scope_of(run).execution, self.tool
        session = Session.join(run, tool)
        if session and tool.takes_call:
            await session.catch_up()
        arguments = tool.parameters.as_written(input)
        if tool.write and not _are_finite(tool, arguments):  # a NaN passes any test of the form `x > limit`
            raise GaveUp("every number must be finite", code="invalid_arguments")
        with Choosing(run, "model") as choice:
            try:
                result = await tool.invoke(run, **arguments)
            except ToolError as error:
                raise GaveUp(error.reason, code=error.code) from None
        started = execution.history.root.first.data
        if notes := describe_notes(choice.not_sent(), [*started.get("edited", ()), *choice.edited()]):
            if later := started.get("overtaken"):
                notes += f". A call to {later} came later, and may have changed what it did"
            run.note("caveat", reason=notes, code="already_done" if choice.not_sent() else "edited")
        return result


def _are_finite(tool: Tool[Any, Any], arguments: dict[str, Any]) -> bool:
    if not any(type(value) is float for value in arguments.values()):
        return True
    try:
        return is_finite(tool.parameters.encode(arguments))
    except InvalidValue:  # the gateway will say why
        return True
