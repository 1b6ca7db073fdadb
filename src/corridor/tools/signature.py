"""From a function's signature and docstring to a schema, and from arguments to validated values."""

from __future__ import annotations

import functools
import inspect
import json
import math
import re
import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NotRequired

from pydantic import ConfigDict, Field
from pydantic.fields import FieldInfo
from typing_extensions import TypedDict

from corridor.errors import InvalidValue, UsageError
from corridor.tools.call import Call
from corridor.values.codec import UNTYPED, Codec, behind, resolve
from corridor.values.flat import are_plain, is_simple, plain_schema
from corridor.values.money import Amounts
from corridor.values.packing import Json, unpack
from corridor.values.readings import without_marks

_LABEL = "the arguments"


def split_call(function: Callable[..., Any], arguments: Sequence[str] = ()) -> tuple[bool, list[inspect.Parameter]]:
    """Whether `function` takes a `Call` first, and its other parameters. `arguments` are names that are no `Call`."""
    if isinstance(function, functools.partial):  # after `update_wrapper`, it would show the bound arguments too
        function = functools.partial(function.func, *function.args, **function.keywords)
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


def name_for(function: Callable[..., Any]) -> str:
    """That of a partial is its function's, and that of a callable object its class's."""
    while isinstance(function, functools.partial) and not hasattr(function, "__name__"):
        function = function.func
    return str(getattr(function, "__name__", type(function).__name__))


def docstring_of(function: Callable[..., Any]) -> str:
    """That of a partial is its function's. That of a callable object is its `__call__`'s, or else its class's."""
    while isinstance(function, functools.partial) and "__doc__" not in vars(function):
        function = function.func
    if inspect.isroutine(function) or "__doc__" in getattr(function, "__dict__", ()):
        return inspect.getdoc(function) or ""
    return inspect.cleandoc(behind(function)[0].__doc__ or function.__doc__ or "")


def _description_in(kind: Any) -> str:
    """The text in `Annotated[str, "..."]`, or in a `Doc` there."""
    options = typing.get_args(kind) if typing.get_origin(kind) is typing.Union else [kind]
    extras = [extra for option in options for extra in getattr(option, "__metadata__", ())]
    texts = [getattr(extra, "documentation", extra) for extra in extras]
    return " ".join(text for text in texts if isinstance(text, str))


