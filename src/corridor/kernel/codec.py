"""The one codec between typed values and the journal."""

from __future__ import annotations

import dataclasses
import functools
import inspect
import math
import sys
import types
import typing
from collections import deque
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic.errors import PydanticUndefinedAnnotation, PydanticUserError

from corridor.errors import InvalidValue, UsageError
from corridor.kernel.plain import MAX_BYTES, Json, field_name, pack, unpack

T = TypeVar("T")
UNTYPED: Any = inspect.Signature.empty
_SIMPLE = (str, int, bool, type(None))


class Codec(Generic[T]):
    """Checks values of one type, and carries them to plain JSON and back. `UNTYPED` admits plain JSON alone."""

    def __init__(self, annotation: Any) -> None:
        self.annotation = annotation
        # A value that is exactly one of these is valid as it stands, which spares building and running a validator.
        options = typing.get_args(annotation) if isinstance(annotation, types.UnionType) else (annotation,)
        self._simple = tuple(kind for kind in _SIMPLE if annotation is UNTYPED or kind in options)

    @functools.cached_property
    def adapter(self) -> TypeAdapter[T]:
        try:
            return TypeAdapter(Any if self.annotation is UNTYPED else self.annotation)
        except (PydanticUserError, PydanticUndefinedAnnotation) as error:
            raise UsageError(
                f"the type {self.annotation!r} cannot be journaled: use a pydantic model, a dataclass or a standard "
                f"type, and keep live clients in App(deps=). ({str(error).splitlines()[0]})"
            ) from None

    def encode(self, value: Any, label: str) -> tuple[Json, T]:
        """Returns the data to journal and the value decoded from it, so the first execution sees what a replay will."""
        kind = type(value)
        if kind in self._simple and is_simple(value, kind):
            return value, value
        if self.annotation is UNTYPED:
            data = pack(value, label, only_json=True)
            return data, unpack(data)
        checked = self.check(value, label)
        try:
            dumped = self.adapter.dump_python(checked, round_trip=True, by_alias=False, warnings=False)
        except (ValueError, RecursionError) as error:
            pack(checked, label)  # names a limit, if that is the cause
            raise InvalidValue(f"{label} cannot be stored: {error}") from None
        data = pack(dumped, label)
        decoded = self.decode(data, label)
        if (trail := _difference(checked, decoded)) is not None:
            raise InvalidValue(
                f"{field_name([label, *trail])} would not come back from the journal as it is: "
                "declare its exact type, and keep secrets, private attributes and excluded fields out of it"
            )
        return data, decoded

    def decode(self, data: Json, label: str) -> T:
        if type(data) in self._simple:
            return typing.cast(T, data)
        return self.check(unpack(data), label, strict=False)

    def same(self, recorded: Json, data: Json) -> bool:
        """Whether `data` is what was recorded, allowing for defaulted fields that the type has gained since."""
        try:
            return bool(recorded == data or self.encode(self.decode(recorded, ""), "")[0] == data)
        except InvalidValue:
            return False

    def check(self, value: Any, label: str, strict: bool | None = None) -> T:
        if self.annotation is UNTYPED:
            return typing.cast(T, value)
        try:
            return self.adapter.validate_python(value, strict=strict, by_name=True)
        except ValidationError as error:
            raise InvalidValue(f"{label} did not validate: {explain(error)}") from None


def is_simple(value: Any, kind: type) -> bool:
    if kind is str:
        return len(value) < MAX_BYTES
    return value is None or kind is bool or (kind is int and value.bit_length() < 64)


def explain(error: ValidationError) -> str:
    """Each faulty field and what is wrong with it. Values are left out, as they may be private."""
    problems = []
    for item in error.errors(include_url=False, include_input=False)[:10]:
        where = ".".join(map(str, item["loc"]))
        problems.append(f"{where}: {item['msg']}" if where else item["msg"])
    return "; ".join(problems)


def codec_for(annotation: Any) -> Codec[Any]:
    annotation = type(None) if annotation is None else annotation
    try:
        # Unions that differ only in order compare equal, but do not validate alike.
        return _cached(annotation, None if type(annotation) is type else repr(annotation))
    except TypeError:  # an unhashable annotation
        return Codec(annotation)


@functools.lru_cache(maxsize=1024)
def _cached(annotation: Any, _spelling: str | None) -> Codec[Any]:
    return Codec(annotation)


def result_codec(function: Callable[..., Any], returns: Any = UNTYPED) -> Codec[Any]:
    """The codec for what `function` returns: from `returns`, or else from its annotation."""
    if returns is not UNTYPED:
        return codec_for(returns)
    while isinstance(function, functools.partial):
        function = function.func
    if inspect.isclass(function):
        return codec_for(UNTYPED)
    annotation = getattr(function, "__annotations__", {}).get("return", UNTYPED)
    if type(annotation) is not type and annotation is not None:
        annotation = resolve(annotation, function)
    return codec_for(annotation)


def resolve(annotation: Any, function: Callable[..., Any], local_names: Mapping[str, Any] | None = None) -> Any:
    """An annotation of `function`, with any names that are still strings looked up."""
    function = inspect.unwrap(function)
    module = sys.modules.get(getattr(function, "__module__", ""))
    names = getattr(function, "__globals__", None) or getattr(module, "__dict__", {})

    def holder() -> None: ...

    holder.__annotations__ = {"it": annotation}
    try:
        return typing.get_type_hints(holder, names, dict(local_names or {}), include_extras=True)["it"]
    except NameError as error:
        raise UsageError(
            f"cannot read the annotation {annotation!r} of {getattr(function, '__name__', function)}: {error}. "
            "Define or import that type at the top of its module"
        ) from None


def _difference(a: Any, b: Any) -> list[object] | None:
    """The path to the first place where two values differ, in type or in content; None if they are the same."""
    if a is b:
        return None
    if type(a) is not type(b):
        return []
    if isinstance(a, BaseModel):
        a, b = ({**vars(m), **(m.model_extra or {}), **(m.__pydantic_private__ or {})} for m in (a, b))
        a = {key: item for key, item in a.items() if key in b}  # all but cached properties
    elif dataclasses.is_dataclass(a):
        a, b = ({f.name: getattr(d, f.name) for f in dataclasses.fields(d)} for d in (a, b))
    elif isinstance(a, list | tuple | deque):
        a, b = dict(enumerate(a)), dict(enumerate(b))
    if not isinstance(a, dict):
        return None if _equal(a, b) else []
    for key in a:
        trail = _difference(a[key], b[key]) if key in b else []
        if trail is not None:
            return [key, *trail]
    return None if len(a) == len(b) else []


def _equal(a: Any, b: Any) -> bool:
    if isinstance(a, float):
        return a == b or (math.isnan(a) and math.isnan(b))
    if isinstance(a, datetime):
        return bool(a.isoformat() == b.isoformat())
    return str(a) == str(b) if hasattr(a, "is_nan") else bool(a == b)
