"""A flow, offered to a model as a tool."""

from __future__ import annotations

from collections.abc import Awaitable, Mapping
from typing import Any, Generic, Protocol

from typing_extensions import TypeVar

from corridor.errors import InvalidValue, ToolError
from corridor.kernel.run import Run
from corridor.tools.declare import check_name
from corridor.tools.signature import Parameters
from corridor.values.codec import UNTYPED, Codec
from corridor.values.packing import Json, as_json
from corridor.values.readings import without_marks


class Offered(Protocol):
    """What is needed of a `Flow` to offer it."""

    input: Codec[Any]

    def encode_input(self, input: Any) -> tuple[Json, Any]: ...

    def invoke(self, run: Run, input: Any, /) -> Awaitable[Any]: ...


F = TypeVar("F", bound=Offered, default=Any)


class FlowTool(Generic[F]):
    """The arguments are the fields of the flow's input; or, if that has none, the one argument `input`.

    `fields` narrows them to these, with their types. The model can then set no other field of the input; nor can it
    ever set one outside a flow's own `tool_fields`.
    """

    def __init__(self, flow: F, name: str, description: str, fields: Mapping[str, Any] | None = None) -> None:
        self.flow = flow
        self.name = check_name(name, "tool")
        self.description = description
        kind = getattr(flow, "tool_input", flow.input.annotation)
        whole = {"input": Any if kind is UNTYPED else kind} if getattr(flow, "takes_input", True) else {}
        self._narrowed = fields is not None
        self._wrapper = Parameters(name, whole if fields is None else fields)
        own = flow.input.adapter.json_schema()
        self._spread = fields is None and kind is flow.input.annotation and "properties" in own
        if self._spread:
            own["properties"] = settable(flow, own["properties"])
        self.schema: dict[str, Any] = own if self._spread else self._wrapper.schema

    @property
    def codec(self) -> Codec[Any]:
        """Of its arguments."""
        return self.flow.input if self._spread else self._wrapper.codec

    def normalise(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Validated arguments, in one spelling and with their defaults. Raises `InvalidValue`."""
        given = self.input_from(arguments)
        value = as_json(self.flow.encode_input(given)[1])
        if self._narrowed:
            return dict(given)
        return value if self._spread else dict.fromkeys(self.schema["properties"], value)

    async def invoke(self, run: Run, /, **arguments: Any) -> Any:
        try:
            given = self.input_from(arguments)
            self.flow.encode_input(given)
        except InvalidValue as error:
            raise ToolError(f"{self.name} was not called, as {error.reason}", code="invalid_arguments") from None
        return await run.call(self.flow, given)  # as given, so that a replay can tell that it is the same

    def input_from(self, arguments: dict[str, Any]) -> Any:
        """What to call the flow with. Its own validation is still to come."""
        given = self._read(arguments)
        if not self._spread:
            return self._checked(given) if self._narrowed else self._checked(given).get("input")
        if problem := self.flow.input.unclear(given):
            raise InvalidValue(f"the arguments did not validate: {problem}")
        return without_marks(given)

    def misspelling(self, arguments: dict[str, Any]) -> str | None:
        """Of a field that a model wrote, and that the flow's input would drop."""
        from corridor.values.entered import dropped_field

        if not self._spread:
            return self._wrapper.misspelling(self._read(arguments))
        error = dropped_field(self._read(arguments), self.schema, "the tool", self.codec)
        return error.reason if error else None

    def _read(self, arguments: dict[str, Any]) -> Any:
        if self._narrowed:
            return self._wrapper.mend(arguments)
        if self._spread:
            wrapped = list(arguments) == ["input"] and "input" not in self.schema["properties"]
            return settable(self.flow, arguments["input"] if wrapped else arguments)
        if len(arguments) == 1 and self._wrapper.names:  # there is one thing that it can mean, whatever its name
            arguments = {"input": next(iter(arguments.values()))}
        return {name: settable(self.flow, value) for name, value in self._wrapper.mend(arguments).items()}

    def _checked(self, arguments: dict[str, Any]) -> dict[str, Any]:
        values = self._wrapper.decode(self._wrapper.encode(arguments))
        return arguments if self._wrapper.codec.converts(values) else values


def settable(flow: Offered, given: Any) -> Any:
    """`given` without the fields that untrusted text may not set, such as a verdict in a graph's state."""
    fields = getattr(flow, "tool_fields", None)
    if fields is None or not isinstance(given, dict):
        return given
    return {name: value for name, value in given.items() if name in fields}