class Parameters:
    """A tool's arguments. Subclass it for tools whose schema comes from elsewhere."""

    def __init__(
        self, name: str, fields: Mapping[str, Any], docstring: str = "", described: Mapping[str, str] | None = None
    ) -> None:
        self.names = tuple(fields)
        self.amounts = Amounts.of(fields, name)
        self._docstring = docstring
        self._described = dict(described or {})
        shape = TypedDict(name, dict(fields))  # type: ignore[misc]  # noqa: UP013 - its fields are known only now
        shape.__pydantic_config__ = ConfigDict(extra="forbid")  # type: ignore[attr-defined]
        self.codec: Codec[dict[str, Any]] = Codec(shape, dict(fields) if are_plain(fields) else None)
        self._is_plain = not self.codec.has_validators  # asked now, so that a type which cannot work is refused at once

    @classmethod
    def of(cls, name: str, function: Callable[..., Any], local_names: Mapping[str, Any]) -> Parameters:
        fields: dict[str, Any] = {}
        described: dict[str, str] = {}
        bound = behind(function)[1]
        for parameter in split_call(function)[1]:
            if parameter.name in bound:
                continue
            if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                raise UsageError(f"the tool {name!r} has the parameter '{parameter}': a model can pass only named ones")
            if _is_call(parameter.annotation):
                raise UsageError(f"the tool {name!r} must take its Call as the first parameter")
            kind = Any if parameter.annotation is UNTYPED else resolve(parameter.annotation, function, local_names)
            default, description = parameter.default, _description_in(kind)
            if isinstance(default, FieldInfo):
                kind = Annotated[kind, default] if default.is_required() else NotRequired[Annotated[kind, default]]
            elif default is not UNTYPED:
                kind = NotRequired[Annotated[kind | None if default is None else kind, Field(default=default)]]
            fields[parameter.name] = kind
            if description:
                described[parameter.name] = description
        return cls(name, fields, docstring_of(function), described)

    @functools.cached_property
    def schema(self) -> dict[str, Any]:
        schema = plain_schema(self.codec.plain) if self.codec.plain else self.codec.adapter.json_schema()
        schema.pop("title", None)
        described = read_docstring(self._docstring)[1] | self._described
        for name, field in schema.setdefault("properties", {}).items():
            field.pop("title", None)
            if name in described:
                field.setdefault("description", described[name])
            if (money := self.amounts.places.get((name,))) and money.for_a_model() not in field.get("description", ""):
                field["description"] = f"{field.get('description', '')} {money.for_a_model()}".strip()
            elif money and described.get(name, "") not in field["description"]:
                field["description"] = f"{described[name]} {field['description']}"
        return schema

    @functools.cached_property
    def recorded_schema(self) -> dict[str, Any]:
        """With each field under its own name, as the journal has it, where `schema` has its alias."""
        return self.schema if self.codec.annotation is UNTYPED else self.codec.adapter.json_schema(by_alias=False)

    def encode(self, arguments: Mapping[str, Any]) -> dict[str, Json]:
        """Validate arguments, and return them as the journal holds them. Raises `InvalidValue`."""
        if flat := self.codec.flat.copy_of(arguments):
            return flat
        if self._is_plain and _are_simple(arguments):
            checked = self.codec.check(arguments, _LABEL)
            if _are_simple(checked):
                return checked
        refuse_unclear(arguments)
        data, checked = self.codec.encode(arguments, _LABEL)
        for name, value in checked.items():
            if type(value) is float and not math.isfinite(value) and isinstance(arguments.get(name), str):
                raise InvalidValue(f"{_LABEL} did not validate: {name}: Input should be a finite number")
        return data  # type: ignore[no-any-return]

    def edit(self, recorded: dict[str, Json], edits: Mapping[str, Any]) -> dict[str, Json]:
        """Recorded arguments with a person's edits. Those left alone are not converted again. Raises `InvalidValue`."""
        if not self.codec.has_validators:
            return self.encode(self.decode(recorded) | dict(edits))
        return self.codec.edit(recorded, unpack(recorded) | dict(edits), _LABEL)  # type: ignore[no-any-return]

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
        """A model's arguments, with slips put right where only one reading fits the schema.

        If a value has several readings, `encode` refuses what this returns, and says how to write that value.
        """
        if self.codec.flat.copy_of(arguments):
            return arguments
        if all(type(value) is self._plain_types.get(name) for name, value in arguments.items()):
            return arguments
        read = self._read(arguments)
        if self._accepts(read):
            return read
        required, fields = self.schema.get("required", ()), self.schema.get("properties", {})
        mended = {
            name: _mend(value, fields.get(name, {}))
            for name, value in arguments.items()
            if value is not None or name in required
        }
        mended = self._read(mended)
        return mended if unclear_in(mended) or self._accepts(mended) else read

    def as_written(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """`mend`, for arguments that a model wrote out itself. There, a field that its type would drop is misspelt."""
        if self.codec.flat.copy_of(arguments):
            return arguments
        mended = self.mend(arguments)
        problem = None if _are_simple(mended) else self.misspelling(mended)
        return mended if problem is None else dict.fromkeys(arguments, Unclear(problem))

    def misspelling(self, arguments: Mapping[str, Any]) -> str | None:
        """Of a field inside an argument. Validation itself refuses an argument that there is not."""
        from corridor.values.entered import dropped_field

        known = {name: value for name, value in arguments.items() if name in self.names}
        error = dropped_field(known, self.schema, "the tool", self.codec) if self._has_nested_fields else None
        return error.reason if error else None

    @functools.cached_property
    def _has_nested_fields(self) -> bool:
        return "$defs" in self.schema and self.codec.annotation is not UNTYPED

    @functools.cached_property
    def _plain_types(self) -> dict[str, type]:
        """For each argument, the type of JSON value that needs no reading."""
        fields = self.schema.get("properties", {}).items()
        plain = {name: field for name, field in fields if isinstance(field, dict) and "format" not in field}
        return {name: _JSON_TYPES.get(str(field.get("type")), object) for name, field in plain.items()}

    def _read(self, arguments: dict[str, Any]) -> dict[str, Any]:
        problem = self.codec.unclear(arguments)
        return dict(without_marks(arguments)) if problem is None else dict.fromkeys(arguments, Unclear(problem))

    def _accepts(self, arguments: dict[str, Any]) -> bool:
        try:
            self.encode(arguments)
        except InvalidValue:
            return False
        return True


_JSON_TYPES = {"string": str, "integer": int, "boolean": bool}


@dataclass(frozen=True, slots=True)
class Unclear:
    """Stands for a model's arguments that could be misread, so that the call fails where other invalid ones do."""

    problem: str


def _are_simple(arguments: Mapping[str, Any]) -> bool:
    for value in arguments.values():  # noqa: SIM110 - every call passes here, and a generator costs twice as much
        if not is_simple(value, type(value)):
            return False
    return True


def unclear_in(arguments: Mapping[str, Any]) -> Unclear | None:
    for value in arguments.values():
        if type(value) is Unclear:
            return value
    return None


def refuse_unclear(arguments: Mapping[str, Any]) -> None:
    if unclear := unclear_in(arguments):
        raise InvalidValue(f"{_LABEL} did not validate: {unclear.problem}")


def _mend(value: Any, schema: dict[str, Any] | bool) -> Any:
    if isinstance(schema, dict) and schema.get("type") == "string":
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
