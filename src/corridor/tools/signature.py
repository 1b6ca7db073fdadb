"""From a function's signature and docstring to a schema, and from arguments to validated values."""

from __future__ import annotations

import functools
import inspect
import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, NotRequired

from pydantic import ConfigDict, Field
from pydantic.fields import FieldInfo
from typing_extensions import TypedDict

from corridor.errors import InvalidValue, UsageError
from corridor.kernel.codec import UNTYPED, Codec, is_simple, resolve
from corridor.kernel.plain import Json
from corridor.tools.call import Call

_LABEL = "the arguments"


def split_call(function: Callable[..., Any], arguments: Sequence[str] = ()) -> tuple[bool, list[inspect.Parameter]]:
    """Whether `function` takes a `Call` first, and its other parameters. `arguments` are names that are no `Call`."""
    parameters = list(inspect.signature(function).parameters.values())
    takes_call = bool(parameters) and (
        _is_call(parameters[0].annotation)
        or (
            parameters[0].annotation is UNTYPED
            and parameters[0].name.strip("_") in ("call", "")
            and parameters[0].name not in arguments
        )
    )
    return takes_call, parameters[takes_call:]


def _is_call(annotation: object) -> bool:
    return annotation is Call or (isinstance(annotation, str) and bool(re.fullmatch(r"(\w+\.)*Call", annotation)))


class Parameters:
    """A tool's arguments. Subclass it for tools whose schema comes from elsewhere."""

    def __init__(self, name: str, fields: Mapping[str, Any], docstring: str = "") -> None:
        self.names = tuple(fields)
        self._docstring = docstring
        shape = TypedDict(name, dict(fields))  # type: ignore[misc]  # noqa: UP013 - its fields are known only now
        shape.__pydantic_config__ = ConfigDict(extra="forbid")  # type: ignore[attr-defined]
        self.codec: Codec[dict[str, Any]] = Codec(shape)
        _ = self.codec.adapter  # so that a type which cannot work is refused where it is declared

    @classmethod
    def of(cls, name: str, function: Callable[..., Any], local_names: Mapping[str, Any]) -> Parameters:
        fields: dict[str, Any] = {}
        for parameter in split_call(function)[1]:
            if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                raise UsageError(f"the tool {name!r} has the parameter '{parameter}': a model can pass only named ones")
            if _is_call(parameter.annotation):
                raise UsageError(f"the tool {name!r} must take its Call as the first parameter")
            kind = Any if parameter.annotation is UNTYPED else resolve(parameter.annotation, function, local_names)
            default = parameter.default
            if isinstance(default, FieldInfo):
                kind = Annotated[kind, default] if default.is_required() else NotRequired[Annotated[kind, default]]
            elif default is not UNTYPED:
                kind = NotRequired[Annotated[kind | None if default is None else kind, Field(default=default)]]
            fields[parameter.name] = kind
        return cls(name, fields, inspect.getdoc(function) or "")

    @functools.cached_property
    def schema(self) -> dict[str, Any]:
        schema = self.codec.adapter.json_schema()
        schema.pop("title", None)
        described = read_docstring(self._docstring)[1]
        for name, field in schema.setdefault("properties", {}).items():
            field.pop("title", None)
            if name in described:
                field.setdefault("description", described[name])
        return schema

    def encode(self, arguments: Mapping[str, Any]) -> dict[str, Json]:
        """Validate arguments, and return them as the journal holds them. Raises `InvalidValue`."""
        checked = self.codec.check(arguments, _LABEL)
        # A validator that changes a value is run again on decoding, which only the full round trip can vouch for.
        if all(
            is_simple(value, type(value)) and arguments.get(name, value) == value for name, value in checked.items()
        ):
            return checked
        for name, value in checked.items():
            if type(value) is float and not math.isfinite(value) and isinstance(arguments.get(name), str):
                raise InvalidValue(f"{_LABEL} did not validate: {name}: Input should be a finite number")
        return self.codec.encode(arguments, _LABEL)[0]  # type: ignore[no-any-return]

    def decode(self, data: dict[str, Json]) -> dict[str, Any]:
        """Fresh values each time, so that no gate can alter what the tool is given."""
        return self.codec.decode(data, _LABEL)

    def same(self, recorded: dict[str, Json], data: dict[str, Json]) -> bool:
        return self.codec.same(recorded, data)

    def fits(self, recorded: dict[str, Json]) -> bool:
        try:
            self.decode(recorded)
        except InvalidValue:
            return False
        return True

    def mend(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """A model's arguments, with slips put right where only one reading fits the schema."""
        required, fields = self.schema.get("required", ()), self.schema.get("properties", {})
        if all(
            type(value) is _JSON_TYPES.get(str(fields.get(name, {}).get("type"))) for name, value in arguments.items()
        ):
            return arguments
        if self._accepts(arguments):
            return arguments
        mended = {
            name: _mend(value, fields.get(name, {}))
            for name, value in arguments.items()
            if value is not None or name in required
        }
        return mended if self._accepts(mended) else arguments

    def _accepts(self, arguments: dict[str, Any]) -> bool:
        try:
            self.encode(arguments)
        except InvalidValue:
            return False
        return True


_JSON_TYPES = {"string": str, "integer": int, "number": float, "boolean": bool}


def _mend(value: Any, schema: dict[str, Any]) -> Any:
    if schema.get("type") == "string":
        return str(value) if type(value) is int else value
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value


def read_docstring(docstring: str) -> tuple[str, dict[str, str]]:
    """The description, and what is said of each parameter: in Google, NumPy or Sphinx style."""
    if "\n" not in docstring:
        return docstring, {}
    import docstring_parser

    parsed = docstring_parser.parse(docstring)
    described = {p.arg_name: p.description for p in parsed.params if p.description}
    description = (parsed.description or "").strip()
    if parsed.returns and parsed.returns.description:
        description += f"\nReturns: {parsed.returns.description}"
    return description, described
