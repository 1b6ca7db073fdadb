"""A run's context: what the caller vouched for when it started the run."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from corridor.errors import InvalidValue
from corridor.values.codec import codec_for
from corridor.values.packing import Json, unpack


class Context(dict[str, Any]):
    """Read it by key or by attribute. Each reader gets a copy, so no code can change what the next one sees."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(self._lacks(name)) from None

    def __missing__(self, name: str) -> Any:
        raise KeyError(self._lacks(name))

    def _lacks(self, name: str) -> str:
        return f"the run's context has no {name!r}: pass it in app.run(..., context=). It has {sorted(self)}"


def encode_context(context: object, declared: Any) -> Json:
    if declared is not None:
        return codec_for(declared).encode({} if context is None else context, "the context")[0]
    if isinstance(context, BaseModel) or dataclasses.is_dataclass(context):
        data = codec_for(type(context)).encode(context, "the context")[0]
        if (name := _misread(context, decode_context(data, None))) is not None:
            raise InvalidValue(
                f"the context's field {name!r} would not read back as it is, since a run does not record its class: "
                f"declare it, with App(context={type(context).__name__})"
            )
        return data
    if context is not None and not isinstance(context, Mapping):
        raise InvalidValue(f"the context must be a dict, a pydantic model or a dataclass; got {type(context).__name__}")
    return codec_for(dict[str, Any]).encode(_thaw(context or {}), "the context")[0]


def decode_context(data: Json, declared: Any) -> Any:
    return _view(unpack(data)) if declared is None else codec_for(declared).decode(data, "the context")


def _view(value: Any) -> Any:
    if type(value) is list:
        return [_view(item) for item in value]
    return Context({key: _view(item) for key, item in value.items()}) if type(value) is dict else value


def _misread(value: Any, seen: Any) -> str | None:
    """The first field that reads differently without its class: an enum, say, or one named as a dict's method is."""
    if isinstance(value, BaseModel) or dataclasses.is_dataclass(value):
        names = (
            type(value).model_fields if isinstance(value, BaseModel) else [f.name for f in dataclasses.fields(value)]
        )
        differing = (n for n in names if _misread(getattr(value, n), getattr(seen, n, None)) is not None)
        return next(differing, None)
    if isinstance(value, list) and isinstance(seen, list):
        return next((name for name in map(_misread, value, seen) if name is not None), None)
    return None if value == seen or repr(value) == repr(seen) else ""


def _thaw(value: Any) -> Any:
    if type(value) is list:
        return [_thaw(item) for item in value]
    return {key: _thaw(item) for key, item in value.items()} if isinstance(value, Context) else value
